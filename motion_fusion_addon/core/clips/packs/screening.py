"""Screening: which frames of a recording show plain standing or travel. No name is needed.

Pairs of limits are for a walk and for a run. Lengths are on an adult.
"""

from itertools import pairwise

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...model.clip import Clip
from ...model.pack import PACK_FPS, PoseTable
from ...skeleton.joints import HIPS, SIDES, Joint, to_local
from ...skeleton.motion import Motion
from ..analysis.features import Features, head_height
from ..analysis.words import names_gesture, names_load, names_other_pose

RUNNING_SPEEDS, STANDING_SPEED, PACE_SMOOTHING = (1.5, 2.4), 0.35, 0.25
"""m/s: from a walk's limits to a run's, and under which it stands; and the sigma on the speed, in s."""
RUN_SMOOTHING = 0.4
"""s. The sigma of the envelope that carries a run's limits over to its start and its stop."""

# What no one's way of walking includes.
LOWEST_HEAD, MOST_BOWED = 0.68, np.radians(58)
"""As a share of its standing height, and rad of the chest from upright."""
HIGHEST_PELVIS, HIGHEST_FOOTPRINT, HIGHEST_FOOT = 0.07, 0.08, (0.3, 0.9)
"""Metres: over its height on straight legs; off the floor; and for a swinging sole."""
LONGEST_FLIGHT, LONGEST_SWING = 0.24, 1.0
"""s with both feet in the air, and with one."""
NARROWEST, SIDEWAYS_TURNING = 0.06, 0.5
"""Metres between the ankles in a side step, and the rad/s from which it is part of a turn instead."""
FASTEST_JOINT = np.radians(1300)
"""rad/s. A joint above the legs that turns faster has a glitch."""

# What a plain walk does not include.
UPRIGHT_HEAD, UPRIGHT_CHEST = (0.88, LOWEST_HEAD), (np.radians(32), MOST_BOWED)
"""As `LOWEST_HEAD` and `MOST_BOWED`."""
HIGHEST_HAND, HIGHEST_HELD_HAND, FURTHEST_HELD_HAND = (-0.5, 0.0), (-0.66, -0.2), (0.44, 0.6)
"""In arm lengths from the shoulder: up at any moment, and up and ahead on average over a stride."""
WIDEST_HAND = (0.45, 0.8)
"""In arm lengths to the side."""
HOLD_SMOOTHING = 0.35
"""s. The sigma of that average."""
CARRY_AHEAD, CARRY_HEIGHT, CARRY_PLAY = 0.1, -0.88, 0.06
"""In arm lengths: hands carry something if both are so far ahead and up, and keep their distance to this."""
LOW_CARRY_PLAY = 0.04
"""The same at any height, in a walk."""
GESTURE_SPEED, GESTURE_SMOOTHING = 0.75, 0.15
"""Arm lengths a second, of a hand in a stand, after a filter with this sigma in seconds."""
WAITING_HAND = 0.25
"""In arm lengths above the shoulder: how high a hand goes in a long wait."""


def is_grounded(clip: Clip, poses: PoseTable) -> Bools:
    """(frames,), whether it is on its feet on a level floor: not crawling, seated, leaping or skipping."""
    motion, contacts = clip.motion, clip.contacts
    soles = motion.soles()[..., 2].min(2)
    local = to_local(poses.upper)
    spin = rot.angle_of(rot.multiply(rot.inverse(local[:-1]), local[1:])).max(1) * PACK_FPS
    return (
        (head_height(motion) > LOWEST_HEAD)
        & (_bow(poses) < MOST_BOWED)
        & (poses.pelvis[:, 2] < HIGHEST_PELVIS)
        & (np.abs(soles * contacts).max(1) < HIGHEST_FOOTPRINT)
        & (soles.max(1) < curves.mix(*HIGHEST_FOOT, _running(poses)))
        & ~_lasting(~contacts.any(1), LONGEST_FLIGHT)
        & ~_lasting(~contacts[:, 0], LONGEST_SWING)
        & ~_lasting(~contacts[:, 1], LONGEST_SWING)
        & ~_hopping(contacts)
        & ~_crossing_over(motion, poses)
        & (np.append(0, spin) < FASTEST_JOINT)
    )


def is_unoccupied(clip: Clip, poses: PoseTable, waits: bool) -> Bools:
    """(frames,), whether it is upright with its arms free: not bent over, carrying, reaching or gesturing.

    One who `waits` may fold the arms or look at a watch. A name with "listen" or "box" is believed.
    """
    features, running = Features(clip.motion, clip.contacts), _running(poses)
    hands, sigma = features.hands, HOLD_SMOOTHING * PACK_FPS
    held, apart = curves.smooth(hands, sigma), hands[:, 0, 0] - hands[:, 1, 0]
    play = np.sqrt(curves.smooth((apart - curves.smooth(apart, sigma)) ** 2, sigma))
    carrying = (held[..., 0].min(1) > CARRY_AHEAD) & (held[..., 2].min(1) > CARRY_HEIGHT)
    carrying &= play < CARRY_PLAY * (1 + running)
    carrying |= (
        (held[..., 0].min(1) > CARRY_AHEAD) & (play < LOW_CARRY_PLAY) & (poses.speed > 2 * STANDING_SPEED)
    )
    lively = curves.smooth(rot.norm(curves.velocity(hands, PACK_FPS)).max(1), GESTURE_SMOOTHING * PACK_FPS)
    still = np.maximum(_pace(poses), curves.envelope(np.abs(poses.travel[:, 2]), sigma)) < STANDING_SPEED
    upright = head_height(clip.motion) > curves.mix(*UPRIGHT_HEAD, running)
    upright &= _bow(poses) < curves.mix(*UPRIGHT_CHEST, running)
    free = (
        (hands[..., 2].max(1) < curves.mix(*HIGHEST_HAND, running))
        & (held[..., 2].max(1) < curves.mix(*HIGHEST_HELD_HAND, running))
        & ~_lasting(carrying, HOLD_SMOOTHING)
        & ~(still & (lively > GESTURE_SPEED))
    )
    resting = waits & still & (hands[..., 2].max(1) < WAITING_HAND)
    near = np.abs(hands[..., 1]).max(1) < curves.mix(*WIDEST_HAND, running)
    near &= held[..., 0].max(1) < curves.mix(*FURTHEST_HELD_HAND, running)
    acting = still & (names_other_pose(clip.name) or names_gesture(clip.name)) | names_load(clip.name)
    return upright & (free & near | resting) & ~acting


def _pace(poses: PoseTable) -> Floats:
    """(frames,), the highest speed near each frame."""
    return curves.envelope(poses.speed, PACE_SMOOTHING * PACK_FPS)


def _running(poses: PoseTable) -> Floats:
    """(frames,), from 0 in a walk to 1 in a run, and on the way into one and out of it."""
    return curves.envelope(curves.ramp(poses.speed, *RUNNING_SPEEDS), RUN_SMOOTHING * PACK_FPS)


def _bow(poses: PoseTable) -> Floats:
    return np.arccos(rot.rotate(poses.upper[:, Joint.UPPER_CHEST], rot.Z)[:, 2].clip(-1, 1))


def _lasting(flags: Bools, seconds: float) -> Bools:
    """The flags without their shorter runs."""
    kept = np.zeros_like(flags)
    for start, end in curves.runs(flags):
        kept[start:end] = end - start > seconds * PACK_FPS
    return kept


def _crossing_over(motion: Motion, poses: PoseTable) -> Bools:
    """(frames,), whether one leg passes the other on the way sideways. Once moved, they would collide."""
    ahead, left, turning = np.abs(poses.travel.T)
    gap = (poses.ankles + motion.body.offsets[HIPS])[..., 1] @ SIDES
    return (left > np.maximum(2 * ahead, STANDING_SPEED)) & (turning < SIDEWAYS_TURNING) & (gap < NARROWEST)


def _hopping(contacts: Bools) -> Bools:
    """(frames,), whether it is between two contacts of one foot, with the other in the air all the while."""
    hopping = np.zeros(len(contacts), bool)
    for own, other in zip(contacts.T, contacts.T[::-1], strict=True):
        for (start, lift), (land, end) in pairwise(curves.runs(own)):
            hopping[start:end] |= not other[lift - 1 : land + 1].any()
    return hopping
