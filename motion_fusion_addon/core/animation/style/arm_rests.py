"""Where one who waits rests its hands: before its hips, or behind its back."""

from dataclasses import dataclass

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...math.wandering import moments
from ...skeleton.joints import SHOULDERS, SIDES, WRISTS, Joint
from ..ik.arm_clearance import torso_profile
from ..ik.hands import Grasp, pose_arm
from ..pose import Pose


@dataclass(frozen=True)
class Rest:
    """A palm's place on the trunk.

    Attributes:
        round: Radians from straight ahead, towards the hand's own side.
        reach: Its distance from the shoulder, in arms with the hand.
        gap: From the skin, in the hand's radii.
        elbow_out: As in a `Grasp`.
    """

    round: float
    reach: float
    gap: float
    elbow_out: float


_BEFORE, _OVER = Rest(0.15, 0.87, 1.3, 0.85), Rest(0.05, 0.85, 2.9, 0.85)
_BEHIND, _UNDER = Rest(2.9, 0.93, 2.6, 0.75), Rest(3.0, 0.95, 4.0, 0.75)
_ON_BELT = Rest(0.35, 0.74, 1.5, 0.7)
POSES = ((_BEFORE, _OVER), (_BEHIND, _UNDER), (_ON_BELT, None), (_BEHIND, None))
"""The rests of one hand and of the other. None hangs."""
GAPS, HELD = (8.0, 14.0), (0.55, 0.8)
"""Seconds from one pose to the next, and the share of them for which it is kept."""
FIRST_AFTER, MOVE, SECOND_HAND = 2.5, 1.15, 0.15
"""Seconds of standing before any pose, that a hand takes to come or go, and by which the second is later."""
ARC = 1.5
"""In the hand's radii: how much wider it passes the hip."""
SQUARENESS = 2.6
"""The exponent of the superellipse that stands for the trunk's cross-section."""
LOWEST = 0.1
"""In legs below the pelvis: the lowest cross-section that a hand has to clear."""
TAKEN_OVER = 0.6
"""The share of the move from which the hand is wholly on its way round the trunk."""


def rest_arms(pose: Pose, free: Bools, random: np.random.Generator, fps: float) -> None:
    """Now and then on the frames that are `free`, bring the hands to a pose and let them go again."""
    starts, draws = moments(random, len(free) / fps, GAPS, 3)
    ends = starts[:-1] + np.diff(starts) * curves.mix(*HELD, draws[:-1, 0])
    poses = np.cumsum(1 + (draws[:, 1] * (len(POSES) - 1)).astype(int)) % len(POSES)
    for first, last in curves.runs(free):
        latest = np.inf if last == len(free) else last / fps
        spans = np.maximum(starts[:-1], first / fps + FIRST_AFTER), np.minimum(ends, latest)
        for index in np.flatnonzero((spans[0] < spans[1]) & (spans[0] + 3 * MOVE < ends)):
            start, end = spans[0][index], spans[1][index]
            frames = slice(min(int(start * fps), last), min(int(end * fps) + 1, last))
            times = np.arange(frames.start, frames.stop) / fps
            for order, rest in enumerate(POSES[poses[index]]):
                share = curves.window(
                    times, start + MOVE + order * SECOND_HAND, end - MOVE - order * SECOND_HAND, MOVE
                )
                if rest and share.any():
                    pose_arm(_grasp(pose, (order + int(2 * draws[index, 2])) % 2, frames, rest, share), pose)


def _grasp(pose: Pose, side: int, frames: slice, rest: Rest, share: Floats) -> Grasp:
    """A hand's way round the trunk, from where it hangs to a rest, by `share` (frames,)."""
    body, pelvis, root = pose.body, pose.upper[frames, Joint.PELVIS], pose.root[frames]
    palm = pose.palm(side, frames)
    hanging, shoulder = (
        rot.rotate(rot.inverse(pelvis), point - root) for point in (palm, pose.joint(SHOULDERS[side], frames))
    )
    angle = curves.mix(np.arctan2(SIDES[side] * hanging[:, 1], hanging[:, 0]), rest.round, share)
    way = rot.ahead(SIDES[side] * angle)
    heights, widths, depths = torso_profile(body)
    above = heights > -LOWEST * body.leg_length
    half_axes = depths[above][:4].max(), widths[above][:4].max()
    skin = np.linalg.norm(way[:, :2] / half_axes, SQUARENESS, axis=1) ** -1
    gap = body.radii[WRISTS[side]] * (rest.gap + ARC * np.sin(np.pi * share))
    palm = way * (skin + gap)[:, None]
    reach = rest.reach * body.arm_reach(side)
    drop = np.sqrt(np.maximum(reach**2 - rot.norm((palm - shoulder)[:, :2]) ** 2, 0))
    palm[:, 2] = shoulder[:, 2] - drop
    weight = curves.ramp(share, 0.0, TAKEN_OVER)
    return Grasp(side, frames, root + rot.rotate(pelvis, palm), weight, grip=0.15, elbows_out=rest.elbow_out)
