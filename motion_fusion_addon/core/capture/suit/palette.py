"""Colour classification by a look-up table, corrected for a camera's exposure, haze and white balance."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations, product

import cv2
import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Floats
from ..footage import Picture
from .design import SUIT

NOTHING = 0
_BLACK, _WHITE = 18.0, 235.0  # of 255: the suit's cloth and its brightest patch, in good light
_DARK = 0.175  # of the way between them: the cloth is below it, and a patch in shadow above
_GREY = 0.25  # the least saturation of a patch
_HUE_TOLERANCE, _SATURATION_TOLERANCE = 20.0, 0.36  # degrees, and a share: how far a pixel may be off
_LEAST_DIFFERENCE = 0.35  # between two colours of a suit, in tolerances
_SAMPLED = 200, 20_000  # the fewest and the most pixels that the light is judged by
_CASTS = 1.07 ** np.arange(-4, 5)  # the gains tried on blue and on red
_CAST_DOUBT = 0.3  # share of its score that a cast loses, per unit of its logarithm
_LEVEL_QUANTILES = (0.1, 0.995)  # of the performer's pixels, which are taken as black and as white
_LEAST_RANGE = 32  # levels from that black to that white
_SCORED = 3000  # about the most pixels by which a haze and a cast are scored


@dataclass(frozen=True, eq=False)
class Palette:
    """The suit as one camera sees it.

    Attributes:
        table: (64, 64, 64), for each blue, green and red the number of its patch, from 1.
        dark: The level under which a pixel may be the suit's black.
        contrast: 1 in good light, and less in dim or hazy pictures.
    """

    table: Picture
    dark: float
    contrast: float

    def labels(self, pixels: Picture) -> Picture:
        """For BGR pixels (n, 3), the number of each one's patch."""
        blue, green, red = (pixels >> 2).astype(np.int32).T
        return self.table.take(blue << 12 | green << 6 | red)


class SuitColours:
    """The patches' colours (16, 3). They are told by hue and saturation, which shading leaves alone."""

    def __init__(self, colours: Floats) -> None:
        wanted = _to_hsv(colours)
        _check(wanted)
        cells = _to_hsv((np.indices((32, 32, 32)).reshape(3, -1).T[:, ::-1] * 8 + 4) / 255)
        distance = _distance(cells[:, None], wanted)
        closeness = np.maximum(1 - distance.min(1), 0) * (cells[:, 1] > _GREY)
        self._closeness = closeness**2
        self._labels = np.where(closeness > 0, distance.argmin(1) + 1, NOTHING).astype(np.uint8)

    def palette(self, performer: Picture) -> Palette:
        """The palette that suits some BGR pixels (n, 3), most of which show the performer."""
        black, white, tone = _BLACK, _WHITE, _tone(0.0, _WHITE, 1.0, 1.0)
        if len(performer) >= _SAMPLED[0]:
            performer = performer[:: 1 + len(performer) // _SAMPLED[1]]
            black, white = np.quantile(performer.max(1), _LEVEL_QUANTILES).tolist()
            white = max(white, black + _LEAST_RANGE)
            tone = self._best_tone(performer[performer.max(1) > _dark(black, white)], black, white)
        table = self._labels.reshape(32, 32, 32)[np.ix_(*tone[:, 2::4])]
        unlit = round(_dark(black, white) / 4)
        table[:unlit, :unlit, :unlit] = NOTHING
        return Palette(table, _dark(black, white), (white - black) / (_WHITE - _BLACK))

    def _best_tone(self, lit: Picture, black: float, white: float) -> Picture:
        """The haze and colour cast whose removal shows the most of every patch."""
        blue, green, red = lit[:: 1 + len(lit) // _SCORED].T

        def score(light: tuple[float, float, float]) -> float:
            tone = _tone(light[0], white, *light[1:]).astype(int)
            cells = tone[0, blue] << 10 | tone[1, green] << 5 | tone[2, red]
            shown = np.sqrt(np.bincount(self._labels[cells], self._closeness[cells])).sum()
            return float(shown * (1 - _CAST_DOUBT * np.abs(np.log(light[1:])).sum()))

        haze, *cast = max(product({0.0, max(0.0, black - _BLACK / 2)}, _CASTS, _CASTS), key=score)
        return _tone(haze, white, *cast)


def _dark(black: float, white: float) -> float:
    return black + _DARK * (white - black)


def _tone(haze: float, white: float, blue: float, red: float) -> Picture:
    """(3, 256): for each channel and level, the level out of 32 that it would have in good light."""
    levels = (np.arange(256) - haze) * _WHITE / (white - haze) * np.array([[blue], [1], [red]])
    return (levels.clip(0, 255) / 8).astype(np.uint8)


def _to_hsv(colours: Floats) -> Floats:
    return np.asarray(cv2.cvtColor(colours[None].astype(np.float32), cv2.COLOR_RGB2HSV)[0], np.float32)


def _distance(a: Floats, b: Floats) -> Floats:
    hue = np.abs(a[..., 0] - b[..., 0])
    return np.hypot(
        np.minimum(hue, 360 - hue) / _HUE_TOLERANCE, (a[..., 1] - b[..., 1]) / _SATURATION_TOLERANCE
    )


def _check(colours: Floats) -> None:
    for name, (_, saturation, value) in zip(SUIT.names, colours, strict=True):
        if saturation < _GREY or value * 255 < _dark(_BLACK, _WHITE):
            raise MotionFusionError(
                f"The colour of the {name} patch is too grey or dark. Pick it where it is lit."
            )
    for a, b in combinations(range(len(SUIT)), 2):
        if _distance(colours[a], colours[b]) < _LEAST_DIFFERENCE:
            raise MotionFusionError(
                f"The {SUIT.names[a]} and {SUIT.names[b]} patches have nearly the same colour. Change one."
            )
