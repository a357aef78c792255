"""A track: where one character is on every frame, and its timeline."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ..math.arrays import Bools, Floats
from ..math.curves import on_every_frame
from .modes import Mode
from .route import Manner
from .segment import Gesture, TimedSegment


@dataclass(frozen=True)
class Phase:
    """A stretch of a track, from frame `start` up to but not including `end`, counted from 0."""

    manner: Manner
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Track:
    """Where one character is on every frame of the shot. It may be under way on the first and the last.

    Position and facing change smoothly, within the limits in `model.abilities`, and facing is free of the
    direction of travel. Over a leap's phase it stands at each end, and the solver shapes the rest.

    Attributes:
        position: (frames, 3), on the floor under the pelvis.
        facing: (frames,), radians from +X, unwrapped.
        headroom, room: (frames,) and (frames, 2), as in a `Route`.
        phases: They cover the frames in order, without gaps. Standing and turning on the spot are idle.
        timeline: Its tasks in order, and then any that it decided on in passing.
    """

    position: Floats
    facing: Floats
    headroom: Floats
    room: Floats
    phases: tuple[Phase, ...]
    timeline: tuple[TimedSegment, ...] = ()

    def __len__(self) -> int:
        return len(self.position)

    @property
    def gestures(self) -> tuple[Gesture, ...]:
        """Those of its timeline, in order of time and as far as its frames go."""
        found = (timed.gesture for timed in self.timeline if timed.start < len(self))
        shown = (replace(each, end=min(each.end, len(self))) for each in found if each)
        return tuple(sorted(shown, key=lambda each: each.start))

    @property
    def approaches(self) -> list[tuple[int, TimedSegment]]:
        """Each of its tasks, with the frame from which it is on the way to that, or waits for it."""
        found, since = [], 0
        for timed in self.timeline:
            found.append((min(since, timed.start), timed))
            if timed.task.holds:
                since = len(self) if timed.end is None else timed.end
        return found

    @property
    def loaded(self) -> Bools:
        """(frames,), whether it holds a prop that it has picked up or been given."""
        flags = np.zeros(len(self), bool)
        for since, timed in self.approaches:
            flags[since : timed.end] |= bool(timed.task.load)
        return flags

    @property
    def scripted(self) -> Bools:
        """(frames,), whether a task moves it along a trajectory of its own."""
        flags = np.zeros(len(self), bool)
        for phase in self.phases:
            flags[phase.start : phase.end] = phase.manner.script > 0
        return flags

    @property
    def seated(self) -> Bools:
        """(frames,), from the start of each task that sits down to the end of the one that stands up."""
        flags = np.zeros(len(self), bool)
        for timed in (timed for timed in self.timeline if timed.segment.seated is not None):
            flags[timed.start if timed.segment.seated else timed.end :] = timed.segment.seated
        return flags

    def resized(self, frames: int) -> "Track":
        """Cut short, or with its last frame held."""
        *phases, last = (phase for phase in self.phases if phase.start < frames)
        arrays = (
            on_every_frame(values, frames)
            for values in (self.position, self.facing, self.headroom, self.room)
        )
        position, facing, headroom, room = arrays
        return Track(position, facing, headroom, room, (*phases, replace(last, end=frames)), self.timeline)

    def in_modes(self, modes: Collection[Mode]) -> Bools:
        """(frames,), whether it is in one of some modes."""
        flags = np.zeros(len(self), bool)
        for phase in self.phases:
            flags[phase.start : phase.end] = phase.manner.mode in modes
        return flags
