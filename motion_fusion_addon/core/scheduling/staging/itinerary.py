"""Staging: each character's tasks in order, with their anchors, the routes between, and their segments."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Point, point_of
from ...math.polylines import distances_along
from ...model.abilities import abilities_of
from ...model.company import Guideline, first_nearest
from ...model.loads import balancer_of, burden_factor
from ...model.segment import Momentum, Trajectory
from ...model.shot import Character, Resource, Shot
from ...model.style import ages_of, controls_of, speed_factor
from ...model.task import Anchor, BodyState, Errand, FacingTask, Task, WorldState
from ...navigation.query.refusal import NoRoute
from ...progress import Job, Progress, part
from ...tasks.cues import Cues, TaskKey, cues_of
from ...tasks.outlook import end_of
from ..timing.speed_profile import carry_state
from .course import Course
from .legs import Destination, Leg, StagedTask, bearing, cut_curve
from .route_cache import Disc, PathRequest, RouteCache
from .sidestepping import short_move, stepped

SPEED_SPREAD = 0.04
"""By how much natural speeds differ either way, so that no two keep in step."""
APPROACH = 1.5
"""Metres before a meeting point at which the side that each comes from is taken."""
CURVE_GAP = 0.9
"""Metres round a partner in which an animator's curve gives way to the stands."""
STRAIGHT_ON = math.radians(20)
"""One who is in mid-stride takes a route that sets off within this angle. Any other leads by its run-out."""


@dataclass(frozen=True, eq=False)
class Itineraries:
    """Everyone's legs by name, and the cues between their tasks."""

    legs: dict[str, list[Leg]]
    cues: Cues

    def cued_by(self, name: str, legs: int | None = None) -> list[str]:
        """The others for whose labels a character waits, over its first legs or over all."""
        tasks = (leg.staged.task for leg in self.legs[name][:legs])
        labels = (label for task in tasks for label in (task.after, task.ends_with) if label)
        return [
            other for other in dict.fromkeys(self.cues.labels[label][0] for label in labels) if other != name
        ]

    def awaited_by(self, name: str, legs: int) -> list[str]:
        """Those, and the others with whom it shares a task."""
        partners = (other for leg in self.legs[name][:legs] for other, _ in leg.staged.party if other != name)
        return list(dict.fromkeys([*partners, *self.cued_by(name, legs), *self.leaders_of(name)]))

    def leaders_of(self, name: str) -> list[str]:
        """Those whom a character keeps up with, and so is planned with."""
        escorts = (leg.staged.task.escort for leg in self.legs[name])
        return list(dict.fromkeys(each.leader for each in escorts if each and isinstance(each.leader, str)))


def itineraries_of(shot: Shot, routes: RouteCache) -> Job[Itineraries]:
    """Stage every task, each after those that it waits for."""
    cues = cues_of({who.name: who.tasks for who in shot.characters})
    builders = {who.name: _Builder(who, shot, routes) for who in shot.characters}
    for done, party in enumerate(cues.parties):
        yield Progress(f"Routing {party[0][0]}", share := done / len(cues.parties))
        yield from part(_stage(party, [builders[name] for name, _ in party], shot, routes), share, share)
    return Itineraries({name: builder.finished() for name, builder in builders.items()}, cues)


def world_for(party: Iterable[BodyState], shot: Shot, routes: RouteCache) -> WorldState:
    """What the task of a party is planned in."""
    party = tuple(party)
    names = {body.character.name for body in party}
    stays = any(who.name in names and not end_of(who) for who in shot.characters)
    others = (who for who in shot.characters if len(party) > 1 and (stays or who.name not in names))
    stands = tuple((end[1], who.body.radius) for who in others if (end := end_of(who)))
    return WorldState(
        party, routes.world.surface, routes.router, routes.halfway, shot.fps, shot.seconds, stands
    )


def closed_to(character: Character, resources: Iterable[Resource]) -> dict[Resource, Disc]:
    """The resources that are kept for others, each with the disc that its routes stay out of."""
    closed = (each for each in resources if each.only and character.name not in each.only)
    return {each: (each.at, each.radius + character.body.radius) for each in closed}


def _stage(
    party: tuple[TaskKey, ...], builders: list["_Builder"], shot: Shot, routes: RouteCache
) -> Job[None]:
    """Bring all who take part in a task to their anchors, and plan it for each."""
    tasks = [builder.character.tasks[index] for builder, (_, index) in zip(builders, party, strict=True)]
    act, bodies = tasks[0], [builder.body(task) for builder, task in zip(builders, tasks, strict=True)]
    if point := act.meeting_point(world_for(bodies, shot, routes)):
        for side, (builder, task) in enumerate(zip(builders, tasks, strict=True)):
            bodies[side] = replace(bodies[side], coming_from=(yield from builder.approach_to(point, task)))
    world = world_for(bodies, shot, routes)
    anchors = [act.approach(body, world) for body in bodies]
    what = act.describe([name for name, _ in party])
    timed = next((task for task in tasks if task.time is not None), None)
    time = None if timed is None else (timed.time or 0.0) + timed.delay - timed.lead_in
    walks = []
    for side, (builder, task, anchor) in enumerate(zip(builders, tasks, anchors, strict=True)):
        due = timed.time if timed and len(party) > 1 else task.due
        destination = Destination(what, due, face=None if task.seated else anchor.face, shared=len(party) > 1)
        walks.append((yield from builder.walk_to(anchor, task, destination)))
        bodies[side] = builder.body(task, arrived=walks[-1])
    world = world_for(bodies, shot, routes)
    for builder, key, task, body, walk in zip(builders, party, tasks, bodies, walks, strict=True):
        yield from builder.add(StagedTask(key, task, act, party, what, time, act.plan(body, world)), walk)


@dataclass(frozen=True, eq=False)
class _Walk:
    """The way to an anchor, before the task there has been planned."""

    character: Character
    destination: Destination
    request: PathRequest
    course: Course
    fixed: bool


class _Builder:
    """One character's legs so far, and where they have left it."""

    def __init__(self, character: Character, shot: Shot, routes: RouteCache) -> None:
        self.character, self.routes, self.legs = character, routes, list[Leg]()
        self.closed = closed_to(character, shot.resources)
        self.spread = character.random(shot.seed, "speed").uniform(-SPEED_SPREAD, SPEED_SPREAD)
        self.position, self.facing = character.start, character.heading
        self.curve = None if character.curve is None else tuple(map(point_of, character.curve))
        self.left_partner: Disc | None = None
        self.opening = character.delay == 0
        self.momentum: Momentum | None = None
        self.gone_askew, self.placed = 0.0, False
        self.guided: dict[Guideline, int] = {}
        """The index up to which each line has been walked."""

    def body(self, task: Task, arrived: _Walk | None = None) -> BodyState:
        """How it stands before a task; after the walk to its anchor, if that is given."""
        cued = task.after or task.time or task.delay
        turned = arrived and arrived.destination.face and self.character.heading is not None
        opening = self.opening and not (cued or turned or (arrived and not arrived.fixed))
        return BodyState(
            self.character, self.position, self.facing or 0.0, opening, None, task.load, task.busy_hands
        )

    def approach_to(self, point: Point, task: Task) -> Job[Point]:
        """A point that it passes shortly before it reaches another."""
        request = self._path_request(point, task)
        course = yield from self.routes.course(self._walker(task), replace(request, avoid=()))
        return point_of(course.at(course.points, course.along[-1:] - APPROACH)[0])

    def walk_to(self, anchor: Anchor, task: Task, destination: Destination) -> Job[_Walk]:
        """Route it to an anchor, clear of the partners that it leaves and that it meets."""
        walker = self._walker(task)
        end = anchor.at or (task.way[-1] if task.way else None)
        if end is None:
            request = PathRequest(self.position, self.position)
            course = (
                self.routes.stay(walker, self.position)
                if self.placed
                else (yield from self.routes.course(walker, request))
            )
        else:
            partners = tuple(disc for disc in (self.left_partner, anchor.keep_clear) if disc)
            request = replace(self._path_request(end, task), placed=self.placed)
            if task.guideline:
                request = self._guided(request, task, task.guideline)
            elif request.curve is not None and self.curve is not None:
                self.curve = self.curve[len(request.curve) :]
                clear = (at for at in request.curve if all(math.dist(at, p) > CURVE_GAP for p, _ in partners))
                request = replace(request, curve=tuple(clear))
            request, course = yield from self._routed(walker, request, partners)
            if self.momentum and not _goes_on(course, self.momentum):
                request = request.through_first(self.momentum.run_out)
                course = yield from self._course(walker, request)
            self.left_partner = anchor.keep_clear
        self.position = point_of(course.points[-1])
        if course.along[-1] > 0:
            course = self._in_side_steps(course, bearing(self.position, destination.face))
            self.facing = float(course.heading[-1])
        elif self.facing is None and destination.face is None:
            destination = replace(destination, face=self._next_place(task))
        turned = bearing(self.position, destination.face)
        self.facing = (self.facing or 0.0) if turned is None else turned
        return _Walk(walker, destination, request, course, fixed=end is None)

    def _guided(self, request: PathRequest, task: Task, line: Guideline) -> PathRequest:
        """The request along as much of a line as lies between its ends. A task on the way leaves it early."""
        first = self.guided.get(line, 0)
        first += first_nearest(line.points[first:], request.start) * (first > 0 or self.placed)
        last = (
            len(line.points) - 1
            if task.includes_walk
            else first + first_nearest(line.points[first:], request.end)
        )
        points, self.guided[line] = line.points[first : last + 1], last
        along = distances_along(points)
        kept = (along >= CURVE_GAP * (first > 0)) & (
            along <= along[-1] - CURVE_GAP * (not task.includes_walk)
        )
        curve = tuple(map(point_of, points[kept])) if kept.sum() > 1 else None
        return replace(request, via=(), curve=curve, drawn=False)

    def _in_side_steps(self, course: Course, end_facing: float | None) -> Course:
        """A course as it is taken from this stand. With nothing to face, a short move keeps the facing."""
        facing, taken = self.facing, course
        self.gone_askew += float(course.along[-1])
        under_way = self.momentum or (self.character.moving and self.opening)
        if facing is not None and not under_way and self.gone_askew < short_move(self.character.body):
            ends = facing, facing if end_facing is None else end_facing
            taken = self.routes.memo.recall(("stepped", course, ends), lambda: stepped(course, *ends))
        self.gone_askew *= taken is not course
        return taken

    def add(self, staged: StagedTask, walk: _Walk) -> Job[None]:
        """Keep a task's legs: the walk to its anchor, any trajectory of its own, and any steps to a stop."""
        script = staged.segment.trajectory
        turns = walk.destination.face and (self.legs or walk.character.heading is not None)
        if script is None or not walk.fixed or turns:
            self._keep(staged, walk)
        if script is not None:
            self.position, self.facing = point_of(script.position[-1]), float(script.facing[-1])
            self.left_partner, self.momentum = None, script.momentum
            self._keep(staged, (yield from self._walk_on(staged, walk.character, None)), script)
            if self.momentum and not _walks_at_once(self.character.tasks[staged.key[1] + 1 :]):
                self._keep(staged, (yield from self._walk_on(staged, walk.character, self.momentum.run_out)))
        self.opening &= not staged.task.holds and walk.fixed

    def _walk_on(self, staged: StagedTask, who: Character, end: Point | None) -> Job[_Walk]:
        """A further leg of a task, which with no `end` stays where it is."""
        request = PathRequest(self.position, end or self.position, placed=True)
        course = (
            (yield from self.routes.course(who, request)) if end else self.routes.stay(who, self.position)
        )
        self.position = point_of(course.points[-1]) if end else self.position
        return _Walk(who, Destination(staged.what), request, course, fixed=end is None)

    def _keep(self, staged: StagedTask, walk: _Walk, script: Trajectory | None = None) -> None:
        who, barred = walk.character, (*self.closed.values(), *staged.task.keep_clear)
        pace = speed_factor(controls_of(who, staged.task), ages_of(who.age, who.body.height)[1])
        pace *= burden_factor(staged.task.load, who.body)
        speed = who.speed or abilities_of(who.body).walk * (1 + self.spread) * pace
        speed = (staged.task.guideline and staged.task.guideline.speed) or speed
        speed = carry_state(who).limit(speed) if who.carry else speed
        leg = Leg(who, len(self.legs), staged, walk.destination, walk.request, walk.course, barred, speed)
        if self.momentum and not walk.fixed:
            leg, self.momentum = replace(leg, entry_speed=self.momentum.speed), None
        self.legs.append(replace(leg, fixed=walk.fixed, script=script))
        self.placed = script is not None or (self.placed and walk.fixed)

    def finished(self) -> list[Leg]:
        """Its legs, with a deadline on each that a task's time depends on."""
        if self.character.moving:
            self._check_moving()
        deadline, later = None, None
        for leg in reversed(self.legs):
            staged, task = leg.staged, leg.staged.task
            if staged is not later:
                if later and later.act.includes_walk:
                    deadline = _deadline_before(later, deadline)
                fixed_length = not task.ends_with and len(staged.party) == 1
                deadline = (
                    deadline - staged.segment.seconds * task.holds if deadline and fixed_length else None
                )
                if not staged.act.includes_walk:
                    deadline = _deadline_before(staged, deadline)
            if not leg.fixed and leg.course.along[-1] > 0:
                free = leg.destination.due is None and not (task.own_speed or task.escort)
                self.legs[leg.index], deadline = replace(leg, deadline=deadline if free else None), None
            later = staged
        return self.legs

    def _check_moving(self) -> None:
        name = self.character.name
        first = next((leg for leg in self.legs if leg.staged.task.holds or leg.leaves), None)
        if first is None or first.fixed or not first.course.along[-1]:
            raise MotionFusionError(
                f"{name} is to start moving, but begins with a stand: send it somewhere first."
            )
        if self.character.delay or _waits_to_walk(first.staged.task):
            raise MotionFusionError(
                f"{name} is to start moving, and also to wait before it sets off: remove one of the two."
            )

    def _walker(self, task: Task) -> Character:
        """The character as it goes to a task: at that task's speed, and with what is in its hands."""
        who = replace(self.character, speed=task.own_speed) if task.own_speed else self.character
        who = replace(who, carry=task.load) if task.load else who
        return balancer_of(who) if task.balancing else who

    def _path_request(self, end: Point, task: Task) -> PathRequest:
        """After its listed tasks it follows its curve, in place of any via points."""
        barred, tasks = (*self.closed.values(), *task.keep_clear, *self.character.shuns), self.character.tasks
        rest = tasks[tasks.index(task) :]
        if self.curve is None or any(each.number for each in rest):
            via = task.via if isinstance(task, Errand) else ()
            via = via[:-1] if via and via[-1] == end else via
            return PathRequest(self.position, end, via, barred, wide=bool(task.companions))
        is_last = not any(each.way or each.joins for each in rest[1:])
        return PathRequest(
            self.position, end, (), barred, self.curve if is_last else cut_curve(self.curve, end)[0]
        )

    def _next_place(self, task: Task) -> Point | None:
        """What one who has no heading faces while it stands at its start."""
        tasks = self.character.tasks
        places = (point for each in tasks[tasks.index(task) + 1 :] for point in each.way)
        return next((point for point in places if bearing(self.position, point) is not None), None)

    def _routed(
        self, walker: Character, request: PathRequest, partners: tuple[Disc, ...]
    ) -> Job[tuple[PathRequest, Course]]:
        course = yield from self._course(walker, request)
        if any(np.linalg.norm(course.points - centre, axis=1).min() < radius for centre, radius in partners):
            around = request.avoiding(*partners)
            if detour := (yield from self.routes.detour(walker, around, course)):
                return around, detour
        return request, course

    def _course(self, walker: Character, request: PathRequest) -> Job[Course]:
        try:
            return (yield from self.routes.course(walker, request))
        except NoRoute:
            if not request.avoid:
                raise
            if not self.closed:
                return (yield from self.routes.course(walker, replace(request, avoid=())))
        course = yield from self.routes.course(walker, replace(request, avoid=()))
        blocker = min(
            self.closed, key=lambda each: np.linalg.norm(course.points - each.at, axis=1).min() - each.radius
        )
        raise MotionFusionError(
            f"{walker.name} has no way but through '{blocker.name}', which is only for "
            f"{', '.join(blocker.only)}: add {walker.name} to those, or open another way."
        )


def _waits_to_walk(task: Task) -> bool:
    return task.includes_walk and bool(task.after or task.time or task.delay)


def _walks_at_once(tasks: Sequence[Task]) -> bool:
    """Whether the first of some tasks that needs the feet begins with a walk, and with no wait."""
    for task in tasks:
        if task.way or task.holds or (isinstance(task, FacingTask) and task.face is not None):
            return bool(task.way) and not _waits_to_walk(task)
    return False


def _goes_on(course: Course, momentum: Momentum) -> bool:
    """Whether a course can be taken from mid-stride: it sets off straight on, and has room to stop in."""
    first, start = course.pieces[0], course.points[0]
    askew = rot.wrapped(float(course.heading[0]) - (bearing(start, momentum.run_out) or 0.0))
    has_room = course.along[first.last] > math.dist(start, momentum.run_out) / 2
    return abs(askew) < STRAIGHT_ON and bool(has_room) and not first.leap


def _deadline_before(staged: StagedTask, deadline: float | None) -> float | None:
    """When a character has to be ready for a task's cue, given when the task has to start for later ones."""
    task = staged.task
    if staged.time is not None:
        return staged.time if task.holds or deadline is None else min(staged.time, deadline)
    if deadline is None or not task.holds:
        return deadline
    return deadline if task.after else deadline - task.delay
