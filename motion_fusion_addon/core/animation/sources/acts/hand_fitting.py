"""Fit a hand, with the skin that it really has, to what it takes hold of."""

import numpy as np

from ....geometry.solids import depths_inside
from ....geometry.surface import Surface
from ....math import rotations as rot
from ....math.arrays import Bools, Floats
from ....skeleton.body import Body
from ....skeleton.hand_skin import hand_links, hand_skin


def round_the_palm(body: Body, side: int, grips: Floats | float, rotations: Floats) -> Floats:
    """(..., n, 3), a hand's skin from the middle of its palm, at grips (...) and rotations (..., 4)."""
    return rot.rotate(rotations[..., None, :], hand_skin(body, side, grips) - body.palm[side])


def is_clear(skin: Floats, body: Body, side: int, thing: Surface) -> Bools:
    """(...), whether hands, given by their skins (..., n, 3), neither cross a thing's faces nor lie in it."""
    clear = ~depths_inside(skin, thing).any(-1)
    first, last = hand_links(body, side)
    clear[clear] = np.isinf(thing.hits(skin[clear][:, first], skin[clear][:, last])).all(-1)
    return clear
