"""Arm avoidance: tuck an arm in where its swing would strike a door frame, a rail or a wall."""

import numpy as np

from ...geometry.surface import Surface
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...skeleton.joints import ELBOWS, SHOULDERS, SIDES, WRISTS, Joint
from ..pose import Pose

ARM_GAP = 0.015
"""Metres kept between an arm and the set."""
TUCK_ONSET = 0.13
"""Seconds, the sigma over which an arm comes in and goes out."""
TUCKS = np.radians([[3, 8, 0], [10, 70, 25], [-10, 105, 50]])
"""The poses tried, in order, in radians: the upper arm's swing back, the forearm's rise, and its turn in."""


def tuck_arms(pose: Pose, surface: Surface, at_risk: Bools, fps: float) -> bool:
    """Where an arm collides on the frames `at_risk`, blend in the tuck that collides on the fewest frames.

    Returns whether any arm collided.
    """
    if not at_risk.any():
        return False
    colliding = np.zeros((len(at_risk), 2))
    colliding[at_risk] = _collisions(pose.part(at_risk), surface)
    if not colliding.any():
        return False
    weights = curves.envelope(colliding, TUCK_ONSET * fps)
    for side, shoulder in enumerate(SHOULDERS):
        arm = slice(shoulder, shoulder + 3)
        for start, end in curves.runs(weights[:, side] > 0):
            frames = slice(start, end)
            trials = [pose.part(frames) for _ in range(len(TUCKS) + 1)]
            for trial, tuck in zip(trials[1:], TUCKS, strict=True):
                trial.blend(_tucked(trial, side, *tuck), weights[frames, side], slice(None), arm)
            best = min(trials, key=lambda trial: _collisions(trial, surface)[:, side].sum())
            pose.upper[frames, arm] = best.upper[:, arm]
    return True


def _tucked(pose: Pose, side: int, back: float, rise: float, inward: float) -> Floats:
    """(frames, 3, 4), the world rotations of the upper arm, forearm and hand in one of `TUCKS`."""
    left = rot.rotate(pose.upper[:, Joint.UPPER_CHEST], rot.Y)
    heading = rot.about(rot.Z, rot.heading_across(left[:, None]) - SIDES[side] * inward)
    return rot.multiply(heading, rot.about(rot.Y, [back, -rise, -rise]))


def _collisions(pose: Pose, surface: Surface) -> Bools:
    """(frames, 2), whether a ray from shoulder to elbow, or on to the fingertips, hits the set."""
    body = pose.body
    shoulders, elbows, wrists = (
        np.stack([pose.joint(joint) for joint in pair], 1) for pair in (SHOULDERS, ELBOWS, WRISTS)
    )
    tips = wrists + rot.rotate(pose.upper[:, WRISTS], -body.hand_length * rot.Z)
    ends = np.stack([elbows, tips])
    outward = rot.unit((ends - (shoulders[:, :1] + shoulders[:, 1:]) / 2) * (rot.X + rot.Y))
    ends += outward * (body.radii[[ELBOWS, WRISTS]] + ARM_GAP)[:, None, :, None]
    return np.isfinite(surface.hits(np.stack([shoulders, ends[0]]), ends)).any(0)
