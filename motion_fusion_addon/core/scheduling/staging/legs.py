"""A character's tasks as they are staged, and the legs, from one stand to the next, that they are made of."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...math.arrays import Floats, Point, point_of
from ...model.segment import Segment, Trajectory
from ...model.shot import Character
from ...model.task import Task
from ...progress import Job
from ...tasks.cues import TaskKey
from .course import Course
from .route_cache import SAME_PLACE, Disc, PathRequest, RouteCache

_IN_STRIDE = math.cos(math.radians(15))
"""The least cosine between the ways in which one who is in mid-stride would set off, and now does."""


@dataclass(frozen=True, eq=False)
class StagedTask:
    """One character's part in a task, with its place settled and its time still open.

    Attributes:
        task: Its own, as listed. `act` is what it does: the same, or the task that it joins.
        party: The tasks of all who take part, the act first.
        what: For messages: "its goal".
        time: When the act has to start, by the first of the party's tasks that says so.
    """

    key: TaskKey
    task: Task
    act: Task
    party: tuple[TaskKey, ...]
    what: str
    time: float | None
    segment: Segment


@dataclass(frozen=True)
class Destination:
    """The stand at the end of a leg.

    Attributes:
        what: For messages: "its goal".
        due: When the animator wants the character there, or for a shared task wants it to happen.
        pause: Seconds for which its state machine has it stand there.
        shared: Others come here for the same task.
    """

    what: str
    due: float | None = None
    pause: float = 0.0
    face: Point | None = None
    shared: bool = False


@dataclass(frozen=True, eq=False)
class Leg:
    """From one stand to the next.

    Attributes:
        index: Its place in the character's itinerary.
        barred: Resources that are not for this character.
        speed: The speed that it keeps unless it is due somewhere.
        fixed: It is not the planner's to change: the character stays where it is, or follows `script`.
        deadline: When it has to have ended, for a later task to keep its time.
        not_before: The time before which it does not set off.
        entry_speed: In m/s, if it begins in mid-stride. It can't wait then.
    """

    character: Character
    index: int
    staged: StagedTask
    destination: Destination
    request: PathRequest
    course: Course
    barred: tuple[Disc, ...]
    speed: float
    fixed: bool = False
    script: Trajectory | None = None
    deadline: float | None = None
    not_before: float = 0.0
    entry_speed: float = 0.0

    @property
    def key(self) -> tuple[str, int]:
        return self.character.name, self.index

    @property
    def leaves(self) -> bool:
        """Whether the character may leave the place where it stands."""
        return not self.fixed or self.script is not None

    @property
    def end_facing(self) -> float | None:
        """The way it turns to face at the end, if any."""
        return bearing(self.course.points[-1], self.destination.face)


def bearing(origin: Point | Floats, point: Point | Floats | None) -> float | None:
    """Radians from +X; None if there is no point, or if it lies straight above or below."""
    if point is None:
        return None
    x, y, _ = np.subtract(point, origin)
    return math.atan2(y, x) if math.hypot(x, y) > SAME_PLACE else None


def rerouted(leg: Leg, request: PathRequest, routes: RouteCache) -> Job[Leg | None]:
    """The leg by another request between the same ends, if there is a way."""
    course = None if leg.fixed else (yield from routes.detour(leg.character, request, leg.course))
    if course is None or (
        leg.entry_speed and math.cos(course.heading[0] - leg.course.heading[0]) < _IN_STRIDE
    ):
        return None
    return replace(leg, request=request, course=course)


def via_passed(leg: Leg, along: float) -> int:
    """How many of a leg's via points lie before a distance along it."""
    course = leg.course
    return sum(
        course.along[np.linalg.norm(course.points - at, axis=1).argmin()] < along for at in leg.request.via
    )


def split(leg: Leg, along: float, at: Point, destination: Destination, routes: RouteCache) -> Job[list[Leg]]:
    """A leg as two, with a stand at a point that lies this distance along it."""
    request, passed = leg.request, via_passed(leg, along)
    before, after = (None, None) if request.curve is None else cut_curve(request.curve, at)
    to = replace(request, end=at, via=request.via[:passed], curve=before)
    course = yield from routes.course(leg.character, to)
    first = replace(leg, destination=destination, request=to, course=course, deadline=None)
    on = replace(
        request, start=point_of(course.points[-1]), via=request.via[passed:], curve=after, placed=False
    )
    course = yield from routes.course(leg.character, on)
    return [first, replace(leg, request=on, course=course, entry_speed=0.0)]


def cut_curve(curve: tuple[Point, ...], at: Point) -> tuple[tuple[Point, ...], tuple[Point, ...]]:
    """The parts of a curve before the place on it that is nearest to a point, and from there on."""
    nearest = int(np.linalg.norm(np.subtract(curve, at), axis=1).argmin()) if curve else 0
    return curve[:nearest], curve[nearest:]
