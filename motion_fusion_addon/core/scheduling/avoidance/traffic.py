"""The dynamic cost map: what others' claims add to each tick, lane and station of a lattice search."""

from dataclasses import dataclass

import numpy as np

from ...math.arrays import Floats, Ints
from ..resources.reservations import NearbyClaims, Reservations
from ..timing.time_lattice import TimeLattice
from .lanes import Lanes, Stations
from .proxies import RADIUS, blocked_between

COLLISION, INTRUSION = 400.0, 3.0
"""The cost of a tick inside a firm claim, and inside a soft one. A tick of delay costs 1."""
_GROUP = 4
"""Stations that the broad phase tests as one."""
MOST_ENLARGED = 1.3
"""The largest factor by which `blocked_between` enlarges two proxies."""
_PAIRS_AT_ONCE = 400_000
"""Pairs of a proxy and a station in one batch, which bounds the memory used."""


@dataclass(frozen=True, eq=False)
class SearchBand:
    """The window of stations searched at each tick: `width` of them, starting at `first` (ticks + 1,)."""

    first: Ints
    width: int

    @property
    def cells(self) -> int:
        return len(self.first) * self.width


def band_of(lattice: TimeLattice, lag: int) -> SearchBand:
    """The band of all stations that are at most `lag` ticks behind the fastest path."""
    quickest = np.pad(lattice.solo, (0, lag), "edge")
    slowest = np.pad(lattice.solo, (lag, 0), "edge")
    width = int((quickest - slowest).max()) + 1
    return SearchBand(np.minimum(slowest, len(lattice.along) - width), width)


def frames_of(lattice: TimeLattice, ticks: int, fps: float) -> Ints:
    """The frame nearest to each tick, from 0 to `ticks`."""
    return np.round(lattice.time_of(np.arange(ticks + 1.0)) * fps).astype(np.int64)


def others_in(
    band: SearchBand,
    lattice: TimeLattice,
    stations: Stations,
    reach: float,
    reservations: Reservations,
    name: str,
    fps: float,
) -> NearbyClaims:
    """Others' proxies that could touch a character within the band, up to `reach` metres beside its route."""
    low, high = lattice.along[band.first], lattice.along[band.first + band.width - 1]
    centres = lattice.course.at(lattice.course.points[:, :2], (low + high) / 2)
    radius = np.hypot((high - low) / 2, reach) + MOST_ENLARGED * stations.proxies[:, RADIUS].max() + reach / 2
    return reservations.near(name, frames_of(lattice, len(band.first) - 1, fps), centres, radius)


def traffic_of(
    band: SearchBand,
    lattice: TimeLattice,
    stations: Stations,
    lanes: Lanes,
    others: NearbyClaims,
    scale: float,
) -> Floats:
    """(ticks + 1, lanes, band width), the collision cost of each cell, with proxies multiplied by `scale`."""
    count = len(lanes.offsets)
    # Each blocked run of lanes is marked at its two ends, and a running sum over the lanes fills it in.
    marks = np.zeros((len(band.first), count + 1, band.width), np.float32)
    batch = max(_PAIRS_AT_ONCE // band.width, 1)
    for start in range(0, len(others.tick), batch):
        some = others[start : start + batch]
        other, column = _close_pairs(band, stations, lanes, some)
        tick = some.tick[other]
        station = band.first[tick] + column
        low, high = blocked_between(
            stations.proxies[station], stations.sideways[station], some.proxies[other], lattice.tick, scale
        )
        first = np.clip(np.ceil(low / lanes.width) + lanes.middle, 0, count).astype(int)
        end = np.clip(np.floor(high / lanes.width) + lanes.middle + 1, 0, count).astype(int)
        cost = (np.where(some.firm, COLLISION, INTRUSION)[other] * (first < end)).astype(np.float32)
        cell = tick * (count + 1) * band.width + column
        np.add.at(marks.reshape(-1), cell + first * band.width, cost)
        np.add.at(marks.reshape(-1), cell + end * band.width, -cost)
    for lane in range(1, count):
        marks[:, lane] += marks[:, lane - 1]
    return marks[:, :count]


def _close_pairs(
    band: SearchBand, stations: Stations, lanes: Lanes, others: NearbyClaims
) -> tuple[Ints, Ints]:
    """The broad phase: indices of the proxies and of the band's columns that may overlap, in pairs."""
    starts = np.arange(0, band.width, _GROUP)
    middle = np.minimum(band.first[:, None] + starts + _GROUP // 2, len(stations.points) - 1)
    spacing = np.linalg.norm(np.diff(stations.points[:, :2], axis=0), axis=1).max(initial=0.0)
    size = (stations.proxies[:, RADIUS].max() + others.proxies[:, RADIUS, None]) * MOST_ENLARGED
    (x, y), (nx, ny) = stations.proxies[:, :2].T, stations.sideways.T
    dx = others.proxies[:, 0, None] - x[middle][others.tick]
    dy = others.proxies[:, 1, None] - y[middle][others.tick]
    nx, ny = nx[middle][others.tick], ny[middle][others.tick]
    abreast = np.abs(dx * ny - dy * nx) < size + spacing * _GROUP / 2
    other, group = np.nonzero(abreast & (np.abs(dx * nx + dy * ny) < size + lanes.offsets[-1]))
    column = (starts[group, None] + np.arange(_GROUP)).ravel()
    inside = column < band.width
    return other.repeat(_GROUP)[inside], column[inside]
