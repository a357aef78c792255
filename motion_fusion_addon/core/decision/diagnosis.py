"""Why there is no way: search again as if each hindrance could be paid for, and name the first."""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..lines import resampled
from ..machine.default import default_machine
from ..modes import Mode
from ..motion.abilities import MAX_SLOPE
from ..progress import Job
from ..world.crossings import KINDS, UP, Crossings
from ..world.tile import CORE
from ..world.world import DOOR, MOST_TILES
from .discs import Discs
from .graph import Edges, Graph
from .refusal import NoRoute, named, place
from .rules import TOLERANCE, Rules, measures
from .search import Outcome, Way, explore, find_way
from .snap import enclosure
from .terrain import Terrain

HINDRANCE = 200.0
"""In metres of walking, so that no hindrance is blamed while there is a way round it."""
RAYS = np.array([0.15, 0.4, 0.68])
"""As shares of its height, where a wall is felt for."""
THICKNESSES = (4.5, 8.0)
"""Cells; how far behind a wall's face the floor is looked for."""

SLOPE_RUN = 6.0

Finding = tuple[Floats, str, str | None]
"""Where the way ends, why, and the object to blame."""


def diagnose(
    terrain: Terrain, failed: Outcome, ends: Floats, who: str, what: tuple[str, str]
) -> Job[NoRoute]:
    """The refusal for a failed search between (2, 3) `ends`, which `what` names."""
    start, goal = ends
    finding = None
    if not failed.exhausted:
        finding = (yield from _missing_state(terrain, start, goal)) or (
            yield from _hindrance(terrain, start, goal)
        )
    for point, name in zip(ends, what, strict=True):
        inside = enclosure(terrain, point)
        if inside and (finding is None or finding[2] == inside):  # else it is a room, with another way out
            message = f"{who}'s {name} at {place(point)} is inside {named(inside)}; move it out"
            return NoRoute(message, who, point, inside)
    at, why, blocker = finding or _dead_end(terrain, failed, goal)
    message = f"{who} can't reach its {what[1]} at {place(goal)}: the way ends at {place(at)}, where {why}"
    return NoRoute(message, who, at, blocker)


def _missing_state(terrain: Terrain, start: Floats, goal: Floats) -> Job[Finding | None]:
    """The first thing on the way that the default machine would take, and that this one does not."""
    free = Terrain(terrain.world, Rules(terrain.gauge, default_machine()))
    if free.rules == terrain.rules:
        return None
    way = yield from find_way(free, start, goal, Discs.sparing((), np.array([start])))
    if not isinstance(way, Way):
        return None
    for walk, hurdle in zip(way.walks, [*way.hurdles, None], strict=True):
        points = resampled(walk, terrain.cell / 2)
        probe = free.probe(points)
        for index in np.flatnonzero(~np.isnan(probe.floor) & np.isnan(terrain.probe(points).floor))[:1]:
            if (headroom := probe.headroom[index]) < terrain.gauge.can.upright:
                return points[index], _needs(terrain, Mode.STOOP, f"{headroom:.2f} m of headroom"), None
            return points[index], _needs(terrain, Mode.STAIRS, "these steps"), None
        if hurdle and terrain.rules.crossing_states(hurdle.crossing)[0] < 0:
            return hurdle.start, _needs(terrain, hurdle.manner.mode, hurdle.manner.reason), None
    return None


def _needs(terrain: Terrain, mode: Mode, facts: str) -> str:
    if terrain.rules.machine.state_of(mode):
        return f"no transition leads to its {mode} state for {facts}; change the conditions in its tree"
    return f"it needs a {mode} state for {facts}; add one to its tree"


def _hindrance(terrain: Terrain, start: Floats, goal: Floats) -> Job[Finding | None]:
    def edges_of(graph: Graph) -> Edges:
        crossings, breaches = graph.crossings(), _Breaches(graph)
        costs = terrain.rules.crossing_costs(crossings)
        height, length, rise = measures(crossings)
        costs = np.where(np.isfinite(costs), costs, HINDRANCE * (1 + height + length + np.abs(rise)))
        links = graph.links(
            np.vstack([crossings.entry, breaches.starts]),
            np.vstack([crossings.exit, breaches.ends]),
            np.append(costs, breaches.costs),
            np.append(crossings.room.min(1), np.full(len(breaches.costs), np.inf)),
        )
        edges = Edges.joined([links, graph.walks()])
        edges.costs[:] += 2 * HINDRANCE * ~np.isfinite(graph.fitting(edges))
        return edges

    outcome = yield from explore(terrain, start, goal, edges_of, thorough=False)
    if outcome.path is None:
        return None
    graph, edges = outcome.graph, outcome.edges
    crossings, breaches = graph.crossings(), _Breaches(graph)
    for edge in outcome.path[edges.costs[outcome.path] >= HINDRANCE][:1]:
        if len(crossings) <= edge < len(crossings) + len(breaches.costs):
            return breaches.finding(edge - len(crossings))
        if edge < len(crossings):
            return _too_much(terrain, crossings[np.array([edge])])
        need = 2 * terrain.gauge.squeeze
        return edges.gates[edge], f"the way is narrower than the {need:.2f} m that it needs; widen it", None
    return None


def _too_much(terrain: Terrain, crossing: Crossings) -> Finding:
    can, mode = terrain.gauge.can, KINDS[crossing.kinds[0]]
    height, length, rise = (float(measure[0]) for measure in measures(crossing))
    limits = {
        Mode.STEP_OVER: [
            ("an obstacle is {:.2f} m high; it steps over {:.2f} m", height, can.step_over_height),
            ("an obstacle is {:.2f} m deep; it steps over {:.2f} m", length, can.step_over_depth),
        ],
        Mode.CLIMB: [("a ledge is {:.2f} m high; it climbs {:.2f} m", rise, can.climb)],
        Mode.DROP: [("the floor falls {:.2f} m; it drops {:.2f} m", -rise, can.drop)],
        Mode.JUMP: [
            ("a gap is {:.2f} m wide; it jumps {:.2f} m", length, can.jump),
            (
                "the sides of a gap differ by {:.2f} m in height; it jumps with {:.2f} m",
                abs(rise),
                can.jump_rise,
            ),
        ],
    }[mode]
    past = [text.format(value, most) + " at most" for text, value, most in limits if value > most + TOLERANCE]
    if mode is Mode.CLIMB and not terrain.gauge.hands_free:
        past.append("it would have to climb, which it can't while it carries something")
    past.append(f"it has too little room to {mode.replace('_', ' ')}")
    return crossing.entry[0], f"{past[0]}. Change the set there, or move the goal", None


class _Breaches:
    """Ways straight through the walls next to a graph's patches; a door's is the cheapest."""

    def __init__(self, graph: Graph) -> None:
        self.terrain = terrain = graph.terrain
        probe = terrain.probe(graph.middles)
        near = np.isfinite(probe.wall[:, 0]) & (probe.clearance < terrain.gauge.berth)
        starts, gaps = graph.middles[near], probe.clearance[near, None]
        ways = np.column_stack([probe.wall[near] - starts[:, :2], np.zeros(len(starts))]) / gaps.clip(1e-6)
        ends = np.vstack([starts + ways * (gaps + depth * terrain.cell) for depth in THICKNESSES])
        starts = np.tile(starts, (len(THICKNESSES), 1))
        lifts = RAYS[:, None, None] * terrain.gauge.height * UP
        shares, struck = terrain.world.surface.first_hits(starts + lifts, ends + lifts)
        hit = np.isfinite(shares).any(0)
        self.starts, self.ends, self.shares = starts[hit], ends[hit], shares[:, hit]
        self.struck: Ints = struck[:, hit][self.shares.argmin(0), np.arange(hit.sum())]
        doors = np.array([bool(DOOR.search(terrain.world.name_of(each) or "")) for each in self.struck], bool)
        self.costs = HINDRANCE * np.where(doors, 1, 4 + terrain.world.spans[self.struck].clip(max=20))

    def finding(self, index: int) -> Finding:
        terrain, start = self.terrain, self.starts[index]
        name = terrain.world.name_of(self.struck[index])
        under = np.linspace(start, self.ends[index], 40) + terrain.cell * UP
        headroom = terrain.world.surface.ceiling_over(under).min() - start[2]
        if np.isinf(self.shares[0, index]) and headroom < terrain.gauge.can.stoop:
            why = (
                f"{named(name)} leaves {headroom:.2f} m of headroom; it needs {terrain.gauge.can.stoop:.2f} m"
            )
            return start, why, name
        return start, f"{named(name)} is in the way; open or move it, or have it ignored", name


def _dead_end(terrain: Terrain, failed: Outcome, goal: Floats) -> Finding:
    reached = failed.graph.middles[np.isfinite(failed.costs)]
    at = reached[np.linalg.norm(reached - goal, axis=1).argmin()]
    if failed.exhausted:
        area = math.floor(MOST_TILES * (CORE * terrain.cell) ** 2)
        return at, f"the search reached its limit of {area:,} m²; add waypoints along the way", None
    floor = terrain.world.surface.floor_under(_feelers(terrain, at, goal))
    if np.isfinite(floor).all():
        slope = math.atan(abs(floor[-1] - floor[0]) / (SLOPE_RUN * terrain.cell))
        if slope > MAX_SLOPE:
            return at, f"the ground is too steep, at {math.degrees(slope):.0f}°; add a ramp or stairs", None
    return at, "no floor that it can walk on leads any nearer; add a way, or move the goal", None


def _feelers(terrain: Terrain, at: Floats, goal: Floats) -> Floats:
    """Two points, a little way on towards the goal and further, high enough to be over a steep bank."""
    way = (goal - at) * (1, 1, 0) / max(np.hypot(*(goal - at)[:2]), 1e-6)
    return at + np.array([[1], [2]]) * SLOPE_RUN * terrain.cell * way + 1.5 * terrain.gauge.height * UP
