"""A line chart in a panel. Panels have no such widget, so it is painted into a preview picture."""

from collections.abc import Sequence
from typing import Any

import bpy.utils.previews
import numpy as np

from ...core.math.arrays import Floats

PIXELS = 192
ROWS_HIGH = 8
GRID_LINES = 5
PAPER, GRID, FILL, LINE = (0.11, 0.11, 0.11, 1), (0.2, 0.2, 0.2, 1), (0.2, 0.29, 0.42, 1), (0.45, 0.7, 1.0, 1)

Points = Sequence[tuple[float, float]]


def paint(points: Points, limits: tuple[float, float]) -> Floats:
    """(rows, columns, 4) from the bottom up: the curve through the points, from the origin to `limits`."""
    x, y = (np.array(points) / limits * (PIXELS - 1)).T
    steps = np.arange(PIXELS)
    height = np.interp(steps, x, y, right=np.nan)
    slope = np.nan_to_num(np.gradient(height))
    above = (steps[:, None] - height) / np.hypot(1, slope)

    pixels = np.full((PIXELS, PIXELS, 4), PAPER, np.float32)
    lines = np.linspace(0, PIXELS - 1, GRID_LINES).astype(int)
    pixels[lines] = pixels[:, lines] = GRID
    pixels[above < 0] = FILL
    pixels[np.abs(above) < 1.2] = LINE
    return pixels


class Chart:
    """Keeps its picture between redraws, and paints it again when the points change."""

    def __init__(self) -> None:
        self._previews: Any = None

    def draw(self, layout: Any, points: Points, limits: tuple[float, float]) -> None:
        """Draw it in a panel."""
        if self._previews is None:
            self._previews = bpy.utils.previews.new()
        key = str(hash((*points, limits)))
        if key not in self._previews:
            self._previews.clear()
            picture = self._previews.new(key)
            picture.image_size = PIXELS, PIXELS
            picture.image_pixels_float.foreach_set(paint(points, limits).ravel())
        layout.template_icon(self._previews[key].icon_id, scale=ROWS_HIGH)

    def close(self) -> None:
        """Free the picture."""
        if self._previews is not None:
            bpy.utils.previews.remove(self._previews)
            self._previews = None
