"""The time lattice: a course discretised into stations, and time into ticks of about a third of a second.

In one tick a character advances by 0 to `TOP_RATE` stations: its *rate*, which changes by at most 1 from tick
to tick. Stations lie closer together where it goes slowly, so any such sequence of rates keeps within the
limits of its modes and of its acceleration. A *halt*, for a turn on the spot or a leap, is a run of stations
passed at rate 1 with no walking.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...math.polylines import marks
from ...model.abilities import LEAP_SECONDS, TURN_RATE, abilities_of
from ...model.modes import Mode, are_in
from ...model.route import Span
from ...model.shot import Character
from ..staging.course import Course, Piece
from .speed_profile import SpeedProfile

TOP_RATE = 3
"""Stations per tick at full speed."""
SHORTEST_TICK = 0.24
"""s. It bounds the number of ticks in a slow walk."""
SHORTEST_TURN = 0.6
"""Seconds that the slightest turn on the spot takes."""
LONGEST_OVERLAP = 0.75
"""Seconds for which a turn on the spot runs on into the walk before or after it, at most."""
_FIRST_RATES, _LAST_RATES = [1, 2], [2, 1]
"""The rates on the two ticks of a start from a stand, and on those of a stop."""
_ROLLING_GAIN = 1.5
"""Ticks saved by not starting from a stand."""
_ACCELERATION_USED = 0.9
"""The share of the body's greatest acceleration that one change of rate uses."""
_EASED_PEAK = 1.5
"""The peak rate of a smoothstep over its mean rate."""
SLIGHT_TURN = math.radians(3)
"""rad. A smaller turn before a piece needs no time of its own."""
_ROUND_UP = 0.25
"""Ticks added to a walk's duration before it is rounded down to whole ticks."""
LONG_COURSE, _FITTED = 40, 24
"""Ticks of a long course; and those at the end of each walk in it whose speed makes up the rounding."""


@dataclass(frozen=True)
class HaltEvent:
    """A turn on the spot into a piece, or that piece's leap, `after` seconds from leaving a station."""

    piece: int
    station: int
    after: float
    seconds: float
    leap: Span | None = None


@dataclass(frozen=True, eq=False)
class TimeLattice:
    """The stations of one course, and the fastest path through them. Times are seconds, lengths metres.

    Attributes:
        start: The time at which the first movement starts, half a tick before tick 0.
        along: (stations,), the distance along the course.
        walked: (stations,), the same without the leaps.
        top: (stations,), the highest rate at which each is passed.
        walking: (stations,), False within halts.
        may_stop: (stations,), False within halts and astride an obstacle.
        solo: (ticks + 1,), the station at each tick when nobody is in the way.
        facing: Radians from +X before the start.
        rolling: It passes its first station at full rate, on tick 0.
    """

    course: Course
    profile: SpeedProfile
    start: float
    tick: float
    along: Floats
    walked: Floats
    top: Ints
    walking: Bools
    may_stop: Bools
    solo: Ints
    events: tuple[HaltEvent, ...]
    facing: float
    rolling: bool = False

    def time_of(self, ticks: Floats) -> Floats:
        """The time of each tick, in seconds from the start of the shot."""
        return self.start + (ticks + 0.5) * self.tick

    def arrival(self, ticks: int) -> float:
        """The time at which the character stands still, if it reaches the last station after `ticks`."""
        return self.start + (ticks + 1) * self.tick if ticks else self.start

    @property
    def soonest(self) -> float:
        """The arrival time with nobody in the way."""
        return self.arrival(len(self.solo) - 1)


@dataclass(frozen=True)
class _Halt:
    """The turns and leaps before a walk, or after the last one. Its events count from station 0."""

    seconds: float
    events: tuple[HaltEvent, ...]


def turn_seconds(angle: float) -> float:
    """Seconds for an eased turn on the spot by an angle in radians."""
    return max(_EASED_PEAK * abs(angle) / TURN_RATE, SHORTEST_TURN)


def turn_overlap(angle: float) -> float:
    """Seconds of that turn that are made while slowing down into it, or while setting off from it."""
    return min(turn_seconds(angle) / 2, LONGEST_OVERLAP)


def seconds_needed(
    course: Course, profile: SpeedProfile, character: Character, facing: float, rolling: bool
) -> float:
    """A course's duration before rounding to ticks, so that it is continuous in the speed."""
    tick = _natural_tick(profile, character)
    walks = _travel_times(course, profile)
    halts = sum(halt.seconds + tick / 2 for halt in _halts(course, facing, tick) if halt.seconds)
    return (
        sum(max(times[-1], 2 * tick) + 2 * tick for times in walks)
        + halts
        + tick * (1 - _ROLLING_GAIN * rolling)
    )


def lattice_of(
    course: Course,
    profile: SpeedProfile,
    character: Character,
    facing: float,
    start: float,
    finish: float | None = None,
    spare: float = 0.0,
    rolling: bool = False,
) -> TimeLattice:
    """Build a course's time lattice.

    With `finish`, the tick is adjusted so that one falls on that time, and the fastest path arrives `spare`
    seconds before it. Otherwise a short course has the tick that fits it. A long one keeps its natural tick,
    so that a change near its end moves no earlier station, and so nobody whom it meets there.
    """
    times = _travel_times(course, profile)
    seconds = np.array([each[-1] for each in times])
    tick, fitted = _natural_tick(profile, character), 0
    if finish is not None and finish - start > tick:
        total = math.floor((finish - start) / tick + rolling / 2)
        tick = (finish - start) / (total - rolling / 2)
        halted = sum(_ticks(halt, tick) for halt in _halts(course, facing, tick))
        counts = _apportioned(
            total - 1 - math.ceil(spare / tick) - halted - 2 * len(times) + rolling, seconds
        )
    elif seconds.sum() > LONG_COURSE * tick:
        counts, fitted = np.maximum(np.round(seconds / tick), 2).astype(int), _FITTED
    else:
        counts = np.maximum(np.floor(seconds / tick + _ROUND_UP), 2).astype(int)
        tick = max(tick if (counts == 2).all() else 0.0, float(seconds.sum() / max(counts.sum(), 1)))
    places = [
        np.interp(
            marks(own[-1], tick / TOP_RATE, TOP_RATE * count, TOP_RATE * (fitted or count)),
            own,
            course.along[walk.samples],
        )
        for walk, own, count in zip(_walks(course), times, counts.tolist(), strict=True)
    ]
    return _laid_out(course, profile, facing, start - rolling * tick / 2, tick, places, rolling)


def _natural_tick(profile: SpeedProfile, character: Character) -> float:
    """Seconds per tick: the time in which the body can gain one rate's worth of speed."""
    fastest = float(profile.speed.max())
    acceleration = abilities_of(character.body).acceleration_for(fastest)
    return max(fastest / (TOP_RATE * _ACCELERATION_USED * acceleration), SHORTEST_TICK)


def _walks(course: Course) -> list[Piece]:
    return [piece for piece in course.pieces if not piece.leap and course.along[piece.last] > 0]


def _travel_times(course: Course, profile: SpeedProfile) -> list[Floats]:
    """For each walk, the seconds from its first sample to each, at the profile's speed throughout."""
    steps = np.diff(course.along) * 2 / (profile.speed[1:] + profile.speed[:-1])
    times = np.concatenate([[0.0], np.cumsum(steps)])
    return [times[walk.samples] - times[walk.first] for walk in _walks(course)]


def _apportioned(total: int, weights: Floats) -> Ints:
    """Divide `total` ticks among walks in proportion to `weights`, in whole numbers of at least 2."""
    if not len(weights):
        return np.zeros(0, int)
    counts = np.maximum(np.round(total * weights / weights.sum()), 2).astype(int)
    while counts.sum() < total:
        counts[np.argmax(weights / counts)] += 1
    while counts.sum() > max(total, 2 * len(counts)):
        counts[np.argmin(np.where(counts > 2, weights / counts, np.inf))] -= 1
    return counts


def _ticks(halt: _Halt, tick: float) -> int:
    return math.ceil(halt.seconds / tick - 1e-9)


def _halts(course: Course, facing: float, tick: float) -> list[_Halt]:
    """One halt before each walk, and one after the last."""
    halts: list[_Halt] = []
    events: list[HaltEvent] = []
    still = free = -tick / 2  # from when it stands, and from when it may turn
    slowing = False
    for index, piece in enumerate(course.pieces if course.along[-1] > 0 else ()):
        angle = rot.wrapped(course.heading[piece.first] - facing)
        facing = course.heading[piece.last]
        slight = abs(angle) < SLIGHT_TURN
        free -= turn_overlap(angle) * slowing
        turned = free + (tick / 2 if slight else turn_seconds(angle))
        events.append(HaltEvent(index, 0, free, turned - free))
        if piece.leap:
            begin, seconds = max(still, turned), LEAP_SECONDS[piece.leap.manner.mode]
            events.append(HaltEvent(index, 0, begin, seconds, piece.leap))
            still = free = begin + seconds
            slowing = False
        else:
            halts.append(_Halt(max(still + tick / 2, turned - turn_overlap(angle)), tuple(events)))
            events, still, free, slowing = [], tick / 2, 0.0, True
    return [*halts, _Halt(still - tick / 2 if events else 0.0, tuple(events))]


def _laid_out(
    course: Course,
    profile: SpeedProfile,
    facing: float,
    start: float,
    tick: float,
    walks: list[Floats],
    rolling: bool,
) -> TimeLattice:
    """Place the stations: one for each tick of a halt, and one at each distance of the `walks`."""
    along, walked, walking = [np.zeros(1)], [np.zeros(1)], [np.ones(1, bool)]
    rates, stands, events = [0], [0], []
    reached = covered = 0.0
    for index, halt in enumerate(_halts(course, facing, tick)):
        station, ticks = sum(rates), _ticks(halt, tick)
        events += [
            HaltEvent(each.piece, station, each.after, each.seconds, each.leap) for each in halt.events
        ]
        along.append(reached + _leap_distance(course, halt, tick * np.arange(1, ticks + 1)))
        walked.append(np.full(ticks, covered))
        walking.append(np.zeros(ticks, bool))
        rates += [1] * ticks
        stands.append(station + ticks)
        if index < len(walks):
            distances, count = walks[index], len(walks[index]) // TOP_RATE
            along.append(distances[1:])
            walked.append(covered + along[-1] - distances[0])
            reached, covered = along[-1][-1], walked[-1][-1]
            walking.append(np.ones(TOP_RATE * count, bool))
            rates += [
                *([TOP_RATE] if rolling and not index else _FIRST_RATES),
                *[TOP_RATE] * (count - 2),
                *_LAST_RATES,
            ]
    places, moving = np.concatenate(along), np.concatenate(walking)
    top = np.concatenate([[TOP_RATE if rolling else 1], np.repeat(rates, rates)])
    may_stop = moving & ~_astride(course, places)
    may_stop[stands] = True
    return TimeLattice(
        course,
        profile,
        start,
        tick,
        places,
        np.concatenate(walked),
        top,
        moving,
        may_stop,
        np.cumsum(rates),
        tuple(events),
        facing,
        rolling,
    )


def _leap_distance(course: Course, halt: _Halt, times: Floats) -> Floats:
    """The distance covered by a halt's leaps at times after its start."""
    covered = np.zeros(len(times))
    for event in (event for event in halt.events if event.leap):
        piece = course.pieces[event.piece]
        share = np.clip((times - event.after) / event.seconds, 0, 1)
        covered += share * (course.along[piece.last] - course.along[piece.first])
    return covered


def _astride(course: Course, along: Floats) -> Bools:
    """Whether each distance lies within a step over an obstacle, where the character may not stop."""
    over = are_in((span.manner for span in course.route.spans), [Mode.STEP_OVER])
    return over[course.span[course.sample_at(along)]]
