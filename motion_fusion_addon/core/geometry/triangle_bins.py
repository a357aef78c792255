"""The broad phase of ray queries: a uniform grid over the ground plan, filled square by square on demand.

Each bin lists its triangles with their `boxes`, in steps from the square's corner. The lists of all squares
lie in the same arrays, so a query costs no more for being spread over many squares.
"""

from collections.abc import Iterator

import numpy as np

from ..math.arrays import Floats, GrowingTable, Ints
from . import boxes
from .boxes import BITS, LAST
from .grid_arrays import cross, rectangles, spread, square_keys, stable_order
from .scan_conversion import touched
from .triangle_index import TriangleIndex

SQUARE = 8.0
"""Metres; the side of the squares that are filled one at a time."""
SLACK = 1e-6
"""Metres; by how much a point may miss a triangle, so that none slips between two."""
ROW = 8
"""Lists are filled up to whole rows of this length, which are much quicker to fetch than single entries."""
ROWS_AT_ONCE = 4096
"""Rows that are tested in one batch, which keeps the memory of a query within the processor's cache."""
SMALL = 4
"""Bins; a triangle that is no wider one way is listed all over its box."""
BINS_PER_ROOT = 0.6
"""Bins along a square's side, for each unit of the root of its number of triangles."""


class TriangleBins:
    """A uniform grid that is finer where a square has more triangles. Queries must be finite in x and y.

    Attributes:
        planes: (n, 9), as `_planes` gives them; filled in for every triangle that a query has found.
    """

    def __init__(self, triangle_index: TriangleIndex) -> None:
        count = triangle_index.low.shape[1]
        self._triangle_index, self.planes = triangle_index, np.empty((count, 9))
        # The keys of the filled squares, sorted, and one past them all.
        self._keys = np.array([np.iinfo(np.int64).max])
        self._numbers = np.array([-1])
        self._squares = GrowingTable(
            16, first_bin=np.int64, fineness=np.int64, bottom=float, steps_per_metre=float
        )
        self._bins = GrowingTable(4096, first_row=np.int64, rows=np.int64, top=np.int64)
        self._rows = GrowingTable(count // 2, boxes=(np.int64, ROW), triangles=(np.int32, ROW))

    def crossed(self, spans: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (span, triangle that it may cross) for upright lines, (4, n): x, y, low and high."""
        plan = _plan_steps(spans)
        squares = self._find(*plan >> BITS)
        plan = plan & LAST
        low, high = self._height_steps(spans[2:], squares)
        fineness = self._squares["fineness"][squares]
        x, y = plan >> BITS - fineness
        bins = self._squares["first_bin"][squares] + (x << fineness) + y
        return self._pairs(bins, low, boxes.sought((*plan, low), (*plan, high)))

    def meeting(self, low: Floats, high: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (box, triangle that it may meet) for (3, n) corners; a pair may come twice."""
        first, last = _plan_steps(low), _plan_steps(high)
        whole, x, y = rectangles(first >> BITS, last >> BITS)  # a part of a box for each square
        squares, origins = self._find(x, y), np.array([x, y]) << BITS
        first = np.maximum(first.take(whole, axis=1) - origins, 0)
        last = np.minimum(last.take(whole, axis=1) - origins, LAST)
        bottom, top = self._height_steps(np.array([low[2][whole], high[2][whole]]), squares)
        sought = boxes.sought((*first, bottom), (*last, top))

        fineness = self._squares["fineness"][squares]
        parts, x, y = rectangles(first >> BITS - fineness, last >> BITS - fineness)
        bins = self._squares["first_bin"][squares][parts] + (x << fineness[parts]) + y
        for asked, triangles in self._pairs(bins, bottom[parts], sought[parts]):
            yield whole[parts[asked]], triangles

    def _pairs(self, bins: Ints, bottoms: Ints, sought: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (query, triangle in its bin whose box it meets). Many pass over all that is there."""
        reached = np.flatnonzero(self._bins["top"][bins] >= bottoms)
        bins = bins[reached]
        firsts, counts = self._bins["first_row"][bins], self._bins["rows"][bins]
        batch = max(1, len(bins) * ROWS_AT_ONCE // max(1, int(counts.sum())))
        for start in range(0, len(bins), batch):
            some = slice(start, start + batch)
            asked, rows = spread(firsts[some], counts[some])
            asked = reached[some][asked]
            stored, triangles = (
                self._rows[name].take(rows, axis=0).ravel() for name in ("boxes", "triangles")
            )
            met = np.flatnonzero(boxes.meet(sought[asked].repeat(ROW), stored))
            yield asked[met // ROW], triangles[met].astype(np.intp)

    def _height_steps(self, heights: Floats, squares: Ints | int) -> Ints:
        steps = (heights - self._squares["bottom"][squares]) * self._squares["steps_per_metre"][squares]
        return np.minimum(np.maximum(steps, 0), LAST - 1).astype(np.int64)

    def _find(self, x: Ints, y: Ints) -> Ints:
        """The numbers of some squares, which are filled first if they are new."""
        keys = square_keys(x, y)
        places = self._keys.searchsorted(keys)
        new = np.flatnonzero(self._keys[places] != keys)
        if len(new):
            new = new[np.unique(keys[new], return_index=True)[1]]
            numbers = [self._fill(SQUARE * np.array([x[each], y[each]])) for each in new]
            self._numbers = np.insert(self._numbers, places[new], numbers)
            self._keys = np.insert(self._keys, places[new], keys[new])
            places = self._keys.searchsorted(keys)
        return self._numbers[places]

    def _fill(self, origin: Floats) -> int:
        """Sort the triangles over a square into 2 ** fineness bins each way, and give the square's number."""
        near = self._triangle_index.within(origin - SLACK, origin + SQUARE + SLACK)
        corners = self._triangle_index.corners(near)
        self.planes[near] = _planes(corners)
        corners[:2] -= origin[:, None, None]
        low, high = corners.min(1) - SLACK, corners.max(1) + SLACK
        bottom, top = (low[2].min(), high[2].max()) if len(near) else (0.0, 0.0)
        number, fineness = (
            len(self._squares),
            int(np.clip(np.log2(BINS_PER_ROOT * np.sqrt(len(near) + 1)), 4, 8)),
        )
        self._squares.extend(
            1,
            first_bin=len(self._bins),
            fineness=fineness,
            bottom=bottom,
            steps_per_metre=LAST / max(top - bottom, SQUARE),
        )
        first, last = (_plan_steps(end[:2].clip(0, SQUARE - SLACK)) for end in (low, high))
        bottoms, tops = self._height_steps(np.array([low[2], high[2]]), number)
        stored = boxes.stored((*first, bottoms), (*last, tops))

        listed, bins = _entries(corners[:2], first, last, fineness)
        counts, highest = np.bincount(bins, minlength=4**fineness), np.full(4**fineness, -1)
        np.maximum.at(highest, bins, tops[listed])
        rows = (counts + ROW - 1) // ROW
        first_rows = np.cumsum(rows) - rows
        members = np.full((rows.sum(), ROW), -1)
        members.ravel()[spread(ROW * first_rows, counts)[1]] = listed[stable_order(bins)]
        self._bins.extend(len(rows), first_row=first_rows + len(self._rows), rows=rows, top=highest)
        self._rows.extend(
            len(members),
            boxes=np.append(stored, boxes.NO_BOX)[members],
            triangles=np.append(near, -1)[members],
        )
        return number


def _entries(plan: Floats, first: Ints, last: Ints, fineness: int) -> tuple[Ints, Ints]:
    """Every (triangle, bin) of a square, for a (2, 3, n) plan in metres and its (2, n) boxes in steps."""
    side, first, last = 2**fineness, first >> BITS - fineness, last >> BITS - fineness
    is_small = (last - first).min(0) < SMALL
    small, large = np.flatnonzero(is_small), np.flatnonzero(~is_small)
    which, x, y = rectangles(first.take(small, axis=1), last.take(small, axis=1))
    others, other_x, other_y = touched(plan.take(large, axis=2) * (side / SQUARE), side)
    return np.append(small[which], large[others]), np.append(x * side + y, other_x * side + other_y)


def _plan_steps(points: Floats) -> Ints:
    """(2, n), from the first two rows of `points`."""
    return np.floor(points[:2] * (2**BITS / SQUARE)).astype(np.int64)


def _planes(corners: Floats) -> Floats:
    """(n, 9): a corner, the matrix from a plan offset to shares of two edges, and the climb of each.

    The matrix of an upright triangle is NaN, so that nothing is over or under it.
    """
    a = corners[:, 0]
    u, v = corners[:, 1] - a, corners[:, 2] - a
    normal = cross(u, v)
    area = np.where(np.abs(normal[2]) > 1e-6 * np.linalg.norm(normal, axis=0), normal[2], np.nan)
    return np.array([*a, v[1] / area, -v[0] / area, -u[1] / area, u[0] / area, u[2], v[2]]).T
