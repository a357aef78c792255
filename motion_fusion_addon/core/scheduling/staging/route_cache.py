"""Path requests, and a cache of the courses that answer them."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Point, point_of
from ...math.curves import ramp
from ...memo import Memo
from ...model.modes import Mode
from ...model.options import Planner
from ...model.route import Manner, Route, Span
from ...model.settings import Affects, cache_key
from ...model.shot import Character
from ...navigation.build.world import World
from ...navigation.query.refusal import NoRoute
from ...navigation.query.router import Router
from ...progress import Job
from .course import Course, course_of
from .sidestepping import sidled

SAME_PLACE = 1e-3
"""m. Points that are closer together count as one."""
_JOINS_WITHIN = 0.8
"""m in which a course from a place with too little room joins the route from the nearest with enough."""
Disc = tuple[Point, float]
"""A keep-out zone for a route's centre line: its centre, and its radius in metres."""


@dataclass(frozen=True)
class PathRequest:
    """A pathfinding query: the ends, waypoints, keep-out discs, and any curve that the animator drew.

    Attributes:
        placed: A task has left the character at `start`, so the course begins just there, room or not.
        drawn: False if the curve is only a guideline.
        wide: Its bends are for a row of walkers.
    """

    start: Point
    end: Point
    via: tuple[Point, ...] = ()
    avoid: tuple[Disc, ...] = ()
    curve: tuple[Point, ...] | None = None
    placed: bool = False
    drawn: bool = True
    wide: bool = False

    def avoiding(self, *discs: Disc) -> "PathRequest":
        """The same request with more keep-out discs."""
        return replace(self, avoid=tuple(dict.fromkeys((*self.avoid, *discs))))

    def through_first(self, point: Point) -> "PathRequest":
        """The same request with a point to pass before all others."""
        return (
            replace(self, curve=(point, *self.curve)) if self.curve else replace(self, via=(point, *self.via))
        )


class RouteCache:
    """Holds each character's router, and caches courses by request and by the settings that affect routes."""

    def __init__(self, world: World, planner: Planner, memo: Memo) -> None:
        self.world, self.planner, self.memo = world, planner, memo
        self._routers: dict[Hashable, Router] = {}
        self._keys: dict[Character, str] = {}

    def router(self, character: Character) -> Router:
        key = character.name, character.speed, character.carry, character.machine
        if key not in self._routers:
            self._routers[key] = Router(self.world, character, self.planner)
        return self._routers[key]

    def course(self, character: Character, request: PathRequest) -> Job[Course]:
        """The course for a request. Equal queries give the same object, so later caches can key on it."""
        key = ("course", self._key(character), request)
        return self.memo.recalling(key, lambda: self._routed(character, request))

    def halfway(self, character: Character, places: Sequence[Point]) -> Point:
        """The mean of some places or, if that is closed, the middle of its way from the first to the last."""

        def found() -> Point:
            router, mean = self.router(character), np.mean(places, axis=0)
            with suppress(MotionFusionError):
                router.route(places[0], mean)
                return point_of(mean)
            try:
                route = router.route(places[0], places[-1])
            except MotionFusionError:
                raise MotionFusionError(
                    f"{character.name} finds no way to those whom it is to meet: open one, or give the task "
                    "a place."
                ) from None
            return point_of(route.points[route.along.searchsorted(route.along[-1] / 2)])

        return self.memo.recall(("halfway", self._key(character), *places), found)

    def stay(self, character: Character, at: Point) -> Course:
        """The course of one who stays where a task has left it, which may be too near a seat to stand."""

        def still() -> Course:
            points, spans = np.array([at, at]), (Span(Manner(Mode.IDLE), 0.0, 0.0),)
            probe = self.router(character).probe(points)
            room = np.maximum(np.column_stack([probe.clearance] * 2), character.body.radius)
            headroom = np.where(probe.headroom > character.body.height, probe.headroom, np.inf)
            return course_of(Route(points, np.zeros(2), headroom, room, spans))

        return self.memo.recall(("stay", self.world, character.body.radius, at), still)

    def detour(self, character: Character, request: PathRequest, course: Course) -> Job[Course | None]:
        """An alternative to `course` with the same ends, or None. A drawn curve admits no waypoints."""
        if request.curve is not None and request.via:
            return None
        try:
            other = yield from self.course(character, request)
        except NoRoute:
            return None
        return other if np.abs(other.points[[0, -1]] - course.points[[0, -1]]).max() <= SAME_PLACE else None

    def _key(self, character: Character) -> Hashable:
        if character not in self._keys:
            self._keys[character] = cache_key(character, Affects.ROUTES)
        return self.world, self.planner, self._keys[character]

    def _routed(self, character: Character, request: PathRequest) -> Job[Course]:
        router = self.router(character)
        if request.curve is not None:
            curve = np.array([request.start, *request.curve, request.end])
            route = router.follow(curve, request.avoid, request.drawn)
        else:
            route = yield from router.routing(
                request.start, request.end, request.via, request.avoid, request.wide
            )
        if request.placed and route.along[-1]:
            eased = ramp(route.along, min(_JOINS_WITHIN, route.along[-1]), 0)
            route = replace(route, points=route.points + np.outer(eased, request.start - route.points[0]))
        return sidled(course_of(route), character.body)
