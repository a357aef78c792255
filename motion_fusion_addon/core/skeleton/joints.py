"""The canonical humanoid: 22 joints that every clip and every rig is expressed in.

In the *reference pose* the body stands upright and faces +X, with +Y to its left and +Z up. The
arms hang straight down, palms to the thighs and thumbs forward. The legs are straight and
vertical, and the feet lie flat and point forward. Every joint's rotation is the identity there,
so a knee bends by a positive turn about its Y axis, and an elbow by a negative one.

A joint's rotation is that of the segment which starts at it: `LEFT_KNEE` turns the shin.
`PELVIS` lies midway between the hip joints.
"""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Bools, Floats, Ints


class Joint(IntEnum):
    """Index of a joint on the joint axis of an array. Parents come before their children."""

    PELVIS = 0
    SPINE = 1
    CHEST = 2
    UPPER_CHEST = 3
    NECK = 4
    HEAD = 5
    LEFT_CLAVICLE = 6
    LEFT_SHOULDER = 7
    LEFT_ELBOW = 8
    LEFT_WRIST = 9
    RIGHT_CLAVICLE = 10
    RIGHT_SHOULDER = 11
    RIGHT_ELBOW = 12
    RIGHT_WRIST = 13
    LEFT_HIP = 14
    LEFT_KNEE = 15
    LEFT_ANKLE = 16
    LEFT_BALL = 17
    RIGHT_HIP = 18
    RIGHT_KNEE = 19
    RIGHT_ANKLE = 20
    RIGHT_BALL = 21


NAMES = tuple(joint.name.lower() for joint in Joint)
PARENTS = np.array([-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20])
MIRRORED = np.array([*range(6), *range(10, 14), *range(6, 10), *range(18, 22), *range(14, 18)])
UPPER = int(Joint.LEFT_HIP)
"""The joints before this one are the trunk, the head and the arms."""
REFERENCE = np.tile(rot.IDENTITY, (len(Joint), 1))
"""(22, 4), the rotations of the reference pose."""

# Pairs of joints, left then right. Every axis of length 2 that stands for a side has that order.
LEFT, RIGHT = 0, 1
SIDES = np.array([1.0, -1.0])
CLAVICLES, SHOULDERS, ELBOWS, WRISTS = (np.array([left, left + 4]) for left in range(6, 10))
HIPS, KNEES, ANKLES, BALLS = (np.array([left, left + 4]) for left in range(14, 18))

_LEVELS = [[1, 14, 18], [2, 15, 19], [3, 16, 20], [4, 6, 10, 17, 21], [5, 7, 11], [8, 12], [9, 13]]
CHAINS = np.eye(len(Joint))
"""For each joint, 1 at itself and at every joint that it hangs from."""
for _level in _LEVELS:
    CHAINS[_level] += CHAINS[PARENTS[_level]]


def among(joints: Ints, chosen: Iterable[int]) -> Bools:
    """Whether each of an array of joints is one of some. It takes a tenth of the time of `np.isin`."""
    table = np.zeros(len(Joint), bool)
    table[list(chosen)] = True
    return table[joints]


def to_local(world: Floats) -> Floats:
    """World rotations (..., joints, 4) made relative to each parent: of all joints, or the upper body's."""
    local = rot.multiply(rot.inverse(world[..., PARENTS[: world.shape[-2]], :]), world)
    local[..., 0, :] = world[..., 0, :]
    return local


def to_world(local: Floats) -> Floats:
    """The inverse of `to_local`."""
    world = np.array(local, float)
    for joints in _LEVELS:
        level = [joint for joint in joints if joint < world.shape[-2]]
        world[..., level, :] = rot.multiply(world[..., PARENTS[level], :], world[..., level, :])
    return world


def joint_positions(offsets: Floats, root: Floats, world: Floats) -> Floats:
    """Forward kinematics: positions (..., 22, 3) from offsets, the pelvis's position and world rotations."""
    points = rot.rotate(world.T.take(PARENTS, axis=1).T, offsets)
    points[..., 0, :] = root
    if points.ndim == 3:  # Three large products are quicker than one for each frame.
        return (CHAINS @ points.T).T
    return CHAINS @ points


def rest_positions(offsets: Floats, root: Floats) -> Floats:
    """(22, 3), the joints in the reference pose."""
    return joint_positions(offsets, root, REFERENCE)


def joint_label(joint: int) -> str:
    """A joint's name in a message."""
    return NAMES[joint].replace("_", " ")


def blended(first: Floats, second: Floats, share: Floats) -> Floats:
    """Between two sets of world rotations (frames, joints, 4), each joint turning on its parent."""
    return to_world(rot.slerp(to_local(first), to_local(second), share))
