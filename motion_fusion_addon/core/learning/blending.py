"""From a policy's outputs to joint angles. Every function takes any number of leading axes."""

import numpy as np

from ..math.arrays import Bools, Floats

MAX_ADDED = np.radians(5)
"""rad. The most that a policy may add to the blend, at the wrists."""
MAX_TURN = np.radians(6)
"""rad. The joints' speed limit: the furthest that one turns in a frame of the simulation."""
EASING = 0.3
"""The share of the way to its target that a joint goes in one frame."""


def blend_shares(weights: Floats) -> Floats:
    """Weights (..., references) divided by their sum, and clamped to [0, 1]. All zero shares equally."""
    positive = np.maximum(weights, 0.0) + 1e-9
    return np.clip(positive / positive.sum(axis=-1, keepdims=True), 0.0, 1.0)


def blend(weights: Floats, references: Floats) -> Floats:
    """The mean (..., angles) of the references (references, angles), by their shares."""
    return blend_shares(weights) @ references


def add_angle(angles: Floats, extra: Floats) -> Floats:
    """Reach a little past what any blend can, by an extra angle that is clamped to a range."""
    return angles + np.clip(extra, -MAX_ADDED, MAX_ADDED)


def ease_towards(previous: Floats, target: Floats) -> Floats:
    """Exponential smoothing towards a target. With the speed limit alone, the arms jitter."""
    return previous + EASING * (target - previous)


def limit_turn(previous: Floats, target: Floats) -> tuple[Floats, Bools]:
    """The next pose (..., angles), and whether the limit held it back.

    The whole step shrinks by one factor, so the two palms stay in one plane on the way.
    """
    step = target - previous
    excess = np.abs(step).max(axis=-1, keepdims=True) / MAX_TURN
    return previous + step / np.maximum(excess, 1.0), excess[..., 0] > 1
