"""Two arms as 14 angles, in the *carrier's frame*: midway between the shoulders, level, X along the travel.

Each arm has, in order: the shoulder's turns about Y, X and Z; the elbow's bend; the forearm's twist;
and the wrist's turns about X and Y. The right arm's angles are those of its mirror image.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats
from ..skeleton import limbs
from ..skeleton.body import Body
from ..skeleton.joints import ELBOWS, SHOULDERS, SIDES, WRISTS

ANGLES = 14
WRIST_FLEXION = np.tile(np.eye(7)[5], 2)
RANGES = np.radians([(-170, 50), (-40, 130), (-80, 90), (0, 145), (-80, 130), (-75, 70), (-30, 35)] * 2)
"""(14, 2), a person's joint limits in radians."""
FOREARM_SHARE = 0.6
"""Of the twist, the share that the forearm's bone takes, so that neither end of it wrings the skin."""
BEARING = {"sphere": 0.8, "box": 1.25}
"""A hand's thickness under each prop, over that at its middle: a ball lies on its edge, a box on its heel."""
PALM_NORMALS = np.outer(-SIDES, rot.Y)

_AXES = np.array([rot.Y, rot.X, rot.Z, -rot.Y, rot.Z, rot.X, rot.Y])
_MIRROR = np.array([np.ones(4), rot.MIRROR])


@dataclass(frozen=True, eq=False)
class ArmPose:
    """Rotations (..., 2, 4) and places (..., 2, 3). A pad is the middle of a flat hand's inner face."""

    upper: Floats
    forearm: Floats
    hand: Floats
    elbow: Floats
    pad: Floats

    @cached_property
    def place(self) -> Floats:
        """(..., 3), the spot between the palms on which the prop belongs."""
        return self.pad.mean(axis=-2)

    @cached_property
    def normal(self) -> Floats:
        """(..., 3), the mean unit normal of the two palms."""
        return rot.unit(rot.rotate(self.hand, PALM_NORMALS).sum(axis=-2))


class Arms:
    """Forward and inverse kinematics of one body's arms, for a prop of some shape."""

    def __init__(self, body: Body, shape: str = "sphere") -> None:
        self.body = body
        self.middle = body.rest[SHOULDERS].mean(axis=0)
        self.shoulders = body.rest[SHOULDERS] - self.middle
        self.upper, self.lower = rot.norm(body.offsets[ELBOWS]), rot.norm(body.offsets[WRISTS])
        self.pads = np.column_stack([body.palm[:, :2] * (1, BEARING[shape]), [-body.hand_length / 2] * 2])

    def pose(self, angles: Floats) -> ArmPose:
        """Forward kinematics, from angles (..., 14)."""
        pairs = angles.reshape(*angles.shape[:-1], 2, 7)
        turns = np.moveaxis(rot.about(_AXES, pairs) * _MIRROR[:, None], -2, 0)
        upper = rot.multiply(rot.multiply(turns[0], turns[1]), turns[2])
        lower = rot.multiply(upper, turns[3])
        hand = rot.multiply(rot.multiply(lower, turns[4]), rot.multiply(turns[5], turns[6]))
        forearm = rot.multiply(lower, rot.about(rot.Z, FOREARM_SHARE * SIDES * pairs[..., 4]))
        elbow = self.shoulders + rot.rotate(upper, self.body.offsets[ELBOWS])
        wrist = elbow + rot.rotate(lower, self.body.offsets[WRISTS])
        return ArmPose(upper, forearm, hand, elbow, wrist + rot.rotate(hand, self.pads))

    def solve(self, pads: Floats, hands: Floats, guides: Floats) -> Floats:
        """Inverse kinematics: the angles (..., 14) for the pads' places (..., 2, 3) and the hands' rotations.

        `guides` (..., 2, 4) decide where the elbows point, as in `limbs.reach`.
        """
        line = pads - rot.rotate(hands, self.pads) - self.shoulders
        upper, lower = limbs.reach(line, self.upper, self.lower, guides, limbs.ELBOW)
        bend = rot.angle_of(rot.multiply(rot.inverse(upper), lower))
        wrist = _euler(rot.multiply(rot.inverse(lower), hands) * _MIRROR, "ZXY")
        pairs = np.concatenate([_euler(upper * _MIRROR, "YXZ"), bend[..., None], wrist], axis=-1)
        return pairs.reshape(*pairs.shape[:-2], ANGLES)


def _euler(rotations: Floats, order: str) -> Floats:
    from scipy.spatial.transform import Rotation

    flat = Rotation.from_quat(rotations.reshape(-1, 4), scalar_first=True).as_euler(order)
    return flat.reshape(*rotations.shape[:-1], 3)
