"""A spatial index of a set's triangles: a hierarchical grid over the ground plan, a level to each size."""

from dataclasses import dataclass

import numpy as np

from ..math.arrays import Floats, Ints
from .grid_arrays import square_keys, stable_order

AT_ONCE = 4096
"""As many triangles stay in the processor's cache while their axes are swapped."""


class TriangleIndex:
    """Range queries on (n, 3, 3) `triangles`, in metres. A huge triangle costs no more than a small one.

    Attributes:
        low, high: (2, n), their boxes in the ground plan.
    """

    def __init__(self, triangles: Floats) -> None:
        self._triangles = triangles
        self.low, self.high = np.empty((2, 2, len(triangles)))
        for first in range(0, len(triangles), AT_ONCE):
            some = slice(first, first + AT_ONCE)
            plan = triangles[some].T[:2].copy()
            self.low[:, some], self.high[:, some] = plan.min(1), plan.max(1)
        self._levels = _levels_of(self.low, self.high)

    def within(self, low: Floats, high: Floats) -> Ints:
        """The triangles whose boxes meet a rectangle of the ground plan, in order."""
        rows = [row for level in self._levels for row in level.near(low, high)]
        near = np.concatenate([np.empty(0, np.intp), *rows])
        x, y = (
            (self.low[axis][near] <= high[axis]) & (self.high[axis][near] >= low[axis]) for axis in (0, 1)
        )
        return np.sort(near[x & y], kind="stable")

    def corners(self, triangles: Ints) -> Floats:
        """(3 axes, 3 corners, n): some triangles, laid out for arithmetic on many at once."""
        corners = np.empty((3, 3, len(triangles)))
        for first in range(0, len(triangles), AT_ONCE):
            some = slice(first, first + AT_ONCE)
            corners[..., some] = self._triangles.take(triangles[some], axis=0).T
        return corners


@dataclass(frozen=True, eq=False)
class _Level:
    """Triangles no wider than `size`, sorted by the square of that size that holds their low corner."""

    size: float
    keys: Ints
    triangles: Ints

    def near(self, low: Floats, high: Floats) -> list[Ints]:
        (x0, y0), (x1, y1) = np.floor(np.array([low - self.size, high]) / self.size).astype(np.int64)
        rows = np.arange(x0, x1 + 1)
        first = np.searchsorted(self.keys, square_keys(rows, y0))
        last = np.searchsorted(self.keys, square_keys(rows, y1), "right")
        return [self.triangles[start:end] for start, end in zip(first, last, strict=True)]


def _levels_of(low: Floats, high: Floats) -> list[_Level]:
    width = (high - low).max(0)
    left, size, levels = np.arange(len(width)), 1.0, []
    while len(left):
        wider = width[left] > size
        members, left = left[~wider], left[wider]
        if len(members):
            x, y = np.floor(low.take(members, axis=1) / size).astype(np.int64)
            order = stable_order(x * (y.max() - y.min() + 1) + y)
            levels.append(_Level(size, square_keys(x, y)[order], members[order]))
        size *= 4
    return levels
