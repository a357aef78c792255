"""Pauses: the stops that a state machine chooses by the time, or by the distance to others."""

from dataclasses import dataclass, replace

import numpy as np

from ...math.arrays import Bools, Floats, Ints, point_of
from ...math.curves import equal_runs, frames_in, runs
from ...model.abilities import RUN_OUT_SECONDS
from ...model.machine.conditions import Compare, leaves
from ...model.machine.facts import Fact, Facts
from ...model.machine.knowledge import OF_THE_MOMENT
from ...model.modes import Mode, are_in
from ...model.route import Manner
from ...model.shot import Character
from ...model.track import Phase, Track
from ...progress import Job
from ..staging.legs import Destination, Leg, split
from ..staging.route_cache import RouteCache
from ..timing.solo_planner import Move
from ..timing.speed_profile import CHOSEN_HERE, steady_facts
from .sight import Onlookers

_CHOICES = (*CHOSEN_HERE, Mode.IDLE)
_SAMPLE_SECONDS = 0.1
"""s between evaluations of the state machine."""
_SHORTEST_PAUSE = 0.8
"""s. A shorter pause is not made."""
_BRAKING = 0.45
"""s by which a character that stops at a place gets there later than one that walks on."""
_BY_A_STAND = 0.5
"""m from the start of a leg within which a character pauses at the start instead."""


@dataclass(frozen=True)
class Pause:
    """A stop from `start` to `end` seconds, `along` metres into leg `index`. The end may be infinite."""

    index: int
    along: float
    start: float
    end: float


def may_pause(character: Character) -> bool:
    """Whether the state machine tests the time, or the distance to others, in choosing to stand."""
    machine = character.machine
    asked = machine.facts_tested(_CHOICES if machine.hub.mode is Mode.IDLE else [Mode.IDLE])
    return not asked.isdisjoint(OF_THE_MOMENT)


def first_pause(moves: list[Move], onlookers: Onlookers) -> Pause | None:
    """The first time at which a character walks on though its machine chooses to stand."""
    for move in moves:
        leg, stretch = move.leg, move.stretch
        step = frames_in(_SAMPLE_SECONDS, stretch.fps)
        walking = are_in(stretch.manners, CHOSEN_HERE)[stretch.manner[::step]]
        position, along = stretch.position[::step], stretch.along[::step]
        times = (stretch.first + step * np.arange(len(along))) / stretch.fps
        for first, end in runs(walking & _chooses_idle(leg, position, times, onlookers)):
            if times[end - 1] - times[first] >= _SHORTEST_PAUSE:
                start = float(times[first])
                stops_at = float(np.interp(start - _BRAKING, times, along))
                return Pause(leg.index, stops_at, start, _pause_end(leg, position[first], start, onlookers))
    return None


def paused(legs: list[Leg], pause: Pause, routes: RouteCache) -> Job[list[Leg]]:
    """A character's legs with a pause: its leg is split there, or just delayed if that is near its start."""
    leg = legs[pause.index]
    parts, along = [leg], max(pause.along, leg.entry_speed * RUN_OUT_SECONDS)
    if along > _BY_A_STAND or leg.entry_speed:
        at = point_of(leg.course.at(leg.course.points, np.array([along]))[0])
        destination = Destination("its pause", pause=max(pause.end - pause.start - _SHORTEST_PAUSE, 0.0))
        parts = yield from split(leg, along, at, destination, routes)
    parts[-1] = replace(parts[-1], not_before=pause.end)
    legs = [*legs[: pause.index], *parts, *legs[pause.index + 1 :]]
    return [replace(each, index=index) for index, each in enumerate(legs)]


def has_several_idle_states(character: Character) -> bool:
    """Whether its machine has more than one idle state to choose from."""
    return bool(are_in(character.machine.states, [Mode.IDLE]).sum() > 1)


def with_idle_states(track: Track, leg: Leg, onlookers: Onlookers) -> Track:
    """A track whose stands are each in the idle state that the machine chooses there.

    A state that would stop a walker comes before one that holds merely because it stands.
    """
    machine, phases = leg.character.machine, list[Phase]()
    idle, times = are_in(machine.states, [Mode.IDLE]), np.arange(len(track)) / onlookers.fps
    walking, standing = (
        _chosen(leg.character, speed, track.position, times, onlookers) for speed in (leg.speed, 0)
    )
    chosen = np.where(idle[walking], walking, np.where(idle[standing], standing, idle.argmax()))
    for phase in track.phases:
        if phase.manner.mode is not Mode.IDLE or phase.manner.script:
            phases.append(phase)
            continue
        for start, end in equal_runs(chosen[phase.start : phase.end]):
            state = machine.states[chosen[phase.start + start]]
            phases.append(
                Phase(Manner(Mode.IDLE, "", state.id, state.clip), phase.start + start, phase.start + end)
            )
    return replace(track, phases=tuple(phases))


def _chooses_idle(leg: Leg, position: Floats, times: Floats, onlookers: Onlookers) -> Bools:
    chosen = _chosen(leg.character, leg.speed, position, times, onlookers)
    return are_in(leg.character.machine.states, [Mode.IDLE])[chosen]


def _chosen(
    character: Character, speed: float, position: Floats, times: Floats, onlookers: Onlookers
) -> Ints:
    """(n,), the index of the state chosen at each position (n, 3) and time (n,), for a wanted speed."""
    machine, values = character.machine, steady_facts(character, speed) | {Fact.TIME: times}
    if Fact.NEAR in machine.facts_tested(_CHOICES):
        values[Fact.NEAR] = onlookers.nearest(character, position, times)
    return machine.run(Facts(character.body.height, values, position), _CHOICES)


def _pause_end(leg: Leg, place: Floats, start: float, onlookers: Onlookers) -> float:
    """The first time in seconds at which the state machine leaves idle at a place; infinite if never."""
    character = leg.character
    terms = (leaf for each in character.machine.transitions for leaf in leaves(each.condition))
    limits = [term.limit + 1e-6 for term in terms if isinstance(term, Compare) and term.fact is Fact.TIME]
    # Once the others have come to rest, only the clock changes anything.
    times = np.arange(start, len(onlookers.eyes[character.name]) / onlookers.fps, _SAMPLE_SECONDS)
    times = np.unique([*times, *(limit for limit in limits if limit > start)])
    free = ~_chooses_idle(leg, np.tile(place, (len(times), 1)), times, onlookers)
    return float(times[free].min(initial=np.inf))
