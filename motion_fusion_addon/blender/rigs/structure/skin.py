"""Read the skin of a rig: all that it wears and that renders, at rest, with the bones that move it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from ....core.math.arrays import Floats
from ....core.retargeting.armature import Skin
from ...scene.changes import change
from ...scene.meshes import transformed, vertices_of
from .binding import Binding
from .following import all_leaders_of, deformers_of
from .objects import deforms, rest_matrix, rig_objects

MAX_POINTS = 40_000  # of each mesh; a denser one is thinned evenly
SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")


@dataclass(frozen=True, eq=False)
class Part:
    """An object with a surface that a rig's bones move.

    Attributes:
        matrix: (4, 4), in the armature's space at rest. None if only Blender can work that out.
        carrier: The bone that it is fixed to, if nothing deforms it.
        is_skinned: Whether its own vertex groups say all about which bones move it.
    """

    obj: bpy.types.Object
    armature: bpy.types.Object
    matrix: Floats | None
    carrier: str
    is_skinned: bool


def parts_of(armature: bpy.types.Object, objects: list[bpy.types.Object] | None = None) -> list[Part]:
    """What is rendered and what the bones move, of its `rig_objects`. The scene is not evaluated."""
    parts, objects, binding = [], objects or rig_objects(armature), Binding(armature)
    for obj in filter(_has_surface, objects):
        kinds = {modifier.type for modifier, deformer in deformers_of(obj) if deformer in objects}
        is_skinned = deforms(armature, obj) and not kinds & {"MESH_DEFORM", "SURFACE_DEFORM"}
        is_deformed = bool(kinds) or (obj.parent_type == "ARMATURE" and obj.parent in objects)
        if is_deformed or (bone := binding.carrier(obj)) >= 0:
            matrix, carrier = (
                rest_matrix(obj, armature),
                "" if is_deformed else armature.data.bones[bone].name,
            )
            is_skinned &= obj.type == "MESH"
            parts.append(Part(obj, armature, matrix and np.array(matrix), carrier, is_skinned))
    return parts


def read_skin(armature: bpy.types.Object, parts: list[Part], shape: Floats) -> Skin | None:
    """The skin in the armature's space transformed by `shape` (3, 3), with indices of its `data.bones`."""
    pieces, rigid, binding = [], [], Binding(armature)
    with at_rest(parts):
        for part in parts:
            with resting_mesh(part) as mesh:
                points = transformed(vertices_of(mesh)[:: step_of(mesh)], shape @ resting_matrix(part)[:3])
                weights = binding.weights(part.obj, mesh, step_of(mesh))
            moved = weights.values[:, 0] > 0
            pieces.append((points[moved], weights.bones[moved], weights.values[moved]))
            rigid.append(np.full(moved.sum(), not part.is_skinned and len(weights.used) == 1))
    if not sum(map(len, rigid)):
        return None
    points, bones, values = map(np.concatenate, zip(*pieces, strict=True))
    is_rigid = np.concatenate(rigid)
    return Skin(points, bones, values, is_rigid & ~is_rigid.all())


def shape_keys_of(obj: bpy.types.Object) -> list[bpy.types.ShapeKey]:
    """An object's shape keys, the basis first."""
    keys = getattr(obj.data, "shape_keys", None)
    return list(keys.key_blocks) if keys else []


def is_modified(obj: bpy.types.Object) -> bool:
    """Whether an object's surface at rest may be another than its mesh, shape keys aside."""
    return obj.type != "MESH" or any(each.type != "ARMATURE" and each.show_viewport for each in obj.modifiers)


@contextmanager
def at_rest(parts: list[Part]) -> Iterator[None]:
    """Show the rig of some parts in its rest pose, if any has to be evaluated to be read."""
    with ExitStack() as undo:
        for part in filter(_needs_evaluating, parts):
            change(part.armature.data, undo, pose_position="REST")
            for obj in all_leaders_of(part.obj, part.armature):
                change(obj, undo, hide_viewport=False)
        yield


@contextmanager
def resting_mesh(part: Part) -> Iterator[bpy.types.Mesh]:
    """Under `at_rest`, a part with its modifiers and shape keys applied: a mirror moves the soles."""
    if not _needs_evaluating(part):
        yield part.obj.data
        return
    graph = bpy.context.evaluated_depsgraph_get()
    evaluated = part.obj.evaluated_get(graph)
    try:
        yield evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=graph)
    finally:
        evaluated.to_mesh_clear()


def resting_matrix(part: Part) -> Floats:
    """Under `at_rest`, a part's matrix in the armature's space."""
    if part.matrix is not None:
        return part.matrix
    graph = bpy.context.evaluated_depsgraph_get()
    rig, own = (obj.evaluated_get(graph).matrix_world for obj in (part.armature, part.obj))
    return np.array(rig.inverted_safe() @ own)


def _needs_evaluating(part: Part) -> bool:
    obj = part.obj
    is_plain = part.matrix is not None and (part.is_skinned or bool(part.carrier))
    return not is_plain or is_modified(obj) or any(key.value for key in shape_keys_of(obj)[1:])


def _has_surface(obj: bpy.types.Object) -> bool:
    if obj.type not in SURFACES or obj.hide_render:
        return False
    if obj.type == "CURVE":
        return bool(obj.data.bevel_depth or obj.data.extrude or obj.data.bevel_object)
    return obj.type != "MESH" or len(obj.data.vertices) > 0


def step_of(mesh: bpy.types.Mesh) -> int:
    """The stride at which a mesh's vertices are read."""
    return len(mesh.vertices) // MAX_POINTS + 1
