"""The state and the speed that a character keeps at each place of its course, starts and stops aside."""

from dataclasses import dataclass

import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Floats, Ints
from ...math.curves import runs
from ...model.abilities import TURN_RATE, Abilities, abilities_of
from ...model.machine.facts import Fact, Facts
from ...model.machine.knowledge import own_facts
from ...model.machine.reasons import reason
from ...model.machine.states import State
from ...model.modes import LEAPS, Mode, are_in
from ...model.route import Manner
from ...model.shot import Character
from ..staging.course import SPACING, Course, blurred

SLOWEST = 0.35
"""m/s. People do not creep along more slowly; they stop."""
JOG = 1.2
"""The speed of one whose machine makes it run, over the speed at which running starts."""
_FREE_MODES = (Mode.WALK, Mode.RUN)
CHOSEN_HERE = (*_FREE_MODES, Mode.STOOP)
"""The modes that a machine may choose wherever the set allows walking."""
_IN_THE_WAY = (Fact.STEP, Fact.OBSTACLE_HEIGHT, Fact.OBSTACLE_DEPTH, Fact.GAP, Fact.RISE)
_SLOPE_REACH = 0.8  # m
_BRISK = 1.1
"""Of the natural speed: the most in a tight gap."""


@dataclass(frozen=True, eq=False)
class Moments:
    """When each sample of a course is passed, and how far away the nearest other is then: (samples,)."""

    time: Floats
    near: Floats


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    """Per sample of a course, the speed in m/s and an index into `manners`."""

    speed: Floats
    manner: Ints
    manners: tuple[Manner, ...]


def speed_profile_of(
    course: Course, character: Character, speed: float, moments: Moments | None = None
) -> SpeedProfile:
    """Keep to the wanted speed where the modes, the slope and the bends allow it."""
    abilities = abilities_of(character.body)
    slope = np.abs(np.gradient(blurred(course.points[:, 2], _SLOPE_REACH))) / SPACING
    manner, manners = _manners(course, character, speed, slope, moments)
    limit = np.array([_speed_in(each, character, abilities, speed) for each in manners])[manner]
    free = are_in(manners, _FREE_MODES)[manner]
    limit = np.where(free, limit / (1 + np.minimum(slope, 1.0) ** 2), limit)
    limit = np.minimum(limit, _ground_limit(course, character, abilities))
    grip = abilities.acceleration_for(limit.max())
    for piece in course.pieces:
        if not piece.leap:
            here = piece.samples
            limit[here] = _eased(_through_bends(limit[here], course.heading[here], grip), grip / 2)
    return SpeedProfile(limit, manner, manners)


def steady_facts(character: Character, speed: float) -> dict[Fact, Floats | float]:
    """What holds all along open ground."""
    load = character.carry.mass if character.carry else 0.0
    return {**dict.fromkeys(_IN_THE_WAY, 0.0), **own_facts(character.body, speed, load)}


def carry_state(character: Character) -> State:
    """The state whose range of speeds a carrier keeps to."""
    if state := character.machine.state_of(Mode.CARRY):
        return state
    raise MotionFusionError(f"{character.name}'s state machine has no carry state for its prop: add one.")


def _manners(
    course: Course, character: Character, speed: float, slope: Floats, moments: Moments | None
) -> tuple[Ints, tuple[Manner, ...]]:
    """The route's manners, with the machine deciding again wherever the set leaves it the choice."""
    route, machine, body = course.route, character.machine, character.body
    after = route.sample_at(course.along)
    values = steady_facts(character, speed) | {
        Fact.SLOPE: np.arctan(slope),
        Fact.HEADROOM: np.maximum(route.headroom[after], route.headroom[np.maximum(after - 1, 0)]),
    }
    if moments:
        values |= {Fact.TIME: moments.time, Fact.NEAR: moments.near}
    facts = Facts(body.height, values, course.points)
    chosen = machine.run(facts, CHOSEN_HERE)
    manner, manners = course.span.copy(), [span.manner for span in route.spans]
    free = are_in(manners, _FREE_MODES)[manner]
    # Standing is a matter of pauses. Between them, one whose hub is a stand goes as its route does.
    free &= ~are_in(machine.states, [Mode.IDLE])[chosen]
    for index in np.unique(chosen[free]):
        state = machine.states[index]
        for start, end in runs(free & (chosen == index)):
            manner[start:end] = len(manners)
            manners.append(Manner(state.mode, reason(machine, state, facts, start), state.id, state.clip))
    return manner, tuple(manners)


def _speed_in(manner: Manner, character: Character, abilities: Abilities, speed: float) -> float:
    if manner.mode in LEAPS:
        return min(speed, abilities.walk)
    if manner.mode is Mode.RUN and speed < abilities.run:
        speed = JOG * abilities.run
    state = next((state for state in character.machine.states if state.id == manner.state), None)
    if state:
        speed = state.limit(speed)
    if character.carry:
        speed = min(speed, carry_state(character).max_speed)
    return max(min(speed, abilities.speed_in(manner.mode)), 0.05)


def _ground_limit(course: Course, character: Character, abilities: Abilities) -> Floats:
    """Steep stairs are taken slowly, and nobody runs through a tight gap."""
    route = course.route
    tight = route.room.min(axis=1) < character.body.radius
    limit = np.where(tight[route.sample_at(course.along)], _BRISK * abilities.walk, np.inf)
    for index, span in enumerate(route.spans):
        if span.manner.mode is Mode.STAIRS:
            here = course.span == index
            rise = np.abs(np.diff(course.points[here, 2])).sum()
            limit[here] = np.minimum(limit[here], abilities.ascent * (span.end - span.start) / (rise + 1e-6))
    return limit


def _through_bends(limit: Floats, heading: Floats, grip: float) -> Floats:
    """Slow down so that neither the rate of turn nor the sideways acceleration is too high."""
    curvature = np.maximum(np.abs(np.gradient(heading)) / SPACING, 1e-6)
    safe = np.minimum(0.9 * TURN_RATE / curvature, np.sqrt(0.9 * grip / curvature))
    return np.minimum(limit, np.maximum(safe, SLOWEST))


def _eased(limit: Floats, acceleration: float) -> Floats:
    """The highest speeds under a limit that change no faster than this."""
    gain = 2 * acceleration * SPACING * np.arange(len(limit))
    rising = np.minimum.accumulate(limit**2 - gain) + gain
    falling = np.minimum.accumulate((limit**2 + gain)[::-1])[::-1] - gain
    return np.sqrt(np.minimum(rising, falling))
