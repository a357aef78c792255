"""Traits: how far a body departs from its clips on each frame, by direction, age, build, seed and drift."""

from collections.abc import Mapping
from enum import IntEnum, auto

import numpy as np

from ...math import curves
from ...math.arrays import Floats
from ...math.wandering import wander
from ...model.shot import Character
from ...model.style import Styled, ages_of, controls_of
from ...model.track import Track
from ...skeleton.body import Body
from ...skeleton.joints import Joint


class Trait(IntEnum):
    """A column of traits (frames, traits), in which 0 is as the clip has it.

    Up to `BOUNCE` they are logarithms of factors, the two widths are in legs, and the rest are degrees.
    """

    STEP = 0
    LEFT_SWING = auto()
    RIGHT_SWING = auto()
    FOREARM_SWING = auto()
    TRUNK_SWING = auto()
    BOUNCE = auto()
    WIDTH = auto()
    STANDING_WIDTH = auto()
    TOE_OUT = auto()
    # Swings that are added to the stride's own.
    ARM_LAG = auto()
    ARM_CROSS = auto()
    ROCK = auto()
    # The carriage.
    LEAN = auto()
    SLUMP = auto()
    LIST = auto()
    HIP_HIKE = auto()
    CHEST_TURN = auto()
    HEAD_TURN = auto()
    HEAD_PITCH = auto()
    HEAD_TILT = auto()
    LEFT_ARM = auto()
    RIGHT_ARM = auto()
    ARMS_LEFT = auto()
    SPREAD = auto()
    LEFT_ELBOW = auto()
    RIGHT_ELBOW = auto()


def _row(**amounts: float) -> Floats:
    """(traits,), from amounts by name. `swing`, `arm` and `elbow` stand for both sides."""
    row = np.zeros(len(Trait))
    for name, amount in amounts.items():
        names = [f"left_{name}", f"right_{name}"] if name in ("swing", "arm", "elbow") else [name]
        row[[Trait[each.upper()] for each in names]] = amount
    return row


_BY_CONTROL: Mapping[str, tuple[Floats, Floats]] = {
    "energy": (
        _row(step=-0.06, swing=-0.4, bounce=-0.25, rock=1.6, slump=5, head_pitch=7, elbow=-7, width=0.008),
        _row(swing=0.15, forearm_swing=0.1, bounce=0.15, lean=2, head_pitch=-2, elbow=20, arm=-4),
    ),
    "posture": (
        _row(slump=17, lean=2, head_pitch=7, arm=2),
        _row(slump=-8, lean=-1.5, head_pitch=-3, arm=-2),
    ),
    "arm_swing": (_row(swing=-1.6, trunk_swing=-0.3), _row(swing=0.5, trunk_swing=0.35, arm_cross=2)),
    "stance": (
        _row(width=-0.02, standing_width=-0.03, toe_out=-4, spread=-2),
        _row(width=0.05, standing_width=0.075, toe_out=7, spread=5, rock=1.8),
    ),
}
"""The traits at -1 and at 1 of each control."""
_CHILD = _row(
    step=-0.14, width=0.03, standing_width=0.02, swing=0.2, bounce=0.3, rock=1.3, spread=8, elbow=9, slump=-3
)
_OLD = _row(
    step=-0.1,
    width=0.02,
    standing_width=0.015,
    toe_out=4,
    swing=-0.55,
    trunk_swing=-0.4,
    bounce=-0.3,
    slump=13,
    lean=4,
    elbow=12,
    arm=-3,
)
_STOUT = _row(step=-0.05, width=0.02, toe_out=4, rock=1.6, bounce=-0.2, trunk_swing=-0.2, lean=-1.5)
STOUTNESS = (0.095, 0.14)
"""The waist's half-width, in heights, over which a build becomes wholly stout."""

_PERSONAL = _row(
    swing=0.22, forearm_swing=0.3, trunk_swing=0.35, bounce=0.2, width=0.012, toe_out=4, arm_lag=5.5,
    arm_cross=3, rock=1.3, lean=1.5, slump=3, head_pitch=3, head_tilt=1.5, arm=2, spread=1.5, elbow=4,
)  # fmt: skip
"""How far each trait may differ, either way, from one person to the next."""
_BOTH_ARMS = _row(swing=0.25, elbow=5)
"""The same for what a person's two arms share."""
_USUAL = _row(swing=-0.14, elbow=-3)
"""The middle of those ranges. The starter walk swings its arms more than most people do."""
_LEAST_PERSONAL = 0.35
"""The least share of that by which each does, so that nobody is the average."""
_DRIFT = _row(
    step=0.015, swing=0.1, forearm_swing=0.08, trunk_swing=0.1, width=0.006, toe_out=1.2, lean=0.55,
    list=0.55, chest_turn=1.0, head_turn=2.2, head_pitch=1.2, head_tilt=0.7, arm=1.5, spread=0.6, elbow=2.2,
)  # fmt: skip
"""The standard deviation of each trait's drift."""
_DRIFT_PERIODS = {1.1: 0.85, 4.3: 0.8}
"""The drift's share at each of these periods in seconds: about a stride, and several."""
_CHILDS_DRIFT = 0.7
"""The share by which a small child's is greater."""
STYLE_CHANGE = 0.35
"""Seconds, the sigma over which a task's style comes and goes."""


def directed_traits(character: Character, track: Track, fps: float) -> Floats:
    """(frames, traits), by the styles of a character and its tasks, and by its age if it is given one."""
    traits = np.tile(_by_controls(character), (len(track), 1))
    own, changed = traits[0].copy(), False
    for since, timed in track.approaches:
        change = _by_controls(character, timed.task) - own
        traits[since if timed.task.holds else timed.start : timed.end] += change
        changed |= change.any()
    traits = curves.smooth(traits, STYLE_CHANGE * fps) if changed else traits
    return traits if character.age is None else traits + _by_age(character)


def personal_traits(character: Character, seed: int) -> Floats:
    """(traits,), a gait of its own: by its seed and its build, and by its height if it has no age."""
    draws = character.random(seed, "gait").uniform(-1, 1, len(Trait) + 1)
    draws = np.sign(draws) * curves.mix(_LEAST_PERSONAL, 1.0, np.abs(draws))
    traits = _USUAL + _PERSONAL * draws[1:] + _BOTH_ARMS * draws[0] + _STOUT * _stoutness(character.body)
    return traits + _by_age(character) if character.age is None else traits


def drifting_traits(character: Character, seed: int, times: Floats) -> Floats:
    """(frames, traits), the slow changes by which no stride is like the last."""
    child, _ = ages_of(character.age, character.body.height)
    waves = [
        share * wander(character.random(seed, f"drift {period}"), times, period, len(Trait))
        for period, share in _DRIFT_PERIODS.items()
    ]
    return np.sum(waves, axis=0) * _DRIFT * (1 + _CHILDS_DRIFT * child)


def _by_controls(*styles: Styled) -> Floats:
    amounts = controls_of(*styles)._asdict()
    return np.sum([abs(amount) * _BY_CONTROL[name][amount > 0] for name, amount in amounts.items()], axis=0)


def _by_age(character: Character) -> Floats:
    child, old = ages_of(character.age, character.body.height)
    return child * _CHILD + old * _OLD


def _stoutness(body: Body) -> float:
    return float(curves.ramp(body.radii[Joint.SPINE] / body.height, *STOUTNESS))
