"""Any-angle shortening: leave out every corner of a path that a straight line can do without."""

from collections.abc import Callable

import numpy as np

from ....geometry.grid_arrays import spread
from ....math.arrays import Bools, Floats, Ints
from ....math.polylines import distances_along, off_segments, points_at
from ..keep_out import KeepOutDiscs
from ..nav_query import NavQuery

SPARE_COST = 0.15
"""Metres of walking, for each metre of height; what a shortcut may add in slopes, steps and tight places."""
SPARE_CLEARANCE = 0.2
"""Cells; how much nearer to a wall a shortcut may be than the path that it replaces."""
LEAST_CLEARANCE = 0.7
"""Of the agent's least radius; no shortcut is nearer to a wall."""
COST_GROWTH = 1.05
"""The factor by which a shortcut may add to the extra cost of that path."""


def shorten(points: Floats, is_clear: Callable[[Ints, Ints], Bools]) -> Ints:
    """The indices of the corners that stay. `is_clear` judges the lines between pairs of indices.

    A line that fails is split at the corner furthest from it, and all the lines of one round are
    judged in one call. Last, corners that turn out to be needless are dropped, alternate ones at a time.
    """
    kept = {0, len(points) - 1}
    lines = [(0, len(points) - 1)]
    while lines := [(first, last) for first, last in lines if last - first > 1]:
        failed = np.array(lines)[~is_clear(*np.array(lines).T)]
        lines = []
        for first, last in failed.tolist():
            middle = (
                first + 1 + int(off_segments(points[first + 1 : last], points[first], points[last]).argmax())
            )
            kept.add(middle)
            lines += [(first, middle), (middle, last)]
    corners = np.array(sorted(kept))
    for parity in (1, 2):
        inner = np.arange(parity, len(corners) - 1, 2)
        if len(corners) > 3:
            corners = np.delete(corners, inner[is_clear(corners[inner - 1], corners[inner + 1])])
    return corners


def shortened(query: NavQuery, path: Floats, discs: KeepOutDiscs) -> Floats:
    """A path with fewer corners that is no tighter and no harder going, as points on the floor."""
    along = distances_along(path)
    lines = _Shortcuts(query, path, along, discs)
    corners = np.arange(len(path))
    _, least, extra_cost = lines.judge(corners[:-1], corners[1:])
    extra_cost = np.append(0, np.cumsum(extra_cost))
    agent = query.agent

    def is_clear(first: Ints, last: Ints) -> Bools:
        whole, clearance, harder = lines.judge(first, last)
        had = np.minimum.reduceat(np.append(least, np.inf), np.column_stack([first, last]).ravel())[::2]
        needed = np.clip(had - SPARE_CLEARANCE * query.cell, LEAST_CLEARANCE * agent.min_radius, agent.radius)
        allowed = COST_GROWTH * (extra_cost[last] - extra_cost[first]) + SPARE_COST * agent.height
        return whole & (clearance >= needed) & (harder <= allowed)

    kept = shorten(path, is_clear)
    return lines.draped(kept[:-1], kept[1:])


def straight(query: NavQuery, start: Floats, goal: Floats, discs: KeepOutDiscs) -> Floats | None:
    """The straight line on the floor, if it is so easy that no search would better it."""
    path = np.array([start, goal])
    lines, ends = _Shortcuts(query, path, distances_along(path), discs), (np.array([0]), np.array([1]))
    (whole,), (clearance,), (extra_cost,) = lines.judge(*ends)
    cheapest = query.filter.machine.hub.cost <= query.filter.machine.least_cost
    easy = extra_cost <= SPARE_COST * query.agent.height and clearance >= query.agent.min_radius
    return lines.draped(*ends) if whole and easy and cheapest else None


class _Shortcuts:
    """Line-of-sight tests between a path's corners, on the floor at about the path's own height."""

    def __init__(self, query: NavQuery, path: Floats, along: Floats, discs: KeepOutDiscs) -> None:
        self.query, self.path, self.along, self.discs = query, path, along, discs
        self.reach = query.agent.height

    def judge(self, first: Ints, last: Ints) -> tuple[Bools, Floats, Floats]:
        """Whether each runs on unbroken floor, its least clearance, and what it costs beyond its length."""
        query = self.query
        points, owners, starts, spacing = self._samples(first, last)
        probe = query.probe(points, self.reach)
        before = np.roll(probe.floor, 1)
        before[starts] = self.path[first, 2]
        broken = ~(np.abs(probe.floor - before) <= query.agent.can.kerb)
        ends = np.append(starts[1:], len(points)) - 1
        broken[ends] |= np.abs(probe.floor[ends] - self.path[last, 2]) > query.agent.can.kerb
        broken |= self.discs.cut(points, points)
        cheapest = query.filter.machine.least_cost
        rates = np.where(np.isfinite(probe.cost), probe.cost - cheapest, 0) + query.clearance_cost(
            probe.clearance
        )
        return (
            ~np.logical_or.reduceat(broken, starts),
            np.minimum.reduceat(probe.clearance, starts),
            np.bincount(owners, rates) * spacing,
        )

    def draped(self, first: Ints, last: Ints) -> Floats:
        """Consecutive lines as one polyline that follows the floor."""
        points = self._samples(first, last)[0]
        floor = self.query.probe(points, self.reach).floor
        points[:, 2] = np.where(np.isnan(floor), points[:, 2], floor)
        return points

    def _samples(self, first: Ints, last: Ints) -> tuple[Floats, Ints, Ints, Floats]:
        ways = self.path[last] - self.path[first]
        lengths = np.hypot(ways[:, 0], ways[:, 1])
        steps = (lengths / self.query.cell).astype(np.int64) + 1
        owners, nth = spread(np.zeros_like(steps), steps + 1)
        share = nth / steps[owners]
        points = self.path[first][owners] + share[:, None] * ways[owners]
        beside = self.along[first][owners] + share * (self.along[last] - self.along[first])[owners]
        points[:, 2] = points_at(self.path[:, 2:], self.along, beside)[:, 0]
        return points, owners, np.flatnonzero(nth == 0), lengths / steps
