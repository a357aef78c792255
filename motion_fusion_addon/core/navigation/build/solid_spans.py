"""Solid spans: each cell's fragments, merged where no body fits between them. In cells."""

from dataclasses import dataclass

import numpy as np

from ...geometry.grid_arrays import distinct, greatest_by, least_by, run_starts
from ...math.arrays import Bools, Floats, Ints
from .raster import Fragments

LEAST_ROOM = 5.5
"""Fragments with less than this between them are one solid."""
SKIN = 0.2
"""The fragments that come this near to the top of a solid are its floor."""
MOST_SLABS = 2.0**40
"""In a cell; it keeps their numbers within an integer, however high a stray corner lies."""


@dataclass(frozen=True, eq=False)
class SolidSpans:
    """Solid spans, sorted by cell and then upwards; each (solids,) but for `of_fragment`.

    Attributes:
        ceiling: The bottom of the next solid up; infinite under open sky.
        gradient: The least of its floor's fragments.
        forbidden: Whether any of those is marked as no floor.
        of_fragment: (fragments,), the solid that each is a part of.
    """

    cells: Ints
    bottom: Floats
    top: Floats
    ceiling: Floats
    gradient: Floats
    forbidden: Bools
    of_fragment: Ints


def find_solids(fragments: Fragments, no_floor: Bools) -> SolidSpans:
    """Merge fragments, given which of their triangles are not to be stood on.

    Those of a cell that start in the same slab of `LEAST_ROOM` belong together, so no fragment is sorted.
    """
    levels = (fragments.low - fragments.low.min(initial=np.inf)) / LEAST_ROOM
    per_cell = int(min(levels.max(initial=0), MOST_SLABS)) + 1
    slabs, slab_of_fragment = distinct(
        fragments.cells * per_cell + np.minimum(levels, MOST_SLABS).astype(np.int64)
    )
    cells = slabs // per_cell
    low = least_by(slab_of_fragment, fragments.low, len(slabs))
    high = greatest_by(slab_of_fragment, fragments.high, len(slabs))

    starts = _first_slabs(cells, low, high)
    first, of_slab = np.flatnonzero(starts), starts.astype(np.intp).cumsum() - 1
    cells, bottom, top = cells[first], low[first], greatest_by(of_slab, high, len(first))
    ceiling = np.where(np.roll(run_starts(cells), -1), np.inf, np.roll(bottom, -1))

    of_fragment = of_slab[slab_of_fragment]
    on_top = np.flatnonzero(fragments.high > (top - SKIN)[of_fragment])
    owners, triangles = of_fragment[on_top], fragments.triangles[on_top]
    forbidden = np.zeros(len(first), bool)
    forbidden[owners[no_floor[triangles]]] = True
    gradient = least_by(owners, fragments.gradients[triangles], len(first))
    return SolidSpans(cells, bottom, top, ceiling, gradient, forbidden, of_fragment)


def _first_slabs(cells: Ints, low: Floats, high: Floats) -> Bools:
    """True for the first slab of each solid."""
    if not len(cells):
        return np.zeros(0, bool)
    stacked = cells * (high.max() - low.min() + 2 * LEAST_ROOM)
    reached = np.maximum.accumulate(stacked + high)
    return np.append(True, (stacked + low)[1:] > reached[:-1] + LEAST_ROOM)
