"""Puts shapes and words on the screen. Only a draw handler may call these."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from .shapes import Colour, Shape, plate

SHADER = "SMOOTH_COLOR"
FONT = 0
TEXT_SIZE = 12
PLATE = (0.08, 0.08, 0.08, 0.75)


class Drawing:
    """A shape, sent to the graphics card once. Where the set hides it, it keeps `behind` of its opacity."""

    def __init__(self, shape: Shape, behind: float = 1.0) -> None:
        self.shape = shape
        self.passes = {"NONE": 1.0} if behind == 1 else {"LESS_EQUAL": 1.0, "GREATER": behind}

    def paint(self) -> None:
        """Draw it, with the matrices in force."""
        gpu.state.blend_set("ALPHA")
        for test, batch in self._batches.items():
            gpu.state.depth_test_set(test)
            batch.draw(gpu.shader.from_builtin(SHADER))
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set("NONE")

    @cached_property
    def _batches(self) -> dict[str, Any]:
        shader, corners = gpu.shader.from_builtin(SHADER), self.shape.corners.astype(np.float32)
        return {
            test: batch_for_shader(
                shader,
                "TRIS",
                {"pos": corners, "color": (self.shape.colours * (1, 1, 1, opacity)).astype(np.float32)},
            )
            for test, opacity in self.passes.items()
            if opacity and len(corners)
        }


def width_of(text: str) -> float:
    """Of a line of text, in pixels."""
    blf.size(FONT, TEXT_SIZE * bpy.context.preferences.system.ui_scale)
    return blf.dimensions(FONT, text)[0]


def write(text: str, at: Sequence[float], colour: Colour) -> float:
    """Draw a line of text on a dark plate, at a place in pixels, and return its width."""
    width, size = width_of(text), TEXT_SIZE * bpy.context.preferences.system.ui_scale
    x, y = round(at[0]), round(at[1])
    Drawing(plate((x - size / 4, y - size / 3), (x + width + size / 4, y + size), PLATE)).paint()
    blf.color(FONT, *colour[:3], 1.0)
    blf.position(FONT, x, y, 0)
    blf.draw(FONT, text)
    return width
