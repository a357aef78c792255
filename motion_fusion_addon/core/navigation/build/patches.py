"""Watershed partitioning of a tile's floors into patches: the coarse graph that is searched.

Within each block of cells, a floor belongs to the patch whose middle it reaches by moving ever further
from the walls. No patch has a bottleneck inside it, so a body that fits the joins fits the whole way.
"""

from dataclasses import dataclass

import numpy as np

from ...geometry.grid_arrays import distinct, least_of_each
from ...math.arrays import Floats, Ints
from .heightfield import PLACES, SIDE, Heightfield

BLOCK = 5
"""Cells; the side of the squares that patches are cut to."""
NARROWEST = 0.6
"""Cells; a floor with less clearance is in no patch."""
ROOMY = 6.0
"""Cells; more clearance than this makes no difference to a route."""
_BLOCKS = PLACES[0] // BLOCK * SIDE + PLACES[1] // BLOCK
_OFF_CENTRE = np.hypot(*(PLACES % BLOCK - BLOCK // 2))


@dataclass(frozen=True, eq=False)
class Patches:
    """The patches in a tile's core, and the joins that lead out of each.

    Attributes:
        of_floor: (floors + 1,), each floor's patch, or -1.
        middles: (patches, 3).
        sources, targets: (joins,), patches; a target of -1 lies in the next tile.
        gates: (joins, 3), the widest place to cross, on the target's side.
        widths: (joins,), half the width there.
    """

    of_floor: Ints
    middles: Floats
    sources: Ints
    targets: Ints
    gates: Floats
    widths: Floats


def find_patches(tile: Heightfield, onward: Ints, half_widths: Floats) -> Patches:
    """Group the floors, given the (4, floors) steps between them and the room on each."""
    widths = np.append(np.minimum(half_widths, ROOMY * tile.cell), 0)
    usable = widths > NARROWEST * tile.cell
    around = _around(onward)
    around = np.where(usable, np.arange(len(usable)), -1)[around]
    off_centre, blocks = _OFF_CENTRE[tile.cells], np.append(_BLOCKS[tile.cells], -1)
    summits = _summits(around, blocks, widths - np.append(1e-2 * tile.cell * off_centre, 0))

    own = usable[:-1] & tile.in_core
    middles = np.flatnonzero(own & (summits[:-1] == np.arange(len(tile))))
    of_floor = np.full(len(tile) + 1, -1, np.int32)
    of_floor[middles] = np.arange(len(middles))
    of_floor = np.where(np.append(own, False), of_floor[summits], -1)

    joins = np.flatnonzero(own & (around >= 0) & (summits[around] != summits[:-1]))
    floors, others = joins % len(tile), around.take(joins)
    width = np.minimum(widths[floors], widths[others])
    merit = width - 1e-3 * tile.cell * off_centre[others]
    (_, sources), (reached, targets) = distinct(summits[floors]), distinct(summits[others])
    best = least_of_each(sources * len(reached) + targets, -merit)
    floors, others = floors[best], others[best]
    at_middles, gates = (tile.centres.T.take(each, axis=1).T.copy() for each in (middles, others))
    return Patches(of_floor, at_middles, of_floor[floors], of_floor[others], gates, width[best])


def _around(onward: Ints) -> Ints:
    """(8, floors): the neighbours, then those across a corner where both ways round lead to the same."""
    around = np.full((8, onward.shape[1] + 1), -1)
    around[:4, :-1] = onward
    for way in range(4):
        first, second = around[way], around[(way + 1) % 4]
        across = second[first]
        np.copyto(around[4 + way], across, where=across == first[second])
    return around[:, :-1]


def _summits(around: Ints, blocks: Ints, merit: Floats) -> Ints:
    """Where each floor gets to by climbing in merit within its block."""
    uphill = np.arange(len(merit))
    best = merit[:-1].copy()
    for other in around:
        offered = merit[other]
        better = (offered > best) & (blocks[other] == blocks[:-1])
        np.copyto(uphill[:-1], other, where=better)
        np.copyto(best, offered, where=better)
    while not np.array_equal(further := uphill[uphill], uphill):
        uphill = further
    return uphill
