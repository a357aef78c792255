"""A user's clip takes the place of a mode's starter clip, and the take stays clean."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from clips.recordings import gait
from staging import floor, fused, mannequin, obstacle

from motion_fusion_addon.blender.clips.sources import sources_in
from motion_fusion_addon.core.clips.analysis.analyse import analyse
from motion_fusion_addon.core.clips.library import Library
from motion_fusion_addon.core.clips.overrides import Overrides
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.joints import HIPS, KNEES, Joint, to_local
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body
from motion_fusion_addon.core.tasks.compiling import Meeting

SIZES = {"stoop": 1.35, "step_over": 0.3, "stairs": 0.17, "jump": 0.9, "climb": 0.9, "drop": 0.9}
PACES = {"idle": {"delay": 2.0}, "walk": {}, "run": {"speed": 3.2}}
REAL = [
    ("idle", "dialects/accad/Male1_A2_Sway.bvh"),
    ("walk", "cmu/07_01.bvh"),
    ("run", "cmu/09_01.bvh"),
    ("stoop", "cmu/amc/127_29.amc"),
    ("step_over", "cmu/03_02.bvh"),
    ("stairs", "cmu/amc/14_21.amc"),
    ("jump", "cmu/13_11.bvh"),
    ("drop", "cmu/amc/16_05.amc"),
    ("climb", "cmu/amc/14_33.amc"),
    ("handshake", "cmu/18_01.bvh"),
    ("wave", "dialects/wave_hello.bvh"),
]


@cache
def take_with(mode, *clips):
    """A shot in which Ada needs a mode."""
    if mode in PACES:
        return fused([floor()], mannequin(**PACES[mode]), clips=clips)
    if mode in SIZES:
        boxes, height = obstacle(mode, SIZES[mode])
        return fused(boxes, mannequin(goal=(6, 0, height)), clips=clips)
    cast = mannequin(goal=(6, 1, 0)), mannequin("Bo", 1.6, (6, 0, 0), (0, -1, 0))
    meeting = Meeting(("Ada", "Bo"), (3, 0, 0), Mode(mode))
    return fused([floor(half_width=4)], *cast, meetings=(meeting,), clips=clips)


def poses_in(mode, take):
    """Ada's joints, each relative to its parent, while she is in a mode."""
    track = take.schedule.tracks["Ada"]
    span = next(iter(track.gestures), None) or next(p for p in track.phases if p.manner.mode == mode)
    return to_local(take.performances["Ada"].motion.rotations[span.start : span.end])


def clip_of(take, mode, name="own"):
    return analyse(take, name, Overrides(mode=Mode(mode))).clip


def real_clip(data, mode, file):
    with sources_in(data / "clips" / file) as (source,):
        take = source.read()
    return clip_of(replace(take, fps=120.0) if "18_01" in file else take, mode)


@pytest.mark.parametrize(("mode", "file"), REAL)
def test_a_real_clip_changes_its_mode_and_keeps_the_take_clean(data, mode, file):
    take = take_with(mode, real_clip(data, mode, file))
    assert take.problems == ()
    own, starter = (poses_in(mode, each)[:, 1 : Joint.LEFT_HIP] for each in (take, take_with(mode)))
    assert np.degrees(rot.angle_of(rot.multiply(rot.inverse(starter), own))).mean(0).max() > 8


@pytest.mark.parametrize("mode", [mode for mode, _ in REAL if mode not in ("handshake", "climb")])
def test_the_manner_of_a_clip_shows_in_its_mode(mode):
    take = gait(Mode(mode)) if starter_clip(Mode(mode)).cycle else starter_clip(Mode(mode)).motion
    joint, rotations = Joint.RIGHT_WRIST, take.rotations.copy()
    rotations[:, joint] = rot.multiply(rotations[:, joint], rot.about(rot.X, np.radians(40)))
    bent = take_with(mode, clip_of(replace(take, rotations=rotations), mode))
    own, starter = (poses_in(mode, each)[:, joint] for each in (bent, take_with(mode)))
    assert bent.problems == ()
    assert np.degrees(rot.to_rotvec(rot.multiply(rot.inverse(starter), own))[:, 0]).max() > 30


def test_a_captured_walk_does_not_limp(data):
    knees = rot.angle_of(
        poses_in("walk", take_with("walk", real_clip(data, "walk", "cmu/35_01.bvh")))[:, KNEES]
    )
    left, right = np.degrees(np.percentile(knees[30:-30], 30, axis=0))
    assert left == pytest.approx(right, abs=3)


def test_a_stairs_clip_does_not_add_its_own_steps_to_the_sets(data):
    takes = take_with("stairs", real_clip(data, "stairs", "cmu/amc/14_21.amc")), take_with("stairs")
    own, starter = (np.degrees(rot.angle_of(poses_in("stairs", take)[:, KNEES])).mean() for take in takes)
    assert own == pytest.approx(starter, abs=5)


def test_a_cartoon_walk_whose_feet_outrun_its_legs_does_not_jolt_the_body():
    clip = clip_of(gait(), "walk")
    take = take_with("walk", replace(clip, cycle=replace(clip.cycle, stride=2.2 * clip.cycle.stride)))
    assert take.problems == ()
    assert rot.norm(np.diff(take.performances["Ada"].motion.root, 2, axis=0)).max() * 30**2 < 10


def test_a_leap_faces_ahead_however_its_performer_turned():
    jump = starter_clip(Mode.JUMP).motion
    turn = rot.about(rot.Z, np.linspace(0, 1.5, len(jump)))[:, None]
    clip = clip_of(replace(jump, rotations=rot.multiply(turn, jump.rotations)), "jump")
    hips = Library([clip]).pick(Mode.JUMP, jump.body).motion.positions()[:, HIPS]
    assert np.abs(hips[:, 0, 0] - hips[:, 1, 0]).max() < 0.015


def test_the_clip_nearest_in_speed_is_picked_unless_one_is_preferred():
    slow, brisk = (
        clip_of(replace(gait(), fps=fps), "walk", name) for name, fps in (("slow", 21), ("brisk", 36))
    )
    library, adult = Library([slow, brisk]), mannequin_body(1.75)
    assert library.pick(Mode.WALK, adult, 1.15) is slow
    assert library.pick(Mode.WALK, adult, 1.4) is brisk
    assert library.pick(Mode.WALK, mannequin_body(1.1), 1.15) is brisk
    assert library.pick(Mode.WALK, adult, 1.4, ["slow"]) is slow
    assert library.pick(Mode.RUN, adult, 3.0, ["slow"]) is starter_clip(Mode.RUN)


@pytest.mark.parametrize("mode", ["idle", "jump", "climb", "handshake", "wave"])
def test_a_clip_of_one_pose_will_do_for_a_mode_without_steps(mode):
    take = take_with(mode, clip_of(gait(strides=0), mode))
    assert np.isfinite(take.performances["Ada"].motion.positions()).all()
