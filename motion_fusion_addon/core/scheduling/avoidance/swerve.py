"""From a way that hops between lanes to the gentlest curve that passes everyone on the same side."""

import numpy as np
from scipy.linalg import solveh_banded

from ...math.arrays import Bools, Floats, Ints
from ...math.curves import bending_bands
from ..staging.course import blurred
from ..timing.time_lattice import TimeLattice
from .lanes import Lanes
from .lattice_search import LatticePath
from .traffic import SearchBand

_KNOT, _ROUNDING = 0.08, 0.45  # m
_SLOPE, _OFFSET, _BOUND = 0.3, 0.05, 2000.0
"""Weights beside that of the curvature. With these a swerve starts some four metres ahead."""
_ROUNDS = 40


def swerve(
    lattice: TimeLattice, lanes: Lanes, band: SearchBand, traffic: Floats, way: LatticePath, keep_right: bool
) -> Floats | None:
    """(course samples,), how far left of the route to go; None to stay on it."""
    if (way.lanes == lanes.middle).all():
        return None
    length = float(lattice.along[-1])
    knots = np.linspace(0, length, max(round(length / _KNOT), 4) + 1)
    low, high = np.full(len(knots), lanes.offsets[0]), np.full(len(knots), lanes.offsets[-1])
    at_station = np.round(lattice.along / knots[1]).astype(int)

    walls = _free_run(lanes.open.T, np.full(len(lattice.along), lanes.middle))
    ticks = np.arange(len(way.stations))
    costs = traffic[ticks, :, way.stations - band.first[ticks]]
    right, left = _free_run(costs <= costs[ticks, way.lanes, None], way.lanes)
    people = right, way.lanes if keep_right else left
    for where, (rightmost, leftmost) in ((at_station, walls), (at_station[way.stations], people)):
        np.maximum.at(low, where, lanes.offsets[rightmost])
        np.minimum.at(high, where, lanes.offsets[leftmost])

    rough = np.interp(knots, lattice.along[way.stations], lanes.offsets[way.lanes])
    smooth = _gentlest(rough, low, np.maximum(low, high), knots[1])
    aside = blurred(np.interp(lattice.course.along, knots, smooth), _ROUNDING)
    ends = np.unique([(piece.first, piece.last) for piece in lattice.course.pieces])
    return aside - np.interp(np.arange(len(aside)), ends, aside[ends])


def _free_run(free: Bools, lane: Ints) -> tuple[Ints, Ints]:
    """For each row of (n, lanes), the ends of the run of free lanes round the given one."""
    index = np.arange(free.shape[1])
    right = np.where(~free & (index < lane[:, None]), index, -1).max(1) + 1
    left = np.where(~free & (index > lane[:, None]), index, len(index)).min(1) - 1
    return right, left


def _gentlest(guess: Floats, low: Floats, high: Floats, spacing: float) -> Floats:
    """Least squares on curvature, slope and offset, with stiff springs at the bounds that are crossed."""
    count = len(guess)
    bands, slope = bending_bands(count) / spacing**4, np.full(count - 1, _SLOPE / spacing**2)
    bands[0] += np.convolve(slope, [1, 1]) + _OFFSET
    bands[1, :-1] -= slope
    pinned = low == high
    under, over = guess <= low + 1e-9, guess >= high - 1e-9
    for _ in range(_ROUNDS):
        springs = _BOUND * (under | over | pinned)
        system = np.vstack([bands[0] + springs, bands[1:]])
        curve = solveh_banded(system, springs * np.where(over, high, low), lower=True, check_finite=False)
        if np.array_equal(curve < low, under) and np.array_equal(curve > high, over):
            break
        under, over = curve < low, curve > high
    return curve
