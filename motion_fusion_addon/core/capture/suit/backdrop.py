"""Background subtraction: a fixed camera's backdrop, and the pixels of a frame that differ from it."""

import cv2
import numpy as np

from ...math.arrays import Floats, Ints
from ..footage import Picture

_CHANGED = 24  # levels by which a channel must differ, in good light
_LEAST_CONTRAST = 0.6  # dim pictures are noisy, so the limit above falls no further
_COARSE_SIDE = 320  # pixels: the changed area is first sought at this size
_METERED = 12  # of the coarse picture's rows and columns, one in so many measures the exposure
_STEADY = 0.03  # a smaller change of exposure is ignored
_MARGIN = 2  # coarse pixels round the changed area that are compared at full size too


class Backdrop:
    """The median of some frames. It follows a phone's exposure and white balance as they drift."""

    def __init__(self, samples: list[Picture]) -> None:
        self.picture = _median(samples)
        self._step = max(1, max(self.picture.shape) // _COARSE_SIDE)
        self._meter = self._metered(self.picture)
        self._gain, self._exposed, self._coarse = np.ones(3), self.picture, self._shrunk(self.picture)

    def changed(self, frame: Picture, contrast: float = 1.0) -> Ints:
        """The flat indices, rising, of the pixels of a frame that differ."""
        self._follow_exposure(frame)
        limit = _CHANGED * np.clip(contrast, _LEAST_CONTRAST, 1)
        left, top, width, height = cv2.boundingRect(_differs(self._shrunk(frame), self._coarse, limit))
        across, down = (
            slice(max(0, start - _MARGIN) * self._step, (start + length + _MARGIN) * self._step)
            for start, length in ((left, width), (top, height))
        )
        differs = _differs(frame[down, across], self._exposed[down, across], limit)
        found, wide = np.flatnonzero(differs > 0), differs.shape[1]
        return found + found // wide * (frame.shape[1] - wide) + (down.start * frame.shape[1] + across.start)

    def _follow_exposure(self, frame: Picture) -> None:
        gain = np.sort(self._metered(frame) / self._meter, 0)[len(self._meter) // 2]
        if np.abs(gain / self._gain - 1).max() > _STEADY:
            self._gain, self._exposed = gain, np.asarray(cv2.transform(self.picture, np.diag(gain)), np.uint8)
            self._coarse = self._shrunk(self._exposed)

    def _metered(self, picture: Picture) -> Floats:
        return picture[:: _METERED * self._step, :: _METERED * self._step].reshape(-1, 3) + 1.0

    def _shrunk(self, picture: Picture) -> Picture:
        scale = 1 / self._step
        return np.asarray(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST))


def _differs(a: Picture, b: Picture, limit: float) -> Picture:
    channels = cv2.threshold(cv2.absdiff(a, b), limit, 255, cv2.THRESH_BINARY)[1]
    return np.asarray(cv2.cvtColor(channels, cv2.COLOR_BGR2GRAY), np.uint8)


def _median(pictures: list[Picture]) -> Picture:
    """The median of medians of three: nearly the median, and far quicker."""
    while len(pictures) >= 3:
        threes = zip(pictures[::3], pictures[1::3], pictures[2::3], strict=False)
        pictures = [np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c)) for a, b, c in threes]
    return pictures[0]
