"""The triangles over one square of the ground plan, sorted into bins for exact queries."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .cells import rectangles, spread, touched

TILE = 8.0
"""Metres; the side of such a square."""
PAIRS_AT_ONCE = 100_000


class _Lists:
    """A list of triangles for each bin."""

    def __init__(self, bins: Ints, triangles: Ints, size: int) -> None:
        self.counts = np.bincount(bins, minlength=size)
        self.starts = np.cumsum(self.counts) - self.counts
        self.triangles = triangles[np.argsort(bins.astype(np.uint16), kind="stable")].astype(np.int32)

    def pairs(self, bins: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Each query with each triangle in its bin, in batches of bounded size."""
        counts = self.counts[bins]
        batch = max(1, len(bins) * PAIRS_AT_ONCE // max(1, int(counts.sum())))
        for first in range(0, len(bins), batch):
            asked, slots = spread(self.starts[bins[first : first + batch]], counts[first : first + batch])
            yield asked + first, self.triangles[slots].astype(np.intp)


class Bins:
    """A grid that is as fine as the triangles are many. `triangles` numbers the (n, 3, 3) `corners`."""

    def __init__(self, triangles: Ints, corners: Floats, origin: Floats) -> None:
        self._triangles, self._origin = triangles, origin
        self._side = int(np.clip(2 * np.sqrt(len(triangles)), 16, 255))
        local, x, y = touched((corners[..., :2] - origin) * (self._side / TILE), self._side)
        a, b, c = np.ascontiguousarray(corners.transpose(1, 2, 0))
        self._low, self._high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        u, v = b - a, c - a
        area = u[0] * v[1] - u[1] * v[0]
        level = np.abs(area) > 1e-6 * np.linalg.norm(np.cross(u, v, axis=0), axis=0)
        inverse = np.array([v[1], -v[0], -u[1], u[0]]) / np.where(level, area, 1.0)
        self._planes = np.vstack([a, inverse, u[2], v[2]]).T.copy()
        bins, kept = x * self._side + y, level[local]
        self._every = _Lists(bins, local, self._side**2)
        self._level = self._every if kept.all() else _Lists(bins[kept], local[kept], self._side**2)

    def levels(self, x: Floats, y: Floats) -> Iterator[tuple[Ints, Floats]]:
        """Batches of (spot, height of a triangle over or under it), with NaN for a near miss."""
        for asked, local in self._level.pairs(self._bin(self._index(x, 0), self._index(y, 1))):
            x0, y0, z0, ux, uy, vx, vy, u_climb, v_climb = self._planes.take(local, axis=0).T
            dx, dy = x[asked] - x0, y[asked] - y0
            u, v = ux * dx + uy * dy, vx * dx + vy * dy
            inside = (np.minimum(u, v) >= -1e-9) & (u + v <= 1 + 1e-9)
            yield asked, np.where(inside, z0 + u * u_climb + v * v_climb, np.nan)

    def meeting(self, low: Floats, high: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (box, triangle) for (n, 3) boxes that may meet a triangle; a pair may come twice."""
        low, high = np.ascontiguousarray(low.T), np.ascontiguousarray(high.T)
        ends = (np.column_stack([self._index(end[0], 0), self._index(end[1], 1)]) for end in (low, high))
        boxes, spots = rectangles(*ends)
        bins = self._bin(*spots.T)
        reached = np.flatnonzero(self._tops[bins] >= low[2][boxes])
        for asked, local in self._every.pairs(bins[reached]):
            box = boxes[reached[asked]]
            for axis in (2, 0, 1):
                meets = (self._low[axis][local] <= high[axis][box]) & (
                    self._high[axis][local] >= low[axis][box]
                )
                box, local = box[meets], local[meets]
            yield box, self._triangles[local]

    @cached_property
    def _tops(self) -> Floats:
        """The highest corner in each bin. Most of what is asked about passes over it."""
        tops, filled = np.full(self._side**2, -np.inf), self._every.counts > 0
        tops[filled] = np.maximum.reduceat(self._high[2][self._every.triangles], self._every.starts[filled])
        return tops

    def _index(self, metres: Floats, axis: int) -> Ints:
        return ((metres - self._origin[axis]) * (self._side / TILE)).astype(np.int64).clip(0, self._side - 1)

    def _bin(self, x: Ints, y: Ints) -> Ints:
        return x * self._side + y
