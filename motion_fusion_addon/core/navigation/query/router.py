"""The entry point of path finding: routes for one character."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Point
from ...math.polylines import length_of, resampled
from ...model.machine.knowledge import routing_machine
from ...model.options import Planner
from ...model.report import Problem
from ...model.route import Route
from ...model.shot import Character
from ...progress import Job, drain
from ..build.heightfield import CORE
from ..build.world import World
from .agent import agent_params_of
from .curve_following import strays, waypoints_on
from .diagnosis.diagnose import diagnose
from .graph import WAY_ROUND
from .keep_out import KeepOutDiscs
from .nav_query import REACH, FloorSamples, NavQuery
from .path.assembly import assemble_path
from .path.sampling import FLOOR_LIFT, survey
from .path.shortening import shortened, straight
from .path.smoothing import SmoothingParams
from .query_filter import QueryFilter
from .refusal import NoRoute, place
from .search import CoarsePath, SearchResult, find_path, reachable
from .snapping import FURTHEST_OUT, snap
from .wavefront import wavefront

Place = Point | Floats

LONGEST_PATH = 15_000
"""Cells from one waypoint to the next, as the crow flies: 1.5 km."""
VIA_MISS = 0.3
"""Metres; a point that had to be moved further is reported."""
BEND_SECONDS = 0.55
"""Seconds; a free bend has about the radius that the character covers in this time."""
SHARP_TURN = np.radians(60)
"""Real walkers turn by 55°, 95° and 145° with radii of about 1.1, 0.4 and 0.2 m, which this gives roughly."""


@dataclass(frozen=True, eq=False)
class Walkable:
    """The cells that a character can stand on: (n, 3) centres, and their size."""

    centres: Floats
    cell: float


class Router:
    """Plans routes for one character. It is cheap to make, since the world keeps the grid.

    Every call that plans raises `NoRoute` if it can't.
    """

    def __init__(self, world: World, character: Character, planner: Planner = "shortest") -> None:
        self.who, self.planner, self._start = character.name, planner, character.start
        load = character.carry.mass if character.carry else 0.0
        machine = routing_machine(character.machine, character.body, character.speed, load)
        self.query = NavQuery(world, QueryFilter(agent_params_of(character), machine))
        agent = self.query.agent
        self._style = SmoothingParams(
            BEND_SECONDS * max(character.speed or 0.0, agent.can.walk), agent.wall_clearance, SHARP_TURN
        )

    def route(
        self, start: Place, goal: Place, via: Sequence[Place] = (), avoid: Sequence[tuple[Place, float]] = ()
    ) -> Route:
        """The route through `via` in order, with its centre line outside each (centre, radius) to `avoid`."""
        return drain(self.routing(start, goal, via, avoid))

    def routing(
        self,
        start: Place,
        goal: Place,
        via: Sequence[Place] = (),
        avoid: Sequence[tuple[Place, float]] = (),
        wide: bool = False,
    ) -> Job[Route]:
        """As `route`, pausing for each tile. `wide` bends leave room for those who walk abreast."""
        names = ["start", *(f"waypoint {number + 1}" for number in range(len(via))), "goal"]
        asked = np.array([start, *via, goal], float)
        stops = np.array([self.snap(point, name) for point, name in zip(asked, names, strict=True)])
        route = yield from self._through(
            self.query.treading(stops),
            stops,
            names,
            KeepOutDiscs.sparing(avoid, stops),
            replace(self._style, sharp_turn=np.pi) if wide else self._style,
            self.planner,
        )
        moved = np.hypot(*(stops - asked)[:, :2].T)
        problems = [
            Problem(
                f"{self.who}'s {names[i]} has no room, and was moved {moved[i]:.2f} m to {place(stops[i])}",
                self.who,
            )
            for i in np.flatnonzero(moved > VIA_MISS)
        ]
        return replace(route, problems=(*problems, *route.problems))

    def follow(self, curve: Floats, avoid: Sequence[tuple[Place, float]] = (), drawn: bool = True) -> Route:
        """The route along an animator's curve, given as (n, 3) points between a start and a goal.

        It finds its own way to the curve and from it, and leaves it only to get past something. That is a
        problem if the curve was `drawn`.
        """
        curve = np.asarray(curve, float)
        start, goal = self.snap(curve[0]), self.snap(curve[-1], "goal")
        if drawn:
            query = self._over(np.vstack([start, resampled(curve[1:-1], self.query.cell), goal]))
        else:
            query = self.query.treading(np.vstack([start, curve, goal]))
        via = waypoints_on(query, curve[1:-1], np.array([start, goal]), avoid)
        stops, names = np.vstack([start, via, goal]), ["start", *["curve"] * len(via), "goal"]
        style = replace(self._style, wall_clearance=self.query.agent.radius, sharp_turn=np.pi)
        route = drain(
            self._through(query, stops, names, KeepOutDiscs.sparing(avoid, stops), style, "shortest")
        )
        strayed = strays(route, curve[1:-1], self.who) if drawn and not avoid else []
        return replace(route, problems=(*strayed, *route.problems))

    def snap(self, point: Place, what: str = "start") -> Floats:
        """(3,), the nearest place where it can stand. `what` names the point in a refusal."""
        spot = np.array(point, float)
        spot = snap(self._over(spot[None]), spot, self.who, what)
        floor = self.query.world.surface.floor_under(spot + FLOOR_LIFT * self.query.cell * rot.Z)
        return np.append(spot[:2], floor if floor > spot[2] - self.query.agent.can.kerb else spot[2])

    def probe(self, points: Floats) -> FloorSamples:
        """The floor, clearance and headroom at (n, 3) points that are about on the floor."""
        points = np.asarray(points, float)
        return self.query.treading(points).probe(points)

    def walkable(self) -> Walkable:
        """Where it can get to from its start, within the tiles that routes have needed so far."""
        start = self.snap(self._start)
        return Walkable(reachable(self.query.treading(start[None]), start), self.query.cell)

    def _through(
        self,
        query: NavQuery,
        stops: Floats,
        names: list[str],
        discs: KeepOutDiscs,
        style: SmoothingParams,
        planner: Planner,
    ) -> Job[Route]:
        ways, problems = [], []
        for index, what in enumerate(pairwise(names)):
            query, way = yield from self._way(query, stops[index : index + 2], what, discs)
            if planner == "wavefront" and not len(discs.radii):
                path = "walks on one floor only" if way.traversals else wavefront(query, way.walks[0])
                if isinstance(path, str):
                    message = (
                        f"The wavefront planner {path}; {self.who} takes the shortest route to its {what[1]}"
                    )
                    problems.append(Problem(message, self.who))
                else:
                    way = CoarsePath([path], [])
            ways.append(way)
        route = survey(query, assemble_path(query, ways, style, discs), self.who)
        return replace(route, problems=(*problems, *route.problems))

    def _way(
        self, query: NavQuery, ends: Floats, what: tuple[str, str], discs: KeepOutDiscs
    ) -> Job[tuple[NavQuery, CoarsePath]]:
        """The way between two stops, and the query that it needs: one `over_things` if it can't go round."""
        start, goal = ends
        if (apart := length_of(ends)) > (most := LONGEST_PATH * query.cell):
            message = (
                f"{self.who}'s {what[1]} is {apart:,.0f} m from its {what[0]}; the limit is {most:,.0f} m"
            )
            raise NoRoute(message, self.who, start)
        found = yield from _search(query, ends, discs)
        if len(discs.radii) and not isinstance(found, CoarsePath):
            needed, _ = yield from self._way(query, ends, what, KeepOutDiscs.sparing((), ends))
            if needed is not query:
                return (yield from self._way(needed, ends, what, discs))
            raise NoRoute(
                f"{self.who} can't reach its {what[1]} at {place(goal)}: every way is taken", self.who, start
            )
        length = found.length if isinstance(found, CoarsePath) else np.inf
        if length > apart + WAY_ROUND and query.closes_things:
            over = NavQuery(query.world, query.filter, query.trodden, over_things=True)
            other = yield from _search(over, ends, discs)
            if np.isinf(length) or (isinstance(other, CoarsePath) and length > other.length + WAY_ROUND):
                query, found = over, other
        if isinstance(found, CoarsePath):
            return query, found
        raise (yield from diagnose(query, found, ends, self.who, what))

    def _over(self, points: Floats) -> NavQuery:
        """The query for points that are meant to be put on a floor, which may be a lone thing's top."""
        tops, reach = points.copy(), REACH * self.query.cell
        if (np.abs(points) < FURTHEST_OUT).all():
            tops[:, 2] = self.query.world.surface.floor_under(points + reach * rot.Z, points[:, 2] - reach)
            return self.query.treading(tops[np.isfinite(tops[:, 2])])
        return self.query


def _search(query: NavQuery, ends: Floats, discs: KeepOutDiscs) -> Job[CoarsePath | SearchResult]:
    """The shortened way between two stops, or the search that failed to find one."""
    start, goal = ends
    yield from query.loading(query.squares_along(resampled(ends, CORE * query.cell / 8), 0.0))
    if (line := straight(query, start, goal, discs)) is not None:
        return CoarsePath([line], [])
    found = yield from find_path(query, start, goal, discs)
    if isinstance(found, CoarsePath):
        return CoarsePath([shortened(query, walk, discs) for walk in found.walks], found.traversals)
    return found
