"""The carriage: what each trait does to the trunk, the head and the arms."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.joints import CLAVICLES, ELBOWS, SHOULDERS, SIDES, UPPER, WRISTS, Joint
from ..pose import BEND_SHARES
from .traits import Trait

SLUMPED_SHOULDERS = 0.6, 0.25
"""The shares of a slump by which the clavicles come forward, and drop."""
SHOULDER_PHASE = 0.02
"""The phase of a stride at which the left arm is furthest back."""
ROCK_PHASE = 0.22
"""The phase at which the trunk has rocked furthest to the left, over that foot."""


def _turns() -> Floats:
    """(traits, 14, 3), each joint's rotation vector for one degree of each trait, in a body that faces +X."""
    turns = np.zeros((len(Trait), UPPER, 3))

    def trunk(trait: Trait, axis: Floats, shares: list[float], arms: float = 0.0) -> None:
        """By shares from the pelvis to the head. The clavicles go with the upper chest."""
        turns[trait] += np.outer([*shares, *[shares[Joint.UPPER_CHEST], arms, arms, arms] * 2], axis)

    turns[Trait.LEAN] = np.outer(BEND_SHARES, rot.Y)
    trunk(Trait.SLUMP, rot.Y, [-0.25, 0.05, 0.55, 1.15, 1.5, 0.45])
    trunk(Trait.LIST, -rot.X, [0.1, 0.6, 0.9, 1.0, 0.8, 0.5], 0.3)
    trunk(Trait.HIP_HIKE, rot.X, [1.0, 0.45, -0.15, -0.55, -0.3, -0.1], 0.3)
    trunk(Trait.HIP_HIKE, rot.Z, [0.4, 0.25, 0.1, 0.0, 0.0, 0.0])
    trunk(Trait.CHEST_TURN, rot.Z, [0.2, 0.45, 0.75, 1.0, 0.5, 0.1], 1.0)
    trunk(Trait.HEAD_TURN, rot.Z, [0.04, 0.08, 0.14, 0.2, 0.6, 1.0], 0.2)
    trunk(Trait.HEAD_PITCH, rot.Y, [0.0, 0.0, 0.05, 0.1, 0.6, 1.0])
    trunk(Trait.HEAD_TILT, rot.X, [0.0, 0.0, 0.0, 0.0, 0.5, 1.0])
    for side, sign in enumerate(SIDES):
        arm = [SHOULDERS[side], ELBOWS[side], WRISTS[side]]
        turns[Trait.LEFT_ARM + side, arm] = turns[Trait.LEFT_ELBOW + side, arm[1:]] = -rot.Y
        turns[Trait.SPREAD, arm], turns[Trait.ARMS_LEFT, arm] = sign * rot.X, rot.X
        turns[Trait.SLUMP, CLAVICLES[side]] -= sign * np.dot(SLUMPED_SHOULDERS, [rot.Z, rot.X])
    return np.radians(turns)


_TURNS = _turns()


def carriage_of(traits: Floats) -> Floats:
    """(frames, 14, 3), the rotation vectors by which traits turn each joint of a body that faces +X."""
    return np.tensordot(_TURNS.T, traits.T, 1).T


def swing_factors(traits: Floats) -> Floats:
    """(frames, 14), the factor on each joint's swing about its mean."""
    logs = np.tile(traits[:, Trait.TRUNK_SWING], (UPPER, 1)).T
    for side in (0, 1):
        logs[:, CLAVICLES[side] : WRISTS[side] + 1] = traits[:, [Trait.LEFT_SWING + side]]
        logs[:, ELBOWS[side] : WRISTS[side] + 1] += traits[:, [Trait.FOREARM_SWING]] / 2
        logs[:, SHOULDERS[side]] -= traits[:, Trait.FOREARM_SWING] / 2
    return np.exp(logs)


def with_swings(traits: Floats, phase: Floats, amplitude: Floats) -> Floats:
    """Traits in which the swings of a personal gait have become its carriage at each phase of the stride."""
    traits, angle = traits.copy(), 2 * np.pi * (phase - SHOULDER_PHASE)
    arms = amplitude * np.exp(np.minimum(traits[:, Trait.LEFT_SWING : Trait.RIGHT_SWING + 1].mean(1), 0))
    lag = traits[:, Trait.ARM_LAG] * arms * np.sin(angle)
    traits[:, Trait.LEFT_ARM] -= lag
    traits[:, Trait.RIGHT_ARM] += lag
    traits[:, Trait.ARMS_LEFT] += traits[:, Trait.ARM_CROSS] * arms * np.cos(angle)
    traits[:, Trait.LIST] += traits[:, Trait.ROCK] * amplitude * np.cos(2 * np.pi * (phase - ROCK_PHASE))
    return traits
