"""Queries of the navigation grid for one agent: walkable floors, clearance, headroom and cost."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.grid_arrays import by_square
from ...math.arrays import Bools, Floats, Ints
from ...memo import Memo
from ...progress import Job, Progress
from ..build.clearance import FARTHEST, ClearanceField, is_ladder
from ..build.grid import NavTile, Square
from ..build.world import World
from .query_filter import KERB_COST, SLOPE_COST, TOLERANCE, QueryFilter

REACH = 6.0
"""Cells; how far above or below a point its floor is looked for."""
TIGHT_COST = 3.0
"""What is added per metre where there is no more than its narrowest gap."""
THING_COST = 10.0
"""Per metre on top of a lone thing, where the way has to lead over some."""
NOWHERE = np.empty((0, 3))
TIGHTEST = 1.5
"""Of the way from the wall clearance to the least radius; a tighter place costs no more."""


class AgentTile:
    """One tile under a query filter: the cost of each floor, and the clearance field of the walkable ones.

    Attributes:
        field: Everywhere that it can stand.
        costs: Per metre, indexed through `kind_of`; infinite where it can't stand.
        plain: Likewise; True for floors with no step that cost no more than its usual way of moving.
        shunned: For each of the tile's level parts, whether it is a lone thing that it keeps off.
        closes_things: Whether it could stand on any of those, but takes them as walls.
    """

    def __init__(self, nav_tile: NavTile, query: "NavQuery") -> None:
        query_filter, by_place = query.filter, query.filter.has_regions
        self.nav_tile, self.tile, self._kerb = nav_tile, nav_tile.tile, query_filter.agent.can.kerb
        kinds = nav_tile.kinds
        self.kind_of = np.arange(len(self.tile) + 1) if by_place else kinds.of_floor
        each = kinds.of_floor[:-1] if by_place else slice(None)
        rises = np.where(np.abs(kinds.rises) <= self._kerb, kinds.rises, 0)
        step = (np.abs(rises) * kinds.stairs).max(1, initial=0)[each]
        slope, stepped = kinds.slope[each], rises.any(1)[each]
        facts = kinds.headroom[each], step, slope
        if by_place:
            costs = query_filter.ground_costs(*facts, self.tile.centres)
        else:  # Many tiles have just the same kinds of floor.
            key = b"".join(fact.tobytes() for fact in facts)
            costs = query.ground_costs.recall(key, lambda: query_filter.ground_costs(*facts, None)).copy()
        plain = ~stepped & (
            costs <= query_filter.machine.hub.cost * (1 + SLOPE_COST * np.tan(slope) ** 2) + 1e-6
        )
        costs[(kinds.barred | is_ladder(kinds.rises, self._kerb))[each]] = np.inf
        self.costs = np.append(costs + KERB_COST * stepped, np.inf)
        self.plain = np.append(plain, False) & np.isfinite(self.costs)
        self._shun_things(query)
        self.field = nav_tile.clearance_field(np.isfinite(self.costs)[self.kind_of[:-1]], self._kerb)

    def _shun_things(self, query: "NavQuery") -> None:
        """Give the tops that it could step onto a kind of their own, which is closed or dear."""
        things = self.nav_tile.things
        self.shunned = things.within(query.agent.can.step_over_height + TOLERANCE, self._kerb)
        self.closes_things = False
        if self.shunned.any():
            self.shunned[things.under(query.trodden)] = False
            low = self.shunned & (things.heights <= self._kerb)
            tops = low[things.of_floor] & np.isfinite(self.costs)[self.kind_of]
            self.kind_of = np.where(tops, len(self.costs), self.kind_of)
            self.costs = np.append(self.costs, THING_COST if query.over_things else np.inf)
            self.plain = np.append(self.plain, False)
            self.closes_things = bool(tops.any()) and not query.over_things

    @cached_property
    def plain_field(self) -> ClearanceField:
        """The clearance field with all but the plain floors taken as walls."""
        if np.array_equal(self.plain, np.isfinite(self.costs)):
            return self.field
        return self.nav_tile.clearance_field(self.plain[self.kind_of[:-1]], self._kerb)

    @cached_property
    def patch_costs(self) -> Floats:
        """(patches,), the mean cost per metre of each patch's floors."""
        patches = self.field.patches
        members = np.flatnonzero(patches.of_floor >= 0)
        owners = patches.of_floor[members]
        return np.bincount(owners, self.costs[self.kind_of[members]]) / np.bincount(owners)


@dataclass(frozen=True, eq=False)
class FloorSamples:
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


class NavQuery:
    """A world's navigation grid, seen through one query filter. Lone things are obstacles in it.

    Args:
        trodden: (n, 3), points on the lone things that count as any other floor.
        over_things: Whether the rest may be walked over too, at a price.
    """

    def __init__(
        self, world: World, query_filter: QueryFilter, trodden: Floats = NOWHERE, over_things: bool = False
    ) -> None:
        self.trodden, self.over_things = trodden, over_things
        self.world, self.filter, self.agent = world, query_filter, query_filter.agent
        self.cell = query_filter.agent.cell
        self.grid = world.grid(self.cell)
        self.ground_costs = Memo()
        self._agent_tiles: dict[Square, AgentTile] = {}

    def agent_tile(self, square: Square) -> AgentTile:
        """One tile, built if need be."""
        if square not in self._agent_tiles:
            self._agent_tiles[square] = AgentTile(self.grid.nav_tile(square), self)
        return self._agent_tiles[square]

    @property
    def closes_things(self) -> bool:
        """Whether it has taken any lone thing for a wall, in the tiles that it has looked at."""
        return any(agent_tile.closes_things for agent_tile in self._agent_tiles.values())

    def on_things(self, points: Floats) -> Bools:
        """Whether each of (n, 3) points lies on top of a lone thing that it keeps off."""
        found = np.zeros(len(points), bool)
        for square, asked in by_square(self.grid.squares(points)):
            if (agent_tile := self.agent_tile(square)).shunned.any():
                found[asked] = agent_tile.shunned[agent_tile.nav_tile.things.under(points[asked])]
        return found

    def treading(self, points: Floats) -> "NavQuery":
        """This query, but with the lone things that any of (n, 3) points lie on as floors."""
        tops = points[self.on_things(points)]
        if not len(tops):
            return self
        return NavQuery(self.world, self.filter, np.vstack([self.trodden, tops]), self.over_things)

    def loading(self, squares: list[Square], to_search: bool = False) -> Job[None]:
        """Build tiles one by one, so that Esc is heard; `to_search`, with their patches and links."""
        for done, square in enumerate(squares):
            yield Progress("Reading the set", done / len(squares))
            agent_tile = self.agent_tile(square)
            if to_search:
                _ = agent_tile.patch_costs, agent_tile.nav_tile.links

    def probe(self, points: Floats, reach: float | None = None, plain_only: bool = False) -> FloorSamples:
        """Look at the floor nearest in height to each of (n, 3) points, if it is within `reach`."""
        count = len(points)
        floor, wall = np.full(count, np.nan), np.full((2, count), np.inf)
        ceiling, cost, plain = np.full(count, np.inf), np.full(count, np.inf), np.zeros(count, bool)
        for square, asked in by_square(self.grid.squares(points)):
            agent_tile = self.agent_tile(square)
            field = agent_tile.plain_field if plain_only else agent_tile.field
            found, floors = self.floors(field, points.take(asked, axis=0), reach)
            asked, kinds = asked[found], agent_tile.kind_of[floors].astype(np.intp)
            floor[asked], ceiling[asked] = agent_tile.tile.z[floors], agent_tile.tile.ceiling[floors]
            wall[0][asked], wall[1][asked] = field.walls.take(floors, axis=0).T
            cost[asked], plain[asked] = agent_tile.costs[kinds], agent_tile.plain[kinds]
        stands = ~np.isnan(floor)
        clearance = np.minimum(np.hypot(*(wall - points.T[:2])), FARTHEST * self.cell) * stands
        return FloorSamples(floor, wall.T, clearance, np.where(stands, ceiling - floor, np.inf), cost, plain)

    def is_plain(self, points: Floats) -> bool:
        """Whether all that it can stand on in the tiles of (n, 3) points is plain."""
        agent_tiles = (self.agent_tile(square) for square, _ in by_square(self.grid.squares(points)))
        return all(agent_tile.plain_field is agent_tile.field for agent_tile in agent_tiles)

    def floors(self, field: ClearanceField, points: Floats, reach: float | None = None) -> tuple[Bools, Ints]:
        """Which points of one tile have a floor to stand on, and those floors."""
        floors = field.tile.nearest(points, field.heights).astype(np.intp)
        found = np.abs(field.heights[floors] - points[:, 2]) <= (reach or REACH * self.cell)
        return found, floors[found]

    def clearance_cost(self, clearance: Floats) -> Floats:
        """The extra cost per metre of being closer to a wall than it likes."""
        agent = self.agent
        return (
            TIGHT_COST
            * ((agent.wall_clearance - clearance) / (agent.wall_clearance - agent.min_radius)).clip(
                0, TIGHTEST
            )
            ** 3
        )

    def squares_along(self, points: Floats, margin: float) -> list[Square]:
        """The tiles within `margin` of any of (n, 3) points, for a margin of less than half a tile."""
        corners = points[:, None, :2] + margin * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
        return [square for square, _ in by_square(self.grid.squares(corners.reshape(-1, 2)))]
