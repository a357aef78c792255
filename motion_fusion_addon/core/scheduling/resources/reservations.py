"""The space-time reservation table: the collision proxies that each owner has claimed, by frame."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ...math.arrays import Bools, Columns, Floats, GrowingTable, Ints
from ..avoidance.proxies import RADIUS

FOREVER = 2**40
"""A frame that never comes."""
_OFFSET, _ROWS, _ANCHOR, _FROM, _UNTIL, _OWNER, _FIRM = range(7)
"""A claim's columns: its first proxy row, its row count, that first row's frame, its first and last frame,
its owner, and whether it is firm.
"""


@dataclass(frozen=True, eq=False)
class NearbyClaims(Columns):
    """The result of a query: other owners' proxies (n, 10), each near the character at one queried frame.

    Attributes:
        tick: (n,), an index into the queried frames.
        owner: (n,), an index into `Reservations.owners`.
        firm: (n,), False for a soft claim, which is avoided only if that is cheap.
        parked: (n,), whether the proxy never moves again.
    """

    proxies: Floats
    tick: Ints
    owner: Ints
    firm: Bools
    parked: Bools

    def digest(self) -> bytes:
        """A cache key: a hash of the proxies, ticks and firmness, but not of the owners."""
        return hashlib.sha256(self.proxies.tobytes() + self.tick.tobytes() + self.firm.tobytes()).digest()


class Reservations:
    """A table of claims. Each is one proxy a frame, with the first and last held before and after.

    Nothing counts after the frame `horizon`, where the shot is cut.
    """

    def __init__(self, horizon: int = FOREVER) -> None:
        self.horizon = horizon
        self.owners: list[str] = []
        self._numbers: dict[str, int] = {}
        self._ignored: list[int] = []
        self._proxies = GrowingTable(1024, rows=(float, 10))
        self._claims = GrowingTable(64, rows=(np.int64, 7), boxes=(float, 4))

    def claim(
        self, owner: str, proxies: Floats, anchor: int, frames: tuple[int, int], firm: bool = True
    ) -> int:
        """Reserve proxies (n, 10), the first at frame `anchor`, over an inclusive range. Returns an id."""
        row = (len(self._proxies), len(proxies), anchor, *frames, self._number(owner), firm)
        reach = proxies[:, RADIUS].max()
        box = (*proxies[:, :2].min(0) - reach, *proxies[:, :2].max(0) + reach)
        self._proxies.extend(len(proxies), rows=proxies)
        self._claims.extend(1, rows=row, boxes=box)
        return len(self._claims) - 1

    def release(self, claim: int, after: int = -1) -> None:
        """End a claim after a frame, or drop it altogether."""
        self._claims["rows"][claim, _UNTIL] = after

    @contextmanager
    def ignoring(self, owners: Collection[str]) -> Iterator[None]:
        """Meanwhile, the claims of some owners are near to nobody."""
        self._ignored = [self._number(owner) for owner in owners]
        try:
            yield
        finally:
            self._ignored = []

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
        for ignored in self._ignored:
            claims = claims[claims[:, _OWNER] != ignored]
        offset, rows, anchor, start, until = claims.T[:_OWNER, :, None]
        index = offset + np.clip(frames - anchor, 0, rows - 1)
        x, y, radius = (self._proxies["rows"][index, column] for column in (0, 1, RADIUS))
        close = (x - centres[:, 0]) ** 2 + (y - centres[:, 1]) ** 2 < (reach + radius) ** 2
        claim, tick = np.nonzero(close & (frames >= start) & (frames <= np.minimum(until, self.horizon)))
        row = index[claim, tick]
        parked = (until[claim, 0] >= FOREVER) & (row == (offset + rows - 1)[claim, 0])
        return NearbyClaims(
            self._proxies["rows"][row], tick, claims[claim, _OWNER], claims[claim, _FIRM] > 0, parked
        )

    def _within(self, low: Floats, high: Floats) -> Ints:
        boxes = self._claims["boxes"][: len(self._claims)]
        return np.flatnonzero(((boxes[:, :2] < high) & (boxes[:, 2:] > low)).all(1))

    def _number(self, owner: str) -> int:
        if owner not in self._numbers:
            self._numbers[owner] = len(self.owners)
            self.owners.append(owner)
        return self._numbers[owner]
