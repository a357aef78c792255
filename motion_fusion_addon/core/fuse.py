"""The stages in order: from a shot and its set to every character's motion."""

from dataclasses import dataclass, field, replace

from .animation.cast import solve_cast
from .animation.sources.matching.pacing import at_performers_pace
from .errors import MotionFusionError
from .geometry.surface import Surface
from .memo import Memo
from .model.report import Problem, Timings
from .model.schedule import Schedule
from .model.shot import Shot
from .model.take import Performance, Take
from .navigation.build.world import World
from .progress import Job, part
from .scheduling.attention.glances import glances_of
from .scheduling.avoidance.body_collisions import BodyCollision, find_body_collisions, widened
from .scheduling.avoidance.elbow_room import without_elbow_room
from .scheduling.schedule import schedule
from .tasks.handling import spans_of
from .things import with_things

ATTEMPTS = 3
"""How often a shot is planned, each time with more room round those whose solved bodies touched."""
DETOURS = 2
"""How often it is planned again, with routes that keep away from where bodies cut the set."""
SOLVES = 4
"""How often the cast is solved on one plan."""
PLANS_KEPT_FOR = 4
"""Schedules for which a route or a plan is kept without being used."""


@dataclass(eq=False)
class FuseMemos:
    """What one Fuse keeps for the next in the same set.

    After a collision a Fuse solves some characters twice, and so will the next one: `poses` has both.
    """

    plans: Memo = field(default_factory=Memo)
    poses: Memo = field(default_factory=Memo)
    crowds: Memo = field(default_factory=Memo)
    world: World | None = None

    def use_for(self, world: World) -> None:
        """Drop what belongs to another set."""
        if world is not self.world:
            self.plans, self.poses, self.crowds, self.world = Memo(), Memo(), Memo(), world


@dataclass(frozen=True, eq=False)
class _Outcome:
    """One plan of a shot, solved on `surface`."""

    plan: Schedule
    surface: Surface
    solved: dict[str, Performance]
    collisions: list[BodyCollision]

    @property
    def faults(self) -> int:
        """How many problems it would list."""
        return len(_problems(self.plan, self.solved)) + len(self.collisions)


def fuse(shot: Shot, world: World, memos: FuseMemos | None = None) -> Job[Take]:
    """Route, schedule and solve the cast, and plan again where bodies touch, or cut the set."""
    memos, timings = memos or FuseMemos(), Timings()
    memos.use_for(world)
    if not shot.characters:
        return Take(Schedule({}), {}, (), timings)
    shot = at_performers_pace(shot)
    outcome = yield from _clear_of_the_set(shot, world, memos, timings)
    plan, surface, solved, collisions = outcome.plan, outcome.surface, outcome.solved, outcome.collisions
    memos.poses.expire(1)
    plan = plan.cut(shot.frames) if shot.frames else plan
    for character in shot.characters:
        if character.carry:
            from .learning.carry import carrying

            with timings.stage("carry"):
                job = carrying(character, solved[character.name], plan.tracks[character.name], surface)
                solved[character.name] = yield from part(job, 1.0, 1.0)
        track = plan.tracks[character.name]
        for _, taking, leaving in (span for span in spans_of(track.timeline) if span[1].grip.balances):
            from .learning.balancing import balancing

            with timings.stage("carry"):
                job = balancing(character, solved[character.name], track, taking, leaving, surface)
                solved[character.name] = yield from part(job, 1.0, 1.0)
    with timings.stage("solve"):
        solved, moved = with_things(shot, plan, solved, surface)
    problems = (*_problems(plan, solved), *(collision.problem() for collision in collisions))
    return Take(plan, solved, problems, timings, moved)


def _clear_of_the_set(shot: Shot, world: World, memos: FuseMemos, timings: Timings) -> Job[_Outcome]:
    """Those whose cuts no mending has freed try other routes, which stand if they leave fewer problems.

    One who follows the animator's curve keeps to it.
    """
    best = last = yield from _apart(shot, world, memos, timings)
    for _ in range(DETOURS):
        snags = {who.name: last.solved[who.name].snags * (who.curve is None) for who in shot.characters}
        if not any(snags.values()):
            break
        cast = (replace(who, shuns=(*who.shuns, *snags[who.name])) for who in shot.characters)
        shot = replace(shot, characters=tuple(cast))
        try:
            last = yield from part(_apart(shot, world, memos, timings), 1.0, 1.0)
        except MotionFusionError:
            break
        best = last if last.faults < best.faults else best
    return best


def _apart(shot: Shot, world: World, memos: FuseMemos, timings: Timings) -> Job[_Outcome]:
    """Plan and solve, each time with more room round those who touched. The least faulty stands."""
    margins: dict[str, float] = {}
    outcomes = []
    for attempt in range(ATTEMPTS):
        low, high = 1 - 0.1**attempt, 1 - 0.1 ** (attempt + 1)
        middle = (low + high) / 2
        memos.plans.expire(PLANS_KEPT_FOR)
        with timings.stage("schedule"):
            plan = yield from part(schedule(shot, world, memos.plans, margins), low, middle)
        surface = world.including(plan.still_leaves).surface
        solved, collisions = yield from part(_solved(shot, plan, surface, memos.poses, timings), middle, high)
        outcomes.append(_Outcome(plan, surface, solved, collisions))
        if not collisions:
            return outcomes[-1]
        margins = widened(margins, collisions)
    return min(reversed(outcomes), key=lambda each: each.faults)


def _solved(
    shot: Shot, plan: Schedule, surface: Surface, poses: Memo, timings: Timings
) -> Job[tuple[dict[str, Performance], list[BodyCollision]]]:
    """The cast's motion, and who touches whom. Matched motion, and anyone's arms, may swing
    wider than the schedule allows for. Where they touch another body, plainer motion is tried first.
    """
    with timings.stage("solve"):
        touches, glances = without_elbow_room(shot, plan), glances_of(shot, plan, surface, poses)
    for attempt in range(SOLVES):
        with timings.stage("solve"):
            job = solve_cast(shot, plan, surface, poses, touches, glances)
            solved = yield from part(job, float(attempt > 0), 1.0)
        with timings.stage("clashes"):
            collisions = find_body_collisions(plan, {name: one.motion for name, one in solved.items()}, poses)
        wide = [
            (name, each.frame)
            for each in collisions
            for name in each.characters
            if not attempt or ((matching := solved[name].matching) and matching.recordings[each.frame])
        ]
        if not wide:
            break
        for name, frame in wide:
            touches[name] = (*touches.get(name, ()), frame)
    return solved, collisions


def _problems(plan: Schedule, solved: dict[str, Performance]) -> list[Problem]:
    return [*plan.problems, *(problem for one in solved.values() for problem in one.problems)]
