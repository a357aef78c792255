"""The mannequin's bones in the reference pose, in centimetres, for a figure 175 cm tall.

Segment lengths follow the usual fractions of stature: hip joints at 0.525, knees at 0.285,
shoulder joints at 0.805, upper arm 0.168, forearm 0.148, hand 0.106 and foot 0.152.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...math.arrays import Floats, Point

STATURE = 175.0
MANNEQUIN_HEIGHT = STATURE / 100
"""In metres."""
HIP_Y, ARM_Y = 8.8, 19.0
ANKLE_Z, KNEE_Z, HIP_Z = 8.0, 50.0, 92.0
WRIST_Z, ELBOW_Z, SHOULDER_Z = 85.5, 111.5, 141.0
SPINE_Z, CHEST_Z, UPPER_CHEST_Z, NECK_Z, HEAD_Z = 101.0, 113.0, 127.0, 147.5, 157.0
HEEL_X, BALL_X, TIP_X = -6.0, 13.5, 20.5
HAND_LENGTH = 18.5
MIRROR = np.array([1.0, -1.0, 1.0])

# Each digit of the left hand: its root and its tip from the wrist, and its radius.
DIGITS = {
    "thumb": ((1.6, -0.1, -2.0), (7.6, -0.4, -10.2), 1.25),
    "f_index": ((3.0, -0.2, -9.6), (3.5, -0.3, -17.7), 1.05),
    "f_middle": ((1.0, -0.2, -9.8), (1.1, -0.3, -HAND_LENGTH), 1.08),
    "f_ring": ((-1.0, -0.2, -9.6), (-1.3, -0.3, -17.8), 1.04),
    "f_pinky": ((-2.9, -0.2, -9.2), (-3.5, -0.3, -15.9), 0.95),
}
KNUCKLES = (0.0, 0.44, 0.74, 1.0)
"""Where a digit's three bones start and end, as shares of its length."""
WRIST = np.array([0.0, ARM_Y, WRIST_Z])


@dataclass(frozen=True, eq=False)
class Bone:
    """A bone in the reference pose. `bend`, the direction in which its tail flexes, sets its roll."""

    name: str
    parent: str | None
    head: Floats
    tail: Floats
    bend: Floats


def other_side(name: str) -> str:
    """The right twin of a left bone. A bone on the midline is its own twin."""
    return name.replace(".L", ".R")


def _chain(names: list[str], parent: str | None, points: list[Point] | Floats, bend: Point) -> list[Bone]:
    spans = pairwise(np.array(points, float))
    return [
        Bone(name, above, head, tail, np.array(bend, float))
        for name, above, (head, tail) in zip(names, [parent, *names[:-1]], spans, strict=True)
    ]


def _mirrored(bones: list[Bone]) -> list[Bone]:
    return [
        Bone(
            other_side(b.name), other_side(b.parent or ""), b.head * MIRROR, b.tail * MIRROR, b.bend * MIRROR
        )
        for b in bones
    ]


def _bones() -> tuple[Bone, ...]:
    spine = [(0.0, 0.0, z) for z in (HIP_Z, SPINE_Z, CHEST_Z, UPPER_CHEST_Z)]
    spine += [(-1.0, 0.0, NECK_Z), (0.0, 0.0, HEAD_Z), (0.0, 0.0, STATURE)]
    trunk = _chain(["hips", "spine", "chest", "upper_chest", "neck", "head"], None, spine, (1, 0, 0))

    hanging = [(0.0, ARM_Y, z) for z in (SHOULDER_Z, ELBOW_Z, WRIST_Z, WRIST_Z - 9.8)]
    names = ["shoulder.L", "upper_arm.L", "forearm.L", "hand.L"]
    arm = _chain(names, "upper_chest", [(0.0, 2.5, 142.0), *hanging], (1, 0, 0))

    standing = [(0.0, HIP_Y, z) for z in (HIP_Z, KNEE_Z, ANKLE_Z)]
    leg = _chain(["thigh.L", "shin.L"], "hips", standing, (-1, 0, 0))
    sole = [standing[-1], (BALL_X, HIP_Y, 2.0), (TIP_X, HIP_Y, 2.0)]
    leg += _chain(["foot.L", "toe.L"], "shin.L", sole, (0, 0, -1))

    digits = []
    for digit, (root, tip, _) in DIGITS.items():
        knuckles = WRIST + root + np.outer(KNUCKLES, np.subtract(tip, root))
        digits += _chain([f"{digit}.0{n}.L" for n in (1, 2, 3)], "hand.L", knuckles, (0, -1, 0))
    return (*trunk, *arm, *_mirrored(arm), *leg, *_mirrored(leg), *digits, *_mirrored(digits))


BONES = _bones()
"""The canonical skeleton's 22 joints in their order, then the fingers."""
INDEX = {bone.name: index for index, bone in enumerate(BONES)}
