"""Gaits of their own, the animator's controls, and waiting."""

import numpy as np
import pytest
from manoeuvres import manoeuvres, open_floor
from rooms import speeds
from staging import fused, mannequin

from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.math.wandering import held, moments, wander
from motion_fusion_addon.core.model.shot import Pin
from motion_fusion_addon.core.model.style import PRESETS
from motion_fusion_addon.core.skeleton.joints import SHOULDERS, WRISTS, Joint
from motion_fusion_addon.core.tasks.go import Go


def gait(seed=1, **settings):
    """Figures of a steady walk: the speed in m/s, and lengths in legs."""
    take = fused(open_floor(), mannequin(goal=(10, 0, 0), **settings), seed=seed)
    assert not take.problems
    return figures(take, 2, 8)


def figures(take, start, end):
    walk, track = take.performances["Ada"], take.schedule.tracks["Ada"]
    steady = (track.position[:, 0] > start) & (track.position[:, 0] < end)
    leg = walk.motion.body.leg_length
    joints = walk.motion.positions()[steady] / leg
    prints = walk.footprints[(walk.footprints[:, 0] > start) & (walk.footprints[:, 0] < end)]
    prints = prints[prints[:, 0].argsort()] / leg
    return {
        "speed": speeds(track)[steady[: len(speeds(track))]].mean(),
        "step": np.diff(prints[:, 0]).mean(),
        "width": np.abs(np.diff(prints[:, 1])).mean(),
        "swing": (joints[:, WRISTS, 0] - joints[:, SHOULDERS, 0]).std(0).mean(),
        "stoop": (joints[:, Joint.HEAD, 0] - joints[:, Joint.PELVIS, 0]).mean(),
    }


@pytest.mark.parametrize(
    ("control", "figure", "least"),
    [
        ("energy", "speed", 0.4),
        ("posture", "stoop", -0.12),
        ("arm_swing", "swing", 0.08),
        ("stance", "width", 0.08),
    ],
)
def test_each_control_moves_its_figure(control, figure, least):
    low, plain, high = (gait(**{control: amount})[figure] / least for amount in (-1, 0, 1))
    assert low < plain < high
    assert high - low > 1


@pytest.mark.parametrize("style", list(PRESETS)[1:])
def test_a_preset_is_its_controls(style):
    assert gait(style=style) == gait(**PRESETS[style][2]._asdict()) != gait()


def test_a_task_has_its_style_for_as_long_as_it_lasts():
    take = fused(open_floor(), mannequin(goal=(14, 0, 0), tasks=[Go(to=(7, 0, 0), style="tired")]))
    tired, rested = figures(take, 2, 5), figures(take, 9, 12)
    assert tired["speed"] < 0.9 * rested["speed"]
    assert tired["stoop"] > rested["stoop"] + 0.06


def test_a_given_speed_is_kept_whatever_the_energy():
    assert gait(speed=1.2, energy=-1)["speed"] == pytest.approx(1.2, abs=0.04)


def test_a_child_is_not_a_shrunken_adult_and_the_old_go_slowly():
    child, small, adult, old = gait(height=1.1), gait(height=1.1, age=30), gait(), gait(age=85)
    assert small["step"] == pytest.approx(adult["step"], rel=0.04)
    assert child["step"] < 0.93 * small["step"]
    assert child["width"] > 1.2 * small["width"]
    assert old["speed"] < 0.8 * adult["speed"]
    assert old["stoop"] > adult["stoop"] + 0.08


def test_the_seed_gives_a_gait_and_gives_it_again():
    swings = [gait(seed)["swing"] for seed in (1, 2, 3, 4, 1)]
    assert swings[0] == swings[-1]
    assert np.ptp(swings) > 0.15 * np.mean(swings)


def test_one_who_waits_moves_its_feet_and_its_hands_and_looks_about():
    wait = manoeuvres(1).performances["wait"]
    frames = slice(0, 37 * 30)
    joints = wait.motion.positions()[frames]
    assert 1 <= len(curves.runs(~wait.contacts[frames].all(1))) <= 6
    slip = rot.norm(np.diff(wait.motion.soles()[frames, :, :, :2], axis=0)).min(2)
    assert slip[wait.contacts[frames][1:] & wait.contacts[frames][:-1]].max() < 0.001
    assert np.abs(joints[:, WRISTS, 1] - joints[:, :1, 1]).min() < 0.13
    assert np.degrees(np.ptp(rot.heading_of(wait.motion.rotations[frames, Joint.HEAD]))) > 30
    assert np.ptp(joints[:, Joint.PELVIS, 1]) > 0.05


@pytest.mark.parametrize("setting", [("fuse.SOLVES", 1), ("scheduling.avoidance.elbow_room.ELBOW_ROOM", 0.1)])
@pytest.mark.parametrize("seed", [0, 2])
def test_two_who_wait_elbow_to_elbow_let_their_arms_hang(seed, setting, monkeypatch):
    """They do so from the first solve; and where that is not foreseen, once they have touched."""
    monkeypatch.setattr(f"motion_fusion_addon.core.{setting[0]}", setting[1])
    two = (mannequin(name, start=(0, y, 0), goal=None, heading=0.0) for name, y in (("Ada", 0), ("Bo", 0.66)))
    assert not fused(open_floor(), *two, seconds=30, seed=seed).problems


def test_one_whose_hand_is_pinned_keeps_its_feet_still():
    pin = Pin("left_hand", np.array([[0.3, 0.3, 1.1]]), 0, 30)
    take = fused(open_floor(), mannequin(goal=None, heading=0.0, pins=(pin,)))
    assert not take.problems
    assert take.performances["Ada"].contacts.all()


@pytest.mark.parametrize("seed", range(5))
def test_a_longer_random_curve_begins_with_the_shorter(seed):
    def curves_for(seconds):
        times = np.arange(seconds * 30) / 30
        starts, draws = moments(np.random.default_rng(seed), times[-1], (2.0, 5.0), 1)
        assert starts[0] <= 0 < times[-1] <= starts[-1]
        return np.hstack(
            [wander(np.random.default_rng(seed), times, 1.1, 3), held(times, starts, draws, 1.0)]
        )

    short, long = curves_for(7), curves_for(400)
    assert np.allclose(short, long[: len(short)])
    assert long[:, :3].std() == pytest.approx(1, abs=0.08)
    assert np.abs(np.diff(long, 2, axis=0)).max() < 0.02
