"""One character's proportions, in the canonical skeleton's reference pose."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from ..digest import DigestedOnce
from ..math import rotations as rot
from ..math.arrays import Floats, Ints
from .joints import ANKLES, ELBOWS, KNEES, SHOULDERS, WRISTS, Joint, rest_positions

GRAVITY = 9.81
"""m/s²."""
ADULT_LEG = 0.85
"""Metres from hip to ankle."""
EYE_LEVEL = 0.4
"""The eyes' share of the way from the head's joint to its top."""
ARM_ROOM = 0.04
"""In body heights: the room that a swinging arm needs beyond the shoulder."""


@dataclass(frozen=True, eq=False)
class Body(DigestedOnce):
    """Bone lengths and skin measures, in metres. Pairs are left, then right.

    Attributes:
        height: From the soles to the top of the head.
        offsets: (22, 3), each joint from its parent. Elbows, wrists, knees and ankles lie straight
            below their parents. The pelvis's entry is its place above the floor, (0, 0, z).
        heel: (2, 3), the back end of the sole, from the ankle.
        ball: (2, 3), the point of the sole under the ball joint, from the ankle.
        tip: (2, 3), the front end of the sole, from the ankle. All three lie on the floor.
        foot_width: Across the sole.
        palm: (2, 3), the middle of the palm's surface, from the wrist.
        hand_length: From the wrist to the fingertips.
        radii: (22,), the thickness of the skin round the segment that starts at each joint; for
            the trunk, its half-width.
        skin: (points, 3), a few hundred samples of the skin, its extremes included, each from the
            joint that moves it most.
        skin_joints: (points,), those joints.
        has_toes: False where the foot can't bend at the ball.
        hands: (2, grips, n, 3), the same points of each hand's skin, from its wrist, at grips spaced evenly
            from -1 to 1. There are none unless it was measured on a rig.
    """

    height: float
    offsets: Floats
    heel: Floats
    ball: Floats
    tip: Floats
    foot_width: float
    palm: Floats
    hand_length: float
    radii: Floats
    skin: Floats
    skin_joints: Ints
    has_toes: bool = True
    hands: Floats = field(default_factory=lambda: np.empty((2, 0, 0, 3)))

    @cached_property
    def rest(self) -> Floats:
        """(22, 3), the joints in the reference pose, standing on the origin."""
        return rest_positions(self.offsets, self.offsets[0])

    @cached_property
    def leg_bones(self) -> Floats:
        """(2, 2), the lengths of the thighs, and then of the shins."""
        return rot.norm(self.offsets[[KNEES, ANKLES]])

    @cached_property
    def leg_length(self) -> float:
        """From hip to ankle."""
        return float(self.leg_bones.sum() / 2)

    @cached_property
    def arm_length(self) -> float:
        """From shoulder to wrist."""
        return float(rot.norm(self.offsets[[ELBOWS, WRISTS]]).sum() / 2)

    def arm_reach(self, side: int) -> float:
        """From shoulder to palm."""
        return float(self.arm_length - self.palm[side, 2])

    @property
    def hip_height(self) -> float:
        """The height of the hip joints above the floor, with straight legs."""
        return float(self.offsets[0, 2])

    @property
    def eye_height(self) -> float:
        """The height of the eyes above the floor, when standing."""
        return float((1 - EYE_LEVEL) * self.rest[Joint.HEAD, 2] + EYE_LEVEL * self.height)

    @property
    def eyes(self) -> Floats:
        """(3,), the offset from the head's joint to the eyes."""
        return (self.eye_height - self.rest[Joint.HEAD, 2]) * rot.Z

    @cached_property
    def sole_ends(self) -> tuple[float, float]:
        """How far ahead of the ankle the heel and the tip lie."""
        return float(self.heel[:, 0].min()), float(self.tip[:, 0].max())

    @property
    def pendulum_speed(self) -> float:
        """√(g · hip height), in m/s. A speed over this, squared, is the Froude number."""
        return math.sqrt(GRAVITY * self.hip_height)

    @cached_property
    def shoulder_radius(self) -> float:
        """Half the width across the shoulders, or across the trunk or head where that is wider."""
        shoulders = np.abs(self.rest[SHOULDERS, 1]) + self.radii[SHOULDERS]
        return float(max(shoulders.max(), self.radii[: Joint.LEFT_CLAVICLE].max()))

    @cached_property
    def radius(self) -> float:
        """Half the width that the body needs with its arms swinging freely."""
        return self.shoulder_radius + ARM_ROOM * self.height

    def scaled(self, factor: float) -> Body:
        """The same proportions at another size."""
        sizes = (each.name for each in fields(self) if each.name not in ("skin_joints", "has_toes"))
        return replace(self, **{name: getattr(self, name) * factor for name in sizes})
