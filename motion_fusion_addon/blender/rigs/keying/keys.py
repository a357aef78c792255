"""From a solved motion to the fused action of a rig, and back to the rig as it was."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

import bpy

from ....core.digest import content_digest
from ....core.errors import MotionFusionError
from ....core.model.report import Problem
from ....core.retargeting.applying.handover import eased_frames
from ....core.skeleton.edits import cut
from ....core.skeleton.motion import Motion
from ..checking import KeyedMotion, check_playback
from ..rig import Rig
from . import stack, takes
from .acting import read_handover
from .actions import Channel, Contents, fcurves_of
from .channels import channels_of
from .displaced import animation_in, bones_keyed_by, keep_scales, restore_action, restore_bones, restore_pose
from .ownership import MARK, can_stay, drop_empty_record, record, role_of
from .replacing import replacing
from .uncut import contents_cut_from
from .underlay import underlay_strips


@dataclass(frozen=True, eq=False)
class Keys:
    """What a rig's fused action is to hold.

    Attributes:
        shot_start: The scene frame from which a problem's frame counts.
        source: A digest of all that the channels are made from.
        channels: None if the rig plays these very keys already.
        from_frame: The last frame of the user's own animation, if the keys continue from that.
    """

    rig: Rig
    motion: Motion
    first_frame: int
    shot_start: int
    source: str
    channels: list[Channel] | Contents | None = None
    from_frame: int | None = None


def prepare_keys(
    rig: Rig,
    motion: Motion,
    first_frame: int,
    tolerance: float = 0.0,
    *,
    from_frame: int | None = None,
    uncut: Motion | None = None,
) -> Keys:
    """Work out a rig's keys for a motion in world metres. Nothing in the scene changes.

    Args:
        first_frame: The scene frame of the motion's first pose.
        tolerance: In metres. Above 0, curves are fitted, and no joint strays further than that.
        from_frame: Up to and including this frame the user's own animation plays, and the motion's poses
            are not keyed. After it, the bones of the body ease from their pose into the motion, and whatever
            else their animation poses the rig by stands still.
        uncut: A longer motion that begins with this one. Unless they are fitted or continue the user's, the
            keys are cut from its curves, which are kept for the next call.
    """
    stack.check_editable(rig.obj)
    frozen: list[Channel] = []
    acted, shot_start = None, first_frame
    if from_frame is not None:
        motion, first_frame = _after(rig, motion, first_frame, from_frame), from_frame + 1
        handover = read_handover(rig.obj, from_frame)
        rig, frozen, acted = handover.rig, handover.frozen, handover.pose
    humanoid, modes = rig.humanoid, [bone.rotation_mode for bone in rig.obj.pose.bones]
    shape = (humanoid.alignment, humanoid.joints, rig.controls, rig.placement, rig.scale, modes)
    target, uncut = content_digest((shape, first_frame, tolerance)), None if tolerance or acted else uncut
    source = content_digest((target, uncut or motion, len(motion)))
    keys = Keys(rig, motion, first_frame, shot_start, source, None, from_frame)
    old = stack.fused_action(rig.obj)
    # Keys that continue are always written, since what is laid under them depends on the user's.
    is_same = (
        old and from_frame is None and "from_frame" not in old[MARK] and old[MARK].get("source") == source
    )
    if old and is_same and can_stay(old):
        return keys
    if uncut:
        frames = range(first_frame, first_frame + len(motion))
        return replace(keys, channels=contents_cut_from(rig, target, uncut, frames))
    channels = channels_of(rig, motion, first_frame, tolerance, acted)
    keyed = {(channel.bone, channel.prop) for channel in channels}
    channels += [channel for channel in frozen if (channel.bone, channel.prop) not in keyed]
    return replace(keys, channels=_grouped(channels) if frozen else channels)


def write_keys(cast: Sequence[Keys]) -> list[Problem]:
    """Give each rig its fused action: all of them, or on a failure none.

    Returns a problem for each rig whose constraints, parent or NLA keep it from following its keys.
    """
    by_start, released = defaultdict(list), [(keys.rig.obj, _released_eyes(keys)) for keys in cast]
    with replacing(keys.rig.obj for keys in cast) as install:
        for keys in cast:
            # While the user's pose fades out, the rig is meant to differ from the motion.
            eased = 0 if keys.from_frame is None else min(eased_frames(keys.motion.fps), len(keys.motion)) - 1
            start = keys.first_frame + eased
            by_start[start].append(
                KeyedMotion(keys.rig, cut(keys.motion, slice(eased, None)), start, keys.shot_start)
            )
            if keys.channels is not None:
                notes = {} if keys.from_frame is None else {"from_frame": keys.from_frame}
                install(keys.rig.obj, keys.channels, source=keys.source, **notes)
                if keys.rig.proportions and (fused := stack.fused_action(keys.rig.obj)):
                    keep_scales(fused, keys.rig.proportions.given)
        problems = [problem for group in by_start.values() for problem in check_playback(group)]
    for obj, eyes in released:
        if eyes and (fused := stack.fused_action(obj)):
            restore_bones(eyes, fused[MARK]["before"].to_dict())
    return problems


def clear_keys(obj: bpy.types.Object) -> None:
    """Take the fused action off a rig, and put back its own action and pose. Takes and polish stay."""
    action, data = stack.fused_action(obj), obj.animation_data
    if action is None:
        return
    stack.check_editable(obj)
    data.use_tweak_mode = False
    takes.keep_if_edited(obj, takes.next_name([obj], takes.EDITED), ExitStack())
    before, playing, spare = action[MARK]["before"].to_dict(), stack.player(obj), {action}
    record(obj, [track.strips[0].action for track in stack.take_tracks(obj)], ExitStack())
    for strip in (*underlay_strips(obj), *([] if playing == data else [playing])):
        stack.remove_strip(obj, strip)
    is_polished = role_of(data.action) == "polish"
    if is_polished and fcurves_of(data.action):
        data.action[MARK]["before"] = animation_in(before)
    elif is_polished or data.action in (None, action):
        spare.add(data.action or action)
        restore_action(data, before)
    restore_pose(obj, before, action)
    bpy.data.batch_remove([each for each in spare if not each.users])
    if not (data.action or data.nla_tracks or data.drivers):
        obj.animation_data_clear()
    drop_empty_record(obj)


def _released_eyes(keys: Keys) -> list[bpy.types.PoseBone]:
    """The eyes' bones that the old keys turn and the new ones do not. They would stay as last shown."""
    rig = keys.rig
    if keys.motion.eyes is not None or not rig.controls.eyes or not (old := stack.fused_action(rig.obj)):
        return []
    names = {rig.armature.names[bone] for bone in rig.controls.eyes}
    return [bone for bone in bones_keyed_by(rig.obj, old) if bone.name in names]


def _after(rig: Rig, motion: Motion, first_frame: int, frame: int) -> Motion:
    """The poses of a motion that come after a scene frame."""
    if not 0 <= (skipped := frame + 1 - first_frame) < len(motion):
        raise MotionFusionError(
            f"{rig.obj.name} can't continue from frame {frame}: its motion runs from frame {first_frame} "
            f"to {first_frame + len(motion) - 1}."
        )
    return cut(motion, slice(skipped, None))


def _grouped(channels: list[Channel]) -> list[Channel]:
    """Each bone's channels together, which is the order that Blender stores them in."""
    order = {bone: at for at, bone in enumerate(dict.fromkeys(channel.bone for channel in channels))}
    return sorted(channels, key=lambda channel: order[channel.bone])
