"""Blob detection: in every frame, the few spots of each suit colour that could be its patch."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice

import cv2
import numpy as np

from ...math.arrays import Floats, Ints
from ...progress import Job, Progress
from ..footage import Footage, Picture
from ..tracking.steadying import BackgroundWatch, Shake
from ..tracking.tracks import Tracks
from .backdrop import Backdrop
from .design import SUIT
from .palette import SuitColours
from .spots import Spots, find_spots

CANDIDATES = 4  # kept for each colour in a frame
_LONGEST_SIDE = 2000  # pixels: larger pictures are shrunk
_STILL_WORTH = 0.3  # of a spot that is also in the background, against one that is not
_BORDERED = 0.15  # share of dark round a still spot for it to be a patch of someone standing there
_SIGMA = 0.002  # of a likeliest spot, as a share of the picture's longer side
_BACKDROP_SAMPLES = 9  # frames, at most a second apart, whose median is the backdrop
_PIXEL_STEP = 3  # one in so many of their changed pixels is used to judge the light
_MOST_CHANGED = 3  # times the median count of changed pixels: with more, the phone was being touched
_DARK_REACH = 25  # still patches are sought in squares round dark pixels, of the longer side over this
_BASE_WORTH, _FULL_BORDER = 0.1, 0.4  # worth grows from the first with the share of dark border, up to this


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


def find_blobs(footage: Footage, colours: SuitColours) -> Job[tuple[Blobs, Shake]]:
    """Search a video once. Only pixels that have changed, or might be a still patch, are looked at."""
    shrink = -(-max(footage.size) // _LONGEST_SIDE)
    samples = []
    step = max(1, min(footage.count // _BACKDROP_SAMPLES, round(footage.fps)))
    for _, picture in islice(footage.frames(step), _BACKDROP_SAMPLES):
        samples.append(_shrunk(picture, shrink))
        yield Progress(f"Looking at the background of {footage.name}", 0.0)
    finder = _Finder(samples, colours)
    del samples
    watch, found = BackgroundWatch(footage.size), []
    for time, picture in footage.frames():
        watch.add(time, picture)
        found.append(finder.candidates(_shrunk(picture, shrink)))
        yield Progress(f"Tracking {footage.name}", min(1.0, len(found) / footage.count))
    table, shake = np.array(found), watch.shake()
    pixels, area = (table[..., :2] + 0.5) * shrink - 0.5, table[..., 2] * shrink**2
    sigma = _SIGMA * max(footage.size)
    return Blobs(shake.times, shake.steadied(pixels), area, table[..., 3] * shrink, sigma), shake


def _shrunk(picture: Picture, factor: int) -> Picture:
    if factor > 1:
        return np.asarray(
            cv2.resize(picture, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
        )
    return np.ascontiguousarray(picture)


class _Finder:
    """Finds the spots in one camera's frames. Some samples of them give the backdrop and the light."""

    def __init__(self, samples: list[Picture], colours: SuitColours) -> None:
        self._backdrop = Backdrop(samples)
        moving = [sample.reshape(-1, 3)[self._backdrop.changed(sample)[::_PIXEL_STEP]] for sample in samples]
        most = _MOST_CHANGED * np.median([len(pixels) for pixels in moving])
        self._palette = colours.palette(np.concatenate([pixels for pixels in moving if len(pixels) <= most]))
        # The performer may have stood still for most of the samples, and so be part of the backdrop.
        picture = self._backdrop.picture
        dark = cv2.inRange(picture, np.zeros(3), np.full(3, self._palette.dark))
        near_dark = cv2.dilate(dark, np.ones((1 + max(picture.shape) // _DARK_REACH,) * 2, np.uint8))
        still = find_spots(picture, np.flatnonzero(near_dark > 0), self._palette)
        self._still = still.only(still.bordered > _BORDERED)
        self._still_rows = _rows(self._still, np.zeros(len(self._still.area)))
        self._is_changed = np.zeros(dark.size, bool)

    def candidates(self, picture: Picture) -> Floats:
        """(16, CANDIDATES, 4): x, y, area and worth."""
        changed, still = self._backdrop.changed(picture, self._palette.contrast), self._still
        self._is_changed[changed] = True
        touched = still.share_of(self._is_changed) > 0
        unchanged = still.members[touched[still.owner] & ~self._is_changed[still.members]]
        spots = find_spots(picture, np.sort(np.append(changed, unchanged), kind="stable"), self._palette)
        rows = np.vstack([_rows(spots, spots.share_of(self._is_changed)), self._still_rows[~touched]])
        self._is_changed[changed] = False

        patch = np.append(spots.label, still.label[~touched]) - 1
        order = np.lexsort((-rows[:, 3], patch))
        rank = np.arange(len(order)) - np.searchsorted(patch[order], patch[order])
        kept = order[rank < CANDIDATES]
        found = np.full((len(SUIT), CANDIDATES, 4), (np.nan, np.nan, 0, 0), np.float32)
        found[patch[kept], rank[rank < CANDIDATES]] = rows[kept]
        return found


def _rows(spots: Spots, moving: Floats) -> Floats:
    """(spots, 4): x, y, area and worth, given the share of each that differs from the backdrop."""
    border = _BASE_WORTH + np.minimum(spots.bordered, _FULL_BORDER)
    worth = np.sqrt(spots.area) * border * np.maximum(moving, _STILL_WORTH)
    return np.column_stack([spots.centre, spots.area, worth])
