"""The risers that a path crosses, and what they ask of it: to be taken square, where a foot has room."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from ....math.arrays import Floats
from ....math.polylines import turn_between
from ...build.ledge_edges import LedgeEdges
from ..nav_query import NavQuery

RISER_REACH = 2.8
"""Cells; a riser this near turns the path square to it."""
LEAST_ACROSS = 0.3
"""The cosine to its normal below which a path runs along a riser and not over it."""
FLIGHT_SIGMA = 3.0
"""Samples over which risers are counted as a flight."""
GOOD_TREAD = 0.15
"""As a share of the body's height, the tread that holds its whole foot."""
LEAST_WINDING = 0.7
"""Radians per metre; the treads of a flight that turns less are taken to be as deep on either side."""


@dataclass(frozen=True, eq=False)
class Crossings:
    """For each segment of a path.

    Attributes:
        headings: (segments, 3), the way that it should point.
        flight: (segments,), from 0 to 1, how much that matters: a flight counts for more than a kerb.
        outward: (segments,), how far to the left a winding stair has a good tread; 0 if it has one here.
    """

    headings: Floats
    flight: Floats
    outward: Floats


class Risers:
    """The edges of the steps near a path."""

    def __init__(self, query: NavQuery, points: Floats) -> None:
        every = [query.agent_tile(square).nav_tile.ledges for square in query.squares_along(points, 0.0)]
        steps = [ledges[ledges.points[:, 2] - ledges.below <= query.agent.can.kerb] for ledges in every]
        self.edges = LedgeEdges.joined(steps)
        self.tree = KDTree(self.edges.points) if len(self.edges.points) else None
        self.reach, self.good_tread = RISER_REACH * query.cell, GOOD_TREAD * query.agent.height

    def crossings(self, points: Floats) -> Crossings:
        """What they ask of a path through evenly spaced (n, 3) points on the floor."""
        ways = np.diff(points, axis=0) * (1, 1, 0)
        headings, (crosses, heights) = ways.copy(), np.zeros((2, len(ways)))
        if self.tree is None:
            return Crossings(headings, crosses, heights)
        lengths = np.linalg.norm(ways, axis=1).clip(1e-9)
        gaps, nearest = self.tree.query((points[1:] + points[:-1]) / 2, distance_upper_bound=self.reach)
        on = np.flatnonzero(np.isfinite(gaps))
        edges = self.edges[nearest[on]]
        across = (ways[on] * edges.outward).sum(1) / lengths[on]
        headings[on] = edges.outward * np.sign(across)[:, None]
        crosses[on], heights[on] = np.abs(across) > LEAST_ACROSS, edges.points[:, 2] - edges.below

        turns = np.append(turn_between(headings[:-1], headings[1:]) * crosses[:-1] * crosses[1:], 0)
        passed = np.abs(np.diff(points[:, 2])) / heights.clip(1e-9) * crosses
        share, winding, rate = gaussian_filter1d([crosses, turns / lengths, passed / lengths], FLIGHT_SIGMA)
        # A move away from the stair's axis deepens the tread, which is 1 / rate, in step with the radius.
        winds = crosses * (np.abs(winding) > LEAST_WINDING)
        outward = -(self.good_tread * rate - 1).clip(min=0) * winds / np.where(winds, winding, 1)
        return Crossings(headings, crosses * share**3, outward)
