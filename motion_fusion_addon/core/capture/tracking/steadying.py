"""Watching the background, so that a camera that turned in mid-take can be allowed for."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.curves import runs
from ..camera import Size
from ..footage import Picture

_SIDE = 480  # pixels: the longer side at which the background is compared
_CORNERS, _QUALITY, _APART = 120, 0.01, 20  # the most corners, the weakest against the best, and their gap
_WINDOW, _LEVELS = (15, 15), 4  # of the optical flow
_CHECK_EVERY = 0.25  # seconds: the frames between two checks are compared only if something moved
_STILL, _AGREES = 0.3, 1.0  # pixels at that size within which a corner has not moved, and fits a motion
_FEWEST, _LEAST_SHARE = 12, 0.3  # of the corners must say the same
_LEAST_SPREAD = 0.3  # share of the picture that they must span, or they may all be on one person
_AT_REST = 0.2  # seconds without motion: pressing Record shakes a phone, which then settles
_NEW_KEY = 0.1 * _SIDE  # pixels of movement after which fresh corners are taken


@dataclass(frozen=True, eq=False)
class Shake:
    """How a picture moved: `homographies` (frames, 3, 3) take its pixels to where they first came to rest."""

    times: Floats
    homographies: Floats
    size: Size

    def steadied(self, pixels: Floats) -> Floats:
        """Pixels (frames, ..., 2) where they would be if the camera had stood still."""
        return _mapped(self.homographies, pixels)

    def filmed(self, pixels: Floats, frame: int) -> Floats:
        """Steadied pixels (n, 2) where they are in a frame."""
        return _mapped(np.linalg.inv(self.homographies[[frame]]), pixels[None])[0]

    def shifts(self) -> Floats:
        """(frames,), the most pixels by which the middle half of the picture has moved."""
        corners = np.multiply(self.size, [(0.25, 0.25), (0.25, 0.75), (0.75, 0.25), (0.75, 0.75)])
        return rot.norm(self.steadied(np.tile(corners, (len(self.times), 1, 1))) - corners).max(1)


def _mapped(homographies: Floats, pixels: Floats) -> Floats:
    flat = pixels.reshape(len(pixels), pixels[0].size // 2, 2)
    moved = flat @ homographies[:, :, :2].swapaxes(1, 2) + homographies[:, None, :, 2]
    return (moved[..., :2] / moved[..., 2:]).reshape(pixels.shape)


class BackgroundWatch:
    """Follows the corners of a key frame through a video's frames, given in order."""

    def __init__(self, size: Size) -> None:
        self._size, self._scale = size, _SIDE / max(size)
        self._times: list[float] = []
        self._waiting: list[Picture] = []
        self._found: list[Floats] = []
        self._key: Picture | None = None
        self._corners, self._key_to_first, self._from_key = np.empty((0, 2)), np.eye(3), np.eye(3)

    def add(self, time: float, picture: Picture) -> None:
        """Take in the next frame."""
        small = cv2.resize(picture, None, fx=self._scale, fy=self._scale, interpolation=cv2.INTER_LINEAR)
        self._waiting.append(np.asarray(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), np.uint8))
        self._times.append(time)
        if self._key is None or time - self._times[len(self._found)] >= _CHECK_EVERY:
            self._check()

    def shake(self) -> Shake:
        """What was found, once every frame has been added."""
        self._check()
        shift = (self._scale - 1) / 2  # pixel centres, not corners, lie on whole numbers
        shrink = np.array([[self._scale, 0, shift], [0, self._scale, shift], [0, 0, 1]])
        times, found = np.array(self._times), np.array(self._found)
        rests = runs((found[1:] == found[:-1]).all((1, 2)))
        rest = next((start for start, end in rests if times[end] - times[start] >= _AT_REST), 0)
        return Shake(times, np.linalg.inv(found[rest] @ shrink) @ found @ shrink, self._size)

    def _check(self) -> None:
        waiting, self._waiting = self._waiting, []
        if waiting and len(self._corners) < _FEWEST:  # as on the first frame, or before the lights come on
            self._take_key(waiting[-1])
        moved = bool(waiting) and self._motion(waiting[-1]) is not self._from_key
        for picture in waiting:
            if moved:
                self._from_key = self._motion(picture)
            self._found.append(self._key_to_first @ np.linalg.inv(self._from_key))
            if moved and rot.norm(self._expected() - self._corners).mean() > _NEW_KEY:
                self._take_key(picture)

    def _take_key(self, picture: Picture) -> None:
        corners = cv2.goodFeaturesToTrack(picture, _CORNERS, _QUALITY, _APART)
        self._corners = np.empty((0, 2)) if corners is None else corners.reshape(-1, 2).astype(float)
        self._key, self._key_to_first = picture, self._key_to_first @ np.linalg.inv(self._from_key)
        self._from_key = np.eye(3)

    def _expected(self) -> Floats:
        return _mapped(self._from_key[None], self._corners[None])[0]

    def _motion(self, picture: Picture) -> Floats:
        """The homography from the key frame: the last one itself, unless the background shows another."""
        if self._key is None or len(self._corners) < _FEWEST:
            return self._from_key
        corners, expected = self._corners.astype(np.float32), self._expected()
        now, status, _ = cv2.calcOpticalFlowPyrLK(
            self._key,
            picture,
            corners,
            expected.astype(np.float32),
            winSize=_WINDOW,
            maxLevel=_LEVELS,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        followed, enough = status.ravel() > 0, max(_FEWEST, _LEAST_SHARE * len(corners))
        if followed.sum() < enough or (followed & (rot.norm(now - expected) < _STILL)).sum() >= enough:
            return self._from_key
        homography, fits = cv2.findHomography(corners[followed], now[followed], cv2.RANSAC, _AGREES)
        agreeing = corners[followed][fits.ravel() > 0]
        if homography is None or len(agreeing) < enough:
            return self._from_key
        is_wide = cv2.contourArea(cv2.convexHull(agreeing)) > _LEAST_SPREAD * picture.size
        return np.asarray(homography, float) if is_wide else self._from_key
