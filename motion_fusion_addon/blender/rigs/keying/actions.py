"""Actions and their F-curves, alike in Blender 4.3 and in the slotted actions of later versions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....core.math.arrays import Floats
from .curve_keys import CurveKeys, digest_of, read_keys, set_keys, with_slopes

SLOTTED = bpy.app.version >= (4, 4)
DECIMALS = 7
"""Rounding noise differs from run to run, and in a value near 0 it would survive as a different key."""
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

    @property
    def path(self) -> str:
        """The data path of its curves."""
        return (
            f'pose.bones["{bpy.utils.escape_identifier(self.bone)}"].{self.prop}' if self.bone else self.prop
        )


class Curve(NamedTuple):
    """An F-curve as plain data: its group, its data path and index, and its keys."""

    group: str
    path: tuple[str, int]
    keys: CurveKeys


class Contents(NamedTuple):
    """An action's curves: the group of each, its data path and index, and its keys."""

    groups: list[str]
    paths: list[tuple[str, int]]
    curves: list[CurveKeys]
    digest: str

    @classmethod
    def of(cls, curves: list[Curve]) -> "Contents":
        """Those of an action with some curves, so that it need not be read back for its digest."""
        keys = [each.keys for each in curves]
        return cls([each.group for each in curves], [each.path for each in curves], keys, digest_of(keys))


def curves_of(channels: Iterable[Channel]) -> list[Curve]:
    """One for each component."""
    curves, channels = [], list(channels)
    brief = _single_keys(channels) | _fitted_keys(channels)
    for channel in channels:
        group, path = channel.bone or "Object Transforms", channel.path
        for index, keys in enumerate(brief.get(channel) or _sampled_keys(channel), channel.first_index):
            curves.append(Curve(group, (path, index), keys))
    return curves


def _sampled_keys(channel: Channel) -> list[CurveKeys]:
    values, places = _places(channel.frames, channel.values)
    varies = (values != values[:, :1]).any(1).tolist()
    return [CurveKeys(keys if changes else keys[:1]) for keys, changes in zip(places, varies, strict=True)]


def _single_keys(channels: list[Channel]) -> dict[Channel, list[CurveKeys]]:
    """Of those that have one key. Most channels do, so all are worked out together."""
    if not (still := [each for each in channels if len(each.values) == 1]):
        return {}
    counts = [each.values.size for each in still]
    frames = np.repeat([each.frames[0] for each in still], counts)
    _, places = _places(frames[:, None], np.concatenate([each.values for each in still], axis=1))
    keys = map(CurveKeys, places)
    return {channel: list(islice(keys, count)) for channel, count in zip(still, counts, strict=True)}


def _fitted_keys(channels: list[Channel]) -> dict[Channel, list[CurveKeys]]:
    """Of those that have slopes. Each has few keys, so all are worked out together."""
    if not (slopes := {each: each.slopes for each in channels if each.slopes is not None}):
        return {}
    frames, values = (
        np.concatenate(column) for column in zip(*((c.frames, c.values) for c in slopes), strict=True)
    )
    counts = [len(each.frames) for each in slopes]
    curves = with_slopes(_places(frames, values)[1][0], np.concatenate([*slopes.values()]), counts, DECIMALS)
    return {channel: [keys] for channel, keys in zip(slopes, curves, strict=True)}


def new_action(name: str, owner: bpy.types.Object, channels: Iterable[Channel] = ()) -> bpy.types.Action:
    """An action for an armature, with its curves grouped by bone. It is not assigned."""
    return action_with(name, owner, Contents.of(curves_of(channels)))


def action_with(name: str, owner: bpy.types.Object, contents: Contents) -> bpy.types.Action:
    """As `new_action`."""
    action = holder = bpy.data.actions.new(name)
    try:
        if SLOTTED:
            strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
            holder = strip.channelbag(action.slots.new("OBJECT", owner.name), ensure=True)
        else:
            action.id_root = "OBJECT"
        fcurves, groups = (
            holder.fcurves,
            {each: holder.groups.new(each) for each in dict.fromkeys(contents.groups)},
        )
        for group, (path, index), keys in zip(contents.groups, contents.paths, contents.curves, strict=True):
            curve = fcurves.new(path, index=index)
            curve.group = groups[group]
            set_keys(curve, keys)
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
    bags = (bag for bag in _bags_of(action) if not slot or bag.slot_handle == slot.handle)
    return [curve for bag in bags for curve in bag.fcurves]


def for_keys(action: bpy.types.Action, curves: list[bpy.types.FCurve]) -> list[bpy.types.FCurve]:
    """Some of an action's curves again, at the cost of a search for each, for reading or writing all keys.

    A curve that is reached through its layer, strip and bag carries that path along, and Blender copies it
    for every key: four times the work. One that a search gives does not.
    """
    for bag in _bags_of(action) if SLOTTED else ():
        among = bag.fcurves
        curves = [_as_found(curve, among) for curve in curves]
    return curves


def _bags_of(action: bpy.types.Action) -> list[Any]:
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def _as_found(curve: bpy.types.FCurve, curves: Any) -> bpy.types.FCurve:
    found = curves.find(curve.data_path, index=curve.array_index) if curve.data_path else None
    return found if found == curve else curve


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
    return digest_of(map(read_keys, for_keys(action, fcurves_of(action))))


def _places(frames: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Values (keys, components) as they are stored, (components, keys); and with frames, as pairs."""
    rounded = np.ascontiguousarray(values.T).round(DECIMALS) + 0.0  # which also turns -0.0 into 0.0
    places = np.empty((*rounded.shape, 2), np.float32)
    places[..., 0], places[..., 1] = frames, rounded
    return rounded, places
