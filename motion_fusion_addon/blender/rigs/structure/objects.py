"""The objects that make up a character, and where they are."""

from collections import defaultdict
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ...markers import OURS
from ...settings import cast_of
from .following import CARRYING, all_leaders_of, constraint_targets, deformers_of, followers_of

SAME_MATRIX = 2e-5
"""Two objects whose matrices differ by less were moved together, and differ by rounding."""


def rig_objects(*armatures: bpy.types.Object) -> list[bpy.types.Object]:
    """Armatures, and all that follows them but our markers and the other characters of the cast.

    One call looks through the whole file, so for a crowd pass them all at once.
    """
    return _in_order(armatures, followers_of(armatures, _may_be_part))


def objects_of_each(armatures: Sequence[bpy.types.Object]) -> list[list[bpy.types.Object]]:
    """The `rig_objects` of each, from one look through the file."""
    behind = defaultdict(set)
    for obj in rig_objects(*armatures):
        for leader in all_leaders_of(obj):
            behind[leader].add(obj)
    return [_in_order([each], followers_of([each], _may_be_part, behind[each])) for each in armatures]


def _in_order(armatures: Sequence[bpy.types.Object], found: set[bpy.types.Object]) -> list[bpy.types.Object]:
    return [*armatures, *sorted(found.difference(armatures), key=lambda obj: obj.name)]


def _may_be_part(obj: bpy.types.Object) -> bool:
    return OURS not in obj and not _is_in_cast(obj)


def deforms(armature: bpy.types.Object, obj: bpy.types.Object) -> bool:
    """Whether an object's vertex groups bind it to an armature."""
    by_modifier = any(m.type == "ARMATURE" and m.object == armature for m in obj.modifiers)
    return by_modifier or (obj.parent == armature and obj.parent_type == "ARMATURE")


def world_matrix(obj: bpy.types.Object) -> Matrix:
    """An object's present matrix. Updating the scene costs much in a crowd, so it is the last resort."""
    if obj.constraints or (obj.parent and obj.parent_type not in ("OBJECT", "ARMATURE")):
        bpy.context.view_layer.update()
        return obj.matrix_world.copy()
    if obj.parent:
        return world_matrix(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis
    return obj.matrix_basis.copy()


def unconstrained_matrix(obj: bpy.types.Object) -> Matrix:
    """An object's present matrix as its constraints find it."""
    if not obj.constraints:
        return world_matrix(obj)
    above = world_matrix(obj.parent) @ obj.matrix_parent_inverse if obj.parent else Matrix()
    return above @ obj.matrix_basis


def rest_matrix(obj: bpy.types.Object, armature: bpy.types.Object) -> Matrix | None:
    """An object's matrix in an armature's space with the bones at rest, if plain parents decide it."""
    if obj == armature:
        return Matrix()
    if obj.constraints:
        return None
    if obj.parent is None:
        relative = world_matrix(armature).inverted_safe() @ world_matrix(obj)
        return Matrix() if np.allclose(relative, np.eye(4), rtol=0, atol=SAME_MATRIX) else relative
    above = rest_matrix(obj.parent, armature)
    if obj.parent == armature and obj.parent_type == "BONE":
        bone = armature.data.bones.get(obj.parent_bone)
        if bone and not bone.use_relative_parent:
            above = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    elif obj.parent_type not in ("OBJECT", "ARMATURE"):
        return None
    return above and above @ obj.matrix_parent_inverse @ obj.matrix_basis


def move_rig(armature: bpy.types.Object, change: Matrix) -> None:
    """Apply a world transform to an armature, and to what it wears that would stay behind."""
    objects = rig_objects(armature)
    changes = {obj: _change_left(obj, objects, change) for obj in objects[1:] if obj.parent not in objects}
    moves = [(obj, left, unconstrained_matrix(obj)) for obj, left in changes.items() if left]
    for obj, left, world in [(armature, change, world_matrix(armature)), *moves]:
        parent = world @ obj.matrix_basis.inverted_safe()
        obj.matrix_basis = parent.inverted_safe() @ left @ world


def _change_left(obj: bpy.types.Object, objects: list[bpy.types.Object], change: Matrix) -> Matrix | None:
    """The part of a rig's move that a follower does not make by itself."""
    kinds = {each.type for each, (target, _) in constraint_targets(obj, CARRYING) if target in objects}
    kinds |= {modifier.type for modifier, deformer in deformers_of(obj) if deformer in objects}
    if kinds & {"CHILD_OF", "COPY_TRANSFORMS", "FOLLOW_PATH"} or kinds == {"HOOK"}:
        return None
    return change.to_3x3().to_4x4() if "COPY_LOCATION" in kinds else change


def _is_in_cast(obj: bpy.types.Object) -> bool:
    return obj.type == "ARMATURE" and any(member.armature == obj for member in cast_of(bpy.context.scene))
