"""Rotations in each of Blender's rotation modes, with no flip or jump from one frame to the next."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats

CONSTANT = 1e-6  # a channel that varies less than this is keyed once


def rotation_channels(rotations: Floats, mode: str) -> tuple[str, Floats]:
    """The property that a rotation mode keys, and its values (frames, 3 or 4)."""
    rotations = rot.continuous(rotations if rotations[0, 0] >= 0 else -rotations)
    if mode == "QUATERNION":
        return "rotation_quaternion", rotations
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", _axis_angles(rotations)
    return "rotation_euler", _eulers(rotations, mode)


def _eulers(rotations: Floats, order: str) -> Floats:
    """Each rotation has two sets of angles. Keep to whichever continues the frame before."""
    first, second, third = map("XYZ".index, order)
    sign = 1 if (second - first) % 3 == 1 else -1
    m = rot.to_matrix(rotations)
    angles = np.empty((len(m), 3))
    angles[:, first] = np.arctan2(sign * m[:, third, second], m[:, third, third])
    angles[:, second] = np.arctan2(
        -sign * m[:, third, first], np.hypot(m[:, third, second], m[:, third, third])
    )
    # Taking the last angle from what the first leaves keeps the result exact in gimbal lock.
    cos, sin = np.cos(angles[:, first]), sign * np.sin(angles[:, first])
    column = cos[:, None] * m[:, :, second] - sin[:, None] * m[:, :, third]
    angles[:, third] = np.arctan2(-sign * column[:, first], column[:, second])

    others = angles + np.pi
    others[:, second] = np.pi - angles[:, second]
    stay, switch = (np.cos(option[1:] - angles[:-1]).sum(1) for option in (angles, others))
    switched = np.cumsum(np.r_[False, switch > stay]) % 2 == 1
    return np.unwrap(np.where(switched[:, None], others, angles), axis=0)


def _axis_angles(rotations: Floats) -> Floats:
    sines = rot.norm(rotations[:, 1:])
    axes = rot.continuous(np.where(sines[:, None] > 1e-9, rot.unit(rotations[:, 1:]), rot.Y))
    angles = 2 * np.arctan2(rot.dot(axes, rotations[:, 1:]), rotations[:, 0])
    return np.column_stack([np.unwrap(angles), axes])
