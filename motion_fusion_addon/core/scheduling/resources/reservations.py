"""Who has claimed which room when: those already planned, moving things, and places kept for later."""

import hashlib
from dataclasses import dataclass

import numpy as np

from ...math.arrays import Bools, Columns, Floats, GrowingTable, Ints
from ..avoidance.proxies import RADIUS

FOREVER = 2**40
"""A frame that never comes."""
_OFFSET, _ROWS, _ANCHOR, _FROM, _UNTIL, _OWNER, _FIRM = range(7)


@dataclass(frozen=True, eq=False)
class NearbyClaims(Columns):
    """Proxies (n, 10) near a character, each at one of its ticks.

    Attributes:
        tick, owner, firm: (n,): the tick, an index into `Reservations.owners`, and False for a place
            that is only kept free if that is little trouble.
        parked: (n,), whether the proxy stays there for ever.
    """

    proxies: Floats
    tick: Ints
    owner: Ints
    firm: Bools
    parked: Bools

    def digest(self) -> bytes:
        """The same for the same obstacles, whoever they are."""
        return hashlib.sha256(self.proxies.tobytes() + self.tick.tobytes() + self.firm.tobytes()).digest()


class Reservations:
    """Claims, each a sequence of proxies by frame whose first and last rows hold on outside it.

    Nothing counts after the frame `horizon`, where the shot is cut.
    """

    def __init__(self, horizon: int = FOREVER) -> None:
        self.horizon = horizon
        self.owners: list[str] = []
        self._numbers: dict[str, int] = {}
        self._outlines = GrowingTable(1024, rows=(float, 10))
        self._claims = GrowingTable(64, rows=(np.int64, 7), boxes=(float, 4))

    def claim(
        self, owner: str, proxies: Floats, anchor: int, frames: tuple[int, int], firm: bool = True
    ) -> int:
        """Reserve proxies whose first row is frame `anchor`, from one frame up to and including another."""
        row = (len(self._outlines), len(proxies), anchor, *frames, self._number(owner), firm)
        reach = proxies[:, RADIUS].max()
        box = (*proxies[:, :2].min(0) - reach, *proxies[:, :2].max(0) + reach)
        self._outlines.extend(len(proxies), rows=proxies)
        self._claims.extend(1, rows=row, boxes=box)
        return len(self._claims) - 1

    def release(self, claim: int, after: int = -1) -> None:
        """End a claim after a frame, or drop it altogether."""
        self._claims["rows"][claim, _UNTIL] = after

    def settled(self, low: Floats, high: Floats) -> int:
        """The frame from which nothing changes any more within a box in the ground plan."""
        claims = self._claims["rows"][self._within(low, high)]
        last = np.where(claims[:, _UNTIL] < FOREVER, claims[:, _UNTIL], claims[:, _ANCHOR] + claims[:, _ROWS])
        return min(int(last.max(initial=0)) + 1, self.horizon)

    def near(self, owner: str, frames: Ints, centres: Floats, reach: Floats) -> NearbyClaims:
        """Everyone else's proxies that come within `reach` (ticks,) of `centres` (ticks, 2) at `frames`."""
        most = reach.max()
        claims = self._claims["rows"][self._within(centres.min(0) - most, centres.max(0) + most)]
        claims = claims[(claims[:, _OWNER] != self._number(owner)) & (claims[:, _UNTIL] >= frames[0])]
        offset, rows, anchor, start, until = claims.T[:_OWNER, :, None]
        index = offset + np.clip(frames - anchor, 0, rows - 1)
        x, y, radius = (self._outlines["rows"][index, column] for column in (0, 1, RADIUS))
        close = (x - centres[:, 0]) ** 2 + (y - centres[:, 1]) ** 2 < (reach + radius) ** 2
        claim, tick = np.nonzero(close & (frames >= start) & (frames <= np.minimum(until, self.horizon)))
        row = index[claim, tick]
        parked = (until[claim, 0] >= FOREVER) & (row == (offset + rows - 1)[claim, 0])
        return NearbyClaims(
            self._outlines["rows"][row], tick, claims[claim, _OWNER], claims[claim, _FIRM] > 0, parked
        )

    def _within(self, low: Floats, high: Floats) -> Ints:
        boxes = self._claims["boxes"][: len(self._claims)]
        return np.flatnonzero(((boxes[:, :2] < high) & (boxes[:, 2:] > low)).all(1))

    def _number(self, owner: str) -> int:
        if owner not in self._numbers:
            self._numbers[owner] = len(self.owners)
            self.owners.append(owner)
        return self._numbers[owner]
