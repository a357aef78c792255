"""Turn the head, and the shoulders as far as needed, to look at something."""

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.joints import Joint
from ...skeleton.motion import Motion
from ..pose import Pose

FADE = 0.45
"""Seconds to turn the head, and to turn it back."""
WIDEST, STEEPEST = np.radians(115), np.radians(65)
"""The joint limits of neck and spine together: to the side, and up or down."""
NECK_ALONE = np.radians(55)
"""How far to the side the head turns before the shoulders do most of the rest."""
SHOULDER_SHARES = np.array([0.15, 0.45, 0.75, *[1.0] * 11])
NECK_SHARES = np.array([0, 0, 0, 0, 0.45, 1.0, *[0] * 8])


def look_at(pose: Pose, target: Floats, facing: Floats, start: float, end: float, fps: float) -> None:
    """Face a target (frames, 3) from `start` to `end`, in seconds."""
    weight = curves.window(np.arange(len(facing)) / fps, start, end, FADE)
    if not weight.any():
        return
    frames = slice(*np.flatnonzero(weight)[[0, -1]] + [0, 1])
    weight, facing = weight[frames], facing[frames]

    def sight() -> tuple[Floats, Floats]:
        head = pose.upper[frames, Joint.HEAD]
        line = target[frames] - pose.joint(Joint.HEAD, frames) - rot.rotate(head, pose.body.eyes)
        aside = rot.wrapped(np.arctan2(line[:, 1], line[:, 0]) - facing)
        # A target that passes behind is let go of, so that the head never whips across.
        aside = np.clip(aside, -WIDEST, WIDEST) * curves.ramp(np.abs(aside), np.pi, 1.15 * WIDEST)
        return aside, np.clip(np.arcsin(rot.unit(line)[:, 2]), -STEEPEST, STEEPEST)

    aside = sight()[0]
    shoulders = 0.15 * aside + 0.6 * np.sign(aside) * curves.soft_max(np.abs(aside) - NECK_ALONE, 0, 0.4)
    pose.turn(np.outer(weight * curves.smooth(shoulders, 0.12 * fps), rot.Z), SHOULDER_SHARES, frames)
    source = pose.upper[frames].copy()
    for _ in range(3):
        aside, up = sight()
        wanted = rot.multiply(
            rot.about(rot.Z, facing + curves.smooth(aside, 0.04 * fps)), rot.about(rot.Y, -up)
        )
        pose.upper[frames] = source
        turn = rot.to_rotvec(rot.multiply(wanted, rot.inverse(source[:, Joint.HEAD])))
        pose.turn(turn * weight[:, None], NECK_SHARES, frames)


def gaze_miss(motion: Motion, target: Floats) -> tuple[Floats, Floats]:
    """(frames,) each: the angle and the distance by which the line of sight misses a target."""
    head = motion.rotations[:, Joint.HEAD]
    line = target - motion.positions()[:, Joint.HEAD] - rot.rotate(head, motion.body.eyes)
    angle = np.arccos(np.clip(rot.dot(rot.unit(line), rot.rotate(head, rot.X)), -1, 1))
    return angle, 2 * rot.norm(line) * np.sin(angle / 2)
