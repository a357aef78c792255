"""Exact questions to the set's triangles: the floor below, the ceiling above, and what is in the way."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .cells import by_square, spread, touched

TILE = 8.0
"""Metres; the triangles of each such square are sorted into bins when it is first asked about."""
SLACK = 1e-6
"""By how much a point may miss a triangle, so that none slips between two."""
LONGEST_PIECE = 0.5
PAIRS_AT_ONCE = 400_000


class Surface:
    """A set's triangles, (n, 3, 3) in metres, wound either way. Points are (..., 3)."""

    def __init__(self, triangles: Floats) -> None:
        self.triangles = np.asarray(triangles, np.float64).reshape(-1, 3, 3)
        a, b, c = self.triangles.transpose(1, 0, 2)
        self.low, self.high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        self._shelves = _shelve(self.low, self.high)
        self._bins: dict[tuple[int, int], _Bins] = {}

    def within(self, low: Floats, high: Floats) -> Ints:
        """The triangles whose boxes meet a rectangle of the ground plan, in order."""
        near = np.concatenate([np.empty(0, int), *(shelf.near(low, high) for shelf in self._shelves)])
        return np.sort(near[((self.low[near, :2] <= high) & (self.high[near, :2] >= low)).all(1)])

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
            x, y, z = (flat[inside] - (*bins.corner, 0)).T
            for asked, local in bins.level.pairs(bins.index(x) * bins.side + bins.index(y)):
                height = way * bins.heights(local, x[asked], y[asked])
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
        pieces, squares = _rectangles(*(np.floor(end[:, :2] / TILE).astype(np.int64) for end in (low, high)))
        for square, members in by_square(squares):
            bins, inside = self._bins_of(square), pieces[members]
            boxes, spots = _rectangles(*(bins.index(end[inside, :2] - bins.corner) for end in (low, high)))
            for asked, local in bins.every.pairs(spots[:, 0] * bins.side + spots[:, 1]):
                piece, triangle = inside[boxes[asked]], bins.triangles[local]
                for axis in (2, 0, 1):
                    meets = self.low[triangle, axis] <= high[piece, axis] + SLACK
                    meets &= self.high[triangle, axis] >= low[piece, axis] - SLACK
                    piece, triangle = piece[meets], triangle[meets]
                yield segments[piece], triangle

    def _bins_of(self, square: tuple[int, int]) -> "_Bins":
        if square not in self._bins:
            corner = TILE * np.array(square, np.float64)
            near = self.within(corner - SLACK, corner + TILE + SLACK)
            self._bins[square] = _Bins(near, self.triangles[near], corner)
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
            yield asked + first, self.triangles[slots]


class _Bins:
    """One tile's triangles on a grid that is as fine as they are many, from the tile's corner."""

    def __init__(self, triangles: Ints, corners: Floats, corner: Floats) -> None:
        self.triangles, self.corner = triangles, corner
        self.side = int(np.clip(3 * np.sqrt(len(triangles)), 16, 255))
        corners = corners - (*corner, 0)
        local, x, y = touched(corners[..., :2] * (self.side / TILE), self.side)
        self.origins, u, v = corners[:, 0].T.copy(), *(corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
        area = u[0] * v[1] - u[1] * v[0]
        level = np.abs(area) > 1e-6 * np.linalg.norm(np.cross(u, v, axis=0), axis=0)
        self.inverse = np.array([v[1], -v[0], -u[1], u[0]]) / np.where(level, area, 1.0)
        self.climbs = np.array([u[2], v[2]])
        bins, kept = x * self.side + y, level[local]
        self.every = _Lists(bins, local, self.side**2)
        self.level = _Lists(bins[kept], local[kept], self.side**2)

    def index(self, metres: Floats) -> Ints:
        return np.clip((metres * (self.side / TILE)).astype(np.int64), 0, self.side - 1)

    def heights(self, local: Ints, x: Floats, y: Floats) -> Floats:
        """Of each triangle at a spot of the plan; NaN where the spot is outside it."""
        origins, inverse, climbs = (
            table.take(local, axis=1) for table in (self.origins, self.inverse, self.climbs)
        )
        x, y = x - origins[0], y - origins[1]
        u, v = inverse[0] * x + inverse[1] * y, inverse[2] * x + inverse[3] * y
        inside = (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9)
        return np.where(inside, origins[2] + u * climbs[0] + v * climbs[1], np.nan)


def _rectangles(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """Every square from `first` to `last`, both (n, 2) and inclusive, with its rectangle's index."""
    sizes = last - first + 1
    owners, nth = spread(np.zeros(len(sizes), np.int64), sizes[:, 0] * sizes[:, 1])
    return owners, first[owners] + np.column_stack(np.divmod(nth, sizes[owners, 1]))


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
