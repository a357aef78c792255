"""What the animator asks for, with rigs and clips already read. Times are seconds from the start."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from .arrays import Floats, Point
from .machine.model import Machine
from .modes import Mode
from .motion.body import Body
from .motion.clip import Clip

Limb = Literal["left_hand", "right_hand", "left_foot", "right_foot"]
Planner = Literal["shortest", "wavefront"]


@dataclass(frozen=True)
class BodyPoint:
    """A point that moves with one of the cast: `offset` metres from a joint, in the reference pose."""

    character: str
    joint: int
    offset: Point


Target: TypeAlias = Floats | BodyPoint
"""What a pin or a look aims at. An array is (1, 3), or (frames, 3) whose last row holds from then on."""


@dataclass(frozen=True, eq=False)
class Pin:
    """Hold a palm or a sole on a target."""

    limb: Limb
    target: Target
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Look:
    """Look at a target."""

    target: Target
    start: float
    end: float


@dataclass(frozen=True)
class Stop:
    """Be at a place, at `time` if one is given, and stand there for `wait` seconds."""

    at: Point
    time: float | None = None
    wait: float = 0.0


@dataclass(frozen=True, eq=False)
class Prop:
    """A carried object. `size` is its full extent; `policy` is a file, or None for the shipped one."""

    name: str
    shape: Literal["sphere", "box"]
    size: Point
    mass: float
    policy: str | None = None


@dataclass(frozen=True, eq=False)
class Character:
    """One member of the cast.

    Attributes:
        id: Stable through renaming and through changes to the others; it seeds the variation.
        curve: (points, 3), an animator's curve to follow instead of a planned route.
        heading: The way it faces at the start, in radians from +X; None faces along the route.
        face: A point to face at the end.
        clips: Names of clips to prefer.
        fidelity: The weight of staying near the clips' poses, against that of meeting the constraints.
    """

    name: str
    id: int
    body: Body
    machine: Machine
    start: Point
    goal: Point
    via: tuple[Point, ...] = ()
    curve: Floats | None = None
    heading: float | None = None
    face: Point | None = None
    speed: float | None = None
    delay: float = 0.0
    arrive: float | None = None
    priority: int = 0
    greets: bool = False
    clips: tuple[str, ...] = ()
    stops: tuple[Stop, ...] = ()
    pins: tuple[Pin, ...] = ()
    looks: tuple[Look, ...] = ()
    carry: Prop | None = None
    fidelity: float = 1.0

    @property
    def reach(self) -> float:
        """How far before the pelvis a carried prop ends, or 0. It is held at the height of the chest."""
        if not self.carry:
            return 0.0
        half, arm = max(self.carry.size[:2]) / 2, self.body.arm_length
        return max(0.7 * arm, 0.4 * arm + half) + half

    def random(self, seed: int, purpose: str) -> np.random.Generator:
        """Numbers that depend on the seed, this character and the purpose alone."""
        return np.random.default_rng([seed % 2**32, self.id % 2**32, *purpose.encode()])


@dataclass(frozen=True)
class Meeting:
    """Two characters, by name, shake hands or wave at a place."""

    characters: tuple[str, str]
    at: Point
    action: Mode = Mode.HANDSHAKE
    time: float | None = None


@dataclass(frozen=True)
class Resource:
    """A place marked as for one character at a time, and for those in `only` if it names any."""

    name: str
    at: Point
    radius: float
    only: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Mover:
    """Something that moves by its own keys, a locked character included, as upright cylinders.

    Attributes:
        bases: (frames, cylinders, 3), the centre of each one's base; the last frame holds on.
        radii: (cylinders,).
    """

    name: str
    bases: Floats
    radii: Floats
    height: float


@dataclass(frozen=True, eq=False)
class Shot:
    """Everything but the set. `clips` are the user's own; starter clips fill in the other modes."""

    characters: tuple[Character, ...]
    fps: float = 30.0
    seed: int = 1
    planner: Planner = "shortest"
    meetings: tuple[Meeting, ...] = ()
    resources: tuple[Resource, ...] = ()
    movers: tuple[Mover, ...] = ()
    clips: tuple[Clip, ...] = ()
