"""Quantised bounding boxes, packed into one integer each so that one subtraction tests them for overlap.

A box is six fields of whole steps from 0 to `LAST`, with a spare bit over each. A subtraction leaves all the
spare bits set only if no field had to borrow.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ..math.arrays import Bools, Ints

Corner: TypeAlias = Sequence[Ints]
"""An x, a y and a z in steps, each (n,). No z may be as great as `LAST`."""

BITS = 9
LAST = 2**BITS - 1
_FIELD = BITS + 1
_ONES = sum(1 << _FIELD * field for field in range(6))
_SPARE_BITS = _ONES << BITS
NO_BOX = _ONES * LAST
"""Stands in for a `stored` box, and meets nothing."""


def stored(low: Corner, high: Corner) -> Ints:
    """(n,), boxes packed for storing."""
    x, y, z = (first | (LAST - last) << 3 * _FIELD for first, last in zip(low, high, strict=True))
    return (x | y << _FIELD | z << 2 * _FIELD).astype(np.int64, copy=False)


def sought(low: Corner, high: Corner) -> Ints:
    """(n,), boxes packed as queries."""
    return stored(high, low) | _SPARE_BITS


def meet(sought_boxes: Ints, stored_boxes: Ints) -> Bools:
    """Whether each query box overlaps the stored box at the same index."""
    margins = sought_boxes - stored_boxes
    margins &= _SPARE_BITS
    return margins == _SPARE_BITS
