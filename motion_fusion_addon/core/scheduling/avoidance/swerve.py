"""Path smoothing: from a lattice path's lane changes to a smooth lateral offset in the same corridor."""

import numpy as np
from scipy.linalg import solveh_banded

from ...math.arrays import Bools, Floats, Ints
from ...math.curves import bending_bands
from ...math.polylines import marks
from ..staging.course import blurred
from ..timing.time_lattice import TimeLattice
from .lanes import Lanes
from .lattice_search import LatticePath
from .traffic import SearchBand

_KNOT_SPACING, _ROUNDING = 0.08, 0.45
"""m between the knots of the offset curve, and the width of the filter that rounds it afterwards."""
_FITTED = 50
"""Knots at the end whose spacing makes up the length."""
_SLOPE_WEIGHT, _OFFSET_WEIGHT, _BOUND_WEIGHT = 0.3, 0.05, 2000.0
"""Weights of slope, offset and crossed bounds; curvature's is 1. A swerve then starts some 4 m ahead."""
_ROUNDS = 40
"""The most iterations of the active set."""


def swerve(
    lattice: TimeLattice, lanes: Lanes, band: SearchBand, traffic: Floats, path: LatticePath, keep_right: bool
) -> Floats | None:
    """(course samples,), the offset in metres to the left of the route; None if the path never leaves it."""
    if (path.lanes == lanes.middle).all():
        return None
    length = float(lattice.along[-1])
    knots = marks(length, _KNOT_SPACING, max(round(length / _KNOT_SPACING), 4), _FITTED)
    low, high = np.full(len(knots), lanes.offsets[0]), np.full(len(knots), lanes.offsets[-1])
    at_station = np.interp(lattice.along, knots, np.arange(len(knots))).round().astype(int)

    walls = _free_run(lanes.open.T, np.full(len(lattice.along), lanes.middle))
    ticks = np.arange(len(path.stations))
    costs = traffic[ticks, :, path.stations - band.first[ticks]]
    right, left = _free_run(costs <= costs[ticks, path.lanes, None], path.lanes)
    people = right, path.lanes if keep_right else left
    for where, (rightmost, leftmost) in ((at_station, walls), (at_station[path.stations], people)):
        np.maximum.at(low, where, lanes.offsets[rightmost])
        np.minimum.at(high, where, lanes.offsets[leftmost])

    rough = np.interp(knots, lattice.along[path.stations], lanes.offsets[path.lanes])
    smooth = _smoothest_between(rough, low, np.maximum(low, high), knots[1])
    aside = blurred(np.interp(lattice.course.along, knots, smooth), _ROUNDING)
    ends = np.unique([(piece.first, piece.last) for piece in lattice.course.pieces])
    return aside - np.interp(np.arange(len(aside)), ends, aside[ends])


def _free_run(free: Bools, lane: Ints) -> tuple[Ints, Ints]:
    """For each row of `free` (n, lanes), the right and left end of the free run round `lane` (n,)."""
    index = np.arange(free.shape[1])
    right = np.where(~free & (index < lane[:, None]), index, -1).max(1) + 1
    left = np.where(~free & (index > lane[:, None]), index, len(index)).min(1) - 1
    return right, left


def _smoothest_between(guess: Floats, low: Floats, high: Floats, spacing: float) -> Floats:
    """Banded least squares on curvature, slope and offset, with an active set of penalised bounds."""
    count = len(guess)
    bands, slope = bending_bands(count) / spacing**4, np.full(count - 1, _SLOPE_WEIGHT / spacing**2)
    bands[0] += np.convolve(slope, [1, 1]) + _OFFSET_WEIGHT
    bands[1, :-1] -= slope
    pinned = low == high
    under, over = guess <= low + 1e-9, guess >= high - 1e-9
    for _ in range(_ROUNDS):
        springs = _BOUND_WEIGHT * (under | over | pinned)
        system = np.vstack([bands[0] + springs, bands[1:]])
        curve = solveh_banded(system, springs * np.where(over, high, low), lower=True, check_finite=False)
        if np.array_equal(curve < low, under) and np.array_equal(curve > high, over):
            break
        under, over = curve < low, curve > high
    return curve
