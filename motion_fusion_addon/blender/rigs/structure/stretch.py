"""Keep stretchy IK limbs at their length.

Blender's IK uses a limb's stretch even where the target is within reach, so a Rigify leg shrinks by
2% at a knee bend of 60 degrees. Scaling the control at the top of the limb undoes that. How much it
takes depends on the solver's own steps, so it is measured on a copy of the rig.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np
from mathutils import Matrix

from ....core.math.arrays import Floats
from ....core.skeleton.limbs import span

BENDS = np.radians([0, 8, 16, 25, 40, 60, 85, 110, 140])
ROUNDS = 3


def keeping_length(obj: bpy.types.Object, chains: Sequence[tuple[str, str]]) -> dict[str, Floats]:
    """For the top control of each (top, end) pair, (2, n): bends, and the scale to give it at each."""
    chains = [
        (top, end) for top, end in chains if obj.pose.bones[top].ik_stretch and obj.data.bones[top].children
    ]
    sizes = np.ones((len(chains), len(BENDS)))
    with resting_copy(obj) as (copy, layer):
        copy.parent, copy.matrix_basis = None, Matrix()  # where it stands would show in the last digits
        for column, bend in enumerate(BENDS):
            for top, end in chains:
                _bend(copy.pose.bones[top], copy.pose.bones[end], bend)
            for _ in range(ROUNDS):
                for (top, _), size in zip(chains, sizes[:, column], strict=True):
                    copy.pose.bones[top].scale = (size,) * 3
                layer.update()
                posed = copy.evaluated_get(layer.depsgraph).pose.bones
                sizes[:, column] /= [_stretch(posed[top]) for top, _ in chains]
    return {top: np.array([BENDS, row]) for (top, _), row in zip(chains, sizes, strict=True)}


def _bend(top: bpy.types.PoseBone, end: bpy.types.PoseBone, bend: float) -> None:
    """Slide the end control along the limb's line, to where the limb has to bend that far."""
    lower = top.bone.children[0]
    line = lower.tail_local - top.bone.head_local
    shift = line.normalized() * float(span(top.bone.length, lower.length, bend)) - line
    axes = end.bone if end.bone.use_local_location else end.bone.parent
    end.location = shift @ axes.matrix_local.to_3x3() if axes else shift


def _stretch(top: bpy.types.PoseBone) -> float:
    lower = top.children[0]
    return ((top.tail - top.head).length + (lower.tail - lower.head).length) / (
        top.bone.length + lower.bone.length
    )


@contextmanager
def resting_copy(obj: bpy.types.Object) -> Iterator[tuple[bpy.types.Object, bpy.types.ViewLayer]]:
    """A copy of a rig with no animation and no pose, in a scene of its own."""
    scene, copy = bpy.data.scenes.new("IK test"), obj.copy()
    position, obj.data.pose_position = obj.data.pose_position, "POSE"
    try:
        scene.collection.objects.link(copy)
        copy.animation_data_clear()
        copy.hide_viewport = False
        for bone in copy.pose.bones:
            bone.matrix_basis.identity()
        yield copy, scene.view_layers[0]
    finally:
        obj.data.pose_position = position
        bpy.data.batch_remove([copy, scene])
