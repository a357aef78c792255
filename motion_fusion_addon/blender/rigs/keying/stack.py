"""Where the fused action sits among a rig's own: active, or in a track under the polish.

All state is in custom properties and in ordinary NLA tracks, so it is saved, undone,
duplicated and overridden with the rig.
"""

from contextlib import ExitStack
from functools import partial
from typing import Any

import bpy

from ....core.errors import MotionFusionError
from ...scene.changes import Transaction, change
from .actions import SLOTTED, assign, new_action, slot_of
from .ownership import FORMAT, MARK, owns, record, role_of

FUSED_TRACK, STASH_TRACK, TAKE_PREFIX = "Motion Fusion", "[Action Stash]", "Take: "
PLAIN_PLAYBACK = {"action_blend_type": "REPLACE", "action_influence": 1.0, "action_extrapolation": "HOLD"}


def player(obj: bpy.types.Object) -> Any:
    """What plays the fused action: the animation data, or the NLA strip that we made. None if neither does.

    A strip is known by its own name or by its track's, so the user may rename either.
    """
    data = obj.animation_data
    if data is None:
        return None
    if owns(obj, _active_action(data)):
        return data
    tracks = (track for track in reversed(data.nla_tracks) if not is_shelf(track))
    strips = [(track, strip) for track in tracks for strip in track.strips if owns(obj, strip.action)]
    ours = [strip for _, strip in strips if strip.name == strip.action[MARK].get("strip")]
    ours += [strip for track, strip in strips if track.name == FUSED_TRACK]
    if role_of(_active_action(data)) == "polish":  # Version 0.1 noted no strip's name.
        ours += [strip for _, strip in reversed(strips) if "strip" not in strip.action[MARK]]
    return next(iter(ours), None)


def fused_action(obj: bpy.types.Object) -> bpy.types.Action | None:
    """The fused action that a rig plays."""
    playing = player(obj)
    if playing is None:
        return None
    return _active_action(playing) if playing == obj.animation_data else playing.action


def take_tracks(obj: bpy.types.Object) -> list[bpy.types.NlaTrack]:
    """The tracks that keep a rig's takes."""
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    named = (track for track in tracks if track.name.startswith(TAKE_PREFIX) and track.strips)
    return [track for track in named if owns(obj, track.strips[0].action)]


def owned_actions(obj: bpy.types.Object) -> list[bpy.types.Action]:
    """The fused action that a rig plays, and those of its takes."""
    return [*filter(None, [fused_action(obj)]), *(track.strips[0].action for track in take_tracks(obj))]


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


def unlock(obj: bpy.types.Object, undo: ExitStack) -> None:
    """Give an object animation data that can be changed."""
    if obj.animation_data is None:
        obj.animation_data_create()
        undo.callback(obj.animation_data_clear)
    change(obj.animation_data, undo, use_tweak_mode=False)
    if obj.override_library:
        change(obj.override_library, undo, is_system_override=False)


def play(obj: bpy.types.Object, action: bpy.types.Action, undo: Transaction, over: Any = None) -> None:
    """Make `action` the fused one that an unlocked rig plays.

    `over` is a track that it has to lie above, and that shows through until its first key.
    """
    data, playing, holding = obj.animation_data, player(obj), "HOLD_FORWARD" if over else "HOLD"
    record(obj, [action, *(track.strips[0].action for track in take_tracks(obj))], undo)
    if playing == data or (playing is None and role_of(data.action) != "polish"):
        if playing is None:
            stash(obj, undo)
        change(data, undo, **PLAIN_PLAYBACK | {"action_extrapolation": holding})
        _swap(data, action, undo)
        note(action, "strip", "", undo)
        return
    track = playing and track_of(obj, playing)
    if track and not over and len(track.strips) == 1:
        undo.callback(_fit_strip, playing, playing.name)
        _swap(playing, action, undo)
        _fit_strip(playing, action.name)
    else:  # A strip can't change its track, and a longer one would push the user's strips beside it.
        name = track.name if track and len(track.strips) == 1 else FUSED_TRACK
        if playing:
            retire(obj, playing, undo)
        playing = add_track(obj, name, action, None, undo, over or track).strips[0]
    change(playing, undo, extrapolation=holding)
    note(action, "strip", playing.name, undo)


def note(action: bpy.types.Action, key: str, value: Any, undo: ExitStack) -> None:
    """Set a key of an action's mark, or with None remove it."""
    undo.callback(action.__setitem__, MARK, action[MARK].to_dict())
    if value is None:
        del action[MARK][key]
    else:
        action[MARK][key] = value


def track_of(obj: bpy.types.Object, strip: bpy.types.NlaStrip) -> bpy.types.NlaTrack:
    """The track that holds a strip."""
    return next(track for track in obj.animation_data.nla_tracks if strip in track.strips.values())


def mute_strip(obj: bpy.types.Object, strip: bpy.types.NlaStrip, undo: ExitStack) -> None:
    """Mute a strip, by its track if it has that to itself: a muted strip still resets its channels."""
    track = track_of(obj, strip)
    change(track if len(track.strips) == 1 else strip, undo, mute=True)


def retire(obj: bpy.types.Object, strip: bpy.types.NlaStrip, undo: Transaction) -> None:
    """Mute one of our strips, and remove it once the transaction is committed."""
    mute_strip(obj, strip, undo)
    undo.on_commit.append(partial(remove_strip, obj, strip))


def remove_strip(obj: bpy.types.Object, strip: bpy.types.NlaStrip) -> None:
    """Remove one of our strips, with its track unless the user has strips there, and a held pose with it."""
    track, action = track_of(obj, strip), strip.action
    if len(track.strips) == 1:
        obj.animation_data.nla_tracks.remove(track)
    else:
        track.strips.remove(strip)
    if role_of(action) == "held" and not action.users:
        bpy.data.actions.remove(action)


def is_in_strip(obj: bpy.types.Object, action: bpy.types.Action) -> bool:
    """Whether one of a rig's NLA strips has an action."""
    return any(strip.action == action for track in obj.animation_data.nla_tracks for strip in track.strips)


def stash(obj: bpy.types.Object, undo: ExitStack) -> None:
    """Keep a rig's active action from being dropped on saving, once another takes its place."""
    data = obj.animation_data
    if data.action and not is_in_strip(obj, data.action):
        shelve(obj, STASH_TRACK, data.action, slot_of(data), undo)


def shelve(obj: bpy.types.Object, name: str, action: bpy.types.Action, slot: Any, undo: ExitStack) -> None:
    """Keep an action with a rig in a muted track, as Blender's own Stash does."""
    track = add_track(obj, name, action, slot, undo)
    track.mute = track.lock = True


def drop_tracks(data: bpy.types.AnimData) -> None:
    """Remove all NLA tracks, and have the active action play plainly. Only for objects that we made."""
    data.use_tweak_mode = False
    for track in list(data.nla_tracks):
        data.nla_tracks.remove(track)
    for name, value in PLAIN_PLAYBACK.items():
        setattr(data, name, value)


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
        strip = add_track(obj, FUSED_TRACK, data.action, slot_of(data), ExitStack()).strips[0]
        strip.extrapolation, data.action[MARK]["strip"] = data.action_extrapolation, strip.name
    assign(data, polish)
    data.use_nla, data.action_blend_type, data.action_extrapolation = True, "COMBINE", "HOLD"
    return polish


def has_polish_layer(obj: bpy.types.Object) -> bool:
    """Whether new keys on a rig go into an action above the fused one."""
    return player(obj) not in (None, obj.animation_data) and obj.animation_data.action is not None


def add_track(
    obj: bpy.types.Object, name: str, action: bpy.types.Action, slot: Any, undo: ExitStack, below: Any = None
) -> Any:
    """A track with one strip of an action: just above the track `below`, or else at the top."""
    tracks = obj.animation_data.nla_tracks
    track = tracks.new(prev=below or (tracks[-1] if tracks else None))
    undo.callback(tracks.remove, track)
    track.name = name
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    assign(strip, action, slot)
    strip.extrapolation, track.select, strip.select = "HOLD", False, False
    return track


def span_strip(strip: bpy.types.NlaStrip, start: float, end: float) -> None:
    """Play some frames of a strip's action, at the frames that they are keyed on."""
    strip.scale = strip.repeat = 1.0
    strip.action_frame_end = max(end, strip.action_frame_end)
    strip.action_frame_start, strip.action_frame_end = start, end
    strip.frame_start_ui = start


def _fit_strip(strip: bpy.types.NlaStrip, name: str) -> None:
    span_strip(strip, *strip.action.frame_range)
    strip.name = name


def _swap(user: Any, action: bpy.types.Action, undo: ExitStack) -> None:
    if user.action != action or (SLOTTED and not user.action_slot):
        undo.callback(assign, user, user.action, slot_of(user))
        assign(user, action)


def _active_action(data: bpy.types.AnimData) -> bpy.types.Action | None:
    """In Tweak Mode, the action of the tweaked strip stands in for the active one."""
    return data.action_tweak_storage if data.use_tweak_mode else data.action
