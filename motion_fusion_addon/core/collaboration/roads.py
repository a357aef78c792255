"""Each character's router, with the courses that it has found remembered."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Point
from ..decision.router import Router
from ..progress import Job
from ..shot import Character, Planner
from ..world.world import World
from .course import Course, course_of
from .memory import Memory

Disc = tuple[Point, float]
"""A centre and a radius that a route's centre line stays out of."""


@dataclass(frozen=True)
class Trip:
    """What a route is asked for. `curve` is the animator's own line between the two ends."""

    start: Point
    end: Point
    via: tuple[Point, ...] = ()
    avoid: tuple[Disc, ...] = ()
    curve: tuple[Point, ...] | None = None

    def avoiding(self, *discs: Disc) -> "Trip":
        """The same trip, out of more discs."""
        return replace(self, avoid=tuple(dict.fromkeys((*self.avoid, *discs))))


class Roads:
    """The way to the decision layer."""

    def __init__(self, world: World, planner: Planner, memory: Memory) -> None:
        self.world, self.planner, self.memory = world, planner, memory
        self._routers: dict[str, Router] = {}

    def router(self, character: Character) -> Router:
        if character.name not in self._routers:
            self._routers[character.name] = Router(self.world, character, self.planner)
        return self._routers[character.name]

    def course(self, character: Character, trip: Trip) -> Job[Course]:
        """The same object for as long as neither the character's build nor its trip changes."""
        key = ("course", self.planner, _build_of(character), trip)
        return self.memory.recalling(key, lambda: self._routed(character, trip))

    def _routed(self, character: Character, trip: Trip) -> Job[Course]:
        router = self.router(character)
        if trip.curve is not None:
            return course_of(router.follow(np.array([trip.start, *trip.curve, trip.end]), trip.avoid))
        return course_of((yield from router.routing(trip.start, trip.end, trip.via, trip.avoid)))


def _build_of(character: Character) -> Hashable:
    """Everything about a character, its errands aside, that routing and pacing depend on."""
    body, prop = character.body, character.carry
    measures = (body.height, body.offsets.tobytes(), body.radii.tobytes(), body.tip.tobytes())
    return character.name, measures, character.machine, character.speed, prop and (prop.size, prop.mass)
