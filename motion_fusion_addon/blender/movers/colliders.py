"""Tell a collider that carries a rig from a floor, a deck or a cabin that does."""

from collections.abc import Iterator

import bpy
import numpy as np

from ...core.math.arrays import Floats
from ..rigs.structure.bones import bone_values
from ..rigs.structure.following import all_leaders_of
from ..rigs.structure.objects import world_matrix
from ..scene.meshes import transformed, triangles_of, vertices_of

LARGEST = 1.6  # times the extent of the figure's bones, along any axis
UNDERFOOT = 0.2  # of that extent: a mesh whose top is no higher above the lowest bone is stood on


def colliders_of(armature: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """The meshes that a rig follows and that stand for its body.

    One is of about the figure's size, and either a solid shape round its middle or drawn as an outline.
    """
    if not (armature.parent or armature.constraints) or not len(armature.data.bones):
        return
    ends = np.vstack([bone_values(armature.data.bones, end, 3) for end in ("head_local", "tail_local")])
    bones = transformed(ends, np.array(world_matrix(armature)))
    size, middle = np.ptp(bones, axis=0).max(), (bones.min(0) + bones.max(0)) / 2
    for obj in all_leaders_of(armature)[1:]:
        if obj.type == "MESH" and len(obj.data.polygons):
            points = transformed(vertices_of(obj.data), np.array(world_matrix(obj)))
            low, high = points.min(0), points.max(0)
            if (high - low).max() > LARGEST * size or high[2] < bones[:, 2].min() + UNDERFOOT * size:
                continue
            if obj.display_type in ("WIRE", "BOUNDS") or _encloses(points[triangles_of(obj.data)], middle):
                yield obj


def _encloses(triangles: Floats, point: Floats) -> bool:
    """Whether a point is behind every face. The inner walls of a cabin face it."""
    first, second, third = np.moveaxis(triangles - point, 1, 0)
    volumes = (np.cross(first, second) * third).sum(1)
    slack = 1e-6 * np.abs(volumes).max()
    is_within = (triangles.min((0, 1)) < point).all() and (point < triangles.max((0, 1))).all()
    return bool(is_within and ((volumes >= -slack).all() or (volumes <= slack).all()))
