"""Why a machine chose a state, in words for the report."""

import math

from .conditions import Compare, Unit, leaves
from .facts import Fact, Facts
from .states import Machine, State

_PHRASES = {
    Fact.HEADROOM: "{:.2f} m of headroom",
    Fact.OBSTACLE_HEIGHT: "an obstacle {:.2f} m high",
    Fact.OBSTACLE_DEPTH: "{:.2f} m deep",
    Fact.GAP: "a gap of {:.2f} m",
    Fact.RISE: "a ledge of {:.2f} m",
    Fact.STEP: "steps of {:.2f} m",
    Fact.SLOPE: "a slope of {:.0f}°",
    Fact.SPEED: "{:.2f} m/s",
    Fact.FROUDE: "Froude number {:.2f}",
    Fact.TIME: "at {:.1f} s",
    Fact.NEAR: "someone {:.1f} m away",
    Fact.LOAD: "carrying {:.1f} kg",
}


def reason(machine: Machine, state: State, facts: Facts, place: int = 0) -> str:
    """The facts at one place that the transition into a state tests: "1.42 m of headroom, 1.78 m tall"."""
    conditions = (transition.condition for transition in machine.transitions if transition.target == state.id)
    fired = next((condition for condition in conditions if condition.truth(facts)[place] == 1), None)
    phrases, by_height = [], False
    for leaf in leaves(fired) if fired else ():
        if not isinstance(leaf, Compare):
            phrases.append(f"{'in' if leaf.truth(facts)[place] == 1 else 'outside'} {leaf.name}")
        elif math.isfinite(value := facts[leaf.fact][place]):
            phrases.append(_phrase(leaf.fact, value))
            by_height |= leaf.unit is not Unit.PLAIN
    if by_height:
        phrases.append(f"{facts.height:.2f} m tall")
    return ", ".join(dict.fromkeys(phrases))


def _phrase(fact: Fact, value: float) -> str:
    if fact is Fact.RISE and value < 0:
        return f"a drop of {-value:.2f} m"
    return _PHRASES[fact].format(math.degrees(value) if fact is Fact.SLOPE else value)
