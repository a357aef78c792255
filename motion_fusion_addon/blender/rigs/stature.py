"""A character's height as something to read and to set, for the sidebar's field."""

import bpy
from mathutils import Matrix, Vector

from ...core import caches
from ..scene.units import metres_per_unit
from .rig import read_rig, standing_place
from .stored import corrections
from .structure.bones import bone_matrices
from .structure.objects import move_rig
from .structure.proportions import lasting_scales

_heights = caches.shared("heights", size=256)
"""By armature and rest pose: the height in scene units at a scale of 1."""


def is_measured(obj: bpy.types.Object) -> bool:
    """Whether `height_of` is known. Measuring changes the scene for a moment, which no panel may do."""
    return _heights.get(_key(obj)) is not None


def height_of(obj: bpy.types.Object) -> float:
    """In scene units."""

    def measured() -> float:
        rig = read_rig(obj)
        return rig.body.height / metres_per_unit(bpy.context.scene) / _scale(Matrix(rig.matrix))

    return _heights.recall(_key(obj), measured) * _scale(obj.matrix_world)


def set_height(obj: bpy.types.Object, height: float) -> None:
    """Scale an armature about the floor under it, to a height in scene units."""
    rig, unit = read_rig(obj), metres_per_unit(bpy.context.scene)
    stands = Matrix.Translation(Vector(standing_place(obj)[0]) / unit)
    move_rig(obj, stands @ Matrix.Scale(height * unit / rig.body.height, 4) @ stands.inverted())
    _heights.drop(_key(obj))
    bpy.context.view_layer.update()
    height_of(obj)


def _scale(matrix: Matrix) -> float:
    return abs(matrix.determinant()) ** (1 / 3)


def _key(obj: bpy.types.Object) -> tuple:
    rest = hash(bone_matrices(obj.data.bones, "matrix_local").tobytes())
    return (
        obj.session_uid,
        rest,
        *(lasting_scales(obj) if obj.pose else {}).items(),
        *corrections(obj).items(),
    )
