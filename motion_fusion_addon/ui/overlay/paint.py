"""Puts shapes and words on the screen. Only a draw handler may call these."""

import math
from collections.abc import Sequence
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from .shapes import Colour, Shape, cut_at, plate

SHADER = "SMOOTH_COLOR"
FONT = 0
TEXT_SIZE = 12
PLATE = (0.08, 0.08, 0.08, 0.75)


class Drawing:
    """A shape, sent to the graphics card once. Where the set hides it, it keeps `behind` of its opacity."""

    def __init__(self, shape: Shape, behind: float = 1.0) -> None:
        self.shape = shape
        self._below, self._batches = math.nan, dict[str, Any]()
        self.passes = {"NONE": 1.0} if behind == 1 else {"LESS_EQUAL": 1.0, "GREATER": behind}

    def paint(self, below: float = math.inf) -> None:
        """Draw it, with the matrices in force, as far as it lies `below` a height."""
        if below != self._below:
            self._below, self._batches = below, self._batched(cut_at(self.shape, below))
        gpu.state.blend_set("ALPHA")
        for test, batch in self._batches.items():
            gpu.state.depth_test_set(test)
            batch.draw(gpu.shader.from_builtin(SHADER))
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set("NONE")

    def _batched(self, shape: Shape) -> dict[str, Any]:
        shader, corners = gpu.shader.from_builtin(SHADER), shape.corners.astype(np.float32)
        return {
            test: batch_for_shader(
                shader,
                "TRIS",
                {"pos": corners, "color": (shape.colours * (1, 1, 1, opacity)).astype(np.float32)},
            )
            for test, opacity in self.passes.items()
            if opacity and len(corners)
        }


def width_of(text: str) -> float:
    """Of a line of text, in pixels."""
    blf.size(FONT, TEXT_SIZE * bpy.context.preferences.system.ui_scale)
    return blf.dimensions(FONT, text)[0]


def cut_to(text: str, width: float) -> str:
    """As much of a line as fits a width in pixels."""
    while text and width_of(text) > width:
        text = text[: min(len(text) - 1, int(len(text) * max(width, 0) / width_of(text)) + 1)]
    return text


def write(text: str, at: Sequence[float], colour: Colour, *, on_plate: bool = True) -> float:
    """Draw a line of text at a place in pixels, and return its width."""
    width, size = width_of(text), TEXT_SIZE * bpy.context.preferences.system.ui_scale
    x, y = round(at[0]), round(at[1])
    if on_plate:
        Drawing(plate((x - size / 4, y - size / 3), (x + width + size / 4, y + size), PLATE)).paint()
    blf.color(FONT, *colour[:3], 1.0)
    blf.position(FONT, x, y, 0)
    blf.draw(FONT, text)
    return width
