"""The suit: black, with 16 coloured bands round the body and the limbs."""

import colorsys
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Floats
from ...skeleton.joints import Joint
from ...wording import nearest
from ..fitting.layout import Landmark, Layout
from ..text import check_format, read_toml

FORMAT = 1


@dataclass(frozen=True)
class Band:
    """A patch that goes all round a limb, so that every camera sees some of it.

    Attributes:
        centre: The middle of the ring, inside the body.
        radii: Front to back, and side to side; in metres on the standard body.
        hues: In degrees; on the left, then on the right.
        pale: Large bands are pale, so that their hues can lie between those of the small ones.
    """

    centre: Landmark
    radii: tuple[float, float]
    hues: tuple[float, ...]
    pale: bool = False
    width: float = 0.07


_MIDDLE = (
    Band(Landmark("head", Joint.HEAD, offset=(0.005, 0, 0.10)), (0.1, 0.085), (105,), pale=True, width=0.05),
    Band(Landmark("waist", Joint.SPINE, 0.3, (0.005, 0, 0)), (0.102, 0.143), (255,), pale=True),
)
_LEFT = (
    Band(Landmark("left_shoulder", Joint.LEFT_SHOULDER, 0.33), (0.051, 0.045), (30, 210)),
    Band(Landmark("left_elbow", Joint.LEFT_ELBOW, agility=7), (0.04, 0.038), (150, 330)),
    Band(Landmark("left_wrist", Joint.LEFT_ELBOW, 0.8, agility=10), (0.03, 0.027), (60, 120)),
    Band(Landmark("left_hip", Joint.LEFT_HIP, 0.4, agility=7), (0.085, 0.076), (315, 195), pale=True),
    Band(Landmark("left_knee", Joint.LEFT_KNEE, agility=10), (0.058, 0.055), (240, 90)),
    Band(Landmark("left_ankle", Joint.LEFT_KNEE, 0.82, agility=14), (0.046, 0.042), (0, 180)),
    Band(Landmark("left_toe", Joint.LEFT_ANKLE, 0, (0.125, 0, -0.055), 16), (0.025, 0.048), (270, 300)),
)
BANDS = (*_MIDDLE, *_LEFT, *_LEFT)
SUIT = Layout([band.centre for band in _MIDDLE], [band.centre for band in _LEFT])

_HUES = [band.hues[0] for band in (*_MIDDLE, *_LEFT)] + [band.hues[1] for band in _LEFT]
_PALE_SATURATION, _FULL_SATURATION, _VALUE = 0.45, 0.92, 0.95  # of the default colours in HSV, from 0 to 1
DEFAULT_COLOURS = np.array(
    [
        colorsys.hsv_to_rgb(hue / 360, _PALE_SATURATION if band.pale else _FULL_SATURATION, _VALUE)
        for hue, band in zip(_HUES, BANDS, strict=True)
    ]
)
"""(16, 3), red, green and blue from 0 to 1 as a picture stores them, in the order of `SUIT`."""


def read_colours(path: Path, picture: Floats) -> Floats:
    """The colours in a suit file: each "#rrggbb", or [x, y] to pick it from an RGB picture of 0 to 255."""
    table = read_toml(path)
    check_format(path, table.pop("format", FORMAT), FORMAT)
    colours = DEFAULT_COLOURS.copy()
    for name, value in table.items():
        if name not in SUIT.names:
            closest = nearest(name, SUIT.names)
            raise MotionFusionError(f"{path.name}: the suit has no patch '{name}'. Did you mean '{closest}'?")
        colours[SUIT.names.index(name)] = _colour(value, picture, f"{path.name}: '{name}'") / 255
    return colours


def _colour(value: object, picture: Floats, where: str) -> Floats:
    height, width = picture.shape[:2]
    match value:
        case str() if digits := re.fullmatch(r"#?([0-9a-f]{6})", value.strip().lower()):
            return np.array(list(bytes.fromhex(digits[1])), float)
        case [int() | float() as x, int() | float() as y] if 1 <= x < width and 1 <= y < height:
            return np.median(picture[int(y) - 1 : int(y) + 2, int(x) - 1 : int(x) + 2], (0, 1))
    raise MotionFusionError(f'{where} must be "#rrggbb", or [x, y] inside the first {width}x{height} frame.')
