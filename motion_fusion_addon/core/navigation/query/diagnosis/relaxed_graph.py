"""Constraint relaxation: a graph in which each limit can be passed at a price, to find the nearest miss.

It has layers. The first is the character's own graph, with ways through walls and over the links that it
can't take. The next have the same patches at ever less width, and the last has even low and steep floors.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ....math import rotations as rot
from ....math.arrays import Columns, Floats, Ints
from ...build.clearance import is_ladder
from ...build.grid import NavTile, Square
from ...build.links import HIGHEST_OBSTACLE, OffMeshLinks
from ...build.patches import BLOCK
from ..graph import NO_PATCH, GraphEdges, PatchGraph
from ..nav_query import AgentTile, NavQuery
from ..query_filter import QueryFilter

PENALTY = 200.0
"""Metres of walking, so that nothing is blamed while there is a way round it. The prices are in these."""
DOOR_PRICE, MISS_PRICE, WALL_PRICE = 1.0, 1.5, 4.0
"""For passing a door, any limit at all, and any other object."""
WIDTH_PRICES = ((0.2, 1.5), (0.5, 2.5), (1.0, 5.0))
"""For each layer of narrow passages, the share of the needed width that they may lack, and its price."""
LARGEST_WALL = 20.0
"""Metres; up to this size in the ground plan, each metre of an object adds one to its price."""
RELAXED_RATE = 0.05
"""The price of a metre outside the first layer, which keeps a way in that for as long as it can."""
BARRED_MISS = 0.05
"""The share by which a floor that is too steep, or marked as none, counts as missing its limit."""
LADDER_MISS = 0.4
"""Likewise for a floor between two risers, which leaves no room for a foot."""
WORST_MISS = 1.0
"""A limit that is missed by a greater share costs no more."""
WALL_RAYS = np.array([0.15, 0.4, 0.68])
"""As shares of the body's height, where a wall is felt for."""
WALL_SETBACK = 3.0
"""Cells; a face that is further than this beyond the end of the floor is across a gap."""
WALL_DEPTHS, THICK_WALL_DEPTHS = (4.5, 8.0), (16.0, 32.0)
"""Cells; how far behind a wall's face the floor is looked for."""
MISS_SLOPE, MISS_CURVE = 4, 12
"""The linear and the quadratic term of the price of a miss."""


class Relaxation(IntEnum):
    """The kinds of layer."""

    NONE = 0
    WIDTH = 1
    FLOOR = 2


def price_of(miss: Floats) -> Floats:
    """The price of missing a limit by a share of it. It rises steeply, so that near misses come first."""
    miss = miss.clip(0, WORST_MISS)
    return MISS_SLOPE * miss + MISS_CURVE * miss**2


class _RelaxedTile(AgentTile):
    """A tile with every floor open, at a cost that grows with how far it is past the body's limits."""

    def __init__(self, nav_tile: NavTile, query_filter: QueryFilter) -> None:
        self.nav_tile, self.tile, can = nav_tile, nav_tile.tile, query_filter.agent.can
        low = 1 - (self.tile.ceiling - self.tile.z) / can.stoop
        high = np.abs(self.tile.rises).max(0) / can.kerb - 1
        ladder = is_ladder(self.tile.rises.T, can.kerb) & ~self.tile.barred
        miss = np.max([low, high, BARRED_MISS * self.tile.barred, LADDER_MISS * ladder], axis=0)
        self.kind_of = np.arange(len(self.tile) + 1)
        self.costs = np.append(PENALTY * (RELAXED_RATE + price_of(miss)), np.inf)
        self.plain = np.isfinite(self.costs)
        self.field = nav_tile.clearance_field(self.plain[:-1], HIGHEST_OBSTACLE * self.tile.cell)


class RelaxedQuery(NavQuery):
    """The grid with no limit on headroom or slope, and with steps as high as any obstacle."""

    def agent_tile(self, square: Square) -> AgentTile:
        if square not in self._agent_tiles:
            self._agent_tiles[square] = _RelaxedTile(self.grid.nav_tile(square), self.filter)
        return self._agent_tiles[square]


@dataclass(frozen=True, eq=False)
class WallLinks(Columns):
    """Straight lines through walls: (n, 3) ends on the floor, the (n,) triangles to blame, and the prices."""

    starts: Floats
    ends: Floats
    struck: Ints
    prices: Floats


@dataclass(frozen=True, eq=False)
class EdgeOrigins(Columns):
    """For each edge, (n,): its layer, and its index among the off-mesh links and the wall links, or -1."""

    layers: Ints
    links: Ints
    walls: Ints


class RelaxedGraph(PatchGraph):
    """The layers' patches are numbered one after the other.

    With `far_fetched`, it also has the ledges, gaps and walls that are too much for a body of any size.
    """

    def __init__(
        self, query: NavQuery, relaxed: RelaxedQuery, squares: set[Square], stops: Floats, far_fetched: bool
    ) -> None:
        super().__init__(query, squares, stops)
        self.relaxed, nav_tiles = relaxed, [agent_tile.nav_tile for agent_tile in self.agent_tiles.values()]
        self.all_links = OffMeshLinks.joined(
            [self.links(), *(nav_tile.oversized_links for nav_tile in nav_tiles if far_fetched)]
        )
        self.walls = _wall_links(query, self.middles, WALL_DEPTHS + THICK_WALL_DEPTHS * far_fetched)
        floors = PatchGraph(relaxed, squares)
        self._edges, self.origins = self._layered(floors)
        self.middles = np.vstack([*[self.middles] * (len(WIDTH_PRICES) + 1), floors.middles])

    def edges(self) -> GraphEdges:
        """Those of all the layers, in the order of `origins`."""
        return self._edges

    def _layered(self, floors: PatchGraph) -> tuple[GraphEdges, EdgeOrigins]:
        count, links, walls, agent = len(self.middles), self.all_links, self.walls, self.query.agent
        leaps = links.entry, links.exit, self._link_costs(), links.room.min(1)
        own, anywhere = (
            GraphEdges.joined([graph.link_edges(*leaps), graph.walks()]) for graph in (self, floors)
        )
        through = self.link_edges(
            walls.starts, walls.ends, PENALTY * walls.prices, np.full(len(walls.prices), np.inf)
        )
        parts: list[tuple[GraphEdges, EdgeOrigins]] = []

        def add(layer: Relaxation, edges: GraphEdges, leaps: int = 0, walls: int = 0) -> None:
            """Edges of which the first `leaps` are the links, or the first `walls` the wall links."""
            index, kept = np.arange(len(edges.costs)), np.isfinite(edges.costs)
            numbers = (np.where(index < first, index, -1) for first in (leaps, walls))
            parts.append((edges[kept], EdgeOrigins(np.full(len(index), layer), *numbers)[kept]))

        add(Relaxation.NONE, replace(own, costs=self.fitting(own)), leaps=len(links))
        add(Relaxation.NONE, through, walls=len(walls.prices))
        misses, tight = 1 - own.widths / agent.min_radius, own.widths < agent.min_radius + self.query.cell
        for number, (most, price) in enumerate(WIDTH_PRICES, 1):
            rates = np.where(tight & (misses <= most), 0, np.inf)
            add(Relaxation.WIDTH, self._layer(own, self.middles, number * count, rates), leaps=len(links))
            add(Relaxation.WIDTH, self._transfers(np.arange(count) + number * count, price))
        first, beneath = (len(WIDTH_PRICES) + 1) * count, floors.patch_at(self.middles)
        rates = price_of(1 - anywhere.widths / agent.min_radius)
        add(Relaxation.FLOOR, self._layer(anywhere, floors.middles, first, rates), leaps=len(links))
        add(Relaxation.FLOOR, self._transfers(np.where(beneath < 0, NO_PATCH, beneath + first), MISS_PRICE))
        return GraphEdges.joined([edges for edges, _ in parts]), EdgeOrigins.joined(
            [each for _, each in parts]
        )

    def _link_costs(self) -> Floats:
        """A link that is too slight to be one, such as a drop from a kerb, stays out of the question."""
        query_filter, links = self.query.filter, self.all_links
        costs = query_filter.link_costs(links)
        misses = np.array([limit.miss for limit in query_filter.limits(links).values()])
        prices = np.where((misses > 0).any(0), MISS_PRICE + price_of(misses).sum(0), np.inf)
        return np.where(np.isfinite(costs) | query_filter.too_slight(links), costs, PENALTY * prices)

    def _layer(self, edges: GraphEdges, middles: Floats, first: int, rates: Floats) -> GraphEdges:
        """The links and joins again, with patches numbered from `first` on, at a price by the metre."""
        lengths = np.hypot(*(edges.gates - middles[edges.sources])[:, :2].T) + self.query.cell
        prices = (RELAXED_RATE + rates) * lengths
        prices[: len(self.all_links)] += MISS_PRICE  # so that none wins by clipping a corner
        targets = np.where(edges.targets < 0, edges.targets, edges.targets + first)
        return GraphEdges(
            edges.sources + first, targets, edges.costs + PENALTY * prices, edges.gates, edges.widths
        )

    def _transfers(self, twins: Ints, price: float) -> GraphEdges:
        """From each patch of the first layer to its twin in another, and back for nothing."""
        patches = np.flatnonzero(twins >= 0)
        costs = np.repeat([PENALTY * price, 1e-3], len(patches))
        ends, gates = (patches, twins[patches]), np.tile(self.middles[patches], (2, 1))
        return GraphEdges(
            np.concatenate(ends), np.concatenate(ends[::-1]), costs, gates, np.full(len(costs), np.inf)
        )


def _wall_links(query: NavQuery, middles: Floats, depths: tuple[float, ...]) -> WallLinks:
    """Through each face near a patch. The dearer face counts, so a door on a solid wall is no way."""
    world, cell = query.world, query.cell
    starts, faces, front = _faces_near(query, middles)
    ways = (faces - starts) / np.linalg.norm(faces - starts, axis=1, keepdims=True)
    ends = np.vstack([faces + ways * depth * cell for depth in depths])
    starts, front = np.tile(starts, (len(depths), 1)), np.tile(front, len(depths))
    landed = ~np.isnan(query.probe(ends).floor)
    starts, ends, front = starts[landed], ends[landed], front[landed]

    def prices(struck: Ints) -> Floats:
        return np.where(
            world.in_doors[struck], DOOR_PRICE, WALL_PRICE + world.spans[struck].clip(max=LARGEST_WALL)
        )

    back = _first_struck(query, ends, starts)[1]
    struck = np.where((back >= 0) & (prices(back) > prices(front)), back, front)
    return WallLinks(starts, ends, struck, prices(struck))


def _faces_near(query: NavQuery, middles: Floats) -> tuple[Floats, Floats, Ints]:
    """Pairs of a patch's middle and the foot of a face that it can walk up to, with that triangle.

    It looks towards the nearest wall and both ways along it, since a door may be at the end of a passage.
    """
    cell, probe = query.cell, query.probe(middles)
    reach = query.agent.min_radius + BLOCK * cell  # so that a patch with room for the body is within it
    near = np.isfinite(probe.wall[:, 0]) & (probe.clearance < reach) & (probe.clearance > 0)
    starts = middles[near]
    towards = np.column_stack([probe.wall[near] - starts[:, :2], np.zeros(len(starts))])
    towards /= np.linalg.norm(towards, axis=1, keepdims=True)
    ways = np.vstack([towards, np.cross(rot.Z, towards), np.cross(towards, rot.Z)])
    starts, reach = np.tile(starts, (3, 1)), reach + cell
    shares, struck = _first_struck(query, starts, starts + reach * ways)
    met = (struck >= 0) & (shares > 0)
    starts, ways, lengths, struck = starts[met], ways[met], reach * shares[met, None], struck[met]
    before = starts + ways * (lengths - WALL_SETBACK * cell).clip(min=0)
    kept = ~np.isnan(query.probe(before, query.agent.can.kerb).floor)
    return starts[kept], (starts + ways * lengths)[kept], struck[kept]


def _first_struck(query: NavQuery, starts: Floats, ends: Floats) -> tuple[Floats, Ints]:
    """What a body meets first along lines on the floor: the share of each line, and the triangle or -1."""
    lifts = WALL_RAYS[:, None, None] * query.agent.height * rot.Z
    shares, struck = query.world.surface.first_hits(starts + lifts, ends + lifts)
    return shares.min(0), struck[shares.argmin(0), np.arange(len(starts))]
