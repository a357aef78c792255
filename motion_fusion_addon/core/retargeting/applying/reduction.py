"""Keyframe reduction: drop the keys that a curve does not need, within a tolerance in metres.

Kept keys carry the full curve's slopes, so a stretch between two of them is a cubic. The tolerance
is shared out among all the channels between the root and a limb's end, which makes it a bound.
"""

from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...skeleton.joints import BALLS, PARENTS, WRISTS, Joint
from ...skeleton.motion import Motion

CONTACT_TOLERANCE = 0.002  # metres, for a planted foot or a held hand, whatever the tolerance
PLANTED_SPEED, HELD_SPEED = 0.1, 0.01  # m/s
CHAIN_LENGTH = 11  # root and hips move and turn; then three spine bones, a clavicle and the arm
LEG_CHAIN_LENGTH = 8
SHORTEST_LEVER = 0.02  # of the body's height
# How far the end of a lever of length 1 can move for an error of 1 in the values of a property.
REACH_PER_VALUE = {
    "scale": 1.0,
    "rotation_quaternion": 2.0,
    "rotation_euler": 3**0.5,
    "rotation_axis_angle": 5**0.5,
}


@dataclass(frozen=True, eq=False)
class Allowance:
    """The error budget of each bone.

    Attributes:
        shifts: (frames, 22), in metres, for a bone that moves with each joint.
        levers: (22,), the furthest that a turn of each joint reaches, in metres.
    """

    shifts: Floats
    levers: Floats


def allowance(motion: Motion, tolerance: float) -> Allowance:
    """Share out a tolerance in metres, and a tighter one wherever a limb holds a contact."""
    body, points = motion.body, motion.positions()
    soles = motion.soles(points)
    shifts = np.full((len(motion), len(Joint)), tolerance / CHAIN_LENGTH)
    for side in range(2):
        ball, wrist = BALLS[side], WRISTS[side]
        planted = _still(soles[:, side], PLANTED_SPEED / motion.fps)
        held = _still(points[:, wrist, None], HELD_SPEED / motion.fps)
        for joint, frames, links in ((ball, planted, LEG_CHAIN_LENGTH), (wrist, held, CHAIN_LENGTH)):
            while joint >= 0:
                shifts[frames, joint] = np.minimum(shifts[frames, joint], CONTACT_TOLERANCE / links)
                joint = PARENTS[joint]

    levers = np.zeros(len(Joint))
    np.maximum.at(levers, body.skin_joints, rot.norm(body.skin))
    for joint in range(len(Joint) - 1, 0, -1):
        levers[PARENTS[joint]] = max(levers[PARENTS[joint]], levers[joint] + rot.norm(body.offsets[joint]))
    return Allowance(shifts, np.maximum(levers, SHORTEST_LEVER * body.height))


def reduce(values: Floats, allowed: Floats) -> tuple[Ints, Floats]:
    """The frames to keep of values (frames, n), and the slopes there, per frame.

    `allowed` is (frames,): how far the values may be off, as one vector.
    """
    slopes, frames = np.gradient(values, axis=0), np.arange(len(values))
    keep = np.zeros(len(values), bool)
    keep[[0, -1]] = True
    while True:
        keys = np.flatnonzero(keep)
        stretch = np.minimum(np.cumsum(keep) - 1, len(keys) - 2)
        start, end = keys[stretch], keys[stretch + 1]
        t, span = ((frames - start) / (end - start))[:, None], (end - start)[:, None]
        bulge = span * t * (1 - t) * ((1 - t) * slopes[start] - t * slopes[end])
        curve = values[start] + (values[end] - values[start]) * t * t * (3 - 2 * t) + bulge
        excess = rot.norm(curve - values) / allowed
        if excess.max() <= 1:
            return keys, slopes[keys]
        keep |= (excess > 1) & (excess == np.maximum.reduceat(excess, keys[:-1])[stretch])


def _still(points: Floats, step: float) -> Bools:
    """The frames on either side of a step in which any of some points (frames, n, 3) barely moves."""
    still = (rot.norm(np.diff(points, axis=0)) < step).any(1)
    return np.r_[False, still] | np.r_[still, False]
