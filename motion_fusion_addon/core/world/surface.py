"""Exact questions to the set's triangles: the floor below, the ceiling above, and what is in the way."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .bins import TILE, Bins
from .cells import by_square, rectangles, spread

SLACK = 1e-6
"""By how much a point may miss a triangle, so that none slips between two."""
LONGEST_PIECE = 0.3


class Surface:
    """A set's triangles, (n, 3, 3) in metres, wound either way. Points are (..., 3)."""

    def __init__(self, triangles: Floats) -> None:
        self.triangles = np.asarray(triangles, np.float64).reshape(-1, 3, 3)
        a, b, c = self.triangles.transpose(1, 0, 2)
        self.low, self.high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        self._shelves = _shelve(self.low, self.high)
        self._bins: dict[tuple[int, int], Bins] = {}

    def within(self, low: Floats, high: Floats) -> Ints:
        """The triangles whose boxes meet a rectangle of the ground plan, in order."""
        near = np.concatenate([np.empty(0, int), *(shelf.near(low, high) for shelf in self._shelves)])
        meets = (self.low.take(near, axis=0)[:, :2] <= high) & (self.high.take(near, axis=0)[:, :2] >= low)
        return np.sort(near[meets[:, 0] & meets[:, 1]])

    def floor_under(self, points: Floats) -> Floats:
        """The height of the highest triangle at or below each point; -inf where there is none."""
        return self._nearest_level(points, -1.0)

    def ceiling_over(self, points: Floats) -> Floats:
        """The height of the lowest triangle above each point; inf where there is none."""
        return self._nearest_level(points, 1.0)

    def hits(self, starts: Floats, ends: Floats) -> Floats:
        """The share of each segment that lies before its first crossing; inf where it is clear."""
        return self.first_hits(starts, ends)[0]

    def first_hits(self, starts: Floats, ends: Floats) -> tuple[Floats, Ints]:
        """As `hits`, with the triangle that is crossed, or -1."""
        starts, ends = np.broadcast_arrays(np.asarray(starts, np.float64), ends)
        shape = starts.shape[:-1]
        starts, ends = starts.reshape(-1, 3), ends.reshape(-1, 3)
        shares, struck = np.full(len(starts), np.inf), np.full(len(starts), -1)
        for segments, triangles in self._beside(starts, ends):
            share = _crossing(starts[segments], ends[segments], self.triangles[triangles])
            crossed = np.flatnonzero(share < shares[segments])
            crossed = crossed[np.argsort(-share[crossed], kind="stable")]  # the nearest is written last
            shares[segments[crossed]], struck[segments[crossed]] = share[crossed], triangles[crossed]
        return shares.reshape(shape), struck.reshape(shape)

    def _nearest_level(self, points: Floats, way: float) -> Floats:
        flat = np.asarray(points, np.float64).reshape(-1, 3)
        nearest = np.full(len(flat), np.inf)
        known = np.flatnonzero(np.isfinite(flat[:, 0] + flat[:, 1]))
        for square, members in by_square(np.floor(flat[known, :2] / TILE).astype(np.int64)):
            bins, inside = self._bins_of(square), known[members]
            x, y, z = flat.take(inside, axis=0).T
            for asked, heights in bins.levels(x, y):
                height = way * heights
                beyond = height > way * (z[asked] + SLACK)
                np.minimum.at(nearest, inside[asked[beyond]], height[beyond])
        return way * nearest.reshape(np.shape(points)[:-1])

    def _beside(self, starts: Floats, ends: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (segment, triangle) that may cross."""
        known = np.flatnonzero(np.isfinite((starts + ends).sum(1)))
        reach = np.abs(ends[known, :2] - starts[known, :2]).max(1)
        counts = (reach / LONGEST_PIECE).astype(np.int64) + 1
        owners, nth = spread(np.zeros_like(counts), counts)
        segments = known[owners]
        step = (ends[segments] - starts[segments]) / counts[owners, None]
        first = starts[segments] + step * nth[:, None]
        low, high = np.minimum(first, first + step), np.maximum(first, first + step)
        pieces, squares = rectangles(*(np.floor(end[:, :2] / TILE).astype(np.int64) for end in (low, high)))
        for square, members in by_square(squares):
            inside = pieces[members]
            for asked, triangles in self._bins_of(square).meeting(low[inside] - SLACK, high[inside] + SLACK):
                yield segments[inside[asked]], triangles

    def _bins_of(self, square: tuple[int, int]) -> Bins:
        if square not in self._bins:
            corner = TILE * np.array(square, np.float64)
            near = self.within(corner - SLACK, corner + TILE + SLACK)
            self._bins[square] = Bins(near, self.triangles.take(near, axis=0), corner)
        return self._bins[square]


@dataclass(frozen=True, eq=False)
class _Shelf:
    """Triangles no wider than `size`, sorted by the square of that size that holds their low corner."""

    size: float
    keys: Ints
    triangles: Ints

    def near(self, low: Floats, high: Floats) -> Ints:
        (x0, y0), (x1, y1) = np.floor(np.array([low - self.size, high]) / self.size).astype(np.int64)
        rows = np.arange(x0, x1 + 1) * 2**32
        first, last = np.searchsorted(self.keys, rows + y0), np.searchsorted(self.keys, rows + y1, "right")
        return self.triangles[spread(first, last - first)[1]]


def _shelve(low: Floats, high: Floats) -> list[_Shelf]:
    """Index triangles by size and place, so that a huge one costs no more than a small one."""
    width = np.maximum(high[:, 0] - low[:, 0], high[:, 1] - low[:, 1])
    grades = np.ceil(np.log2(np.maximum(width, 1.0)) / 2).astype(np.int64)
    shelves = []
    for grade in np.flatnonzero(np.bincount(grades)):
        members, size = np.flatnonzero(grades == grade), 4.0**grade
        x, y = np.floor(low[members, :2] / size).astype(np.int64).T
        keys = x * 2**32 + y
        order = np.argsort(keys, kind="stable")
        shelves.append(_Shelf(size, keys[order], members[order]))
    return shelves


def _crossing(starts: Floats, ends: Floats, corners: Floats) -> Floats:
    """Möller and Trumbore's test of each segment against its own triangle."""
    way, offset = ends - starts, starts - corners[:, 0]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    p, q = np.cross(way, second), np.cross(offset, first)
    volume = np.einsum("ij,ij->i", first, p)
    scale = 1 / np.where(np.abs(volume) > 1e-18, volume, np.nan)
    u, v, share = (np.einsum("ij,ij->i", a, b) * scale for a, b in ((offset, p), (way, q), (second, q)))
    inside = (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9) & (share >= 0) & (share <= 1)
    return np.where(inside, share, np.inf)
