"""Where one floor can be reached from another by a step over, a climb, a drop or a jump.

They are measured once, for the largest body that uses the grid. The constants are in cells.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..modes import Mode
from .brinks import Brinks
from .surface import Surface
from .tile import BUMP, CORE, HALO, HIGH_STEP, HIGHEST_STEP, Tile

KINDS = (Mode.STEP_OVER, Mode.CLIMB, Mode.DROP, Mode.JUMP)
LANDING = 3.5
"""How far from its edges a crossing joins the floors."""
DEEPEST_OBSTACLE = 6.0
HIGHEST_OBSTACLE = 7.0
HIGHEST_LEDGE = 20.0
WIDEST_SLOT = 2.0
"""A narrower gap is stepped over, as an obstacle of next to no height."""
WIDEST_GAP = 20.0
GAP_RISE = 3.0
SHIN = 2.8
ROOM = 14.0
"""As far as room is measured to each side."""
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Crossings:
    """Each is taken one way only.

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

    def __getitem__(self, chosen: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All of them, in order."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def find_crossings(surface: Surface, tile: Tile, brinks: Brinks) -> Crossings:
    """Those that are entered from a tile's core and have nothing in their way."""
    if not len(brinks.points):
        return _ledges(brinks, tile.cell)[0]
    spots = (brinks.points[:, :2] - tile.corner) / tile.cell
    own = ((spots > HALO - LANDING - 1) & (spots < HALO + CORE + LANDING + 1)).all(1)
    brinks = Brinks(brinks.points[own], brinks.outward[own], brinks.below[own])
    found = Crossings.joined(
        [
            _obstacles(surface, brinks, tile.cell),
            *_ledges(brinks, tile.cell),
            _gaps(surface, brinks, tile.cell),
        ]
    )
    spots = (found.entry[:, :2] - tile.corner) / tile.cell
    found = found[((spots >= HALO) & (spots < HALO + CORE)).all(1)]
    entry, exit_ = (_grounded(surface, ends, tile.cell) for ends in (found.entry, found.exit))
    found = replace(found, entry=entry, exit=exit_)[np.isfinite(entry[:, 2] + exit_[:, 2])]
    found = replace(found, headroom=_headroom(surface, found, tile.cell))
    found = found[found.headroom > HIGHEST_OBSTACLE * tile.cell]
    return replace(found, room=_side_room(surface, found, tile.cell), apron=_apron(surface, found, tile.cell))


def _side_room(surface: Surface, crossings: Crossings, cell: float) -> Floats:
    """(n, 2), the least distance to anything beside the legs and the trunk, on the left and the right."""
    left = np.cross(UP, crossings.way)
    starts = _stations(crossings, 4, cell)[:, :, None] + np.array([1.5, 6.0])[:, None] * cell * UP
    sides = (ROOM * cell * np.stack([left, -left], axis=1))[:, :, None, None]
    shares = surface.hits(starts[:, None], starts[:, None] + sides)
    return shares.min(axis=(2, 3), initial=1.0) * ROOM * cell


def _apron(surface: Surface, crossings: Crossings, cell: float) -> Floats:
    starts = np.array([crossings.entry, crossings.exit]) + SHIN * cell * UP
    shares = surface.hits(starts, starts + LANDING * cell * np.array([-crossings.way, crossings.way]))
    return (1 + shares.min(0)) * LANDING * cell


def _between(
    mode: Mode, near: Floats, far: Floats, way: Floats, floors: tuple[Floats, Floats], cell: float
) -> Crossings:
    entry, exit_ = near - LANDING * cell * way, far + LANDING * cell * way
    entry[:, 2], exit_[:, 2] = floors
    count = len(near)
    kinds = np.full(count, KINDS.index(mode))
    return Crossings(
        kinds, near, far, way, entry, exit_, np.zeros(count), np.zeros((count, 2)), np.zeros(count)
    )


def _obstacles(surface: Surface, brinks: Brinks, cell: float) -> Crossings:
    low = brinks.points[:, 2] - brinks.below < HIGHEST_OBSTACLE * cell
    near, way, before = brinks.points[low], -brinks.outward[low], brinks.below[low]
    above = near + 1.5 * cell * UP
    depth, behind, top = _first(
        surface, above, way, DEEPEST_OBSTACLE * cell, lambda floor: floor < near[:, 2:] - BUMP * cell
    )
    near[:, 2] = np.maximum(near[:, 2], top)
    found = np.isfinite(depth) & (near[:, 2] - behind < HIGHEST_OBSTACLE * cell)
    far = near[found] + depth[found, None] * way[found]
    return _between(Mode.STEP_OVER, near[found], far, way[found], (before[found], behind[found]), cell)


def _ledges(brinks: Brinks, cell: float) -> tuple[Crossings, Crossings]:
    height = (brinks.points[:, 2] - brinks.below) / cell
    ledge = (height > HIGH_STEP) & (height < HIGHEST_LEDGE)
    top, outward = brinks.points[ledge], brinks.outward[ledge]
    foot = np.column_stack([top[:, :2], brinks.below[ledge]])
    return (
        _between(Mode.CLIMB, foot, top, -outward, (foot[:, 2], top[:, 2]), cell),
        _between(Mode.DROP, top, foot, outward, (top[:, 2], foot[:, 2]), cell),
    )


def _gaps(surface: Surface, brinks: Brinks, cell: float) -> Crossings:
    run_up = np.isfinite(_grounded(surface, brinks.points - LANDING * cell * brinks.outward, cell)[:, 2])
    near, way, below = brinks.points[run_up], brinks.outward[run_up], brinks.below[run_up]
    above = near + GAP_RISE * cell * UP + 0.2 * cell * way
    level = near[:, 2] - GAP_RISE * cell
    level = np.where(below > near[:, 2] - HIGHEST_STEP * cell, np.maximum(level, below + 1.5 * cell), level)
    width, landing, _ = _first(surface, above, way, WIDEST_GAP * cell, lambda floor: floor > level[:, None])
    found = np.isfinite(width) & (width > 0.5 * cell)
    near, way = near[found], way[found]
    far = near + (width[found, None] + 0.2 * cell) * way
    far[:, 2] = landing[found]
    gaps = _between(Mode.JUMP, near, far, way, (near[:, 2], far[:, 2]), cell)
    slots = (width[found] < WIDEST_SLOT * cell) & (np.abs(far - near)[:, 2] < BUMP * cell)
    gaps.kinds[slots] = KINDS.index(Mode.STEP_OVER)
    near[slots, 2] = far[slots, 2] = np.maximum(near, far)[slots, 2] + 0.1 * cell
    return gaps


def _first(
    surface: Surface, starts: Floats, way: Floats, reach: float, wanted: Callable[[Floats], Bools]
) -> tuple[Floats, Floats, Floats]:
    """How far along each line the floor is first as wanted, to 0.2% of `reach`, or inf.

    Also gives the height of the floor a little further on, and the highest floor before.
    """
    steps, each = np.arange(1, 17) / 16, np.arange(len(starts))

    def floors(distances: Floats) -> Floats:
        return surface.floor_under(starts[:, None] + distances[..., None] * way[:, None])

    coarse = floors(np.tile(reach * steps, (len(starts), 1)))
    met = wanted(coarse)
    first = met.argmax(1)
    fine = reach * (first[:, None] + steps) / 16
    fine[~met.any(1)] = np.nan
    distance = fine[each, wanted(floors(fine)).argmax(1)] - reach / 512
    top = np.where(np.arange(16) < first[:, None], coarse, -np.inf).max(1)
    return np.where(met.any(1), distance, np.inf), coarse[each, first], top


def _grounded(surface: Surface, points: Floats, cell: float) -> Floats:
    """The points on the real floor; at a height of NaN where that is not about level with them."""
    floor = surface.floor_under(points + HIGH_STEP * cell * UP)
    return np.column_stack(
        [points[:, :2], np.where(np.abs(floor - points[:, 2]) < 1.2 * cell, floor, np.nan)]
    )


def _stations(crossings: Crossings, count: int, cell: float) -> Floats:
    """(n, count, 3), from a little before the near edge to as far behind the other, at the higher one."""
    start, end = crossings.near - 0.5 * cell * crossings.way, crossings.far + 0.5 * cell * crossings.way
    start[:, 2] = end[:, 2] = np.maximum(start[:, 2], end[:, 2])
    return np.linspace(start, end, count, axis=1)


def _headroom(surface: Surface, crossings: Crossings, cell: float) -> Floats:
    """Up to the lowest ceiling, or to below the lowest thing that stands or hangs across the way."""
    top = np.maximum(crossings.near[:, 2], crossings.far[:, 2])
    ends = np.stack([crossings.entry, crossings.exit], axis=1)
    ends[..., 2] = top[:, None]
    under = np.concatenate([ends, _stations(crossings, 5, cell)], axis=1) + 1.3 * cell * UP
    ceiling = surface.ceiling_over(under).min(1, initial=np.inf) - top
    heights = np.array([1.3, 4, 7, 10, 13, 16, 19, 22]) * cell
    starts, stops = (ends[:, end, None] + heights[:, None] * UP for end in (0, 1))
    blocked = np.isfinite(surface.hits(starts, stops)) & (heights < ceiling[:, None])
    clear = np.where(blocked.any(1), np.append(0, heights)[blocked.argmax(1)], ceiling)
    floor = np.maximum(crossings.entry[:, 2], crossings.exit[:, 2])
    return np.where(clear > 0, clear + top - floor, 0)
