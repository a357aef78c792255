"""An animator's curve as close waypoints on the floor, so that it is walked as any other route."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import binary_dilation
from scipy.spatial import KDTree

from ...math.arrays import Floats, Point
from ...math.polylines import resampled
from ...model.report import Problem
from ...model.route import Route
from .keep_out import KeepOutDiscs
from .nav_query import NavQuery
from .refusal import place

EVERY = 5
"""Cells between waypoints."""
LEEWAY = 8
"""Cells of the curve that are let go on each side of an obstacle, to come up to it square."""
ON_FLOOR = 3.0
"""Cells; a curve this near to a floor was drawn on it."""
STRAY = 0.3
"""Metres; a route that leaves its curve by more is reported."""


def waypoints_on(
    query: NavQuery, curve: Floats, ends: Floats, avoid: Sequence[tuple[Point | Floats, float]]
) -> Floats:
    """(n, 3), along the curve, but for what can't be walked and what is at the route's (2, 3) `ends`."""
    points, agent = resampled(curve, query.cell), query.agent
    points[:, 2] = _heights(query, points)
    blocked = query.probe(points).clearance < agent.min_radius
    blocked |= KeepOutDiscs.sparing(avoid, ends).cut(points, points)
    kept = ~binary_dilation(blocked, iterations=LEEWAY)
    apart = np.linalg.norm((points[[0, -1]] - ends)[:, :2], axis=1) / query.cell
    first, spared = (EVERY * (gap < LEEWAY) for gap in apart)
    last = len(points) - 1 - spared
    chosen = np.linspace(first, last, max((last - first) // EVERY + 1, 0)).round().astype(np.int64)
    return points[chosen[kept[chosen]]]


def _heights(query: NavQuery, points: Floats) -> Floats:
    """The floor that a curve was drawn on; where it floats or dives, the floor that it was last over."""
    heights = query.probe(points, ON_FLOOR * query.cell).floor
    for index in np.flatnonzero(np.isnan(heights)):
        last = heights[index - 1] if index else points[0, 2]
        floor = query.probe(
            np.array([[*points[index, :2], last]]), (1 if index else 10) * query.agent.height
        ).floor[0]
        heights[index] = last if np.isnan(floor) else floor
    return heights


def strays(route: Route, curve: Floats, who: str) -> list[Problem]:
    """A problem if the route had to leave out a part of its curve."""
    drawn = resampled(curve, STRAY / 3)
    gaps = KDTree(route.points[:, :2]).query(drawn[:, :2])[0]
    if gaps.max() <= STRAY:
        return []
    at = place(drawn[gaps.argmax()])
    return [
        Problem(
            f"{who} leaves its curve by {gaps.max():.2f} m at {at} to get past the set; move the curve", who
        )
    ]
