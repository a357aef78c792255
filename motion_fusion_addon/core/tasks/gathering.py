"""What each talk implies: who stays seated, how long it lasts, and a wider ring for each who joins late.

A talk with latecomers becomes a row of talks. The first, of no length, starts a clock; each of the next lasts
until one more has come up to the ring; and the last until the clock has run out.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np

from ..animation.sources.acts.perching import Perch
from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Point, point_of
from ..model.segment import Segment
from ..model.settings import declared
from ..model.shot import Character, Shot
from ..model.style import Styled
from ..model.target import BodyPoint
from ..model.task import BodyState, Task, WorldState
from .cues import TaskKey, cues_of, name_of
from .go import Go
from .join import Join
from .outlook import Prospect, outlook_of
from .ring import ring_radius
from .sit import Sit
from .speaking import Speaking
from .talk import Talk
from .wait import Wait

LAST_WORD = 0.6
"""Seconds for which a talk goes on after the last speech that it is given."""
LEAST_TOGETHER = 2.5
"""Seconds for which it goes on at least once the last has joined."""
BESIDE_THE_RING = 0.5
"""In heights outside the ring: where a latecomer stops until the others make room."""
_NO_CUE: dict[str, Any] = {"after": None, "time": None, "delay": 0.0, "via": ()}
_CARRIED_OVER = ("seated", "load", "busy_hands", "balancing", "keep_clear", *declared(Styled))
"""What an implied task has of the one that implies it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class TalkClock(Task):
    """Runs beside a talk that is in several parts, for as long as the whole is to last."""

    do = "talk_clock"

    seconds: float

    @property
    def holds(self) -> bool:
        return False

    @property
    def least_seconds(self) -> float:
        return self.seconds

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        return Segment(self.seconds)


def with_talks(shot: Shot, world: WorldState) -> Shot:
    """The shot with each talk and its joins filled in, and with the tasks that they imply."""
    cast, outlook = {who.name: who for who in shot.characters}, outlook_of(shot)
    implied: dict[TaskKey, list[Task]] = {}
    for party in cues_of({name: who.tasks for name, who in cast.items()}).parties:
        if isinstance(cast[party[0][0]].tasks[party[0][1]], Talk):
            talk, joins = _filled_in(party, cast, outlook[party[0]].start, world.fps)
            implied |= _in_parts(party[0], talk, joins, cast, outlook, world)

    def tasks_of(who: Character) -> tuple[Task, ...]:
        return tuple(
            each for at, task in enumerate(who.tasks) for each in implied.get((who.name, at), [task])
        )

    return replace(shot, characters=tuple(replace(who, tasks=tasks_of(who)) for who in shot.characters))


def _filled_in(
    party: tuple[TaskKey, ...], cast: Mapping[str, Character], start: float, fps: float
) -> tuple[Talk, dict[TaskKey, Join]]:
    """A talk that starts at about some second, and its joins."""
    tasks = {key: task for key in party if isinstance(task := cast[key[0]].tasks[key[1]], Speaking)}
    talk = tasks[party[0]]
    assert isinstance(talk, Talk)
    what = name_of(party[0], talk)
    _check_speech(what, talk, {name: task for (name, _), task in tasks.items()})
    camera = None
    if talk.cheat:
        if talk.camera is None or isinstance(talk.camera, BodyPoint):
            raise MotionFusionError(
                f"{what} is to cheat to the camera, and there is none: give the scene a camera, or the "
                "task a 'camera' that is no character."
            )
        path = np.reshape(talk.camera, (-1, 3))
        camera = path[[min(round((start + talk.least_seconds / 2) * fps), len(path) - 1)]]
    spoken = max(task.speech_ends for task in tasks.values())
    talk = replace(
        talk,
        at=None if talk.seated else talk.at,
        middle=talk.at,
        camera=camera,
        lasts=spoken + LAST_WORD if spoken and not (talk.seconds or talk.until) else talk.least_seconds,
        seats={name: _seat_before(cast[name], at) for (name, at), task in tasks.items() if task.seated},
        part_of="\0talk {} {}".format(*party[0]),  # No text of a user's holds this character.
    )
    joins = {key: task for key, task in tasks.items() if isinstance(task, Join)}
    return talk, {key: replace(join, at=None, until=talk.until) for key, join in joins.items()}


def _check_speech(what: str, talk: Talk, tasks: Mapping[str, Speaking]) -> None:
    for name, task in tasks.items():
        if talk.seconds and task.speaks and task.speaks[-1][0] >= talk.seconds:
            raise MotionFusionError(
                f"{name} is to speak from {task.speaks[-1][0]:g} s of {what}, which lasts "
                f"{talk.seconds:g} s: lengthen it, or change 'speaks'."
            )
    for (name, task), (other, theirs) in combinations(tasks.items(), 2):
        for first, second in product(task.speaks or (), theirs.speaks or ()):
            if (start := max(first[0], second[0])) < min(first[1], second[1]):
                raise MotionFusionError(
                    f"{name} and {other} both speak at {start:g} s of {what}: change the 'speaks' of one."
                )


def _seat_before(who: Character, index: int) -> Perch:
    perch = next(task.perch for task in reversed(who.tasks[:index]) if isinstance(task, Sit))
    assert perch is not None
    return perch


def _in_parts(
    host: TaskKey,
    talk: Talk,
    joins: dict[TaskKey, Join],
    cast: Mapping[str, Character],
    outlook: Mapping[TaskKey, Prospect],
    world: WorldState,
) -> dict[TaskKey, list[Task]]:
    """The tasks in place of a talk and of each of its joins. If all are late, the first is waited for."""
    arrivals = _arrivals([key for key, join in joins.items() if join.late], talk, cast, outlook)
    late = sorted(arrivals, key=arrivals.__getitem__)[int(len(arrivals) == len(joins)) :]
    if not late:
        return {host: [talk], **{key: [join] for key, join in joins.items()}}
    present = [key for key in joins if key not in late]
    middle = talk.middle or world.halfway(cast[host[0]], [outlook[key].origin for key in (host, *present)])
    ring = [BodyState(cast[name], middle, 0.0) for name, _ in (host, *joins)]
    radius = ring_radius(ring, math.radians(talk.cheat))
    opened, clock = f"{talk.part_of} opened", f"{talk.part_of} clock"
    ends = [None, *(f"{talk.part_of} {name} has come" for name, _ in late), talk.until or clock]
    labels = [opened, *(f"{talk.part_of} part {count}" for count in range(len(late))), talk.label]
    tasks: dict[TaskKey, list[Task]] = {key: [] for key in (host, *joins)}
    for key, come in zip(late, ends[1:], strict=False):
        way = outlook[key].origin, middle
        tasks[key].append(_coming_up(joins[key], cast[key[0]], way, radius, come, world))
    for count, (label, until) in enumerate(zip(labels, ends, strict=True)):
        is_last, cue = count == len(labels) - 1, _NO_CUE if count else {}
        present += late[count - 2 : count - 1] if count > 1 else []
        names = {name for name, _ in (host, *present)}
        part = replace(
            talk,
            label=label,
            seconds=None,
            until=until,
            lasts=LEAST_TOGETHER * is_last,
            at=None if count else talk.at,
            middle=talk.middle if talk.seats else middle,
            seats={name: perch for name, perch in talk.seats.items() if name in names},
            stays=count == 1,
            **cue,
        )
        tasks[host].append(part)
        if not count and not talk.until:
            timer = TalkClock(seconds=talk.least_seconds, label=clock, after=opened, **_carried_over(talk))
            tasks[host].append(timer)
        for key in present:
            own = joins[key].label if is_last else None
            tasks[key].append(replace(joins[key], task=label or "", label=own, until=until, **cue))
    return tasks


def _arrivals(
    late: list[TaskKey], talk: Talk, cast: Mapping[str, Character], outlook: Mapping[TaskKey, Prospect]
) -> dict[TaskKey, float]:
    """About when each latecomer is there, in seconds: the outlook of a shot in which it only walks there."""
    if len(late) < 2:
        return dict.fromkeys(late, 0.0)
    place, walkers = talk.middle or outlook[late[0]].origin, dict(cast)
    for name, index in late:
        tasks = cast[name].tasks
        join = tasks[index]
        walk = Go(to=place, label=join.label, after=join.after, time=join.time, delay=join.delay)
        walkers[name] = replace(cast[name], tasks=(*tasks[:index], walk, *tasks[index + 1 :]))
    for name, who in walkers.items():
        alone = (_Unjoined(label=task.label) if task.label == talk.label else task for task in who.tasks)
        walkers[name] = replace(who, tasks=tuple(alone))
    walked = outlook_of(Shot(tuple(walkers.values())))
    return {key: walked[key].end for key in late}


@dataclass(frozen=True, eq=False, kw_only=True)
class _Unjoined(Talk):
    """Stands for a talk in an outlook in which nobody may be left to join it."""

    guests = 0


def _coming_up(
    join: Join, who: Character, way: tuple[Point, Point], radius: float, label: str | None, world: WorldState
) -> Task:
    """A latecomer's walk to just outside the ring, on the side it comes from. One who sits only waits."""
    shared = {"label": label, "after": join.after, "time": join.time, "delay": join.delay, "look": join.look}
    shared |= {"what": f"its way to the talk '{join.task}'", **_carried_over(join)}
    if join.seated:
        return Wait(seconds=1 / world.fps, **shared)  # type: ignore[arg-type]
    router, middle = world.router(who), way[1]
    points = router.route(
        router.snap(np.array((way[0], *join.via)[-1])), router.snap(np.array(middle))
    ).points
    outside = np.flatnonzero(rot.norm(points - middle) > radius + BESIDE_THE_RING * who.body.height)
    stop = point_of(points[outside.max(initial=0)])
    return Go(to=stop, via=join.via, speed=join.speed, **shared)  # type: ignore[arg-type]


def _carried_over(task: Task) -> dict[str, Any]:
    return {name: getattr(task, name) for name in _CARRIED_OVER}
