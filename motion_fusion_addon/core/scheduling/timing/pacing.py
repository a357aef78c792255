"""Choosing a leg's speed: the character's preferred one, or the one that arrives at a given time."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Floats
from ...math.curves import sample
from ...model.abilities import abilities_of
from ...model.company import first_nearest, progress_on
from ...model.machine.knowledge import OF_THE_MOMENT
from ...model.modes import Mode, are_in
from ..behaviour.sight import Onlookers
from ..staging.legs import Leg
from .speed_profile import CHOSEN_HERE, SLOWEST, Moments, Pace, SpeedProfile, speed_profile_of
from .time_lattice import TimeLattice, lattice_of, seconds_needed

SLOWEST_SHARE, SLOWEST_TO_MEET, FASTEST_TO_MEET = 0.55, 0.78, 1.15
"""Shares of the preferred speed: the least for the animator's arrival time, and the range for a meeting. A
character that would have to go more slowly sets off later instead.
"""
_TIME_TOLERANCE = 0.01
"""The bisection's tolerance, as a share of the time available. The tick's length absorbs the rest."""
_SPEED_STEP, _BISECTIONS = 1.3, 8
"""The largest ratio between the speeds that bracket the answer, and the most bisections after that."""
_SHARES_EVERY = 10
"""Samples of a course between those that are looked up on a guideline."""
_SETTLING_ROUNDS = 3
"""Fixed-point iterations between the speed profile and the times at which it passes each place."""


@dataclass(frozen=True)
class Departure:
    """The boundary conditions of a leg: when and how it may start, and when it should end.

    Attributes:
        ready, due: The earliest start and any wanted arrival, in seconds.
        facing: Radians from +X at the start; None faces along the route.
        after: For messages: the destination that the character comes from, if any.
        held_up: Metres along the leg, and the seconds by which others are known to delay it at each.
        strict: `due` is the animator's, and is kept at any speed; otherwise only at a comfortable one.
        rolling: The character is already moving at the start.
        hurried: It has no time to start, stop and take bends at ease.
    """

    ready: float
    facing: float | None
    due: float | None = None
    after: str = ""
    held_up: tuple[tuple[float, ...], tuple[float, ...]] = ((0.0,), (0.0,))
    strict: bool = False
    rolling: bool = False
    hurried: bool = False


def natural_lattice(leg: Leg, departure: Departure, onlookers: Onlookers | None) -> TimeLattice:
    """The time lattice at the preferred speed, starting as soon as the character is ready."""
    profile = _speed_profile(leg, departure, leg.speed, onlookers)
    return lattice_of(
        leg.course,
        profile,
        leg.character,
        _first_facing(leg, departure),
        departure.ready,
        rolling=_starts_rolling(leg, departure),
    )


def timed_lattice(
    leg: Leg, departure: Departure, due: float, spare: float, onlookers: Onlookers | None
) -> TimeLattice | None:
    """The lattice that arrives at `due` with `spare` seconds left for avoidance; None if no speed does.

    The speed is bracketed, then found by bisection. For the animator's time, the last resort is to hurry.
    """
    available, facing = due - departure.ready - spare, _first_facing(leg, departure)
    low = leg.speed * (SLOWEST_SHARE if departure.strict else SLOWEST_TO_MEET)
    low = min(low, SLOWEST) if departure.rolling else low
    high = abilities_of(leg.character.body).sprint if departure.strict else leg.speed * FASTEST_TO_MEET
    for speed in _trial_speeds(low, high):
        profile, seconds = _profile_and_duration(leg, departure, speed, onlookers)
        if seconds <= available:
            break
        low = speed
    else:
        can_hurry = departure.strict and not departure.hurried
        return (
            timed_lattice(leg, replace(departure, hurried=True), due, spare, onlookers) if can_hurry else None
        )
    high = speed
    for _ in range(_BISECTIONS if low < high else 0):
        if seconds > available * (1 - _TIME_TOLERANCE):
            break
        speed = math.sqrt(low * high)
        trial = _profile_and_duration(leg, departure, speed, onlookers)
        if trial[1] > available:
            low = speed
        else:
            high, (profile, seconds) = speed, trial
    rolling, early = _starts_rolling(leg, departure), seconds < available * (1 - _TIME_TOLERANCE)
    start = max(departure.ready, due - spare - seconds) if early and not rolling else departure.ready
    return lattice_of(leg.course, profile, leg.character, facing, start, due, spare, rolling)


def brisk_lattice(leg: Leg, departure: Departure, speeds: Floats) -> TimeLattice:
    """The time lattice with a top speed for each sample of the course, in m/s."""
    walked = are_in((span.manner for span in leg.course.route.spans), [Mode.WALK, Mode.RUN])[leg.course.span]
    shares = np.where(walked, speeds / speeds.max(), 1.0)
    pace = Pace(float(speeds.max()), leg.entry_speed, departure.rolling, False, shares)
    profile, facing = speed_profile_of(leg.course, leg.character, pace), _first_facing(leg, departure)
    return lattice_of(
        leg.course, profile, leg.character, facing, departure.ready, rolling=_starts_rolling(leg, departure)
    )


def too_late(leg: Leg, departure: Departure, due: float) -> MotionFusionError:
    """The error for an arrival time that no speed can keep, with the earliest that can be kept."""
    character, length = leg.character, float(leg.course.along[-1])
    asked = due if leg.destination.due is None else leg.destination.due
    speeds = _trial_speeds(leg.speed * SLOWEST_SHARE, abilities_of(character.body).sprint)
    soonest = (
        departure.ready
        + min(
            _profile_and_duration(leg, replace(departure, hurried=True), speed, None)[1] for speed in speeds
        )
        + asked
        - due
    )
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


def depends_on_timing(leg: Leg) -> bool:
    """Whether the state machine tests the time, or the distance to others, in choosing a gait."""
    return not leg.character.machine.facts_tested(CHOSEN_HERE).isdisjoint(OF_THE_MOMENT)


def _trial_speeds(low: float, high: float) -> list[float]:
    """A geometric series of speeds in m/s. On a short leg the highest need not arrive first."""
    return np.geomspace(low, high, max(math.ceil(math.log(high / low, _SPEED_STEP)), 1) + 1).tolist()


def _profile_and_duration(
    leg: Leg, departure: Departure, speed: float, onlookers: Onlookers | None
) -> tuple[SpeedProfile, float]:
    profile = _speed_profile(leg, departure, speed, onlookers)
    return profile, seconds_needed(
        leg.course, profile, leg.character, _first_facing(leg, departure), _starts_rolling(leg, departure)
    )


def _starts_rolling(leg: Leg, departure: Departure) -> bool:
    """Whether the leg starts in mid-stride. One that begins with a leap starts from a stand."""
    return departure.rolling and bool(leg.course.along[-1]) and not leg.course.pieces[0].leap


def _first_facing(leg: Leg, departure: Departure) -> float:
    if departure.facing is not None and not departure.rolling:
        return departure.facing
    stays = leg.course.along[-1] == 0
    return (leg.end_facing or 0.0) if stays else float(leg.course.heading[0])


def _shares(leg: Leg) -> Floats | None:
    """(samples,), those of its guideline."""
    if not (line := leg.staged.task.guideline):
        return None
    course, every = leg.course, slice(None, None, _SHARES_EVERY)
    progress = progress_on(line.points, course.points[every], first_nearest(line.points, course.points[0]))
    return np.interp(course.along, course.along[every], sample(line.shares, progress))


def _speed_profile(leg: Leg, departure: Departure, speed: float, onlookers: Onlookers | None) -> SpeedProfile:
    """The speed profile for a wanted speed in m/s.

    Where the choice of gait depends on timing, it also changes the timing, so the two are iterated.
    """
    course, character = leg.course, leg.character
    pace = Pace(speed, leg.entry_speed, departure.rolling, departure.hurried, _shares(leg))
    profile = speed_profile_of(course, character, pace)
    if depends_on_timing(leg):
        for _ in range(_SETTLING_ROUNDS):
            lattice = lattice_of(
                course,
                profile,
                character,
                _first_facing(leg, departure),
                departure.ready,
                rolling=_starts_rolling(leg, departure),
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
            profile = speed_profile_of(course, character, pace, moments)
    return profile
