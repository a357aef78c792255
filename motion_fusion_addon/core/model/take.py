"""The result of a Fuse, before it is written to the scene."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from ..math.arrays import Bools, Floats, Ints, Point
from ..skeleton.motion import Motion
from .crowd import Activity
from .report import Problem, Timings
from .schedule import Schedule
from .things import Movement
from .track import Track


@dataclass(frozen=True, eq=False)
class PropPath:
    """A carried prop's simulated positions (frames, 3) and rotations (frames, 4), held for `held` frames."""

    position: Floats
    rotation: Floats
    held: int


class Fallback(IntEnum):
    """Why a frame is not from a pack."""

    NONE = 0
    OTHER = 1
    """The mode, the task or the ground is not one that is matched."""
    LACKING = 2
    """The packs have nothing near enough."""
    FLAWED = 3
    """What was matched grazed the set or another body, or failed another check."""


@dataclass(frozen=True, eq=False)
class Matching:
    """What motion matching did for one character. The arrays are (frames,).

    Attributes:
        recordings: The name of the one that each frame is from, or "".
        travels: Whether it is under way, or turning.
        lacks: A few words for each thing that its track asks for, and the packs do not hold.
    """

    packs: tuple[str, ...]
    recordings: np.ndarray
    fallbacks: Ints
    travels: Bools
    lacks: tuple[str, ...]

    @property
    def travel_share(self) -> float:
        """The share of the frames of travel that are matched; 1 if there are none."""
        return float((self.fallbacks[self.travels] == Fallback.NONE).mean()) if self.travels.any() else 1.0

    def cut(self, frames: int) -> "Matching":
        """The first so many frames."""
        kept = slice(frames)
        return Matching(
            self.packs, self.recordings[kept], self.fallbacks[kept], self.travels[kept], self.lacks
        )


@dataclass(frozen=True, eq=False)
class Performance:
    """One character's solved motion, with the measures of its quality.

    Attributes:
        contacts: (frames, 2), whether each foot is planted.
        footprints: (steps, 4): x, y, z and heading.
        skate: Mean slip of the supporting sole, in m/s.
        penetration: The deepest cut into the set, in metres.
        matching: None for one who has no pack.
        moved: The props that it moves, each for as long as it has it.
        handling: The worst of each measure of its contacts with seats, props and doors, in metres.
        snags: Where it cuts the set on its way: discs for a route to keep out of, by centre and radius.
        uncut: The motion as it was solved, past the shot's end. Whatever changes `motion` has to drop it.
    """

    motion: Motion
    contacts: Bools
    footprints: Floats
    skate: float = 0.0
    penetration: float = 0.0
    prop: PropPath | None = None
    problems: tuple[Problem, ...] = ()
    matching: Matching | None = None
    moved: tuple[Movement, ...] = ()
    handling: dict[str, float] = field(default_factory=dict)
    snags: tuple[tuple[Point, float], ...] = ()
    uncut: Motion | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class ExtraTake:
    """What one of a crowd does. One who is instanced has no `track` and no `performance`.

    Attributes:
        party: The numbers of all who do it together.
        speed: In m/s, when it walks.
        path: (samples, 4), its place on the floor and its unwrapped heading.
        seat: The point of a seat's front edge at which it sits.
    """

    number: int
    name: str
    activity: Activity
    party: tuple[int, ...]
    speed: float
    path: Floats
    seat: Point | None
    track: Track | None
    performance: Performance | None


@dataclass(frozen=True, eq=False)
class CrowdTake:
    """A crowd's extras, whose paths have a sample every `step` frames."""

    name: str
    step: int
    extras: tuple[ExtraTake, ...]
    problems: tuple[Problem, ...]


@dataclass(frozen=True, eq=False)
class Take:
    """Every character's performance, by name. `problems` includes those of all its parts.

    Its `crowds` last for so many `frames`, which may be more than the cast's.
    """

    schedule: Schedule
    performances: dict[str, Performance]
    problems: tuple[Problem, ...]
    timings: Timings
    moved: tuple[Movement, ...] = ()
    crowds: tuple[CrowdTake, ...] = ()
    frames: int = 0
