"""Which cells of a plan grid a triangle touches, and the array idioms that go with ragged lists."""

from itertools import pairwise

import numpy as np

from ..arrays import Bools, Floats, Ints


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Lay the ranges `start` to `start + count` end to end: each item's range, and its value."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]


def run_starts(keys: Ints | Floats) -> Bools:
    """True where a run of equal keys begins."""
    starts = np.ones(len(keys), bool)
    starts[1:] = keys[1:] != keys[:-1]
    return starts


def any_way(flags: Bools) -> Bools:
    """As `flags.any(1)` for (n, 4), which NumPy takes twenty times as long over."""
    return np.ascontiguousarray(flags).view(np.uint32)[:, 0] != 0


def least_of_each(keys: Ints, values: Floats) -> Ints:
    """The index of the least value for each distinct key, in the order of the keys."""
    order = np.lexsort((values, keys))
    return order[run_starts(keys[order])]


def groups(keys: Ints) -> list[Ints]:
    """The indices that share each distinct key."""
    order = keys.argsort(kind="stable")
    bounds = [*run_starts(keys[order]).nonzero()[0].tolist(), len(keys)]
    return [order[first:last] for first, last in pairwise(bounds)]


def by_square(squares: Ints) -> list[tuple[tuple[int, int], Ints]]:
    """Sort (n, 2) grid coordinates into the distinct squares, each with the indices that lie in it."""
    found = groups(squares[:, 0] * 2**32 + squares[:, 1])
    return [((int(squares[each[0], 0]), int(squares[each[0], 1])), each) for each in found]


def rectangles(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """Every square from `first` to `last`, both (n, 2) and inclusive, with its rectangle's index."""
    sizes = last - first + 1
    owners, x = spread(first[:, 0], sizes[:, 0])
    strips, y = spread(first[:, 1][owners], sizes[:, 1][owners])
    return owners[strips], np.array([x[strips], y]).T


def touched(plan: Floats, side: int) -> tuple[Ints, Ints, Ints]:
    """Every (triangle, x, y) for which a triangle touches a cell of a square grid.

    `plan` is (n, 3, 2), in cells from the grid's corner. Each triangle is cut into strips first,
    so a long diagonal wall costs its length and not the area of its box.
    """
    x, y = np.ascontiguousarray(plan.T)
    triangles, rows = _cells_between(x.min(0), x.max(0), side)
    low, high = np.full(len(rows), np.inf), np.full(len(rows), -np.inf)
    for start, end in ((0, 1), (1, 2), (2, 0)):
        run, climb = x[end] - x[start], (y[end] - y[start])[triangles]
        run = np.where(np.abs(run) < 1e-12, 1e-12, run)[triangles]
        before, level = rows - x[start][triangles], y[start][triangles]
        crosses = (np.minimum(run, 0) <= before + 1) & (np.maximum(run, 0) >= before)
        level = np.where(crosses, level, np.nan)
        for border in (before, before + 1):
            reached = level + climb * (border / run).clip(0, 1)
            low, high = np.fmin(low, reached), np.fmax(high, reached)
    strips, columns = _cells_between(low, high, side)
    return triangles[strips], rows[strips], columns


def _cells_between(low: Floats, high: Floats, side: int) -> tuple[Ints, Ints]:
    first = np.floor(np.clip(low, 0, side)).astype(np.int64)
    last = np.floor(np.clip(high, -1, side - 1)).astype(np.int64)
    return spread(first, np.maximum(last - first + 1, 0))
