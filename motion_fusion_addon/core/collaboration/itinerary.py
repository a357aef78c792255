"""Each character's way from its start to its goal, cut into stages at the places where it has to stand."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Point, point_of
from ..decision.refusal import NoRoute
from ..errors import MotionFusionError
from ..motion.abilities import abilities_of
from ..progress import Job, Progress, part
from ..shot import Character, Meeting, Resource, Shot
from .course import Course
from .cruise import carry_state
from .meetings import Venue, describe, venue_of
from .roads import Disc, Roads, Trip

SPEED_SPREAD = 0.04
"""By how much natural speeds differ either way, so that no two keep in step."""
_APPROACH = 1.5
"""m before a meeting at which the side that each comes from is taken."""
_CURVE_GAP = 0.9
"""m round a meeting in which an animator's curve gives way to the stands."""


@dataclass(frozen=True)
class Call:
    """A place at which a character stands, and why.

    Attributes:
        what: For messages: "its goal".
        due: When it has to be there.
        meeting: An index into the shot's meetings, in order.
        partner: Where the other one stands at that meeting.
    """

    at: Point
    what: str
    due: float | None = None
    wait: float = 0.0
    face: Point | None = None
    meeting: int | None = None
    partner: Disc | None = None


@dataclass(frozen=True, eq=False)
class Stage:
    """From one stand to the next.

    Attributes:
        index: Its place in the character's itinerary; `final` is set on the last.
        barred: Resources that are not for this character.
        speed: The speed that it keeps unless it is due somewhere.
        not_before: The time before which it does not set off.
    """

    character: Character
    index: int
    final: bool
    call: Call
    trip: Trip
    course: Course
    barred: tuple[Disc, ...]
    speed: float
    not_before: float = 0.0

    @property
    def key(self) -> tuple[str, int]:
        return self.character.name, self.index

    @property
    def end_facing(self) -> float | None:
        """The way it turns to face at the end, if any."""
        if self.call.face is None:
            return None
        x, y, _ = np.subtract(self.call.face, self.course.points[-1])
        return math.atan2(y, x) if math.hypot(x, y) > 1e-3 else None


@dataclass(frozen=True, eq=False)
class Itineraries:
    """Everyone's stages by name, and the meetings in order."""

    stages: dict[str, list[Stage]]
    venues: list[Venue]


def itineraries_of(shot: Shot, meetings: list[Meeting], roads: Roads) -> Job[Itineraries]:
    """Route everyone, by way of their waypoints, stops and meetings."""
    cast = {character.name: character for character in shot.characters}
    places = {name: _places(character, meetings) for name, character in cast.items()}
    venues = []
    for index, meeting in enumerate(meetings):
        pair, coming_from = [cast[name] for name in meeting.characters], []
        for character in pair:
            coming_from.append(
                (yield from part(_approach(character, places[character.name], index, roads), 0, 0))
            )
        venues.append(venue_of(meeting, pair, np.array(coming_from), roads))
    stages = {}
    for done, (name, character) in enumerate(cast.items()):
        yield Progress(f"Routing {name}", share := done / len(cast))
        calls = [_at_venue(place, character, cast, venues) for place in places[name]]
        stages[name] = yield from part(_stages(character, calls, shot, roads), share, share)
    return Itineraries(stages, venues)


def points_visited(character: Character, meetings: list[Meeting]) -> list[Point]:
    """The waypoints and meeting places that a character passes, in order, and last its goal."""
    return _points(_places(character, meetings))


def closed_to(character: Character, resources: Iterable[Resource]) -> dict[Resource, Disc]:
    """The resources that are kept for others, each with the disc that its routes stay out of."""
    closed = (each for each in resources if each.only and character.name not in each.only)
    return {each: (each.at, each.radius + character.body.radius) for each in closed}


def _points(places: list[Point | Call]) -> list[Point]:
    return [place.at if isinstance(place, Call) else place for place in places]


def rerouted(stage: Stage, trip: Trip, roads: Roads) -> Job[Stage | None]:
    """The stage by another trip between the same ends, if there is a way. A drawn one takes no waypoints."""
    if trip.curve is not None and trip.via:
        return None
    try:
        course = yield from roads.course(stage.character, trip)
    except NoRoute:
        return None
    same_ends = np.allclose(course.points[[0, -1]], stage.course.points[[0, -1]], rtol=0, atol=1e-3)
    return replace(stage, trip=trip, course=course) if same_ends else None


def split(stage: Stage, along: float, call: Call, roads: Roads) -> Job[list[Stage]]:
    """A stage as two, with a call at this distance along it."""
    trip, course = stage.trip, stage.course
    passed = sum(course.along[np.linalg.norm(course.points - at, axis=1).argmin()] < along for at in trip.via)
    curves = (
        [None, None] if trip.curve is None else _cut(np.array(trip.curve), [trip.start, call.at, trip.end])
    )
    to = replace(trip, end=call.at, via=trip.via[:passed], curve=curves[0])
    first = replace(
        stage, final=False, call=call, trip=to, course=(yield from roads.course(stage.character, to))
    )
    on = replace(trip, start=point_of(first.course.points[-1]), via=trip.via[passed:], curve=curves[1])
    return [first, replace(stage, trip=on, course=(yield from roads.course(stage.character, on)))]


def _places(character: Character, meetings: list[Meeting]) -> list[Point | Call]:
    """The waypoints and calls after the start, with each meeting where it lengthens the way least."""
    stops = list(character.stops)
    places: list[Point | Call] = []
    for point in character.via:
        places.append(point)
        if stops and stops[0].at == point:
            stop = stops.pop(0)
            places[-1] = Call(point, f"waypoint {len(places)}", stop.time, stop.wait)
    places += [Call(stop.at, "its stop", stop.time, stop.wait) for stop in stops]
    places.append(Call(character.goal, "its goal", character.arrive, face=character.face))
    earliest = 0
    for index, meeting in enumerate(meetings):
        if character.name in meeting.characters:
            earliest = _slot(character, places, meeting, earliest) + 1
            places.insert(earliest - 1, Call(meeting.at, describe(meeting), meeting.time, meeting=index))
    return places


def _slot(character: Character, places: list[Point | Call], meeting: Meeting, earliest: int) -> int:
    points = np.array([character.start, *_points(places)])
    away = np.linalg.norm(points - meeting.at, axis=1)
    extra = away[:-1] + away[1:] - np.linalg.norm(np.diff(points, axis=0), axis=1)
    latest = len(places) - 1
    for slot, place in enumerate(places[:-1]):
        if meeting.time is not None and isinstance(place, Call) and place.due is not None:
            earliest = max(earliest, slot + 1) if place.due <= meeting.time else earliest
            latest = min(latest, slot) if place.due > meeting.time else latest
    return earliest + int(extra[earliest : max(latest, earliest) + 1].argmin())


def _approach(character: Character, places: list[Point | Call], meeting: int, roads: Roads) -> Job[Floats]:
    """A point that a character passes shortly before a meeting."""
    slot = next(i for i, place in enumerate(places) if isinstance(place, Call) and place.meeting == meeting)
    points = [character.start, *_points(places)]
    start, end = points[slot : slot + 2]
    curve = _cut(character.curve, [start, end])[0] if character.curve is not None else None
    course = yield from roads.course(character, Trip(start, end, curve=curve))
    return course.at(course.points, course.along[-1:] - _APPROACH)[0]


def _at_venue(
    place: Point | Call, character: Character, cast: dict[str, Character], venues: list[Venue]
) -> Point | Call:
    if not isinstance(place, Call) or place.meeting is None:
        return place
    venue = venues[place.meeting]
    side = venue.meeting.characters.index(character.name)
    mine, theirs = venue.stands[side], venue.stands[1 - side]
    passing = character.body.radius + cast[venue.meeting.characters[1 - side]].body.radius + 0.08
    return replace(
        place, at=mine, face=theirs, partner=(theirs, min(passing, math.dist(mine, theirs) - 0.12))
    )


def _stages(character: Character, places: list[Point | Call], shot: Shot, roads: Roads) -> Job[list[Stage]]:
    closed = closed_to(character, shot.resources)
    barred = tuple(closed.values())
    spread = character.random(shot.seed, "speed").uniform(-SPEED_SPREAD, SPEED_SPREAD)
    speed = character.speed or abilities_of(character.body).walk * (1 + spread)
    if character.carry:
        speed = carry_state(character).limit(speed)
    slots = [slot for slot, place in enumerate(places) if isinstance(place, Call)]
    calls = [place for place in places if isinstance(place, Call)]
    curves = (
        None if character.curve is None else _cut(character.curve, [character.start, *(c.at for c in calls)])
    )
    stages: list[Stage] = []
    start, left = character.start, None
    for index, (call, (before, slot)) in enumerate(zip(calls, pairwise([-1, *slots]), strict=True)):
        via = tuple(place for place in places[before + 1 : slot] if not isinstance(place, Call))
        partners = tuple(disc for disc in (left, call.partner) if disc)
        trip = Trip(start, call.at, via, barred)
        if curves is not None:
            trip = Trip(start, call.at, (), barred, _clear_of(curves[index], partners))
        course = yield from _course(character, trip, closed, roads)
        stage = Stage(character, index, index == len(calls) - 1, call, trip, course, barred, speed)
        if any(np.linalg.norm(course.points - centre, axis=1).min() < radius for centre, radius in partners):
            stage = (yield from rerouted(stage, trip.avoiding(*partners), roads)) or stage
        stages.append(stage)
        start, left = point_of(stage.course.points[-1]), call.partner
    return stages


def _course(character: Character, trip: Trip, closed: Iterable[Resource], roads: Roads) -> Job[Course]:
    try:
        return (yield from roads.course(character, trip))
    except NoRoute:
        if not trip.avoid:
            raise
    course = yield from roads.course(character, replace(trip, avoid=()))
    blocker = min(
        closed, key=lambda each: np.linalg.norm(course.points - each.at, axis=1).min() - each.radius
    )
    raise MotionFusionError(
        f"{character.name} has no way but through '{blocker.name}', which is only for "
        f"{', '.join(blocker.only)}: add {character.name} to those, or open another way."
    )


def _cut(curve: Floats, points: list[Point]) -> list[tuple[Point, ...]]:
    """The parts of a curve between the places on it that are nearest to each point in turn."""
    cuts = [0]
    for point in points[1:-1]:
        cuts.append(cuts[-1] + int(np.linalg.norm(curve[cuts[-1] :] - point, axis=1).argmin()))
    return [tuple(map(point_of, curve[first:end])) for first, end in pairwise([*cuts, len(curve)])]


def _clear_of(curve: tuple[Point, ...], partners: tuple[Disc, ...]) -> tuple[Point, ...]:
    return tuple(point for point in curve if all(math.dist(point, at) > _CURVE_GAP for at, _ in partners))
