"""Goals, waypoints, stops, meetings and own keys, as the tasks that they stand for.

Only here is an order guessed: a stop or a meeting that is given none goes where it lengthens the way least.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..math.arrays import Point, point_of
from ..model.modes import Mode
from ..model.segment import RAISING_SECONDS
from ..model.shot import Character
from ..model.target import Target
from ..model.task import TO_THE_GOAL, Errand, Task
from ..skeleton.joints import ANKLES
from ..skeleton.motion import Motion
from .go import Go
from .greeting import Greeting
from .handshake import Handshake
from .join import Join
from .take_over import TakeOver
from .wait import Wait
from .wave import Wave

GREETINGS: dict[Mode, type[Greeting]] = {kind.mode: kind for kind in (Handshake, Wave)}


@dataclass(frozen=True)
class Waypoint:
    """A place to pass. With a `time` to be there, or seconds to `wait` there, it is a stop."""

    at: Point
    time: float | None = None
    wait: float = 0.0

    @property
    def is_stop(self) -> bool:
        return self.time is not None or self.wait > 0


@dataclass(frozen=True)
class Meeting:
    """Two characters, by name, shake hands or wave at a place. At `time` their hands are up."""

    characters: tuple[str, str]
    at: Point
    action: Mode = Mode.HANDSHAKE
    time: float | None = None


def compile_tasks(
    listed: Sequence[Task] = (),
    waypoints: Sequence[Waypoint] = (),
    goal: Point | None = None,
    face: Target | None = None,
    arrive: float | None = None,
) -> tuple[Task, ...]:
    """The listed tasks, numbered, and then the way through the waypoints to the goal."""
    tasks = [replace(task, number=number) for number, task in enumerate(listed, 1)]
    via: list[Point] = []
    for number, waypoint in enumerate(waypoints, 1):
        if waypoint.is_stop or (goal is None and number == len(waypoints)):
            what = f"waypoint {number}"
            tasks.append(Go(to=waypoint.at, via=tuple(via), arrive=waypoint.time, what=what))
            tasks += [Wait(seconds=waypoint.wait, what=what)] if waypoint.wait else []
            via.clear()
        else:
            via.append(waypoint.at)
    if goal is not None:
        tasks.append(Go(to=goal, via=tuple(via), face=face, arrive=arrive, what=TO_THE_GOAL))
    elif face is not None or not tasks:
        tasks.append(Wait(face=face, what="its last stand"))
    return tuple(tasks)


def with_stops(
    start: Point, via: Sequence[Point], stops: Sequence[Waypoint], goal: Point | None
) -> list[Waypoint]:
    """The via points with the stops among them, in the stops' own order."""
    way, earliest = [Waypoint(point) for point in via], 0
    for stop in stops:
        points = [waypoint.at for waypoint in way]
        if stop.at in points[earliest:]:
            way[index := points.index(stop.at, earliest)] = stop
        else:
            way.insert(index := _least_detour([start, *points, goal], stop.at, earliest, len(way)), stop)
        earliest = index + 1
    return way


def with_meetings(who: Character, meetings: Sequence[Meeting]) -> Character:
    """A character with its part in a shot's meetings: as listed, but those with a time sorted by it."""
    timed = iter(
        sorted((each for each in meetings if each.time is not None), key=lambda each: each.time or 0)
    )
    first_free = 0
    for count, meeting in enumerate(each if each.time is None else next(timed) for each in meetings):
        if who.name in meeting.characters:
            errand = meeting_tasks(meeting, f"meeting {count}")[meeting.characters.index(who.name)]
            who = replace(who, tasks=interrupted(who.tasks, *_slot(who, meeting, first_free), errand))
            first_free = 1 + next(at for at, task in enumerate(who.tasks) if _same_meeting(task, errand))
    return who


def after_acting(who: Character, acting: Motion) -> Character:
    """A character who goes on from the animator's own keys. Its delay counts from there."""
    start = np.append(acting.positions()[-1, ANKLES, :2].mean(0), acting.soles()[-1, ..., 2].min())
    pause = [Wait(seconds=who.delay, what="its delay")] if who.delay else []
    tasks = (TakeOver(acting=acting), *pause, *who.tasks)
    return replace(who, start=point_of(start), heading=None, delay=0.0, tasks=tasks)


def meeting_tasks(meeting: Meeting, key: str, *, improvised: bool = False) -> tuple[Greeting, Join]:
    """A meeting's task for each of the two. `key` tells it from the other implied ones."""
    label = f"\0{key}"  # No text of a user's holds this character.
    kind = GREETINGS[meeting.action]
    host = kind(at=meeting.at, label=label, time=meeting.time, lead_in=RAISING_SECONDS, improvised=improvised)
    return host, Join(task=label, at=meeting.at, improvised=improvised)


def interrupted(tasks: Sequence[Task], index: int, passed: int, errand: Errand) -> tuple[Task, ...]:
    """Tasks with an errand on the way to the one at `index`, after `passed` of its via points."""
    if index == len(tasks) or not (isinstance(task := tasks[index], Errand) or task.escort):
        return (*tasks[:index], errand, *tasks[index:])
    parts: list[Task] = [errand]
    if isinstance(task, Errand):
        parts = [replace(errand, via=task.via[:passed], speed=task.speed)]
        task = replace(task, via=task.via[passed:])
    if task.includes_walk and task.number:
        cue: dict[str, object] = {"after": task.after, "time": task.time, "delay": task.delay}
        cue |= {"load": task.load, "busy_hands": task.busy_hands, "balancing": task.balancing}
        parts.insert(0, Wait(number=task.number, what=task.describe([]), **cue))  # type: ignore[arg-type]
        task = replace(task, after=None, time=None, delay=0.0)
    return (*tasks[:index], *parts, task, *tasks[index + 1 :])


def _same_meeting(task: Task, errand: Task) -> bool:
    return (task.joins or task.label) == (errand.joins or errand.label)


def _slot(who: Character, meeting: Meeting, first_free: int) -> tuple[int, int]:
    """The index of the task on the way to which a meeting is made, and how many via points come first."""
    slots: list[tuple[int, int]] = []
    points: list[Point | None] = [who.start]
    earliest, latest = 0, math.inf
    for index, task in enumerate(who.tasks):
        for passed, point in enumerate(task.way):
            slots.append((index, passed))
            points.append(point)
        due = task.due or task.time
        timed = meeting.time is not None and due is not None
        if index < first_free or (timed and due <= meeting.time):  # type: ignore[operator]
            earliest = len(slots)
        elif timed:
            latest = min(latest, len(slots) - 1)
    last = who.tasks[-1]
    if last.number or not last.place:  # A goal stays last, but a meeting may follow any other task.
        slots.append((len(who.tasks), 0))
        points.append(None)
    earliest = min(earliest, len(slots) - 1)
    return slots[_least_detour(points, meeting.at, earliest, int(max(min(latest, len(slots) - 1), earliest)))]


def _least_detour(points: Sequence[Point | None], at: Point, earliest: int, latest: int) -> int:
    """Which of the gaps between some points a further one lengthens least. A last point of None is open."""

    def detour(before: Point | None, after: Point | None) -> float:
        assert before is not None
        return math.dist(before, at) + (math.dist(at, after) - math.dist(before, after) if after else 0.0)

    return earliest + int(np.argmin([detour(*points[gap : gap + 2]) for gap in range(earliest, latest + 1)]))
