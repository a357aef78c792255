"""How fast a leg is walked: at the character's own speed, or so as to be somewhere on time."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import MotionFusionError
from ...model.abilities import abilities_of
from ...model.machine.knowledge import OF_THE_MOMENT
from ..behaviour.sight import Onlookers
from ..staging.legs import Leg
from .speed_profile import CHOSEN_HERE, SLOWEST, Moments, SpeedProfile, speed_profile_of
from .time_lattice import TimeLattice, lattice_of, seconds_needed

SLOWEST_SHARE, SLOWEST_TO_MEET, FASTEST_TO_MEET = 0.55, 0.78, 1.15
"""Of its own speed. One who would have to go more slowly sets off later instead."""
_NEAR_ENOUGH = 0.01
"""Of the time available: the search for a speed ends there, and the ticks take up the rest."""
_SPEED_STEP, _ROUNDS = 1.3, 8
_SETTLING_ROUNDS = 3


@dataclass(frozen=True)
class Departure:
    """When and how a character may start a leg, and when it should end it.

    Attributes:
        facing: None faces along the route.
        after: For messages: the call that it comes from, if any.
        held_up: Distances along the leg, and the seconds by which others are known to delay it at each.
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


def natural_lattice(leg: Leg, departure: Departure, onlookers: Onlookers | None) -> TimeLattice:
    """At its own speed, as soon as it may."""
    profile = _cruise(leg, departure, leg.speed, onlookers)
    return lattice_of(
        leg.course,
        profile,
        leg.character,
        _facing(leg, departure),
        departure.ready,
        rolling=_rolls(leg, departure),
    )


def timed_lattice(
    leg: Leg, departure: Departure, due: float, spare: float, onlookers: Onlookers | None
) -> TimeLattice | None:
    """A pace that ends on time with `spare` seconds left for giving way, if any speed is high enough."""
    available, facing = due - departure.ready - spare, _facing(leg, departure)
    low = leg.speed * (SLOWEST_SHARE if departure.strict else SLOWEST_TO_MEET)
    low = min(low, SLOWEST) if departure.rolling else low
    high = abilities_of(leg.character.body).sprint if departure.strict else leg.speed * FASTEST_TO_MEET
    for speed in _speeds(low, high):
        profile, seconds = _timed(leg, departure, speed, onlookers)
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
        trial = _timed(leg, departure, speed, onlookers)
        if trial[1] > available:
            low = speed
        else:
            high, (profile, seconds) = speed, trial
    rolling, early = _rolls(leg, departure), seconds < available * (1 - _NEAR_ENOUGH)
    start = max(departure.ready, due - spare - seconds) if early and not rolling else departure.ready
    return lattice_of(leg.course, profile, leg.character, facing, start, due, spare, rolling)


def too_late(leg: Leg, departure: Departure, due: float) -> MotionFusionError:
    """The refusal of a time that no speed keeps."""
    character, length = leg.character, float(leg.course.along[-1])
    asked = due if leg.destination.due is None else leg.destination.due
    speeds = _speeds(leg.speed * SLOWEST_SHARE, abilities_of(character.body).sprint)
    soonest = departure.ready + min(_timed(leg, departure, speed, None)[1] for speed in speeds) + asked - due
    left, reasons = due - departure.ready, []
    if departure.after:
        reasons.append(f"it is at {departure.after} until {departure.ready:.1f} s")
    elif left <= 0:
        reasons.append(f"it can't set off before {departure.ready:.1f} s")
    if left > 0:
        reasons.append(f"{length:.1f} m in {left:.1f} s would need {length / left:.1f} m/s throughout")
    return MotionFusionError(
        f"{character.name} can't reach {leg.destination.what} at {asked:.1f} s: {', and '.join(reasons)}. "
        f"Ask for {math.ceil(soonest * 10) / 10:.1f} s or later, or change what comes before."
    )


def goes_by_the_moment(leg: Leg) -> bool:
    """Whether the time, or who is near, bears on the gait that its machine chooses."""
    return not leg.character.machine.facts_tested(CHOSEN_HERE).isdisjoint(OF_THE_MOMENT)


def _speeds(low: float, high: float) -> list[float]:
    """Speeds to try in turn. The highest is not the quickest over a short way, as it takes long to gain."""
    return np.geomspace(low, high, max(math.ceil(math.log(high / low, _SPEED_STEP)), 1) + 1).tolist()


def _timed(
    leg: Leg, departure: Departure, speed: float, onlookers: Onlookers | None
) -> tuple[SpeedProfile, float]:
    profile = _cruise(leg, departure, speed, onlookers)
    return profile, seconds_needed(
        leg.course, profile, leg.character, _facing(leg, departure), _rolls(leg, departure)
    )


def _rolls(leg: Leg, departure: Departure) -> bool:
    """A leap sets off from a stand, even on the first frame."""
    return departure.rolling and not leg.course.pieces[0].leap


def _facing(leg: Leg, departure: Departure) -> float:
    if departure.facing is not None and not departure.rolling:
        return departure.facing
    stays = leg.course.along[-1] == 0
    return (leg.end_facing or 0.0) if stays else float(leg.course.heading[0])


def _cruise(leg: Leg, departure: Departure, speed: float, onlookers: Onlookers | None) -> SpeedProfile:
    """Where the machine goes by the time or by others, its choices move those, so it is asked again."""
    course, character = leg.course, leg.character
    profile = speed_profile_of(course, character, speed)
    if goes_by_the_moment(leg):
        for _ in range(_SETTLING_ROUNDS):
            lattice = lattice_of(
                course,
                profile,
                character,
                _facing(leg, departure),
                departure.ready,
                rolling=_rolls(leg, departure),
            )
            along, times = (
                lattice.along[lattice.solo],
                lattice.time_of(np.arange(len(lattice.solo), dtype=float)),
            )
            times += np.interp(along, *departure.held_up)
            near = np.full(len(along), np.nan)
            if onlookers:
                near = onlookers.nearest(character, course.at(course.points, along), times)
            moments = Moments(np.interp(course.along, along, times), np.interp(course.along, along, near))
            profile = speed_profile_of(course, character, speed, moments)
    return profile
