"""Building blocks of generated poses: periodic curves, a trunk, arms and legs.

Angles are given in degrees here, as the gait literature gives them.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton import limbs
from ...skeleton.body import Body
from ...skeleton.joints import CLAVICLES, ELBOWS, SHOULDERS, SIDES, WRISTS, Joint

Table = Mapping[float, float]
"""A periodic curve: values by percent of the cycle, from 0 up to but not including 100."""

SPINE_SHARES = np.array([0.0, 0.35, 0.72, 1.0])[:, None]
"""How far the pelvis, spine, chest and upper chest each turn from the pelvis towards the chest."""
NECK_SHARE = 0.55
"""How far the neck turns from the chest towards the head."""
CLAVICLE_SHARE, ARM_YAW_SHARE = 0.14, 0.6
"""The share of an arm's swing that its clavicle follows, and of the chest's yaw that the arms follow."""
WRIST_ROLL, WRIST_YAW = 4, 8
"""Degrees by which a relaxed hand is turned in from its forearm."""


def periodic(table: Table, phase: Floats) -> Floats:
    """A smooth closed curve through a table, at phases in cycles."""
    from scipy.interpolate import CubicSpline

    knots, values = list(table), list(table.values())
    return CubicSpline([*knots, knots[0] + 100], [*values, values[0]], bc_type="periodic")(100 * phase)


def wave(phase: Floats, peak: float, harmonic: int = 1) -> Floats:
    """A cosine from -1 to 1 that is highest at the phase `peak`, `harmonic` times a cycle."""
    return np.cos(2 * np.pi * harmonic * (phase - peak))


def turn(roll: ArrayLike = 0.0, pitch: ArrayLike = 0.0, yaw: ArrayLike = 0.0) -> Floats:
    """A rotation that rolls (left side up), then pitches (forward), then yaws (to the left)."""
    tilted = rot.multiply(rot.about(rot.Y, np.radians(pitch)), rot.about(rot.X, np.radians(roll)))
    return rot.multiply(rot.about(rot.Z, np.radians(yaw)), tilted)


def trunk(pelvis: Floats, chest: Floats, head: Floats) -> Floats:
    """(frames, 22, 4) world rotations with the spine and neck curved evenly between three given."""
    world = np.tile(rot.IDENTITY, (len(pelvis), len(Joint), 1))
    world[:, : Joint.NECK] = rot.slerp(pelvis[:, None], chest[:, None], SPINE_SHARES.T)
    world[:, Joint.NECK] = rot.slerp(chest, head, NECK_SHARE)
    world[:, Joint.HEAD] = head
    return world


def hang_arms(
    world: Floats,
    *,
    swing: Floats,
    spread: ArrayLike,
    inward: ArrayLike,
    elbow: ArrayLike,
    wrist: ArrayLike = 0.0,
    shrug: ArrayLike = 0.0,
) -> None:
    """Pose both arms in `world`, from its upper chest. Each angle broadcasts to (frames, 2).

    Args:
        swing: Of the upper arm, forward from the vertical.
        spread: Of the upper arm, away from the body.
        inward: The turn of the upper arm about itself that brings the forearm across the body.
        elbow: Its flexion.
        wrist: How far the hand swings on, ahead of the forearm.
        shrug: How far the clavicle rises.
    """
    chest = world[:, Joint.UPPER_CHEST, None]
    world[:, CLAVICLES] = rot.multiply(chest, turn(roll=SIDES * shrug, yaw=-CLAVICLE_SHARE * SIDES * swing))
    facing = rot.about(rot.Z, ARM_YAW_SHARE * rot.yaw_of(chest))
    hanging = rot.multiply(facing, turn(roll=SIDES * spread, pitch=-swing))
    world[:, SHOULDERS] = rot.multiply(hanging, turn(yaw=-SIDES * inward))
    world[:, ELBOWS] = rot.multiply(world[:, SHOULDERS], turn(pitch=-np.asarray(elbow)))
    world[:, WRISTS] = rot.multiply(
        world[:, ELBOWS], turn(-WRIST_ROLL * SIDES, -np.asarray(wrist), -WRIST_YAW * SIDES)
    )


def leg_angles(body: Body, reach: Floats) -> Floats:
    """(..., 3): the leg's roll, the thigh's forward swing and the knee's flexion, in degrees.

    `reach` is (..., 3), from the hip to the ankle. The knee points along +X.
    """
    thigh, shin = body.leg_bones[:, 0]
    knee = limbs.bend_for(thigh, shin, rot.norm(reach))
    forward = np.arctan2(reach[..., 0], np.hypot(reach[..., 1], reach[..., 2]))
    ahead = limbs.lead_of(thigh, shin, knee)
    return np.degrees(np.stack([np.arctan2(reach[..., 1], -reach[..., 2]), forward + ahead, knee], -1))


def leg_rotations(angles: Floats) -> tuple[Floats, Floats]:
    """The world rotations of the thigh and the shin, from `leg_angles`."""
    roll, thigh, knee = np.moveaxis(angles, -1, 0)
    plane = turn(roll=roll)
    return rot.multiply(plane, turn(pitch=-thigh)), rot.multiply(plane, turn(pitch=knee - thigh))
