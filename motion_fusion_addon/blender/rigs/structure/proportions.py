"""Proportions that the user has made by scaling bones in Pose Mode. They count as part of the rest pose."""

from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix

from ....core.math.arrays import Floats
from ....core.retargeting.armature import Armature
from ....core.retargeting.humanoid import Humanoid
from ..keying import stack
from ..keying.actions import fcurves_of
from . import rigify
from .bones import active_constraints, bone_matrices, bone_values
from .stretch import resting_copy

SAME_SCALE = 1e-3  # scales this near to each other differ by a file's rounding
SMALLEST_SCALE = 0.01  # a bone that is scaled further down is hidden, not shaped


@dataclass(frozen=True, eq=False)
class Proportions:
    """The scale of a rig's bones, in the order of `data.bones`.

    Attributes:
        given: The scale of each scaled bone, by name, as the user set it.
        scales: (bones, 3), as they are to be keyed.
        moves: (bones, 4, 4), what those do to each bone at rest, in the humanoid's space.
        evened: The bones whose uneven scale would shear the joints below them as they turn. Each has
            the scale along its length on all three axes.
    """

    given: dict[str, tuple[float, ...]]
    scales: Floats
    moves: Floats
    evened: tuple[str, ...]


def read_proportions(
    obj: bpy.types.Object, armature: Armature, humanoid: Humanoid, shape: Floats
) -> Proportions | None:
    """What its bones' scale makes of a rig that was fitted without it. None if no bone is scaled."""
    if not (given := lasting_scales(obj)):
        return None
    scales = np.array([given.get(name, (1.0, 1.0, 1.0)) for name in armature.names])
    bones = humanoid.mapping.bones
    joints = humanoid.armature.indices_in(armature)[bones[bones >= 0]]
    shearing = _passes_on_shear(obj, armature, armature.below[:, joints].any(1))
    evened = np.flatnonzero(shearing & (np.ptp(scales, axis=1) > SAME_SCALE))
    scales[evened] = scales[evened, 1:2]
    space = np.eye(4)
    space[:3, :3] = shape
    moves = _evaluated_moves(obj, scales) if next(active_constraints(obj), None) else _moves(obj, scales)
    return Proportions(
        given, scales, space @ moves @ np.linalg.inv(space), tuple(armature.names[b] for b in evened)
    )


def lasting_scales(obj: bpy.types.Object) -> dict[str, tuple[float, ...]]:
    """The scale of each scaled bone. One that changes over time, or that polish adds, is animation."""
    bones = obj.pose.bones
    scales = bone_values(bones, "scale", 3)
    scaled = np.flatnonzero((np.abs(scales - 1) > SAME_SCALE).any(1)).tolist()
    if scaled and rigify.is_generated(obj):
        # The scale of an IK control keeps a limb's length, and that of a master curls a finger.
        scaled = [at for at in scaled if not (bones[at].ik_stretch or rigify.MASTER in bones[at].name)]
    if not scaled:
        return {}
    base, others = _playing_curves(obj)
    found = {}
    for bone, scale in ((bones[at], scales[at]) for at in scaled):
        path = bone.path_from_id("scale")
        for axis in range(3):
            keys = [key.co.y for key in base[path, axis].keyframe_points] if (path, axis) in base else []
            if keys and np.ptp(keys) > SAME_SCALE:
                scale[axis] = 1
            elif path in others:
                scale[axis] = keys[0] if keys else 1
        if scale.min() > SMALLEST_SCALE and np.abs(scale - 1).max() > SAME_SCALE:
            found[bone.name] = tuple(scale.tolist())
    return found


def _playing_curves(obj: bpy.types.Object) -> tuple[dict[tuple[str, int], bpy.types.FCurve], set[str]]:
    """The curves of the fused or else the first action that plays, and the paths that the others key."""
    if (data := obj.animation_data) is None:
        return {}, set()
    tracks = [track for track in data.nla_tracks if data.use_nla and not track.mute]
    actions = [data.action, *(strip.action for track in tracks for strip in track.strips if not strip.mute)]
    actions = sorted(filter(None, actions), key=lambda action: action != stack.fused_action(obj))
    base = {
        (curve.data_path, curve.array_index): curve for action in actions[:1] for curve in fcurves_of(action)
    }
    return base, {curve.data_path for action in actions[1:] for curve in fcurves_of(action)}


def _passes_on_shear(obj: bpy.types.Object, armature: Armature, leads_to_joint: np.ndarray) -> np.ndarray:
    """(bones,), those whose scale a turning bone below them would inherit along the wrong axes."""
    shearing = np.zeros(len(armature) + 1, bool)
    for bone in np.flatnonzero(leads_to_joint)[::-1].tolist():
        mode = obj.data.bones[bone].inherit_scale
        shearing[armature.parents[bone]] |= mode in ("FULL", "FIX_SHEAR") or (
            mode == "ALIGNED" and shearing[bone]
        )
    return shearing[:-1]


def _moves(obj: bpy.types.Object, scales: Floats) -> Floats:
    posed: dict[str, Matrix] = {}
    for bone, scale in zip(obj.data.bones, scales, strict=True):
        parent = bone.parent
        above = (
            {"parent_matrix": posed[parent.name], "parent_matrix_local": parent.matrix_local}
            if parent
            else {}
        )
        posed[bone.name] = bone.convert_local_to_pose(
            Matrix.Diagonal((*scale, 1)), bone.matrix_local, **above
        )
    return np.array(list(posed.values())) @ np.linalg.inv(bone_matrices(obj.data.bones, "matrix_local"))


def _evaluated_moves(obj: bpy.types.Object, scales: Floats) -> Floats:
    """Constraints hand a control's scale on to the body, so Blender has to pose a copy."""
    order, poses = [obj.pose.bones.find(bone.name) for bone in obj.data.bones], []
    with resting_copy(obj) as (copy, layer):
        for values in (np.ones_like(scales), scales):
            for at, scale in zip(order, values, strict=True):
                copy.pose.bones[at].scale = scale
            layer.update()
            poses.append(bone_matrices(copy.evaluated_get(layer.depsgraph).pose.bones, "matrix")[order])
    return poses[1] @ np.linalg.pinv(poses[0])
