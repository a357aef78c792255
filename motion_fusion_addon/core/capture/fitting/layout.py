"""Where the points that a tracker follows lie on the skeleton."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints, Point
from ...skeleton.joints import MIRRORED, REFERENCE, Joint, joint_positions
from ...skeleton.mannequin import mannequin_body

STANDARD = mannequin_body()
"""The body that landmarks are measured on. They grow with the performer."""
_BONES = (("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "shoulder"))


@dataclass(frozen=True)
class Landmark:
    """A point that turns with one joint.

    Attributes:
        along: How far it lies from the joint towards the next one, as a share of that bone.
        offset: From there, in metres, on the standard body in its reference pose.
        agility: A usual acceleration for it, in m/s².
    """

    name: str
    joint: Joint
    along: float = 0.0
    offset: Point = (0.0, 0.0, 0.0)
    agility: float = 5.0

    def mirrored(self) -> Landmark:
        """The right twin of a landmark on the left."""
        x, y, z = self.offset
        name, joint = self.name.replace("left", "right"), Joint(MIRRORED[self.joint])
        return replace(self, name=name, joint=joint, offset=(x, -y, z))


class Layout:
    """A tracker's landmarks as arrays. Each has at least the 12 of the limbs, named after their joints."""

    def __init__(self, middle: Sequence[Landmark], left: Sequence[Landmark]) -> None:
        self.landmarks = (*middle, *left, *(landmark.mirrored() for landmark in left))
        self.names = tuple(landmark.name for landmark in self.landmarks)
        self.joints = np.array([landmark.joint for landmark in self.landmarks])
        self.agility = np.array([landmark.agility for landmark in self.landmarks])
        self.twins = np.array([self.names.index(_twin(name)) for name in self.names])
        self._along = np.array([[landmark.along] for landmark in self.landmarks])
        self._offsets = np.array([landmark.offset for landmark in self.landmarks])

    def __len__(self) -> int:
        return len(self.names)

    def pair(self, name: str) -> Ints:
        """The left and right landmarks of a name such as "knee"."""
        return np.array([self.names.index(f"{side}_{name}") for side in ("left", "right")])

    def levers(self, offsets: Floats, size: float) -> Floats:
        """(landmarks, 3), each one's offset from its joint, for these bones and `size` times the standard."""
        following = np.minimum(self.joints + 1, len(Joint) - 1)
        return self._along * offsets[following] + self._offsets * size

    def place(self, offsets: Floats, size: float, root: Floats, rotations: Floats) -> Floats:
        """(..., landmarks, 3), in the world, for a body's world rotations."""
        joints = joint_positions(offsets, root, rotations)[..., self.joints, :]
        return joints + rot.rotate(rotations[..., self.joints, :], self.levers(offsets, size))

    @cached_property
    def rest(self) -> Floats:
        """(landmarks, 3), from the pelvis of the standard body in its reference pose."""
        return self.place(STANDARD.offsets, 1.0, np.zeros(3), REFERENCE)

    def bone_ratios(self, points: Floats) -> Floats:
        """(frames, 10), the limbs' and the flanks' lengths in some landmarks, over the standard's."""
        start, end = (
            np.concatenate([self.pair(name) for name in names]) for names in zip(*_BONES, strict=True)
        )
        return rot.norm(points[:, start] - points[:, end]) / rot.norm(self.rest[start] - self.rest[end])

    def size_of(self, points: Floats) -> float:
        """A body's size over the standard's, from its landmarks (frames, landmarks, 3); NaN if unseen."""
        ratios = self.bone_ratios(points)
        return float(np.nanmedian(ratios)) if np.isfinite(ratios).any() else np.nan


def _twin(name: str) -> str:
    return name.replace("left", "right") if name.startswith("left") else name.replace("right", "left")


ANATOMY = Layout(
    middle=[Landmark("nose", Joint.HEAD, offset=(0.105, 0.0, 0.035))],
    left=[
        Landmark("left_ear", Joint.HEAD, offset=(0.01, 0.075, 0.045)),
        Landmark("left_shoulder", Joint.LEFT_SHOULDER),
        Landmark("left_elbow", Joint.LEFT_ELBOW, agility=7.0),
        Landmark("left_wrist", Joint.LEFT_WRIST, agility=10.0),
        Landmark("left_hip", Joint.LEFT_HIP),
        Landmark("left_knee", Joint.LEFT_KNEE, agility=10.0),
        Landmark("left_ankle", Joint.LEFT_ANKLE, agility=14.0),
        Landmark("left_heel", Joint.LEFT_ANKLE, offset=(-0.04, 0.0, -0.05), agility=16.0),
        Landmark("left_toe", Joint.LEFT_ANKLE, offset=(0.15, 0.0, -0.065), agility=16.0),
    ],
)
"""What BlazePose and OpenPose find on a person in ordinary clothes."""
