"""The starter idle, walk and run move as people do."""

import numpy as np
import pytest

from benchmarks import gait
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.joints import ANKLES, WRISTS, Joint

GAITS = [Mode.WALK, Mode.RUN]


@pytest.mark.parametrize("mode", GAITS)
def test_the_legs_bend_as_captured_ones_do(data, mode):
    assert gait.differences(starter_clip(mode), gait.captured(data, mode)).max() < gait.MOST_DEGREES


@pytest.mark.parametrize("mode", GAITS)
def test_solved_knees_do_not_snap_and_arms_stay_outside_the_torso(mode):
    motion = gait.solved(starter_clip(mode))
    solved, own = gait.knee_accelerations(starter_clip(mode), motion)
    assert solved < gait.MOST_SHARPNESS * own
    assert gait.arm_clearance(motion) > 0


@pytest.mark.parametrize("mode", [Mode.IDLE, *GAITS])
def test_a_planted_foot_is_still_and_no_foot_sinks(mode):
    clip = starter_clip(mode)
    soles = clip.motion.soles()
    slips = rot.norm(np.diff(soles, axis=0)).min(-1) * clip.motion.fps
    assert slips[clip.contacts[1:] & clip.contacts[:-1]].mean() < 0.02
    assert soles[..., 2].min() > -0.003


@pytest.mark.parametrize("mode", GAITS)
def test_the_pelvis_bobs_sways_and_twists_and_each_arm_swings_against_its_leg(mode):
    motion = starter_clip(mode).cycle.motion
    joints = motion.positions()
    _, sway, bob = np.ptp(motion.root, axis=0)
    assert 0.015 < sway < 0.06
    assert 0.025 < bob < 0.09
    assert 6 < np.degrees(np.ptp(rot.yaw_of(motion.rotations[:, Joint.PELVIS]))) < 16
    assert np.ptp(joints[:, WRISTS[0], 0]) > 0.25
    assert np.corrcoef(joints[:, WRISTS[0], 0], joints[:, ANKLES[0], 0])[0, 1] < -0.6


def test_the_idle_breathes_and_loops_without_a_seam():
    joints = starter_clip(Mode.IDLE).motion.positions()
    assert 0.005 < np.ptp(joints[:, Joint.HEAD, 0]) < 0.03
    assert rot.norm(joints[0] - joints[-1]).max() <= rot.norm(np.diff(joints, axis=0)).max()
