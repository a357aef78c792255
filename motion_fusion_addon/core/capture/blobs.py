"""Finding, in every frame, the few spots of each suit colour that could be its patch."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations, islice

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..arrays import Floats, Ints
from ..errors import MotionFusionError
from ..progress import Job, Progress
from .footage import Footage, Picture
from .suit import SUIT
from .tracks import Tracks

CANDIDATES = 4  # kept for each colour in a frame
_LONGEST_SIDE = 2000  # pixels: larger pictures are shrunk
_DARK = 56  # of 255: the suit's black is below it, and a patch in shadow above
_GREY = 0.25  # the least saturation of a patch
_HUE_TOLERANCE, _SATURATION_TOLERANCE = 20.0, 0.36
_LEAST_DIFFERENCE = 0.35  # between two colours of a suit, in tolerances
_CHANGED = 24  # levels by which a channel must differ from the background
_LEAST_AREA = 4  # pixels
_LARGEST = 0.2  # of the picture's longer side
_STILL_WORTH = 0.3  # of a spot that is also in the background, against one that is not
_BORDERED = 0.15  # share of dark round a still spot for it to be a patch of someone standing there
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_NOTHING = 0
_SIGMA = 0.002  # of a likeliest spot, as a share of the picture's longer side


@dataclass(frozen=True, eq=False)
class Blobs:
    """Candidates for each patch, best first. All but `times` are (frames, 16, CANDIDATES, ...).

    Attributes:
        pixels: Their centroids; NaN where there are no more.
        area: In pixels.
        worth: How much each looks like a patch: large, bordered by black and not in the background.
        sigma: The usual error of a centroid, in pixels.
    """

    times: Floats
    pixels: Floats
    area: Floats
    worth: Floats
    sigma: float

    def delayed(self, seconds: float) -> Blobs:
        """The same on a clock that started earlier by so many seconds."""
        return replace(self, times=self.times + seconds)

    def chosen(self, choice: Ints) -> Tracks:
        """Tracks of one candidate (frames, 16) for each patch; -1 for none."""
        pixels = np.take_along_axis(self.pixels, choice[..., None, None], 2)[:, :, 0].astype(float)
        return Tracks(
            self.times, np.where(choice[..., None] < 0, np.nan, pixels), np.full(choice.shape, self.sigma)
        )

    def likeliest(self) -> Tracks:
        """Tracks of the best candidates, each frame on its own."""
        return self.chosen(np.zeros(self.area.shape[:2], int))


class Palette:
    """Sorts pixels by patch. It goes by hue and saturation, which shading leaves alone."""

    def __init__(self, colours: Floats) -> None:
        wanted = _to_hsv(colours)
        _check(wanted)
        levels = np.indices((32, 32, 32)).reshape(3, -1).T * 8 + 4
        cells = _to_hsv(levels[:, ::-1] / 255)
        distance = _distance(cells[:, None], wanted)
        coloured = (distance.min(1) < 1) & (cells[:, 1] > _GREY) & (cells[:, 2] * 255 > _DARK)
        self._table = np.where(coloured, distance.argmin(1) + 1, _NOTHING).astype(np.uint8)

    def labels(self, pixels: Picture) -> Picture:
        """For BGR pixels (n, 3), the number of each one's patch, from 1."""
        blue, green, red = (pixels >> 3).astype(np.uint16).T
        return self._table.take(blue << 10 | green << 5 | red)


def _to_hsv(colours: Floats) -> Floats:
    return np.asarray(cv2.cvtColor(colours[None].astype(np.float32), cv2.COLOR_RGB2HSV)[0], np.float32)


def _distance(a: Floats, b: Floats) -> Floats:
    hue = np.abs(a[..., 0] - b[..., 0])
    return np.hypot(
        np.minimum(hue, 360 - hue) / _HUE_TOLERANCE, (a[..., 1] - b[..., 1]) / _SATURATION_TOLERANCE
    )


def _check(colours: Floats) -> None:
    for name, (_, saturation, value) in zip(SUIT.names, colours, strict=True):
        if saturation < _GREY or value * 255 < _DARK:
            raise MotionFusionError(
                f"The colour of the {name} patch is too grey or dark. Pick it where it is lit."
            )
    for a, b in combinations(range(len(SUIT)), 2):
        if _distance(colours[a], colours[b]) < _LEAST_DIFFERENCE:
            raise MotionFusionError(
                f"The {SUIT.names[a]} and {SUIT.names[b]} patches have nearly the same colour. Change one."
            )


def find_blobs(footage: Footage, palette: Palette) -> Job[Blobs]:
    """Search a video once. Only pixels that have changed, or might be a still patch, are looked at."""
    shrink = -(-max(footage.size) // _LONGEST_SIDE)
    samples = []
    for _, picture in islice(footage.frames(max(1, min(footage.count // 9, round(footage.fps)))), 9):
        samples.append(_shrunk(picture, shrink))
        yield Progress(f"Looking at the background of {footage.name}", 0.0)
    background = _median(samples)
    del samples
    still = _still_patches(background, palette)
    times, found = [], []
    for time, picture in footage.frames():
        times.append(time)
        found.append(_candidates(_shrunk(picture, shrink), background, still, palette))
        yield Progress(f"Tracking {footage.name}", min(1.0, len(times) / footage.count))
    table = np.array(found)
    pixels, area = (table[..., :2] + 0.5) * shrink - 0.5, table[..., 2] * shrink**2
    return Blobs(np.array(times), pixels, area, table[..., 3] * shrink, _SIGMA * max(footage.size))


def _shrunk(picture: Picture, factor: int) -> Picture:
    if factor > 1:
        return np.asarray(
            cv2.resize(picture, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
        )
    return np.ascontiguousarray(picture)


def _median(pictures: list[Picture]) -> Picture:
    """The median of medians of three: nearly the median, and far quicker."""
    while len(pictures) >= 3:
        threes = zip(pictures[::3], pictures[1::3], pictures[2::3], strict=False)
        pictures = [np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c)) for a, b, c in threes]
    return pictures[0]


@dataclass(frozen=True, eq=False)
class _Spots:
    """Regions of one label each. `members` are flat pixel indices, and `owner` the spot of each."""

    members: Ints
    owner: Ints
    label: Ints
    area: Floats
    centre: Floats
    bordered: Floats
    plausible: Floats


def _spots(picture: Picture, looked_at: Ints, palette: Palette) -> _Spots | None:
    """The spots among some pixels, given by their flat indices."""
    labels = palette.labels(picture.reshape(-1, 3).take(looked_at, 0))
    members, labels = looked_at[labels != _NOTHING], labels[labels != _NOTHING]
    if not len(members):
        return None
    y, x = np.divmod(members, picture.shape[1])
    owner = _connect(y * (picture.shape[1] + 1) + x, picture.shape[1] + 1, labels)
    area = np.bincount(owner).astype(float)
    label = np.zeros(len(area), int)
    label[owner] = labels
    centre = np.column_stack([np.bincount(owner, axis) for axis in (x, y)]) / area[:, None]
    dx, dy = x - centre[owner, 0], y - centre[owner, 1]
    xx, xy, yy = (np.bincount(owner, moment) / area for moment in (dx * dx, dx * dy, dy * dy))
    plausible = (area >= _LEAST_AREA) & (np.sqrt(12 * (xx + yy)) < _LARGEST * max(picture.shape))
    bordered = np.zeros(len(area))
    bordered[plausible] = _dark_border(
        picture, centre[plausible], xx[plausible], xy[plausible], yy[plausible]
    )
    return _Spots(members, owner, label, area, centre, bordered, plausible)


def _connect(places: Ints, width: int, labels: Picture) -> Ints:
    """Number the regions of one label among pixels, given by their rising places in rows of some width.

    OpenCV's labelling knows no colours, and would visit every pixel. This joins runs along the rows.
    """
    starts = np.append(True, (np.diff(places) != 1) | (labels[1:] != labels[:-1]))
    run, firsts = np.cumsum(starts) - 1, np.flatnonzero(starts)
    # Where two runs touch, the first pixel of one lies just above or below the other.
    here, beside = np.tile(firsts, 2), np.concatenate([places[firsts] - width, places[firsts] + width])
    there = np.searchsorted(places, beside).clip(0, len(places) - 1)
    touch = (places[there] == beside) & (labels[there] == labels[here])
    links = sparse.csr_array(
        (np.ones(touch.sum()), (run[here[touch]], run[there[touch]])), (len(firsts),) * 2
    )
    return connected_components(links, directed=False)[1][run]


def _dark_border(picture: Picture, centre: Floats, xx: Floats, xy: Floats, yy: Floats) -> Floats:
    """The share of dark pixels on an ellipse just outside each spot, given its second moments."""
    wide = np.sqrt(xx + 1)[:, None]
    lean = xy[:, None] / wide
    tall = np.sqrt(yy[:, None] + 1 - lean**2)
    x = centre[:, :1] + 2.8 * wide * np.cos(_ANGLES)
    y = centre[:, 1:] + 2.8 * (lean * np.cos(_ANGLES) + tall * np.sin(_ANGLES))
    ring = picture[y.astype(int).clip(0, len(picture) - 1), x.astype(int).clip(0, picture.shape[1] - 1)]
    return (ring.max(-1) < _DARK).mean(1)


def _still_patches(background: Picture, palette: Palette) -> Ints:
    """The pixels of the background that could be patches, since a performer may stand in it."""
    dark = cv2.inRange(background, np.zeros(3), np.full(3, float(_DARK)))
    reach = max(background.shape) // 25
    spots = _spots(
        background, np.flatnonzero(cv2.dilate(dark, np.ones((reach, reach), np.uint8)) > 0), palette
    )
    return spots.members[spots.bordered[spots.owner] > _BORDERED] if spots else np.zeros(0, int)


def _candidates(picture: Picture, background: Picture, still: Ints, palette: Palette) -> Floats:
    """(16, CANDIDATES, 4): x, y, area and worth."""
    found = np.tile(np.array([np.nan, np.nan, 0, 0], np.float32), (len(SUIT), CANDIDATES, 1))
    channels = cv2.threshold(cv2.absdiff(picture, background), _CHANGED, 255, cv2.THRESH_BINARY)[1]
    changed = cv2.cvtColor(channels, cv2.COLOR_BGR2GRAY).ravel() > 0
    unchanged = still[~changed[still]]
    changed[unchanged] = True
    spots = _spots(picture, np.flatnonzero(changed), palette)
    if spots is None:
        return found
    changed[unchanged] = False
    moving = np.bincount(spots.owner, changed[spots.members]) / spots.area
    worth = np.sqrt(spots.area) * (0.1 + np.minimum(spots.bordered, 0.4)) * np.maximum(moving, _STILL_WORTH)
    order = np.lexsort((-worth, spots.label))
    order = order[spots.plausible[order]]
    patch = spots.label[order] - 1
    rank = np.arange(len(order)) - np.searchsorted(patch, patch)
    kept = rank < CANDIDATES
    found[patch[kept], rank[kept]] = np.column_stack([spots.centre, spots.area, worth])[order[kept]]
    return found
