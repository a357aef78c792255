"""Ray casts that measure a bottleneck on the set's triangles, and find the objects that make it."""

from dataclasses import dataclass

import numpy as np

from ....math import rotations as rot
from ....math.arrays import Bools, Floats, Ints
from ...build.heightfield import BUMP, HIGHEST_STEP
from ..nav_query import NavQuery
from ..refusal import named

GRAIN = 0.05
"""Cells between neighbouring rays or samples."""
SPOKES = 120
"""The directions in which a passage's sides are looked for."""
SPOKE_SPACING = 0.4
"""Cells between the heights at which they are."""
GRID_ERROR = 1.5
"""Cells; how far from a side of a passage the grid may end its floor."""
NEAREST_SLACK = 0.5
"""Cells; a side that is no further than this beyond the nearest counts as that."""
OPPOSED = np.cos(np.radians(135))
"""Two sides face each other if the cosine of the angle between them is less."""
_CORNERS = np.array([(0, 0, 0), (1, 1, 0), (1, -1, 0), (-1, 1, 0), (-1, -1, 0)])


@dataclass(frozen=True)
class MeasuredPassage:
    """Its width in metres, its two sides in words, and the smaller of them that is an obstacle."""

    width: float
    sides: tuple[str, str]
    obstacle: str | None


def ground_under(query: NavQuery, points: Floats) -> Ints:
    """The triangle under each of (..., 3) points that are about on the floor, or -1."""
    return query.world.surface.first_hits(
        points + query.cell / 2 * rot.Z, points - HIGHEST_STEP * query.cell * rot.Z
    )[1]


def slope_of(query: NavQuery, triangles: Ints) -> Floats:
    """(n,), in radians; 0 for -1."""
    a, b, c = query.world.surface.triangles[triangles].swapaxes(0, 1)
    x, y, z = np.cross(b - a, c - a).T
    return np.arctan2(np.hypot(x, y), np.abs(z)) * (triangles >= 0)


def cross_section(query: NavQuery, start: Floats, end: Floats, height: float) -> tuple[Floats, Ints]:
    """Heights from one cell up to `height` over a line, and the first triangle across it at each, or -1."""
    heights = np.arange(query.cell, height, GRAIN * query.cell)
    lifts = heights[:, None] * rot.Z
    return heights, query.world.surface.first_hits(start + lifts, end + lifts)[1]


def overhead(query: NavQuery, start: Floats, end: Floats, height: float) -> tuple[float, str | None]:
    """The headroom over a line, up to `height`, and the ceiling or the hanging sheet that limits it."""
    heights, across = cross_section(query, start, end, height)
    feet = np.linspace(start, end, int(np.linalg.norm(end - start) / (GRAIN * query.cell)) + 2)
    shares, above = query.world.surface.first_hits(feet + query.cell * rot.Z, feet + height * rot.Z)
    rooms = np.append(query.cell + shares * (height - query.cell), np.where(across < 0, np.inf, heights))
    return min(float(rooms.min()), height), query.world.name_of(np.append(above, across)[rooms.argmin()])


def measure_passage(query: NavQuery, centre: Floats) -> MeasuredPassage | None:
    """The narrowest chord past a point on the floor; None if it does not lie between two sides.

    The grid says on which spokes from the point the floor ends, and rays say exactly where and at what.
    """
    cell, can, world = query.cell, query.agent.can, query.world
    turns = np.linspace(0, 2 * np.pi, SPOKES, endpoint=False)
    ways = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    radii = np.arange(0, 2 * query.agent.min_radius + GRID_ERROR * cell, 2 * GRAIN * cell)
    spots = centre + ways[:, None] * radii[:, None]
    floors = query.probe(spots.reshape(-1, 3)).floor.reshape(SPOKES, -1)
    ended = _first(~(np.abs(np.diff(floors, prepend=centre[2])) <= can.kerb), radii)
    kept = np.isfinite(ended)
    ways, spots, ended = ways[kept], spots[kept], ended[kept]
    if not (facing := ways @ ways.T < OPPOSED).any():
        return None

    last = np.maximum(np.searchsorted(radii, ended) - 1, 0)
    levels = np.nan_to_num(floors[kept][np.arange(len(ways)), last], nan=centre[2])
    spots[..., 2] = levels[:, None] + cell / 2
    ground = world.surface.floor_under(spots)
    falls = np.column_stack([np.zeros(len(ways), bool), ground[:, 1:] < ground[:, :-1] - can.kerb])
    edges = _first(falls & (radii > ended[:, None] - GRID_ERROR * cell), radii) - GRAIN * cell
    begun, length = (ended - GRID_ERROR * cell).clip(min=0), 2 * GRID_ERROR * cell
    heights = np.arange(can.kerb, can.stoop, SPOKE_SPACING * cell) - cell / 2
    eyes = (spots[:, 0] + begun[:, None] * ways)[:, None] + heights[:, None] * rot.Z
    shares, struck = world.surface.first_hits(eyes, eyes + length * ways[:, None])
    walls, struck = begun + length * shares.min(1), struck[np.arange(len(ways)), shares.argmin(1)]
    exact = np.minimum(walls, edges) <= ended + GRID_ERROR * cell
    reach = np.where(exact, np.minimum(walls, edges), ended)
    ends = spots[:, 0] + reach[:, None] * ways - cell / 2 * rot.Z

    # A spoke that grazes a corner ends on the grid where there is nothing, unlike its neighbours.
    beyond = ground_under(query, ends + cell * ways)
    uneven = (np.abs(ground - centre[2]) > BUMP * cell).any(1) | (world.no_floor[beyond] & (beyond >= 0))
    real = exact | (uneven & ~((ways @ ways.T > -OPPOSED) & exact).any(1))
    facing &= np.outer(real, real)
    # One side is the nearest, or the chord could join two points of the same curved wall.
    facing &= (reach <= reach[real].min(initial=np.inf) + NEAREST_SLACK * cell)[:, None]
    chords = np.where(facing, np.linalg.norm((ends[:, None] - ends)[..., :2], axis=2), np.inf)
    if np.isinf(chords.min()):
        return None
    sides, obstacles = [], []
    for spoke in np.unravel_index(chords.argmin(), chords.shape):
        if exact[spoke] and walls[spoke] <= edges[spoke] + 2 * GRAIN * cell:
            sides.append(named(world.name_of(struck[spoke])))
            obstacles.append(struck[spoke])
        elif exact[spoke]:
            floor = int(ground_under(query, ends[spoke] - cell / 2 * ways[spoke]))
            sides.append(f"the edge of {named(world.name_of(floor))}")
        else:
            around = ends[spoke] + cell * (ways[spoke] / 2 + _CORNERS) + HIGHEST_STEP * cell * rot.Z
            around[:, 2] = world.surface.floor_under(around)
            floor = int(ground_under(query, around[around[:, 2].argmax()]))
            what = "marked as no floor" if world.no_floor[floor] else "too narrow or steep to stand on"
            sides.append(f"a part of {named(world.name_of(floor))} that is {what}")
    smaller = min(obstacles, key=lambda triangle: world.spans[triangle], default=-1)
    first, second = sorted(sides)
    return MeasuredPassage(float(chords.min()), (first, second), world.name_of(smaller))


def _first(flags: Bools, radii: Floats) -> Floats:
    """For each row of flags, the radius of the first that is set; infinite if none is."""
    return np.where(flags.any(1), radii[flags.argmax(1)], np.inf)
