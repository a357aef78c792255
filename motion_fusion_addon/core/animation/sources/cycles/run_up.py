"""Starting a walk in mid-stride: it is solved with a straight run-up before it, which nobody sees."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....math import rotations as rot
from ....math.arrays import Floats, Ints
from ....model.track import Phase, Track
from ...feet.footsteps import StrideEntry

RUN_UP_SECONDS = 2.5
UNDER_WAY = 0.1
"""m/s on the first frame, from which a character starts in mid-stride."""
ENTRIES_TRIED = 20
"""Evenly spaced over a stride."""
LOOK_AHEAD = 0.1
"""Seconds. Feet are compared where they are, and where their velocity would take them in this time."""


@dataclass(frozen=True, eq=False)
class RunUp:
    """So many `frames` that lead up to the frame `start` of a track of `length` frames.

    Attributes:
        ankles: (2, 2, 3), where both have to be on the frame before `start` and on it, if that is given.
    """

    start: int
    length: int
    frames: int
    fps: float
    ankles: Floats | None = None

    @property
    def shift(self) -> int:
        """What a frame's number gains in the track with the run-up."""
        return self.frames - self.start

    @property
    def rows(self) -> Ints:
        """For each frame of that track, the one that it is made from."""
        return np.maximum(np.arange(-self.shift, self.length), self.start)

    def before(self, track: Track) -> Track:
        """The track from `start` on, extended backwards in a straight line at its velocity there."""
        rows, step = self.rows, track.position[self.start + 1] - track.position[self.start]
        position = track.position[rows]
        position[: self.frames] += np.outer(np.arange(-self.frames, 0), step * (1, 1, 0))
        first, *later = (
            Phase(each.manner, each.start + self.shift, each.end + self.shift)
            for each in track.phases
            if each.end > self.start + 1
        )
        phases = (Phase(first.manner, 0, first.end), *later)
        facing = track.facing[np.maximum(rows, self.start + 1)]
        return Track(position, facing, track.headroom[rows], track.room[rows], phases)

    def entry(self, share: float, ankles_for: Callable[[StrideEntry], Floats]) -> StrideEntry:
        """The part of the stride whose ankles are most like the given ones; with none, a `share` of it."""
        if (given := self.ankles) is None:
            return StrideEntry(self.frames, 2 * share)

        def mismatch(entry: StrideEntry) -> float:
            before, gap = ankles_for(entry)[self.frames - 1 : self.frames + 1] - given
            return float(np.square([gap, gap + (gap - before) * LOOK_AHEAD * self.fps]).sum())

        entries = (StrideEntry(self.frames, 2 * count / ENTRIES_TRIED) for count in range(ENTRIES_TRIED))
        return min(entries, key=mismatch)


def run_up_of(track: Track, fps: float) -> RunUp | None:
    """For a track that is walked from its first frame, or that its first task leaves in mid-stride."""
    frames = round(RUN_UP_SECONDS * fps)
    own = track.timeline[0].segment.trajectory if track.timeline else None
    if own and own.momentum and own.momentum.ankles is not None and len(own.position) < len(track):
        return RunUp(len(own.position) - 1, len(track), frames, fps, own.momentum.ankles)
    speed = rot.norm(track.position[1] - track.position[0]) * fps
    return (
        RunUp(0, len(track), frames, fps) if speed > UNDER_WAY and not track.phases[0].manner.script else None
    )
