"""How deep a body is in a prop or a door, measured where that lay before the shot."""

from dataclasses import dataclass, replace

import numpy as np

from ...geometry.surface import Surface
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...model.things import Movement
from ...skeleton.joints import Joint
from ...skeleton.motion import Motion
from .penetration import PARTS, penetration_depths

BODY_REACH = 0.65
"""In heights from the pelvis."""


@dataclass(frozen=True, eq=False)
class MovingThing:
    """A thing that counts on the frames of its movement. `frames` are the shot's, one for each pose."""

    shape: Surface
    movement: Movement

    def is_near(self, motion: Motion, frames: Ints) -> Bools:
        """(frames,), whether the body could reach it."""
        points, own = self.shape.triangles.reshape(-1, 3), self.movement.frames
        middle, radius = (points.min(0) + points.max(0)) / 2, rot.norm(np.ptp(points, axis=0)) / 2
        apart = rot.norm(motion.root - self.movement.moved(middle[None], self.movement.rows_of(frames))[:, 0])
        return (
            (apart < radius + BODY_REACH * motion.body.height) & (frames >= own.start) & (frames < own.stop)
        )

    def depths(self, motion: Motion, frames: Ints, parts: Ints = PARTS, *, edges: bool = True) -> Floats:
        """(frames, 22), as from `penetration_depths`."""
        if not (near := self.is_near(motion, frames)).any():
            return np.zeros((len(motion), len(Joint)))
        rows = self.movement.rows_of(frames)
        back = rot.inverse(self.movement.rotation[rows])
        root = self.movement.moved_back(motion.root[:, None], rows)[:, 0]
        seen = replace(motion, root=root, rotations=rot.multiply(back[:, None], motion.rotations))
        return penetration_depths(seen, seen.positions(), self.shape, near, parts, edges=edges, gripped=True)
