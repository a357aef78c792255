"""Seeded curves that never repeat. A longer curve from the same seed begins with the shorter one."""

import numpy as np

from .arrays import Floats
from .curves import ease, mix

_SPLINE_SPREAD = 0.69
"""The standard deviation of a cubic B-spline through control points whose own is 1."""


def wander(random: np.random.Generator, times: Floats, period: float, columns: int) -> Floats:
    """(times, columns), smooth about 0 with a standard deviation of 1. It turns about once a `period`."""
    from scipy.interpolate import BSpline

    count = int(times.max() / period) + 5
    points = np.sqrt(3) * random.uniform(-1, 1, (count, columns))
    return BSpline(period * np.arange(-3, count + 1), points, 3)(times) / _SPLINE_SPREAD


def moments(
    random: np.random.Generator, seconds: float, gaps: tuple[float, float], columns: int
) -> tuple[Floats, Floats]:
    """Times (n,) from before 0 to after `seconds`, each with (n, columns) random numbers from 0 to 1."""
    draws = random.random((int((seconds + gaps[1]) / gaps[0]) + 2, columns + 1))
    return np.cumsum(mix(*gaps, draws[:, 0])) - gaps[1], draws[:, 1:]


def held(times: Floats, starts: Floats, values: Floats, changes: Floats | float) -> Floats:
    """At each time, the last of some values to have started, eased in over `changes` seconds."""
    last = np.maximum(np.searchsorted(starts, times, "right") - 1, 0)
    share = ease((times - starts[last]) / np.broadcast_to(changes, starts.shape)[last])
    return mix(values[np.maximum(last - 1, 0)], values[last], share)
