"""Actions and their F-curves, alike in Blender 4.3 and in the slotted actions of later versions."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats

SLOTTED = bpy.app.version >= (4, 4)
ALIGNED = bpy.types.Keyframe.bl_rna.properties["handle_left_type"].enum_items["ALIGNED"].value


@dataclass(frozen=True, eq=False)
class Channel:
    """The keys of one property of a bone, or with no bone named, of the object.

    Attributes:
        frames: (keys,).
        values: (keys, components). A component that never changes is keyed once.
        slopes: As `values`, per frame; None leaves the handles to Blender.
    """

    bone: str
    prop: str
    frames: Floats
    values: Floats
    slopes: Floats | None = None


def new_action(name: str, owner: bpy.types.Object, channels: Iterable[Channel] = ()) -> bpy.types.Action:
    """An action for an armature, with its curves grouped by bone. It is not assigned."""
    action = holder = bpy.data.actions.new(name)
    try:
        if SLOTTED:
            strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
            holder = strip.channelbag(action.slots.new("OBJECT", owner.name), ensure=True)
        else:
            action.id_root = "OBJECT"
        groups: dict[str, bpy.types.ActionGroup] = {}
        for channel in channels:
            if channel.bone not in groups:
                groups[channel.bone] = holder.groups.new(channel.bone or "Object Transforms")
            _add_curves(holder.fcurves, groups[channel.bone], channel)
    except BaseException:
        bpy.data.actions.remove(action)
        raise
    return action


def fcurves_of(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    """All the curves of an action."""
    if not SLOTTED:
        return list(action.fcurves)
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags for curve in bag.fcurves]


def assign(user: Any, action: bpy.types.Action | None, slot: Any = None) -> None:
    """Put an action on animation data or on an NLA strip, with `slot` or else the best that it has."""
    user.action = action
    if SLOTTED and action and (slot or not user.action_slot):
        user.action_slot = slot or next(iter(user.action_suitable_slots), None)


def slot_of(user: Any) -> Any:
    """The slot that animation data or an NLA strip plays; None before Blender 4.4."""
    return getattr(user, "action_slot", None)


def digest(action: bpy.types.Action) -> str:
    """Changes with any edit of an action's keys. Renaming a bone is no edit."""
    total = hashlib.sha1(usedforsecurity=False)
    for curve in fcurves_of(action):
        points = curve.keyframe_points
        total.update(f"{len(points)} {curve.mute} {len(curve.modifiers)}".encode())
        places = np.empty((3 if len(points) > 1 else 1, 2 * len(points)), np.float32)
        for row, attribute in zip(places, ("co", "handle_left", "handle_right"), strict=False):
            points.foreach_get(attribute, row)
        total.update(places.tobytes())
        if len(points) > 1:
            kinds = np.empty(len(points), np.int32)
            points.foreach_get("interpolation", kinds)
            total.update(kinds.tobytes())
    return total.hexdigest()


def _add_curves(fcurves: Any, group: bpy.types.ActionGroup, channel: Channel) -> None:
    owner = f'pose.bones["{bpy.utils.escape_identifier(channel.bone)}"].' if channel.bone else ""
    path = owner + channel.prop
    places = np.empty((channel.values.shape[1], len(channel.frames), 2), np.float32)
    places[..., 0], places[..., 1] = channel.frames, channel.values.T
    varies = (channel.values != channel.values[0]).any(0).tolist()
    for index, keys in enumerate(places):
        curve = fcurves.new(path, index=index)
        curve.group = group
        points = curve.keyframe_points
        points.add(len(keys) if varies[index] else 1)
        points.foreach_set("co", keys.ravel() if varies[index] else keys[0])
        if varies[index] and channel.slopes is not None:
            _set_handles(points, keys, channel.slopes[:, index])
        curve.update()


def _set_handles(points: Any, keys: Floats, slopes: Floats) -> None:
    """Handles a third of the way to the next key make each stretch the cubic with these slopes."""
    thirds = np.diff(keys[:, 0]) / 3
    for side, reach in (("left", -np.r_[thirds[0], thirds]), ("right", np.r_[thirds, thirds[-1]])):
        points.foreach_set(f"handle_{side}_type", np.full(len(keys), ALIGNED, np.int32))
        handles = keys + np.column_stack([reach, reach * slopes])
        points.foreach_set(f"handle_{side}", handles.astype(np.float32).ravel())
