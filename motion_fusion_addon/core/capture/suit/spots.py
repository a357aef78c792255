"""Connected-component labelling: joining the pixels of each suit colour into spots."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math.arrays import Bools, Floats, Ints
from ..footage import Picture
from .palette import NOTHING, Palette

_LEAST_AREA = 4  # pixels
_LARGEST = 0.2  # of the picture's longer side
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_BORDER_RADIUS = 2.8  # standard deviations from a spot's centre to its sampled border; its edge is at 2


@dataclass(frozen=True, eq=False)
class Spots:
    """Regions of one label each.

    Attributes:
        members, owner: The flat index of each of their pixels, and the spot that it belongs to.
        centre: (spots, 2), in pixels.
        bordered: The share of dark just outside each.
    """

    members: Ints
    owner: Ints
    label: Ints
    area: Floats
    centre: Floats
    bordered: Floats

    def only(self, kept: Bools) -> Spots:
        """Some of them."""
        inside = kept[self.owner]
        pixels = self.members[inside], (np.cumsum(kept) - 1)[self.owner[inside]]
        return Spots(*pixels, self.label[kept], self.area[kept], self.centre[kept], self.bordered[kept])

    def share_of(self, marked: Bools) -> Floats:
        """How much of each spot is marked in a flat picture."""
        return np.bincount(self.owner[marked[self.members]], minlength=len(self.area)) / self.area


def find_spots(picture: Picture, looked_at: Ints, palette: Palette) -> Spots:
    """The spots of a patch's size among some pixels, given by their rising flat indices.

    OpenCV's labelling knows no colours, and would visit every pixel. This joins runs along the rows.
    """
    labels = palette.labels(picture.reshape(-1, 3).take(looked_at, 0))
    coloured = np.flatnonzero(labels != NOTHING)
    members, labels, width = looked_at[coloured], labels[coloured], picture.shape[1]
    starts = members % width == 0
    starts[:1] = True
    starts[1:] |= (members[1:] - members[:-1] != 1) | (labels[1:] != labels[:-1])
    firsts = np.flatnonzero(starts)
    length = np.diff(firsts, append=len(members))
    spot = _join_runs(members[firsts], length, labels[firsts], width)

    y, x = np.divmod(members[firsts], width)
    x = x + (length - 1) / 2
    terms = 1, x, y, x * x + (length**2 - 1) / 12, x * y, y * y
    sums = np.array([np.bincount(spot, length * term) for term in terms], float)
    area, centre = sums[0], sums[1:3] / sums[0]
    moments = sums[3:] / area - centre[[0, 0, 1]] * centre[[0, 1, 1]]
    sized = (area >= _LEAST_AREA) & (12 * (moments[0] + moments[2]) < (_LARGEST * max(picture.shape)) ** 2)
    label, bordered = np.zeros(len(area), int), np.zeros(len(area))
    label[spot] = labels[firsts]
    bordered[sized] = _dark_border(picture, palette.dark, centre.T[sized], moments[:, sized])
    return Spots(members, np.repeat(spot, length), label, area, centre.T, bordered).only(sized)


def _join_runs(start: Ints, length: Ints, label: Picture, width: int) -> Ints:
    """Number the regions of runs of one label, given each run's flat start in rows of some width."""
    # Where two runs touch, the first pixel of one lies just above or below the other.
    beside = start + np.array([[-width], [width]])
    other = np.searchsorted(start, beside, "right") - 1
    touch = (other >= 0) & (beside < (start + length)[other]) & (label[other] == label)
    # Union-find on all links at once. Building SciPy's graph would take longer than decoding the frame.
    here, there, root = np.nonzero(touch)[1], other[touch], np.arange(len(start))
    while len(here):
        root[np.maximum(here, there)] = np.minimum(here, there)
        while ((above := root[root]) != root).any():
            root = above
        apart = root[here] != root[there]
        here, there = root[here[apart]], root[there[apart]]
    return (np.cumsum(root == np.arange(len(root))) - 1)[root]


def _dark_border(picture: Picture, dark: float, centre: Floats, moments: Floats) -> Floats:
    """The share of dark pixels on an ellipse just outside each spot, given its second moments."""
    xx, xy, yy = moments
    wide = np.sqrt(xx + 1)[:, None]
    lean = xy[:, None] / wide
    tall = np.sqrt(yy[:, None] + 1 - lean**2)
    x = centre[:, :1] + _BORDER_RADIUS * wide * np.cos(_ANGLES)
    y = centre[:, 1:] + _BORDER_RADIUS * (lean * np.cos(_ANGLES) + tall * np.sin(_ANGLES))
    ring = picture[y.astype(int).clip(0, len(picture) - 1), x.astype(int).clip(0, picture.shape[1] - 1)]
    return (np.maximum(np.maximum(ring[..., 0], ring[..., 1]), ring[..., 2]) < dark).mean(1)
