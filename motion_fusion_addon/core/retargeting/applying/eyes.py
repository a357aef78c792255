"""Turn each eye of a rig, from where it sits in the head, to what a motion looks at."""

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.motion import Motion

MOST_ASIDE, MOST_UP, MOST_DOWN = np.radians([32, 18, 25])
"""Radians: the limits of an eye in its socket. The lids stay as they are, so it must not go under them."""
LIMIT_BLEND = np.radians(5)
"""Radians over which it eases into each."""


def eye_turn(motion: Motion, place: Floats) -> Floats:
    """(frames, 4), the turn of an eye that is at `place` from the head's joint, in the reference pose."""
    assert motion.eyes is not None
    aside, up, nearness = motion.eyes.T
    own = rot.bearings(rot.direction(aside, up) - np.outer(nearness, place - motion.body.eyes))
    aside, up = curves.soft_clip(own, (-MOST_ASIDE, -MOST_DOWN), (MOST_ASIDE, MOST_UP), LIMIT_BLEND).T
    return rot.multiply(rot.about(rot.Z, aside), rot.about(rot.Y, -up))
