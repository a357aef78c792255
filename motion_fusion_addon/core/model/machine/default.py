"""The default state machine, for a character that has no node tree of its own."""

from functools import cache

from ..abilities import RUN_FROUDE
from ..modes import Mode
from .conditions import And, Compare, Condition, Unit
from .facts import Fact
from .states import Machine, State, Transition


def _up_to(fact: Fact, share: float) -> tuple[Compare, Compare]:
    return Compare(fact, "above", 0.0), Compare(fact, "below", share, Unit.SHARE)


# Each row is a mode, its cost per metre in routing, and the condition for entering it, in order of trial.
# The upper limits lie beyond the abilities of any body, so those decide until a user lowers these.
_RULES: tuple[tuple[Mode, float, Condition], ...] = (
    (Mode.JUMP, 4.0, And(_up_to(Fact.GAP, 1.0))),
    (
        Mode.STEP_OVER,
        2.5,
        And((*_up_to(Fact.OBSTACLE_HEIGHT, 0.4), Compare(Fact.OBSTACLE_DEPTH, "below", 0.3, Unit.SHARE))),
    ),
    (Mode.CLIMB, 8.0, And(_up_to(Fact.RISE, 0.9))),
    (Mode.DROP, 5.0, And((Compare(Fact.RISE, "below", 0.0), Compare(Fact.RISE, "above", -1.0, Unit.SHARE)))),
    (Mode.STAIRS, 1.5, Compare(Fact.STEP, "above", 0.0)),
    (Mode.STOOP, 2.0, Compare(Fact.HEADROOM, "below", 0.04, Unit.OVERHEAD)),
    (Mode.HANDSHAKE, 1.0, Compare(Fact.NEAR, "below", 1.5)),
    (Mode.WAVE, 1.0, Compare(Fact.NEAR, "below", 5.0)),
    (Mode.IDLE, 1.0, Compare(Fact.SPEED, "below", 0.05)),
    (Mode.RUN, 1.0, Compare(Fact.FROUDE, "above", RUN_FROUDE)),
    (Mode.CARRY, 1.0, Compare(Fact.LOAD, "above", 0.0)),
)


@cache
def default_machine() -> Machine:
    """Walk as the hub, with one transition from it to a state for every other mode but Talk."""
    hub = State(Mode.WALK.value, Mode.WALK)
    return Machine(
        states=(hub, *(State(mode.value, mode, cost=cost) for mode, cost, _ in _RULES)),
        transitions=tuple(Transition(hub.id, mode.value, condition) for mode, _, condition in _RULES),
    )
