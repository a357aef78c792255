"""What the first Fuse of an object displaces: its action, how that plays, its pose and its place."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ....core.retargeting.applying.channels import CONSTANT
from ..structure.bones import bone_values
from . import stack
from .actions import assign, fcurves_of, slot_of
from .ownership import MARK, role_of

AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
"""The transform properties of a pose bone."""
_ANIMATION = ("action", "slot", "playback", "stashed")


def displaced_state(obj: bpy.types.Object) -> dict:
    """The state that Clear would return an object to, as the `before` of a mark. Leave Tweak Mode first."""
    if fused := stack.fused_action(obj):
        return fused[MARK]["before"].to_dict()
    posed = list(_posed_bones(obj))
    state: dict = {
        "place": np.ravel(obj.matrix_basis).tolist(),
        "pose": {bone.name: np.ravel(bone.matrix_basis).tolist() for bone in posed},
        "values": {bone.name: {prop: getattr(bone, prop)[:] for prop in AT_REST} for bone in posed},
    }
    data = obj.animation_data
    if data is None:
        return state
    if data.action is None or role_of(data.action) == "polish":
        # Polish and the layers of acting outlast the fused action, and remember what it displaced.
        played = (strip.action for track in data.nla_tracks for strip in track.strips)
        for action in (data.action, *(each for each in played if role_of(each) == "held")):
            if action and "before" in action[MARK]:
                return state | animation_in(action[MARK]["before"].to_dict())
        if data.action:
            return state
    state["playback"] = {name: getattr(data, name) for name in (*stack.PLAIN_PLAYBACK, "use_nla")}
    if data.action:
        state["action"], state["stashed"] = data.action, not stack.is_in_strip(obj, data.action)
        state["slot"] = slot_of(data).identifier if slot_of(data) else ""
    return state


def keep_scales(fused: bpy.types.Action, scales: Mapping[str, Sequence[float]]) -> None:
    """Have Clear leave bones at the scale that a fused action was made for, if that was set after the first.

    An even scale that is the length of their old one is that very scale, as it was keyed.
    """
    values = fused[MARK]["before"].get("values")
    for name, scale in scales.items() if values is not None else ():
        old = values[name].to_dict() if name in values else AT_REST
        if not np.allclose(scale, old["scale"][1]):
            values[name] = {**old, "scale": scale}


def animation_in(before: dict) -> dict:
    """The part of a displaced state that is about the user's action."""
    return {key: before[key] for key in _ANIMATION if before.get(key) is not None}


def own_action(before: dict) -> tuple[bpy.types.Action | None, object]:
    """The user's active action in a displaced state, and its slot."""
    action = before.get("action")
    return action, getattr(action, "slots", {}).get(before.get("slot", ""))


def own_playback(before: dict) -> dict:
    """How the user's active action played, as properties of the animation data."""
    return before.get("playback", stack.PLAIN_PLAYBACK)


def restore_action(data: bpy.types.AnimData, before: dict) -> None:
    """Make the user's action the active one again, and remove the stash that we gave it."""
    action, slot = own_action(before)
    assign(data, action, slot)
    for name, value in own_playback(before).items():
        setattr(data, name, value)
    for track in list(data.nla_tracks) if before.get("stashed", True) else ():
        if track.name.startswith(stack.STASH_TRACK) and [strip.action for strip in track.strips] == [action]:
            data.nla_tracks.remove(track)


def bones_keyed_by(obj: bpy.types.Object, action: bpy.types.Action) -> list[bpy.types.PoseBone]:
    """Those of an object's bones that have a curve in an action."""
    keyed = {curve.data_path.rpartition(".")[0] for curve in fcurves_of(action)}
    return [bone for bone in obj.pose.bones if bone.path_from_id() in keyed] if obj.pose else []


def restore_pose(obj: bpy.types.Object, before: dict, fused: bpy.types.Action) -> None:
    """Give the bones that a fused action keys the pose that they had before it."""
    restore_bones(bones_keyed_by(obj, fused), before)


def restore_bones(bones: Iterable[bpy.types.PoseBone], before: dict) -> None:
    """Give some bones their pose in a displaced state."""
    for bone in bones:
        for prop, value in before.get("values", {}).get(bone.name, AT_REST).items():
            setattr(bone, prop, value)
        if "values" not in before and bone.name in before.get("pose", ()):
            bone.matrix_basis = Matrix(np.reshape(before["pose"][bone.name], (4, 4)))


def _posed_bones(obj: bpy.types.Object) -> Iterator[bpy.types.PoseBone]:
    if obj.pose:
        bones = obj.pose.bones
        offsets = np.hstack([bone_values(bones, prop, len(rest)) - rest for prop, rest in AT_REST.items()])
        yield from (bones[at] for at in np.flatnonzero(np.abs(offsets).max(1) > CONSTANT).tolist())
