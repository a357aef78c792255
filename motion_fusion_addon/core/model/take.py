"""The result of a Fuse, before it is written to the scene."""

from dataclasses import dataclass

from ..math.arrays import Bools, Floats
from ..skeleton.motion import Motion
from .report import Problem, Timings
from .schedule import Schedule


@dataclass(frozen=True, eq=False)
class PropPath:
    """A carried prop's simulated positions (frames, 3) and rotations (frames, 4), held for `held` frames."""

    position: Floats
    rotation: Floats
    held: int


@dataclass(frozen=True, eq=False)
class Performance:
    """One character's solved motion, with the measures of its quality.

    Attributes:
        contacts: (frames, 2), whether each foot is planted.
        footprints: (steps, 4): x, y, z and heading.
        skate: Mean slip of the supporting sole, in m/s.
        penetration: The deepest cut into the set, in metres.
    """

    motion: Motion
    contacts: Bools
    footprints: Floats
    skate: float = 0.0
    penetration: float = 0.0
    prop: PropPath | None = None
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True, eq=False)
class Take:
    """Every character's performance, by name. `problems` includes those of all its parts."""

    schedule: Schedule
    performances: dict[str, Performance]
    problems: tuple[Problem, ...]
    timings: Timings
