"""The floor that a crowd uses: one level of the set as a raster, with the room round each cell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy import ndimage

from ..errors import MotionFusionError
from ..geometry.surface import Surface
from ..math import rotations as rot
from ..math.arrays import Bools, Floats, Ints, Point
from ..model.crowd import Crowd
from ..navigation.build.grid import OFFSET
from ..navigation.build.heightfield import CORE, HALO, PLACES
from ..navigation.build.world import World
from ..progress import Job, Progress

CELLS = ((0.1, 60.0), (0.2, 120.0), (0.3, 400.0))
"""Metres: the size of a cell, and the side of the largest square area that it is used for."""
HEADROOM, STEEPEST = 2.05, math.radians(15)
"""Metres and radians, of the ground that extras use."""
OVERHEAD = 1.1
"""In the heights of a user's character: the headroom that it needs, if that is more."""
LEVEL, REACHABLE = 0.045, 0.3
"""Metres: the highest step that extras cross, and that which still joins two parts of their area."""
UNDER_AREA, OVER_AREA = 0.5, 0.15
"""Metres that the floor may lie under the area's surface, as under a helper plane, and over it, as a rug."""
MARGIN = 2.0
"""Metres of the set that are read round the area, to see where its floor goes on."""
ROUND_AN_ENTRANCE = 3.0
"""Metres beyond a marked entrance that belong to the floor, even outside the area."""
ROOFED, RIM = 0.1, 9
"""What floor under a roof counts for in choosing among parts that do not join, since it may be in a
closed building; and the width in cells under which a strip does not count at all."""
ROOMY = 0.55
"""Metres of clearance from which a place is one to stand on or to walk through."""
LEAST_PART = 6.0
"""Square metres of roomy floor. A smaller part of the area, such as a landing, stays empty."""


@dataclass(frozen=True, eq=False)
class Floor:
    """A raster in plan. Lengths are in metres.

    Attributes:
        corner: (2,), where the first cell begins.
        z: (x, y), the floor's height; off the floor, that of the nearest cell on it.
        clearance: (x, y), from anywhere in a cell to the nearest wall, edge or step; negative beyond those.
        onward: (x, y), True where the set's floor goes on outside the area.
    """

    corner: Floats
    cell: float
    z: Floats
    clearance: Floats
    onward: Bools

    @cached_property
    def square_metres(self) -> float:
        """Of the roomy floor."""
        return float((self.clearance >= ROOMY).sum() * self.cell**2)

    def cells_of(self, points: Floats) -> tuple[Ints, Ints]:
        """The cells of points (..., 2 or 3); the nearest for those outside."""
        x, y = (
            ((points[..., axis] - self.corner[axis]) / self.cell).clip(0, size - 1).astype(np.intp)
            for axis, size in enumerate(self.z.shape)
        )
        return x, y

    def centres_of(self, cells: Ints) -> Floats:
        """(..., 2), for cells (..., 2)."""
        return self.corner + (cells + 0.5) * self.cell

    def room_at(self, points: Floats) -> Floats:
        """(...,), the clearance at points (..., 2 or 3)."""
        return self.clearance[self.cells_of(points)]

    def under(self, points: Floats) -> Floats:
        """(..., 3), the floor at points (..., 2), to within a cell's rise."""
        return np.concatenate([points[..., :2], self.z[self.cells_of(points)][..., None]], axis=-1)

    def exactly_under(self, points: Floats, surface: Surface) -> Floats:
        """As `under`, on the set's own triangles."""
        rough = self.under(points)
        exact = surface.floor_under(rough + OVER_AREA * rot.Z, rough[..., 2] - 2 * OVER_AREA)
        rough[..., 2] = np.where(np.isfinite(exact), exact, rough[..., 2])
        return rough


def floor_of(crowd: Crowd, world: World) -> Job[Floor]:
    """The level ground of a crowd's area that can be reached from its largest part."""
    bounds = (crowd.area.triangles if crowd.area else world.surface.triangles).reshape(-1, 3)[:, :2]
    marks = np.reshape(crowd.entrances, (-1, 3))[:, :2]
    low = np.vstack([bounds.min(0) - MARGIN, marks - ROUND_AN_ENTRANCE - MARGIN]).min(0)
    high = np.vstack([bounds.max(0) + MARGIN, marks + ROUND_AN_ENTRANCE + MARGIN]).max(0)
    where = f"'{crowd.area.name}'" if crowd.area else "The set"
    cell = next((cell for cell, side in CELLS if np.prod(high - low) <= (side + 2 * MARGIN) ** 2), None)
    if cell is None:
        width, depth = high - low - 2 * MARGIN
        raise MotionFusionError(
            f"{where} spans {width:,.0f} by {depth:,.0f} m, and a crowd's area is at most "
            f"{CELLS[-1][1]:.0f} m square: give {crowd.name} a smaller area, such as a plane on the floor."
        )
    corner, z, slope, inside, roofed = yield from _rasterised(world, crowd, low, high, cell)
    reached = _reached(z, inside * np.where(roofed, ROOFED, 1.0))
    level = reached & ~_steps(z, LEVEL + cell * np.tan(slope)) & (slope <= STEEPEST)
    usable = level & _with_ways_in(inside & level, crowd.entrances, corner, cell)
    usable[[0, -1]] = usable[:, [0, -1]] = False
    clearance = (ndimage.distance_transform_edt(usable) - 1) * cell
    parts, _ = ndimage.label(clearance >= ROOMY)
    sizes = np.bincount(parts.ravel()) * cell**2
    clearance[(parts > 0) & (sizes < LEAST_PART)[parts]] = ROOMY / 2
    if not (clearance >= ROOMY).any():
        raise MotionFusionError(
            f"{where} has no floor for {crowd.name}, so 0 people fit: a crowd needs {LEAST_PART:.0f} square "
            f"metres of level ground with {HEADROOM} m of headroom. Pick another object as its area."
        )
    outside, nearest = ndimage.distance_transform_edt(~usable, return_indices=True)
    clearance = np.where(usable, clearance, -outside * cell).astype(np.float32)
    return Floor(corner, cell, z[tuple(nearest)], clearance, level & ~usable)


def _rasterised(
    world: World, crowd: Crowd, low: Floats, high: Floats, cell: float
) -> Job[tuple[Floats, Floats, Floats, Bools, Bools]]:
    """The raster's corner; each cell's height or NaN, and slope; and whether it is the area's, and is roofed.

    Of floors over each other it takes the area's lowest; outside the area, the nearest in height.
    """
    grid, area = world.grid(cell), crowd.area and Surface(crowd.area.triangles)
    first, last = grid.squares(np.array([low, high]))
    level = float(np.median(area.triangles[..., 2])) if area else 0.0
    headroom = max([HEADROOM, *(OVERHEAD * body.height for body in crowd.rigs)])
    shape = tuple((last - first + 1) * CORE)
    z = np.full(shape, np.nan)
    slope = np.zeros(shape, np.float32)
    inside, roofed = np.zeros((2, *shape), bool)
    squares = list(product(range(first[0], last[0] + 1), range(first[1], last[1] + 1)))
    for done, square in enumerate(squares):
        yield Progress("Reading the crowd's floor", done / len(squares))
        tile = grid.heightfield(square)
        floors = np.flatnonzero(tile.in_core & ~tile.barred & (tile.ceiling - tile.z >= headroom))
        heights, own = tile.z[floors], np.ones(len(floors), bool)
        if area:
            own = np.isfinite(
                area.floor_under(tile.centres[floors] + UNDER_AREA * rot.Z, heights - OVER_AREA)
            )
        order = np.lexsort((np.where(own, heights, np.abs(heights - level)), ~own))[::-1]
        floors = floors[order]  # Of those in one cell, the last is kept.
        at = tuple(PLACES[:, tile.cells[floors]] - HALO + ((square - first) * CORE)[:, None])
        z[at], slope[at], inside[at] = tile.z[floors], tile.slope[floors], own[order]
        roofed[at] = np.isfinite(tile.ceiling[floors])
    corner = (first * CORE + OFFSET) * cell
    start, end = ((np.array([low, high]) - corner) / cell).astype(int)
    kept = np.s_[start[0] : end[0] + 1, start[1] : end[1] + 1]
    return corner + start * cell, z[kept], slope[kept], inside[kept], roofed[kept]


def _steps(z: Floats, most: Floats | float) -> Bools:
    """The cells that lie more than so much above a neighbour."""
    lowest = ndimage.minimum_filter(
        np.nan_to_num(z, nan=np.inf), footprint=ndimage.generate_binary_structure(2, 1)
    )
    return z - lowest > most


def _reached(z: Floats, worth: Floats) -> Bools:
    """The connected floor whose cells, less its rim, are worth the most. That leaves out roofs."""
    parts, count = ndimage.label(np.isfinite(z) & ~_steps(z, REACHABLE))
    inner = ndimage.minimum_filter(parts > 0, RIM)
    sizes = np.bincount(parts[inner], worth[inner], minlength=count + 2)[1:]
    return parts == 1 + sizes.argmax()


def _with_ways_in(inside: Bools, entrances: Sequence[Point], corner: Floats, cell: float) -> Bools:
    """The area, and a strip from it to each entrance that is marked outside it."""
    if not (len(entrances) and inside.any()):
        return inside
    nearest = ndimage.distance_transform_edt(~inside, return_distances=False, return_indices=True)
    lines = np.zeros(inside.shape, bool)
    for x, y in ((np.array(entrances)[:, :2] - corner) / cell).astype(int):
        if not inside[x, y]:
            lines[tuple(np.linspace((x, y), nearest[:, x, y], max(inside.shape)).astype(int).T)] = True
    return (
        inside | (ndimage.distance_transform_edt(~lines) * cell < ROUND_AN_ENTRANCE)
        if lines.any()
        else inside
    )
