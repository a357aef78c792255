"""All that a rig's measurement depends on, read far quicker than the rig can be measured."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import bmesh
import bpy
import numpy as np

from ....core.digest import content_digest
from ....core.math.arrays import Floats
from ....core.retargeting.armature import Armature
from ...scene.meshes import transformed, vertices_of
from ...scene.updates import until_updated
from .following import all_leaders_of
from .skin import Part, shape_keys_of, step_of

SAMPLED_WEIGHTS = 24
"""Vertices whose weights are read each time. The rest are read again once the mesh has been updated."""
PLAIN_TYPES = ("BOOLEAN", "INT", "FLOAT", "ENUM")
DISPLAY_ONLY = ("is_active", "show_expanded")


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """Of one part of a rig's skin.

    Attributes:
        points: (points, 3), in the humanoid's space, before any modifier.
        groups: The names of its vertex groups.
        weights: Their `weights_checksum`.
        extras: Whatever else shapes it or binds it. Empty for a mesh that is only skinned.
    """

    points: Floats
    groups: tuple[str, ...]
    weights: int
    extras: tuple


def fingerprint(part: Part, shape: Floats) -> Fingerprint:
    """What tells two parts apart. The scene is not evaluated."""
    obj, is_mesh = part.obj, part.obj.type == "MESH"
    points = vertices_of(obj.data)[:: step_of(obj.data)] if is_mesh else np.array(obj.bound_box)
    points = transformed(points, shape @ (np.eye(4) if part.matrix is None else part.matrix)[:3])
    groups = tuple(obj.vertex_groups.keys())
    return Fingerprint(points, groups, _weights(obj.data) if is_mesh and groups else 0, tuple(_extras(part)))


def rig_key(armature: Armature, idle: frozenset[str], prints: list[Fingerprint]) -> str:
    """Equal only for rigs that are measured alike to the last digit. `idle` bones deform nothing."""
    return content_digest((armature.names, armature.parents, armature.rest, armature.tails, idle, prints))


def weights_checksum(vertices: Iterable[Iterable[tuple[int, float]]]) -> int:
    """Of each vertex's groups and weights. Keeping them all would set off a full garbage collection."""
    return hash(tuple(map(hash, map(tuple, vertices))))


def _weights(mesh: bpy.types.Mesh) -> int:
    vertices, count = mesh.vertices, len(mesh.vertices)
    sampled = (vertices[at].groups for at in range(0, count, count // SAMPLED_WEIGHTS + 1))
    sample = weights_checksum([(each.group, each.weight) for each in groups] for groups in sampled)
    return until_updated(mesh, (count, sample), lambda: _all_weights(mesh))


def _all_weights(mesh: bpy.types.Mesh) -> int:
    """A BMesh hands out a vertex's weights in one call, which is far quicker than the mesh's own way."""
    copy = bmesh.new()
    try:
        copy.from_mesh(mesh, face_normals=False, vertex_normals=False)
        layer = copy.verts.layers.deform.verify()
        vertices = islice(copy.verts, 0, None, step_of(mesh))
        return weights_checksum(vertex[layer].items() for vertex in vertices)
    finally:
        copy.free()


def _extras(part: Part) -> Iterator[Any]:
    obj = part.obj
    for modifier in obj.modifiers:
        if modifier.type != "ARMATURE" or modifier.object != part.armature:
            yield modifier.type, _settings(modifier)
    for key in shape_keys_of(obj)[1:]:
        if key.value and not key.mute:
            points = np.empty(3 * len(key.points), np.float32)
            key.points.foreach_get("co", points)
            yield key.value, key.vertex_group, key.relative_key.name, points
    if part.matrix is None or not part.is_skinned:
        yield part.carrier
        for leader in all_leaders_of(obj, part.armature):
            yield _attachment(leader, with_place=part.matrix is None)


def _settings(modifier: bpy.types.Modifier) -> list[Any]:
    names = (
        prop.identifier
        for prop in modifier.bl_rna.properties
        if prop.type in PLAIN_TYPES and not prop.is_readonly and prop.identifier not in DISPLAY_ONLY
    )
    values = (getattr(modifier, name) for name in names)
    return [sorted(value) if isinstance(value, set) else np.array(value) for value in values]


def _attachment(obj: bpy.types.Object, with_place: bool) -> tuple:
    """How an object is fixed to those that it follows."""
    holders = [*obj.constraints, *obj.modifiers]
    inverses = [each.inverse_matrix for each in obj.constraints if each.type == "CHILD_OF"]
    matrices = [obj.matrix_basis, obj.matrix_parent_inverse, *inverses] if with_place else []
    targets = tuple((each.type, getattr(each, "subtarget", "")) for each in holders)
    return obj.parent_bone, obj.parent_vertices[:], targets, np.array(matrices)
