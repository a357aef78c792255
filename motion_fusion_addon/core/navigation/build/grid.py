"""The layered grid: world-aligned tiles, each built when it is first needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ...errors import MotionFusionError
from ...geometry.grid_arrays import distinct, first_by
from ...geometry.surface import Surface
from ...math.arrays import Bools, Floats, Ints
from .clearance import ClearanceField, build_clearance_field
from .heightfield import CORE, HALO, SIDE, Heightfield, build_heightfield
from .ledge_edges import find_ledge_edges
from .links import OffMeshLinks, find_links, find_oversized_links
from .lone_things import LoneThings, find_lone_things
from .raster import Fragments, fragments_expected, rasterise
from .solid_spans import find_solids

Square: TypeAlias = tuple[int, int]

OFFSET = 0.37
"""Cells; shifts the grid off the round numbers at which modellers put their walls."""
TALLEST = 40.0
"""Cells; more headroom than this is as good as open sky."""
FIELDS_KEPT = 12
"""Clearance fields that a tile keeps, for bodies of different sizes."""
MOST_FRAGMENTS = 500 * SIDE**2
"""Fragments of triangles in one tile; as many take over a gigabyte to sort into floors."""


@dataclass(frozen=True, eq=False)
class FloorClasses:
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


class NavTile:
    """One tile of the grid: its heightfield, ledge edges, off-mesh links and clearance fields."""

    def __init__(self, surface: Surface, no_floor: Bools, square: Square, cell: float) -> None:
        self.tile, fragments, solid_of_fragment, corners = _rasterised(surface, no_floor, square, cell)
        self.ledges = find_ledge_edges(surface, self.tile, fragments, solid_of_fragment, corners)
        self._surface = surface
        self._fields: dict[tuple[bytes, int], ClearanceField] = {}
        self._rises = np.unique(np.abs(self.tile.rises[self.tile.rises != 0]))

    @cached_property
    def links(self) -> OffMeshLinks:
        """The off-mesh links that start in this tile."""
        return find_links(self._surface, self.tile, self.ledges)

    @cached_property
    def oversized_links(self) -> OffMeshLinks:
        """The links that are too large for any body. They only explain a refusal."""
        return find_oversized_links(self._surface, self.tile, self.ledges)

    @cached_property
    def things(self) -> LoneThings:
        """Its level parts, with the measures that tell which are lone things."""
        return find_lone_things(self.tile)

    @cached_property
    def kinds(self) -> FloorClasses:
        """Its floors by class: headroom is rounded down to a fiftieth of a cell, and slope to 2°."""
        return _sort_floors(self.tile)

    def clearance_field(self, standable: Bools, kerb: float) -> ClearanceField:
        """The clearance field for some floors and a step height, cached for all agents that share them."""
        key = np.packbits(standable).tobytes(), int(np.searchsorted(self._rises, kerb, "right"))
        if key not in self._fields:
            if len(self._fields) >= FIELDS_KEPT:
                del self._fields[next(iter(self._fields))]
            self._fields[key] = build_clearance_field(self.tile, standable, kerb)
        return self._fields[key]


class NavGrid:
    """The tiles of one cell size, which is in metres."""

    def __init__(self, surface: Surface, no_floor: Bools, cell: float) -> None:
        self.cell = cell
        self.nav_tiles: dict[Square, NavTile] = {}
        self._surface, self._no_floor = surface, no_floor

    def squares(self, points: Floats) -> Ints:
        """(n, 2), the tile that each point is in."""
        return np.floor((np.asfortranarray(points[:, :2]) / self.cell - OFFSET) / CORE).astype(np.int64)

    def nav_tile(self, square: Square) -> NavTile:
        """Build a tile, or return the one that was built before."""
        if square not in self.nav_tiles:
            self.nav_tiles[square] = NavTile(self._surface, self._no_floor, square, self.cell)
        return self.nav_tiles[square]

    def heightfield(self, square: Square) -> Heightfield:
        """A tile's floors alone. They are not kept, unless a route has needed the tile."""
        if built := self.nav_tiles.get(square):
            return built.tile
        return _rasterised(self._surface, self._no_floor, square, self.cell)[0]


def _rasterised(
    surface: Surface, no_floor: Bools, square: Square, cell: float
) -> tuple[Heightfield, Fragments, Ints, Floats]:
    """A tile's heightfield; its fragments, with the solid of each; and the corners of its triangles."""
    corner = (np.array(square) * CORE - HALO + OFFSET) * cell
    near = surface.triangle_index.within(corner, corner + SIDE * cell)
    corners = surface.triangle_index.corners(near)
    in_cells = corners - np.append(corner, 0)[:, None, None]
    in_cells /= cell
    if fragments_expected(in_cells, SIDE) > MOST_FRAGMENTS:
        x, y = corner + SIDE * cell / 2
        raise MotionFusionError(
            f"The set is too dense round ({x:.0f}, {y:.0f}): more than {MOST_FRAGMENTS // SIDE**2} faces "
            "lie over each spot. Have details there ignored, or use a simpler stand-in"
        )
    fragments = rasterise(in_cells, SIDE)
    solids = find_solids(fragments, no_floor[near])
    return build_heightfield(fragments, solids, corner, cell), fragments, solids.of_fragment, corners


def _sort_floors(tile: Heightfield) -> FloorClasses:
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
    return FloorClasses(
        of_floor=np.append(of_floor, len(first)).astype(np.int32),
        headroom=np.where(headroom[first] < TALLEST * 50, headroom[first] * grain, np.inf),
        slope=np.radians(2 * slope[first]),
        barred=tile.barred[first],
        rises=tile.rises[:, first].T,
        stairs=tile.stairs[:, first].T,
    )
