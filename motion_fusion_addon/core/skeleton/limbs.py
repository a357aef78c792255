"""Analytic two-bone inverse kinematics for arms and legs, on whole arrays of frames.

Rotations are world rotations from the reference pose, in which every limb hangs straight down.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..math import rotations as rot
from ..math.arrays import Floats

KNEE, ELBOW = 1.0, -1.0
"""The sign of the turn about Y by which each hinge bends."""
MAX_BEND = np.radians(155)
"""rad. The joint limit of a knee or an elbow."""


def span(upper: ArrayLike, lower: ArrayLike, bend: ArrayLike) -> Floats:
    """The distance between the ends of a limb whose hinge is bent by `bend` radians."""
    a, b = np.asarray(upper), np.asarray(lower)
    return np.sqrt(a * a + b * b + 2 * a * b * np.cos(bend))


def bend_for(upper: ArrayLike, lower: ArrayLike, distance: Floats) -> Floats:
    """The inverse of `span`, within the hinge's limits."""
    a, b = np.asarray(upper), np.asarray(lower)
    return np.arccos(np.clip((distance**2 - a * a - b * b) / (2 * a * b), np.cos(MAX_BEND), 1.0))


def reach(
    line: Floats, upper: ArrayLike, lower: ArrayLike, guide: Floats, hinge: float
) -> tuple[Floats, Floats]:
    """Two-bone IK: the segments' rotations (..., 4) that put a limb's end at `line` (..., 3) from its root.

    Args:
        upper, lower: The segments' lengths. A target out of reach gets a straight limb.
        guide: (..., 4), which decides where the hinge points: the limb is swung there by the shortest
            way from this rotation. Use the heading for a leg, or `guide_of` to stay near a pose.
        hinge: `KNEE` or `ELBOW`.
    """
    bend = bend_for(upper, lower, rot.norm(line))
    aimed = rot.multiply(rot.between(rot.rotate(guide, -rot.Z), line), guide)
    lead = lead_of(upper, lower, bend)
    return (
        rot.multiply(aimed, rot.about(rot.Y, -hinge * lead)),
        rot.multiply(aimed, rot.about(rot.Y, hinge * (bend - lead))),
    )


def guide_of(upper_rotation: Floats, lower_rotation: Floats, upper: ArrayLike, lower: ArrayLike) -> Floats:
    """The guide with which `reach` keeps a posed limb's hinge pointing as it does."""
    forearm = rot.rotate(rot.multiply(rot.inverse(upper_rotation), lower_rotation), -rot.Z)
    line = np.asarray(lower)[..., None] * forearm - np.asarray(upper)[..., None] * rot.Z
    return rot.multiply(upper_rotation, rot.between(-rot.Z, line))


def lead_of(upper: ArrayLike, lower: ArrayLike, bend: Floats) -> Floats:
    """The angle in radians between the upper segment and the line from root to end."""
    return np.arctan2(np.multiply(lower, np.sin(bend)), np.add(upper, np.multiply(lower, np.cos(bend))))
