"""One planning pass: everyone's legs in order of rank, held up only where a cue or a shared task says so."""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, TypeAlias, TypeVar

from ..errors import MotionFusionError
from ..math import rotations as rot
from ..model.report import Problem
from ..model.task import Task
from ..progress import Job, Progress
from ..tasks.cues import TaskKey, name_of
from .company.keeping_up import kept_up
from .staging.itinerary import Itineraries
from .staging.legs import Leg, StagedTask
from .timing.pacing import Departure
from .timing.solo_planner import ON_TIME, Move, SoloPlanner
from .timing.time_lattice import SHORTEST_TICK, turn_overlap, turn_seconds

FIRST_STAND, REACTION = 0.3, 0.25
"""Seconds before one with only a goal sets off, and the most that it takes longer by the seed."""
LONG_WAIT = 0.8
"""Seconds. One who would wait longer for its partner is paced again."""

T = TypeVar("T")
_Event: TypeAlias = tuple[TaskKey, Literal["arrival", "start", "end"]]
_Script: TypeAlias = Generator[Progress | _Event | None, None, T]
"""A coroutine that yields an event to wait for it, and None to wait for its turn to plan a walk."""


@dataclass
class PlanningPass:
    """Everyone's moves by name, each task's start and end in seconds, and the times that were missed."""

    moves: dict[str, list[Move]]
    spans: dict[TaskKey, tuple[float, float]] = field(default_factory=dict)
    missed: dict[TaskKey, tuple[float, Problem]] = field(default_factory=dict)

    def every_move(self) -> list[Move]:
        return [move for moves in self.moves.values() for move in moves]

    def wait_after(self, move: Move) -> float:
        """Seconds for which one who has come to a shared task waits for it to begin."""
        leg, stretch = move.leg, move.stretch
        if not leg.destination.shared or not stretch.along[-1]:
            return 0.0
        return self.spans[leg.staged.key][0] - stretch.last / stretch.fps - leg.staged.task.delay

    def stay_after(self, leg: Leg) -> float:
        """Seconds for which a character stays at the end of a leg; infinite if it never leaves."""
        arrived, *later = self.moves[leg.character.name][leg.index :]
        leaves = next((move.departure.ready for move in later if move.leg.leaves), math.inf)
        return max(leaves - arrived.stretch.last / arrived.stretch.fps, 0.0)


def plan_pass(
    plans: Itineraries,
    order: list[str],
    planner: SoloPlanner,
    seed: int,
    forecast: PlanningPass | None = None,
    aimed_as_in: PlanningPass | None = None,
    *,
    dawdling: bool = True,
) -> Job[PlanningPass]:
    """Move the highest in `order` that is not waiting for another, until all have finished.

    Without a `forecast`, a time that is not kept is refused. With one it is noted as missed, and shared tasks
    are aimed at when they began in `aimed_as_in`, or else in the forecast. Without `dawdling`, nobody
    takes longer over the way to one for being early.
    """
    result = PlanningPass({name: [] for name in plans.legs})
    run = _Run(plans, planner, forecast, aimed_as_in or forecast, result, dawdling)
    run.runnable.extend((rank, run.script(name, seed)) for rank, name in enumerate(order))
    turns: list[tuple[int, _Script[None]]] = []
    total, share = sum(len(legs) for legs in plans.legs.values()), 0.0
    while run.runnable or turns:
        if run.runnable:
            rank, script = run.runnable.popleft()
        else:
            rank, script = heapq.heappop(turns)
            yield Progress(f"Planning {order[rank]}", share := run.kept / total)
        for request in script:
            if isinstance(request, Progress):
                yield Progress(request.stage, share)
                continue
            if request is None:
                heapq.heappush(turns, (rank, script))
            else:
                run.waiting[request].append((rank, script))
            break
    return run.result


@dataclass
class _Clock:
    """Where one character has got to: the time, its facing, and for messages what has held it so far."""

    time: float
    facing: float | None
    at: str = ""
    waited_for: list[str] = field(default_factory=list)


@dataclass
class _Run:
    plans: Itineraries
    planner: SoloPlanner
    forecast: PlanningPass | None
    aims: PlanningPass | None
    result: PlanningPass
    dawdling: bool
    kept: int = 0
    times: dict[_Event, float] = field(default_factory=dict)
    gathered: dict[TaskKey, list[tuple[Move, float]]] = field(default_factory=lambda: defaultdict(list))
    runnable: deque[tuple[int, _Script[None]]] = field(default_factory=deque)
    waiting: dict[_Event, list[tuple[int, _Script[None]]]] = field(default_factory=lambda: defaultdict(list))

    def script(self, name: str, seed: int) -> _Script[None]:
        """A character's tasks in order."""
        legs = self.plans.legs[name]
        clock = _Clock(_first_time(legs[0], seed), legs[0].character.heading)
        for staged, own in groupby(legs, key=lambda leg: leg.staged):
            yield from self._task(staged, list(own), clock)

    def _task(self, staged: StagedTask, legs: list[Leg], clock: _Clock) -> _Script[None]:
        walks = next((at for at, leg in enumerate(legs) if leg.script), len(legs))
        if staged.act.includes_walk:
            clock.time = yield from self._cued(staged, clock)
        if not staged.task.escort:
            yield from self._planned_after(staged.task)
        start = clock.time
        for leg in legs[:walks]:
            move = yield from self._walk(leg, clock)
            if leg is legs[0] and move.stretch.along[-1] and not staged.task.escort:
                start = max(start, move.stretch.sets_off)
        self._announce((staged.key, "arrival"), clock.time)
        if not staged.task.holds:
            self.runnable.append((0, self._overlay(staged, replace(clock))))
            return
        if not staged.act.includes_walk:
            start = yield from (self._gather if len(staged.party) > 1 else self._cued)(staged, clock)
        for leg in legs[walks:]:
            clock.time = start if leg.script else clock.time
            yield from self._walk(leg, clock)
        clock.time = yield from self._finish(staged, start, clock)
        clock.at = staged.what

    def _planned_after(self, task: Task) -> _Script[None]:
        for label in task.planned_after:
            yield from self._time_of((self.plans.cues.labels[label], "end"))
        for label in task.escort.after if task.escort else ():
            yield from self._time_of((self.plans.cues.labels[label], "arrival"))

    def _overlay(self, staged: StagedTask, clock: _Clock) -> _Script[None]:
        """A task that holds nobody up."""
        yield from self._finish(staged, (yield from self._cued(staged, clock)), clock)

    def _finish(self, staged: StagedTask, start: float, clock: _Clock) -> _Script[float]:
        end = max(clock.time, start + staged.segment.seconds)
        if label := staged.task.ends_with:
            end = max(end, (yield from self._end_of(label, end, clock)))
            if staged.task.starts_with_it:
                start = max(start, self.result.spans[self.plans.cues.labels[label]][0])
        self.result.spans[staged.key] = start, end
        self._announce((staged.key, "end"), end)
        return end

    def _cued(self, staged: StagedTask, clock: _Clock) -> _Script[float]:
        """When a task may start, for a character who is ready for it."""
        task, ready = staged.task, clock.time
        if task.after:
            ended = yield from self._end_of(task.after, ready, clock)
            ready = max(ready, ended + (task.delay if task.time is None else 0.0))
        elif task.time is None and len(staged.party) == 1:
            ready += task.delay
        if staged.time is None:
            return ready
        if ready > staged.time + ON_TIME and (len(staged.party) == 1 or ready > clock.time):
            self._miss(staged, ready, clock)
        return max(ready, staged.time)

    def _miss(self, staged: StagedTask, ready: float, clock: _Clock) -> None:
        name, time = staged.key[0], staged.time or 0.0
        if self.forecast:
            message = (
                f"{name} starts {staged.what} {ready - time:.1f} s late, held up by others: allow more time."
            )
            self.result.missed[staged.key] = (
                ready - time,
                Problem(message, name, round(ready * self.planner.fps)),
            )
            return
        causes = [f"it waits for {each}" for each in clock.waited_for]
        if ready <= clock.time:
            causes.append(
                f"it is at {clock.at} until {ready:.1f} s" if clock.at else f"it needs {ready:.1f} s"
            )
        raise MotionFusionError(
            f"{name} can't start {staged.what} at {time:.1f} s: {', and '.join(causes)}. "
            f"Ask for {math.ceil(ready * 10) / 10:.1f} s or later, or change what comes before."
        )

    def _end_of(self, label: str, ready: float, clock: _Clock) -> _Script[float]:
        key = self.plans.cues.labels[label]
        end = yield from self._time_of((key, "end"))
        if end > ready:
            task = self.plans.legs[key[0]][0].character.tasks[key[1]]
            clock.waited_for = [*clock.waited_for, f"{name_of(key, task)}, which ends at {end:.1f} s"]
        return end

    def _time_of(self, event: _Event) -> _Script[float]:
        if event not in self.times:
            yield event
        return self.times[event]

    def _announce(self, event: _Event, time: float) -> None:
        self.times[event] = time
        self.runnable.extend(self.waiting.pop(event, ()))

    def _walk(self, leg: Leg, clock: _Clock) -> _Script[Move]:
        """Plan a leg, and move the clock to its end. Only a leg that can give way waits for its turn."""
        fps, moves = self.planner.fps, self.result.moves[leg.character.name]
        if moves:
            self.planner.leave(moves[-1], clock.time)
        if leg.staged.task.escort:
            yield from self._planned_after(leg.staged.task)  # It has its leader's turn.
        elif not leg.fixed:
            yield None
        ready = clock.time if leg.fixed or leg.entry_speed else max(clock.time, leg.not_before)
        after = ", after it waits for ".join([clock.at, *clock.waited_for[-1:]]) if clock.at else ""
        rolling = bool(leg.entry_speed) or (leg.character.moving and not (ready or leg.fixed))
        departure = Departure(ready, clock.facing, after=after, rolling=rolling)
        move = yield from self._planned(leg, departure)
        self._keep(move)
        self.kept += 1
        stretch = move.stretch
        if leg.script or stretch.sets_off < math.inf:
            clock.time = max(clock.time, stretch.last / fps)
        if move.departure.strict and not leg.destination.shared:
            clock.time = max(clock.time, leg.destination.due or 0.0)
        clock.time, clock.facing = clock.time + leg.destination.pause, float(stretch.facing[-1])
        return move

    def _planned(self, leg: Leg, departure: Departure) -> _Script[Move]:
        """The move at the character's own pace, unless it is due somewhere or has to hurry."""
        stay, destination = self._stay(leg), leg.destination
        if (escort := leg.staged.task.escort) and leg.course.along[-1]:
            leaders = self.result.moves[escort.leader] if isinstance(escort.leader, str) else []
            return (yield from kept_up(leg, escort, leaders, departure, stay, self.planner))
        if destination.shared:
            timed = leg.staged.time is not None
            return (
                yield from self.planner.move(leg, _in_time(leg, departure, self._expected(leg), timed), stay)
            )
        move = yield from self.planner.move(
            leg, replace(departure, due=destination.due, strict=destination.due is not None), stay
        )
        if leg.deadline is not None and move.stretch.last / self.planner.fps > leg.deadline + ON_TIME:
            hurried = _in_time(leg, departure, leg.deadline, strict=True)
            if next(self.planner.lattices(leg, hurried))[1] is not None:
                move = replace((yield from self.planner.move(leg, hurried, stay)), departure=departure)
        return move

    def _stay(self, leg: Leg) -> float:
        return self.forecast.stay_after(leg) if self.forecast else 0.0

    def _expected(self, leg: Leg) -> float | None:
        """When one of a party should be at its anchor."""
        staged = leg.staged
        if staged.time is not None:
            return staged.time
        if not self._may_dawdle(leg):
            return None
        if others := self.gathered[staged.party[0]]:
            return max(ready for _, ready in others)
        return self.aims.spans[staged.key][0] - self._party_delay(staged) if self.aims else None

    def _may_dawdle(self, leg: Leg) -> bool:
        """One for whom another opens a door goes through while that is open."""
        return self.dawdling and not leg.staged.task.planned_after

    def _party_delay(self, staged: StagedTask) -> float:
        """Seconds from when all have come until a shared task starts."""
        tasks = (self.plans.legs[name][0].character.tasks[index] for name, index in staged.party)
        return max(task.delay * (task.after is None and task.time is None) for task in tasks)

    def _gather(self, staged: StagedTask, clock: _Clock) -> _Script[float]:
        """Wait for the rest of a party. The last to come paces again those who would wait long."""
        host, fps = staged.party[0], self.planner.fps
        ready = yield from self._cued(staged, clock)
        gathered = self.gathered[host]
        gathered.append((self.result.moves[staged.key[0]][-1], ready))
        if len(gathered) == len(staged.party):
            start = max(time for _, time in gathered)
            for move, _ in gathered[:-1] if staged.time is None else ():
                is_early = start > move.stretch.last / fps + LONG_WAIT
                if is_early and not move.leg.fixed and self._may_dawdle(move.leg):
                    start = max(start, (yield from self._paced_again(move, start)))
            self._announce((host, "start"), start + self._party_delay(staged))
        start = yield from self._time_of((host, "start"))
        clock.facing = float(self.result.moves[staged.key[0]][-1].stretch.facing[-1])
        return start

    def _paced_again(self, move: Move, start: float) -> _Script[float]:
        """Come later to a shared task, if that is as easy. Returns when the character is there."""
        later = _in_time(move.leg, move.departure, start, strict=False)
        again = yield from self.planner.move(move.leg, later, self._stay(move.leg))
        at_ease = again.stretch.stands_on_the_way <= move.stretch.stands_on_the_way
        if at_ease and not again.blocked and again.stretch.last / self.planner.fps <= start + LONG_WAIT:
            self._keep(move := again)
        return move.stretch.last / self.planner.fps

    def _keep(self, move: Move) -> None:
        name, index = move.leg.key
        self.result.moves[name][index:] = [move]
        self.planner.keep(move)


def _first_time(leg: Leg, seed: int) -> float:
    """Listed tasks keep exact time. Those who only have somewhere to go don't all set off at once."""
    who = leg.character
    if who.moving or leg.script or any(task.number for task in who.tasks):
        return who.delay
    prompt = who.delay > 0 or leg.destination.due is not None
    return max(
        who.delay, FIRST_STAND + (0.0 if prompt else who.random(seed, "reaction").uniform(0, REACTION))
    )


def _in_time(leg: Leg, departure: Departure, begin: float | None, strict: bool) -> Departure:
    """The departure of one who has to have arrived, and turned to what it faces there, at a time."""
    if begin is None:
        return departure
    turning = 0.0
    if leg.end_facing is not None:
        angle = rot.wrapped(leg.end_facing - leg.course.heading[-1]) if leg.course.along[-1] else 0.0
        turning = max(turn_seconds(angle) - turn_overlap(angle) - SHORTEST_TICK / 2, 0.0)
    return replace(departure, due=begin - turning, strict=strict)
