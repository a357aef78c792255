"""The speed profile: the state and the speed at each sample of a course, leaving out halts."""

from dataclasses import dataclass

import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Floats, Ints
from ...math.curves import runs
from ...model.abilities import BACK_SPEED, SIDE_SPEED, TURN_RATE, Abilities, abilities_of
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
"""The speed of a character whose state machine makes it run, as a multiple of its walk-to-run speed."""
_FREE_MODES = (Mode.WALK, Mode.RUN)
CHOSEN_HERE = (*_FREE_MODES, Mode.STOOP)
"""The modes that a machine may choose wherever the set allows walking."""
_OBSTACLE_FACTS = (Fact.STEP, Fact.OBSTACLE_HEIGHT, Fact.OBSTACLE_DEPTH, Fact.GAP, Fact.RISE)
_SLOPE_WINDOW = 0.8
"""m over which heights are smoothed before the slope is measured."""
_BRISK = 1.1
"""The top speed in a tight gap, as a multiple of the natural walking speed."""
_LEAST_LIMIT = 0.05
"""m/s. No state's limit counts as lower, so that every course ends."""
_CORNERING = 0.9
"""The share of the greatest turning rate, and of the greatest acceleration, that a bend may use."""
_EASY_BEND = 1.8
"""In seconds of travel, the radius under which people slow down by the one-third power law."""
_TIGHT_BEND = 3.0
"""In bends that are so many times tighter still, they slow down enough to keep the same sideways pull."""
_SETTING_OFF, _BRAKING = 0.28, 0.35
"""The shares of the speed that are missing at a walk's two ends, so that it starts and stops gently."""
_EASING = 0.65
"""In seconds of travel, the distance in which what is missing falls to 1/e."""
_ENTRY_GRIP = 0.6
"""The share of the greatest acceleration with which an entry speed changes to the wanted one."""


@dataclass(frozen=True, eq=False)
class Moments:
    """For each course sample, when it is passed in seconds, and the metres to the nearest other then."""

    time: Floats
    near: Floats


@dataclass(frozen=True, eq=False)
class Pace:
    """How a course is to be taken.

    Attributes:
        speed: The wanted one, in m/s.
        entry_speed: If not 0, the profile starts at this, and goes over to the wanted one as soon as it can.
        rolling: It does not start from a stand.
        hurried: Its starts, stops and bends are as quick as the body allows.
        shares: (samples,), of what the speed would be otherwise, which is used at each.
    """

    speed: float
    entry_speed: float
    rolling: bool
    hurried: bool
    shares: Floats | None = None


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    """Per sample of a course, the speed in m/s and an index into `manners`."""

    speed: Floats
    manner: Ints
    manners: tuple[Manner, ...]


def speed_profile_of(
    course: Course, character: Character, pace: Pace, moments: Moments | None = None
) -> SpeedProfile:
    """The wanted speed, limited by mode, slope, terrain, curvature and acceleration."""
    abilities, speed, entry_speed = abilities_of(character.body), pace.speed, pace.entry_speed
    slope = np.abs(np.gradient(blurred(course.points[:, 2], _SLOPE_WINDOW))) / SPACING
    manner, manners = _manners(course, character, speed, slope, moments)
    limit = np.array([_speed_in(each, character, abilities, speed) for each in manners])[manner]
    free = are_in(manners, _FREE_MODES)[manner]
    limit = np.where(free, limit / (1 + np.minimum(slope, 1.0) ** 2), limit)
    limit = np.minimum(limit, _terrain_limit(course, character, abilities))
    limit = np.minimum(limit, _askew_limit(course.askew, abilities))
    grip = abilities.acceleration_for(limit.max())
    if pace.shares is not None:
        limit = np.minimum(limit, np.maximum(np.where(free, pace.speed, limit) * pace.shares, SLOWEST))
    for piece in course.pieces:
        if not piece.leap:
            here = piece.samples
            curvature = np.maximum(np.abs(np.gradient(course.heading[here])) / SPACING, 1e-6)
            if not pace.hurried:
                starts = piece.first > 0 or not pace.rolling
                limit[here] = _at_ease(limit[here], course.along[here], curvature, starts)
            limit[here] = _acceleration_limited(_curvature_limited(limit[here], curvature, grip), grip / 2)
    if entry_speed:
        change = 2 * _ENTRY_GRIP * abilities.acceleration_for(entry_speed) * course.along
        limit = np.sqrt(np.clip(limit**2, entry_speed**2 - change, entry_speed**2 + change))
        if run := character.machine.state_of(Mode.RUN):
            manner[(limit > abilities.run) & are_in(manners, [Mode.WALK])[manner]] = len(manners)
            manners += (Manner(Mode.RUN, "it is slowing from a run", run.id, run.clip),)
    return SpeedProfile(limit, manner, manners)


def steady_facts(character: Character, speed: float) -> dict[Fact, Floats | float]:
    """The state machine's facts on open floor: no obstacle, and the character's own speed and load."""
    load = character.carry.mass if character.carry else 0.0
    return {**dict.fromkeys(_OBSTACLE_FACTS, 0.0), **own_facts(character.body, speed, load)}


def carry_state(character: Character) -> State:
    """The state whose range of speeds applies to a character that carries a prop."""
    if state := character.machine.state_of(Mode.CARRY):
        return state
    raise MotionFusionError(f"{character.name}'s state machine has no carry state for its prop: add one.")


def _manners(
    course: Course, character: Character, speed: float, slope: Floats, moments: Moments | None
) -> tuple[Ints, tuple[Manner, ...]]:
    """Each sample's manner: the route's, with the state machine run again where it is a walk or a run."""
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
    # `behaviour.pauses` makes the stops. Where the machine chooses idle, the route's own manner stays.
    free &= ~are_in(machine.states, [Mode.IDLE])[chosen]
    for index in np.unique(chosen[free]):
        state = machine.states[index]
        for start, end in runs(free & (chosen == index)):
            manner[start:end] = len(manners)
            manners.append(Manner(state.mode, reason(machine, state, facts, start), state.id, state.clip))
    return manner, tuple(manners)


def _speed_in(manner: Manner, character: Character, abilities: Abilities, speed: float) -> float:
    """The wanted speed in m/s, clamped to what a manner's mode and state allow."""
    if manner.mode in LEAPS:
        return min(speed, abilities.walk)
    if manner.mode is Mode.RUN and speed < abilities.run:
        speed = JOG * abilities.run
    state = next((state for state in character.machine.states if state.id == manner.state), None)
    if state:
        speed = state.limit(speed)
    if character.carry:
        speed = min(speed, carry_state(character).max_speed)
    return max(min(speed, abilities.speed_in(manner.mode)), _LEAST_LIMIT)


def _terrain_limit(course: Course, character: Character, abilities: Abilities) -> Floats:
    """(samples,), the speed limit in m/s on stairs, by the rate of ascent, and in tight gaps."""
    route = course.route
    tight = route.room.min(axis=1) < character.body.radius
    limit = np.where(tight[route.sample_at(course.along)], _BRISK * abilities.walk, np.inf)
    for index, span in enumerate(route.spans):
        if span.manner.mode is Mode.STAIRS:
            here = course.span == index
            rise = np.abs(np.diff(course.points[here, 2])).sum()
            limit[here] = np.minimum(limit[here], abilities.ascent * (span.end - span.start) / (rise + 1e-6))
    return limit


def _askew_limit(askew: Floats, abilities: Abilities) -> Floats:
    """(samples,), the speed in m/s at which the body goes sideways or backwards as fast as it can."""
    effort = np.hypot(np.sin(askew) / SIDE_SPEED, np.minimum(np.cos(askew), 0) / BACK_SPEED)
    return abilities.walk / np.maximum(effort, 1e-6)


def _at_ease(limit: Floats, along: Floats, curvature: Floats, starts: bool) -> Floats:
    """Speed limits (samples,) of one walk, lowered in bends, at its end, and where it `starts`."""
    reach = _EASING * limit.max()
    setting_off = _SETTING_OFF * np.exp((along[0] - along) / reach) * starts
    braking = _BRAKING * np.exp((along - along[-1]) / reach)
    tightness = _EASY_BEND * limit * curvature
    slowing = np.maximum(np.cbrt(tightness), np.cbrt(_TIGHT_BEND) * np.sqrt(tightness / _TIGHT_BEND))
    easy = np.minimum(limit.max() * (1 - np.maximum(setting_off, braking)), limit / slowing)
    return np.minimum(limit, np.maximum(easy, SLOWEST))


def _curvature_limited(limit: Floats, curvature: Floats, grip: float) -> Floats:
    """Speed limits (samples,), lowered to bound the turning rate, and the lateral acceleration by `grip`."""
    safe = np.minimum(_CORNERING * TURN_RATE / curvature, np.sqrt(_CORNERING * grip / curvature))
    return np.minimum(limit, np.maximum(safe, SLOWEST))


def _acceleration_limited(limit: Floats, acceleration: float) -> Floats:
    """The highest speeds under a limit with bounded acceleration, by a forward and a backward pass."""
    gain = 2 * acceleration * SPACING * np.arange(len(limit))
    rising = np.minimum.accumulate(limit**2 - gain) + gain
    falling = np.minimum.accumulate((limit**2 + gain)[::-1])[::-1] - gain
    return np.sqrt(np.minimum(rising, falling))
