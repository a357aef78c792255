"""The layered grid: world-aligned tiles, each built when it is first needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import MotionFusionError
from .brinks import find_brinks
from .cells import distinct, first_by
from .crossings import Crossings, find_crossings, find_oversized_crossings
from .footing import Footing, find_footing
from .raster import pieces_expected, rasterise
from .solids import find_solids
from .surface import Surface
from .tile import CORE, HALO, SIDE, Tile, build_tile

Square: TypeAlias = tuple[int, int]

OFFSET = 0.37
"""Cells; shifts the grid off the round numbers at which modellers put their walls."""
TALLEST = 40.0
"""Cells; more headroom than this is as good as open sky."""
FOOTINGS_KEPT = 12
"""Clearance fields that a tile keeps, for bodies of different sizes."""
MOST_PIECES = 500 * SIDE**2
"""Fragments of triangles in one tile; as many take over a gigabyte to sort into floors."""


@dataclass(frozen=True, eq=False)
class Kinds:
    """A tile's floors in classes of equal headroom, slope and steps, so that each class is judged only once.

    Attributes:
        of_floor: (floors + 1,).
        headroom, slope, barred: (kinds,).
        rises, stairs: (kinds, 4), for each of a tile's `WAYS`.
    """

    of_floor: Ints
    headroom: Floats
    slope: Floats
    barred: Bools
    rises: Floats
    stairs: Bools


class Block:
    """One tile of the grid: its heightfield, ledge edges, off-mesh links and clearance fields."""

    def __init__(self, surface: Surface, no_floor: Bools, square: Square, cell: float) -> None:
        corner = (np.array(square) * CORE - HALO + OFFSET) * cell
        near = surface.shelves.within(corner, corner + SIDE * cell)
        corners = surface.shelves.corners(near)
        in_cells = corners - np.append(corner, 0)[:, None, None]
        in_cells /= cell
        if pieces_expected(in_cells, SIDE) > MOST_PIECES:
            x, y = corner + SIDE * cell / 2
            raise MotionFusionError(
                f"The set is too dense round ({x:.0f}, {y:.0f}): more than {MOST_PIECES // SIDE**2} faces "
                "lie over each spot. Have details there ignored, or use a simpler stand-in"
            )
        pieces = rasterise(in_cells, SIDE)
        solids = find_solids(pieces, no_floor[near])
        self.tile = build_tile(pieces, solids, corner, cell)
        self.brinks = find_brinks(surface, self.tile, pieces, solids.of_piece, corners)
        self._surface = surface
        self._footings: dict[tuple[bytes, int], Footing] = {}
        self._rises = np.unique(np.abs(self.tile.rises[self.tile.rises != 0]))

    @cached_property
    def crossings(self) -> Crossings:
        """The off-mesh links that start in this tile."""
        return find_crossings(self._surface, self.tile, self.brinks)

    @cached_property
    def oversized_crossings(self) -> Crossings:
        """The links that are too large for any body. They only explain a refusal."""
        return find_oversized_crossings(self._surface, self.tile, self.brinks)

    @cached_property
    def kinds(self) -> Kinds:
        """The classes of its floors, with headroom rounded down to a fiftieth of a cell and slope to two degrees."""
        return _sort_floors(self.tile)

    def footing(self, standable: Bools, kerb: float) -> Footing:
        """The clearance field for some floors and a step height, cached for all agents that share them."""
        key = np.packbits(standable).tobytes(), int(np.searchsorted(self._rises, kerb, "right"))
        if key not in self._footings:
            if len(self._footings) >= FOOTINGS_KEPT:
                del self._footings[next(iter(self._footings))]
            self._footings[key] = find_footing(self.tile, standable, kerb)
        return self._footings[key]


class Grid:
    """The tiles of one cell size, which is in metres."""

    def __init__(self, surface: Surface, no_floor: Bools, cell: float) -> None:
        self.cell = cell
        self.blocks: dict[Square, Block] = {}
        self._surface, self._no_floor = surface, no_floor

    def squares(self, points: Floats) -> Ints:
        """(n, 2), the tile that each point is in."""
        return np.floor((points[:, :2] / self.cell - OFFSET) / CORE).astype(np.int64)

    def block(self, square: Square) -> Block:
        """Build a tile, or return the one that was built before."""
        if square not in self.blocks:
            self.blocks[square] = Block(self._surface, self._no_floor, square, self.cell)
        return self.blocks[square]


def _sort_floors(tile: Tile) -> Kinds:
    grain = tile.cell / 50
    headroom = np.floor(np.minimum(tile.ceiling - tile.z, TALLEST * tile.cell) / grain + 1e-3).astype(
        np.int64
    )
    slope = np.round(np.degrees(tile.slope) / 2).astype(np.int64)
    codes = (headroom * 64 + slope) * 2 + tile.barred
    stepped = np.flatnonzero((tile.rises != 0).any(0) & ~tile.barred)
    codes += len(stepped)
    codes[stepped] = np.arange(len(stepped))  # each is a kind of its own
    kinds, of_floor = distinct(codes)
    first = first_by(of_floor, np.arange(len(tile)), len(kinds))
    return Kinds(
        of_floor=np.append(of_floor, len(first)).astype(np.int32),
        headroom=np.where(headroom[first] < TALLEST * 50, headroom[first] * grain, np.inf),
        slope=np.radians(2 * slope[first]),
        barred=tile.barred[first],
        rises=tile.rises[:, first].T,
        stairs=tile.stairs[:, first].T,
    )
