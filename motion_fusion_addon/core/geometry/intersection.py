"""The segment-triangle intersection test."""

import numpy as np

from ..math.arrays import Floats
from .grid_arrays import cross

EDGE_SLACK = 1e-9
"""In barycentric coordinates; by how much a hit may miss a triangle, so that none slips between two."""
LEAST_VOLUME = 1e-18
"""m³; a segment that spans less with a triangle's edges is parallel to it."""


def segment_hits(starts: Floats, ways: Floats, corners: Floats) -> Floats:
    """Möller and Trumbore's test: the share of each segment that lies before its triangle, or inf for a miss.

    `starts` and `ways` are (3 axes, ...) and `corners` (3 axes, 3 corners, ...); they are broadcast together.
    """
    offset = starts - corners[:, 0]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    p, q = cross(ways, second), cross(offset, first)
    volume = (first * p).sum(0)
    scale = 1 / np.where(np.abs(volume) > LEAST_VOLUME, volume, np.nan)
    u, v, share = ((a * b).sum(0) * scale for a, b in ((offset, p), (ways, q), (second, q)))
    inside = (u >= -EDGE_SLACK) & (v >= -EDGE_SLACK) & (u + v <= 1 + EDGE_SLACK) & (share >= 0) & (share <= 1)
    return np.where(inside, share, np.inf)
