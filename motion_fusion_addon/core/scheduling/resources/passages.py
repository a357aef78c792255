"""Bottlenecks that admit a single file: finding them on the routes, and the order of their queues."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from ...math.arrays import Bools, Floats, Point, point_of
from ...math.curves import runs
from ...model.modes import LEAPS, Mode
from ...model.schedule import Passage
from ...model.shot import Resource
from ..planning_pass import PlanningPass
from ..staging.legs import Leg
from ..timing.solo_planner import Move

SINGLE_FILE = 5.0
"""Body radii. Between walls or edges that are closer together, two can't pass each other at ease."""
LONGEST_FILE = 10
"""The most characters that pass in one direction while others wait on the far side."""
HEADWAY, CHANGE_OVER = 0.95, 1.6
"""s between two entries in one direction, and from an exit to the next entry from the far side."""
_KINDS = {
    Mode.JUMP: "gap",
    Mode.CLIMB: "ledge",
    Mode.DROP: "ledge",
    Mode.STEP_OVER: "sill",
    Mode.STAIRS: "stairs",
}
_SAME_BOTTLENECK = 0.9
"""m. Narrow parts of two routes whose centres are this close are one bottleneck."""
_LONGEST_DOOR = 2.6
"""m. A longer bottleneck is reported as a passage."""
_CORNER, _TURNED_BACK = 0.4, -0.85
"""m before and after a narrow place, and the cosine of the turn between them that makes it a dead end."""
_LEAST_RADIUS = 0.3
"""m. The smallest radius of a bottleneck."""


@dataclass(frozen=True, eq=False)
class Use:
    """One leg's passage through a bottleneck: entry and exit in seconds, and its unit direction (2,)."""

    leg: Leg
    enters: float
    leaves: float
    direction: Floats


@dataclass
class Bottleneck:
    """A place for one at a time, and its uses. If the user `marked` it, each waits until it is empty."""

    name: str
    at: Point
    radius: float
    marked: bool = False
    uses: list[Use] = field(default_factory=list)

    def add(self, use: Use) -> None:
        """Add a use, merging it with the last if the same leg carries on after a short wider part."""
        last = self.uses[-1] if self.uses else None
        if (
            last
            and last.leg is use.leg
            and use.enters < last.leaves + CHANGE_OVER
            and use.direction @ last.direction > 0
        ):
            self.uses[-1] = replace(last, leaves=use.leaves)
        else:
            self.uses.append(use)

    def passage(self) -> Passage:
        """The bottleneck as it is reported, with its users in order."""
        uses = sorted(self.uses, key=lambda use: use.enters + use.leaves)
        return Passage(self.name, self.at, self.radius, tuple(use.leg.character.name for use in uses))


def narrow_at(leg: Leg, along: Floats) -> Bools:
    """Whether the route is too narrow for two at each distance along a leg."""
    return _narrow(leg)[leg.course.route.sample_at(along)]


def bottlenecks_of(
    planning_pass: PlanningPass, marked: tuple[Resource, ...], until: float | None = None
) -> list[Bottleneck]:
    """The marked resources, then the narrow places on the routes, with their uses up to `until` seconds."""
    found = [Bottleneck(each.name, each.at, each.radius, marked=True) for each in marked]
    counts = Counter[str]()
    for move in planning_pass.every_move():
        route, stretch = move.leg.course.route, move.stretch
        for zone in found[: len(marked)]:
            inside = np.linalg.norm(stretch.position - zone.at, axis=1) < zone.radius
            zone.uses += [_use(move, start, end - 1) for start, end in runs(inside)]
        for start, end in runs(_narrow(move.leg)):
            low, high = route.along[start], route.along[end - 1]
            inward, outward = move.leg.course.at(
                move.leg.course.heading, np.array([low - _CORNER, high + _CORNER])
            )
            if math.cos(outward - inward) < _TURNED_BACK and _kind(move.leg, low, high) == "door":
                continue  # a corner that it turns round in
            at, radius = point_of(route.points[(start + end) // 2]), max(float(high - low) / 2, _LEAST_RADIUS)
            same = (p for p in found if math.dist(p.at, at) < _SAME_BOTTLENECK + abs(p.radius - radius))
            if (place := next(same, None)) is None:
                counts[kind := _kind(move.leg, low, high)] += 1
                found.append(place := Bottleneck(f"{kind} {counts[kind]}", at, radius))
            if not place.marked:
                rows = np.searchsorted(stretch.along[:-1], [low + 1e-6, high - 1e-6])
                place.add(_use(move, *rows))
    for place in found:
        place.uses = [use for use in place.uses if until is None or use.enters < until]
    return [place for place in found if place.marked or place.uses]


def grants_of(place: Bottleneck) -> list[tuple[Use, float]]:
    """The queue: each use with its entry time, by priority, then batched by direction, then by arrival."""
    pending = sorted(place.uses, key=lambda use: (use.enters, use.leg.character.id))
    grants: list[tuple[Use, float]] = []
    file = 0
    while pending:
        first = pending[0]
        rivalry = _entry(first, grants, place) + first.leaves - first.enters + CHANGE_OVER
        rivals = [use for use in pending if use.enters <= rivalry]
        top = max(use.leg.character.priority for use in rivals)
        rivals = [use for use in rivals if use.leg.character.priority == top]
        if grants:
            last, entered = grants[-1]
            following = [
                use
                for use in rivals
                if use.direction @ last.direction > 0 and use.enters < entered + 2 * HEADWAY
            ]
            opposed = [use for use in rivals if use.direction @ last.direction <= 0]
            rivals = (following if file < LONGEST_FILE else opposed) or rivals
        chosen = rivals[0]
        file = file + 1 if grants and chosen.direction @ grants[-1][0].direction > 0 else 1
        grants.append((chosen, _entry(chosen, grants, place)))
        pending.remove(chosen)
    return grants


def _entry(use: Use, grants: list[tuple[Use, float]], place: Bottleneck) -> float:
    """The earliest time in seconds at which a use may enter, after those already granted."""
    if not grants:
        return use.enters
    last, entered = grants[-1]
    follows = use.direction @ last.direction > 0 and not place.marked
    return max(use.enters, entered + (HEADWAY if follows else last.leaves - last.enters + CHANGE_OVER))


def _narrow(leg: Leg) -> Bools:
    """(route samples,), whether the route is too narrow for two, or crosses an obstacle."""
    route = leg.course.route
    narrow = route.room.sum(axis=1) < SINGLE_FILE * leg.character.body.radius
    for span in route.spans:
        if span.manner.mode in LEAPS or span.manner.mode is Mode.STEP_OVER:
            narrow |= (route.along >= span.start) & (route.along <= span.end)
    return narrow & (route.along[-1] > 0)


def _kind(leg: Leg, low: float, high: float) -> str:
    """The report's word for the bottleneck between two distances along a leg."""
    modes = {span.manner.mode for span in leg.course.route.spans if span.start < high and span.end > low}
    plain = "door" if high - low < _LONGEST_DOOR else "passage"
    return next((kind for mode, kind in _KINDS.items() if mode in modes), plain)


def _use(move: Move, first: int, last: int) -> Use:
    stretch = move.stretch
    facing = stretch.facing[(first + last) // 2]
    enters, leaves = ((stretch.first + row) / stretch.fps for row in (first, last))
    return Use(move.leg, float(enters), float(leaves), np.array([np.cos(facing), np.sin(facing)]))
