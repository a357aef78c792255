"""What a path pays for planted feet that would have to slide, as the track goes another way than it does."""

from dataclasses import dataclass

import numpy as np

from ....caches import memoised
from ....clips.packs.database import MotionDatabase
from ....math.arrays import Floats, Ints
from ....model.pack import PACK_FPS
from .query import STEP

FREE_SLIP, SLIP_COST = 0.06, 25.0
"""Metres in a contact that foot locking hides, and the cost of a square metre beyond them."""


@dataclass(frozen=True, eq=False)
class Slipping:
    """Places, velocities and slips are complex numbers: ahead, and to the left.

    Attributes:
        velocity: (frames,), the root's in the middle of a step from each frame of a database.
        places: (frames, 2), of the ankles from the root.
        planted, seconds: (frames, 2), whether each foot is down on it, and for how long in that step.
    """

    velocity: np.ndarray
    places: np.ndarray
    planted: Floats
    seconds: Floats

    def step(
        self, slips: np.ndarray, left: Ints, frames: Ints, rates: Floats, asked: complex
    ) -> tuple[np.ndarray, Floats]:
        """Each foot's slip (paths, 2) after a step in which the track has a velocity, and what that adds.

        A path goes on at one of `frames` from the frame that it has `left`: the same one, unless it cuts.
        """
        planted = self.planted[frames]
        before = slips * planted
        after = before + (asked - rates * self.velocity[frames])[:, None] * self.seconds[frames]
        after += (self.places[frames] - self.places[left]) * planted
        costs = np.square(np.maximum(np.abs([before, after]) - FREE_SLIP, 0))
        added = np.maximum(costs[1] - costs[0], 0)
        return after, SLIP_COST * (added[:, 0] + added[:, 1])


@memoised(4)
def slipping_of(database: MotionDatabase) -> Slipping:
    """Tabulate a database."""
    poses, frames = database.poses, np.arange(len(database.remaining))
    ahead = frames[:, None] + np.minimum(np.arange(STEP), database.remaining[:, None])
    velocity = poses.travel[ahead[:, STEP // 2], :2] @ [1, 1j]
    return Slipping(
        velocity,
        (poses.ankles + poses.pelvis[:, None])[..., :2] @ [1, 1j],
        1.0 * poses.contacts,
        poses.contacts[ahead].sum(1) / PACK_FPS,
    )
