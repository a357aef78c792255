"""A set: its triangles, whose they are, and what has been worked out about them so far."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Bools, Floats, Ints
from .surface import Surface


class World:
    """The still part of a scene. Make a new one when the set changes.

    Args:
        triangles: (n, 3, 3), in metres, wound either way.
        names: The objects that they come from, for messages.
        owners: (n,), each triangle's index in `names`.
        no_floor: (n,), True for triangles that block the way but are not to be stood on.
    """

    def __init__(
        self,
        triangles: Floats,
        names: Sequence[str] = (),
        owners: Ints | None = None,
        no_floor: Bools | None = None,
    ) -> None:
        self.surface = Surface(triangles)
        self.names, self.owners = tuple(names), owners
        self.no_floor = np.zeros(len(self.surface.triangles), bool) if no_floor is None else no_floor
