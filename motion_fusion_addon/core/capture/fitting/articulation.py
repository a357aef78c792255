"""The kinematic model that is fitted: joint angles for each frame, and bone lengths for the whole capture."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.joints import (
    ANKLES,
    CHAINS,
    ELBOWS,
    HIPS,
    KNEES,
    MIRRORED,
    PARENTS,
    SHOULDERS,
    WRISTS,
    Joint,
    joint_positions,
    to_world,
)
from ...skeleton.motion import Motion
from .layout import STANDARD, Layout

# How far each joint usually turns about X, Y and Z, in radians. Landmarks don't show the rest.
_LEFT_RANGES = {
    Joint.PELVIS: (0.5, 0.5, 0.5),  # from the trunk's own attitude
    Joint.SPINE: (0.09, 0.13, 0.08),
    Joint.CHEST: (0.06, 0.08, 0.08),
    Joint.UPPER_CHEST: (0.05, 0.06, 0.08),
    Joint.NECK: (0.1, 0.15, 0.2),
    Joint.HEAD: (0.08, 0.12, 0.2),
    Joint.LEFT_CLAVICLE: (0.06, 0, 0.06),
    Joint.LEFT_SHOULDER: (0.8, 1.2, 0.5),
    Joint.LEFT_ELBOW: (0, 1.2, 0),
    Joint.LEFT_HIP: (0.4, 1.0, 0.25),
    Joint.LEFT_KNEE: (0, 1.5, 0),
    Joint.LEFT_ANKLE: (0.14, 0.5, 0.22),
}
_RANGES = np.array([_LEFT_RANGES.get(min(joint, MIRRORED[joint]), (0, 0, 0)) for joint in Joint], float)
TURNING, AXES = np.nonzero(_RANGES)
"""The joint and the axis of each angle."""
RANGE = _RANGES[TURNING, AXES]
_MOST_BEND = 2.7  # radians, of a knee or an elbow
LOWEST = np.select([np.isin(TURNING, KNEES), np.isin(TURNING, ELBOWS)], [0.0, -_MOST_BEND], -np.inf)
HIGHEST = np.select([np.isin(TURNING, KNEES), np.isin(TURNING, ELBOWS)], [_MOST_BEND, 0.0], np.inf)
"""With `LOWEST`, each angle's limits in radians. Only the hinges have any."""

_TRUNK = [Joint.SPINE, Joint.CHEST, Joint.UPPER_CHEST, Joint.NECK, Joint.LEFT_CLAVICLE, Joint.RIGHT_CLAVICLE]
_PARTS = (HIPS, KNEES, ANKLES, SHOULDERS, ELBOWS, WRISTS, _TRUNK)
_STRETCHES = np.array([np.isin(np.arange(len(Joint)), part)[:, None] * STANDARD.offsets for part in _PARTS])
SHAPE_RANGE = np.array([1.0, *[0.05] * len(_PARTS)])
"""The prior standard deviations of the shape: the size, then each part's share of its length."""


@dataclass(frozen=True, eq=False)
class Figure:
    """The model's parameters for one performer over some frames.

    Attributes:
        shape: The height in standard bodies, then by what share each part is longer than that suggests.
        attitude: (frames, 4), a rough rotation of the trunk. The pelvis's angles are taken from it,
            so that they stay small however the performer turns or tumbles.
        pose: (frames, 3 + angles), the pelvis's place, then the free parts of each rotation vector.
    """

    layout: Layout
    shape: Floats
    attitude: Floats
    pose: Floats

    def __len__(self) -> int:
        return len(self.pose)

    def __getitem__(self, frames: slice) -> Figure:
        return replace(self, attitude=self.attitude[frames], pose=self.pose[frames])

    @property
    def size(self) -> float:
        """The height, in standard bodies."""
        return float(self.shape[0])

    @cached_property
    def offsets(self) -> Floats:
        """(22, 3), the bones."""
        return self.size * (STANDARD.offsets + np.tensordot(self.shape[1:], _STRETCHES, 1))

    @cached_property
    def rotations(self) -> Floats:
        """(frames, 22, 4), in the world."""
        local = rot.from_rotvec(self._turns())
        local[:, 0] = rot.multiply(self.attitude, local[:, 0])
        return to_world(local)

    @cached_property
    def landmarks(self) -> Floats:
        """(frames, landmarks, 3), in the world."""
        return self.layout.place(self.offsets, self.size, self.pose[:, :3], self.rotations)

    def scaled(self, factor: float) -> Figure:
        """The figure in a world whose lengths are all multiplied by a factor."""
        shape, pose = self.shape.copy(), self.pose.copy()
        shape[0] *= factor
        pose[:, :3] *= factor
        return replace(self, shape=shape, pose=pose)

    def pose_jacobian(self) -> Floats:
        """(frames, landmarks, 3, 3 + angles), how the landmarks move with the pose."""
        parents = self.rotations[:, PARENTS[TURNING]]
        parents[:, TURNING == Joint.PELVIS] = self.attitude[:, None]
        axes = rot.rotate(parents, _spin(self._turns()[:, TURNING], np.eye(3)[AXES]))
        pivots = joint_positions(self.offsets, self.pose[:, :3], self.rotations)[:, TURNING]
        jacobian = np.zeros((*self.landmarks.shape, self.pose.shape[1]))
        jacobian[..., :3] = np.eye(3)
        landmark, angle = np.nonzero(CHAINS[self.layout.joints][:, TURNING])
        moves = rot.cross(axes[:, angle], self.landmarks[:, landmark] - pivots[:, angle])
        jacobian[:, landmark, :, 3 + angle] = moves.swapaxes(0, 1)
        return jacobian

    def shape_jacobian(self) -> Floats:
        """(frames, landmarks, 3, shape), how the landmarks move with the shape."""
        moves = [self.layout.place(self.size * part, 0.0, np.zeros(3), self.rotations) for part in _STRETCHES]
        return np.stack([(self.landmarks - self.pose[:, None, :3]) / self.size, *moves], -1)

    def motion(self, fps: float) -> Motion:
        """The figure as a `Motion`, on a mannequin's body with its bone lengths."""
        body = STANDARD.scaled(self.size)
        offsets = self.offsets.copy()
        longer = offsets[:, 2] - body.offsets[:, 2]
        legs, trunk = -longer[[Joint.LEFT_KNEE, Joint.LEFT_ANKLE]].sum(), longer[1 : Joint.HEAD + 1].sum()
        offsets[0, 2] += legs
        body = replace(body, offsets=offsets, height=body.height + float(legs + trunk))
        return Motion(body, fps, self.pose[:, :3], rot.continuous(self.rotations))

    def _turns(self) -> Floats:
        turns = np.zeros((len(self), len(Joint), 3))
        turns[:, TURNING, AXES] = self.pose[:, 3:]
        return turns


def _spin(turn: Floats, change: Floats) -> Floats:
    """The angular velocity that a change of a rotation vector gives: SO(3)'s left Jacobian times it."""
    angle = np.maximum(rot.norm(turn), 1e-4)[..., None]
    once = rot.cross(turn, change)
    return (
        change
        + (1 - np.cos(angle)) / angle**2 * once
        + (angle - np.sin(angle)) / angle**3 * rot.cross(turn, once)
    )
