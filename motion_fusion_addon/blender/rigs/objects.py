"""The objects that make up a character, and where they are."""

from collections import defaultdict

import bpy
from mathutils import Matrix

from ..markers import OURS


def rig_objects(*armatures: bpy.types.Object) -> list[bpy.types.Object]:
    """Armatures, the meshes that they deform, and all that hangs from either but our markers.

    One call looks through the whole file, so for a crowd pass them all at once.
    """
    followers = defaultdict(list)
    for obj in bpy.data.objects:
        if parent := obj.parent:
            followers[parent].append(obj)
        if obj.type == "MESH":
            for modifier in obj.modifiers:
                if modifier.type == "ARMATURE":
                    followers[modifier.object].append(obj)
    found, newest = set(armatures), set(armatures)
    while newest:
        newest = {obj for leader in newest for obj in followers[leader] if OURS not in obj} - found
        found |= newest
    return [*armatures, *sorted(found.difference(armatures), key=lambda obj: obj.name)]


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


def rest_matrix(obj: bpy.types.Object, armature: bpy.types.Object) -> tuple[Matrix, str]:
    """An object's matrix in an armature's space with the bones at rest, and the bone it hangs from."""
    if obj == armature:
        return Matrix(), ""
    if obj.parent is None or obj.constraints:
        return world_matrix(armature).inverted_safe() @ world_matrix(obj), ""
    above, bone_name = rest_matrix(obj.parent, armature)
    if obj.parent == armature and obj.parent_type == "BONE" and obj.parent_bone in armature.data.bones:
        bone = armature.data.bones[bone_name := obj.parent_bone]
        if not bone.use_relative_parent:
            above = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    return above @ obj.matrix_parent_inverse @ obj.matrix_basis, bone_name


def move_rig(armature: bpy.types.Object, change: Matrix) -> None:
    """Apply a world transform to an armature, and to those of its meshes that would stay behind."""
    objects = rig_objects(armature)
    for obj in (obj for obj in objects if obj.parent not in objects):
        parent = world_matrix(obj) @ obj.matrix_basis.inverted_safe()
        obj.matrix_basis = parent.inverted_safe() @ change @ world_matrix(obj)
