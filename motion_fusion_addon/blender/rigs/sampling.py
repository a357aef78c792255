"""Read what rigs do, as Blender evaluates it: keys, constraints, drivers and NLA together."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.execution.reading import motion_of
from ...core.motion.clip import Motion
from ..units import frame_rate, metres_per_unit
from . import stack
from .actions import assign, slot_of
from .bones import bone_matrices
from .objects import rig_objects
from .rig import Rig, read_rig


def sample_poses(objects: Sequence[bpy.types.Object], frames: Sequence[float]) -> list[Floats]:
    """For each armature, (frames, bones, 4, 4): its `data.bones` in the world, in metres."""
    scene = bpy.context.scene
    poses = [np.empty((len(frames), len(obj.data.bones), 4, 4), np.float32) for obj in objects]
    with _evaluated(objects):
        for row, frame in enumerate(frames):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            for obj, pose in zip(objects, poses, strict=True):
                pose[row] = np.array(obj.matrix_world) @ bone_matrices(obj.pose.bones, "matrix")
    for pose in poses:
        pose[..., :3, :] *= metres_per_unit(scene)
    orders = ([obj.pose.bones.find(name) for name in obj.data.bones.keys()] for obj in objects)  # noqa: SIM118
    return [pose[:, order] for pose, order in zip(poses, orders, strict=True)]


def joint_columns(rig: Rig) -> list[int]:
    """For each canonical joint, its bone's index in `data.bones`; any bone where it has none."""
    return [
        rig.armature.names.index(rig.humanoid.armature.names[bone]) for bone in rig.humanoid.mapping.bones
    ]


def read_action(
    obj: bpy.types.Object, action: bpy.types.Action | None = None, frames: Sequence[float] | None = None
) -> Motion:
    """A rig's motion in world metres, at the scene's frame rate.

    With an action, that alone, over its own range; else all that the rig does over the scene's.
    """
    scene, rig = bpy.context.scene, read_rig(obj)
    if frames is None:
        start, end = action.frame_range if action else (scene.frame_start, scene.frame_end)
        frames = range(round(start), round(end) + 1)
    with _playing(obj, action) if action else ExitStack():
        (poses,) = sample_poses([obj], frames)
    motion = motion_of(rig.humanoid, poses[:, joint_columns(rig)], frame_rate(scene))
    return Motion(rig.body, motion.fps, motion.root, motion.rotations)


@contextmanager
def _evaluated(objects: Sequence[bpy.types.Object]) -> Iterator[None]:
    """Pose the armatures even if hidden or at rest, spare their skins, and return to the current frame."""
    scene = bpy.context.scene
    with ExitStack() as undo:
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        for obj in objects:
            stack.change(obj, undo, hide_viewport=False)
            stack.change(obj.data, undo, pose_position="POSE")
            for part in rig_objects(obj)[1:]:
                if part.type == "MESH":
                    stack.change(part, undo, hide_viewport=True)
        yield


@contextmanager
def _playing(obj: bpy.types.Object, action: bpy.types.Action) -> Iterator[None]:
    """Play one action alone from the rest pose, and then put everything back."""
    with ExitStack() as undo:
        for owner in (obj, *obj.pose.bones):
            undo.callback(setattr, owner, "matrix_basis", owner.matrix_basis.copy())
        for bone in obj.pose.bones:
            bone.matrix_basis.identity()
        if obj.animation_data is None:
            obj.animation_data_create()
            undo.callback(obj.animation_data_clear)
        data = obj.animation_data
        stack.change(data, undo, use_tweak_mode=False, use_nla=False, **stack.PLAIN_PLAYBACK)
        undo.callback(assign, data, data.action, slot_of(data))
        assign(data, action)
        yield
