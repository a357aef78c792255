"""Conservative scan conversion: the cells of a plan grid that each triangle touches."""

import numpy as np

from ..math.arrays import Floats, Ints
from .grid_arrays import spread

_ORDERS = np.array([(0, 1, 2), (1, 0, 2), (0, 2, 1), (0, 1, 2), (0, 1, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)]).T
"""Three values from least to greatest, by (a > b) + 2 (b > c) + 4 (a > c)."""


def touched(plan: Floats, side: int) -> tuple[Ints, Ints, Ints]:
    """Every (triangle, x, y) for which a triangle touches a cell of a square grid, in that order.

    `plan` is (2 axes, 3 corners, n), in cells from the grid's corner. Each triangle is cut into strips
    first, so a long diagonal wall costs its length and not the area of its box.
    """
    x, y = _from_left_to_right(plan)
    left, middle, right = np.floor(x).clip(-1, side).astype(np.int64)
    counts = right - left + 1
    triangles, rows = spread(left, counts)
    last = np.cumsum(counts) - 1
    first = last - (right - left)

    # A strip reaches as far in y as the triangle does on its two borders, and at any corner inside it.
    one, other = _cut_at(x, y, triangles, rows + 1.0)
    one[last] = other[last] = y[2]
    reach, bend = [], first + middle - left
    for further in (np.minimum, np.maximum):
        after = further(one, other)
        before = np.roll(after, 1)
        before[first] = y[0]
        before[bend] = further(before[bend], y[1])
        reach.append(np.floor(further(before, after)))
    low, high = np.maximum(reach[0], 0), np.minimum(reach[1], side - 1)
    counts = np.maximum(high - low + 1, 0) * ((rows >= 0) & (rows < side))
    strips, columns = spread(low.astype(np.int64), counts.astype(np.int64))
    return triangles[strips], rows[strips], columns


def _from_left_to_right(plan: Floats) -> tuple[Floats, Floats]:
    """The x and the y of each triangle's corners in the order of x: (3, n) each."""
    a, b, c = plan[0]
    swaps = (a > b) + np.uint8(2) * (b > c) + np.uint8(4) * (a > c)
    picks = (_ORDERS * len(a)).take(swaps, axis=1) + np.arange(len(a))
    return plan[0].take(picks), plan[1].take(picks)


def _cut_at(x: Floats, y: Floats, triangles: Ints, border: Floats) -> tuple[Floats, Floats]:
    """The y at which each triangle's widest edge crosses `x = border`, and at which another one does."""
    long_slope = (y[2] - y[0]) / np.maximum(x[2] - x[0], 1e-12)
    short_slopes = (y[1:] - y[:2]) / np.maximum(x[1:] - x[:2], 1e-12)
    edges = triangles + x.shape[1] * (border > x[1][triangles])
    return (
        y[0][triangles] + long_slope[triangles] * (border - x[0][triangles]),
        y.ravel()[edges] + short_slopes.ravel()[edges] * (border - x.ravel()[edges]),
    )
