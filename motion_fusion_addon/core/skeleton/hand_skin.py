"""The skin of a hand as its grip shapes it."""

import numpy as np

from ..caches import memoised
from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Floats, Ints
from .body import Body
from .joints import SIDES, WRISTS

FIST = 0.4
"""The share of its length that a hand loses as it closes."""
LINKS = 5
"""To how many of its neighbours a sample is linked."""


def hand_skin(body: Body, side: int, grips: Floats | float) -> Floats:
    """(..., n, 3), samples of a hand's skin, from its wrist, at some grips (...) as in a `Motion`."""
    shapes = _shapes(body, side)
    return curves.sample(shapes, (np.asarray(grips) + 1) / 2 * (len(shapes) - 1))


@memoised(128)
def hand_links(body: Body, side: int) -> Ints:
    """(2, links), pairs of those samples that lie side by side, so that the line between them is flesh."""
    flat = _shapes(body, side)[0]
    nearest = np.argsort(rot.norm(flat[:, None] - flat), axis=1, kind="stable")[:, 1 : LINKS + 1]
    pairs = np.column_stack([np.arange(len(flat)).repeat(nearest.shape[1]), nearest.ravel()])
    return np.unique(np.sort(pairs), axis=0).T


@memoised(128)
def _shapes(body: Body, side: int) -> Floats:
    """As in `Body.hands`. Where those were not measured, they are guessed from the relaxed hand."""
    if body.hands.size:
        _, distinct = np.unique(body.hands[side, 0], axis=0, return_index=True)
        return body.hands[side][:, distinct]
    relaxed = np.vstack([np.zeros(3), body.skin[body.skin_joints == WRISTS[side]]])
    flat, closed = relaxed.copy(), relaxed.copy()
    flat[:, 1] += SIDES[side] * np.maximum(SIDES[side] * (body.palm[side, 1] - relaxed[:, 1]), 0)
    closed[:, 2] = np.maximum(relaxed[:, 2], -body.hand_length * (1 - FIST))
    return np.array([flat, relaxed, closed])
