"""Read the skin of a rig: its rendered meshes in the rest pose, with the bones that move them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.execution.armature import Skin
from ..meshes import transformed, vertices_of
from .objects import deforms, rest_matrix, rig_objects

MAX_POINTS = 40_000  # of each mesh; a denser one is thinned evenly
INFLUENCES = 4
SAMPLED_WEIGHTS = 24  # vertices whose weights go into a fingerprint


@dataclass(frozen=True, eq=False)
class Part:
    """A mesh of a character: deformed by its vertex groups, or else fixed to the bone `carrier`."""

    obj: bpy.types.Object
    matrix: Floats
    carrier: str


def parts_of(armature: bpy.types.Object) -> list[Part]:
    """The meshes that are rendered and that the bones move."""
    parts = []
    for obj in rig_objects(armature):
        if obj.type == "MESH" and not obj.hide_render and len(obj.data.vertices):
            matrix, carrier = rest_matrix(obj, armature)
            if (bound := deforms(armature, obj)) or carrier:
                parts.append(Part(obj, np.array(matrix), "" if bound else carrier))
    return parts


def fingerprint(part: Part, shape: Floats) -> tuple[tuple, Floats]:
    """What tells two parts apart: their weights, modifiers and shape keys; and their points."""
    obj, vertices = part.obj, part.obj.data.vertices
    sampled = (vertices[i] for i in range(0, len(vertices), len(vertices) // SAMPLED_WEIGHTS + 1))
    keys = obj.data.shape_keys.key_blocks if obj.data.shape_keys else ()
    settings = (
        (part.carrier, len(vertices), *obj.vertex_groups.keys()),
        tuple((m.type, m.show_viewport, getattr(m, "levels", 0)) for m in obj.modifiers),
        tuple(round(key.value, 3) for key in keys),
        tuple((group.group, round(group.weight, 3)) for vertex in sampled for group in vertex.groups),
    )
    return settings, _points(obj.data, part, shape)


def read_skin(
    armature: bpy.types.Object, parts: list[Part], names: tuple[str, ...], shape: Floats
) -> Skin | None:
    """The skin in the armature's space transformed by `shape` (3, 3), with bones as indices of `names`."""
    index = {name: bone for bone, name in enumerate(names)}
    deforming = {name: bone for name, bone in index.items() if armature.data.bones[name].use_deform}
    has_bound_part = any(not part.carrier for part in parts)
    pieces = []
    for part in parts:
        with resting_mesh(armature, part.obj) as mesh:
            points = _points(mesh, part, shape)
            if part.carrier:
                bones = np.full((len(points), INFLUENCES), index[part.carrier])
                weights = np.tile(np.eye(INFLUENCES)[0], (len(points), 1))
            else:
                groups = np.array([*(deforming.get(group.name, -1) for group in part.obj.vertex_groups), -1])
                bones, weights = _influences(mesh, groups)
        moved = weights[:, 0] > 0
        is_prop = np.full(moved.sum(), bool(part.carrier) and has_bound_part)
        pieces.append((points[moved], bones[moved], weights[moved], is_prop))
    if not sum(len(piece[0]) for piece in pieces):
        return None
    return Skin(*map(np.concatenate, zip(*pieces, strict=True)))


def _step(mesh: bpy.types.Mesh) -> int:
    return len(mesh.vertices) // MAX_POINTS + 1


def _points(mesh: bpy.types.Mesh, part: Part, shape: Floats) -> Floats:
    return transformed(vertices_of(mesh)[:: _step(mesh)], shape @ part.matrix[:3])


def _influences(mesh: bpy.types.Mesh, group_bones: Ints) -> tuple[Ints, Floats]:
    """The strongest bones of each point, and their weights. Blender has no bulk call for these."""
    vertices = mesh.vertices[:][:: _step(mesh)]
    rows = [(row, g.group, g.weight) for row, vertex in enumerate(vertices) for g in vertex.groups]
    row, group, weight = np.array(rows, float).reshape(-1, 3).T
    bone = group_bones[np.minimum(group.astype(int), len(group_bones) - 1)]
    order = np.lexsort((-weight, row))
    order = order[(bone[order] >= 0) & (weight[order] > 0)]
    row, bone, weight = row[order].astype(int), bone[order], weight[order]
    rank = np.arange(len(row)) - np.searchsorted(row, row)
    strong = rank < INFLUENCES
    bones, weights = np.zeros((len(vertices), INFLUENCES), int), np.zeros((len(vertices), INFLUENCES))
    bones[row[strong], rank[strong]], weights[row[strong], rank[strong]] = bone[strong], weight[strong]
    weights /= np.maximum(weights.sum(1, keepdims=True), 1e-12)
    return np.where(weights > 0, bones, bones[:, :1]), weights


@contextmanager
def resting_mesh(armature: bpy.types.Object, obj: bpy.types.Object) -> Iterator[bpy.types.Mesh]:
    """A mesh with its modifiers and shape keys applied, since a mirror or a subdivision moves the soles."""
    keys = obj.data.shape_keys.key_blocks if obj.data.shape_keys else ()
    is_modified = any(each.type != "ARMATURE" and each.show_viewport for each in obj.modifiers)
    if not is_modified and not any(key.value for key in keys[1:]):
        yield obj.data
        return
    position, armature.data.pose_position = armature.data.pose_position, "REST"
    try:
        yield obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    finally:
        armature.data.pose_position = position
