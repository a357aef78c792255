"""How fast a stage is walked: at the character's own speed, or so as to be somewhere on time."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import MotionFusionError
from ...model.abilities import abilities_of
from ...model.machine.knowledge import OF_THE_MOMENT
from ..behaviour.sight import Onlookers
from ..staging.legs import Stage
from .speed_profile import CHOSEN_HERE, SLOWEST, Cruise, Moments, cruise_of
from .time_lattice import Pace, pace_of, seconds_needed

SLOWEST_SHARE, SLOWEST_TO_MEET, FASTEST_TO_MEET = 0.55, 0.78, 1.15
"""Of its own speed. One who would have to go more slowly sets off later instead."""
_NEAR_ENOUGH = 0.01
"""Of the time available: the search for a speed ends there, and the ticks take up the rest."""
_SPEED_STEP, _ROUNDS = 1.3, 8
_SETTLING_ROUNDS = 3


@dataclass(frozen=True)
class Cue:
    """When and how a character may start a stage, and when it should end it.

    Attributes:
        facing: None faces along the route.
        after: For messages: the call that it comes from, if any.
        held_up: Distances along the stage, and the seconds by which others are known to delay it at each.
        strict: `due` is the animator's, and is kept at any speed; otherwise at a comfortable one.
        rolling: It is already under way.
    """

    ready: float
    facing: float | None
    due: float | None = None
    after: str = ""
    held_up: tuple[tuple[float, ...], tuple[float, ...]] = ((0.0,), (0.0,))
    strict: bool = False
    rolling: bool = False


def natural_pace(stage: Stage, cue: Cue, onlookers: Onlookers | None) -> Pace:
    """At its own speed, as soon as it may."""
    cruise = _cruise(stage, cue, stage.speed, onlookers)
    return pace_of(
        stage.course, cruise, stage.character, _facing(stage, cue), cue.ready, rolling=_rolls(stage, cue)
    )


def timed_pace(stage: Stage, cue: Cue, due: float, spare: float, onlookers: Onlookers | None) -> Pace | None:
    """A pace that ends on time with `spare` seconds left for giving way, if any speed is high enough."""
    available, facing = due - cue.ready - spare, _facing(stage, cue)
    low = stage.speed * (SLOWEST_SHARE if cue.strict else SLOWEST_TO_MEET)
    low = min(low, SLOWEST) if cue.rolling else low
    high = abilities_of(stage.character.body).sprint if cue.strict else stage.speed * FASTEST_TO_MEET
    for speed in _speeds(low, high):
        cruise, seconds = _timed(stage, cue, speed, onlookers)
        if seconds <= available:
            break
        low = speed
    else:
        return None
    high = speed
    for _ in range(_ROUNDS if low < high else 0):
        if seconds > available * (1 - _NEAR_ENOUGH):
            break
        speed = math.sqrt(low * high)
        trial = _timed(stage, cue, speed, onlookers)
        if trial[1] > available:
            low = speed
        else:
            high, (cruise, seconds) = speed, trial
    rolling, early = _rolls(stage, cue), seconds < available * (1 - _NEAR_ENOUGH)
    start = max(cue.ready, due - spare - seconds) if early and not rolling else cue.ready
    return pace_of(stage.course, cruise, stage.character, facing, start, due, spare, rolling)


def too_late(stage: Stage, cue: Cue, due: float) -> MotionFusionError:
    """The refusal of a time that no speed keeps."""
    character, length = stage.character, float(stage.course.along[-1])
    asked = due if stage.call.due is None else stage.call.due
    speeds = _speeds(stage.speed * SLOWEST_SHARE, abilities_of(character.body).sprint)
    soonest = cue.ready + min(_timed(stage, cue, speed, None)[1] for speed in speeds) + asked - due
    left, reasons = due - cue.ready, []
    if cue.after:
        reasons.append(f"it is at {cue.after} until {cue.ready:.1f} s")
    elif left <= 0:
        reasons.append(f"it can't set off before {cue.ready:.1f} s")
    if left > 0:
        reasons.append(f"{length:.1f} m in {left:.1f} s would need {length / left:.1f} m/s throughout")
    return MotionFusionError(
        f"{character.name} can't reach {stage.call.what} at {asked:.1f} s: {', and '.join(reasons)}. "
        f"Ask for {math.ceil(soonest * 10) / 10:.1f} s or later, or change what comes before."
    )


def goes_by_the_moment(stage: Stage) -> bool:
    """Whether the time, or who is near, bears on the gait that its machine chooses."""
    return not stage.character.machine.facts_tested(CHOSEN_HERE).isdisjoint(OF_THE_MOMENT)


def _speeds(low: float, high: float) -> list[float]:
    """Speeds to try in turn. The highest is not the quickest over a short way, as it takes long to gain."""
    return np.geomspace(low, high, max(math.ceil(math.log(high / low, _SPEED_STEP)), 1) + 1).tolist()


def _timed(stage: Stage, cue: Cue, speed: float, onlookers: Onlookers | None) -> tuple[Cruise, float]:
    cruise = _cruise(stage, cue, speed, onlookers)
    return cruise, seconds_needed(
        stage.course, cruise, stage.character, _facing(stage, cue), _rolls(stage, cue)
    )


def _rolls(stage: Stage, cue: Cue) -> bool:
    """A leap sets off from a stand, even on the first frame."""
    return cue.rolling and not stage.course.pieces[0].leap


def _facing(stage: Stage, cue: Cue) -> float:
    if cue.facing is not None and not cue.rolling:
        return cue.facing
    stays = stage.course.along[-1] == 0
    return (stage.end_facing or 0.0) if stays else float(stage.course.heading[0])


def _cruise(stage: Stage, cue: Cue, speed: float, onlookers: Onlookers | None) -> Cruise:
    """Where the machine goes by the time or by others, its choices move those, so it is asked again."""
    course, character = stage.course, stage.character
    cruise = cruise_of(course, character, speed)
    if goes_by_the_moment(stage):
        for _ in range(_SETTLING_ROUNDS):
            pace = pace_of(
                course, cruise, character, _facing(stage, cue), cue.ready, rolling=_rolls(stage, cue)
            )
            along, times = pace.along[pace.solo], pace.time_of(np.arange(len(pace.solo), dtype=float))
            times += np.interp(along, *cue.held_up)
            near = np.full(len(along), np.nan)
            if onlookers:
                near = onlookers.nearest(character, course.at(course.points, along), times)
            moments = Moments(np.interp(course.along, along, times), np.interp(course.along, along, near))
            cruise = cruise_of(course, character, speed, moments)
    return cruise
