"""The NLA tracks that keep the user's own animation playing under a fused action that starts later.

One plays their active action. Under it, another holds the pose of the channels that only the fused
action keys, which the NLA would otherwise reset on the frames before that action starts.
"""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...scene.changes import Transaction, change
from . import stack
from .actions import Channel, constant_channels, fcurves_of, new_action
from .displaced import animation_in, own_action, own_playback, restore_pose
from .ownership import FORMAT, MARK, role_of
from .values import values_kept

HELD_TRACK, ACTED_TRACK = "Motion Fusion: held pose", "Motion Fusion: acting"

Component = tuple[str, int]
"""What one F-curve drives: a data path, and an index in it."""


def switch_to(obj: bpy.types.Object, action: bpy.types.Action, undo: Transaction) -> None:
    """Play a fused action on an object, over the user's own animation if it continues from that."""
    _keep_places(obj, action, undo)
    laid, data = underlay_strips(obj), obj.animation_data
    for strip in laid:
        stack.retire(obj, strip, undo)
    is_continued = "from_frame" in action[MARK]
    stack.play(obj, action, undo, _lay(obj, action, undo) if is_continued else None)
    if laid and not is_continued and data.action == action:
        change(data, undo, use_nla=own_playback(action[MARK]["before"]).get("use_nla", True))


def underlay_strips(obj: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    """The strips that we have laid under a fused action."""
    tracks, found = list(obj.animation_data.nla_tracks) if obj.animation_data else [], []
    for track in tracks:
        for held in (strip for strip in track.strips if role_of(strip.action) == "held"):
            acted, name = held.action[MARK]["before"].get("action"), held.action[MARK].get("strip")
            found.append(held)
            found += [
                strip
                for other in tracks
                for strip in other.strips
                if acted and strip.action == acted and (strip.name == name or other.name == ACTED_TRACK)
            ]
    return list(dict.fromkeys(found))


def own_strips(obj: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    """The user's strips in the tracks that are not muted."""
    ours = [stack.player(obj), *underlay_strips(obj)]
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    return [strip for track in tracks if not track.mute for strip in track.strips if strip not in ours]


def own_components(obj: bpy.types.Object, before: dict) -> set[Component]:
    """What the user's own animation drives, given the state that a Fuse displaces."""
    strips = own_strips(obj) if own_playback(before).get("use_nla", True) else []
    driven = _components([own_action(before), *_actions_in(strips)])
    return _whole_quaternions(driven) if strips else driven


def _whole_quaternions(components: set[Component]) -> set[Component]:
    """The NLA writes all of a quaternion, even if only a part of it has curves."""
    paths = {path for path, _ in components if path.endswith("rotation_quaternion")}
    return components | {(path, index) for path in paths for index in range(4)}


def _actions_in(strips: Iterable[bpy.types.NlaStrip]) -> list[tuple[Any, Any]]:
    return [
        each
        for strip in strips
        for each in [(strip.action, getattr(strip, "action_slot", None)), *_actions_in(strip.strips)]
    ]


def _components(played: Iterable[tuple[Any, Any]]) -> set[Component]:
    curves = (curve for action, slot in played if action for curve in fcurves_of(action, slot))
    return {
        (curve.data_path, curve.array_index)
        for curve in curves
        if not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))
    }


def _lay(obj: bpy.types.Object, fused: bpy.types.Action, undo: Transaction) -> bpy.types.NlaTrack:
    """Add the tracks, and return the upper one."""
    before, frame = fused[MARK]["before"].to_dict(), fused[MARK]["from_frame"]
    data, playing, strips = obj.animation_data, stack.player(obj), own_strips(obj)
    is_layered = bool(strips) and own_playback(before).get("use_nla", True)
    if playing is None and role_of(data.action) != "polish":
        stack.stash(obj, undo)
    held = new_action(f"{obj.name} held pose", obj, _held_channels(obj, fused, before, strips))
    undo.callback(bpy.data.actions.remove, held)
    held[MARK] = {"format": FORMAT, "role": "held", "before": animation_in(before)}
    below = None if playing in (None, data) else stack.track_of(obj, playing)
    track = stack.add_track(obj, HELD_TRACK, held, None, undo, below)
    action, slot = own_action(before)
    if action:
        track = stack.add_track(obj, ACTED_TRACK, action, slot, undo, track)
        _play_as_active(track.strips[0], own_playback(before) if is_layered else stack.PLAIN_PLAYBACK, frame)
        held[MARK]["strip"] = track.strips[0].name
    change(data, undo, use_nla=True)
    return track


def _held_channels(
    obj: bpy.types.Object, fused: bpy.types.Action, before: dict, strips: list[bpy.types.NlaStrip]
) -> list[Channel]:
    """The user's strips count too, since they would start to play if their NLA was switched off."""
    written = _whole_quaternions(_components([(fused, None), own_action(before), *_actions_in(strips)]))
    unplayed = written - own_components(obj, before)
    with values_kept(obj):
        restore_pose(obj, before, fused)
        return constant_channels(obj, unplayed, fused[MARK]["from_frame"])


def _play_as_active(strip: bpy.types.NlaStrip, playback: dict, last_frame: int) -> None:
    """An active action's curves run on past its keys, as cycles do; a strip stops at its own ends."""
    start, end = strip.action.frame_range
    strip.blend_type, strip.extrapolation = playback["action_blend_type"], playback["action_extrapolation"]
    if strip.extrapolation == "HOLD":
        start = min(math.floor(start), bpy.context.scene.frame_start, last_frame) - 1
    if strip.extrapolation != "NOTHING":
        end = max(end, last_frame + 1)
    strip.use_sync_length = False
    stack.span_strip(strip, start, end)
    if playback["action_influence"] < 1:
        strip.use_animated_influence, strip.influence = True, playback["action_influence"]
        for point in strip.fcurves.find("influence").keyframe_points:
            point.co.y = point.handle_left.y = point.handle_right.y = playback["action_influence"]


def _keep_places(obj: bpy.types.Object, action: bpy.types.Action, undo: ExitStack) -> None:
    """The user's keys may move the object itself, and each other take is right only where it stood."""
    old, place = stack.fused_action(obj), action[MARK].get("place")
    if place is None and "from_frame" not in action[MARK]:
        return
    for other in stack.owned_actions(obj) if old and "from_frame" not in old[MARK] else ():
        if other != action and not {"place", "from_frame"} & {*other[MARK].keys()}:
            stack.note(other, "place", np.ravel(obj.matrix_basis).tolist(), undo)
    if place is not None:
        undo.callback(setattr, obj, "matrix_basis", obj.matrix_basis.copy())
        obj.matrix_basis = Matrix(np.reshape(place, (4, 4)))
        stack.note(action, "place", None, undo)
