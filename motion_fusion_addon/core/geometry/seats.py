"""Where a thing can be sat on, from its triangles: the surface, its front edges, and any backrest."""

from dataclasses import dataclass

import numpy as np

from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Bools, Floats
from .outlines import axis_of
from .surface import Surface

SPACING, MOST_SAMPLES = 0.012, 300
"""In sitters' heights between the samples of the surface, and the most of them along one side."""
USUAL_HEIGHT, HEIGHT_SPREAD, LOWEST = 0.26, 0.13, 0.06
"""In heights: where a seat is expected among a thing's level faces, the sigma of that, and the lowest."""
LEVEL = 0.45
"""The steepest rise over run of a face that is sat on."""
CUSHION = 0.035
"""In heights: how far a seat's surface may lie above or below its mean."""
LEAST_DEPTH, LEAST_WIDTH = 0.075, 0.12
"""In heights."""
LEG_ROOM, OVER_SEAT = 0.25, 0.05
"""In heights: before the edge, and above the surface, where an arm or a back would bar the thighs."""
BACKREST_HEIGHT, BACKREST_REACH = 0.12, 0.5
"""In heights: above the surface, and behind the edge, where a backrest is looked for."""
MOSTLY = 0.6
"""The share of an edge that has to have one behind it."""
ROUND_A_POINT = 0.7
"""In heights: how much of the set round a clicked point is looked at."""


@dataclass(frozen=True, eq=False)
class SeatEdge:
    """The front edge of a seat, as `points` (n, 3) from a sitter's right to its left, who faces `facing`."""

    points: Floats
    facing: float
    backed: bool

    @property
    def width(self) -> float:
        return float(rot.dot(self.points[-1] - self.points[0], rot.ahead(self.facing + np.pi / 2)))

    def at(self, along: float, half_width: float) -> Floats:
        """(3,), the edge `along` metres from its right end, as far ahead as any of it within a half-width."""
        ahead, row = rot.ahead(self.facing), along / self.width * (len(self.points) - 1)
        point = curves.sample(self.points, row)
        near = np.abs(np.linspace(0, self.width, len(self.points)) - along) <= half_width
        return point + ahead * rot.dot(self.points[near] - point, ahead).max(initial=0.0)


def edges_of_thing(triangles: Floats, surface: Surface, height: float) -> list[SeatEdge]:
    """Those that someone of a height could sit at. With a backrest, only those that lie before one."""
    grid = _Grid.over(triangles.reshape(-1, 3), axis_of(triangles), height)
    own = Surface(triangles)
    tops = own.floor_under(grid.points(triangles[..., 2].max()))
    floor = surface.floor_under(grid.points(triangles[..., 2].min() + 0.01)[[0, -1]][:, [0, -1]]).max()
    floor = floor if np.isfinite(floor) else triangles[..., 2].min()
    levels = tops[_is_level(tops, grid.spacing) & (tops > floor + LOWEST * height)]
    if not len(levels):
        return []
    tried = np.unique(np.round(levels / height, 2)) * height
    areas = (np.abs(levels - tried[:, None]) < CUSHION * height / 2).sum(1)
    likely = tried[
        np.argmax(areas * np.exp(-((((tried - floor) / height - USUAL_HEIGHT) / HEIGHT_SPREAD) ** 2) / 2))
    ]
    level = float(np.median(levels[np.abs(levels - likely) < CUSHION * height / 2]))
    return _edges(grid, np.abs(tops - level) < CUSHION * height, level, own, height)


def edges_at(point: Floats, surface: Surface, height: float) -> list[SeatEdge]:
    """The same for the surface of the set that a point lies on."""
    from scipy.ndimage import label

    level, reach = float(surface.floor_under(point + CUSHION * height * rot.Z)), ROUND_A_POINT * height
    if level < point[2] - 2 * CUSHION * height:
        return []
    ways = rot.ahead(np.linspace(0, 2 * np.pi, 32, endpoint=False))
    below = np.append(point[:2], level - CUSHION * height / 2)
    shares, struck = surface.first_hits(below, below + reach * ways)
    if not (struck >= 0).any():
        return []
    axis = axis_of(surface.triangles[[struck[shares.argmin()]]])
    grid = _Grid.over(point + reach * rot.ahead(axis + np.arange(4) * np.pi / 2), axis, height)
    tops = surface.floor_under(grid.points(level + BACKREST_HEIGHT * height))
    patches = label(np.abs(tops - level) < CUSHION * height)[0]
    own = patches[len(patches) // 2, patches.shape[1] // 2]
    return _edges(grid, (patches == own) & (own > 0), level, surface, height)


@dataclass(frozen=True, eq=False)
class _Grid:
    """Samples (rows, columns, 2) in plan, whose rows run on towards `axis`, and columns to the left of it."""

    plan: Floats
    axis: float
    spacing: float

    @classmethod
    def over(cls, points: Floats, axis: float, height: float) -> "_Grid":
        axes = rot.ahead([axis, axis + np.pi / 2])[:, :2]
        own = points[:, :2] @ axes.T
        spacing = max(SPACING * height, np.ptp(own, axis=0).max() / MOST_SAMPLES)
        counts, middle = np.ceil(np.ptp(own, axis=0) / 2 / spacing) + 2, (own.min(0) + own.max(0)) / 2
        lines = (
            at + spacing * np.arange(-count, count + 1) for at, count in zip(middle, counts, strict=True)
        )
        return cls(np.stack(np.meshgrid(*lines, indexing="ij"), -1) @ axes, axis, spacing)

    def points(self, z: float) -> Floats:
        return np.dstack([self.plan, np.full(self.plan.shape[:2], z)])


def _is_level(tops: Floats, spacing: float) -> Bools:
    return np.hypot(*np.gradient(np.maximum(tops, -1e9), spacing)) < LEVEL


def _edges(grid: _Grid, seat: Bools, level: float, solid: Surface, height: float) -> list[SeatEdge]:
    """The edges on all four sides of the samples that are `seat`, where `solid` leaves the legs room."""
    edges = []
    for quarter in range(4):
        facing = grid.axis + quarter * np.pi / 2
        mask, points = (np.rot90(each, -quarter) for each in (seat, grid.points(level)))
        front, ahead = len(mask) - 1 - mask[::-1].argmax(0), rot.ahead(facing)
        columns = np.arange(mask.shape[1])
        inner = front - np.arange(round(LEAST_DEPTH * height / grid.spacing))[:, None]
        usable = mask[inner.clip(0), columns].all(0) & (front < len(mask) - 1)
        rim = _rim(points[front, columns], ahead, grid.spacing, solid, height)
        lap = rim + height * (OVER_SEAT * rot.Z - LEAST_DEPTH * ahead)
        usable &= np.isinf(solid.hits(lap, lap + LEG_ROOM * height * ahead))
        usable[1:] &= np.abs(np.diff(front)) * grid.spacing < LEAST_DEPTH * height
        back = rim + BACKREST_HEIGHT * height * rot.Z
        backed = np.isfinite(solid.hits(back, back - BACKREST_REACH * height * ahead))
        edges += [
            SeatEdge(rim[start:end], facing, bool(backed[start:end].mean() > MOSTLY))
            for start, end in curves.runs(usable)
            if (end - start - 1) * grid.spacing > LEAST_WIDTH * height
        ]
    return [edge for edge in edges if edge.backed] or edges


def _rim(last: Floats, ahead: Floats, spacing: float, solid: Surface, height: float) -> Floats:
    """(n, 3), the edge itself, from the last samples (n, 3) of the surface before it."""
    steps = last[:, None] + np.outer(np.linspace(0, spacing, 8), ahead)
    on_it = np.abs(solid.floor_under(steps + CUSHION * height * rot.Z) - last[:, None, 2]) < CUSHION * height
    return steps[np.arange(len(last)), np.maximum(on_it.sum(1) - 1, 0)]
