"""The clearance field: the distance from each walkable floor to the nearest wall or edge."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.grid_arrays import least_of_each
from ...math.arrays import Bools, Floats, Ints
from .heightfield import HALO, WAYS, Heightfield
from .patches import Patches, find_patches

FARTHEST = HALO - 1
"""Cells; as far as clearance is measured."""
NARROW = 5.0
"""Cells; in a passage with less clearance, its width is taken from wall to wall."""
OVERHANG = 1.0
"""Cells; how far the body may reach over a tread that is too short to stand on."""
OPPOSITE = -0.85
"""Two walls are on opposite sides of a cell if the cosine of the angle between them is less."""


@dataclass(frozen=True, eq=False)
class ClearanceField:
    """The distance transform of one tile, shared by the agents that have the same floors and steps in it.

    Each array but `onward` has one more row than there are floors, which stands for no floor.

    Attributes:
        heights: Infinite where the body can't stand.
        onward: (4, floors), the neighbours that it can step to, or -1.
        walls: (floors + 1, 2), the nearest point of a wall or an edge; infinite if none is near.
        clearance: From the floor's centre to that point; 0 where the body can't stand.
    """

    tile: Heightfield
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
        others = self.onward.take(near, axis=1).astype(np.intp).ravel()
        beside = np.flatnonzero(np.isfinite(self.walls[:, 0])[others])
        near, others = np.tile(near, 4)[beside], others[beside]
        centres = self.tile.centres.T[:2].take(near, axis=1)
        x, y = self.walls.take(near, axis=0).T - centres
        other_x, other_y = self.walls.take(others, axis=0).T - centres
        lengths = np.sqrt((x * x + y * y) * (other_x * other_x + other_y * other_y))
        opposed = np.flatnonzero(x * other_x + y * other_y < OPPOSITE * lengths)
        np.maximum.at(widths, near[opposed], np.hypot((x - other_x)[opposed], (y - other_y)[opposed]) / 2)
        return widths


def is_ladder(rises: Floats, kerb: float) -> Bools:
    """Whether each floor, given its (n, 4) rises, lies between two steps that together are too high."""
    steps = np.where(np.abs(rises) <= kerb, rises, 0)
    return (np.abs(steps[:, :2] - steps[:, 2:]) > kerb).any(1)


def build_clearance_field(tile: Heightfield, standable: Bools, kerb: float) -> ClearanceField:
    """A brushfire distance transform over the `standable` floors, joined by steps of up to `kerb` metres."""
    open_ = standable & np.append(standable, False)[tile.neighbours] & (np.abs(tile.rises) <= kerb)
    onward = np.where(open_, tile.neighbours, -1)
    plan = tile.centres.T[:2]
    walls, clearance = np.full((len(tile) + 1, 2), np.inf), np.zeros(len(tile) + 1)
    clearance[:-1][standable] = FARTHEST * tile.cell

    ways, floors = np.unravel_index(np.flatnonzero(standable & ~open_), open_.shape)
    offered = plan.take(floors, axis=1) + tile.limits[ways, floors].T
    beyond = tile.neighbours[ways, floors]
    overhung = (beyond >= 0) & is_ladder(tile.rises.T[beyond], kerb)
    offered += overhung * OVERHANG * tile.cell * WAYS[ways].T
    while len(floors):
        x, y = offered - plan.take(floors, axis=1)
        nearer = np.flatnonzero(np.sqrt(x * x + y * y) < clearance[floors] - 1e-6)
        distance = np.hypot(x[nearer], y[nearer])
        best = least_of_each(floors[nearer], distance)
        floors, offered = floors[nearer[best]], offered.take(nearer[best], axis=1)
        walls[floors, 0], walls[floors, 1] = offered
        clearance[floors] = distance[best]
        takers = onward.take(floors, axis=1).T.astype(np.intp, order="C").ravel()
        steps = np.flatnonzero(takers >= 0)
        floors, offered = takers[steps], offered.take(steps // 4, axis=1)
    return ClearanceField(
        tile, np.append(np.where(standable, tile.z, np.inf), np.inf), onward, walls, clearance
    )
