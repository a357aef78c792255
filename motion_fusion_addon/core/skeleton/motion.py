"""Poses of the canonical skeleton over time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..digest import DigestedOnce
from ..math import rotations as rot
from ..math.arrays import Floats
from .body import Body
from .fingers import Fingers
from .joints import ANKLES, BALLS, joint_positions


@dataclass(frozen=True, eq=False)
class Motion(DigestedOnce):
    """Poses of one body at a steady rate.

    Attributes:
        root: (frames, 3), the pelvis.
        rotations: (frames, 22, 4), each joint's *world* rotation from the reference pose.
        grip: (frames, 2), the fingers: -1 flat, 0 relaxed, 1 closed round a hand. None is relaxed.
        fingers: Recorded finger motion, which overrides the grip by its weight.
        eyes: (frames, 3), what is looked at, from `body.eyes` in the head's axes: radians to the left and
            up, and the inverse of its distance. None leaves a rig's eyes alone.
    """

    body: Body
    fps: float
    root: Floats
    rotations: Floats
    grip: Floats | None = None
    fingers: Fingers | None = None
    eyes: Floats | None = None

    def __len__(self) -> int:
        return len(self.root)

    def positions(self) -> Floats:
        """(frames, 22, 3), the joints in the world."""
        return joint_positions(self.body.offsets, self.root, self.rotations)

    def soles(self, joints: Floats | None = None) -> Floats:
        """(frames, 2, 3, 3): the heel, the ball and the tip of each foot. `joints` spares `positions`."""
        body, joints = self.body, self.positions() if joints is None else joints
        foot = self.rotations[:, ANKLES]
        toes = self.rotations[:, BALLS] if body.has_toes else foot
        heel = joints[:, ANKLES] + rot.rotate(foot, body.heel)
        from_ball = np.stack([body.ball, body.tip], 1) - body.offsets[BALLS, None]
        front = joints[:, BALLS, None] + rot.rotate(toes[:, :, None], from_ball)
        return np.concatenate([heel[:, :, None], front], 2)

    def skin(self) -> Floats:
        """(frames, points, 3), the body's skin samples in the world."""
        joints = self.body.skin_joints
        return self.positions()[:, joints] + rot.rotate(self.rotations[:, joints], self.body.skin)
