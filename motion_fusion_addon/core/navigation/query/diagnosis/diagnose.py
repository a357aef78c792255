"""Why there is no way: search again with the limits relaxed, and name the first that the best way passes."""

import math
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from ....math import rotations as rot
from ....math.arrays import Floats, Ints
from ....math.polylines import resampled
from ....model.abilities import MAX_SLOPE
from ....model.machine.default import default_machine
from ....model.modes import Mode
from ....progress import Job
from ...build.grid import Square
from ...build.heightfield import CORE
from ...build.links import LANDING
from ...build.patches import BLOCK
from ...build.world import MOST_TILES
from ..graph import NOT_LOADED, SparseGraph
from ..keep_out import KeepOutDiscs
from ..nav_query import NavQuery
from ..query_filter import TOLERANCE, QueryFilter
from ..refusal import NoRoute, named, place
from ..search import CoarsePath, SearchResult, explore, find_path
from ..snapping import enclosure
from . import causes
from .causes import Cause
from .measuring import GRAIN, GRID_ERROR, ground_under, overhead, slope_of
from .relaxed_graph import Relaxation, RelaxedGraph, RelaxedQuery

LOOK_AHEAD = 8.0
"""Cells; how far on from the first floor that can't be walked the cause is looked for."""
SPARE_TILES = 8
"""Of those that the failed search could have walked on into, as many are searched for a nearer miss."""
GATES_MEASURED = 4
"""Of the narrowest on a way, since the grid's narrowest need not be the set's."""
UPRIGHT = math.radians(89)
"""A steeper face is a wall, not a slope."""


def diagnose(
    query: NavQuery, failed: SearchResult, ends: Floats, who: str, what: tuple[str, str]
) -> Job[NoRoute]:
    """The refusal for a failed search between (2, 3) `ends`, which `what` names."""
    start, goal = ends
    free = NavQuery(query.world, QueryFilter(query.agent, default_machine()), over_things=True)
    cause = None
    if not failed.exhausted:
        cause = (yield from _missing_state(query, free, start, goal)) or (
            yield from _nearest_miss(free, _tiles_round(failed, goal), start, goal)
        )
    for point, name in zip(ends, what, strict=True):
        inside = enclosure(query, point)
        if inside and (cause is None or (cause.is_wall and cause.blocker == inside)):  # else it is a room
            message = f"{who}'s {name} at {place(point)} is inside {named(inside)}; move it out"
            return NoRoute(message, who, point, inside)
    cause = cause or _dead_end(query, failed, goal)
    if cause.blocker in map(query.world.name_of, ground_under(query, ends)):
        cause = replace(cause, blocker=None)  # to ignore that would take the floor away
    message = f"{who} can't reach its {what[1]} at {place(goal)}: the way ends at {place(cause.at)}"
    return NoRoute(f"{message}, where {cause.why}", who, cause.at, cause.blocker)


def _missing_state(query: NavQuery, free: NavQuery, start: Floats, goal: Floats) -> Job[Cause | None]:
    """The first thing on the way that the default machine would take, and that this one does not."""
    if free.filter == query.filter:
        return None
    way = yield from find_path(free, start, goal, KeepOutDiscs.sparing((), np.array([start])))
    if not isinstance(way, CoarsePath):
        return None
    for walk, traversal in zip(way.walks, [*way.traversals, None], strict=True):
        points = resampled(walk, query.cell / 2)
        probe = free.probe(points)
        for index in np.flatnonzero(~np.isnan(probe.floor) & np.isnan(query.probe(points).floor))[:1]:
            at = np.append(points[index, :2], probe.floor[index])
            if (headroom := probe.headroom[index]) < query.agent.can.upright:
                facts = f"{headroom:.2f} m of headroom under {named(_ceiling(query, at, headroom))}"
                return Cause(at, _needs(query, Mode.STOOP, facts))
            return Cause(at, _needs(query, Mode.STAIRS, "these steps"))
        if traversal and query.filter.link_states(traversal.link)[0] < 0:
            return Cause(traversal.start, _needs(query, traversal.manner.mode, traversal.manner.reason))
    return None


def _needs(query: NavQuery, mode: Mode, facts: str) -> str:
    if query.filter.machine.state_of(mode):
        return f"no transition leads to its {mode} state for {facts}; change the conditions in its tree"
    return f"it needs a {mode} state for {facts}; add one to its tree"


def _tiles_round(failed: SearchResult, goal: Floats) -> set[Square]:
    """The tiles of a failed search, and those nearest to the goal that it reached and did not enter."""
    edges = failed.edges
    gates = edges.gates[
        (edges.targets == NOT_LOADED) & np.isfinite(failed.costs[edges.sources] + edges.costs)
    ]
    squares = failed.graph.query.grid.squares(gates[np.linalg.norm(gates - goal, axis=1).argsort()])
    beyond = dict.fromkeys((x, y) for x, y in squares.tolist())
    return {*failed.graph.agent_tiles, *list(beyond)[:SPARE_TILES]}


def _nearest_miss(query: NavQuery, squares: set[Square], start: Floats, goal: Floats) -> Job[Cause | None]:
    """The first limit on the cheapest way through the relaxed graph, which starts with some tiles."""
    relaxed = RelaxedQuery(query.world, query.filter)
    yield from relaxed.loading(sorted(squares), to_search=True)
    for far_fetched in (False, True):
        graph_of = partial(
            RelaxedGraph, query, relaxed, stops=np.array([start, goal]), far_fetched=far_fetched
        )
        outcome = yield from explore(query, start, goal, graph_of, squares, thorough=False)
        if outcome.path is not None and isinstance(outcome.graph, RelaxedGraph):
            cause = _first_cause(outcome.graph, outcome.path)
            return cause if cause and not cause.may_be_aside else _beside(outcome.graph, start, goal) or cause
    return None


def _beside(graph: RelaxedGraph, start: Floats, goal: Floats) -> Cause | None:
    """The bottleneck on the floors that it can stand on, as beside the short inner ends of spiral steps."""
    edges, origins = graph.edges(), graph.origins
    leaps = np.flatnonzero(origins.links >= 0)
    shut = (origins.layers == Relaxation.FLOOR) | (origins.walls >= 0)
    shut[leaps] |= ~graph.query.filter.able(graph.all_links)[origins.links[leaps]]
    network = SparseGraph(
        len(graph.middles), edges.sources, edges.targets, np.where(shut, np.inf, edges.costs)
    )
    _, places = network.search(*graph.patch_at(np.array([start, goal])))
    return None if places is None else _first_cause(graph, network.edges_along(places))


def _first_cause(graph: RelaxedGraph, path: Ints) -> Cause | None:
    """Go along a path, run by run of like edges, until one of them accounts for the refusal."""
    query, origins, edges = graph.query, graph.origins, graph.edges()

    def origin(edge: int) -> tuple[int, int, int]:
        return origins.layers[edge], origins.links[edge], origins.walls[edge]

    runs = [(key, np.array(list(members))) for key, members in groupby(path.tolist(), origin)]
    for index, ((layer, link, wall), run) in enumerate(runs):
        cause, before_wall = None, any(key[2] >= 0 for key, _ in runs[index + 1 : index + 2])
        if wall >= 0:
            cause = causes.wall(
                query, graph.walls.starts[wall], graph.walls.ends[wall], graph.walls.struck[wall]
            )
        elif link >= 0:
            cause = causes.failed_link(query, graph.all_links[np.array([link])])
        elif layer == Relaxation.FLOOR:
            corners = np.stack([edges.gates[run], graph.middles[edges.targets[run]]], axis=1).reshape(-1, 3)
            cause = _closed_floor(graph, np.vstack([graph.middles[edges.sources[run[0]]], corners]))
        narrow = run[edges.widths[run] < query.agent.min_radius - TOLERANCE]
        if not cause and layer != Relaxation.NONE and len(narrow) and not before_wall:
            spots = _tight_spots(graph, narrow[edges.widths[narrow].argsort()[:GATES_MEASURED]])
            spots = np.vstack([spots, graph.all_links.entry[link : link + 1]])
            cause = causes.narrow_passage(query, spots, edges.widths[narrow].min())
        if cause:
            return cause
    return None


def _tight_spots(graph: RelaxedGraph, chosen: Ints) -> Floats:
    """The gates of some edges, and the place nearest to a wall on the way to each, as between thin jambs."""
    edges = graph.edges()
    lines = np.linspace(edges.gates[chosen], graph.middles[edges.sources[chosen]], 2 * BLOCK, axis=1)
    probe = graph.query.probe(lines.reshape(-1, 3))
    lines[..., 2] = probe.floor.reshape(len(chosen), -1)
    clearance = np.where(probe.clearance > 0, probe.clearance, np.inf).reshape(len(chosen), -1)
    tightest = lines[np.arange(len(chosen)), clearance.argmin(1)]
    return np.vstack([edges.gates[chosen], tightest[~np.isnan(tightest[:, 2])]])


def _closed_floor(graph: RelaxedGraph, line: Floats) -> Cause | None:
    """Why the body can't follow an (n, 3) polyline over the floors of the relaxed grid."""
    query, cell = graph.query, graph.query.cell
    points = resampled(line, 2 * GRAIN * cell)
    probe = graph.relaxed.probe(points)
    points[:, 2] = probe.floor
    points, headroom = points[~np.isnan(probe.floor)], probe.headroom[~np.isnan(probe.floor)]
    steps = np.abs(np.diff(points[:, 2], prepend=points[0, 2])) > query.agent.can.kerb
    closed = np.isnan(query.probe(points, cell / 2).floor) | steps
    ahead, done = round(LOOK_AHEAD / (2 * GRAIN)), 0
    for first in np.flatnonzero(closed):
        if first < done:
            continue
        near, done = slice(max(first - ahead // 4, 0), first + ahead), first + ahead // 2
        lowest = near.start + headroom[near].argmin()
        if headroom[lowest] < query.agent.can.stoop + cell / 50:
            name = _ceiling(query, points[lowest], headroom[lowest])
            return causes.low_ceiling(
                query, points[first], name, min(headroom[lowest], query.agent.can.stoop)
            )
        cause = _link_at(graph, points[near], points[first]) or causes.rough_ground(query, points[near])
        if cause:
            return cause
    return causes.narrow_strip(query, points[closed][closed.sum() // 2]) if closed.any() else None


def _link_at(graph: RelaxedGraph, line: Floats, at: Floats) -> Cause | None:
    """What is wrong with the link that runs as a short line does from a point on it, if there is one."""
    links, cell = graph.all_links, graph.query.cell
    gaps = np.hypot(*(links.near - at)[:, :2].T)
    alike = (links.way @ (line[-1] - line[0]) > 0) & (np.abs(links.entry[:, 2] - line[0, 2]) < cell)
    found = np.flatnonzero(alike & (gaps < LANDING * cell) & ~graph.query.filter.too_slight(links))
    return causes.failed_link(graph.query, links[found[[gaps[found].argmin()]]]) if len(found) else None


def _ceiling(query: NavQuery, at: Floats, headroom: float) -> str | None:
    """The object that is lowest over the cell that a point on the floor lies in."""
    at, reach = at + headroom / 2 * rot.Z, GRID_ERROR * query.cell
    ways = reach * np.array([(1, 0, 0), (0, 1, 0), (0.7, 0.7, 0), (0.7, -0.7, 0)])
    found = (overhead(query, at - way, at + way, headroom / 2 + reach) for way in ways)
    return min(found, key=lambda each: each[0])[1]


def _dead_end(query: NavQuery, failed: SearchResult, goal: Floats) -> Cause:
    reached = failed.graph.middles[np.isfinite(failed.costs)]
    at = reached[np.linalg.norm(reached - goal, axis=1).argmin()]
    if failed.exhausted:
        area = math.floor(MOST_TILES * (CORE * query.cell) ** 2)
        return Cause(at, f"the search reached its limit of {area:,} m²; add waypoints along the way")
    way = (goal - at) * (1, 1, 0) / max(np.hypot(*(goal - at)[:2]), 1e-6)
    shins = at + query.agent.can.kerb * rot.Z
    struck = query.world.surface.first_hits(shins, shins + LOOK_AHEAD * query.cell * way)[1]
    if MAX_SLOPE < slope_of(query, struck[None])[0] < UPRIGHT:
        return causes.steep_ground(query, at, int(struck))
    return Cause(at, "no floor that it can walk on leads any nearer; add a way, or move the goal")
