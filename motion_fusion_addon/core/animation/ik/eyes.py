"""Turn the eyes in the head, once that has its final pose."""

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.joints import Joint
from ..pose import Pose

SACCADE = 0.08
"""Seconds in which the eyes go to a target, or leave it."""
LEAD, LEAD_SMOOTHING = 0.18, 0.08
"""Seconds by which roving eyes are ahead of the head, and the sigma with which they ignore its jolts."""
NEAREST = 0.2
"""In heights. The eyes converge on nothing nearer."""


def eye_motion(pose: Pose, fps: float) -> Floats | None:
    """A `Motion`'s eyes, from a pose's sight."""
    if (sight := pose.sight) is None:
        return None
    head, count = pose.upper[:, Joint.HEAD], len(pose.root)
    ahead = curves.smooth(rot.rotate(head, rot.X), LEAD_SMOOTHING * fps)
    coming = curves.sample(ahead, np.arange(count) + LEAD * fps)
    eyes = np.zeros((count, 3))
    eyes[:, :2] = sight.roving[:, None] * rot.bearings(rot.rotate(rot.inverse(head), coming))
    if len(at := np.flatnonzero(sight.fixed > 0)):
        fixed, part = sight.fixed[at], Pose(pose.body, pose.root[at], pose.upper[at], pose.grip[at])
        line = sight.points[at] / fixed[:, None] - part.joint(Joint.HEAD)
        line = rot.rotate(rot.inverse(head[at]), line) - pose.body.eyes
        nearness = 1 / np.maximum(rot.norm(line), NEAREST * pose.body.height)
        eyes[at] = curves.mix(eyes[at], np.column_stack([rot.bearings(line), nearness]), fixed)
    return eyes
