"""From a policy's outputs to joint angles. Every function takes any number of leading axes."""

import numpy as np

from ..math.arrays import Bools, Floats

MAX_ADDED = np.radians(5)
MAX_TURN = np.radians(6)
"""The furthest that a joint turns in one frame of the simulation."""
EASING = 0.3


def blend_shares(weights: Floats) -> Floats:
    """Weights (..., references) divided by their sum, and clamped to [0, 1]. All zero shares equally."""
    positive = np.maximum(weights, 0.0) + 1e-9
    return np.clip(positive / positive.sum(axis=-1, keepdims=True), 0.0, 1.0)


def blend(weights: Floats, references: Floats) -> Floats:
    """The mean (..., angles) of the references (references, angles), by their shares."""
    return blend_shares(weights) @ references


def add_angle(angles: Floats, extra: Floats, low: float = -MAX_ADDED, high: float = MAX_ADDED) -> Floats:
    """Reach a little past what any blend can, by an extra angle that is clamped to a range."""
    return angles + np.clip(extra, low, high)


def ease_towards(previous: Floats, target: Floats, share: float = EASING) -> Floats:
    """Go only part of the way to a target. With the limit on turning alone, the arms jitter."""
    return previous + share * (target - previous)


def limit_turn(previous: Floats, target: Floats, limit: float = MAX_TURN) -> tuple[Floats, Bools]:
    """The next pose (..., angles), and whether the limit held it back.

    The whole step shrinks by one factor, so the two palms stay in one plane on the way.
    """
    step = target - previous
    excess = np.abs(step).max(axis=-1, keepdims=True) / limit
    return previous + step / np.maximum(excess, 1.0), excess[..., 0] > 1
