"""Where the fused action sits among a rig's own: active, or in a track under the polish.

All state is in the actions' custom properties and in ordinary NLA tracks, so it is saved, undone,
duplicated and overridden with the rig.
"""

from contextlib import ExitStack
from typing import Any

import bpy

from ...core.errors import MotionFusionError
from ..changes import change
from .actions import assign, checksum, digest, new_action, slot_of

MARK = "motion_fusion"
"""The custom property of our actions: `format`, `role`, and for a fused one the keys below.

`source` is a digest of what it was made from, `digest` and `checksum` are of its keys as written, and
`before` is what Clear has to put back.
"""
FORMAT = 1
FUSED_TRACK, STASH_TRACK, TAKE_PREFIX = "Motion Fusion", "[Action Stash]", "Take: "
PLAIN_PLAYBACK = {"action_blend_type": "REPLACE", "action_influence": 1.0, "action_extrapolation": "HOLD"}


def role_of(action: bpy.types.Action | None) -> str:
    """Whether an action is our "fused" or "polish" one; empty for the user's own."""
    return action[MARK].get("role", "") if action and MARK in action else ""


def is_edited(action: bpy.types.Action) -> bool:
    """Whether a fused action's keys differ from those that were written."""
    mark = action[MARK]
    return mark.get("checksum") != checksum(action) and mark.get("digest") != digest(action)


def player(obj: bpy.types.Object) -> Any:
    """What plays the fused action: the animation data or an NLA strip. None if nothing does."""
    data = obj.animation_data
    if data is None:
        return None
    if role_of(data.action) == "fused" and not data.use_tweak_mode:
        return data
    tracks = (track for track in reversed(data.nla_tracks) if not is_shelf(track))
    return next(
        (strip for track in tracks for strip in track.strips if role_of(strip.action) == "fused"), None
    )


def fused_action(obj: bpy.types.Object) -> bpy.types.Action | None:
    """The fused action that a rig plays."""
    playing = player(obj)
    return playing.action if playing else None


def has_keys(obj: bpy.types.Object) -> bool:
    """Whether a rig plays a fused action."""
    return player(obj) is not None


def is_shelf(track: bpy.types.NlaTrack) -> bool:
    """Whether a track only keeps an action from being lost: a take or a stash."""
    return track.name.startswith((TAKE_PREFIX, STASH_TRACK))


def check_editable(obj: bpy.types.Object) -> None:
    """Refuse a rig whose keys Blender would not save."""
    if obj.library:
        raise MotionFusionError(
            f"{obj.name} is linked from {bpy.path.basename(obj.library.filepath)}, so it can't take keys. "
            "Use Object > Library Override > Make on it first."
        )


def play(obj: bpy.types.Object, action: bpy.types.Action, undo: ExitStack) -> None:
    """Make `action` the fused one that a rig plays. Closing `undo` takes it all back."""
    if obj.animation_data is None:
        obj.animation_data_create()
        undo.callback(obj.animation_data_clear)
    data = obj.animation_data
    change(data, undo, use_tweak_mode=False)
    if obj.override_library:
        change(obj.override_library, undo, is_system_override=False)
    playing = player(obj)
    if playing is None and role_of(data.action) == "polish":
        _add_track(obj, FUSED_TRACK, action, None, undo)
    elif playing is None or playing == data:
        if playing is None:
            stash(obj, undo)
        change(data, undo, **PLAIN_PLAYBACK)
        _swap(data, action, undo)
    else:
        undo.callback(_fit_strip, playing)
        _swap(playing, action, undo)
        _fit_strip(playing)


def stash(obj: bpy.types.Object, undo: ExitStack) -> None:
    """Keep a rig's active action from being dropped on saving, once another takes its place."""
    data = obj.animation_data
    if data.action and all(
        strip.action != data.action for track in data.nla_tracks for strip in track.strips
    ):
        shelve(obj, STASH_TRACK, data.action, slot_of(data), undo)


def shelve(obj: bpy.types.Object, name: str, action: bpy.types.Action, slot: Any, undo: ExitStack) -> None:
    """Keep an action with a rig in a muted track, as Blender's own Stash does."""
    track = _add_track(obj, name, action, slot, undo)
    track.mute = track.lock = True


def add_polish_layer(obj: bpy.types.Object) -> bpy.types.Action:
    """Push the fused action down to a track, and return the action that now takes keys on top of it."""
    check_editable(obj)
    data, playing = obj.animation_data, player(obj)
    if playing is None:
        raise MotionFusionError(f"{obj.name} has no fused motion to polish: press Fuse first.")
    data.use_tweak_mode = False
    if playing != data and data.action:
        return data.action
    polish = new_action(f"{obj.name} polish", obj)
    polish[MARK] = {"format": FORMAT, "role": "polish"}
    if playing == data:
        _add_track(obj, FUSED_TRACK, data.action, slot_of(data), ExitStack())
    assign(data, polish)
    data.use_nla, data.action_blend_type = True, "COMBINE"
    return polish


def has_polish_layer(obj: bpy.types.Object) -> bool:
    """Whether new keys on a rig go into an action above the fused one."""
    return player(obj) not in (None, obj.animation_data) and obj.animation_data.action is not None


def _swap(user: Any, action: bpy.types.Action, undo: ExitStack) -> None:
    undo.callback(assign, user, user.action, slot_of(user))
    assign(user, action)


def _add_track(obj: bpy.types.Object, name: str, action: bpy.types.Action, slot: Any, undo: ExitStack) -> Any:
    tracks = obj.animation_data.nla_tracks
    track = tracks.new(prev=tracks[-1] if tracks else None)
    undo.callback(tracks.remove, track)
    track.name = name
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    assign(strip, action, slot)
    strip.extrapolation, track.select, strip.select = "HOLD", False, False
    return track


def _fit_strip(strip: bpy.types.NlaStrip) -> None:
    """Play all of a strip's action, at the frames that it is keyed on."""
    start, end = strip.action.frame_range
    strip.scale = strip.repeat = 1.0
    strip.action_frame_end = max(end, strip.action_frame_end)
    strip.action_frame_start, strip.action_frame_end = start, end
    strip.frame_start_ui = start
    strip.name = strip.action.name
