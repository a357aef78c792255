"""Staging: each character's tasks in order, with their anchors, the routes between, and their segments."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Point, point_of
from ...model.abilities import abilities_of
from ...model.shot import Character, Resource, Shot
from ...model.task import Anchor, BodyState, Errand, Task, WorldState
from ...navigation.query.refusal import NoRoute
from ...progress import Job, Progress, part
from ...tasks.cues import Cues, TaskKey, cues_of
from ..timing.speed_profile import carry_state
from .course import Course
from .legs import Call, Stage, StagedTask, bearing, cut_curve
from .route_cache import Disc, Roads, Trip

SPEED_SPREAD = 0.04
"""By how much natural speeds differ either way, so that no two keep in step."""
APPROACH = 1.5
"""Metres before a meeting point at which the side that each comes from is taken."""
CURVE_GAP = 0.9
"""Metres round a partner in which an animator's curve gives way to the stands."""


@dataclass(frozen=True, eq=False)
class Itineraries:
    """Everyone's legs by name, and the cues between their tasks."""

    stages: dict[str, list[Stage]]
    cues: Cues

    def cued_by(self, name: str, legs: int | None = None) -> list[str]:
        """The others for whose labels a character waits, over its first legs or over all."""
        tasks = (stage.staged.task for stage in self.stages[name][:legs])
        labels = (label for task in tasks for label in (task.after, task.ends_with) if label)
        return [
            other for other in dict.fromkeys(self.cues.labels[label][0] for label in labels) if other != name
        ]

    def awaited_by(self, name: str, legs: int) -> list[str]:
        """Those, and the others with whom it shares a task."""
        partners = (
            other for stage in self.stages[name][:legs] for other, _ in stage.staged.party if other != name
        )
        return list(dict.fromkeys([*partners, *self.cued_by(name, legs)]))


def itineraries_of(shot: Shot, roads: Roads) -> Job[Itineraries]:
    """Stage every task, each after those that it waits for."""
    cues = cues_of({who.name: who.tasks for who in shot.characters})
    builders = {who.name: _Builder(who, shot, roads) for who in shot.characters}
    for done, party in enumerate(cues.parties):
        yield Progress(f"Routing {party[0][0]}", share := done / len(cues.parties))
        yield from part(_stage(party, [builders[name] for name, _ in party], shot, roads), share, share)
    return Itineraries({name: builder.finished() for name, builder in builders.items()}, cues)


def world_for(party: Iterable[BodyState], shot: Shot, roads: Roads) -> WorldState:
    """What the task of a party is planned in."""
    return WorldState(tuple(party), roads.world.surface, roads.router, shot.fps, shot.seconds)


def closed_to(character: Character, resources: Iterable[Resource]) -> dict[Resource, Disc]:
    """The resources that are kept for others, each with the disc that its routes stay out of."""
    closed = (each for each in resources if each.only and character.name not in each.only)
    return {each: (each.at, each.radius + character.body.radius) for each in closed}


def _stage(party: tuple[TaskKey, ...], builders: list["_Builder"], shot: Shot, roads: Roads) -> Job[None]:
    """Bring all who take part in a task to their anchors, and plan it for each."""
    tasks = [builder.character.tasks[index] for builder, (_, index) in zip(builders, party, strict=True)]
    act, bodies = tasks[0], [builder.body(task) for builder, task in zip(builders, tasks, strict=True)]
    if point := act.meeting_point(bodies):
        for side, (builder, task) in enumerate(zip(builders, tasks, strict=True)):
            bodies[side] = replace(bodies[side], coming_from=(yield from builder.approach_to(point, task)))
    world = world_for(bodies, shot, roads)
    anchors = [act.approach(body, world) for body in bodies]
    what = act.describe([name for name, _ in party])
    timed = next((task for task in tasks if task.time is not None), None)
    time = None if timed is None else (timed.time or 0.0) + timed.delay - timed.lead_in
    walks = []
    for side, (builder, task, anchor) in enumerate(zip(builders, tasks, anchors, strict=True)):
        due = timed.time if timed and len(party) > 1 else task.due
        call = Call(what, due, face=anchor.face, shared=len(party) > 1)
        walks.append((yield from builder.walk_to(anchor, task, call)))
        bodies[side] = builder.body(task, arrived=walks[-1])
    world = world_for(bodies, shot, roads)
    for builder, key, task, body, walk in zip(builders, party, tasks, bodies, walks, strict=True):
        yield from builder.add(StagedTask(key, task, act, party, what, time, act.plan(body, world)), walk)


@dataclass(frozen=True, eq=False)
class _Walk:
    """The way to an anchor, before the task there has been planned."""

    character: Character
    call: Call
    trip: Trip
    course: Course
    fixed: bool


class _Builder:
    """One character's legs so far, and where they have left it."""

    def __init__(self, character: Character, shot: Shot, roads: Roads) -> None:
        self.character, self.roads, self.stages = character, roads, list[Stage]()
        self.closed = closed_to(character, shot.resources)
        self.spread = character.random(shot.seed, "speed").uniform(-SPEED_SPREAD, SPEED_SPREAD)
        self.position, self.facing = character.start, character.heading
        self.curve = None if character.curve is None else tuple(map(point_of, character.curve))
        self.left_partner: Disc | None = None
        self.opening = character.delay == 0

    def body(self, task: Task, arrived: _Walk | None = None) -> BodyState:
        """How it stands before a task; after the walk to its anchor, if that is given."""
        cued = task.after or task.time or task.delay
        turned = arrived and arrived.call.face and self.character.heading is not None
        opening = self.opening and not (cued or turned or (arrived and not arrived.fixed))
        return BodyState(self.character, self.position, self.facing or 0.0, opening)

    def approach_to(self, point: Point, task: Task) -> Job[Point]:
        """A point that it passes shortly before it reaches another."""
        trip = self._trip(point, task)
        course = yield from self.roads.course(self._walker(task), replace(trip, avoid=()))
        return point_of(course.at(course.points, course.along[-1:] - APPROACH)[0])

    def walk_to(self, anchor: Anchor, task: Task, call: Call) -> Job[_Walk]:
        """Route it to an anchor, clear of the partners that it leaves and that it meets."""
        walker = self._walker(task)
        end = anchor.at or (task.way[-1] if task.way else None)
        if end is None:
            trip = Trip(self.position, self.position)
            course = yield from self.roads.course(walker, trip)
        else:
            partners = tuple(disc for disc in (self.left_partner, anchor.keep_clear) if disc)
            trip = self._trip(end, task)
            if trip.curve is not None and self.curve is not None:
                self.curve = self.curve[len(trip.curve) :]
                clear = (at for at in trip.curve if all(math.dist(at, p) > CURVE_GAP for p, _ in partners))
                trip = replace(trip, curve=tuple(clear))
            trip, course = yield from self._routed(walker, trip, partners)
            self.left_partner = anchor.keep_clear
        self.position = point_of(course.points[-1])
        if course.along[-1] > 0:
            self.facing = float(course.heading[-1])
        elif self.facing is None and call.face is None:
            call = replace(call, face=self._next_place(task))
        turned = bearing(self.position, call.face)
        self.facing = (self.facing or 0.0) if turned is None else turned
        return _Walk(walker, call, trip, course, fixed=end is None)

    def add(self, staged: StagedTask, walk: _Walk) -> Job[None]:
        """Keep a task's legs: the walk to its anchor, and then any trajectory of its own."""
        who, script = walk.character, staged.segment.trajectory
        speed = who.speed or abilities_of(who.body).walk * (1 + self.spread)
        speed = carry_state(who).limit(speed) if who.carry else speed
        barred = tuple(self.closed.values())
        stage = Stage(
            who, len(self.stages), staged, walk.call, walk.trip, walk.course, barred, speed, walk.fixed
        )
        turns = walk.call.face and (self.stages or who.heading is not None)
        if script is None or not walk.fixed or turns:
            self.stages.append(stage)
        if script is not None:
            self.position, self.facing = point_of(script.position[-1]), float(script.facing[-1])
            trip, self.left_partner = Trip(self.position, self.position), None
            course = yield from self.roads.course(who, trip)
            stand = {"index": len(self.stages), "call": Call(staged.what), "trip": trip, "course": course}
            self.stages.append(replace(stage, fixed=True, script=script, **stand))  # type: ignore[arg-type]
        self.opening &= not staged.task.holds and walk.fixed

    def finished(self) -> list[Stage]:
        """Its legs, with a deadline on each that a task's time depends on."""
        if self.character.moving:
            self._check_moving()
        deadline, later = None, None
        for stage in reversed(self.stages):
            staged, task = stage.staged, stage.staged.task
            if staged is not later:
                if later and later.act.includes_walk:
                    deadline = _deadline_before(later, deadline)
                fixed_length = not task.ends_with and len(staged.party) == 1
                deadline = (
                    deadline - staged.segment.seconds * task.holds if deadline and fixed_length else None
                )
                if not staged.act.includes_walk:
                    deadline = _deadline_before(staged, deadline)
            if not stage.fixed and stage.course.along[-1] > 0:
                free = stage.call.due is None and not (isinstance(task, Errand) and task.speed)
                self.stages[stage.index], deadline = replace(stage, deadline=deadline if free else None), None
            later = staged
        return self.stages

    def _check_moving(self) -> None:
        name = self.character.name
        first = next((stage for stage in self.stages if stage.staged.task.holds or stage.leaves), None)
        if first is None or first.fixed or not first.course.along[-1]:
            raise MotionFusionError(
                f"{name} is to start moving, but begins with a stand: send it somewhere first."
            )
        task = first.staged.task
        if self.character.delay or (task.includes_walk and (task.after or task.time or task.delay)):
            raise MotionFusionError(
                f"{name} is to start moving, and also to wait before it sets off: remove one of the two."
            )

    def _walker(self, task: Task) -> Character:
        has_speed = isinstance(task, Errand) and task.speed
        return replace(self.character, speed=task.speed) if has_speed else self.character  # type: ignore[attr-defined]

    def _trip(self, end: Point, task: Task) -> Trip:
        """After its listed tasks it follows its curve, in place of any via points."""
        barred, tasks = tuple(self.closed.values()), self.character.tasks
        rest = tasks[tasks.index(task) :]
        if self.curve is None or any(each.number for each in rest):
            via = task.via if isinstance(task, Errand) else ()
            return Trip(self.position, end, via[:-1] if via and via[-1] == end else via, barred)
        is_last = not any(each.way or each.joins for each in rest[1:])
        return Trip(self.position, end, (), barred, self.curve if is_last else cut_curve(self.curve, end)[0])

    def _next_place(self, task: Task) -> Point | None:
        """What one who has no heading faces while it stands at its start."""
        tasks = self.character.tasks
        places = (point for each in tasks[tasks.index(task) + 1 :] for point in each.way)
        return next((point for point in places if bearing(self.position, point) is not None), None)

    def _routed(self, walker: Character, trip: Trip, partners: tuple[Disc, ...]) -> Job[tuple[Trip, Course]]:
        course = yield from self._course(walker, trip)
        if any(np.linalg.norm(course.points - centre, axis=1).min() < radius for centre, radius in partners):
            around = trip.avoiding(*partners)
            if detour := (yield from self.roads.detour(walker, around, course)):
                return around, detour
        return trip, course

    def _course(self, walker: Character, trip: Trip) -> Job[Course]:
        try:
            return (yield from self.roads.course(walker, trip))
        except NoRoute:
            if not trip.avoid:
                raise
        course = yield from self.roads.course(walker, replace(trip, avoid=()))
        blocker = min(
            self.closed, key=lambda each: np.linalg.norm(course.points - each.at, axis=1).min() - each.radius
        )
        raise MotionFusionError(
            f"{walker.name} has no way but through '{blocker.name}', which is only for "
            f"{', '.join(blocker.only)}: add {walker.name} to those, or open another way."
        )


def _deadline_before(staged: StagedTask, deadline: float | None) -> float | None:
    """When a character has to be ready for a task's cue, given when the task has to start for later ones."""
    task = staged.task
    if staged.time is not None:
        return staged.time if task.holds or deadline is None else min(staged.time, deadline)
    if deadline is None or not task.holds:
        return deadline
    return deadline if task.after else deadline - task.delay
