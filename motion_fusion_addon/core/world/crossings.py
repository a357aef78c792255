"""Off-mesh links: the steps over, climbs, drops and jumps that join floors which no walk joins.

They are measured once, for the largest body that uses the grid. The constants are in cells.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Columns, Floats, Ints
from ..modes import Mode
from .brinks import Brinks
from .scans import Scan
from .surface import Surface
from .tile import BUMP, CORE, HALO, HIGH_STEP, HIGHEST_STEP, Tile

KINDS = (Mode.STEP_OVER, Mode.CLIMB, Mode.DROP, Mode.JUMP)
LANDING = 3.5
"""How far from its edges a crossing joins the floors."""
DEEPEST_OBSTACLE = 6.0
"""The deepest obstacle that gets a step-over link."""
HIGHEST_OBSTACLE = 7.0
"""The highest such obstacle."""
HIGHEST_LEDGE = 20.0
"""The highest ledge that gets a climb and a drop."""
WIDEST_SLOT = 2.0
"""A narrower gap is stepped over, as an obstacle of next to no height."""
WIDEST_GAP = 20.0
"""The widest gap that gets a jump."""
GAP_RISE = 3.0
"""How much higher or lower its far side may be."""
SHIN = 2.8
"""The height at which the free floor before and behind a link is measured."""
ROOM = 14.0
"""The furthest that the room to each side of a link is measured."""
SIDE_HEIGHTS = np.array([1.5, 6.0])
"""The heights over a crossing's higher edge at which that is."""
OVERSIZED_GAPS, OVERSIZED_RISE = (25.0, 100.0), 12.0
"""How far across a gap, and how far up or down, the other side is looked for to explain a refusal."""
PROBES = np.array([1.3, 4, 7, 10, 13, 16, 19, 22])
"""The heights over a crossing's higher edge at which its way is tried."""
UP = np.array([0.0, 0.0, 1.0])
TOP_LIFT = 1.5
"""How far over an obstacle's near edge its top is looked for."""
SHALLOWEST_GAP = 1.5
"""How far over the bottom of a shallow gap its far side has to be."""
GAP_OUTSET = 0.2
"""How far out from its edge the scan across a gap starts."""
SLOT_HEIGHT = 0.1
"""The height that a slot is given as an obstacle."""
NARROWEST_GAP = 0.5
"""A narrower crack needs no link."""
LANDING_RISE = 1.2
"""How much higher or lower than its edge the floor at an end may be."""
OVERRUN = 0.5
"""How far past its edges the room round a link is measured."""


@dataclass(frozen=True, eq=False)
class Crossings(Columns):
    """One-way off-mesh links, a row each, in metres.

    Attributes:
        kinds: (n,), indices into `KINDS`.
        near, far: (n, 3), its edges, as in `plan.Obstacle`.
        way: (n, 3), the level unit vector along which it is taken.
        entry, exit: (n, 3), on the floor before and behind it.
        headroom: (n,), over the higher of those floors.
        room: (n, 2), to the left and to the right.
        apron: (n,), the lesser of the free lengths before and behind it, at the height of the shins.
    """

    kinds: Ints
    near: Floats
    far: Floats
    way: Floats
    entry: Floats
    exit: Floats
    headroom: Floats
    room: Floats
    apron: Floats

    def __len__(self) -> int:
        return len(self.kinds)


def find_crossings(surface: Surface, tile: Tile, brinks: Brinks) -> Crossings:
    """The links that start in a tile's core and are not blocked, found by scanning out from its ledge edges."""
    if not len(brinks.points):
        return _ledges(brinks, tile.cell)[0]
    cell, brinks = tile.cell, brinks[_in_core(tile, brinks.points, LANDING + 1)]
    backed = brinks[_is_floor(surface, brinks.points - LANDING * cell * brinks.outward, cell)]
    obstacles, gaps = _obstacles(surface, tile, brinks), _gaps(surface, backed, cell)
    return _measured(surface, tile, Crossings.joined([obstacles, *_ledges(backed, cell), gaps]))


def find_oversized_crossings(surface: Surface, tile: Tile, brinks: Brinks) -> Crossings:
    """As `find_crossings`, for the ledges that are higher and the gaps that are wider or less level."""
    cell, brinks = tile.cell, brinks[_in_core(tile, brinks.points, LANDING + 1)]
    backed = brinks[_is_floor(surface, brinks.points - LANDING * cell * brinks.outward, cell)]
    gaps = (_gaps(surface, backed, cell, widest, OVERSIZED_RISE) for widest in OVERSIZED_GAPS)
    found = Crossings.joined([*_ledges(backed, cell, HIGHEST_LEDGE, np.inf), *gaps])
    return _measured(surface, tile, found)


def _measured(surface: Surface, tile: Tile, found: Crossings) -> Crossings:
    """Those that start in the tile's core and join two floors, with the room round them."""
    cell = tile.cell
    found = found[_in_core(tile, found.entry)]
    entry, exit_ = _grounded(surface, np.array([found.entry, found.exit]), cell)
    found = replace(found, entry=entry, exit=exit_)[np.isfinite(entry[:, 2] + exit_[:, 2])]
    if not len(found):
        return found
    found = replace(found, headroom=_headroom(surface, found, cell))
    found = found[found.headroom > HIGHEST_OBSTACLE * cell]
    return replace(found, room=_side_room(surface, found, cell), apron=_apron(surface, found, cell))


def _in_core(tile: Tile, points: Floats, margin: float = 0.0) -> Bools:
    """Whether each of (n, 3) points is in the tile's core, or within `margin` cells of it."""
    spots = (points.T[:2] - tile.corner[:, None]) / tile.cell
    return ((spots >= HALO - margin) & (spots < HALO + CORE + margin)).all(0)


def _side_room(surface: Surface, crossings: Crossings, cell: float) -> Floats:
    """(n, 2), the least distance to anything beside the legs and the trunk, on the left and the right."""
    left = np.cross(UP, crossings.way)
    starts = _stations(crossings, 4, cell)[:, :, None] + SIDE_HEIGHTS[:, None] * cell * UP
    sides = (ROOM * cell * np.stack([left, -left], axis=1))[:, :, None, None]
    shares = surface.hits(starts[:, None], starts[:, None] + sides)
    return shares.min(axis=(2, 3), initial=1.0) * ROOM * cell


def _apron(surface: Surface, crossings: Crossings, cell: float) -> Floats:
    """(n,), the lesser of the free lengths before and behind each link, by a ray at the height of the shins."""
    starts = np.array([crossings.entry, crossings.exit]) + SHIN * cell * UP
    shares = surface.hits(starts, starts + LANDING * cell * np.array([-crossings.way, crossings.way]))
    return (1 + shares.min(0)) * LANDING * cell


def _between(
    mode: Mode, near: Floats, far: Floats, way: Floats, floors: tuple[Floats, Floats], cell: float
) -> Crossings:
    """Links of one kind between (n, 3) edges, with the room round them not yet measured."""
    entry, exit_ = near - LANDING * cell * way, far + LANDING * cell * way
    entry[:, 2], exit_[:, 2] = floors
    count = len(near)
    kinds = np.full(count, KINDS.index(mode))
    return Crossings(
        kinds, near, far, way, entry, exit_, np.zeros(count), np.zeros((count, 2)), np.zeros(count)
    )


def _obstacles(surface: Surface, tile: Tile, brinks: Brinks) -> Crossings:
    """The steps over what stands on the floor, from the brinks on its near side."""
    cell = tile.cell
    entries = np.column_stack([(brinks.points + LANDING * cell * brinks.outward)[:, :2], brinks.below])
    low = brinks.points[:, 2] - brinks.below < HIGHEST_OBSTACLE * cell
    tried = np.flatnonzero(low & _in_core(tile, entries))
    brinks = brinks[tried[_is_floor(surface, entries[tried], cell)]]
    near, way = brinks.points, -brinks.outward
    above, level = near + TOP_LIFT * cell * UP, near[:, 2] - BUMP * cell
    scan = Scan(surface, above, way, DEEPEST_OBSTACLE * cell, level, to_floor=False)
    lines, stretches, top = scan.roughly()
    near, way = near[lines], way[lines]
    near[:, 2] = np.maximum(near[:, 2], top)

    clear = _is_clear(surface, near, way, scan.stretch * stretches, cell)
    lines, near, way = lines[clear], near[clear], way[clear]
    depth, behind = scan.exactly(lines, stretches[clear])
    far = near + depth[:, None] * way
    found = _between(Mode.STEP_OVER, near, far, way, (brinks.below[lines], behind), cell)
    return found[near[:, 2] - behind < HIGHEST_OBSTACLE * cell]


def _ledges(
    brinks: Brinks, cell: float, lowest: float = HIGH_STEP, highest: float = HIGHEST_LEDGE
) -> tuple[Crossings, Crossings]:
    """The climbs and the drops, at brinks that have floor behind them."""
    height = (brinks.points[:, 2] - brinks.below) / cell
    ledge = (height > lowest) & (height < highest)
    top, outward = brinks.points[ledge], brinks.outward[ledge]
    foot = np.column_stack([top[:, :2], brinks.below[ledge]])
    return (
        _between(Mode.CLIMB, foot, top, -outward, (foot[:, 2], top[:, 2]), cell),
        _between(Mode.DROP, top, foot, outward, (top[:, 2], foot[:, 2]), cell),
    )


def _gaps(
    surface: Surface, brinks: Brinks, cell: float, widest: float = WIDEST_GAP, rise: float = GAP_RISE
) -> Crossings:
    """The jumps and the steps over slots, from brinks that have floor behind them."""
    near, way, below = brinks.points, brinks.outward, brinks.below
    above = near + rise * cell * UP + GAP_OUTSET * cell * way
    level = near[:, 2] - rise * cell
    level = np.where(
        below > near[:, 2] - HIGHEST_STEP * cell, np.maximum(level, below + SHALLOWEST_GAP * cell), level
    )
    scan = Scan(surface, above, way, widest * cell, level, to_floor=True)
    lines, stretches, _ = scan.roughly()
    width, landing = scan.exactly(lines, stretches)
    near, way = near[lines], way[lines]
    far = near + (width[:, None] + GAP_OUTSET * cell) * way
    far[:, 2] = landing
    gaps = _between(Mode.JUMP, near, far, way, (near[:, 2], far[:, 2]), cell)
    slots = (width < WIDEST_SLOT * cell) & (np.abs(far - near)[:, 2] < BUMP * cell)
    gaps.kinds[slots] = KINDS.index(Mode.STEP_OVER)
    near[slots, 2] = far[slots, 2] = np.maximum(near, far)[slots, 2] + SLOT_HEIGHT * cell
    return gaps[width > NARROWEST_GAP * cell]


def _grounded(surface: Surface, points: Floats, cell: float) -> Floats:
    """(..., 3) points on the real floor; at a height of NaN where that is not about level with them."""
    heights, grounded = points[..., 2], points.copy()
    floor = surface.floor_under(points + HIGH_STEP * cell * UP, heights - HIGH_STEP * cell)
    grounded[..., 2] = np.where(np.abs(floor - heights) < LANDING_RISE * cell, floor, np.nan)
    return grounded


def _is_floor(surface: Surface, points: Floats, cell: float) -> Bools:
    return np.isfinite(_grounded(surface, points, cell)[:, 2])


def _is_clear(surface: Surface, near: Floats, way: Floats, depths: Floats, cell: float) -> Bools:
    """Whether the lowest probe may pass over obstacles that are at least so deep.

    Most are only the foot of something higher, and are given up before their far edge is looked for.
    """
    over, landing = near + PROBES[0] * cell * UP, LANDING * cell * way
    return np.isinf(surface.hits(over - landing, over + depths[:, None] * way + landing))


def _stations(crossings: Crossings, count: int, cell: float) -> Floats:
    """(n, count, 3), from a little before the near edge to as far behind the other, at the higher one."""
    start, end = (
        crossings.near - OVERRUN * cell * crossings.way,
        crossings.far + OVERRUN * cell * crossings.way,
    )
    start[:, 2] = end[:, 2] = np.maximum(start[:, 2], end[:, 2])
    return np.linspace(start, end, count, axis=1)


def _headroom(surface: Surface, crossings: Crossings, cell: float) -> Floats:
    """Up to the lowest ceiling, or to below the lowest thing that stands or hangs across the way."""
    top = np.maximum(crossings.near[:, 2], crossings.far[:, 2])
    ends = np.stack([crossings.entry, crossings.exit], axis=1)
    ends[..., 2] = top[:, None]
    under = np.concatenate([ends, _stations(crossings, 5, cell)], axis=1) + PROBES[0] * cell * UP
    ceiling = surface.ceiling_over(under).min(1, initial=np.inf) - top
    heights = PROBES * cell
    starts, stops = (ends[:, end, None] + heights[:, None] * UP for end in (0, 1))
    blocked = np.isfinite(surface.hits(starts, stops)) & (heights < ceiling[:, None])
    clear = np.where(blocked.any(1), np.append(0, heights)[blocked.argmax(1)], ceiling)
    floor = np.maximum(crossings.entry[:, 2], crossings.exit[:, 2])
    return np.where(clear > 0, clear + top - floor, 0)
