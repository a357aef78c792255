"""Off-mesh links: the steps over, climbs, drops and jumps that join floors which no walk joins.

They are measured once, for the largest body that uses the grid. The constants are in cells.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...geometry.surface import Surface
from ...math import rotations as rot
from ...math.arrays import Bools, Columns, Floats, Ints
from ...model.modes import Mode
from .floor_scan import FloorScan
from .heightfield import BUMP, CORE, HALO, HIGH_STEP, HIGHEST_STEP, Heightfield
from .ledge_edges import LedgeEdges

LINK_MODES = (Mode.STEP_OVER, Mode.CLIMB, Mode.DROP, Mode.JUMP)
LANDING = 3.5
"""How far from its edges a link joins the floors."""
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
"""The heights over a link's higher edge at which that is."""
OVERSIZED_GAPS, OVERSIZED_RISE = (25.0, 100.0), 12.0
"""How far across a gap, and how far up or down, the other side is looked for to explain a refusal."""
PROBES = np.array([1.3, 4, 7, 10, 13, 16, 19, 22])
"""The heights over a link's higher edge at which its way is tried."""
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
RAIL_INSETS = np.array([[0.0, -1.0], [0.0, 1.0]])
"""How far along a link, from its near edge and from its far one, the cells are looked at for a rail."""
OVERRUN = 0.5
"""How far past its edges the room round a link is measured."""


@dataclass(frozen=True, eq=False)
class OffMeshLinks(Columns):
    """One-way off-mesh links, a row each, in metres.

    Attributes:
        kinds: (n,), indices into `LINK_MODES`.
        near, far: (n, 3), its edges, as in `Obstacle`.
        way: (n, 3), the level unit vector along which it is taken.
        entry, exit: (n, 3), on the floor before and behind it.
        headroom: (n,), over the higher of those floors.
        room: (n, 2), to the left and to the right.
        standing_room: (n,), the lesser of the free lengths before and behind it, at the height of the shins.
    """

    kinds: Ints
    near: Floats
    far: Floats
    way: Floats
    entry: Floats
    exit: Floats
    headroom: Floats
    room: Floats
    standing_room: Floats

    def __len__(self) -> int:
        return len(self.kinds)


def find_links(surface: Surface, tile: Heightfield, ledges: LedgeEdges) -> OffMeshLinks:
    """The unblocked links that start in a tile's core, found by scanning out from its ledge edges."""
    if not len(ledges.points):
        return _climbs_and_drops(ledges, tile.cell)[0]
    cell, ledges = tile.cell, ledges[_in_core(tile, ledges.points, LANDING + 1)]
    backed = ledges[_is_floor(surface, ledges.points - LANDING * cell * ledges.outward, cell)]
    obstacles, gaps = _obstacles(surface, tile, ledges), _gaps(surface, backed, cell)
    return _measured(surface, tile, OffMeshLinks.joined([obstacles, *_climbs_and_drops(backed, cell), gaps]))


def find_oversized_links(surface: Surface, tile: Heightfield, ledges: LedgeEdges) -> OffMeshLinks:
    """As `find_links`, for the ledges that are higher and the gaps that are wider or less level."""
    cell, ledges = tile.cell, ledges[_in_core(tile, ledges.points, LANDING + 1)]
    backed = ledges[_is_floor(surface, ledges.points - LANDING * cell * ledges.outward, cell)]
    gaps = (_gaps(surface, backed, cell, widest, OVERSIZED_RISE) for widest in OVERSIZED_GAPS)
    found = OffMeshLinks.joined([*_climbs_and_drops(backed, cell, HIGHEST_LEDGE, np.inf), *gaps])
    return _measured(surface, tile, found)


def _measured(surface: Surface, tile: Heightfield, found: OffMeshLinks) -> OffMeshLinks:
    """Those that start in the tile's core and join two floors, with the room round them."""
    cell = tile.cell
    found = found[_in_core(tile, found.entry)]
    entry, exit_ = _grounded(surface, np.array([found.entry, found.exit]), cell)
    found = replace(found, entry=entry, exit=exit_)[np.isfinite(entry[:, 2] + exit_[:, 2])]
    if not len(found):
        return found
    found = replace(found, headroom=np.minimum(_headroom(surface, found, cell), _under_rails(tile, found)))
    found = found[found.headroom > HIGHEST_OBSTACLE * cell]
    return replace(
        found, room=_side_room(surface, found, cell), standing_room=_standing_room(surface, found, cell)
    )


def _in_core(tile: Heightfield, points: Floats, margin: float = 0.0) -> Bools:
    """Whether each of (n, 3) points is in the tile's core, or within `margin` cells of it."""
    spots = (points.T[:2] - tile.corner[:, None]) / tile.cell
    return ((spots >= HALO - margin) & (spots < HALO + CORE + margin)).all(0)


def _side_room(surface: Surface, links: OffMeshLinks, cell: float) -> Floats:
    """(n, 2), the least distance to anything beside the legs and the trunk, on the left and the right."""
    left = np.cross(rot.Z, links.way)
    starts = _stations(links, 4, cell)[:, :, None] + SIDE_HEIGHTS[:, None] * cell * rot.Z
    sides = (ROOM * cell * np.stack([left, -left], axis=1))[:, :, None, None]
    shares = surface.hits(starts[:, None], starts[:, None] + sides)
    return shares.min(axis=(2, 3), initial=1.0) * ROOM * cell


def _standing_room(surface: Surface, links: OffMeshLinks, cell: float) -> Floats:
    """(n,), the lesser of the free lengths before and behind each link, by a ray at shin height."""
    starts = np.array([links.entry, links.exit]) + SHIN * cell * rot.Z
    shares = surface.hits(starts, starts + LANDING * cell * np.array([-links.way, links.way]))
    return (1 + shares.min(0)) * LANDING * cell


def _between(
    mode: Mode, near: Floats, far: Floats, way: Floats, floors: tuple[Floats, Floats], cell: float
) -> OffMeshLinks:
    """Links of one kind between (n, 3) edges, with the room round them not yet measured."""
    entry, exit_ = near - LANDING * cell * way, far + LANDING * cell * way
    entry[:, 2], exit_[:, 2] = floors
    count = len(near)
    kinds = np.full(count, LINK_MODES.index(mode))
    return OffMeshLinks(
        kinds, near, far, way, entry, exit_, np.zeros(count), np.zeros((count, 2)), np.zeros(count)
    )


def _obstacles(surface: Surface, tile: Heightfield, ledges: LedgeEdges) -> OffMeshLinks:
    """The steps over what stands on the floor, from the ledge edges on its near side."""
    cell = tile.cell
    entries = np.column_stack([(ledges.points + LANDING * cell * ledges.outward)[:, :2], ledges.below])
    low = ledges.points[:, 2] - ledges.below < HIGHEST_OBSTACLE * cell
    tried = np.flatnonzero(low & _in_core(tile, entries))
    ledges = ledges[tried[_is_floor(surface, entries[tried], cell)]]
    near, way = ledges.points, -ledges.outward
    above, level = near + TOP_LIFT * cell * rot.Z, near[:, 2] - BUMP * cell
    scan = FloorScan(surface, above, way, DEEPEST_OBSTACLE * cell, level, to_floor=False)
    lines, stretches, top = scan.roughly()
    near, way = near[lines], way[lines]
    near[:, 2] = np.maximum(near[:, 2], top)

    clear = _is_clear(surface, near, way, scan.stretch * stretches, cell)
    lines, near, way = lines[clear], near[clear], way[clear]
    depth, behind = scan.exactly(lines, stretches[clear])
    far = near + depth[:, None] * way
    found = _between(Mode.STEP_OVER, near, far, way, (ledges.below[lines], behind), cell)
    return found[near[:, 2] - behind < HIGHEST_OBSTACLE * cell]


def _climbs_and_drops(
    ledges: LedgeEdges, cell: float, lowest: float = HIGH_STEP, highest: float = HIGHEST_LEDGE
) -> tuple[OffMeshLinks, OffMeshLinks]:
    """The climbs and the drops, at ledge edges that have floor behind them."""
    height = (ledges.points[:, 2] - ledges.below) / cell
    ledge = (height > lowest) & (height < highest)
    top, outward = ledges.points[ledge], ledges.outward[ledge]
    foot = np.column_stack([top[:, :2], ledges.below[ledge]])
    return (
        _between(Mode.CLIMB, foot, top, -outward, (foot[:, 2], top[:, 2]), cell),
        _between(Mode.DROP, top, foot, outward, (top[:, 2], foot[:, 2]), cell),
    )


def _gaps(
    surface: Surface, ledges: LedgeEdges, cell: float, widest: float = WIDEST_GAP, rise: float = GAP_RISE
) -> OffMeshLinks:
    """The jumps and the steps over slots, from ledge edges that have floor behind them."""
    near, way, below = ledges.points, ledges.outward, ledges.below
    above = near + rise * cell * rot.Z + GAP_OUTSET * cell * way
    level = near[:, 2] - rise * cell
    level = np.where(
        below > near[:, 2] - HIGHEST_STEP * cell, np.maximum(level, below + SHALLOWEST_GAP * cell), level
    )
    scan = FloorScan(surface, above, way, widest * cell, level, to_floor=True)
    lines, stretches, _ = scan.roughly()
    width, landing = scan.exactly(lines, stretches)
    near, way = near[lines], way[lines]
    far = near + (width[:, None] + GAP_OUTSET * cell) * way
    far[:, 2] = landing
    gaps = _between(Mode.JUMP, near, far, way, (near[:, 2], far[:, 2]), cell)
    slots = (width < WIDEST_SLOT * cell) & (np.abs(far - near)[:, 2] < BUMP * cell)
    gaps.kinds[slots] = LINK_MODES.index(Mode.STEP_OVER)
    near[slots, 2] = far[slots, 2] = np.maximum(near, far)[slots, 2] + SLOT_HEIGHT * cell
    return gaps[width > NARROWEST_GAP * cell]


def _grounded(surface: Surface, points: Floats, cell: float) -> Floats:
    """(..., 3) points on the real floor; at a height of NaN where that is not about level with them."""
    heights, grounded = points[..., 2], points.copy()
    floor = surface.floor_under(points + HIGH_STEP * cell * rot.Z, heights - HIGH_STEP * cell)
    grounded[..., 2] = np.where(np.abs(floor - heights) < LANDING_RISE * cell, floor, np.nan)
    return grounded


def _is_floor(surface: Surface, points: Floats, cell: float) -> Bools:
    return np.isfinite(_grounded(surface, points, cell)[:, 2])


def _is_clear(surface: Surface, near: Floats, way: Floats, depths: Floats, cell: float) -> Bools:
    """Whether the lowest probe may pass over obstacles that are at least so deep.

    Most are only the foot of something higher, and are given up before their far edge is looked for.
    """
    over, landing = near + PROBES[0] * cell * rot.Z, LANDING * cell * way
    return np.isinf(surface.hits(over - landing, over + depths[:, None] * way + landing))


def _stations(links: OffMeshLinks, count: int, cell: float) -> Floats:
    """(n, count, 3), from a little before the near edge to as far behind the other, at the higher one."""
    start, end = (
        links.near - OVERRUN * cell * links.way,
        links.far + OVERRUN * cell * links.way,
    )
    start[:, 2] = end[:, 2] = np.maximum(start[:, 2], end[:, 2])
    return np.linspace(start, end, count, axis=1)


def _under_rails(tile: Heightfield, links: OffMeshLinks) -> Floats:
    """(n,), the headroom in the cells at the edges of each link, where a thin rail may pass between rays."""
    edges = np.stack([links.near, links.far])[:, None]
    points = (edges + RAIL_INSETS[..., None, None] * tile.cell * links.way).reshape(-1, 3)
    ceilings = np.append(tile.ceiling, np.inf)[tile.floors_at(points, BUMP)].reshape(-1, len(links))
    ceiling = np.where(ceilings > edges[..., 2].max(0), ceilings, np.inf).min(0)  # not the ledge's underside
    return ceiling - np.maximum(links.entry[:, 2], links.exit[:, 2])


def _headroom(surface: Surface, links: OffMeshLinks, cell: float) -> Floats:
    """Up to the lowest ceiling, or to below the lowest thing that stands or hangs across the way."""
    top = np.maximum(links.near[:, 2], links.far[:, 2])
    ends = np.stack([links.entry, links.exit], axis=1)
    ends[..., 2] = top[:, None]
    under = np.concatenate([ends, _stations(links, 5, cell)], axis=1) + PROBES[0] * cell * rot.Z
    ceiling = surface.ceiling_over(under).min(1, initial=np.inf) - top
    heights = PROBES * cell
    starts, stops = (ends[:, end, None] + heights[:, None] * rot.Z for end in (0, 1))
    blocked = np.isfinite(surface.hits(starts, stops)) & (heights < ceiling[:, None])
    clear = np.where(blocked.any(1), np.append(0, heights)[blocked.argmax(1)], ceiling)
    floor = np.maximum(links.entry[:, 2], links.exit[:, 2])
    return np.where(clear > 0, clear + top - floor, 0)
