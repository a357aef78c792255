"""Tracks whose facing is not their direction of travel, and the report of crossed legs."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from staging import box, floor, mannequin

from motion_fusion_addon.core.animation.solver import SolverInputs, solve_character
from motion_fusion_addon.core.animation.validation.verdict import validate
from motion_fusion_addon.core.clips.library import Library
from motion_fusion_addon.core.geometry.surface import Surface
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.model.route import Manner
from motion_fusion_addon.core.model.track import Phase, Track
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.skeleton.joints import ANKLES, HIPS, KNEES, SIDES, WRISTS

FPS = 30
FLOOR = floor(-9, 9, half_width=9)
STEADY = slice(60, 125)
"""Frames at full speed."""
WAYS = {
    "left": (90, 0),
    "right": (-90, 0),
    "back": (180, 0),
    "ahead and left": (45, 0),
    "ahead and a little right": (-22, 0),
    "back and right": (-135, 0),
    "turning to sidestep": (0, 90),
    "turning to back away": (0, -180),
    "spinning": (60, 360),
}
"""Degrees: the bearing of the travel from the first facing, and how far the facing turns on the way."""
WALKERS = [(0.3, 1.75, 0), (0.6, 2.1, 125), (1.0, 1.75, -70), (0.8, 1.1, 180)]
"""Speed, height and first facing."""


def surface_of(*boxes) -> Surface:
    return World(np.concatenate(boxes)).surface


def track_of(bearing, turn, speed, heading=0, seconds=3.0):
    """A stand, a straight line that takes about `seconds` at full speed, and a stand."""
    time = np.arange(round((seconds + 3) * FPS)) / FPS
    pace, frames = curves.window(time, 1.5, 1.5 + seconds, 0.7), len(time)
    position = np.outer(speed * np.cumsum(pace) / FPS, rot.ahead(np.radians(heading + bearing)))
    facing = np.radians(heading + turn * curves.ramp(time, 1.5, 1.5 + seconds))
    start, end = curves.longest(pace > 0)
    spans = (Mode.IDLE, 0, start), (Mode.WALK, start, end), (Mode.IDLE, end, frames)
    phases = tuple(Phase(Manner(mode), first, last) for mode, first, last in spans)
    return Track(position, facing, np.full(frames, 9.0), np.full((frames, 2), 9.0), phases)


def solved(track, height=1.75, boxes=(FLOOR,)):
    inputs = SolverInputs(surface_of(*boxes), Library((), ()), FPS, 0, {})
    return solve_character(mannequin(height=height), track, inputs)


@cache
def travelled(way, speed, height, heading):
    track = track_of(*WAYS[way], speed, heading)
    return solved(track, height), track


def along(starts, ends):
    """Points from one end of each segment to the other, on a new second axis."""
    return np.linspace(starts, ends, 12, axis=1)


def least_distance(one, other):
    return rot.norm(one[:, :, None] - other[:, None]).min()


def shoe_gap(motion):
    """The least distance between the soles' middle lines, in foot widths."""
    soles = motion.soles()
    left, right = (along(soles[:, side, 0], soles[:, side, 2]) for side in (0, 1))
    return least_distance(left, right) / motion.body.foot_width


def ankles_apart(motion, track):
    """(frames, 3), the left ankle from the right: ahead, to the left, and above."""
    left, right = motion.positions()[:, ANKLES].swapaxes(0, 1)
    return rot.rotate(rot.about(rot.Z, -track.facing), left - right)


@pytest.mark.parametrize("walker", WALKERS, ids=str)
@pytest.mark.parametrize("way", WAYS)
def test_feet_neither_cross_nor_touch_nor_skate(way, walker):
    performance, track = travelled(way, *walker)
    motion, leg = performance.motion, performance.motion.body.leg_length
    ahead, left, _ = ankles_apart(motion, track).T
    assert not performance.problems
    assert performance.skate < 0.002
    assert left[np.abs(ahead) < 0.3 * leg].min() > 0
    assert shoe_gap(motion) > 0.95
    assert np.ptp(motion.root[:, 2]) < 0.08 * leg
    assert np.abs(rot.wrapped(rot.yaw_of(motion.rotations[:, 0]) - track.facing)).max() < np.radians(12)
    assert rot.norm((motion.root - track.position)[:, :2]).max() < 0.1 * leg


@pytest.mark.parametrize("seconds", [0.6, 0.8, 1.0, 1.2, 1.4])
@pytest.mark.parametrize("rough", [False, True], ids=["level", "over a cable"])
def test_a_sidestep_of_any_length_ends_with_the_feet_apart(seconds, rough):
    track = track_of(-70, 0, 0.8, seconds=seconds)
    cables = [box(-1, 2, 0, 0.04, -0.55, -0.5)] if rough else []
    motion = solved(track, boxes=(FLOOR, *cables)).motion
    assert ankles_apart(motion, track)[:, 1].min() > motion.body.foot_width


@pytest.mark.parametrize("walker", WALKERS, ids=str)
@pytest.mark.parametrize("way", ["left", "right", "back and right"])
def test_hands_stay_outside_thighs_that_open(way, walker):
    motion = travelled(way, *walker)[0].motion
    body, joints, skin = motion.body, motion.positions(), motion.skin()
    for side in (0, 1):
        thigh = along(joints[:, HIPS[side]], joints[:, KNEES[side]])
        assert least_distance(skin[:, body.skin_joints == WRISTS[side]], thigh) > 0.9 * body.radii[HIPS[side]]


def test_a_quick_sidestep_lengthens_its_steps_too():
    performance, _ = travelled("left", 1.0, 1.75, -70)
    landings = np.flatnonzero((np.diff(performance.contacts[STEADY].astype(int), axis=0) > 0).any(1))
    assert 2.5 < FPS / np.diff(landings).mean() < 4.2


@pytest.mark.parametrize("walker", WALKERS[1:], ids=str)
def test_a_step_backwards_lands_on_the_toes_and_leaves_from_the_heel(walker):
    performance, _ = travelled("back", *walker)
    soles = performance.motion.soles()[STEADY, ..., 2]
    heel_up = (soles[..., 0] - soles[..., 2]) / performance.motion.body.leg_length
    change = np.diff(performance.contacts[STEADY].astype(int), axis=0)
    assert heel_up[1:][change > 0].min() > 0.03
    assert heel_up[:-1][change < 0].max() < -0.015


def test_crossed_ankles_are_reported_with_their_depth_and_frame():
    performance, track = travelled("right", 0.6, 2.1, 125)
    motion, frame = performance.motion, 12
    inward = np.radians(16) * curves.window(np.arange(len(motion)), frame, frame, 8)
    adduction = rot.about(rot.ahead(track.facing)[:, None], -SIDES * inward[:, None])
    rotations = motion.rotations.copy()
    for joints in (HIPS, KNEES):
        rotations[:, joints] = rot.multiply(adduction, rotations[:, joints])
    crossed = replace(motion, rotations=rotations)
    verdict = validate(crossed, mannequin(height=2.1), track, surface_of(FLOOR), np.zeros(len(track), bool))
    (problem,) = (problem for problem in verdict.problems if "cross" in problem.message)
    depth = -ankles_apart(crossed, track)[frame, 1]
    assert depth > 0.2
    assert (problem.message, problem.frame) == (f"Ada's legs cross by {100 * depth:.0f} cm", frame)
