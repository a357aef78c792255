"""Things: the objects of the set that characters use, and how those that they move are moved."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..digest import DigestedOnce
from ..math import rotations as rot
from ..math.arrays import Floats, Ints, Point
from .settings import Choice, Item, Place, Switch, setting


@dataclass(frozen=True, eq=False)
class Thing(DigestedOnce):
    """An object with its children, as triangles (n, 3, 3) where it lies before the shot.

    Attributes:
        mass: In kg, if the scene gives one.
    """

    name: str
    triangles: Floats
    mass: float | None = None

    @property
    def points(self) -> Floats:
        """(3 * n, 3), the corners."""
        return self.triangles.reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Movement:
    """A thing's rigid motion from frame `first` on: each point p of it is at `rotation` p + `shift`.

    Before that it lies as it did, and afterwards it stays as it is left.

    Attributes:
        rotation, shift: (frames, 4) and (frames, 3).
        by: The names of those who move it.
        scale: (frames,), a factor on p, for a leaf that would bind.
    """

    name: str
    first: int
    rotation: Floats
    shift: Floats
    by: tuple[str, ...]
    scale: Floats | None = None

    @property
    def frames(self) -> slice:
        return slice(self.first, self.first + len(self.shift))

    def moved(self, points: Floats, rows: slice | np.ndarray = slice(None)) -> Floats:
        """(frames, n, 3), where points (n, 3) of it are on some of its own frames."""
        return rot.rotate(self.rotation[rows, None], points) * self._size(rows) + self.shift[rows, None]

    def moved_back(self, points: Floats, rows: Ints) -> Floats:
        """The inverse, for points (rows, n, 3) in the world: where they are beside the thing as it lay."""
        turned = rot.rotate(rot.inverse(self.rotation[rows, None]), points - self.shift[rows, None])
        return turned / self._size(rows)

    def rows_of(self, frames: Ints) -> Ints:
        """Its own frames that hold on some of the shot's."""
        return (frames - self.first).clip(0, len(self.shift) - 1)

    def _size(self, rows: slice | np.ndarray) -> Floats | float:
        return 1.0 if self.scale is None else self.scale[rows, None, None]


def joined(movements: list[Movement], frames: int) -> Movement:
    """One thing's movements as one, over a whole shot. Where two overlap, the later one counts."""
    rotation, shift = np.tile(rot.IDENTITY, (frames, 1)), np.zeros((frames, 3))
    for each in sorted(movements, key=lambda each: each.first):
        rows = np.minimum(np.arange(max(frames - each.first, 0)), len(each.shift) - 1)
        rotation[each.first :], shift[each.first :] = each.rotation[rows], each.shift[rows]
    by = dict.fromkeys(name for each in movements for name in each.by)
    return Movement(movements[0].name, 0, rot.continuous(rotation), shift, tuple(by), movements[0].scale)


_LEAVE = (
    ("shut", 0, "It falls shut behind the last who passes"),
    ("open", 1, "It stays open"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class DoorOptions:
    """What `[[door]]`, `set_door` and the sidebar all hold. What is not given is found from the meshes."""

    leave: Literal["shut", "open"] = setting(Choice(_LEAVE), "Leave", "How the door is left", "shut")
    slides: bool = setting(Switch(), "Slides", "It slides along the wall, towards its Hinge side", False)
    leaf: Thing | None = setting(Item(), "Leaf", "The part that moves", None)
    hinge: Point | None = setting(
        Place(), "Hinge", "A place nearer to the hinged edge than to the other", None
    )
    handle: Point | None = setting(Place(), "Handle", "Where the hand takes hold", None)
    swing: Point | None = setting(Place(), "Opens Towards", "A place on the side that it swings to", None)


@dataclass(frozen=True, eq=False, kw_only=True)
class Door(DoorOptions):
    """A door that characters open: its meshes, each without its children."""

    name: str
    parts: tuple[Thing, ...]
