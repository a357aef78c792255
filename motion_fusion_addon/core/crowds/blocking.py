"""A party's blocking: where each of it is throughout the shot."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..animation.sources.acts.perching import Perch
from ..math import rotations as rot
from ..math.arrays import Floats, Ints
from .discs import Discs, joined
from .parties import Party

LAP = 0.12
"""Metres before a seat's edge at which the disc of one who sits has its centre."""
SEATED_RADIUS = 0.45
"""Metres."""


@dataclass(frozen=True, eq=False)
class Seat:
    """A place to sit: its `rim` (3,) on the seat's front edge, and the `perch` of a usual body there."""

    rim: Floats
    perch: Perch

    @property
    def facing(self) -> float:
        return self.perch.facing

    @property
    def height(self) -> float:
        """Metres over the floor."""
        return float(self.perch.edge[1])


@dataclass(frozen=True, eq=False)
class Blocking:
    """`paths` is (samples, extras, 3): x, y and an unwrapped heading. Those who stay have one sample."""

    party: Party
    paths: Floats
    seat: Seat | None = None

    @property
    def discs(self) -> Discs:
        if self.seat:
            centre = (self.seat.rim + LAP * rot.ahead(self.seat.facing))[:2]
            return Discs(centre[None, None], np.array([SEATED_RADIUS]))
        return Discs(self.paths[..., :2], self.party.radii)


def discs_of(blockings: Iterable[Blocking], samples: int) -> Discs:
    """One for each extra."""
    return joined((each.discs for each in blockings), samples)


def owners_of(blockings: Iterable[Blocking]) -> Ints:
    """For each of `discs_of`, the index of its blocking."""
    sizes = [len(each.party.extras) for each in blockings]
    return np.repeat(np.arange(len(sizes)), sizes)
