"""The loops of instanced people: seamless, in place, and with planted feet."""

import numpy as np
import pytest
from staging import mannequin

from motion_fusion_addon.core.crowds.loops import loop_of
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.shot import Shot
from motion_fusion_addon.core.skeleton.edits import cut, facing
from motion_fusion_addon.core.skeleton.joints import WRISTS, Joint

SHOT = Shot((), fps=24)
ACTIVITIES = ("walk", "stand", "talk", "sit")


def twice(loop):
    return cut(loop, np.arange(2 * len(loop)) % len(loop))


def slips(loop, speed):
    """In m/s, of each foot on each frame on which some of it stays on the floor."""
    soles = twice(loop).soles()
    soles[..., 0] += (np.arange(len(soles)) * speed / loop.fps)[:, None, None]
    down = np.maximum(soles[1:, ..., 2], soles[:-1, ..., 2]) < 0.001
    slip = np.where(down, rot.norm(np.diff(soles, axis=0)) * loop.fps, np.inf).min(-1)
    return slip[np.isfinite(slip)]


@pytest.mark.parametrize(
    ("height", "speed", "fps", "settings"),
    [
        (1.75, 1.3, 24, {}),
        (1.9, 1.7, 30, {"style": "brisk"}),
        (1.6, 0.7, 25, {"age": 85}),
        (1.15, 1.1, 24, {}),
        (1.75, 0.2, 12, {}),
        (1.75, 3.0, 24, {}),
    ],
)
def test_a_walk_carried_at_its_speed_does_not_slide(height, speed, fps, settings):
    loop = loop_of(mannequin(height=height, speed=speed, **settings), "walk", Shot((), fps=fps))
    slip = slips(loop, speed)
    assert loop.fps == fps
    assert len(slip) > 0.7 * len(loop)
    assert slip.max() < 0.02
    assert loop.soles()[..., 2].min() > -0.001


@pytest.mark.parametrize("activity", ACTIVITIES)
@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_loop_is_smooth_and_in_place(activity, number):
    loop = loop_of(mannequin(id=number, speed=1.3), activity, SHOT)
    lurches = rot.norm(np.diff(twice(loop).positions(), 2, axis=0)) * loop.fps**2
    assert lurches.max() < {"walk": 65, "talk": 25}.get(activity, 12)
    assert lurches[:, Joint.PELVIS].max() < (8 if activity == "walk" else 0.5)
    assert np.abs(facing(loop)).max() < 0.3
    assert np.abs(loop.root[:, :2]).max() < (0.4 if activity == "sit" else 0.1)
    if activity != "walk":
        assert 5 <= len(loop) / loop.fps <= 9
        assert np.ptp(loop.soles(), axis=0).max() < 0.001


def test_a_loop_depends_on_the_id_the_seed_and_the_style():
    def first_pose(shot=SHOT, **settings):
        return loop_of(mannequin(speed=1.3, **settings), "walk", shot).positions()[0]

    assert (first_pose() == first_pose()).all()
    for other in (first_pose(Shot((), fps=24, seed=2)), first_pose(style="tired")):
        assert np.abs(other - first_pose()).max() > 0.03
    assert np.ptp([first_pose(id=number)[Joint.LEFT_ANKLE, 0] for number in range(6)]) > 0.3


def test_a_talker_gestures_for_a_part_and_listens_for_the_rest():
    middles = []
    for number in range(4):
        loop = loop_of(mannequin(id=number), "talk", SHOT)
        raised = loop.positions()[:, WRISTS, 2].max(1) > loop.root[:, 2] + 0.08
        assert 0.1 < raised.mean() < 0.75
        middles.append(np.exp(2j * np.pi * np.flatnonzero(raised) / len(loop)).mean())
    assert abs(np.mean(middles / np.abs(middles))) < 0.9


@pytest.mark.parametrize(("height", "seat"), [(1.75, 0.45), (1.6, 0.35), (1.15, 0.45)])
def test_a_sitter_rests_on_the_seat_behind_the_origin(height, seat):
    loop = loop_of(mannequin(height=height), "sit", SHOT, seat)
    skin = loop.skin()
    lowest = np.where(skin[..., 0] < -0.05, skin[..., 2], np.inf).min(1)
    assert lowest == pytest.approx(seat, abs=0.025)
    assert loop.soles()[..., 0].min() > -0.05


def test_a_seat_that_does_not_fit_is_refused():
    with pytest.raises(MotionFusionError, match=r"Ada can't sit on the seat: it is 1\.50 m high"):
        loop_of(mannequin(), "sit", SHOT, 1.5)
