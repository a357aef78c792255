"""Levelling a capture: estimating the up direction and the floor plane from the performer."""

import numpy as np
from scipy.special import softmax

from ...clips.analysis.contacts import sole_speeds
from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.joints import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint
from ...skeleton.motion import Motion

_AGREES = np.radians(12)  # a world whose Z is this near the performer's up is taken to be level
_STILLEST = 0.35  # share of the frames in which a foot is taken to be on the floor
_TRUST_IN_STANCE = 0.15  # metres: footprints spread wider than this overrule the performer's lean
_OFF_FLOOR = 0.02  # metres from the plane at which a footprint has lost half its weight
_PLANTED = 0.05  # metres above the lower foot at which the other bears little weight
_MASS = np.zeros(len(Joint))
"""A rough share of the body's mass for each joint: each part's is divided between its two ends."""
_MASS[[Joint.PELVIS, Joint.CHEST, Joint.NECK, Joint.HEAD]] = 0.13, 0.2, 0.1, 0.07
_MASS[np.array([SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES]).T] = 0.015, 0.02, 0.015, 0.08, 0.085, 0.035
_FLOOR_QUANTILE = 0.3  # of the heights of the still soles, which is taken as the floor's
_ITERATIONS = 3  # of each estimate of up, as the feet that it rests on depend on it in turn
_LENIENCIES = (8, 4, 2, 1)  # times `_OFF_FLOOR`: the scale of the robust weights, annealed


def find_level(motion: Motion, may_be_level: bool) -> tuple[Floats, Floats]:
    """The rotation (4,) and then the shift (3,) that put the floor at z = 0, with Z up."""
    up, speeds = _balance(motion), sole_speeds(motion)
    soles = motion.soles()[speeds <= np.quantile(speeds, _STILLEST)]
    if may_be_level and up[2] > np.cos(_AGREES):
        return rot.IDENTITY, -rot.Z * np.quantile(soles[..., 2].min(1), _FLOOR_QUANTILE)
    for _ in range(_ITERATIONS):
        lowest = soles[np.arange(len(soles)), (soles @ up).argmin(1)]
        up = _floor_normal(lowest, up)
    turn = rot.between(up, rot.Z)
    start = rot.rotate(turn, motion.root[0])
    return turn, -np.array([start[0], start[1], np.quantile(lowest @ up, _FLOOR_QUANTILE)])


def _balance(motion: Motion) -> Floats:
    """Up (3,), as the mean direction from the weight-bearing feet to the centre of mass."""
    joints = motion.positions()
    feet = motion.soles(joints).mean(2)
    mass, up = _MASS @ joints, rot.unit((joints[:, Joint.NECK] - feet.mean(1)).mean(0))
    for _ in range(_ITERATIONS):
        load = softmax(-(feet @ up) / _PLANTED, axis=1)
        up = rot.unit((mass - (feet * load[..., None]).sum(1)).mean(0))
    return up


def _floor_normal(prints: Floats, up: Floats) -> Floats:
    """The normal of a plane through footprints (n, 3), by robust least squares regularised towards `up`."""
    prints = prints - np.median(prints, 0)
    heights = prints @ up
    flat, tilt = prints - heights[:, None] * up, np.zeros(3)
    for leniency in _LENIENCIES:
        weights = 1 / (1 + ((heights - flat @ tilt) / (leniency * _OFF_FLOOR)) ** 2)
        weighed = flat.T * weights / weights.sum()
        tilt = np.linalg.solve(weighed @ flat + _TRUST_IN_STANCE**2 * np.eye(3), weighed @ heights)
    return rot.unit(up - tilt)
