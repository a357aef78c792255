"""What is found in a take unaided, and that each finding can be overridden."""

from dataclasses import replace

import numpy as np
import pytest
from clips.recordings import WALK, gait, stand
from hypothesis import given, settings
from hypothesis import strategies as st

from motion_fusion_addon.core.clips.analysis.analyse import analyse
from motion_fusion_addon.core.clips.analysis.space import UNITS, UP_AXES
from motion_fusion_addon.core.clips.formats import packing
from motion_fusion_addon.core.clips.overrides import Overrides
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.edits import cut, moved, turned
from motion_fusion_addon.core.skeleton.joints import MIRRORED, SHOULDERS, SIDES, Joint


def found(take, **given):
    return analyse(take, "take", Overrides(**given))


def assert_is_the_walk(clip):
    assert clip.mode is Mode.WALK
    assert clip.cycle.speed == pytest.approx(WALK.speed, rel=0.04)
    assert clip.cycle.period == pytest.approx(WALK.period, rel=0.02)
    assert clip.cycle.duty == pytest.approx(WALK.duty, abs=0.07)
    assert np.abs(np.median(clip.motion.soles()[..., 2].min((1, 2)))) < 0.005
    travel = clip.motion.root[-1] - clip.motion.root[0]
    assert abs(travel[1]) < 0.03 * travel[0]


@settings(max_examples=25)
@given(
    unit=st.sampled_from([1.0, *UNITS]),
    up=st.sampled_from(list(UP_AXES)),
    heading=st.floats(-179, 179),
    floor=st.floats(-3, 3),
    fps=st.sampled_from([15, 24, 29.97, 60, 240]),
    travels=st.booleans(),
)
def test_a_walk_is_the_same_in_any_unit_axes_place_and_frame_rate(unit, up, heading, floor, fps, travels):
    take = turned(gait(fps=fps, travels=travels), rot.about(rot.Z, np.radians(heading)))
    take = turned(moved(take, np.array([40, -7, floor])), rot.inverse(rot.between(UP_AXES[up], rot.Z)))
    analysis = found(replace(take, body=take.body.scaled(1 / unit), root=take.root / unit))
    used = analysis.used
    assert (used.unit, used.up, used.in_place) == (unit, up, not travels)
    assert used.floor == pytest.approx(floor, abs=0.005)
    assert used.heading == pytest.approx(heading, abs=2)
    assert_is_the_walk(analysis.clip)


def test_a_loop_of_one_stride_in_place_gets_its_travel():
    assert_is_the_walk(found(gait(strides=1, travels=False)).clip)


def test_a_walk_round_a_bend_gives_a_straight_cycle():
    take = gait(strides=4)
    angle = take.root[:, 0] / 4
    turn = rot.about(rot.Z, angle)
    root = rot.rotate(turn, take.root * [0, 1, 1] - [0, 4, 0])
    cycle = found(replace(take, root=root, rotations=rot.multiply(turn[:, None], take.rotations))).clip.cycle
    assert cycle.speed == pytest.approx(WALK.speed, rel=0.02)
    assert np.degrees(np.abs(rot.yaw_of(cycle.motion.rotations[:, Joint.PELVIS]))).max() < 7


def test_a_cycle_has_no_seam_and_a_pelvis_that_does_not_limp():
    take = gait()
    take.rotations[:, Joint.PELVIS] = rot.multiply(rot.about(rot.X, 0.07), take.rotations[:, Joint.PELVIS])
    joints = found(
        moved(take, np.outer(0.01 * np.sin(take.root[:, 0] * 4.6), rot.Z))
    ).clip.cycle.motion.positions()
    assert rot.norm(joints[0] - joints[-1]).max() < 1.2 * rot.norm(np.diff(joints, axis=0)).max()
    other_step = np.roll(joints, 50, axis=0)[:, MIRRORED] * [1, -1, 1]
    assert np.allclose(joints[:, Joint.LEFT_HIP], other_step[:, Joint.LEFT_HIP], atol=1e-6)


def test_a_wrist_that_flips_over_in_the_capture_is_steady_in_the_cycle():
    take = gait()
    flips = np.arange(len(take)) % 20 == 9
    take.rotations[flips, Joint.LEFT_WRIST] = rot.multiply(
        take.rotations[flips, Joint.LEFT_WRIST], rot.about(rot.Z, 3.0)
    )
    wrist = found(take, frames=(1, len(take))).clip.cycle.motion.rotations[:, Joint.LEFT_WRIST]
    assert np.degrees(rot.angle_of(rot.multiply(rot.inverse(wrist[:-1]), wrist[1:]))).max() < 3


@pytest.mark.parametrize("held", [1, 30])
def test_a_calibration_pose_is_left_out(held):
    take = cut(gait(), np.maximum(np.arange(-held, 90), 0))
    take.rotations[:held] = rot.IDENTITY
    for shoulder, side in zip(SHOULDERS, SIDES, strict=True):
        take.rotations[:held, shoulder : shoulder + 3] = rot.about(rot.X, side * np.pi / 2)
    analysis = found(take)
    assert held < analysis.used.frames[0] <= held + 15
    assert_is_the_walk(analysis.clip)


def test_a_figure_that_falls_and_stays_down_is_not_stood_up_again():
    take = stand(120)
    fall = rot.about(rot.Y, np.interp(np.arange(120), [20, 35], [0, -np.pi / 2]))
    root = rot.rotate(fall, take.root) + np.outer(np.interp(np.arange(120), [20, 35], [0, -0.5]), rot.X)
    used = found(replace(take, root=root, rotations=rot.multiply(fall[:, None], take.rotations))).used
    assert (used.up, used.mode) == ("Z", None)


def test_drift_is_removed_unless_the_user_keeps_it():
    take = gait()
    take = moved(take, np.outer(np.linspace(0, 0.08, len(take)), rot.Z))
    assert found(take).used.drift
    assert_is_the_walk(found(take).clip)
    assert found(take, drift=False).clip.motion.soles()[-1, ..., 2].min() > 0.07


def test_contacts_are_the_stances():
    take = gait(fps=60)
    phase = np.arange(len(take))[:, None] / 60 / WALK.period
    assert (found(take).clip.contacts == ((phase - [0, 0.5]) % 1 < WALK.duty)).mean() > 0.93


@pytest.mark.parametrize("mode", [Mode.IDLE, Mode.RUN, Mode.STOOP, Mode.JUMP, Mode.HANDSHAKE, Mode.WAVE])
def test_the_mode_is_told_from_the_motion(mode):
    clip = starter_clip(mode)
    assert found(gait(mode) if clip.cycle else clip.motion).used.mode is mode


def test_the_feet_are_not_planted_at_the_top_of_a_jump_on_the_spot():
    jump = starter_clip(Mode.JUMP)
    assert (found(jump.motion).whole.contacts == jump.contacts).mean() > 0.97


def test_each_override_takes_effect():
    take = gait()
    assert found(take, mode=Mode.STAIRS).clip.mode is Mode.STAIRS
    assert len(found(take, frames=(11, 70)).clip.motion) == 60
    assert found(take, fps=24).clip.cycle.speed == pytest.approx(0.8 * WALK.speed, rel=0.01)
    assert found(take, unit=0.5).clip.motion.body.height == pytest.approx(0.875)
    assert found(take, heading=90).clip.motion.root[-1, 1] < -3
    assert found(take, floor=-0.3).clip.motion.soles()[..., 2].min() == pytest.approx(0.3, abs=0.01)
    assert np.ptp(found(take, up="X").whole.motion.positions()[0, :, 2]) < 1
    assert found(take, contact_speed=9).clip.contacts.all()
    assert np.ptp(found(gait(travels=False), in_place=False).whole.motion.root[:, 0]) < 0.1


@pytest.mark.parametrize(
    ("take", "given", "cause"),
    [
        (stand(), {"mode": Mode.WALK}, "has the mode walk, but it has no steps in it"),
        (stand(), {"mode": Mode.STEP_OVER}, "has no steps in it"),
        (cut(gait(), slice(None, None, -1)), {"mode": Mode.WALK}, "no steps forward"),
        (stand(), {"frames": (10, 61)}, "has 60 frames"),
        (stand(), {"frames": (9, 3)}, "a later last"),
        (stand(), {"fps": float("nan")}, "fps is nan"),
        (stand(), {"up": "W"}, "give one of X, Y, Z"),
        (replace(stand(), fps=0.0), {}, "no frame rate in its file"),
    ],
)
def test_an_unusable_take_is_refused_with_its_cause(take, given, cause):
    with pytest.raises(MotionFusionError, match=f"Clip 'take'.*{cause}"):
        found(take, **given)


@settings(max_examples=120)
@given(st.sampled_from([None, *Mode]), st.integers(1, 45), st.sampled_from([1, 30, 2000]), st.booleans())
def test_a_scrap_of_a_take_gives_a_clip_or_a_message(mode, frames, fps, walks):
    try:
        clip = found(cut(gait() if walks else stand(), slice(frames)), mode=mode, fps=fps).clip
    except MotionFusionError as error:
        assert "Clip 'take'" in str(error)
    else:
        assert len(clip.motion) == len(clip.contacts) > 0
        assert np.isfinite(clip.motion.positions()).all()


def test_a_packed_take_comes_back_within_a_tenth_of_a_millimetre():
    take = gait()
    assert np.allclose(packing.unpack(packing.pack(take), "take").skin(), take.skin(), atol=1e-4)


def test_a_damaged_or_newer_packed_take_is_refused(monkeypatch):
    with pytest.raises(MotionFusionError, match="damaged"):
        packing.unpack(packing.pack(stand())[:400], "take")
    with monkeypatch.context() as later:
        later.setattr(packing, "FORMAT", 2)
        text = packing.pack(stand())
    with pytest.raises(MotionFusionError, match="newer Motion Fusion"):
        packing.unpack(text, "take")
