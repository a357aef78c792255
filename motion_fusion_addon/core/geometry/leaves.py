"""A door's leaves, from the meshes of its parts: the slab of each, what goes with it, and its handle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats
from .outlines import faces_of
from .surface import Surface

LEAST_HEIGHT, LEAST_WIDTH = 0.6, 0.12
"""Of a leaf, as shares of the whole door's height."""
BOTTOM_RAIL = (0.03, 0.06, 0.5)
"""The shares of its height at one of which a leaf is solid in its middle, and a frame is not."""
WITHIN = 0.015
"""Of the height: how far past a leaf's outline something that goes with it may reach."""
STANDS_OUT = 0.008
"""Of the height: how far from the slab's face something has to stand to be a handle."""
HANDLE_HEIGHTS = (0.3, 0.85)
"""The shares of a leaf's height between which that is looked for."""


@dataclass(frozen=True, eq=False)
class Slab:
    """One leaf, shut.

    Attributes:
        parts: Indices into the door's parts: its own first, and then those that move with it.
        axes: (3, 3), whose rows point through it, along it and up.
        low, high: (3,), its box along those, without its handle.
        handle: (2, 3), the box of that, if it has one.
    """

    parts: tuple[int, ...]
    axes: Floats
    low: Floats
    high: Floats
    handle: Floats | None

    @property
    def ends(self) -> Floats:
        """(2, 3), the foot of each upright edge, midway through it."""
        middle = (self.low[0] + self.high[0]) / 2
        return np.array([(middle, along, self.low[2]) for along in (self.low[1], self.high[1])]) @ self.axes


def slabs_of(parts: Sequence[Floats], leaf: int | None = None) -> list[Slab]:
    """The leaves among a door's meshes, each as triangles (n, 3, 3). `leaf` is one that is known to be."""
    normals, areas = faces_of(np.concatenate(parts) if leaf is None else parts[leaf])
    plan = normals[:, 0] + 1j * normals[:, 1]
    through = rot.ahead(np.angle((areas * plan**2).sum()) / 2)
    axes = np.array([through, rot.cross(rot.Z, through), rot.Z])
    boxes = np.array([(own.min(0), own.max(0)) for own in (each.reshape(-1, 3) @ axes.T for each in parts)])
    sizes, height = boxes[:, 1] - boxes[:, 0], np.ptp(boxes[..., 2])
    large = (sizes[:, 2] > LEAST_HEIGHT * height) & (sizes[:, 1] > LEAST_WIDTH * height)
    tried = (
        [leaf] if leaf is not None else sorted(np.flatnonzero(large), key=lambda at: -sizes[at, 1:].prod())
    )
    slabs, free = [], set(range(len(parts)))
    for index in tried:
        if index in free and (leaf is not None or _is_solid(parts[index], boxes[index], axes)):
            inside = (boxes[:, 0] > boxes[index, 0] - WITHIN * height) & (
                boxes[:, 1] < boxes[index, 1] + WITHIN * height
            )
            others = [at for at in sorted(free - {index}) if inside[at, 1:].all()]
            others = [
                at for at in others if leaf is None or not large[at] or _is_solid(parts[at], boxes[at], axes)
            ]
            slabs.append(_slab([int(index), *others], parts, axes))
            free -= set(slabs[-1].parts)
    return slabs


def _is_solid(triangles: Floats, box: Floats, axes: Floats) -> bool:
    """Whether a mesh spans the opening, as a leaf does, and is not just round it."""
    spots = np.column_stack(
        [[0.0] * 3, [box[:, 1].mean()] * 3, box[0, 2] + np.ptp(box[:, 2]) * np.array(BOTTOM_RAIL)]
    )
    starts, ends = ((spots + depth * rot.X) @ axes for depth in (box[0, 0] - 0.1, box[1, 0] + 0.1))
    return bool(np.isfinite(Surface(triangles).hits(starts, ends)).any())


def _slab(indices: list[int], parts: Sequence[Floats], axes: Floats) -> Slab:
    own = parts[indices[0]] @ axes.T
    normals, areas = faces_of(own)
    weights, depths = areas * normals[:, 0] ** 8, own[..., 0].mean(1)
    order = depths.argsort()
    faces = depths[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() * np.array([0.1, 0.9]))]
    low, high = own.min((0, 1)), own.max((0, 1))
    low[0], high[0] = faces
    points = np.concatenate([parts[index].reshape(-1, 3) for index in indices]) @ axes.T
    up, out = (points[:, 2] - low[2]) / (high[2] - low[2]), STANDS_OUT * (high[2] - low[2])
    proud = (points[:, 0] < low[0] - out) | (points[:, 0] > high[0] + out)
    found = points[proud & (up > HANDLE_HEIGHTS[0]) & (up < HANDLE_HEIGHTS[1])]
    # Hinges and letter plates stand out too, but less far.
    far = np.abs(found[:, 0] - faces.mean())
    found = found[far > far.max(initial=0) - out]
    return Slab(
        tuple(indices), axes, low, high, np.array([found.min(0), found.max(0)]) if len(found) else None
    )
