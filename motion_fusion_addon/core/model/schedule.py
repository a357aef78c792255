"""A schedule: everyone's tracks, and how they were fitted together."""

from dataclasses import dataclass, field, replace
from typing import Literal

from ..math.arrays import Floats, Point
from .modes import Mode
from .report import Problem
from .things import Movement
from .track import Track


@dataclass(frozen=True)
class Avoidance:
    """A collision that was avoided: `character` would have hit `other`, and changed its path or its speed."""

    character: str
    other: str
    frame: int
    at: Point
    settled_by: Literal["direction", "speed", "direction and speed"]


@dataclass(frozen=True)
class Passage:
    """A bottleneck or marked resource, with its radius in metres and its users' names in order."""

    name: str
    at: Point
    radius: float
    order: tuple[str, ...]


@dataclass(frozen=True)
class Encounter:
    """A greeting as it took place, in frames. `scripted` is False if the state machines chose it."""

    characters: tuple[str, str]
    action: Mode
    at: Point
    start: int
    end: int
    scripted: bool


@dataclass(frozen=True, eq=False)
class Schedule:
    """Every character's track, by name and all of one length, and how they were fitted together.

    Attributes:
        swings: Of each part of each door's leaf that is opened.
        still_leaves: The triangles of the other leaves, by name.
    """

    tracks: dict[str, Track]
    avoidances: tuple[Avoidance, ...] = ()
    passages: tuple[Passage, ...] = ()
    encounters: tuple[Encounter, ...] = ()
    problems: tuple[Problem, ...] = ()
    swings: tuple[Movement, ...] = ()
    still_leaves: dict[str, Floats] = field(default_factory=dict)

    def cut(self, frames: int) -> "Schedule":
        """The schedule without what happens from a frame on. Each timeline still lists every task."""
        return replace(
            self,
            tracks={name: track.resized(frames) for name, track in self.tracks.items()},
            avoidances=tuple(each for each in self.avoidances if each.frame < frames),
            encounters=tuple(
                replace(each, end=min(each.end, frames)) for each in self.encounters if each.start < frames
            ),
            problems=tuple(each for each in self.problems if (each.frame or 0) < frames),
        )
