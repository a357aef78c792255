"""Read the user's own animation of a rig, for a Fuse that continues from it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Quaternion

from ....core.clips.planting import with_ankles_at
from ....core.retargeting.applying.handover import ActedPose
from ....core.retargeting.applying.retarget import BonePose
from ....core.retargeting.mapping.stumps import at_own_joints
from ....core.retargeting.reading import motion_of
from ....core.skeleton.joints import ANKLES
from ....core.skeleton.motion import Motion
from ...scene.changes import change
from ...scene.scenes import playhead_kept
from ...scene.units import frame_rate
from ..rig import Rig, read_rig
from ..sampling import joint_columns, sample_poses
from . import stack
from .actions import Channel, assign, constant_channels, slot_of
from .displaced import displaced_state, own_action, own_playback, restore_pose
from .underlay import own_components, underlay_strips
from .values import values_kept

LEAD_IN_FRAMES = 5
_POSING_PATHS = ("pose.", "location", "rotation_", "scale", "delta_", "constraints", '["')


@dataclass(frozen=True, eq=False)
class Handover:
    """A rig on the last frame of the user's own animation.

    Attributes:
        rig: Placed as the object is on that frame, and with its switches as they stand.
        frozen: One key, a frame later, for each thing that their animation poses the rig by.
        pose: What the fused keys are eased from.
    """

    rig: Rig
    frozen: list[Channel]
    pose: ActedPose


def acted_pose(obj: bpy.types.Object, frame: int, count: int = LEAD_IN_FRAMES) -> Motion:
    """The user's own animation of a rig on the `count` frames that end with `frame`, in world metres.

    That is all that played before any Fuse; fused motion and polish are left out. The rig has to be in
    the context's scene, which is left as it was.
    """
    with _own_animation(obj, frame):
        return _played(read_rig(obj), range(frame - count + 1, frame + 1))


def read_handover(obj: bpy.types.Object, frame: int) -> Handover:
    """What keys that take over from the user's animation after `frame` have to allow for."""
    with _own_animation(obj, frame) as before:
        rig = read_rig(obj)
        _ = rig.controls  # which are read once, on first use
        posing = {each for each in own_components(obj, before) if each[0].startswith(_POSING_PATHS)}
        frozen, names = constant_channels(obj, posing, frame + 1), rig.armature.names
        channels = {bone: _channels_of(obj.pose.bones[name]) for bone, name in enumerate(names)}
        animated = {names.index(channel.bone) for channel in frozen if channel.bone}
        return Handover(rig, frozen, ActedPose(_played(rig, [frame]), channels, animated))


def _played(rig: Rig, frames: Sequence[int]) -> Motion:
    """What a rig plays, with its ankles in their true places even where a leg is stretched or shifted."""
    humanoid, (poses,) = rig.humanoid, sample_poses([rig.obj], frames)
    poses = poses[:, joint_columns(rig)]
    ankles = at_own_joints(humanoid.armature, humanoid.mapping.bones, poses)[:, ANKLES][..., :3, 3]
    return with_ankles_at(motion_of(humanoid, poses, frame_rate(bpy.context.scene), rig.body), ankles)


def _channels_of(bone: bpy.types.PoseBone) -> BonePose:
    if bone.rotation_mode == "QUATERNION":
        turn = bone.rotation_quaternion.normalized()
    elif bone.rotation_mode == "AXIS_ANGLE":
        turn = Quaternion(bone.rotation_axis_angle[1:], bone.rotation_axis_angle[0])
    else:
        turn = bone.rotation_euler.to_quaternion()
    return BonePose(*(np.array([values[:]]) for values in (turn, bone.location, bone.scale)))


@contextmanager
def _own_animation(obj: bpy.types.Object, frame: int) -> Iterator[dict]:
    """Show a frame with nothing of ours playing on a rig, and give the state that a Fuse displaces."""
    scene, data = bpy.context.scene, obj.animation_data
    with ExitStack() as undo:
        undo.callback(bpy.context.view_layer.update)
        if data:
            change(data, undo, use_tweak_mode=False)
        before, playing = displaced_state(obj), stack.player(obj)
        undo.enter_context(values_kept(obj, {path for path, _ in own_components(obj, before)}))
        undo.enter_context(playhead_kept(scene))
        change(obj, undo, hide_viewport=False)
        if playing:
            restore_pose(obj, before, playing.action)
        if data:
            for strip in (*underlay_strips(obj), *([] if playing in (None, data) else [playing])):
                stack.mute_strip(obj, strip, undo)
            undo.callback(assign, data, data.action, slot_of(data))
            assign(data, *own_action(before))
            change(data, undo, **own_playback(before))
        scene.frame_set(frame)
        yield before
