"""Polylines of (n, 3) points, measured in the ground plan."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats


def distances_along(points: Floats) -> Floats:
    """(n,), the arc length from the first point to each."""
    x, y, along = points[:, 0], points[:, 1], np.zeros(max(len(points), 1))
    np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]).cumsum(out=along[1:])
    return along


def points_at(points: Floats, along: Floats, wanted: Floats) -> Floats:
    """The points (m, 3) at arc lengths `wanted` (m,), on a polyline whose vertices are at `along` (n,)."""
    return np.column_stack([np.interp(wanted, along, column) for column in points.T])


def resampled(points: Floats, spacing: float) -> Floats:
    """Evenly spaced, at most `spacing` apart, with both ends kept."""
    along = distances_along(points)
    return points_at(points, along, np.linspace(0, along[-1], max(2, int(np.ceil(along[-1] / spacing)) + 1)))


def marks(length: float, spacing: float, count: int, fitted: int) -> Floats:
    """(count + 1,), from 0 to `length`: `spacing` apart, but the last `fitted` gaps share what is left.

    Unlike even ones, the earlier marks stay where they are when the length changes.
    """
    fixed = spacing * np.arange(max(count - fitted, 0) + 1)
    return np.append(fixed[:-1], np.linspace(fixed[-1], length, min(count, fitted) + 1))


def lefts(points: Floats) -> Floats:
    """(n, 3), the level unit normal to the left of the polyline at each point."""
    tangents = np.gradient(points[:, :2], axis=0)
    lengths = np.hypot(tangents[:, 0], tangents[:, 1])
    tangents[lengths < 1e-9], lengths[lengths < 1e-9] = (1, 0), 1
    return np.column_stack([-tangents[:, 1] / lengths, tangents[:, 0] / lengths, np.zeros(len(points))])


def off_segments(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """The distance in the plan from points to segments; the three broadcast."""
    direction, offset = (ends - starts)[..., :2], (points - starts)[..., :2]
    share = (offset * direction).sum(-1) / np.maximum((direction * direction).sum(-1), 1e-12)
    return np.linalg.norm(offset - share.clip(0, 1)[..., None] * direction, axis=-1)


def turn_between(first: Floats, second: Floats) -> Floats:
    """The angle in the plan from one direction to another, anticlockwise, from -π to π."""
    cross = first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
    return np.arctan2(cross, (first[..., :2] * second[..., :2]).sum(-1))


def length_of(points: ArrayLike) -> float:
    """A polyline's arc length in the ground plan."""
    return float(distances_along(np.asarray(points, float))[-1])
