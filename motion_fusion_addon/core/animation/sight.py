"""What the eyes are on, in the world, while the layers below and above turn the head."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math.arrays import Bools, Floats, Ints
from ..math.curves import mix


@dataclass(frozen=True, eq=False)
class Sight:
    """With no weight of either kind, the eyes rest in the head.

    Attributes:
        fixed: (frames,), from 0 to 1, how far the eyes are on a point.
        points: (frames, 3), that point times `fixed`, so that sights mix linearly.
        roving: (frames,), how far they otherwise go ahead of the head's own turns.
    """

    fixed: Floats
    points: Floats
    roving: Floats

    @classmethod
    def at_rest(cls, frames: int) -> Sight:
        return cls(np.zeros(frames), np.zeros((frames, 3)), np.zeros(frames))

    def __getitem__(self, frames: Bools | Ints | slice) -> Sight:
        """A copy of some frames."""
        return Sight(self.fixed[frames].copy(), self.points[frames].copy(), self.roving[frames].copy())

    def fix(self, target: Floats, weight: Floats, frames: slice) -> None:
        """Put the eyes on a target (n, 3), by a weight (n,)."""
        self.fixed[frames] = mix(self.fixed[frames], 1.0, weight)
        self.points[frames] = mix(self.points[frames], target, weight)

    def blend(self, other: Sight, share: Floats, frames: slice) -> None:
        """Move some frames towards another sight, by a share (n,)."""
        for name, values in vars(self).items():
            values[frames] = mix(values[frames], getattr(other, name), share)
