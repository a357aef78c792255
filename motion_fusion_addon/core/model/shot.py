"""What the animator asks for, with rigs and clips already read. Times are seconds from the start."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..math.arrays import Floats, Point
from ..skeleton.body import Body
from .clip import Clip
from .machine.states import Machine
from .options import CharacterOptions, ShotOptions
from .pack import Pack
from .settings import Affects, affecting
from .target import Target
from .task import Task
from .things import Door

Limb = Literal["left_hand", "right_hand", "left_foot", "right_foot"]


@dataclass(frozen=True, eq=False)
class Pin:
    """Hold a palm or a sole on a target."""

    limb: Limb
    target: Target
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Look:
    """Look at a target. One that is not `required` is let go of in silence while it is behind."""

    target: Target
    start: float
    end: float
    required: bool = True


@dataclass(frozen=True, eq=False)
class Prop:
    """A carried object. `size` is its full extent; `policy` is a file, or None for the shipped one."""

    name: str
    shape: Literal["sphere", "box"]
    size: Point
    mass: float
    policy: str | None = None


@dataclass(frozen=True, eq=False)
class Character(CharacterOptions):
    """One member of the cast.

    Attributes:
        id: Stable through renaming and through changes to the others; it seeds the variation.
        tasks: What it does, in order; at least one.
        curve: (points, 3), an animator's curve, which it follows after its listed tasks.
        heading: The way it faces at the start, in radians from +X; None faces along the route.
        clips: Names of clips, and of recordings in its packs, to prefer.
        packs: What its standing, walking and running are matched from.
        shuns: Discs that its routes keep out of if they can, each a centre and a radius.
    """

    name: str
    id: int = affecting(Affects.POSES)
    body: Body = affecting(Affects.ALL)
    machine: Machine = affecting(Affects.ALL)
    start: Point = affecting(Affects.NOTHING)
    tasks: tuple[Task, ...] = affecting(Affects.NOTHING)
    curve: Floats | None = affecting(Affects.NOTHING, None)
    heading: float | None = affecting(Affects.NOTHING, None)
    clips: tuple[str, ...] = affecting(Affects.POSES, ())
    packs: tuple[Pack, ...] = affecting(Affects.POSES, ())
    pins: tuple[Pin, ...] = affecting(Affects.POSES, ())
    looks: tuple[Look, ...] = affecting(Affects.POSES, ())
    carry: Prop | None = None
    shuns: tuple[tuple[Point, float], ...] = affecting(Affects.NOTHING, ())

    @property
    def reach(self) -> float:
        """How far before the pelvis a carried prop ends, or 0. It is held at the height of the chest."""
        if not self.carry:
            return 0.0
        half, arm = max(self.carry.size[:2]) / 2, self.body.arm_length
        return max(0.7 * arm, 0.4 * arm + half) + half

    def random(self, seed: int, purpose: str) -> np.random.Generator:
        """Numbers that depend on the seed, this character and the purpose alone."""
        return np.random.default_rng(np.array([seed % 2**32, self.id % 2**32, *purpose.encode()], np.uint32))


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
class Shot(ShotOptions):
    """Everything but the set.

    Attributes:
        seconds: Where the shot is cut. Without it, it lasts until everyone has finished.
        doors: Those that characters open. Their leaves are no part of the set.
        clips: The user's own, by mode; starter clips fill in the other modes.
        recordings: The clips that states name, whole, where `clips` has only their cycles.
    """

    characters: tuple[Character, ...] = affecting(Affects.NOTHING)
    fps: float = 30.0
    seconds: float | None = None
    resources: tuple[Resource, ...] = affecting(Affects.NOTHING, ())
    movers: tuple[Mover, ...] = affecting(Affects.NOTHING, ())
    doors: tuple[Door, ...] = affecting(Affects.NOTHING, ())
    clips: tuple[Clip, ...] = affecting(Affects.POSES, ())
    recordings: tuple[Clip, ...] = affecting(Affects.POSES, ())

    @property
    def frames(self) -> int | None:
        """How many frames a shot that is cut has."""
        return None if self.seconds is None else max(round(self.seconds * self.fps), 1)
