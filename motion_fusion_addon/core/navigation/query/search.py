"""Path search: Dijkstra's over a graph that is grown, tile by tile, only where a better path may lie."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...math.arrays import Floats, Ints
from ...math.polylines import length_of, resampled
from ...progress import Job
from ..build.grid import Square
from ..build.heightfield import CORE
from ..build.links import WIDEST_GAP
from ..build.world import MOST_TILES
from .graph import NOT_LOADED, GraphEdges, PatchGraph, SparseGraph
from .keep_out import KeepOutDiscs
from .nav_query import NavQuery
from .path.link_traversal import LinkTraversal, traversal_of

GOOD_ENOUGH = 0.95
"""A tile is left unbuilt unless a way through it could cost less than this share of the best so far."""
OPEN_GATE = 4.0
"""Cells; with this much room at a join, the line between the two patches' middles is clear."""
WORTH_LOADING = 1.25
"""Times the least estimate of a path's cost; tiles up to that and a tile's width are built together."""


@dataclass(frozen=True, eq=False)
class SearchResult:
    """A search's last graph and what was found in it.

    Attributes:
        costs: (patches,), of reaching each from the start.
        path: The edges from the start to the goal; None if there is no way.
        exhausted: True if the search stopped at the limit on its area.
    """

    graph: PatchGraph
    edges: GraphEdges
    costs: Floats
    path: Ints | None
    exhausted: bool


@dataclass(frozen=True, eq=False)
class CoarsePath:
    """An unsmoothed path: polylines on the floor, with one link traversal between each two."""

    walks: list[Floats]
    traversals: list[LinkTraversal]

    @property
    def length(self) -> float:
        """In the ground plan."""
        return length_of(np.vstack(self.walks))


def find_path(
    query: NavQuery, start: Floats, goal: Floats, discs: KeepOutDiscs
) -> Job[CoarsePath | SearchResult]:
    """The way from patch to patch, or the search that failed to find one."""
    graph_of = partial(PatchGraph, query, stops=np.array([start, goal]))
    outcome = yield from explore(query, start, goal, graph_of, discs=discs)
    return outcome if outcome.path is None else _trace(outcome, outcome.path, start, goal)


def explore(
    query: NavQuery,
    start: Floats,
    goal: Floats,
    graph_of: Callable[[set[Square]], PatchGraph],
    known: Collection[Square] = (),
    discs: KeepOutDiscs | None = None,
    thorough: bool = True,
) -> Job[SearchResult]:
    """Search the `known` tiles and those along the straight line, and add any that may hold a better way.

    If it is not `thorough`, it takes the best way within the first tiles that hold any.
    """
    width = CORE * query.cell
    wanted = query.squares_along(resampled(np.array([start, goal]), width / 8), width / 8)
    squares = set(known)
    while True:
        yield from query.loading(wanted, to_search=True)
        squares.update(wanted)
        graph = graph_of(squares)
        edges, (first, last) = graph.edges(), graph.patch_at(np.array([start, goal]))
        if discs is not None and len(discs.radii):
            ends = np.where(edges.targets[:, None] < 0, edges.gates, graph.middles[edges.targets.clip(min=0)])
            spared = (edges.sources == first) | (edges.targets == last)
            edges.costs[discs.cut(graph.middles[edges.sources], ends) & ~spared] = np.inf
        network = SparseGraph(len(graph.middles), edges.sources, edges.targets, edges.costs)
        costs, places = network.search(first, last)
        path = None if places is None else network.edges_along(places)
        wanted = _promising(query, edges, costs, goal, costs[last])
        if wanted and path is None:
            near_goal = query.squares_along(graph.middles[network.leading_to(last)], WIDEST_GAP * query.cell)
            unseen = [square for square in near_goal if square not in squares]
            wanted = sorted({*wanted, *unseen[:4]}) if unseen else []
        if not wanted or (path is not None and not thorough):
            return SearchResult(graph, edges, costs, path, exhausted=False)
        if len(squares) + len(wanted) > MOST_TILES:
            return SearchResult(graph, edges, costs, path, exhausted=path is None)


def reachable(query: NavQuery, start: Floats) -> Floats:
    """(n, 3), the cells that have room for the body and can be got to within the tiles built so far."""
    graph = PatchGraph(query, set(query.grid.nav_tiles), start[None])
    edges, (first,) = graph.edges(), graph.patch_at(start[None])
    costs, _ = SparseGraph(len(graph.middles), edges.sources, edges.targets, edges.costs).search(first, first)
    roomy = query.agent.min_radius - query.cell / 2
    cells = np.vstack(
        [
            agent_tile.tile.centres[agent_tile.tile.in_core & (agent_tile.field.clearance[:-1] >= roomy)]
            for agent_tile in graph.agent_tiles.values()
        ]
    )
    return cells[np.append(np.isfinite(costs), False)[graph.patch_at(cells)]]


def _promising(query: NavQuery, edges: GraphEdges, costs: Floats, goal: Floats, best: float) -> list[Square]:
    """The tiles beyond the graph's border through which the goal might be reached most cheaply."""
    border = np.flatnonzero((edges.targets == NOT_LOADED) & np.isfinite(edges.costs))
    rate = query.filter.machine.least_cost
    estimates = costs[edges.sources[border]] + rate * np.hypot(*(edges.gates[border] - goal)[:, :2].T)
    least = estimates.min(initial=np.inf)
    bound = min(GOOD_ENOUGH * best, WORTH_LOADING * least + CORE * query.cell)
    return query.squares_along(edges.gates[border[estimates < bound]], 0.0)


def _trace(outcome: SearchResult, path: Ints, start: Floats, goal: Floats) -> CoarsePath:
    graph, edges = outcome.graph, outcome.edges
    links = graph.links()
    usable = np.isfinite(edges.costs[: len(links)])
    walks, taken = [[start, *graph.middles[edges.sources[path[:1]]]]], []
    for edge in path:
        if edge < len(links):
            taken.append(traversal_of(graph.query, links, edge, usable))
            walks[-1].append(links.entry[edge])
            walks.append([links.exit[edge]])
        elif edges.widths[edge] < OPEN_GATE * graph.query.cell:
            walks[-1].append(edges.gates[edge])
        walks[-1].append(graph.middles[edges.targets[edge]])
    walks[-1].append(goal)
    return CoarsePath([np.array(walk) for walk in walks], taken)
