"""From a solved motion to the fused action of a rig, and back to the rig as it was."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np
from mathutils import Matrix

from ...core.digest import content_digest
from ...core.execution import reduction
from ...core.execution.channels import CONSTANT, rotation_channels
from ...core.execution.retarget import retarget
from ...core.motion import rotations as rot
from ...core.motion.clip import Motion
from ...core.motion.skeleton import Joint
from ...core.report import Problem
from . import stack, takes
from .actions import Channel, assign, fcurves_of, slot_of
from .bones import bone_matrices
from .checking import check_playback
from .replacing import replacing
from .rig import Rig
from .stack import MARK


@dataclass(frozen=True, eq=False)
class Keys:
    """What a rig's fused action is to hold.

    Attributes:
        source: A digest of all that the channels are made from.
        channels: None if the rig plays these very keys already.
    """

    rig: Rig
    motion: Motion
    first_frame: int
    source: str
    channels: list[Channel] | None = None


def prepare_keys(rig: Rig, motion: Motion, first_frame: int, tolerance: float = 0.0) -> Keys:
    """Work out a rig's keys for a motion in world metres. Nothing in the scene changes.

    With a `tolerance`, in metres, keys are dropped so long as no joint strays further than that.
    """
    stack.check_editable(rig.obj)
    humanoid, modes = rig.humanoid, [bone.rotation_mode for bone in rig.obj.pose.bones]
    target = (humanoid.alignment, humanoid.joints, rig.controls, rig.placement, rig.scale, modes)
    keys = Keys(rig, motion, first_frame, content_digest((target, motion, first_frame, tolerance)))
    old = stack.fused_action(rig.obj)
    if old and old[MARK].get("source") == keys.source and not stack.is_edited(old):
        return keys
    return replace(keys, channels=list(_channels(rig, motion, first_frame, tolerance)))


def write_keys(cast: Sequence[Keys]) -> list[Problem]:
    """Give each rig its fused action: all of them, or on a failure none.

    Returns a problem for each rig whose constraints, parent or NLA keep it from following its keys.
    """
    with replacing(keys.rig.obj for keys in cast) as install:
        for keys in cast:
            if keys.channels is not None:
                obj = keys.rig.obj
                install(obj, keys.channels, partial(_state, obj))[MARK]["source"] = keys.source
        return check_playback([(keys.rig, keys.motion, keys.first_frame) for keys in cast])


def clear_keys(obj: bpy.types.Object) -> None:
    """Take the fused action off a rig, and put back its own action and pose. Takes and polish stay."""
    action, data = stack.fused_action(obj), obj.animation_data
    if action is None:
        return
    stack.check_editable(obj)
    data.use_tweak_mode = False
    takes.keep_if_edited(obj, takes.next_name([obj], takes.EDITED), ExitStack())
    before, playing = action[MARK]["before"].to_dict(), stack.player(obj)
    if playing != data:
        track = next(track for track in data.nla_tracks if playing in track.strips.values())
        track.strips.remove(playing)
        if not track.strips:
            data.nla_tracks.remove(track)
    if stack.role_of(data.action) == "polish" and not fcurves_of(data.action):
        bpy.data.actions.remove(data.action)
    if data.action in (None, action):
        _restore_action(data, before)
    keyed = {curve.data_path.rpartition(".")[0] for curve in fcurves_of(action)}
    for bone in (bone for bone in obj.pose.bones if bone.path_from_id() in keyed) if obj.pose else ():
        bone.matrix_basis = Matrix(np.reshape(before["pose"].get(bone.name, np.eye(4)), (4, 4)))
    if not action.users:
        bpy.data.actions.remove(action)
    if not (data.action or data.nla_tracks or data.drivers):
        obj.animation_data_clear()


def _channels(rig: Rig, motion: Motion, first_frame: int, tolerance: float) -> Iterator[Channel]:
    controls, frames = rig.controls, np.arange(len(motion), dtype=np.float32) + first_frame
    allowance = reduction.allowance(motion, tolerance) if tolerance > 0 and len(motion) > 2 else None
    fingers = {control: int(rig.humanoid.owners[bone]) for bone, control in controls.fingers.items()}
    unit = rig.scale * float(rot.norm(rig.shape).max())  # metres for a location of 1
    for bone, pose in sorted(retarget(rig.humanoid, controls, motion, rig.placement, rig.scale).items()):
        name = rig.armature.names[bone]
        turning, turns = rotation_channels(pose.rotation, rig.obj.pose.bones[name].rotation_mode)
        props = {"location": pose.location, turning: turns, "scale": pose.scale}
        joint = controls.keyed[bone].joint if bone in controls.keyed else fingers.get(bone, Joint.PELVIS)
        for prop, values in ({turning: turns} if bone in fingers else props).items():
            least = CONSTANT / unit if prop == "location" else CONSTANT
            if len(values) > 1:  # NumPy reduces far quicker along a contiguous axis.
                values = np.where(np.ptp(values.T.copy(), axis=1) < least, values[0], values)
            if allowance is None or len(values) == 1:
                yield Channel(name, prop, frames[: len(values)], values.astype(np.float32))
                continue
            lever = allowance.levers[joint] + motion.body.hip_height * (bone == controls.root)
            reach = unit if prop == "location" else lever * reduction.REACH_PER_VALUE[prop]
            kept, slopes = reduction.reduce(values, allowance.shifts[:, joint] / reach)
            yield Channel(name, prop, frames[kept], values[kept].astype(np.float32), slopes)


def _state(obj: bpy.types.Object) -> dict:
    """What the first Fuse of a rig displaces: its action, how that plays, and its pose."""
    bases = bone_matrices(obj.pose.bones, "matrix_basis")
    posed = np.flatnonzero(np.abs(bases - np.eye(4)).max((1, 2)) > CONSTANT)
    state: dict = {
        "pose": {obj.pose.bones[bone].name: bases[bone].ravel().tolist() for bone in posed.tolist()}
    }
    data = obj.animation_data
    if data and data.action and not stack.role_of(data.action):
        state["playback"] = {name: getattr(data, name) for name in stack.PLAIN_PLAYBACK}
        state["action"] = data.action
        state["slot"] = slot_of(data).identifier if slot_of(data) else ""
    return state


def _restore_action(data: bpy.types.AnimData, before: dict) -> None:
    action = before.get("action")
    slots = getattr(action, "slots", {})
    assign(data, action, slots.get(before.get("slot", "")))
    for name, value in before.get("playback", stack.PLAIN_PLAYBACK).items():
        setattr(data, name, value)
    for track in list(data.nla_tracks):
        if track.name.startswith(stack.STASH_TRACK) and [strip.action for strip in track.strips] == [action]:
            data.nla_tracks.remove(track)
