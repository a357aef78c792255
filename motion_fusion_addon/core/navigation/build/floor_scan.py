"""Floor scans: downward rays along level lines, coarse then fine, to find where a floor ends or begins."""

from dataclasses import dataclass

import numpy as np

from ...geometry.surface import Surface
from ...math.arrays import Bools, Floats, Ints

SAMPLES = 16
"""A line is tried in this many places, and then the stretch in which the floor changes in as many again."""
EARLY = 6
"""Most lines need no more samples than this."""
_SHARES = np.arange(1, SAMPLES + 1) / SAMPLES


@dataclass(frozen=True, eq=False)
class FloorScan:
    """Lines along which the floor is followed, in metres.

    Attributes:
        starts, way: (n, 3); the way is a level unit vector.
        reach: The length of the lines.
        level: (n,); a lower floor counts as none.
        to_floor: Whether the change that is sought is to a floor, or to none.
    """

    surface: Surface
    starts: Floats
    way: Floats
    reach: float
    level: Floats
    to_floor: bool

    @property
    def stretch(self) -> float:
        """From one rough sample to the next."""
        return self.reach / SAMPLES

    def roughly(self) -> tuple[Ints, Ints, Floats]:
        """The lines with a change, the whole stretches before it on each, and the highest floor of those."""
        floors, lines = np.full((len(self.starts), SAMPLES), np.nan), np.arange(len(self.starts))
        for samples in (slice(EARLY), slice(EARLY, None)):
            floors[lines, samples] = tried = self._floors(lines, self.reach * _SHARES[samples])
            lines = lines[~self._changed(tried).any(1)]
        changed = self._changed(floors)
        lines = np.flatnonzero(changed.any(1))
        first = changed[lines].argmax(1)
        top = np.where(np.arange(SAMPLES) < first[:, None], floors[lines], -np.inf).max(1)
        return lines, first, top

    def exactly(self, lines: Ints, stretches: Ints) -> tuple[Floats, Floats]:
        """Go on from `roughly`: how far the change is, to 0.2% of `reach`, and the floor behind it."""
        distances = self.stretch * (stretches[:, None] + _SHARES)
        first = self._changed(self._floors(lines, distances)).argmax(1)
        behind = self.surface.floor_under(self.starts[lines] + distances[:, -1:] * self.way[lines])
        return distances[np.arange(len(lines)), first] - self.stretch / SAMPLES / 2, behind

    def _floors(self, lines: Ints, distances: Floats) -> Floats:
        """(lines, distances), the height of the floor at those distances; -inf for none."""
        points = self.starts.T[:, lines, None] + distances * self.way.T[:, lines, None]
        return self.surface.floor_under(np.moveaxis(points, 0, -1), self.level[lines, None])

    def _changed(self, floors: Floats) -> Bools:
        return np.isfinite(floors) == self.to_floor
