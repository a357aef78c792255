"""A style: how a character carries itself. A task's is added to its character's while the task lasts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..math.curves import ramp
from .settings import Affects, Choice, Number, setting


class Controls(NamedTuple):
    """The animator's four controls, each from -1 to 1."""

    energy: float = 0.0
    posture: float = 0.0
    arm_swing: float = 0.0
    stance: float = 0.0


PRESETS = {
    "natural": (0, "Its own way of moving", Controls()),
    "tired": (1, "Slow, slumped, with heavy arms", Controls(-0.9, -0.6, -0.3, 0.1)),
    "brisk": (2, "Quick and upright, with working arms", Controls(0.9, 0.3, 0.3, 0.0)),
    "relaxed": (3, "An easy stroll", Controls(-0.45, -0.1, 0.3, 0.2)),
    "proud": (4, "Chest out and chin up", Controls(0.1, 1.0, 0.2, 0.3)),
    "timid": (5, "Head down, arms in, feet close", Controls(-0.25, -0.7, -0.8, -0.8)),
    "swagger": (6, "Wide, rolling, with loose arms", Controls(-0.15, 0.5, 0.8, 1.0)),
}
"""By name: the stored number, the tooltip, and the controls."""
ENERGY_SPEED, OLD_AGE_SPEED = 0.2, -0.3
"""The shares of its natural speed that full energy, and great age, add."""
CHILDHOOD, OLD_AGE = (14.0, 3.0), (55.0, 90.0)
"""Years, over which a gait becomes wholly a small child's, or wholly an old person's."""
GROWTH = (0.86, 1.1, 1.38, 1.5), (2.0, 5.0, 10.0, 14.0)
"""Heights in metres, and the ages that they are taken for. Anyone taller is grown up."""

_CONTROL = Number(-1, 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Styled:
    """The settings of a style, which characters and tasks both have."""

    style: str = setting(
        Choice(tuple((name, number, tip) for name, (number, tip, _) in PRESETS.items())),
        "Style",
        "A preset, to which Energy, Posture, Arm Swing and Stance are added",
        "natural",
        affects=Affects.POSES,
        panel="style",
    )
    energy: float = setting(
        _CONTROL, "Energy", "From tired, at -1, to brisk, at 1", 0.0, affects=Affects.POSES, panel="style"
    )
    posture: float = setting(
        _CONTROL, "Posture", "From slumped, at -1, to erect, at 1", 0.0, affects=Affects.POSES, panel="style"
    )
    arm_swing: float = setting(
        _CONTROL,
        "Arm Swing",
        "From nearly still, at -1, to wide, at 1",
        0.0,
        affects=Affects.POSES,
        panel="style",
    )
    stance: float = setting(
        _CONTROL,
        "Stance",
        "From feet close, at -1, to wide apart, at 1",
        0.0,
        affects=Affects.POSES,
        panel="style",
    )


def controls_of(*styles: Styled) -> Controls:
    """The sum of some styles and their presets, within the controls' range."""
    parts = [PRESETS[each.style][2] for each in styles]
    parts += [Controls(each.energy, each.posture, each.arm_swing, each.stance) for each in styles]
    return Controls(*np.sum(parts, axis=0).clip(-1, 1).tolist())


def ages_of(age: float | None, height: float) -> tuple[float, float]:
    """How far someone is a small child, and how far old, from 0 to 1. With no age, height decides."""
    years = np.interp(height, *GROWTH) if age is None else age
    return float(ramp(years, *CHILDHOOD)), float(ramp(years, *OLD_AGE))


def is_childlike(age: float | None, height: float) -> bool:
    """Whether someone is so much a child that its feet hang from a seat sooner than stand on tiptoe."""
    return ages_of(age, height)[0] > 0.1


def speed_factor(controls: Controls, old: float) -> float:
    """The factor on a body's natural speed."""
    return (1 + ENERGY_SPEED * controls.energy) * (1 + OLD_AGE_SPEED * old)
