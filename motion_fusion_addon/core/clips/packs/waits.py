"""The waits in a database, and an order to play them in, so that one who stands for long does not repeat."""

from dataclasses import dataclass

import numpy as np

from ...caches import memoised
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...model.pack import PACK_FPS
from .database import AT_REST, MotionDatabase, key_points

SHORTEST_WAIT = 3.0
"""s at rest that are a wait, in a recording or on a track."""
FIDGET, FIDGET_COST = (0.12, 0.4), 0.1
"""Metres of a wrist or the head from its usual place over which a fidget's cost sets in, and that cost."""
CHANCE = 0.6
"""The share of its length by which chance may put a recording further back in the order."""


@dataclass(frozen=True, eq=False)
class Waits:
    """How the performers of a database stand.

    Attributes:
        recordings: The frames of each recording's waits, without the mirror images.
        fidgets: (frames,), a cost on standing unlike they mostly do, which a short stop has no time for.
    """

    recordings: tuple[Ints, ...]
    fidgets: Floats

    @property
    def seconds(self) -> float:
        return sum(map(len, self.recordings)) / PACK_FPS

    def playlist(self, random: np.random.Generator) -> Ints:
        """The frames of all, from somewhere in one of the longest on; then those of their mirror images."""
        chances, offset, side = random.random(len(self.recordings)), random.random(), random.integers(2)
        if not self.recordings:
            return np.zeros(0, int)
        order = np.argsort([len(each) for each in self.recordings] * (CHANCE * chances - 1))
        first, *others = (self.recordings[each] for each in order)
        frames, half = (
            np.concatenate([np.roll(first, int(offset * len(first))), *others]),
            len(self.fidgets) // 2,
        )
        return np.concatenate([frames + half * side, frames + half * (1 - side)])


@memoised(4)
def waits_of(database: MotionDatabase) -> Waits:
    """Find every wait."""
    at_rest, fidgets = database.pace < AT_REST, np.zeros(len(database.pace))
    found: dict[str, list[int]] = {}
    for excerpt in np.flatnonzero(~database.mirrored):
        frames = database.frames_of(excerpt)
        for start, end in curves.runs(at_rest[frames]):
            if end - start >= SHORTEST_WAIT * PACK_FPS:
                found.setdefault(database.recordings[excerpt], []).extend(
                    frames.start + np.arange(start, end)
                )
    if at_rest.any():
        points = key_points(database.poses[at_rest])[:, 2:]
        fidgets[at_rest] = FIDGET_COST * curves.ramp(
            rot.norm(points - np.median(points, axis=0)).max(1), *FIDGET
        )
    return Waits(tuple(map(np.array, found.values())), fidgets)
