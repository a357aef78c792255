"""How deep points lie in a small, closed mesh, such as a prop or a door."""

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats
from .surface import Surface


def depths_inside(points: Floats, solid: Surface) -> Floats:
    """(...), each point's (..., 3) shortest way out along an axis; 0 if any such way meets nothing."""
    low, high = solid.triangles.min((0, 1)), solid.triangles.max((0, 1))
    depths, within = np.zeros(points.shape[:-1]), ((points > low) & (points < high)).all(-1)
    if within.any():
        ways, starts = rot.AXES * (high - low), points[within][:, None]
        lengths = solid.hits(starts, starts + ways) * rot.norm(ways)
        depths[within] = np.where(np.isfinite(lengths).all(1), lengths.min(1), 0.0)
    return depths
