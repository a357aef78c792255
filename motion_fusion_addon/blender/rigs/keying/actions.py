"""Actions and their F-curves, alike in Blender 4.3 and in the slotted actions of later versions."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ....core.math.arrays import Floats

SLOTTED = bpy.app.version >= (4, 4)
DECIMALS = 7
"""Rounding noise differs from run to run, and in a value near 0 it would survive as a different key."""
_KEY = bpy.types.Keyframe.bl_rna.properties
ALIGNED, FREE = (_KEY["handle_left_type"].enum_items[name].value for name in ("ALIGNED", "FREE"))
NEW_KEY_STYLE = {
    "interpolation": _KEY["interpolation"].enum_items["BEZIER"].value,
    "handle_left_type": _KEY["handle_left_type"].enum_items["AUTO_CLAMPED"].value,
    "handle_right_type": _KEY["handle_right_type"].enum_items["AUTO_CLAMPED"].value,
}
_NEW_STYLES = np.array(list(NEW_KEY_STYLE.values()), np.uint8)[:, None]
_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.(.*)', re.DOTALL)


@dataclass(frozen=True, eq=False)
class Channel:
    """The keys of one property of a bone, or with no bone named, of the object.

    Attributes:
        frames: (keys,).
        values: (keys, components). A component that never changes is keyed once.
        slopes: (keys, 2), per frame, before and after each key of a single component. None leaves the
            handles to Blender.
        first_index: That of the first component, in the property.
    """

    bone: str
    prop: str
    frames: Floats
    values: Floats
    slopes: Floats | None = None
    first_index: int = 0

    @cached_property
    def curves(self) -> list[Floats]:
        """For each component, its keys as Blender stores them: (keys, 2), frame and value."""
        values = self.values.T.round(DECIMALS) + 0.0  # which also turns -0.0 into 0.0
        places = np.empty((*values.shape, 2), np.float32)
        places[..., 0], places[..., 1] = self.frames, values
        varies = (values != values[:, :1]).any(1).tolist()
        return [keys if changes else keys[:1] for keys, changes in zip(places, varies, strict=True)]

    @cached_property
    def handles(self) -> tuple[np.ndarray, Floats] | None:
        """Where they are given: each key's type of handle, and (2, keys, 2), the left ones and the right.

        Handles a third of the way to the next key make each stretch the cubic with the given slopes.
        """
        if self.slopes is None or len(keys := self.curves[0]) == 1:
            return None
        reach = np.empty((2, len(keys)), np.float32)
        reach[1, :-1] = (keys[1:, 0] - keys[:-1, 0]) / 3
        reach[1, -1] = reach[1, -2]
        reach[0, 1:], reach[0, 0] = -reach[1, :-1], -reach[1, 0]
        handles = np.empty((2, *keys.shape), np.float32)
        handles[..., 0] = keys[:, 0] + reach
        handles[..., 1] = keys[:, 1] + (reach * self.slopes.T).round(DECIMALS)
        return np.where(self.slopes[:, 0] == self.slopes[:, 1], ALIGNED, FREE).astype(np.uint8), handles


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


def constant_channels(
    obj: bpy.types.Object, components: Iterable[tuple[str, int]], frame: int
) -> list[Channel]:
    """One key of the present value for each data path and index that leads to a number."""
    channels = []
    for path, index in sorted(components):
        try:
            value = np.ravel(obj.path_resolve(path))[index : index + 1]
        except ValueError:
            continue
        if value.size and value.dtype.kind in "fib":
            of_bone = _BONE_PATH.fullmatch(path)
            bone, prop = (bpy.utils.unescape_identifier(of_bone[1]), of_bone[2]) if of_bone else ("", path)
            channels.append(Channel(bone, prop, np.array([frame]), value[None].astype(float), None, index))
    return channels


def fcurves_of(action: bpy.types.Action, slot: Any = None) -> list[bpy.types.FCurve]:
    """All the curves of an action, or those of one of its slots."""
    if not SLOTTED:
        return list(action.fcurves)
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags if not slot or bag.slot_handle == slot.handle for curve in bag.fcurves]


def assign(user: Any, action: bpy.types.Action | None, slot: Any = None) -> None:
    """Put an action on animation data or on an NLA strip, with `slot` or else the best that it has."""
    user.action = action
    if SLOTTED and action and (slot or not user.action_slot):
        user.action_slot = slot or next(iter(user.action_suitable_slots), None)


def slot_of(user: Any) -> Any:
    """The slot that animation data or an NLA strip plays; None before Blender 4.4."""
    return getattr(user, "action_slot", None)


def digest(action: bpy.types.Action) -> str:
    """Changes with any edit of an action's keys or handles. Renaming a bone is no edit."""
    total = hashlib.sha1(usedforsecurity=False)
    for curve in fcurves_of(action):
        points = curve.keyframe_points
        total.update(_read(points, "co", 2, np.float32).tobytes())
        if curve.mute or curve.modifiers:
            total.update(f"{curve.mute} {len(curve.modifiers)}".encode())
        if len(points) > 1:
            # Blender copies these straight out only into bytes, which is how it holds them.
            styles = np.array([_read(points, name, 1, np.uint8) for name in NEW_KEY_STYLE])
            if (styles != _NEW_STYLES).any():
                handles = [_read(points, f"handle_{side}", 2, np.float32) for side in ("left", "right")]
                total.update(styles.astype(np.int32).tobytes() + np.array(handles).tobytes())
    return total.hexdigest()


def digest_as_written(channels: Sequence[Channel]) -> str:
    """The `digest` of an action just made from `channels`. Reading its keys back costs as much as writing."""
    total = hashlib.sha1(usedforsecurity=False)
    for channel in channels:
        for keys in channel.curves:
            total.update(keys.tobytes())
        if channel.handles:
            types, handles = channel.handles
            styles = np.array([np.full(len(types), NEW_KEY_STYLE["interpolation"]), types, types], np.int32)
            total.update(styles.tobytes() + handles.tobytes())
    return total.hexdigest()


def _read(points: Any, attribute: str, width: int, kind: type) -> np.ndarray:
    values: np.ndarray = np.empty(width * len(points), kind)
    points.foreach_get(attribute, values)
    return values


def _add_curves(fcurves: Any, group: bpy.types.ActionGroup, channel: Channel) -> None:
    owner = f'pose.bones["{bpy.utils.escape_identifier(channel.bone)}"].' if channel.bone else ""
    for index, keys in enumerate(channel.curves):
        curve = fcurves.new(owner + channel.prop, index=channel.first_index + index)
        curve.group = group
        points = curve.keyframe_points
        points.add(len(keys))
        points.foreach_set("co", keys.ravel())
        if channel.handles:
            types, handles = channel.handles
            for side, places in zip(("left", "right"), handles, strict=True):
                points.foreach_set(f"handle_{side}_type", types)
                points.foreach_set(f"handle_{side}", places.ravel())
        else:
            points.handles_recalc()
