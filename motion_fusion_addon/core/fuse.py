"""The layers in order: from a shot and its set to every character's motion."""

from dataclasses import dataclass, field

from .animation.cast import Poses, perform_all
from .model.report import Problem, Timings
from .model.schedule import Schedule
from .model.shot import Shot
from .model.take import Performance, Take
from .navigation.build.world import World
from .progress import Job, part
from .scheduling import memory as plans
from .scheduling.avoidance.body_collisions import find_body_collisions, widened
from .scheduling.schedule import schedule

ATTEMPTS = 3
"""How often a shot is planned, each time with more room round those whose solved bodies touched."""


@dataclass(eq=False)
class FuseMemo:
    """What one Fuse keeps for the next. It saves time only, and checks its own inputs."""

    routes: plans.Memory = field(default_factory=plans.Memory)
    poses: Poses = field(default_factory=Poses)


def fuse(shot: Shot, world: World, memory: FuseMemo | None = None) -> Job[Take]:
    """Route, schedule and solve the cast, and plan again where two bodies turn out to touch."""
    memory, timings = memory or FuseMemo(), Timings()
    margins: dict[str, float] = {}
    for attempt in range(ATTEMPTS):
        low, high = 1 - 0.1**attempt, 1 - 0.1 ** (attempt + 1)
        middle = (low + high) / 2
        with timings.stage("schedule"):
            plan = yield from part(schedule(shot, world, memory.routes, margins), low, middle)
        with timings.stage("solve"):
            solved = yield from part(perform_all(shot, plan, world.surface, memory.poses), middle, high)
        with timings.stage("clashes"):
            collisions = find_body_collisions(plan, {name: one.motion for name, one in solved.items()})
        if not collisions:
            break
        margins = widened(margins, collisions)
    memory.poses.forget_unused()
    plan = plan.cut(shot.frames) if shot.frames else plan
    for character in shot.characters:
        if character.carry:
            from .learning.carry import carrying

            with timings.stage("carry"):
                job = carrying(character, solved[character.name], world.surface)
                solved[character.name] = yield from part(job, high, high)
    return Take(
        plan, solved, (*_problems(plan, solved), *(collision.problem() for collision in collisions)), timings
    )


def _problems(plan: Schedule, solved: dict[str, Performance]) -> list[Problem]:
    return [*plan.problems, *(problem for one in solved.values() for problem in one.problems)]
