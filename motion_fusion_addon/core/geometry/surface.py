"""Ray queries on the set's triangles: the floor below, the ceiling above, and the first hit of a segment."""

from collections.abc import Iterator

import numpy as np

from ..math.arrays import Floats, Ints
from .grid_arrays import spread
from .intersection import EDGE_SLACK, segment_hits
from .triangle_bins import SLACK, TriangleBins
from .triangle_index import TriangleIndex

LONGEST_PIECE = 0.4
"""Metres; a segment is looked up in pieces, whose boxes hold much less than its own."""


class Surface:
    """A set's triangles, (n, 3, 3) in metres, wound either way. Points are (..., 3)."""

    def __init__(self, triangles: Floats) -> None:
        self.triangles = np.asarray(triangles, np.float64).reshape(-1, 3, 3)
        self.triangle_index = TriangleIndex(self.triangles)
        self._bins = TriangleBins(self.triangle_index)

    def floor_under(self, points: Floats, lowest: Floats | float = -np.inf) -> Floats:
        """The height of the highest triangle at or below each point; -inf where there is none.

        It is quicker if told the `lowest` height, (...), at which one still counts.
        """
        points = np.asarray(points, np.float64)
        spans = _spans(points, lowest, points[..., 2] + SLACK)
        floors = np.full(spans.shape[1], -np.inf)
        for asked, heights in self._levels(spans):
            np.maximum.at(floors, asked, np.where(heights < spans[3][asked], heights, -np.inf))
        floors[floors < spans[2]] = -np.inf
        return floors.reshape(points.shape[:-1])

    def ceiling_over(self, points: Floats) -> Floats:
        """The height of the lowest triangle above each point; inf where there is none."""
        points = np.asarray(points, np.float64)
        spans = _spans(points, points[..., 2] + SLACK, np.inf)
        ceilings = np.full(spans.shape[1], np.inf)
        for asked, heights in self._levels(spans):
            np.minimum.at(ceilings, asked, np.where(heights > spans[2][asked], heights, np.inf))
        return ceilings.reshape(points.shape[:-1])

    def hits(self, starts: Floats, ends: Floats) -> Floats:
        """The share of each segment that lies before its first crossing; inf where it is clear."""
        return self.first_hits(starts, ends)[0]

    def first_hits(self, starts: Floats, ends: Floats) -> tuple[Floats, Ints]:
        """As `hits`, with the triangle that is crossed, or -1."""
        starts, ends = np.broadcast_arrays(np.asarray(starts, np.float64), ends)
        shape = starts.shape[:-1]
        starts, ends = starts.reshape(-1, 3).T.copy(), ends.reshape(-1, 3).T.copy()
        ways = ends - starts
        shares, struck = np.full(ways.shape[1], np.inf), np.full(ways.shape[1], -1)
        for segments, triangles in self._beside(starts, ways):
            corners = self.triangle_index.corners(triangles)
            share = segment_hits(starts.take(segments, axis=1), ways.take(segments, axis=1), corners)
            crossed = np.flatnonzero(share < shares[segments])
            crossed = crossed[np.argsort(-share[crossed], kind="stable")]  # the nearest is written last
            shares[segments[crossed]], struck[segments[crossed]] = share[crossed], triangles[crossed]
        return shares.reshape(shape), struck.reshape(shape)

    def meeting(self, low: Floats, high: Floats) -> tuple[Ints, Ints]:
        """Every (box, triangle) that may meet, for corners (n, 3). Only heights are compared exactly."""
        count, found = max(len(self.triangles), 1), [np.empty(0, np.intp)]
        for boxes, triangles in self._bins.meeting(low.T.copy(), high.T.copy()):
            found.append(boxes * count + triangles)
        boxes, triangles = np.divmod(np.unique(np.concatenate(found)), count)
        first, second, third = self.triangles[triangles, :, 2].T
        bottoms, tops = (
            np.minimum(np.minimum(first, second), third),
            np.maximum(np.maximum(first, second), third),
        )
        met = (tops >= low[boxes, 2]) & (bottoms <= high[boxes, 2])
        return boxes[met], triangles[met]

    def _levels(self, spans: Floats) -> Iterator[tuple[Ints, Floats]]:
        """Batches of (span, height of a triangle on its line): all within the span, and a few beyond it."""
        known = np.flatnonzero(np.isfinite(spans[0] + spans[1]) & (spans[2] <= spans[3]))
        if not len(known):
            return
        for asked, triangles in self._bins.crossed(spans.take(known, axis=1)):
            asked = known[asked]
            x0, y0, z0, ux, uy, vx, vy, u_climb, v_climb = self._bins.planes.take(triangles, axis=0).T
            dx, dy = spans[0][asked] - x0, spans[1][asked] - y0
            u, v = ux * dx + uy * dy, vx * dx + vy * dy
            inside = np.flatnonzero((np.minimum(u, v) >= -EDGE_SLACK) & (u + v <= 1 + EDGE_SLACK))
            yield asked[inside], (z0 + u * u_climb + v * v_climb)[inside]

    def _beside(self, starts: Floats, ways: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (segment, triangle) that may cross, for (3, n) starts and ways."""
        known = np.flatnonzero(np.isfinite(ways).all(0))
        if not len(known):
            return
        counts = (np.abs(ways[:2]).max(0)[known] / LONGEST_PIECE).astype(np.int64) + 1
        owners, nth = spread(np.zeros_like(counts), counts)
        segments = known[owners]
        step = ways.take(segments, axis=1) / counts[owners]
        first = starts.take(segments, axis=1) + step * nth
        last = first + step
        for pieces, triangles in self._bins.meeting(np.minimum(first, last), np.maximum(first, last)):
            yield segments[pieces], triangles


def _spans(points: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """(4, n), the upright lines through (..., 3) points between two heights: x, y, low and high."""
    spans = np.empty((4, *points.shape[:-1]))
    spans[0], spans[1], spans[2], spans[3] = points[..., 0], points[..., 1], low, high
    return spans.reshape(4, -1)
