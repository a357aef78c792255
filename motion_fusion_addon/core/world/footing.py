"""How far each floor that a body can stand on is from the nearest wall or edge."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from .cells import least_of_each
from .patches import Patches, find_patches
from .tile import HALO, Tile

FARTHEST = HALO - 1
"""Cells; as far as clearance is measured."""
NARROW = 5.0
"""Cells; in a passage with less clearance, its width is taken from wall to wall."""


@dataclass(frozen=True, eq=False)
class Footing:
    """A tile for the bodies that can stand on the same floors of it and take the same steps.

    Each array but `onward` has one more row than there are floors, which stands for no floor.

    Attributes:
        heights: Infinite where the body can't stand.
        onward: (floors, 4), the neighbours that it can step to, or -1.
        walls: (floors + 1, 2), the nearest point of a wall or an edge; infinite if none is near.
        clearance: From the floor's centre to that point; 0 where the body can't stand.
    """

    tile: Tile
    heights: Floats
    onward: Ints
    walls: Floats
    clearance: Floats

    @cached_property
    def patches(self) -> Patches:
        """The coarse graph that is searched."""
        return find_patches(self.tile, self.onward, self._half_widths())

    def _half_widths(self) -> Floats:
        """Clearance, but as on the centre line for floors next to that of a passage, wherever it falls."""
        widths = self.clearance[:-1].copy()
        near = np.flatnonzero((widths > 0) & (widths < NARROW * self.tile.cell))
        to_wall = self.walls[near] - self.tile.centres[near, :2]
        for other in self.onward[near].T:
            known = np.isfinite(self.walls[other, 0])
            mine = to_wall[known]
            theirs = self.walls[other[known]] - self.tile.centres[near[known], :2]
            opposed = (mine * theirs).sum(1) < -0.85 * np.hypot(*mine.T) * np.hypot(*theirs.T)
            between = near[known][opposed]
            widths[between] = np.maximum(widths[between], np.hypot(*(mine - theirs)[opposed].T) / 2)
        return widths


def find_footing(tile: Tile, standable: Bools, kerb: float) -> Footing:
    """Measure clearance for a body that can stand on some floors and take steps up to `kerb`."""
    open_ = standable[:, None] & np.append(standable, False)[tile.neighbours] & (np.abs(tile.rises) <= kerb)
    onward = np.where(open_, tile.neighbours, -1)
    plan = tile.centres[:, :2]
    walls, clearance = np.full((len(tile) + 1, 2), np.inf), np.zeros(len(tile) + 1)
    clearance[:-1][standable] = FARTHEST * tile.cell

    floors, ways = np.nonzero(standable[:, None] & ~open_)
    offered = plan[floors] + tile.limits[floors, ways]
    while len(floors):
        distance = np.hypot(*(offered - plan.take(floors, axis=0)).T)
        nearer = np.flatnonzero(distance < clearance[floors] - 1e-6)
        best = nearer[least_of_each(floors[nearer], distance[nearer])]
        floors = floors[best]
        walls[floors], clearance[floors] = offered[best], distance[best]
        givers, ways = np.nonzero(open_[floors])
        floors, offered = onward[floors[givers], ways], offered[best[givers]]
    return Footing(tile, np.append(np.where(standable, tile.z, np.inf), np.inf), onward, walls, clearance)
