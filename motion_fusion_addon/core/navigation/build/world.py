"""A set: its triangles, the objects that own them, and its navigation grids."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from ...digest import content_digest
from ...geometry.doors import names_a_door
from ...geometry.grid_arrays import greatest_by, least_by
from ...geometry.surface import Surface
from ...math.arrays import Bools, Floats, Ints
from ...memo import Memo
from .grid import NavGrid

MOST_TRIANGLES = 5_000_000
"""The largest set that is read."""
MOST_TILES = 400
"""The most that one search may cover, and about as many as are kept: 4 hectares at cells of 10 cm."""
MOST_VARIANTS = 3
"""The copies of a set that are kept, each with its doors in another state."""


class World:
    """The still part of a scene. Make a new one when the set changes.

    Args:
        triangles: (n, 3, 3), in metres, wound either way.
        names: The objects that they come from, for messages.
        owners: (n,), each triangle's index in `names`.
        no_floor: (n,), True for triangles that block the way but are not to be stood on.
        doors: Those of the names that are doors', besides any that say so themselves.
    """

    def __init__(
        self,
        triangles: Floats,
        names: Sequence[str] = (),
        owners: Ints | None = None,
        no_floor: Bools | None = None,
        doors: Collection[str] = (),
    ) -> None:
        self.surface = Surface(triangles)
        self.names, self.owners = tuple(names), owners
        self.no_floor = np.zeros(len(self.surface.triangles), bool) if no_floor is None else no_floor
        self._doors = frozenset(doors)
        self._grids: dict[float, NavGrid] = {}
        self._variants = Memo(MOST_VARIANTS)

    def grid(self, cell: float) -> NavGrid:
        """The grid with cells of this size, with the tiles that it has built so far."""
        if cell not in self._grids or len(self._grids[cell].nav_tiles) > MOST_TILES:
            self._grids[cell] = NavGrid(self.surface, self.no_floor, cell)
        return self._grids[cell]

    def including(self, added: Mapping[str, Floats]) -> "World":
        """This set with more objects, as triangles by name. The same objects give the same `World` again."""
        if not added:
            return self

        def assemble() -> World:
            triangles = np.concatenate([self.surface.triangles, *added.values()])
            counts = [len(each) for each in added.values()]
            names, own = (
                (self.names, self.owners) if self.owners is not None else (("the set",), 0 * self.no_floor)
            )
            owners = np.append(own, np.repeat(len(names) + np.arange(len(added)), counts))
            no_floor = np.append(self.no_floor, np.ones(sum(counts), bool))
            return World(triangles, (*names, *added), owners, no_floor, self._doors)

        return self._variants.recall(content_digest(dict(added)), assemble)

    def name_of(self, triangle: int) -> str | None:
        """The object that a triangle belongs to; None for -1, or if the objects are not known."""
        return None if self.owners is None or triangle < 0 else self.names[self.owners[triangle]]

    @cached_property
    def in_doors(self) -> Bools:
        """(n,), whether each triangle belongs to a door, the first thing to be blamed for a blocked way."""
        doors = np.array([name in self._doors or names_a_door(name) for name in self.names], bool)
        return np.zeros(len(self.no_floor), bool) if self.owners is None else doors[self.owners]

    @cached_property
    def spans(self) -> Floats:
        """(n,), the diagonal of the plan bounding box of each triangle's object, in metres."""
        owners = np.zeros(len(self.no_floor), int) if self.owners is None else self.owners
        triangle_index, count = self.surface.triangle_index, owners.max(initial=0) + 1
        width, depth = (
            greatest_by(owners, high, count) - least_by(owners, low, count)
            for low, high in zip(triangle_index.low, triangle_index.high, strict=True)
        )
        return np.hypot(width, depth)[owners]
