"""The layered heightfield of one tile: every floor in each cell, for agents of any size.

A floor is the top of one of the `SolidSpans`. A triangle blocks every cell that it
touches, so no wall is too thin. The constants are in cells, which makes them follow the body's size.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.grid_arrays import least_of_each, run_starts, spread, stable_order
from ...math.arrays import Bools, Floats, Ints
from ...model.abilities import MAX_SLOPE
from .raster import Fragments
from .solid_spans import LEAST_ROOM, SolidSpans

CORE = 100
"""The side of a tile, without its halo."""
HALO = 10
"""A tile also holds this much of its neighbours, so that it can be worked on alone."""
SIDE = CORE + 2 * HALO
WAYS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
"""(4, 2), the offsets of the neighbouring cells."""
PLACES = np.indices((SIDE, SIDE)).reshape(2, -1)
"""(2, SIDE²), the x and y of each cell."""
_IN_CORE = ((PLACES >= HALO) & (PLACES < HALO + CORE)).all(0)
_BESIDE = np.ravel_multi_index(tuple(PLACES[:, None] + WAYS.T[..., None]), (SIDE, SIDE), mode="clip")
"""(4, SIDE²), the next cell in each of the `WAYS`; at the end of the halo, the cell itself."""

BUMP = 0.8
"""A lower step is only rough ground."""
HIGH_STEP = 2.0
"""A single step that is higher is taken as a stair."""
HIGHEST_STEP = 5.6
"""No body takes a higher step in its stride."""
RIDGE = 5
"""A raised strip no wider than this is stepped over, not stood on."""
FRINGE = 3
"""A short row of cells this near to a broad one, or to a tread, is only the corner of the same floor."""
LONGEST_TREAD = 6
"""Steps that are further apart are not one flight."""
WALL_HEIGHT = 12.0
"""Up to this height, whatever is beside a floor is a wall to it."""


@dataclass(frozen=True, eq=False)
class Heightfield:
    """Floors, sorted by cell and then upwards. Lengths are in metres.

    Attributes:
        corner: (2,), where the first cell of the halo begins.
        cells: (floors,), x * SIDE + y.
        columns: (SIDE², layers), the floors in each cell, filled up with -1.
        z, ceiling, slope: (floors,). The ceiling is infinite under open sky.
        neighbours: (4, floors), the floor that each one leads to in each of the `WAYS`; -1 for none,
            and itself at the end of the halo.
        rises: (4, floors), the step up to it, or down if negative; 0 where the ground runs on.
        limits: (4, floors, 2), where the floor ends that way, from its centre, if it goes no further.
        barred: (floors,), too steep, too narrow, or marked as no floor.
        stairs: (4, floors), whether that rise is part of a flight, or high enough to count as one.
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
        """(floors, 3), in Fortran order."""
        plan = self.corner[:, None] + (PLACES.take(self.cells, axis=1) + 0.5) * self.cell
        return np.vstack([plan, self.z]).T

    @cached_property
    def in_core(self) -> Bools:
        """(floors,), False in the halo."""
        return _IN_CORE[self.cells]

    def floors_at(self, points: Floats, within: float) -> Ints:
        """The floor that each of (n, 3) points lies on, `within` so many cells of height; -1 for none."""
        spots = (points[:, :2] - self.corner) / self.cell
        inside = np.flatnonzero(((spots >= 0) & (spots < SIDE)).all(1))
        floors, heights = np.full(len(points), -1), np.append(self.z, np.inf)
        floors[inside] = self.nearest(points[inside], heights)
        return np.where(np.abs(heights[floors] - points[:, 2]) <= within * self.cell, floors, -1)

    def nearest(self, points: Floats, heights: Floats) -> Ints:
        """For points within the tile, the floor in their cell whose entry in `heights` is nearest to it.

        `heights` has one more entry than there are floors, an infinite one that -1 picks.
        """
        x, y = (((points[:, axis] - self.corner[axis]) / self.cell).astype(np.int64) for axis in (0, 1))
        column = self.columns.take(x * SIDE + y, axis=0)
        if column.shape[1] == 1:
            return column[:, 0]
        if column.shape[1] == 2:
            lower, upper = (np.abs(heights.take(floors) - points[:, 2]) for floors in column.T)
            return np.where(upper < lower, column[:, 1], column[:, 0])
        return column[np.arange(len(points)), np.abs(heights.take(column) - points[:, 2:]).argmin(1)]


def build_heightfield(fragments: Fragments, solids: SolidSpans, corner: Floats, cell: float) -> Heightfield:
    """Build the heightfield: the top of each solid span is a floor, linked to its four neighbours."""
    columns = _columns(solids.cells)
    neighbours = _neighbours(solids, columns)
    joined, steep = neighbours >= 0, solids.gradient > math.tan(MAX_SLOPE)
    gradient = np.where(steep, 0, solids.gradient)
    steps = solids.top[neighbours] - solids.top
    steps[~joined] = 0
    smooth = np.abs(steps) <= np.maximum(gradient, gradient[neighbours]) + BUMP
    rises = np.where(smooth, 0, steps)
    covered = solids.ceiling - solids.top < WALL_HEIGHT
    return Heightfield(
        cell=cell,
        corner=corner,
        cells=solids.cells,
        columns=columns,
        z=solids.top * cell,
        ceiling=solids.ceiling * cell,
        slope=np.arctan(gradient).astype(np.float32),
        neighbours=neighbours.astype(np.int32),
        rises=(rises * cell).astype(np.float32),
        limits=_limits(fragments, solids, ~(joined & smooth) | (covered[neighbours] & ~covered), cell),
        barred=solids.forbidden | _unclimbable(steep, neighbours, steps) | _ridges(neighbours, rises),
        stairs=np.array([_flights(*way) for way in zip(neighbours, rises, strict=True)]),
    )


def _columns(cells: Ints) -> Ints:
    floors = np.arange(len(cells))
    layers = floors - np.maximum.accumulate(floors * run_starts(cells))
    columns = np.full((SIDE**2, layers.max(initial=0) + 1), -1, np.int32)
    columns.ravel()[cells * columns.shape[1] + layers] = floors
    return columns


def _neighbours(solids: SolidSpans, columns: Ints) -> Ints:
    """(4, floors): in each next cell, the floor nearest in height of those that there is an opening to.

    Only two can be that: the last one up to its own height, and the first one above.
    """
    cells, z, ceiling = solids.cells, solids.top, solids.ceiling

    def opens(floors: Ints | slice, others: Ints) -> Bools:
        return np.minimum(ceiling[floors], ceiling[others]) - np.maximum(z[floors], z[others]) > LEAST_ROOM

    span = np.ptp(np.append(z, 0)) + 1
    keys, covered = cells * span + z, np.append(np.isfinite(ceiling), False)
    besides = _BESIDE.take(cells, axis=1)
    neighbours = columns[:, 0].astype(np.intp)[besides]
    for beside, best in zip(besides, neighbours, strict=True):
        if len(layered := np.flatnonzero(covered[best])):
            height = z[layered]
            below = np.searchsorted(keys, beside[layered] * span + height, "right") - 1
            below = np.maximum(below, best[layered])
            above = below + covered[below]
            nearer = np.abs(z[above] - height) < np.abs(z[below] - height)
            best[layered] = np.where(opens(layered, above) & (nearer | ~opens(layered, below)), above, below)
        best[~opens(slice(None), best)] = -1
    np.copyto(neighbours, np.arange(len(cells)), where=besides == cells)
    return neighbours


def _unclimbable(steep: Bools, neighbours: Ints, steps: Floats) -> Bools:
    """Steep ground, but not the bevel of a step, which has level ground at about its height beside it."""
    beside_level = np.append(~steep, False)[neighbours] & (np.abs(steps) < BUMP)
    return steep & ~beside_level.any(0)


def _ahead(floors: Ints, onward: Ints, rises: Floats, reach: int) -> tuple[Ints, Floats]:
    """Go on one way from some floors to the next rise: the floors passed, (reach, n), and that rise or 0."""
    if not len(floors):
        return np.empty((reach, 0), np.intp), np.empty(0)
    ahead, passed = np.where((rises == 0) & (onward >= 0), onward, np.arange(len(onward))), [floors]
    for _ in range(reach - 1):
        passed.append(ahead[passed[-1]])
    return np.array(passed), rises[passed[-1]]


def _ridges(neighbours: Ints, rises: Floats) -> Bools:
    """Floors on a raised strip that is no wider than `RIDGE`."""
    ridge = np.zeros(rises.shape[1], bool)
    for way in (0, 1):
        behind = rises[way + 2]
        rim = np.flatnonzero((behind < 0) & (behind > -HIGHEST_STEP))
        passed, rise = _ahead(rim, neighbours[way], rises[way], RIDGE)
        strip = np.unique(passed[:, (rise < 0) & (rise > -HIGHEST_STEP)])
        ridge[strip[~_on_fringe(strip, way, neighbours, rises)]] = True
    return ridge


def _on_fringe(floors: Ints, way: int, neighbours: Ints, rises: Floats) -> Bools:
    """Whether floors in short rows along a way are level with a row beside them that is long, or leads up.

    An edge at a slant to the grid cuts such short rows from the corners of any tread or platform.
    """
    beside = np.array(
        [_ahead(floors, neighbours[side], rises[side], FRINGE + 1)[0] for side in (way + 1, way - 1)]
    )
    length, leads_up = np.ones(beside.size, np.intp), np.zeros(beside.size, bool)
    for end in (way, way + 2):
        passed, rise = _ahead(beside.ravel(), neighbours[end], rises[end], RIDGE + 2)
        length += (passed[1:] != passed[:-1]).sum(0)
        leads_up |= (rise > 0) & (rise < HIGHEST_STEP)
    return (leads_up | (length > RIDGE + 1)).reshape(beside.shape).any((0, 1))


def _flights(onward: Ints, rises: Floats) -> Bools:
    """(floors,), the `stairs` of one way."""
    stairs = np.abs(rises) > HIGH_STEP
    low = np.flatnonzero((rises != 0) & (np.abs(rises) < HIGHEST_STEP))
    passed, rise = _ahead(onward[low], onward, rises, LONGEST_TREAD)
    goes_on = (rise * rises[low] > 0) & (np.abs(rise) < HIGHEST_STEP)
    stairs[low[goes_on]] = stairs[passed[-1, goes_on]] = True
    return stairs


def _limits(fragments: Fragments, solids: SolidSpans, broken: Bools, cell: float) -> Floats:
    """At an upright face, the nearest point of it; at a drop, the floor's centre; else the cell's side.

    `broken` is (4, floors), True where the ground does not run on, or runs under a rail or a table.
    The result is in metres.
    """
    ways, floors = np.unravel_index(np.flatnonzero(broken), broken.shape)
    beyond, heights = _BESIDE[ways, solids.cells[floors]], solids.top[floors]
    steps = WAYS.T.take(ways, axis=1)
    ends = np.zeros(steps.shape)
    walled, _ = _in_the_way(beyond, heights, solids.cells, solids.bottom, solids.top)
    ends[:, walled] = steps[:, walled] / 2

    order = stable_order(fragments.cells[fragments.upright])
    upright = fragments.upright[order]
    cells, low, high = fragments.cells[upright], fragments.low[upright], fragments.high[upright]
    asked, fragment = _in_the_way(beyond, heights, cells, low, high)
    first, last = fragments.lines.take(order[fragment], axis=2)
    start, line = first + steps.take(asked, axis=1) - 0.5, last - first
    share = -(start * line).sum(0) / np.maximum((line * line).sum(0), 1e-12)
    points = start + share.clip(0, 1) * line
    best = least_of_each(asked, (points * points).sum(0))
    ends[:, asked[best]] = points[:, best]

    limits = (WAYS * cell / 2).astype(np.float32)[:, None].repeat(len(solids.cells), axis=1)
    limits[ways, floors] = ends.T.astype(np.float32) * np.float32(cell)
    return limits


def _in_the_way(beyond: Ints, heights: Floats, cells: Ints, low: Floats, high: Floats) -> tuple[Ints, Ints]:
    """Every (floor, thing) for which the thing is a wall in the cell `beyond`. Things are sorted by cell."""
    if not len(cells) or not len(beyond):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    counts = np.bincount(cells, minlength=SIDE**2)
    asked, things = spread((np.cumsum(counts) - counts)[beyond], counts[beyond])
    heights = heights[asked]
    walls = np.flatnonzero((high[things] > heights + BUMP) & (low[things] < heights + WALL_HEIGHT))
    return asked[walls], things[walls]
