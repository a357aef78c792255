"""Measures of an object's triangles (n, 3, 3): its faces, and the axes that it is built along."""

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats


def faces_of(triangles: Floats) -> tuple[Floats, Floats]:
    """The unit normals (n, 3), which may point either way, and the areas (n,)."""
    across = rot.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return rot.unit(across), rot.norm(across) / 2


def squareness(triangles: Floats) -> complex:
    """How its upright faces lie: the angle is four times their heading, and the size is 1 for a box."""
    normals, areas = faces_of(triangles)
    plan = normals[:, 0] + 1j * normals[:, 1]
    weights = areas * np.abs(plan) ** 4
    return complex((areas * plan**4).sum() / max(weights.sum(), 1e-12))


def axis_of(triangles: Floats) -> float:
    """Radians from +X to one of the four directions that its upright faces mostly have."""
    return float(np.angle(squareness(triangles))) / 4


def base_of(triangles: Floats) -> Floats:
    """(3,), the point under its middle, at the height of its lowest corner."""
    turn = rot.about(rot.Z, axis_of(triangles))
    own = rot.rotate(rot.inverse(turn), triangles.reshape(-1, 3))
    low, high = own.min(0), own.max(0)
    return rot.rotate(turn, np.append((low + high)[:2] / 2, low[2]))
