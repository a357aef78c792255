"""Ledge edges: the edges of triangles at which a floor falls away."""

from dataclasses import dataclass

import numpy as np

from ...geometry.grid_arrays import distinct, least_of_each, stable_order
from ...geometry.surface import Surface
from ...math.arrays import Columns, Floats, Ints
from .heightfield import BUMP, PLACES, SIDE, Heightfield
from .raster import Fragments

BEVEL = 1.0
"""Cells; how far below a floor its outermost edge may lie."""
SLOT = 0.9
"""Cells; a narrower crack is walked across as if it were not there."""
FOOT = 1.5
"""Cells; how far out from an edge the floor below it is measured."""
LIFT = 0.3
"""Cells; how far over a floor the search for what is under it starts."""
INSET = 0.3
"""Cells; how far in from an edge, and from its ends, it is sampled."""
OUTSET, LEAST_FALL = 0.1, 0.12
"""Cells; this far out from a ledge edge, the floor is lower by at least this much."""
STEEPEST_EDGE = 0.5
"""The gradient along an edge, up to which it counts as level."""
CELL_REACH = 0.72
"""Cells; an edge this near to a cell's centre on both axes belongs to it."""
OCTANT_OFFSET = 0.37
"""Octants; shifts the bins of direction off the round headings at which modellers put edges."""


@dataclass(frozen=True, eq=False)
class LedgeEdges(Columns):
    """Points along the edges, about two cells apart.

    Attributes:
        points: (n, 3), at the height of the floor behind them.
        outward: (n, 3), level unit vectors, square to the edge.
        below: (n,), the height of the floor at the foot; -inf where there is none.
    """

    points: Floats
    outward: Floats
    below: Floats


def find_ledge_edges(
    surface: Surface, tile: Heightfield, fragments: Fragments, under: Ints, corners: Floats
) -> LedgeEdges:
    """Find ledge edges by testing, with downward rays, the edges of the triangles on top of each rim cell.

    `under` is the floor over each fragment, and `corners` the (3, 3, n) triangles that were cut, in metres.
    """
    unwalled = (tile.limits[..., 0] == 0) & (tile.limits[..., 1] == 0)
    # Over a void, the next cell's only floor may be the top of something that hangs high above it.
    rim = ((tile.rises < 0) | (((tile.neighbours < 0) | (tile.rises > 0)) & unwalled)).any(0)
    if not rim.any():
        return LedgeEdges(np.empty((0, 3)), np.empty((0, 3)), np.empty(0))
    on_top = np.flatnonzero((fragments.high + BEVEL) * tile.cell > np.where(rim, tile.z, np.inf)[under])
    floors, points, square = _edges_near(tile, under[on_top], corners, fragments.triangles[on_top])

    floors, points, outward = np.tile(floors, 2), np.tile(points, 2), np.hstack([square, -square])
    tops, places = tile.z[floors], distinct(_places(tile, floors, outward))[1]
    starts, below = np.array([*points[:2], tops + LIFT * tile.cell]), np.full(len(floors), np.nan)

    def measure(edges: Ints) -> None:
        lines = starts.take(edges, axis=1), outward.take(edges, axis=1)
        below[edges] = _foot(surface, *lines, points[2][edges], tops[edges], tile.cell)

    # Each place keeps its highest ledge, so lower edges are tried only where the highest edge is not one.
    highest = least_of_each(places, -points[2])
    measure(highest)
    untried = np.isnan(below[highest])[places]
    untried[highest] = False
    measure(np.flatnonzero(untried))
    kept = np.flatnonzero(~np.isnan(below))
    kept = kept[least_of_each(places[kept], -points[2, kept])]

    points, starts, outward = (each.T[kept] for each in (points, starts, outward))
    behind = surface.floor_under(starts - INSET * tile.cell * outward, points[:, 2])
    points[:, 2] = np.maximum(points[:, 2], behind)
    return LedgeEdges(points, outward, below[kept])


def _foot(
    surface: Surface, starts: Floats, outward: Floats, edges: Floats, tops: Floats, cell: float
) -> Floats:
    """(n,), the height of the floor at the foot of each edge; NaN where the edge is no ledge.

    `starts` lie over the edges, and are (3, n) like `outward`. `edges` are their heights, and `tops` those of
    their cells' floors.
    """
    feet = np.full(len(edges), np.nan)
    just_out = surface.floor_under((starts + OUTSET * cell * outward).T, edges - LEAST_FALL * cell)
    falls = np.flatnonzero(np.isinf(just_out))
    starts, outward, tops = starts.take(falls, axis=1), outward.take(falls, axis=1), tops[falls]
    below = surface.floor_under((starts + FOOT * cell * outward).T)
    level = np.flatnonzero(np.abs(below - tops) < BUMP * cell)
    below[level] = surface.floor_under((starts[:, level] + SLOT * cell * outward[:, level]).T)
    feet[falls] = np.where(below < tops - BUMP * cell, below, np.nan)
    return feet


def _edges_near(
    tile: Heightfield, floors: Ints, corners: Floats, triangles: Ints
) -> tuple[Ints, Floats, Floats]:
    """Of the roughly level edges of each floor's triangle that pass through its cell, in the order of floors.

    Gives the floor, the (3, n) point that is nearest to its centre, and a (3, n) level normal.
    """
    starts = corners.take(triangles, axis=2)
    ways = np.roll(starts, -1, axis=1) - starts
    fragment, corner = np.nonzero((np.abs(ways[2]) < STEEPEST_EDGE * np.linalg.norm(ways[:2], axis=0)).T)
    level = corner * len(floors) + fragment
    starts, ways = (each.reshape(3, -1).take(level, axis=1) for each in (starts, ways))
    floors, lengths = floors[fragment], np.hypot(ways[0], ways[1])
    centres = tile.centres.T.take(floors, axis=1)
    along = ((centres[:2] - starts[:2]) * ways[:2]).sum(0) / lengths
    inset = np.minimum(lengths / 2, INSET * tile.cell)  # at its very end, any edge looks like a ledge
    points = starts + ways * (np.minimum(np.maximum(along, inset), lengths - inset) / lengths)
    off = np.abs(points - centres)
    near = np.flatnonzero((off[:2].max(0) < CELL_REACH * tile.cell) & (off[2] < BEVEL * tile.cell))
    near = near[stable_order(floors[near])]
    square = np.array([ways[1][near], -ways[0][near], np.zeros(len(near))]) / lengths[near]
    return floors[near], points.take(near, axis=1), square


def _places(tile: Heightfield, floors: Ints, outward: Floats) -> Ints:
    """A key for thinning the edges: one for each block of two cells by two, level and octant."""
    x, y = PLACES.take(tile.cells[floors], axis=1)
    octant = np.floor(np.arctan2(outward[1], outward[0]) / (np.pi / 4) + OCTANT_OFFSET).astype(np.int64) % 8
    level = np.floor(tile.z[floors] / tile.cell).astype(np.int64)
    level -= level.min(initial=0)
    return ((level * SIDE + x // 2) * SIDE + y // 2) * 8 + octant
