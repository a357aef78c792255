"""What the overlay draws, as coloured triangles. Lengths are in metres unless a function says otherwise."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.math import rotations as rot
from ...core.math.arrays import Floats, Point

Colour = tuple[float, ...]
LIFT = np.array([0.0, 0.0, 0.02])
"""Flat shapes float this much, so that they don't flicker in the floor."""
RING_SIDES = 32
_QUAD = [0, 1, 2, 0, 2, 3]
_SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2
_SOLE = np.array([(-0.11, -0.03), (0.13, -0.05), (0.13, 0.05), (-0.11, 0.03)])


class Shape(NamedTuple):
    """Every three corners are a triangle: (corners, 3), and their colours (corners, 4)."""

    corners: Floats
    colours: Floats


def joined(shapes: Iterable[Shape]) -> Shape:
    """Several shapes as one."""
    corners, colours = zip(Shape(np.empty((0, 3)), np.empty((0, 4))), *shapes, strict=True)
    return Shape(np.concatenate(corners), np.concatenate(colours))


def cut_at(shape: Shape, height: float) -> Shape:
    """The triangles that begin below a height."""
    kept = (shape.corners[::3, 2] < height).repeat(3)
    return Shape(shape.corners[kept], shape.colours[kept])


def ribbon(points: Floats, colours: Floats | Colour, width: float) -> Shape:
    """A band through (n, 3) points, with one colour or a colour for each. Repeated points add nothing."""
    moved = np.linalg.norm(np.diff(points[:, :2], axis=0, prepend=np.inf), axis=1) > 1e-4
    points, colours = points[moved], np.broadcast_to(colours, (len(points), 4))[moved]
    if len(points) < 2:
        return joined([])
    x, y, _ = np.gradient(points, axis=0).T
    side = np.stack([-y, x, 0 * x], axis=1) * (width / 2 / np.maximum(np.hypot(x, y), 1e-9))[:, None]
    left, right = points + side, points - side
    return _quads(np.stack([right[:-1], right[1:], left[1:], left[:-1]], axis=1) + LIFT, colours[:-1])


def ring(centre: Point | Floats, radius: float, colour: Colour, width: float = 0.05) -> Shape:
    """A level circle."""
    angles = np.linspace(0, 2 * np.pi, RING_SIDES + 1)
    return ribbon(radius * rot.ahead(angles) + centre, colour, width)


def tiles(centres: Floats, size: float, colours: Floats | Colour) -> Shape:
    """Level squares on (n, 3) centres."""
    return _quads(centres[:, None] + size * _SQUARE + LIFT / 2, colours)


def soles(prints: Floats, colour: Colour) -> Shape:
    """Footprints, given as (steps, 4): x, y, z and heading."""
    turned = (_SOLE[:, 0] + 1j * _SOLE[:, 1]) * np.exp(1j * prints[:, 3:])
    return _quads(
        prints[:, None, :3] + np.stack([turned.real, turned.imag, 0 * turned.real], axis=2) + LIFT, colour
    )


def plate(low: tuple[float, float], high: tuple[float, float], colour: Colour) -> Shape:
    """A rectangle, in any unit."""
    return _quads(_rectangle(low, high)[None], colour)


def frame_around(low: tuple[float, float], high: tuple[float, float], width: float, colour: Colour) -> Shape:
    """A border outside a rectangle, in any unit."""
    inner = _rectangle(low, high)
    outer = inner + 2 * width * _SQUARE
    return _quads(
        np.stack([inner, outer, np.roll(outer, -1, axis=0), np.roll(inner, -1, axis=0)], axis=1), colour
    )


def _rectangle(low: tuple[float, float], high: tuple[float, float]) -> Floats:
    return np.array([(*low, 0), (high[0], low[1], 0), (*high, 0), (low[0], high[1], 0)])


def _quads(corners: Floats, colours: Floats | Colour) -> Shape:
    each = np.broadcast_to(colours, (len(corners), 4))
    return Shape(corners[:, _QUAD].reshape(-1, 3), each.repeat(len(_QUAD), axis=0))
