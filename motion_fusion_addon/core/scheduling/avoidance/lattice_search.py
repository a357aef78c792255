"""The space-time lattice search: the cheapest station, lane and rate for every tick.

Stepping aside, slowing down and waiting are all paths through one lattice, so dynamic programming weighs them
against each other. Costs are in ticks of delay.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ...math.arrays import Bools, Floats, Ints
from ..timing.speed_profile import SLOWEST
from ..timing.time_lattice import TOP_RATE, TimeLattice
from .lanes import Lanes
from .traffic import COLLISION, SearchBand

CHANGE_OF_RATE, SETTING_OFF = 0.3, 2.0
"""The cost of each change of rate, and the extra cost of starting from a stand."""
CHANGE_OF_LANE = 0.8
"""The cost per metre sideways."""
ON_THE_RIGHT, ON_THE_LEFT, OFF_THE_RIGHT_EDGE = 0.03, 0.14, 1.0
"""Costs per tick and metre from the route, or from the right edge for one that keeps right. The left costs
more, so that people pass each other on the same side.
"""
AMBLING, DAWDLING, CREEPING = 0.12, 0.9, 2.5
"""Costs per tick at two thirds of full speed, at a third of it, and too slow to look like walking."""
WAITING, WAITING_FAR_BACK, WAITING_IN_THE_WAY = 0.05, 0.9, 4.0
"""The cost per tick of standing, and what is added far from a queue's head and inside a bottleneck."""
_STEEPEST = 0.62
"""The most metres sideways per metre forwards in a change of lane."""
_QUEUE_DISTANCES = (1.2, 4.0)
"""m before a bottleneck or the goal between which `WAITING_FAR_BACK` rises from nothing to its full cost."""
_PAD = TOP_RATE
"""Columns of infinite cost on each side of the band, so that shifting it needs no bounds check."""
_SPEEDING_UP = np.array([CHANGE_OF_RATE + SETTING_OFF, CHANGE_OF_RATE, CHANGE_OF_RATE], np.float32)[
    :, None, None
]
_SLOWING_DOWN = np.float32(CHANGE_OF_RATE)
_CREEPING_SPEED = 0.9 * SLOWEST
"""m/s under which a tick costs `CREEPING`."""


@dataclass(frozen=True, eq=False)
class StaticCosts:
    """The costs that do not change with time.

    Attributes:
        occupying: (rates, lanes, stations), for each tick that ends there at that rate.
        steering: (rates, stations), for a change of lane during that tick.
    """

    occupying: Floats
    steering: Floats


@dataclass(frozen=True, eq=False)
class LatticePath:
    """The station and the lane at each tick: (ticks + 1,).

    Attributes:
        cornered: The tick by which every path has collided, even one that stays at the start.
    """

    stations: Ints
    lanes: Ints
    cornered: int | None = None


def static_costs_of(
    lattice: TimeLattice, lanes: Lanes, narrow: Bools, timed: bool, keep_right: bool
) -> StaticCosts:
    """A lattice's static costs. `narrow` (stations,) marks bottlenecks; if `timed`, a late start is free."""
    rates = np.arange(TOP_RATE + 1)[:, None]
    stations = np.arange(len(lattice.along))
    advance = lattice.walked - lattice.walked[np.maximum(stations - rates, 0)]
    cost = np.zeros(advance.shape)
    waiting = WAITING + WAITING_FAR_BACK * _far_back(lattice, narrow) + WAITING_IN_THE_WAY * narrow
    cost[0] = np.where(lattice.may_stop, waiting, np.inf)
    cost[0, 0] = 0.0 if timed else waiting[0]
    slow = np.where(advance[1:] < _CREEPING_SPEED * lattice.tick, CREEPING, [[DAWDLING], [AMBLING], [0.0]])
    cost[1:] = np.where(rates[1:] < lattice.top, slow, 0.0)
    for rate in range(1, TOP_RATE + 1):
        passed = np.min([lattice.top[np.maximum(stations - back, 0)] for back in range(rate)], axis=0)
        cost[rate, passed < rate] = np.inf

    offsets = lanes.offsets[:, None]
    aside = np.where(offsets > 0, ON_THE_LEFT, -ON_THE_RIGHT) * offsets
    if keep_right:
        aside = OFF_THE_RIGHT_EDGE * (offsets - offsets[0])
    occupying = cost[:, None] + np.where(lanes.open, aside, np.inf)
    steering = np.where(_STEEPEST * advance >= lanes.width, CHANGE_OF_LANE * lanes.width, np.inf)
    return StaticCosts(occupying.astype(np.float32), steering.astype(np.float32))


def _far_back(lattice: TimeLattice, narrow: Bools) -> Floats:
    """(stations,), from 0 just before the next bottleneck or the goal, to 1 well before it."""
    ahead = np.minimum.accumulate(np.where(narrow, lattice.along, lattice.along[-1])[::-1])[::-1]
    return np.clip(
        (ahead - lattice.along - _QUEUE_DISTANCES[0]) / (_QUEUE_DISTANCES[1] - _QUEUE_DISTANCES[0]), 0, 1
    )


def search(
    band: SearchBand, static: StaticCosts, traffic: Floats, arrival_costs: Floats, rolling: bool = False
) -> LatticePath:
    """The cheapest path from the first station to the last, by forward dynamic programming.

    `traffic` is (ticks + 1, lanes, band width), and `arrival_costs` (ticks + 1,) is for ending on each tick.
    """
    ticks, count, width = traffic.shape
    middle, goal = count // 2, static.occupying.shape[2] - 1
    costs = np.empty((ticks, TOP_RATE + 1, count, width + 2 * _PAD), np.float32)
    costs[0] = np.inf
    costs[0, TOP_RATE * rolling, middle, _PAD] = 0.0
    still_to_pay = np.minimum.accumulate(arrival_costs[::-1])[::-1]
    best, arrival, step, firsts = np.inf, 0, _Step(static, count, width), band.first.tolist()
    for tick in range(1, ticks):
        step.advance(costs[tick - 1], costs[tick], firsts[tick - 1], firsts[tick], traffic[tick])
        column = goal - firsts[tick]
        if column < width:
            total = costs[tick, 1, middle, _PAD + column] + arrival_costs[tick]
            if total < best:
                best, arrival = total, tick
            if best < np.inf and costs[tick].min() + still_to_pay[tick] >= best - 1:
                break
    least = costs[: min(firsts.count(0), arrival) if best >= COLLISION else 0].min((1, 2, 3))
    cornered = next(iter((np.flatnonzero(np.diff(least) > COLLISION / 2) + 1).tolist()), None)
    return LatticePath(*_traced_back(costs[: arrival + 1], band, static, goal), cornered)


class _Step:
    """From one tick to the next. Its arrays are made once, as the arithmetic takes less than that would."""

    def __init__(self, static: StaticCosts, count: int, width: int) -> None:
        self._static, self._width = static, width
        self._best = best = np.empty((TOP_RATE + 1, count, width + 2 * _PAD), np.float32)
        self._other = np.empty_like(best[1:])
        # For each move of the band, the costs at every rate as seen from the station that it leads to.
        shape, skewed = (*best.shape[:2], width), (best.strides[0] - best.itemsize, *best.strides[1:])
        self._moved = [as_strided(best[..., _PAD + move :], shape, skewed) for move in range(TOP_RATE + 1)]

    def advance(self, before: Floats, after: Floats, was: int, first: int, traffic: Floats) -> None:
        """Fill in the least cost of each state, where the band begins at station `first` and did at `was`."""
        best, other, stations = self._best, self._other, slice(first, first + self._width)
        np.minimum(before[:-1], np.add(before[1:], _SLOWING_DOWN, out=other), out=best[:-1])
        best[-1] = before[-1]
        np.minimum(best[1:], np.add(before[:-1], _SPEEDING_UP, out=other), out=best[1:])
        moved = self._moved[first - was].copy()
        brisk = moved[2:]
        steered = brisk + self._static.steering[2:, None, stations]
        np.minimum(brisk[:, 1:], steered[:, :-1], out=brisk[:, 1:])
        np.minimum(brisk[:, :-1], steered[:, 1:], out=brisk[:, :-1])
        moved += traffic
        after.fill(np.inf)
        np.add(moved, self._static.occupying[..., stations], out=after[..., _PAD:-_PAD])


def _traced_back(costs: Floats, band: SearchBand, static: StaticCosts, goal: int) -> tuple[Ints, Ints]:
    """Backtrack from the goal through the cost table (ticks + 1, rates, lanes, padded band width)."""
    count, firsts = costs.shape[2], band.first.tolist()
    station, lane, rate = goal, count // 2, 1
    stations, lanes = [station], [lane]
    for tick in range(len(costs) - 2, -1, -1):
        steering = float(static.steering[rate, station]) if rate > 1 else np.inf
        station -= rate
        before = costs[tick, :, :, _PAD + station - firsts[tick]]
        _, lane, rate = min(
            (before.item(old, side) + _change(old, rate) + (steering if side != lane else 0.0), side, old)
            for old in range(max(rate - 1, 0), min(rate + 1, TOP_RATE) + 1)
            for side in range(max(lane - 1, 0), min(lane + 2, count))
        )
        stations.append(station)
        lanes.append(lane)
    return np.array(stations[::-1]), np.array(lanes[::-1])


def _change(old: int, new: int) -> float:
    return 0.0 if old == new else CHANGE_OF_RATE + (SETTING_OFF if old == 0 else 0.0)
