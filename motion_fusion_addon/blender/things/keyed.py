"""Which props and leaves have keys from a Fuse, who moved them, and where they lay before."""

import bpy
import numpy as np
from mathutils import Matrix

from ..rigs.keying import stack
from ..rigs.keying.ownership import MARK
from ..settings import cast_of

MOVED_BY = "moved_by"
"""In the mark of a thing's fused action: the ids of the characters who move it, the first one first."""


def movers_of(obj: bpy.types.Object) -> list[int]:
    """Those ids; none if no Fuse has moved the object."""
    action = stack.fused_action(obj) if obj.animation_data else None
    return list(action[MARK].get(MOVED_BY, ())) if action else []


def keyed_things(scene: bpy.types.Scene, *, locked: bool | None = None) -> list[bpy.types.Object]:
    """Those that a locked character has moved keep their keys. `locked` chooses them, or the others."""
    held = {member.uid for member in cast_of(scene) if member.locked}
    keyed = ((obj, movers_of(obj)) for obj in scene.objects if obj.animation_data)
    return [obj for obj, movers in keyed if movers and locked in (None, not held.isdisjoint(movers))]


def rest_basis(obj: bpy.types.Object) -> Matrix:
    """An object's own transform without what a Fuse has keyed."""
    action = stack.fused_action(obj) if movers_of(obj) else None
    return Matrix(np.reshape(action[MARK]["before"]["place"], (4, 4))) if action else obj.matrix_basis.copy()


def parent_space(obj: bpy.types.Object) -> Matrix:
    """From an object's own transform to the world, at rest."""
    return rest_matrix(obj.parent) @ obj.matrix_parent_inverse if obj.parent else Matrix()


def rest_matrix(obj: bpy.types.Object) -> Matrix:
    """Its place in the world before the shot. It is worked out in one way, with keys and without."""
    follows = any(each.enabled for each in obj.constraints) or (obj.parent and obj.parent_type != "OBJECT")
    return obj.matrix_world.copy() if follows else parent_space(obj) @ rest_basis(obj)
