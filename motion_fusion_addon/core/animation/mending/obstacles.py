"""What a limb is mended against: the set, and the props and doors that the character itself uses."""

from dataclasses import dataclass

import numpy as np

from ...geometry.surface import Surface
from ...math.arrays import Floats, Ints
from ...skeleton.motion import Motion
from ..validation.moving_things import MovingThing
from ..validation.penetration import penetration_depths


@dataclass(frozen=True, eq=False)
class Obstacles:
    """The set's `surface`, and `things` on the frames of their movements."""

    surface: Surface
    things: tuple[MovingThing, ...]

    def with_things(self, cuts: Floats, motion: Motion) -> Floats:
        """(frames, 22), a whole motion's `cuts` into the set, or its deeper ones into things."""
        cuts = np.pad(cuts, ((0, len(motion) - len(cuts)), (0, 0)))
        for thing in self.things:
            cuts = np.maximum(cuts, thing.depths(motion, np.arange(len(motion))))
        return cuts

    def depths(self, motion: Motion, joints: Floats, frames: Ints, parts: Ints) -> Floats:
        """(poses, 22), quickly and without edges, for poses on some of the shot's frames."""
        depths = penetration_depths(
            motion, joints, self.surface, np.ones(len(frames), bool), parts, edges=False
        )
        for thing in self.things:
            depths = np.maximum(depths, thing.depths(motion, frames, parts, edges=False))
        return depths
