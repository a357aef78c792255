"""The least-squares solver, and the gradients of its constraints."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from motion_fusion_addon.core.animation.feet.paths import FootPaths
from motion_fusion_addon.core.animation.ik.constraints import HandReach, Headroom, LegReach
from motion_fusion_addon.core.animation.ik.optimiser import MAX_BEND, UNKNOWNS, displace, solve
from motion_fusion_addon.core.animation.pose import Pose
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import ANKLES, SHOULDERS
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body

FRAMES, FPS = 120, 30
HELD = np.arange(50, 70)
BODY = mannequin_body()


def stand():
    root = np.tile(BODY.offsets[0], (FRAMES, 1))
    return Pose(BODY, root, np.tile(rot.IDENTITY, (FRAMES, 14, 1)), np.zeros((FRAMES, 2)))


def leg_reach(pose):
    place = np.tile(BODY.rest[ANKLES] * [1, 1, 0] + [0.2, 0, 0], (FRAMES, 1, 1))
    return LegReach(pose, FootPaths(place, np.tile(rot.IDENTITY, (FRAMES, 2, 1)), *np.zeros((7, FRAMES, 2))))


def headroom(pose):
    return Headroom(pose, np.full(FRAMES, 1.5), HELD)


def hand_reach(pose, target=(0.8, 0.3, 0.9)):
    return HandReach(pose, 0, HELD, np.tile(target, (len(HELD), 1)), np.ones(len(HELD)))


@pytest.mark.parametrize("make", [leg_reach, headroom, hand_reach])
def test_gradients_match_finite_differences(make):
    pose = stand()
    pose.turn(np.random.default_rng(1).normal(0, 0.2, (FRAMES, 3)), np.ones(14))
    constraint, still = make(pose), np.zeros((FRAMES, UNKNOWNS))
    steps = 1e-6 * np.eye(UNKNOWNS)
    slopes = [constraint.rows(still + step).values - constraint.rows(still - step).values for step in steps]
    assert_allclose(constraint.rows(still).gradients, np.transpose(slopes) / 2e-6, atol=1e-5)


def test_constraints_that_already_hold_move_nothing():
    assert not solve(FRAMES, [hand_reach(stand(), (0.2, 0.2, 1.2))], FPS).any()


@pytest.mark.parametrize("target", [(0.8, 0.3, 0.9), (0.3, 0.6, 0.5), (-0.5, 0.5, 1.0)])
def test_a_far_target_is_reached_gently_and_only_near_its_frames(target):
    pose = stand()
    displace(pose, [hand_reach(pose, target)], FPS)
    shoulder = pose.joint(SHOULDERS[0])
    assert rot.norm(shoulder[HELD] - target).max() < BODY.arm_length
    assert rot.norm(np.diff(shoulder, axis=0)).max() < 0.2 * rot.norm(shoulder[HELD[0]] - shoulder[0])
    assert_allclose(shoulder[[0, -1]], BODY.rest[SHOULDERS[[0, 0]]], atol=0.005)


def test_fidelity_trades_the_constraint_against_the_source():
    reach = hand_reach(stand())
    loose, faithful = (reach.rows(solve(FRAMES, [reach], FPS, weight)).values.max() for weight in (0.1, 10))
    assert faithful > 5 * loose


def test_the_spine_stays_within_its_limit():
    change = solve(FRAMES, [hand_reach(stand(), (6, 0, 0))], FPS)
    assert rot.norm(change[:, 3:]).max() == pytest.approx(MAX_BEND)
