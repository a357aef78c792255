"""The search graph: the patches of some tiles and their off-mesh links, and Dijkstra's search over it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ...geometry.grid_arrays import by_square, least_of_each
from ...math.arrays import Bools, Columns, Floats, Ints
from ...model.modes import Mode
from ..build.grid import Square
from ..build.links import LANDING, LINK_MODES, OffMeshLinks
from .nav_query import NOWHERE, NavQuery
from .query_filter import TOLERANCE

NO_PATCH, NOT_LOADED = -1, -2
AWKWARD = 5.0
"""Times its height, the way that is added to a link for each end on stairs or under a low ceiling."""
OFF_CENTRE = 0.7
"""Cells; links lie some way apart, so the best may be this far from the middle of a passage."""
LEVEL_RADIUS = 1.5
"""Cells; an end of a link with less plain floor round it is awkward."""
WAY_ROUND = 15.0
"""Metres; it walks up to this much further rather than cross a lone thing."""
APPROACH_COST = 0.5
"""Per metre from an end of a link to its patch's middle."""


@dataclass(frozen=True, eq=False)
class GraphEdges(Columns):
    """One-way edges between patches, each (n,) but for `gates`.

    Attributes:
        targets: `NOT_LOADED` where it leaves the graph's tiles.
        gates: (n, 3), the point at which it enters the target.
        widths: Half the width there.
    """

    sources: Ints
    targets: Ints
    costs: Floats
    gates: Floats
    widths: Floats


class PatchGraph:
    """The patches of some tiles, numbered in the order of the squares so that results are repeatable.

    The body fits at the `stops` (n, 3), though the middles of their cells may have less room.
    """

    def __init__(self, query: NavQuery, squares: set[Square], stops: Floats = NOWHERE) -> None:
        self.query, self._stops = query, stops
        self.agent_tiles = {square: query.agent_tile(square) for square in sorted(squares)}
        self._patches = [agent_tile.field.patches for agent_tile in self.agent_tiles.values()]
        counts = [len(patches.middles) for patches in self._patches]
        self._first = dict(zip(self.agent_tiles, np.cumsum([0, *counts[:-1]]), strict=True))
        self.middles = np.concatenate([patches.middles for patches in self._patches])

    def patch_at(self, points: Floats) -> Ints:
        """The patch that each of (n, 3) points is in, `NO_PATCH` or `NOT_LOADED`."""
        found = np.full(len(points), NOT_LOADED)
        for square, asked in by_square(self.query.grid.squares(points)):
            if square in self.agent_tiles:
                field = self.agent_tiles[square].field
                stands, floors = self.query.floors(field, points[asked])
                local = field.patches.of_floor[floors]
                found[asked] = NO_PATCH
                found[asked[stands]] = np.where(local < 0, NO_PATCH, local + self._first[square])
        return found

    def edges(self) -> GraphEdges:
        """The links and then the joins, at infinite cost where the character can't take them."""
        links = self.links()
        costs = self.query.filter.link_costs(links) if len(links) else np.zeros(0)
        costs += WAY_ROUND * self._over_things(links, np.isfinite(costs))
        linked = self.link_edges(links.entry, links.exit, costs, links.room.min(1))
        edges = GraphEdges.joined([linked, self.walks()])
        edges.costs[:] = self.fitting(edges)
        return edges

    def _over_things(self, links: OffMeshLinks, usable: Bools) -> Bools:
        """Which of the usable links step over, or on, a lone thing."""
        found = usable & (links.kinds == LINK_MODES.index(Mode.STEP_OVER))
        if not found.any():
            return found
        middles = (links.near[found] + links.far[found]) / 2
        loaded = self.patch_at(middles) != NOT_LOADED
        loaded[loaded] = self.query.on_things(middles[loaded])
        found[found] = loaded
        return found

    def walks(self) -> GraphEdges:
        """The joins between patches, whether the body fits through them or not."""
        parts = [
            GraphEdges(
                patches.sources + first,
                np.where(patches.targets < 0, NOT_LOADED, patches.targets + first),
                patches.widths,
                patches.gates,
                patches.widths,
            )
            for patches, first in zip(self._patches, self._first.values(), strict=True)
        ]
        sources, targets, _, gates, widths = vars(GraphEdges.joined(parts)).values()
        targets[targets < 0] = self.patch_at(gates[targets < 0])
        rates = np.concatenate([agent_tile.patch_costs for agent_tile in self.agent_tiles.values()])
        known = np.where(targets < 0, sources, targets)
        lengths = np.hypot(*(self.middles.take(known, axis=0) - self.middles.take(sources, axis=0))[:, :2].T)
        costs = (lengths + 1e-3) * ((rates[sources] + rates[known]) / 2 + self.query.clearance_cost(widths))
        return GraphEdges(sources, targets, costs, gates, widths)

    def links(self) -> OffMeshLinks:
        """The off-mesh links that start in the graph's tiles."""
        return OffMeshLinks.joined([agent_tile.nav_tile.links for agent_tile in self.agent_tiles.values()])

    def link_edges(self, entries: Floats, exits: Floats, costs: Floats, room: Floats) -> GraphEdges:
        """Edges between (n, 3) points on the floor. One that starts in no patch costs infinitely much."""
        taken = np.flatnonzero(np.isfinite(costs))
        sources, targets = np.zeros(len(costs), np.int64), np.full(len(costs), NO_PATCH)
        widths, totals = np.zeros(len(costs)), np.full(len(costs), np.inf)
        if not len(taken):
            return GraphEdges(sources, targets, totals, exits, widths)
        sources[taken], targets[taken] = self.patch_at(entries[taken]), self.patch_at(exits[taken])
        taken = taken[(sources[taken] >= 0) & (targets[taken] != NO_PATCH)]
        widths[taken], totals[taken] = self.query.probe(entries[taken]).clearance, costs[taken]
        inside = taken[targets[taken] >= 0]
        widths[inside] = np.minimum(widths[inside], self.query.probe(exits[inside]).clearance)
        for ends, patches in ((entries, sources), (exits, targets)):
            totals[inside] += APPROACH_COST * np.hypot(
                *(ends[inside] - self.middles[patches[inside]])[:, :2].T
            )
            level = self.query.probe(ends[inside], plain_only=True).clearance
            totals[inside] += AWKWARD * self.query.agent.height * (level < LEVEL_RADIUS * self.query.cell)
        hemmed_in = widths < (LANDING - OFF_CENTRE) * self.query.cell  # by more than the link's own edge
        totals += self.query.clearance_cost(np.where(hemmed_in, np.minimum(widths, room), room))
        return GraphEdges(sources.clip(min=0), targets, totals, exits, widths + OFF_CENTRE * self.query.cell)

    def fitting(self, edges: GraphEdges) -> Floats:
        """The edges' costs, infinite where too narrow. At a stop's patch, its own cell is wide enough."""
        needed = self.query.agent.min_radius - TOLERANCE
        fits = edges.widths >= needed
        for square, asked in by_square(self.query.grid.squares(self._stops)):
            field = self.agent_tiles[square].field
            for floor in self.query.floors(field, self._stops[asked])[1]:
                if (room := field.clearance[floor]) < needed and field.patches.of_floor[floor] >= 0:
                    patch = field.patches.of_floor[floor] + self._first[square]
                    fits |= ((edges.sources == patch) | (edges.targets == patch)) & (edges.widths >= room)
        return np.where(fits, edges.costs, np.inf)


class SparseGraph:
    """A sparse adjacency matrix with the cheapest edge between each two nodes, for Dijkstra's search."""

    def __init__(self, count: int, sources: Ints, targets: Ints, costs: Floats) -> None:
        usable = np.flatnonzero((targets >= 0) & np.isfinite(costs))
        keys = sources[usable].astype(np.int64) * count + targets[usable]
        best = least_of_each(keys, costs[usable])
        self._count, self._keys, self._edges = count, keys[best], usable[best]
        rows = np.searchsorted(sources[self._edges], np.arange(count + 1)).astype(np.int32)
        self.matrix = csr_array(
            (costs[self._edges], targets[self._edges].astype(np.int32), rows), (count, count)
        )

    def search(self, start: int, goal: int) -> tuple[Floats, Ints | None]:
        """The least cost of reaching every place, and the places on the way to the goal, if there is one."""
        costs, before = dijkstra(self.matrix, indices=start, return_predecessors=True)
        if not np.isfinite(costs[goal]):
            return costs, None
        places = [goal]
        while places[-1] != start:
            places.append(before[places[-1]])
        return costs, np.array(places[::-1], np.int64)

    def edges_along(self, places: Ints) -> Ints:
        """The edge from each place to the next, as an index into those that it was made from."""
        return self._edges[np.searchsorted(self._keys, places[:-1] * self._count + places[1:])]

    def leading_to(self, goal: int) -> Ints:
        """The places from which the goal can be reached."""
        return np.flatnonzero(np.isfinite(dijkstra(self.matrix.T, indices=goal, unweighted=True)))
