"""Array helpers for grids: ragged ranges, grouping by key, and rectangles of cells."""

from itertools import pairwise

import numpy as np

from ..math.arrays import Bools, Floats, Ints

FEW = 1000
"""Fewer keys than this are sorted as they are."""
SPARSE = 32
"""Keys with more than this many possible values for each are sorted, not entered in a table."""


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Lay the ranges `start` to `start + count` end to end: each item's range, and its value."""
    ends = counts.cumsum()
    owners = np.bincount(ends)[:-1].cumsum()  # as `np.repeat`, in half the time
    return owners, np.arange(len(owners)) + (starts - ends + counts)[owners]


def run_starts(keys: Ints | Floats) -> Bools:
    """True where a run of equal keys begins."""
    starts = np.ones(len(keys), bool)
    starts[1:] = keys[1:] != keys[:-1]
    return starts


def cross(a: Floats, b: Floats) -> Floats:
    """The cross products of (3, n) vectors, in a fraction of the time of `np.cross`."""
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def stable_order(keys: Ints) -> Ints:
    """As a stable `argsort`. Keys that span little are narrowed, since NumPy then sorts them by radix."""
    if len(keys) < FEW:
        return keys.argsort(kind="stable")
    keys = keys - keys.min()
    return keys.astype(np.min_scalar_type(keys.max())).argsort(kind="stable")


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them. They must not be negative."""
    size = keys.max(initial=0) + 1
    if size > SPARSE * len(keys):
        order = stable_order(keys)
        starts, places = run_starts(keys[order]), np.empty(len(keys), np.intp)
        places[order] = starts.cumsum() - 1
        return keys[order[starts]], places
    used, places = np.zeros(size, bool), np.empty(size, np.intp)
    used[keys] = True
    found = np.flatnonzero(used)
    places[found] = np.arange(len(found))
    return found, places[keys]


def first_by(groups: Ints, items: Ints, count: int) -> Ints:
    """(count,), the least of the indices in each numbered group. None may be empty."""
    first = np.full(count, np.iinfo(np.intp).max)
    np.minimum.at(first, groups, items)
    return first


def least_by(groups: Ints, values: Floats, count: int) -> Floats:
    """(count,), the least value in each numbered group; inf for an empty one."""
    least = np.full(count, np.inf)
    np.minimum.at(least, groups, values)
    return least


def greatest_by(groups: Ints, values: Floats, count: int) -> Floats:
    """(count,), the greatest value in each numbered group; -inf for an empty one."""
    greatest = np.full(count, -np.inf)
    np.maximum.at(greatest, groups, values)
    return greatest


def least_of_each(keys: Ints, values: Floats) -> Ints:
    """The index of the first least value for each of the `distinct` keys, in their order."""
    found, groups = distinct(keys)
    ties = np.flatnonzero(values == least_by(groups, values, len(found))[groups])
    return first_by(groups[ties], ties, len(found))


def square_keys(x: Ints, y: Ints) -> Ints:
    """One number for each pair of grid coordinates, in their order."""
    return x * 2**32 + y


def by_square(squares: Ints) -> list[tuple[tuple[int, int], Ints]]:
    """Sort (n, 2) grid coordinates into the distinct squares, each with the indices that lie in it."""
    x, y = squares.T
    keys = square_keys(x, y)
    order = keys.argsort(kind="stable")
    bounds = [*run_starts(keys[order]).nonzero()[0].tolist(), len(keys)]
    found = (order[first:last] for first, last in pairwise(bounds))
    return [((int(x[each[0]]), int(y[each[0]])), each) for each in found]


def rectangles(first: Ints, last: Ints) -> tuple[Ints, Ints, Ints]:
    """Every (rectangle, x, y) from `first` to `last`, which are (2, n) and inclusive."""
    sizes = last - first + 1
    owners, x = spread(first[0], sizes[0])
    strips, y = spread(first[1][owners], sizes[1][owners])
    return owners[strips], x[strips], y
