"""Motion on the canonical skeleton, and the clips that the solver takes its style from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..modes import Mode
from . import rotations as rot
from .body import Body
from .skeleton import ANKLES, BALLS, joint_positions


@dataclass(frozen=True, eq=False)
class Motion:
    """Poses of one body at a steady rate.

    Attributes:
        root: (frames, 3), the pelvis.
        rotations: (frames, 22, 4), each joint's *world* rotation from the reference pose.
        grip: (frames, 2), the fingers: -1 flat, 0 relaxed, 1 closed round a hand. None is relaxed.
    """

    body: Body
    fps: float
    root: Floats
    rotations: Floats
    grip: Floats | None = None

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


@dataclass(frozen=True, eq=False)
class Cycle:
    """One stride of a gait, looped without a seam, level, and heading along +X from the origin.

    Its samples are evenly spread over the phase from 0, where the left foot lands, up to but not
    including 1. The right foot lands at 0.5.

    Attributes:
        motion: The samples, with the steady travel taken out of the root, over a floor at z = 0.
        stride: Metres travelled in one cycle, by `motion.body`.
        duty: The share of the cycle for which each foot is on the ground; under 0.5 in a run.
    """

    motion: Motion
    stride: float
    duty: float

    @property
    def period(self) -> float:
        """Seconds per cycle."""
        return len(self.motion) / self.motion.fps

    @property
    def speed(self) -> float:
        """Metres per second."""
        return self.stride / self.period

    @property
    def contacts(self) -> Bools:
        """(samples, 2), whether each foot is on the ground."""
        phase = np.arange(len(self.motion)) / len(self.motion)
        return (phase[:, None] - [0, 0.5]) % 1 < self.duty


@dataclass(frozen=True, eq=False)
class Clip:
    """A take, cut to its usable range: upright, on a floor at z = 0, setting off along +X.

    Attributes:
        contacts: (frames, 2), whether each foot is planted.
        cycle: Present for every clip of a gait or a step-over.
    """

    name: str
    mode: Mode
    motion: Motion
    contacts: Bools
    cycle: Cycle | None = None
