"""Read what rigs do, as Blender evaluates it: keys, constraints, drivers and NLA together."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix

from ...core.math.arrays import Floats
from ...core.retargeting.reading import fingers_of, motion_of, read_motion
from ...core.skeleton.motion import Motion
from ..scene.changes import change
from ..scene.scenes import playhead_kept
from ..scene.units import frame_rate, metres_per_unit
from .keying import stack
from .keying.actions import assign, slot_of
from .rig import Rig, read_rig
from .stored import corrections
from .structure import rigify
from .structure.bones import bone_matrices, read_bones
from .structure.objects import rig_objects
from .structure.proportions import lasting_scales
from .structure.skin import parts_of


def sample_poses(objects: Sequence[bpy.types.Object], frames: Sequence[float]) -> list[Floats]:
    """For each armature, (frames, bones, 4, 4): its `data.bones` in the world, in metres.

    Any other object counts as one bone.
    """
    scene = bpy.context.scene
    orders = [
        [obj.pose.bones.find(bone.name) for bone in obj.data.bones] if obj.pose else [0] for obj in objects
    ]
    poses = [np.empty((len(frames), len(order), 4, 4)) for order in orders]
    with evaluated(objects):
        for row, frame in enumerate(frames):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            for obj, order, pose in zip(objects, orders, poses, strict=True):
                bones = bone_matrices(obj.pose.bones, "matrix")[order] if obj.pose else np.eye(4)
                pose[row] = np.array(obj.matrix_world) @ bones
    for pose in poses:
        pose[..., :3, :] *= metres_per_unit(scene)
    return poses


def joint_columns(rig: Rig) -> list[int]:
    """For each canonical joint, its bone's index in `data.bones`; any bone where it has none."""
    return rig.humanoid.armature.indices_in(rig.armature)[rig.humanoid.mapping.bones].tolist()


def present_pose(rig: Rig) -> Motion:
    """One frame in world metres: the pose that a rig is in now."""
    obj, scene = rig.obj, bpy.context.scene
    order = [obj.pose.bones.find(obj.data.bones[column].name) for column in joint_columns(rig)]
    matrices = np.array(obj.matrix_world) @ bone_matrices(obj.pose.bones, "matrix")[order]
    matrices[:, :3] *= metres_per_unit(scene)
    return motion_of(rig.humanoid, matrices[None], frame_rate(scene), rig.body)


def read_action(
    obj: bpy.types.Object, action: bpy.types.Action | None = None, frames: Sequence[float] | None = None
) -> Motion:
    """A rig's motion in world metres, at the scene's frame rate.

    With an action, that alone, over its own range and with its fingers; else all that the body does over
    the scene's.
    """
    scene = bpy.context.scene
    if frames is None:
        start, end = action.frame_range if action else (scene.frame_start, scene.frame_end)
        frames = range(round(start), round(end) + 1)
    # A bare skeleton from a mocap file may rest in any heap, so its motion has to show its shape.
    is_bare = action and not parts_of(obj) and not corrections(obj) and not rigify.is_generated(obj)
    with _playing(obj, action, {} if is_bare else lasting_scales(obj)) if action else ExitStack():
        (poses,) = sample_poses([obj], frames)
        rig = None if is_bare else read_rig(obj)
    if rig is None:
        shape = np.array(obj.matrix_world.to_3x3()) * metres_per_unit(scene)
        return read_motion(read_bones(obj, shape), poses, frame_rate(scene))
    motion = motion_of(rig.humanoid, poses[:, joint_columns(rig)], frame_rate(scene), rig.body)
    return replace(motion, fingers=fingers_of(rig.humanoid, rig.armature, poses)) if action else motion


@contextmanager
def evaluated(objects: Sequence[bpy.types.Object]) -> Iterator[None]:
    """Pose the armatures even if hidden or at rest, spare their skins, and return to the current frame."""
    with playhead_kept(bpy.context.scene), ExitStack() as undo:
        for obj in objects:
            change(obj, undo, hide_viewport=False)
            if obj.pose:
                change(obj.data, undo, pose_position="POSE")
        for part in rig_objects(*objects):
            if part.type == "MESH" and part not in objects:
                change(part, undo, hide_viewport=True)
        yield


@contextmanager
def _playing(
    obj: bpy.types.Object, action: bpy.types.Action, scales: Mapping[str, Sequence[float]]
) -> Iterator[None]:
    """Play one action alone from the rest pose with some bones scaled, and then put everything back."""
    with ExitStack() as undo:
        for owner in (obj, *obj.pose.bones):
            undo.callback(setattr, owner, "matrix_basis", owner.matrix_basis.copy())
        for bone in obj.pose.bones:
            bone.matrix_basis = Matrix.Diagonal((*scales.get(bone.name, (1, 1, 1)), 1))
        if obj.animation_data is None:
            obj.animation_data_create()
            undo.callback(obj.animation_data_clear)
        data = obj.animation_data
        change(data, undo, use_tweak_mode=False, use_nla=False, **stack.PLAIN_PLAYBACK)
        undo.callback(assign, data, data.action, slot_of(data))
        assign(data, action)
        yield
