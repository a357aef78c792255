"""Foot avoidance: curve each swing round the planted foot, which in a turn lies in its straight path."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.body import Body
from .footsteps import FootSchedule

SHOE_GAP = 0.02
"""Metres kept between the two shoes."""
MAX_DETOUR = 0.2
"""In legs: the furthest that a swing curves outward."""
TESTED_PROGRESS = np.linspace(0.1, 0.9, 9)
"""The shares of a swing's distance at which the shoes are tested for overlap."""


def detour_profile(progress: Floats) -> Floats:
    """A parabola: the share of its detour that a swing has made, at a share of its distance."""
    return 4 * progress * (1 - progress)


def swing_detours(own: FootSchedule, other: FootSchedule, sign: float, body: Body) -> Floats:
    """(prints, 3), in metres: how far the middle of the swing from each print lies off the straight line.

    It is the least offset that keeps the shoes apart, each taken as a capsule. `sign` is 1 for the left foot.
    """
    prints = own.prints
    planted = other.prints[np.searchsorted(other.land, (own.lift[:-1] + own.land[1:]) / 2) - 1]
    ahead = rot.ahead(planted.yaw)
    outward = sign * rot.cross(rot.Z, ahead)
    heel, tip = body.sole_ends
    first, last = heel + body.foot_width / 2, tip - body.foot_width / 2
    stations = np.linspace(first, last, 3)[:, None, None]

    place = prints.place[:-1] + TESTED_PROGRESS[:, None, None] * np.diff(prints.place, axis=0) - planted.place
    yaw = prints.yaw[:-1] + TESTED_PROGRESS[:, None] * np.diff(prints.yaw) - planted.yaw
    x = rot.dot(place, ahead) + stations * np.cos(yaw)
    y = rot.dot(place, outward) + stations * np.sin(yaw) * sign
    beyond, apart = x - np.clip(x, first, last), body.foot_width + SHOE_GAP
    overlap = np.where(np.abs(beyond) < apart, np.sqrt(np.maximum(apart**2 - beyond**2, 0)) - y, 0)
    size = np.clip(
        (overlap / detour_profile(TESTED_PROGRESS)[:, None]).max((0, 1)), 0, MAX_DETOUR * body.leg_length
    )
    outward[:, 2] = -rot.dot(outward, planted.normal) / planted.normal[:, 2]
    return np.pad(size[:, None] * outward, ((0, 1), (0, 0)))
