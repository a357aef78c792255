"""Triangles cut into the pieces that lie in each cell. Every length here is in cells."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from .cells import run_starts, touched

LEAST_ROOM = 5.5
"""Solids with less than this between them are one."""
STEEP = 1.2
"""The gradient from which a piece's height is found by clipping, since its plane would overstate it."""
SHORT = 1.5
"""A triangle that is no taller than this is near enough to its plane all the same."""
UPRIGHT = 10.0
"""The gradient from which a triangle is a line in the ground plan."""


@dataclass(frozen=True, eq=False)
class Pieces:
    """Sorted by cell; then from the bottom up, in a cell that can hold more than one solid.

    Attributes:
        cells: (pieces,), x * side + y.
        triangles: (pieces,), which triangle each is a part of.
        low, high: (pieces,), the heights that it spans.
        gradient: (pieces,), its rise over its run.
        lines: (pieces, 2, 2), where an upright one starts and ends, from its cell's corner.
    """

    cells: Ints
    triangles: Ints
    low: Floats
    high: Floats
    gradient: Floats
    lines: Floats


def rasterise(corners: Floats, side: int) -> Pieces:
    """Cut (n, 3, 3) triangles on a square grid whose corner is the origin. Fortran order is quickest."""
    a, b, c = corners.transpose(1, 2, 0)
    normals = np.cross(b - a, c - a, axis=0).T
    size = np.sqrt(np.einsum("ij,ij->i", normals, normals))
    solid = np.flatnonzero(size > 1e-12)
    lean = (
        -normals[:, :2]
        / np.where(np.abs(normals[:, 2]) > 1e-6 * size, normals[:, 2], 1e-6 * size + 1e-30)[:, None]
    )
    which, x, y = touched(corners.T[:2].take(solid, axis=2).T, side)
    which = solid[which]
    gradient = np.hypot(*lean.T)[which]
    low, high = _plane_span(corners, lean, which, x, y)

    heights = corners[..., 2].T
    tall = np.abs(heights - np.roll(heights, 1, 0)).max(0) > SHORT
    steep = np.flatnonzero(gradient > np.where(tall, STEEP, UPRIGHT)[which])
    local = corners[which[steep]] - np.column_stack([x[steep], y[steep], np.zeros(len(steep))])[:, None]
    lines = np.zeros((len(which), 2, 2), np.float32)
    low[steep], high[steep], lines[steep] = _clipped(local, lean[which[steep]])

    cells = x * side + y
    kept = _in_order(cells, low, low <= high)
    return Pieces(cells[kept], which[kept], low[kept], high[kept], gradient[kept], lines.take(kept, axis=0))


def _in_order(cells: Ints, low: Floats, real: Bools) -> Ints:
    """The indices of the real pieces, as `Pieces` keeps them. Most cells hold only one sheet of ground."""
    order = np.argsort(cells.astype(np.uint16), kind="stable")
    order = order[real[order]]
    cells, low = cells[order], low[order]
    first = np.flatnonzero(run_starts(cells))
    layered = np.maximum.reduceat(low, first) - np.minimum.reduceat(low, first) > LEAST_ROOM
    mixed = np.flatnonzero(layered.repeat(np.diff(first, append=len(cells))))
    keys = cells[mixed] * (np.ptp(np.append(low[mixed], 0)) + 1) + low[mixed]
    order[mixed] = order[mixed[np.argsort(keys, kind="stable")]]
    return order


def pieces_expected(corners: Floats, side: int) -> float:
    """About how many pieces `rasterise` would make, at a small share of its cost."""
    x, y = np.ascontiguousarray(corners[..., :2].T)
    width, depth = (axis.max(0).clip(0, side) - axis.min(0).clip(0, side) for axis in (x, y))
    area = np.abs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / 2
    return float((np.minimum(area, width * depth) + width + depth + 1).sum())


def _plane_span(corners: Floats, lean: Floats, which: Ints, x: Ints, y: Ints) -> tuple[Floats, Floats]:
    """The heights of each triangle's plane over a whole cell, within those of the triangle itself."""
    a, b, c = corners[..., 2].T
    at_origin = a - lean[:, 0] * (corners[:, 0, 0] - 0.5) - lean[:, 1] * (corners[:, 0, 1] - 0.5)
    middle = at_origin[which] + lean[:, 0][which] * x + lean[:, 1][which] * y
    half = ((np.abs(lean[:, 0]) + np.abs(lean[:, 1])) / 2)[which]
    lowest, highest = np.minimum(np.minimum(a, b), c)[which], np.maximum(np.maximum(a, b), c)[which]
    low, high = (np.minimum(np.maximum(end, lowest), highest) for end in (middle - half, middle + half))
    return low, high


def _clipped(corners: Floats, lean: Floats) -> tuple[Floats, Floats, Floats]:
    """The lowest and highest point of triangles within the unit cell, and their ends in the plan."""
    starts = np.ascontiguousarray(corners.T)
    ways = np.roll(starts, -1, axis=1) - starts
    runs = np.where(np.abs(ways[:2]) < 1e-12, 1e-12, ways[:2])
    near, far = -starts[:2] / runs, (1 - starts[:2]) / runs
    enter, leave = np.minimum(near, far).max(0).clip(min=0), np.maximum(near, far).min(0).clip(max=1)
    real = np.tile(enter <= leave + 1e-9, (2, 1))
    x, y, z = np.concatenate([starts + ways * enter.clip(max=1), starts + ways * leave.clip(min=0)], axis=1)

    along, each = x * lean[:, 1] - y * lean[:, 0], np.arange(len(corners))
    ends = np.where(real, along, np.inf).argmin(0), np.where(real, along, -np.inf).argmax(0)
    lines = np.stack([np.column_stack([x[end, each], y[end, each]]) for end in ends], axis=1)

    under, heights = _over_corners(starts, ways, lean)
    real, z = np.concatenate([real, under]), np.concatenate([z, heights])
    return np.where(real, z, np.inf).min(0), np.where(real, z, -np.inf).max(0), lines


def _over_corners(starts: Floats, ways: Floats, lean: Floats) -> tuple[Bools, Floats]:
    """Whether each triangle covers each corner of the unit cell, and at what height: (4, n) each."""
    x, y = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])[..., None, None] - starts[:2, None]
    sides = ways[0] * y - ways[1] * x
    covered = ((sides > 0).all(1) | (sides < 0).all(1)) & (np.abs(lean).sum(1) < 1e5)
    return covered, starts[2, 0] + lean[:, 0] * x[:, 0] + lean[:, 1] * y[:, 0]
