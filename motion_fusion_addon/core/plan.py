"""What the layers hand each other: routes from decision, and tracks from collaboration."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .arrays import Bools, Floats, Ints, Point
from .model.segment import Gesture, TimedSegment
from .modes import Mode
from .report import Problem


@dataclass(frozen=True)
class Obstacle:
    """The two edges that a move crosses, where the route meets them. The route is straight there.

    step_over: the near and the far edge of the obstacle, both at the height of its top.
    jump: the edge taken off from, and the edge landed behind.
    climb: the foot of the face, and its top edge. drop: the top edge, and the foot of the face.
    """

    near: Point
    far: Point


@dataclass(frozen=True)
class Manner:
    """How a stretch is travelled: the machine's state (its id, mode and clip name), and why.

    `script` is above 0 where a task moves the character along a trajectory of its own, and tells those apart.
    """

    mode: Mode
    reason: str = ""
    state: str = ""
    clip: str = ""
    obstacle: Obstacle | None = None
    script: int = 0


@dataclass(frozen=True)
class Span:
    """A stretch of a route, in metres along it. A leap's runs from one stand to the next."""

    manner: Manner
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Route:
    """A smooth way over the floor, sampled about every 5 cm.

    Attributes:
        points: (samples, 3), on the floor; across a leap or a step-over, on the line between its ends.
        along: (samples,), the distance from the start in the ground plan.
        headroom: (samples,), the least over the body's outline there; infinite under open sky.
        room: (samples, 2), the distance to the nearest wall or edge on the left and on the right.
        spans: They cover the route in order, without gaps.
    """

    points: Floats
    along: Floats
    headroom: Floats
    room: Floats
    spans: tuple[Span, ...]
    problems: tuple[Problem, ...] = ()

    def sample_at(self, along: Floats) -> Ints:
        """The first sample at or past each distance."""
        return np.searchsorted(self.along[:-1], along)

    def span_at(self, along: Floats) -> Ints:
        """The index of the span that each distance lies in."""
        return np.searchsorted([span.end for span in self.spans[:-1]], along, "right")


@dataclass(frozen=True)
class Phase:
    """A stretch of a track, from frame `start` up to but not including `end`, counted from 0."""

    manner: Manner
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Track:
    """Where one character is on every frame of the shot. It may be under way on the first and the last.

    Position and facing change smoothly, within the limits in `motion.abilities`, and facing is free of the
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
    def scripted(self) -> Bools:
        """(frames,), whether a task moves it along a trajectory of its own."""
        flags = np.zeros(len(self), bool)
        for phase in self.phases:
            flags[phase.start : phase.end] = phase.manner.script > 0
        return flags

    def resized(self, frames: int) -> "Track":
        """Cut short, or with its last frame held."""
        rows = np.minimum(np.arange(frames), len(self) - 1)
        *phases, last = (phase for phase in self.phases if phase.start < frames)
        arrays = (values[rows] for values in (self.position, self.facing, self.headroom, self.room))
        position, facing, headroom, room = arrays
        return Track(position, facing, headroom, room, (*phases, replace(last, end=frames)), self.timeline)

    def in_modes(self, modes: Collection[Mode]) -> Bools:
        """(frames,), whether it is in one of some modes."""
        flags = np.zeros(len(self), bool)
        for phase in self.phases:
            flags[phase.start : phase.end] = phase.manner.mode in modes
        return flags


@dataclass(frozen=True)
class Conflict:
    """`character` would have run into `other`, and gave way."""

    character: str
    other: str
    frame: int
    at: Point
    settled_by: Literal["direction", "speed", "direction and speed"]


@dataclass(frozen=True)
class Passage:
    """An exclusive resource, and the order in which it was used."""

    name: str
    at: Point
    radius: float
    order: tuple[str, ...]


@dataclass(frozen=True)
class Encounter:
    """A meeting as it took place. `scripted` is False where the characters decided on it."""

    characters: tuple[str, str]
    action: Mode
    at: Point
    start: int
    end: int
    scripted: bool


@dataclass(frozen=True, eq=False)
class Schedule:
    """Every character's track, by name and all of one length, and how they were fitted together."""

    tracks: dict[str, Track]
    conflicts: tuple[Conflict, ...] = ()
    passages: tuple[Passage, ...] = ()
    encounters: tuple[Encounter, ...] = ()
    problems: tuple[Problem, ...] = ()

    def cut(self, frames: int) -> "Schedule":
        """Without all that happens from a frame on. Each timeline still lists every task."""
        return replace(
            self,
            tracks={name: track.resized(frames) for name, track in self.tracks.items()},
            conflicts=tuple(each for each in self.conflicts if each.frame < frames),
            encounters=tuple(
                replace(each, end=min(each.end, frames)) for each in self.encounters if each.start < frames
            ),
            problems=tuple(each for each in self.problems if (each.frame or 0) < frames),
        )
