"""One square of the layered grid: every floor in each cell, whoever is to walk on it.

A floor is the top of a run of solid pieces with room above it. A triangle blocks every cell that it
touches, so no wall is too thin. The constants are in cells, which makes them follow the body's size.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..motion.abilities import MAX_SLOPE
from .cells import any_way, least_of_each, run_starts, spread
from .raster import LEAST_ROOM, UPRIGHT, Pieces

CORE = 100
HALO = 10
"""A tile also holds this much of its neighbours, so that it can be worked on alone."""
SIDE = CORE + 2 * HALO
WAYS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])

BUMP = 0.8
"""A lower step is only rough ground."""
HIGH_STEP = 2.0
"""A single step that is higher is taken as a stair."""
HIGHEST_STEP = 5.6
RIDGE = 5
"""A raised strip no wider than this is stepped over, not stood on."""
LONGEST_TREAD = 6
WALL_HEIGHT = 12.0
"""Up to this height, whatever is beside a floor is a wall to it."""


@dataclass(frozen=True, eq=False)
class Tile:
    """Floors, sorted by cell and then upwards. Lengths are in metres.

    Attributes:
        corner: (2,), where the first cell of the halo begins.
        cells: (floors,), x * SIDE + y.
        columns: (SIDE², layers), the floors in each cell, filled up with -1.
        z, ceiling, slope: (floors,). The ceiling is infinite under open sky.
        neighbours: (floors, 4), the floor that each one leads to in each of the `WAYS`; -1 for none,
            and itself at the end of the halo.
        rises: (floors, 4), the step up to it, or down if negative; 0 where the ground runs on.
        limits: (floors, 4, 2), where the floor ends that way, from its centre, if it goes no further.
        barred: (floors,), too steep, too narrow, or marked as no floor.
        stairs: (floors, 4), whether that rise is part of a flight, or high enough to count as one.
    """

    cell: float
    corner: Floats
    cells: Ints
    columns: Ints
    z: Floats
    ceiling: Floats
    slope: Floats
    neighbours: Ints
    rises: Floats
    limits: Floats
    barred: Bools
    stairs: Bools

    def __len__(self) -> int:
        return len(self.z)

    @cached_property
    def centres(self) -> Floats:
        """(floors, 3)."""
        plan = self.corner + (np.column_stack(np.divmod(self.cells, SIDE)) + 0.5) * self.cell
        return np.column_stack([plan, self.z])

    @cached_property
    def in_core(self) -> Bools:
        """(floors,), False in the halo."""
        x, y = np.divmod(self.cells, SIDE)
        return (np.minimum(x, y) >= HALO) & (np.maximum(x, y) < HALO + CORE)

    def nearest(self, points: Floats, heights: Floats) -> Ints:
        """For points within the tile, the floor in their cell whose entry in `heights` is nearest to it.

        `heights` has one more entry than there are floors, an infinite one that -1 picks.
        """
        x, y = (((points[:, axis] - self.corner[axis]) / self.cell).astype(np.int64) for axis in (0, 1))
        column = self.columns.take(x * SIDE + y, axis=0)
        if column.shape[1] == 1:
            return column[:, 0]
        return column[np.arange(len(points)), np.abs(heights.take(column) - points[:, 2:]).argmin(1)]


def build_tile(pieces: Pieces, no_floor: Bools, corner: Floats, cell: float) -> tuple[Tile, Ints]:
    """Merge pieces into floors, and join those up. Also gives the floor that each piece lies under."""
    starts = _solids(pieces)
    first, under = np.flatnonzero(starts), np.cumsum(starts) - 1
    cells, z = pieces.cells[first], np.maximum.reduceat(pieces.high, first)
    bottoms = np.minimum.reduceat(pieces.low, first)
    ceiling = np.where(np.roll(run_starts(cells), -1), np.inf, np.roll(bottoms, -1))
    on_top = pieces.high > z[under] - 0.2
    gradient = np.minimum.reduceat(np.where(on_top, pieces.gradient, np.inf), first)
    forbidden = np.logical_or.reduceat(on_top & no_floor[pieces.triangles], first)

    neighbours = _neighbours(cells, z, ceiling)
    steep = gradient > math.tan(MAX_SLOPE)
    gradient[steep] = 0
    steps = np.where(neighbours >= 0, z[neighbours] - z[:, None], 0)
    smooth = np.abs(steps) <= np.maximum(gradient[:, None], gradient[neighbours]) + BUMP
    rises = np.where(smooth, 0, steps)
    tile = Tile(
        cell=cell,
        corner=corner,
        cells=cells,
        columns=_columns(cells),
        z=z * cell,
        ceiling=ceiling * cell,
        slope=np.arctan(gradient).astype(np.float32),
        neighbours=neighbours,
        rises=(rises * cell).astype(np.float32),
        limits=_limits(pieces, cells, z, (neighbours < 0) | ~smooth) * np.float32(cell),
        barred=forbidden | _unclimbable(steep, neighbours, steps) | _ridges(neighbours, rises),
        stairs=_flights(neighbours, rises),
    )
    return tile, under


def _solids(pieces: Pieces) -> Bools:
    """True for the first piece of each solid."""
    if not len(pieces.cells):
        return np.zeros(0, bool)
    stacked = pieces.cells * (pieces.high.max() - pieces.low.min() + 2 * LEAST_ROOM)
    reached = np.maximum.accumulate(stacked + pieces.high)
    return np.append(True, (stacked + pieces.low)[1:] > reached[:-1] + LEAST_ROOM)


def _columns(cells: Ints) -> Ints:
    counts = np.bincount(cells, minlength=SIDE**2)
    columns = np.full((SIDE**2, max(1, counts.max())), -1, np.int32)
    floors = np.arange(len(cells))
    columns[cells, floors - (np.cumsum(counts) - counts)[cells]] = floors
    return columns


def _neighbours(cells: Ints, z: Floats, ceiling: Floats) -> Ints:
    """In each next cell, the floor nearest in height of those that there is an opening to.

    Only two can be that: the last one up to its own height, and the first one above.
    """
    span = np.ptp(np.append(z, 0)) + 1
    keys = cells * span + z
    floors = np.arange(len(cells))
    neighbours = np.empty((len(cells), 4), np.int32)
    x, y = np.divmod(cells, SIDE)
    for way, (dx, dy) in enumerate(WAYS):
        inside = (np.minimum(x + dx, y + dy) >= 0) & (np.maximum(x + dx, y + dy) < SIDE)
        best, least = np.full(len(cells), -1), np.full(len(cells), np.inf)
        beside = cells + dx * SIDE + dy
        above = np.searchsorted(keys, beside * span + z, "right")
        for other in (above - 1, np.minimum(above, len(cells) - 1)):
            opening = np.minimum(ceiling, ceiling[other]) - np.maximum(z, z[other])
            step = np.abs(z[other] - z)
            better = (other >= 0) & (cells[other] == beside) & (opening > LEAST_ROOM) & (step < least)
            best, least = np.where(better, other, best), np.where(better, step, least)
        neighbours[:, way] = np.where(inside, best, floors)
    return neighbours


def _unclimbable(steep: Bools, neighbours: Ints, steps: Floats) -> Bools:
    """Steep ground, but not the bevel of a step, which has level ground at about its height beside it."""
    beside_level = any_way((neighbours >= 0) & ~steep[neighbours] & (np.abs(steps) < BUMP))
    return steep & ~beside_level


def _ahead(floors: Ints, way: int, neighbours: Ints, rises: Floats, reach: int) -> tuple[Ints, Floats]:
    """Go on from some floors to the next rise: the floors passed, (n, reach), and that rise or 0."""
    passed = [floors]
    for _ in range(reach - 1):
        here = passed[-1]
        passed.append(
            np.where((rises[here, way] == 0) & (neighbours[here, way] >= 0), neighbours[here, way], here)
        )
    return np.column_stack(passed), rises[passed[-1], way]


def _ridges(neighbours: Ints, rises: Floats) -> Bools:
    ridge = np.zeros(len(rises), bool)
    for way in (0, 1):
        behind = rises[:, way + 2]
        brink = np.flatnonzero((behind < 0) & (behind > -HIGHEST_STEP))
        passed, rise = _ahead(brink, way, neighbours, rises, RIDGE)
        ridge[passed[(rise < 0) & (rise > -HIGHEST_STEP)]] = True
    return ridge


def _flights(neighbours: Ints, rises: Floats) -> Bools:
    stairs = np.abs(rises) > HIGH_STEP
    for way in range(4):
        low = np.flatnonzero((rises[:, way] != 0) & (np.abs(rises[:, way]) < HIGHEST_STEP))
        passed, rise = _ahead(neighbours[low, way], way, neighbours, rises, LONGEST_TREAD)
        goes_on = (rise * rises[low, way] > 0) & (np.abs(rise) < HIGHEST_STEP)
        stairs[low[goes_on], way] = stairs[passed[goes_on, -1], way] = True
    return stairs


def _limits(pieces: Pieces, cells: Ints, z: Floats, broken: Bools) -> Floats:
    """At an upright face, the nearest point of it; at a drop, the floor's centre; else the cell's side."""
    limits = np.tile(WAYS.astype(np.float32) / 2, (len(cells), 1, 1))
    floors, ways = np.nonzero(broken)
    limits[floors, ways] = 0
    beyond = cells[floors] + WAYS[ways] @ (SIDE, 1)
    first = np.searchsorted(pieces.cells, beyond)
    asked, piece = spread(first, np.searchsorted(pieces.cells, beyond, "right") - first)
    height = z[floors[asked]]
    in_the_way = (pieces.high[piece] > height + BUMP) & (pieces.low[piece] < height + WALL_HEIGHT)
    asked, piece = asked[in_the_way], piece[in_the_way]
    limits[floors[asked], ways[asked]] = WAYS[ways[asked]] / 2

    upright = pieces.gradient[piece] > UPRIGHT
    asked, piece = asked[upright], piece[upright]
    start = pieces.lines[piece, 0] + WAYS[ways[asked]] - 0.5
    line = pieces.lines[piece, 1] - pieces.lines[piece, 0]
    share = -(start * line).sum(1) / np.maximum((line * line).sum(1), 1e-12)
    points = start + share.clip(0, 1)[:, None] * line
    best = least_of_each(asked, np.hypot(*points.T))
    limits[floors[asked[best]], ways[asked[best]]] = points[best]
    return limits
