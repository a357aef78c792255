"""Swing each foot round the other. In a turn, the straight line between two prints runs through it."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.body import Body
from .footsteps import FootSchedule

GAP = 0.02
"""Metres kept between the two shoes."""
WIDEST = 0.2
"""The furthest that a swing bows outward, in legs."""
_SHARES = np.linspace(0.1, 0.9, 9)


def detour_profile(progress: Floats) -> Floats:
    """How much of its bow a swing has at a share of its way."""
    return 4 * progress * (1 - progress)


def swing_detours(own: FootSchedule, other: FootSchedule, sign: float, body: Body) -> Floats:
    """(prints, 3), the middle of the swing from each print, off the straight line. `sign` is 1 for left."""
    prints = own.prints
    passed = other.prints[np.searchsorted(other.land, (own.lift[:-1] + own.land[1:]) / 2) - 1]
    ahead = rot.ahead(passed.yaw)
    outward = sign * rot.cross(rot.Z, ahead)
    heel, tip = body.sole_ends
    first, last = heel + body.foot_width / 2, tip - body.foot_width / 2
    stations = np.linspace(first, last, 3)[:, None, None]

    place = prints.place[:-1] + _SHARES[:, None, None] * np.diff(prints.place, axis=0) - passed.place
    yaw = prints.yaw[:-1] + _SHARES[:, None] * np.diff(prints.yaw) - passed.yaw
    x = rot.dot(place, ahead) + stations * np.cos(yaw)
    y = rot.dot(place, outward) + stations * np.sin(yaw) * sign
    beyond, apart = x - np.clip(x, first, last), body.foot_width + GAP
    lack = np.where(np.abs(beyond) < apart, np.sqrt(np.maximum(apart**2 - beyond**2, 0)) - y, 0)
    size = np.clip((lack / detour_profile(_SHARES)[:, None]).max((0, 1)), 0, WIDEST * body.leg_length)
    outward[:, 2] = -rot.dot(outward, passed.normal) / passed.normal[:, 2]
    return np.pad(size[:, None] * outward, ((0, 1), (0, 0)))
