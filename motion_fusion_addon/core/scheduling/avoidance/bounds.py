"""The bounds of a lattice search: how much delay and lateral offset it considers, widened step by step."""

import math
from bisect import bisect
from dataclasses import dataclass

from ..resources.reservations import Reservations
from ..timing.time_lattice import TimeLattice
from .traffic import band_of

NEAR_LANES, FAR_LANES, FURTHEST_LANES = 1.4, 3.0, 6.0
"""m beside its route within which a character looks: at first, if that fails, and in a crowd."""
_CROWD, _CROWD_SECONDS = 6, 20.0
"""A crowd is more than so many people in the way within so many seconds."""
_FIRST_LAG = 3.5
"""s of delay that the first search allows, beyond the forecast wait."""
_LARGEST = 1_800_000
"""Ticks times stations times metres aside in one search, which then takes about 0.5 GB."""
_WAIT_MARGIN = 1.3
"""The factor on the forecast wait in that first search."""
_LAG_GROWTH = 3
"""The factor by which the delay allowed grows from one search to the next."""


@dataclass(frozen=True, order=True)
class Bound:
    """One search's limits: ticks of delay, metres beside the route, and scales for proxies and lanes."""

    lag: int
    reach: float
    scale: float = 1.0
    lane_scale: float = 1.0


def crowd_of(times: list[float]) -> int:
    """The most collisions within any `_CROWD_SECONDS`, from their sorted times in seconds."""
    return max((bisect(times, time + _CROWD_SECONDS) - at for at, time in enumerate(times)), default=0)


def bounds_of(
    lattice: TimeLattice, ticks: int | None, crowd: int, wait: float, reservations: Reservations, fps: float
) -> list[Bound]:
    """Ever wider bounds, up to a delay after which nothing moves near the route any more.

    Args:
        ticks: The tick on which the walk has to end, if any.
        crowd: How many are in the way at about one time.
        wait: The seconds for which it is expected to queue. Spreading out does not shorten a queue.
    """
    reach, far = (FURTHEST_LANES, FURTHEST_LANES) if crowd > _CROWD and not wait else (NEAR_LANES, FAR_LANES)
    if ticks is not None:
        return [Bound(ticks + 1 - len(lattice.solo), each) for each in sorted({reach, far})]
    plan = lattice.course.points[:, :2]
    settled = reservations.settled(plan.min(0) - far, plan.max(0) + far)
    first = math.ceil((_FIRST_LAG + _WAIT_MARGIN * wait) / lattice.tick)
    longest = math.ceil((settled / fps - lattice.start) / lattice.tick) + 1
    lags = [max(min(_LAG_GROWTH * first, longest), first)]
    while (
        lags[-1] < longest
        and band_of(lattice, lag := min(_LAG_GROWTH * lags[-1], longest)).cells * far < _LARGEST
    ):
        lags.append(lag)
    return sorted({Bound(first, reach), *(Bound(lag, far) for lag in lags)})
