"""Keep-out discs: places that a route's centre line avoids, such as where someone else stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...math.arrays import Bools, Floats, Point
from ...math.polylines import off_segments

STOREY = 1.2
"""Metres; a disc this far above or below is on another floor."""
SPARED = 0.95
"""Of the distance to a point that has to be passed, the most that a disc's radius may be."""


@dataclass(frozen=True, eq=False)
class KeepOutDiscs:
    """Centres (n, 3) and radii (n,)."""

    centres: Floats
    radii: Floats

    @classmethod
    def sparing(cls, discs: Sequence[tuple[Point | Floats, float]], stops: Floats) -> Self:
        """The discs, each made small enough to leave out the (n, 3) points that a route has to pass."""
        centres = np.array([centre for centre, _ in discs], float).reshape(-1, 3)
        offsets = centres[:, None] - stops
        gaps = np.where(np.abs(offsets[..., 2]) < STOREY, np.hypot(offsets[..., 0], offsets[..., 1]), np.inf)
        radii = np.minimum([radius for _, radius in discs], SPARED * gaps.min(1))
        return cls(centres[radii > 0], radii[radii > 0])

    def cut(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each segment, from and to (n, 3), enters any disc."""
        cut = np.zeros(len(starts), bool)
        reach = np.abs(ends - starts)[:, :2].sum(1)
        for centre, radius in zip(self.centres, self.radii, strict=True):
            near = np.flatnonzero(np.abs(starts[:, 0] - centre[0]) < radius + reach)
            near = near[np.abs(starts[near, 2] - centre[2]) < STOREY]
            cut[near] |= off_segments(centre, starts[near], ends[near]) < radius
        return cut
