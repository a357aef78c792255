"""A doorway: the one leaf, or the two, that somebody has to open to get through."""

from dataclasses import dataclass

import numpy as np

from ....geometry.hinges import Leaf
from ....math import rotations as rot
from ....math.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Doorway:
    """Places at it are in its first leaf's axes, as that is when shut. One that `shuts` does so by itself."""

    name: str
    leaves: tuple[Leaf, ...]
    shuts: bool

    @property
    def leaf(self) -> Leaf:
        return self.leaves[0]

    @property
    def width(self) -> float:
        return sum(leaf.width for leaf in self.leaves)

    @property
    def middle(self) -> float:
        """Of the way through, when it is open."""
        leaf = self.leaf
        taken = (
            leaf.width - leaf.travel
            if leaf.slides
            else leaf.thickness + leaf.handle[1] + leaf.width * max(np.cos(leaf.travel), 0) / 2
        )
        return (self.width + taken * (len(self.leaves) == 1)) / 2

    @property
    def clear_width(self) -> float:
        """Of the way through, beside the open leaves and their handles."""
        if len(self.leaves) == 1:
            return 2 * (self.width - self.middle)
        return sum(
            leaf.travel if leaf.slides else leaf.width - leaf.thickness - leaf.handle[1]
            for leaf in self.leaves
        )

    def crossings(self, position: Floats) -> tuple[Ints, Ints]:
        """The rows of a path (n, 3) after which it passes, and for each 1 if to the side it opens to."""
        along, depth, up = self.leaf.own(position).T
        sides = np.where(depth > -self.leaf.thickness / 2, 1, -1)
        rows = np.flatnonzero(
            (np.diff(sides) != 0)
            & ((along > 0) & (along < self.width) & (np.abs(up) < self.leaf.height / 3))[1:]
        )
        return rows, sides[rows + 1]

    def in_the_way(self, position: Floats, radius: float) -> np.ndarray:
        """(n,), whether a body at each of some places (n, 3) would be struck by a leaf that moves."""
        struck = np.zeros(len(position), bool)
        for leaf in self.leaves:
            along, depth, up = leaf.own(position).T
            swept = (
                (rot.norm(np.column_stack([along, depth])) < leaf.width + radius)
                & (depth > 0)
                & (along > -radius)
            )
            between = (np.abs(depth + leaf.thickness / 2) < 1.2 * radius) & (along > 0) & (along < leaf.width)
            struck |= (between | (swept & (not leaf.slides))) & (np.abs(up) < leaf.height / 2)
        return struck
