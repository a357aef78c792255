"""The edges at which a floor falls away, placed exactly on the triangles."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .cells import any_way, least_of_each
from .raster import Pieces
from .surface import Surface
from .tile import BUMP, SIDE, Tile

BEVEL = 1.0
"""Cells; how far below a floor its outermost edge may lie."""
SLOT = 0.9
"""Cells; a narrower crack is walked across as if it were not there."""
FOOT = 1.5
"""Cells; how far out from an edge the floor below it is measured."""


@dataclass(frozen=True, eq=False)
class Brinks:
    """Points along the edges, about two cells apart.

    Attributes:
        points: (n, 3), at the height of the floor behind them.
        outward: (n, 3), level unit vectors, square to the edge.
        below: (n,), the height of the floor at the foot; -inf where there is none.
    """

    points: Floats
    outward: Floats
    below: Floats


def find_brinks(surface: Surface, tile: Tile, pieces: Pieces, under: Ints, corners: Floats) -> Brinks:
    """Try the edges of the triangles on top of each rim cell. `corners` are those that were cut to pieces."""
    unwalled = (tile.limits[..., 0] == 0) & (tile.limits[..., 1] == 0)
    rim = any_way((tile.rises < 0) | ((tile.neighbours < 0) & unwalled))
    if not rim.any():
        return Brinks(np.empty((0, 3)), np.empty((0, 3)), np.empty(0))
    on_top = np.flatnonzero(rim[under])
    on_top = on_top[(pieces.high[on_top] + BEVEL) * tile.cell > tile.z[under[on_top]]]
    floors, points, square = _edges_near(tile, under[on_top], corners[pieces.triangles[on_top]])

    floors, points, outward = np.tile(floors, 2), np.tile(points, (2, 1)), np.concatenate([square, -square])
    top = np.column_stack([points[:, :2], tile.z[floors]])
    lift = np.array([0, 0, 0.3 * tile.cell])
    just_out = surface.floor_under(top + lift + 0.1 * tile.cell * outward)
    falls = np.flatnonzero(just_out < points[:, 2] - 0.12 * tile.cell)
    feet = top[falls] + lift + np.array([FOOT, SLOT])[:, None, None] * tile.cell * outward[falls]
    below, in_slot = surface.floor_under(feet)
    below = np.where(np.abs(below - top[falls, 2]) < BUMP * tile.cell, in_slot, below)
    deep = below < top[falls, 2] - BUMP * tile.cell
    falls, below = falls[deep], below[deep]

    kept = _thinned(tile, floors[falls], points[falls], outward[falls])
    falls, below = falls[kept], below[kept]
    behind = surface.floor_under(top[falls] + lift - 0.3 * tile.cell * outward[falls])
    height = np.where(behind > points[falls, 2] - BEVEL * tile.cell, behind, -np.inf).clip(
        min=points[falls, 2]
    )
    return Brinks(np.column_stack([points[falls, :2], height]), outward[falls], below)


def _edges_near(tile: Tile, floors: Ints, corners: Floats) -> tuple[Ints, Floats, Floats]:
    """Of the roughly level edges that pass through each floor's cell: the nearest point, and a normal."""
    floors, starts = floors.repeat(3), corners.reshape(-1, 3)
    ways = np.roll(corners, -1, axis=1).reshape(-1, 3) - starts
    lengths = np.hypot(ways[:, 0], ways[:, 1])
    level = np.abs(ways[:, 2]) < 0.5 * lengths
    floors, starts, ways, lengths = floors[level], starts[level], ways[level], lengths[level]
    centres = tile.centres[floors]
    along = ((centres - starts)[:, :2] * ways[:, :2]).sum(1) / lengths
    inset = np.minimum(lengths / 2, 0.3 * tile.cell)  # at its very end, any edge looks like a brink
    points = starts + ways * (along.clip(inset, lengths - inset) / lengths)[:, None]
    off = np.abs(points - centres)
    near = (off[:, :2].max(1) < 0.72 * tile.cell) & (off[:, 2] < BEVEL * tile.cell)
    square = np.column_stack([ways[:, 1], -ways[:, 0], np.zeros(len(ways))]) / lengths[:, None]
    return floors[near], points[near], square[near]


def _thinned(tile: Tile, floors: Ints, points: Floats, outward: Floats) -> Ints:
    """Keep the highest point in each block of two cells by two, for each level and direction."""
    x, y = np.divmod(tile.cells[floors], SIDE)
    octant = np.floor(np.arctan2(outward[:, 1], outward[:, 0]) / (np.pi / 4) + 0.37).astype(np.int64) % 8
    level = np.floor(tile.z[floors] / tile.cell).astype(np.int64)
    return least_of_each(((level * SIDE + x // 2) * SIDE + y // 2) * 8 + octant, -points[:, 2])
