"""Which facts are known when each mode is decided.

Routes are planned before anything is timed, so modes that cross obstacles can't depend on time or on others.
"""

from dataclasses import replace

from ...math.arrays import Floats
from ...skeleton.body import Body
from ..abilities import abilities_of
from ..modes import LEAPS, Mode
from .conditions import And, Compare, Condition, Not, Or
from .facts import Fact, Facts
from .states import Machine

OF_THE_MOMENT = frozenset({Fact.TIME, Fact.NEAR})
"""The facts that are known only once a route has been timed."""
_OBSTACLE_MODES = frozenset({*LEAPS, Mode.STEP_OVER, Mode.STAIRS})


def facts_known_for(mode: Mode) -> frozenset[Fact]:
    """The facts that a transition into a mode can go by. The others are unknown, and fire nothing."""
    if mode in _OBSTACLE_MODES:
        return frozenset(Fact) - OF_THE_MOMENT
    if mode in (Mode.HANDSHAKE, Mode.WAVE, Mode.TALK):
        return OF_THE_MOMENT
    if mode is Mode.IDLE:
        return frozenset(Fact) - {Fact.HEADROOM, Fact.SLOPE}
    return frozenset([Fact.LOAD] if mode is Mode.CARRY else Fact)


def own_facts(body: Body, speed: float, load: float) -> dict[Fact, Floats | float]:
    """The facts that hold for a character everywhere: its speed in m/s, Froude number, and load in kg."""
    return {Fact.SPEED: speed, Fact.FROUDE: (speed / body.pendulum_speed) ** 2, Fact.LOAD: load}


def routing_machine(machine: Machine, body: Body, speed: float | None, load: float) -> Machine:
    """A machine partially evaluated for a character's speed and load, in the transitions that routes use.

    Machines that then decide alike are equal, so their characters still share one grid.
    """
    own = own_facts(body, speed or abilities_of(body).walk, load)
    transitions = (
        replace(each, condition=_given(each.condition, Facts(body.height, own)))
        if machine.state(each.target).mode in {*_OBSTACLE_MODES, Mode.STOOP}
        else each
        for each in machine.transitions
    )
    return replace(machine, transitions=tuple(transitions))


def _given(condition: Condition, facts: Facts) -> Condition:
    """A condition with known comparisons folded to constants: an empty And is true, an empty Or false."""
    if isinstance(condition, And | Or):
        return type(condition)(tuple(_given(term, facts) for term in condition.terms))
    if isinstance(condition, Not):
        return Not(_given(condition.term, facts))
    if isinstance(condition, Compare) and condition.fact in facts.values:
        return And() if condition.truth(facts)[0] else Or(())
    return condition
