"""What a load does to the one who carries it."""

from dataclasses import replace

from ..skeleton.body import Body
from .abilities import abilities_of
from .modes import LEAPS, Mode
from .shot import Character, Prop

BODY_MASS_INDEX = 23.0
"""kg/m², from which a body's mass is guessed."""
HEAVIEST = 0.6
"""The share of its own mass that a body lifts."""
SLOWING = 0.7
"""The share of its speed that it would lose under its own mass."""
UNSTEADY = frozenset({*LEAPS, Mode.RUN})
"""The modes in which a balanced prop is dropped."""


def burden_of(mass: float, body: Body) -> float:
    """A mass in kg, as a share of a body's own."""
    return mass / (BODY_MASS_INDEX * body.height**2)


def burden_factor(load: Prop | None, body: Body) -> float:
    """The factor on a body's natural speed."""
    return 1 - SLOWING * burden_of(load.mass, body) if load else 1.0


def balancer_of(who: Character) -> Character:
    """A character who neither runs nor leaps, and keeps to its natural speed at most."""
    machine = who.machine
    steady = tuple(each for each in machine.transitions if machine.state(each.target).mode not in UNSTEADY)
    speed = who.speed and min(who.speed, abilities_of(who.body).walk)
    return replace(who, machine=replace(machine, transitions=steady), speed=speed)
