"""Lone things: the small tops that stand on a floor and lead nowhere, such as a carton's or a stool's.

They are told from treads, sills and platforms by their shape alone. The constants are in cells.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ...geometry.grid_arrays import greatest_by, least_by
from ...math.arrays import Bools, Floats, Ints
from .heightfield import PLACES, SIDE, WAYS, Heightfield

LARGEST, LONGEST = 200, 25
"""A level part with a greater area, or a greater length, is ground or a platform."""
LIKE_STEP = 0.7
"""Of the lowest step onto a top; with a step of at least this leading on up, the top is a tread."""
ON_TOP = 0.75
"""A point this near to a top's height lies on it."""
LOWEST_WALL = 7.0
"""What rises more than this over a top is a wall to it, as a parapet is; and so is a fall as deep."""
OPPOSED = 0.3
"""Walls are on opposite sides of a top if the mean of the directions to them is shorter."""


@dataclass(frozen=True, eq=False)
class LoneThings:
    """The level parts of a tile. Each array has a last entry that stands for no floor.

    Attributes:
        of_floor: (floors + 1,), each floor's part.
        heights: (parts + 1,), in metres over the ground beside it; infinite if it can't be a lone thing.
        onward: (parts + 1,), the lowest step that leads on up from it as on a stair; infinite for none.
    """

    tile: Heightfield
    of_floor: Ints
    heights: Floats
    onward: Floats

    def within(self, height: float, kerb: float) -> Bools:
        """(parts + 1,), the lone things up to a height, for a body whose highest step is `kerb`."""
        return (self.heights <= height) & (self.onward > kerb)

    def under(self, points: Floats) -> Ints:
        """The part that each of (n, 3) points lies on; the last entry's for those that lie on none."""
        return self.of_floor[self.tile.floors_at(points, ON_TOP)]


def find_lone_things(tile: Heightfield) -> LoneThings:
    """Label the connected level parts, and measure the steps round the small ones."""
    if not (tile.rises < 0).any():
        return LoneThings(tile, np.zeros(len(tile) + 1, np.int32), np.array([np.inf]), np.array([np.inf]))
    broken = (tile.neighbours < 0) | (tile.rises != 0)
    count, parts = _level_parts(tile, broken)
    ways, rim = np.nonzero(broken)
    owners, others, rises = parts[rim], tile.neighbours[ways, rim], tile.rises[ways, rim].astype(float)
    small = _are_small(tile, parts, count, rim)

    down = rises < 0
    onto, grounded = least_by(owners[down], -rises[down], count + 1), down & ~small[parts[others]]
    heights = least_by(owners[grounded], -rises[grounded], count + 1)
    up = (rises >= LIKE_STEP * onto[owners]) & ~tile.barred[others]
    walled = (others < 0) | (np.abs(rises) > LOWEST_WALL * tile.cell)
    heights[~small | _between_walls(owners[walled], ways[walled], count + 1)] = np.inf
    parts = np.pad(parts, (0, 1), constant_values=count)
    return LoneThings(tile, parts, heights, least_by(owners[up], rises[up], count + 1))


def _level_parts(tile: Heightfield, broken: Bools) -> tuple[int, Ints]:
    floors = np.arange(len(tile) + 1, dtype=np.int32)
    joins = np.where(broken[:2], floors[:-1], tile.neighbours[:2]).T.ravel()
    graph = csr_array((np.ones(len(joins)), joins, 2 * floors), (len(tile), len(tile)))
    count, parts = connected_components(graph, directed=False)
    return count, parts


def _are_small(tile: Heightfield, parts: Ints, count: int, rim: Ints) -> Bools:
    """(count + 1,). A part that runs out of the tile may be of any size."""
    small = np.bincount(parts, minlength=count + 1) <= LARGEST
    for places in PLACES.take(tile.cells[rim], axis=1).astype(float):
        first, last = least_by(parts[rim], places, count + 1), greatest_by(parts[rim], places, count + 1)
        small &= (first > 0) & (last < SIDE - 1) & (last - first < LONGEST)
    return small


def _between_walls(owners: Ints, ways: Ints, count: int) -> Bools:
    """(count,), the parts that span a passage as a sill does, given the ways in which each meets a wall."""
    x, y = (np.bincount(owners, WAYS[ways, axis], count) for axis in (0, 1))
    return np.hypot(x, y) < OPPOSED * np.bincount(owners, minlength=count)
