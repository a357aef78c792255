"""Conservative rasterisation: triangles cut into a fragment for each cell. Every length here is in cells.

Triangles are (3 axes, 3 corners, n), as `TriangleIndex.corners` gives them.
"""

from dataclasses import dataclass

import numpy as np

from ...geometry.grid_arrays import cross
from ...geometry.scan_conversion import touched
from ...math.arrays import Bools, Floats, Ints

STEEP = 1.2
"""The gradient from which a fragment's height is found by clipping, since its plane would overstate it."""
SHORT = 1.5
"""A triangle that is no taller than this is near enough to its plane all the same."""
UPRIGHT = 10.0
"""The gradient from which a triangle is a line in the ground plan."""


@dataclass(frozen=True, eq=False)
class Fragments:
    """The parts of triangles within single cells, in the order of their triangles.

    Attributes:
        cells: (fragments,), x * side + y.
        triangles: (fragments,), which triangle each is a part of.
        low, high: (fragments,), the heights that it spans.
        gradients: (triangles,), rise over run.
        upright: (uprights,), the fragments that are lines in the ground plan.
        lines: (2 ends, 2 axes, uprights), where those start and end, from their cells' corners.
    """

    cells: Ints
    triangles: Ints
    low: Floats
    high: Floats
    gradients: Floats
    upright: Ints
    lines: Floats


def rasterise(corners: Floats, side: int) -> Fragments:
    """Cut triangles on a square grid whose corner is the origin."""
    normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    size = np.linalg.norm(normals, axis=0)
    lean = -normals[:2] / np.where(np.abs(normals[2]) > 1e-6 * size, normals[2], 1e-6 * size + 1e-30)
    gradients = np.linalg.norm(lean, axis=0)
    lowest, highest = corners[2].min(0), corners[2].max(0)

    which, x, y = touched(corners[:2], side)
    bottom, top = lowest[which], highest[which]
    low, high = (np.minimum(np.maximum(end, bottom), top) for end in _plane_span(corners, lean, which, x, y))

    is_steep = (gradients > UPRIGHT) | ((gradients > STEEP) & (highest - lowest > SHORT))
    steep = np.flatnonzero(is_steep[which])
    local = corners.take(which[steep], axis=2)
    local[0] -= x[steep]
    local[1] -= y[steep]
    low[steep], high[steep], lines = _clipped(local, lean.take(which[steep], axis=1))

    cells, real = x * side + y, (low <= high) & (size > 1e-12)[which]
    if not real.all():
        cells, which, low, high = cells[real], which[real], low[real], high[real]
        steep, lines = np.flatnonzero(is_steep[which]), lines[..., real[steep]]
    upright = np.flatnonzero(gradients[which[steep]] > UPRIGHT)
    return Fragments(cells, which, low, high, gradients, steep[upright], lines.take(upright, axis=2))


def fragments_expected(corners: Floats, side: int) -> float:
    """About how many fragments `rasterise` would make, at a small share of its cost."""
    x, y = corners[:2]
    width, depth = np.minimum(corners[:2].max(1), side) - np.maximum(corners[:2].min(1), 0)
    area = np.abs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / 2
    return float((np.minimum(area, width * depth) + width + depth + 1).sum())


def _plane_span(corners: Floats, lean: Floats, which: Ints, x: Ints, y: Ints) -> tuple[Floats, Floats]:
    """The lowest and highest point of each fragment's plane over the whole of its cell."""
    x0, y0, z0 = corners[:, 0]
    at_origin = z0 - lean[0] * (x0 - 0.5) - lean[1] * (y0 - 0.5)
    middle = at_origin[which] + lean[0][which] * x + lean[1][which] * y
    half = (np.abs(lean).sum(0) / 2)[which]
    return middle - half, middle + half


def _clipped(corners: Floats, lean: Floats) -> tuple[Floats, Floats, Floats]:
    """The lowest and highest point of triangles within the unit cell, and their `Fragments.lines`."""
    if not corners.size:
        return np.empty(0), np.empty(0), np.empty((2, 2, 0), np.float32)
    ways = np.roll(corners, -1, axis=1) - corners
    runs = np.where(np.abs(ways[:2]) < 1e-12, 1e-12, ways[:2])
    near, far = -corners[:2] / runs, (1 - corners[:2]) / runs
    enter, leave = np.minimum(near, far).max(0).clip(min=0), np.maximum(near, far).min(0).clip(max=1)
    outside = _infinite_where(enter > leave + 1e-9)
    outside = np.concatenate([outside, outside])
    x, y, z = np.concatenate([corners + ways * enter.clip(max=1), corners + ways * leave.clip(min=0)], axis=1)

    along, count = x * lean[1] - y * lean[0], lean.shape[1]
    ends = np.array([(outside + along).argmin(0), (outside - along).argmin(0)]) * count + np.arange(count)
    lines = np.stack([x.take(ends), y.take(ends)], axis=1).astype(np.float32)

    covered, heights = _over_corners(corners, ways, lean)
    outside, z = np.concatenate([outside, _infinite_where(~covered)]), np.concatenate([z, heights])
    return (z + outside).min(0), (z - outside).max(0), lines


def _over_corners(starts: Floats, ways: Floats, lean: Floats) -> tuple[Bools, Floats]:
    """Whether each triangle covers each corner of the unit cell, and at what height: (4, n) each."""
    x, y = np.array([0.0, 1.0])[:, None, None] - starts[:2, None]
    x, y = x[:, None], y[None]
    sides = ways[0] * y - ways[1] * x
    covered = ((sides > 0).all(2) | (sides < 0).all(2)) & (np.abs(lean).sum(0) < 1e5)
    heights = starts[2, 0] + lean[0] * x[:, :, 0] + lean[1] * y[:, :, 0]
    return covered.reshape(4, -1), heights.reshape(4, -1)


def _infinite_where(flags: Bools) -> Floats:
    """0 elsewhere. To add this is much quicker than `np.where` is on flags that follow no pattern."""
    return np.array([0, np.inf])[flags.astype(np.intp)]
