"""Telling a performer from other people by the colours of their body and clothes."""

from __future__ import annotations

import cv2
import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ..fitting.layout import ANATOMY
from ..footage import Picture

_PARTS = (("shoulder", "hip"), ("shoulder", "elbow"), ("hip", "knee"), ("knee", "ankle"))
_STARTS, _ENDS = (np.array([ANATOMY.pair(name) for name in names]) for names in zip(*_PARTS, strict=True))
_ALONG = np.linspace(0.2, 0.8, 7)[:, None, None, None]  # shares of a part at which it is sampled
_INWARDS = 0.25  # share of the way to its twin by which each side of the trunk is moved in
_LIGHTNESS_WEIGHT = 0.4  # against hue and saturation: shade changes it as a body turns
_MEMORY = 2.0  # seconds over which the remembered colours follow what is seen
_LEVELS = 16  # of each channel, in a histogram
_RARE = 0.15  # share of its pixels round the performer, under which a colour is not theirs
_FEATHER = 2.0  # pixels of the crop: the sigma of the blur on what is painted out
_GREY = 128.0
ALIKE, UNLIKE = 7.0, 13.0
"""Of `unlikeness`: under the first it is the same person, and over the second someone else."""


class Looks:
    """What a performer looks like from one camera: the colour of each part, and all their colours."""

    def __init__(self, picture: Picture, pixels: Floats, square: Picture, mask: Floats) -> None:
        """From their landmarks in a picture, and from their `mask` in a `square` crop of it."""
        self.parts = _part_colours(picture, pixels)
        cells = _cells(square).ravel()
        own, every = (np.bincount(cells, weights, _LEVELS**3) for weights in (mask.ravel(), None))
        self._is_own = (own > _RARE * every).astype(np.float32)

    def distance(self, picture: Picture, pixels: Floats) -> float:
        """The `unlikeness` to them of the person at some landmarks."""
        return unlikeness(_part_colours(picture, pixels), self.parts)

    def update(self, picture: Picture, pixels: Floats, seconds: float) -> None:
        """Follow the light, and the performer as they turn."""
        seen = _part_colours(picture, pixels)
        blend = self.parts + min(1.0, seconds / _MEMORY) * np.nan_to_num(seen - self.parts)
        self.parts = np.where(np.isnan(blend), seen, blend)

    def alone(self, square: Picture) -> Picture:
        """A crop with every colour that is not theirs painted grey."""
        kept = cv2.GaussianBlur(self._is_own[_cells(square)], (0, 0), _FEATHER)
        kept = np.minimum(2 * kept, 1)[..., None]
        return (square * kept + _GREY * (1 - kept)).astype(np.uint8)


def unlikeness(parts: Floats, others: Floats) -> float:
    """The mean distance in CIELAB between the colours (parts, 3) of two bodies."""
    apart = rot.norm(parts - others)
    return float(np.nanmean(apart)) if np.isfinite(apart).any() else 0.0


def _cells(picture: Picture) -> np.ndarray:
    return picture // (256 // _LEVELS) @ np.array([_LEVELS**2, _LEVELS, 1])


def _part_colours(picture: Picture, pixels: Floats) -> Floats:
    """(parts, 3), each one's median colour over both sides of the body; NaN where it is unseen."""
    places = pixels[_STARTS] + _ALONG * (pixels[_ENDS] - pixels[_STARTS])
    places[:, 0] += _INWARDS * np.nan_to_num(places[:, 0, ::-1] - places[:, 0])
    places = places.swapaxes(0, 1).reshape(len(_PARTS), -1, 2)
    x, y = np.moveaxis(np.nan_to_num(places).astype(int), -1, 0)
    lab = cv2.cvtColor(picture[y, x].astype(np.float32) / 255, cv2.COLOR_BGR2Lab) * (_LIGHTNESS_WEIGHT, 1, 1)
    return np.ma.median(np.ma.masked_invalid(lab + 0 * places[..., :1]), 1).filled(np.nan)
