"""Queries of the navigation grid for one agent: walkable floors, clearance, headroom and cost."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..progress import Job, Progress
from ..world.cells import by_square
from ..world.footing import FARTHEST, Footing
from ..world.grid import Block, Square
from ..world.world import World
from .rules import KERB_COST, SLOPE_COST, Rules

REACH = 6.0
"""Cells; how far above or below a point its floor is looked for."""
TIGHT_COST = 3.0
"""What is added per metre where there is no more than its narrowest gap."""
TIGHTEST = 1.5
"""Of the way from the wall clearance to the least radius; a tighter place costs no more."""


def is_ladder(rises: Floats, kerb: float) -> Bools:
    """Whether each floor, given its (n, 4) rises, lies between two steps that together are too high."""
    steps = np.where(np.abs(rises) <= kerb, rises, 0)
    return (np.abs(steps[:, :2] - steps[:, 2:]) > kerb).any(1)


class Ground:
    """One tile under a query filter: the cost of each floor, and the clearance field of the walkable ones.

    Attributes:
        footing: Everywhere that it can stand.
        costs: (kinds + 1,), per metre, indexed through `kind_of`; infinite where it can't stand.
        plain: (kinds + 1,), True for floors with no step that cost no more than its usual way of moving.
    """

    def __init__(self, block: Block, rules: Rules, by_place: bool) -> None:
        self.block, self.tile, self._kerb = block, block.tile, rules.gauge.can.kerb
        kinds = block.kinds
        self.kind_of = np.arange(len(self.tile) + 1) if by_place else kinds.of_floor
        each = kinds.of_floor[:-1] if by_place else slice(None)
        rises = np.where(np.abs(kinds.rises) <= self._kerb, kinds.rises, 0)
        step = (np.abs(rises) * kinds.stairs).max(1, initial=0)[each]
        slope, stepped = kinds.slope[each], rises.any(1)[each]
        costs = rules.ground_costs(kinds.headroom[each], step, slope, self.tile.centres if by_place else None)
        plain = ~stepped & (costs <= rules.machine.hub.cost * (1 + SLOPE_COST * np.tan(slope) ** 2) + 1e-6)
        costs[(kinds.barred | is_ladder(kinds.rises, self._kerb))[each]] = np.inf
        self.costs = np.append(costs + KERB_COST * stepped, np.inf)
        self.plain = np.append(plain, False) & np.isfinite(self.costs)
        self.footing = block.footing(np.isfinite(self.costs)[self.kind_of[:-1]], self._kerb)

    @cached_property
    def plain_footing(self) -> Footing:
        """The clearance field with all but the plain floors taken as walls."""
        if np.array_equal(self.plain, np.isfinite(self.costs)):
            return self.footing
        return self.block.footing(self.plain[self.kind_of[:-1]], self._kerb)

    @cached_property
    def patch_costs(self) -> Floats:
        """(patches,), the mean cost per metre of each patch's floors."""
        patches = self.footing.patches
        members = np.flatnonzero(patches.of_floor >= 0)
        owners = patches.of_floor[members]
        return np.bincount(owners, self.costs[self.kind_of[members]]) / np.bincount(owners)


@dataclass(frozen=True, eq=False)
class Probe:
    """The grid sampled at some points, each (n,) but for `wall`.

    Attributes:
        floor: The height of the grid's floor; NaN where the character can't stand.
        wall: (n, 2), the nearest point of a wall or an edge; infinite if none is near.
        clearance: The distance to that, up to 9 cells; 0 where it can't stand.
        headroom: Infinite under open sky, and where it can't stand.
        cost: Per metre.
        plain: True where there is no step, and it moves in its usual way.
    """

    floor: Floats
    wall: Floats
    clearance: Floats
    headroom: Floats
    cost: Floats
    plain: Bools


class Terrain:
    """A world's navigation grid, seen through one query filter."""

    def __init__(self, world: World, rules: Rules) -> None:
        self.world, self.rules, self.gauge = world, rules, rules.gauge
        self.cell = rules.gauge.cell
        self.grid = world.grid(self.cell)
        self._by_place = rules.has_regions
        self._grounds: dict[Square, Ground] = {}

    def ground(self, square: Square) -> Ground:
        """One tile, built if need be."""
        if square not in self._grounds:
            self._grounds[square] = Ground(self.grid.block(square), self.rules, self._by_place)
        return self._grounds[square]

    def loading(self, squares: list[Square], to_search: bool = False) -> Job[None]:
        """Build tiles one by one, so that Esc is heard; `to_search`, with their patches and crossings."""
        for done, square in enumerate(squares):
            yield Progress("Reading the set", done / len(squares))
            ground = self.ground(square)
            if to_search:
                _ = ground.patch_costs, ground.block.crossings

    def probe(self, points: Floats, reach: float | None = None, plain_only: bool = False) -> Probe:
        """Look at the floor nearest in height to each of (n, 3) points, if it is within `reach`."""
        count = len(points)
        floor, wall = np.full(count, np.nan), np.full((2, count), np.inf)
        ceiling, cost, plain = np.full(count, np.inf), np.full(count, np.inf), np.zeros(count, bool)
        for square, asked in by_square(self.grid.squares(points)):
            ground = self.ground(square)
            footing = ground.plain_footing if plain_only else ground.footing
            found, floors = self.floors(footing, points.take(asked, axis=0), reach)
            asked, kinds = asked[found], ground.kind_of[floors].astype(np.intp)
            floor[asked], ceiling[asked] = ground.tile.z[floors], ground.tile.ceiling[floors]
            wall[0][asked], wall[1][asked] = footing.walls.take(floors, axis=0).T
            cost[asked], plain[asked] = ground.costs[kinds], ground.plain[kinds]
        stands = ~np.isnan(floor)
        clearance = np.minimum(np.hypot(*(wall - points.T[:2])), FARTHEST * self.cell) * stands
        return Probe(floor, wall.T, clearance, np.where(stands, ceiling - floor, np.inf), cost, plain)

    def is_plain(self, points: Floats) -> bool:
        """Whether all that it can stand on in the tiles of (n, 3) points is plain."""
        grounds = (self.ground(square) for square, _ in by_square(self.grid.squares(points)))
        return all(ground.plain_footing is ground.footing for ground in grounds)

    def floors(self, footing: Footing, points: Floats, reach: float | None = None) -> tuple[Bools, Ints]:
        """Which points of one tile have a floor to stand on, and those floors."""
        floors = footing.tile.nearest(points, footing.heights).astype(np.intp)
        found = np.abs(footing.heights[floors] - points[:, 2]) <= (reach or REACH * self.cell)
        return found, floors[found]

    def tightness(self, clearance: Floats) -> Floats:
        """The extra cost per metre of being closer to a wall than it likes."""
        gauge = self.gauge
        return TIGHT_COST * ((gauge.berth - clearance) / (gauge.berth - gauge.squeeze)).clip(0, TIGHTEST) ** 3

    def squares_along(self, points: Floats, margin: float) -> list[Square]:
        """The tiles within `margin` of any of (n, 3) points, for a margin of less than half a tile."""
        corners = points[:, None, :2] + margin * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
        return [square for square, _ in by_square(self.grid.squares(corners.reshape(-1, 2)))]
