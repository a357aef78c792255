"""Read the user's own animation of a rig, for a Fuse that continues from it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy

from ....core.retargeting.reading import motion_of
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
    """

    rig: Rig
    frozen: list[Channel]


def acted_pose(obj: bpy.types.Object, frame: int, count: int = LEAD_IN_FRAMES) -> Motion:
    """The user's own animation of a rig on the `count` frames that end with `frame`, in world metres.

    That is all that played before any Fuse; fused motion and polish are left out. The rig has to be in
    the context's scene, which is left as it was.
    """
    with _own_animation(obj, frame):
        rig = read_rig(obj)
        (poses,) = sample_poses([obj], range(frame - count + 1, frame + 1))
    return motion_of(rig.humanoid, poses[:, joint_columns(rig)], frame_rate(bpy.context.scene), rig.body)


def read_handover(obj: bpy.types.Object, frame: int) -> Handover:
    """What keys that take over from the user's animation after `frame` have to allow for."""
    with _own_animation(obj, frame) as before:
        rig = read_rig(obj)
        _ = rig.controls  # which are read once, on first use
        posing = {each for each in own_components(obj, before) if each[0].startswith(_POSING_PATHS)}
        return Handover(rig, constant_channels(obj, posing, frame + 1))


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
