"""Look-at IK: turn the eyes, the head, and the shoulders as far as needed, towards a target."""

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.joints import Joint
from ...skeleton.motion import Motion
from ..pose import Pose
from .eyes import SACCADE

FADE = 0.45
"""Seconds to turn the head, and to turn it back."""
MAX_YAW, MAX_PITCH = np.radians(115), np.radians(65)
"""Radians, the joint limits of neck and spine together: to the side, and up or down."""
RELEASE_YAW = 1.15 * MAX_YAW
"""Radians to the side from which a target is let go of."""
NECK_ALONE, NECK_ALONE_BLEND = np.radians(55), 0.4
"""Radians that the head turns before the shoulders do most of the rest, and over which that sets in."""
SHOULDERS_ALWAYS, SHOULDERS_BEYOND = 0.15, 0.6
"""The share of any turn that the shoulders take, and the further share of what exceeds `NECK_ALONE`."""
SHOULDER_SMOOTHING, HEAD_SMOOTHING = 0.12, 0.04
"""Seconds, the sigmas of a Gaussian on each turn."""
SHOULDER_SHARES = np.array([0.15, 0.45, 0.75, *[1.0] * 11])
"""(14,), how much of the shoulders' turn each joint takes."""
NECK_SHARES = np.array([0, 0, 0, 0, 0.45, 1.0, *[0] * 8])
"""The same for the head's turn."""
ITERATIONS = 3
"""Turning the head moves the eyes, so the aim is repeated."""


def look_at(pose: Pose, target: Floats, facing: Floats, start: float, end: float, fps: float) -> None:
    """Aim the head at a target (frames, 3) from `start` to `end`, in seconds, within the joint limits.

    The eyes go to it as the head sets off, and leave it as the head does.
    """
    times = np.arange(len(facing)) / fps
    weight = curves.window(times, start, end, FADE)
    if not weight.any():
        return
    frames = slice(*np.flatnonzero(weight)[[0, -1]] + [0, 1])
    weight, facing = weight[frames], facing[frames]
    on_it = curves.window(times[frames], start - FADE + SACCADE, end, SACCADE)
    _fix_eyes(pose, target[frames], facing, on_it, frames)

    def sight() -> tuple[Floats, Floats]:
        head = pose.upper[frames, Joint.HEAD]
        line = target[frames] - pose.joint(Joint.HEAD, frames) - rot.rotate(head, pose.body.eyes)
        aside = rot.wrapped(np.arctan2(line[:, 1], line[:, 0]) - facing)
        # A target that passes behind is let go of, so that the head never whips across.
        aside = np.clip(aside, -MAX_YAW, MAX_YAW) * curves.ramp(np.abs(aside), np.pi, RELEASE_YAW)
        return aside, np.clip(np.arcsin(rot.unit(line)[:, 2]), -MAX_PITCH, MAX_PITCH)

    aside = sight()[0]
    beyond = np.sign(aside) * curves.soft_max(np.abs(aside) - NECK_ALONE, 0, NECK_ALONE_BLEND)
    shoulders = SHOULDERS_ALWAYS * aside + SHOULDERS_BEYOND * beyond
    pose.turn(
        np.outer(weight * curves.smooth(shoulders, SHOULDER_SMOOTHING * fps), rot.Z), SHOULDER_SHARES, frames
    )
    source = pose.upper[frames].copy()
    for _ in range(ITERATIONS):
        aside, up = sight()
        wanted = rot.multiply(
            rot.about(rot.Z, facing + curves.smooth(aside, HEAD_SMOOTHING * fps)), rot.about(rot.Y, -up)
        )
        pose.upper[frames] = source
        turn = rot.to_rotvec(rot.multiply(wanted, rot.inverse(source[:, Joint.HEAD])))
        pose.turn(turn * weight[:, None], NECK_SHARES, frames)


def _fix_eyes(pose: Pose, target: Floats, facing: Floats, weight: Floats, frames: slice) -> None:
    """Put the eyes on a target (n, 3) while it is not behind. As they leave it, they lead the head back."""
    sight, aside = pose.own_sight(), rot.wrapped(rot.bearings(target - pose.root[frames])[:, 0] - facing)
    sight.fix(target, weight * curves.ramp(np.abs(aside), RELEASE_YAW, MAX_YAW), frames)
    sight.roving[frames] = 1


def gaze_miss(motion: Motion, target: Floats) -> tuple[Floats, Floats]:
    """(frames,) each: the radians and the metres by which the line of sight misses a target (frames, 3)."""
    head = motion.rotations[:, Joint.HEAD]
    line = target - motion.positions()[:, Joint.HEAD] - rot.rotate(head, motion.body.eyes)
    angle = np.arccos(np.clip(rot.dot(rot.unit(line), rot.rotate(head, rot.X)), -1, 1))
    return angle, 2 * rot.norm(line) * np.sin(angle / 2)
