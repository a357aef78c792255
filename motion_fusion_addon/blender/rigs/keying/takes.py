"""Takes: fused actions kept under a name, one muted NLA track on each rig of the cast."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import count

import bpy

from ....core.errors import MotionFusionError
from ...scene.changes import Transaction
from .displaced import displaced_state
from .ownership import is_edited, is_renamed, record
from .stack import (
    TAKE_PREFIX,
    check_editable,
    fused_action,
    note,
    owned_actions,
    remove_strip,
    shelve,
    take_tracks,
    unlock,
)
from .underlay import switch_to

MAX_NAME_BYTES = 63 - len(TAKE_PREFIX)
EDITED, UNNAMED = "Edited", "Take"


def takes_of(obj: bpy.types.Object) -> dict[str, bpy.types.NlaTrack]:
    """The track of each of a rig's takes, by name."""
    return {track.name.removeprefix(TAKE_PREFIX): track for track in take_tracks(obj)}


def take_names(objects: Iterable[bpy.types.Object]) -> list[str]:
    """The takes that any of these rigs has, the oldest first."""
    return list({name: None for obj in objects for name in takes_of(obj)})


def current_take(objects: Sequence[bpy.types.Object]) -> str | None:
    """The take that the rigs play, if they play one. Of several, that which most of them have."""
    matches: dict[str, list[bool]] = {}
    for obj in objects:
        playing = fused_action(obj)
        for name, track in takes_of(obj).items():
            matches.setdefault(name, []).append(track.strips[0].action == playing)
    whole = [name for name in reversed(matches) if all(matches[name])]
    return max(whole, key=lambda name: len(matches[name]), default=None)


def keep_take(objects: Sequence[bpy.types.Object], name: str = "") -> str:
    """Keep what the rigs play now as a take, and return its name."""
    fused = [obj for obj in objects if fused_action(obj) and not obj.library]
    if not fused:
        raise MotionFusionError("There is no fused motion to keep: press Fuse first.")
    name = name.strip() or next_name(objects)
    if len(name.encode()) > MAX_NAME_BYTES:
        raise MotionFusionError(f"A take's name holds up to {MAX_NAME_BYTES} bytes: shorten {name!r}.")
    if name in take_names(objects):
        raise MotionFusionError(f"There is a take named {name!r} already: choose another name.")
    with ExitStack() as undo:
        for obj in fused:
            shelve(obj, TAKE_PREFIX + name, fused_action(obj), None, undo)
        undo.pop_all()
    return name


def use_take(objects: Sequence[bpy.types.Object], name: str) -> None:
    """Play a take on the rigs that have it. If what they play now is in no take, it is kept as one."""
    holders = _holders(objects, name)
    if any(fused_action(obj) and not is_kept(obj, fused_action(obj)) for obj in holders):
        keep_take(objects)
    with Transaction() as undo:
        for obj in holders:
            action = takes_of(obj)[name].strips[0].action
            unlock(obj, undo)
            note(action, "before", displaced_state(obj), undo)
            switch_to(obj, action, undo)
        undo.commit()


def remove_take(objects: Sequence[bpy.types.Object], name: str) -> None:
    """Forget a take. A rig that plays it goes on doing so."""
    for obj in _holders(objects, name):
        strip = takes_of(obj)[name].strips[0]
        action = strip.action
        remove_strip(obj, strip)
        record(obj, owned_actions(obj), ExitStack())
        if not action.users:
            bpy.data.actions.remove(action)


def keep_if_edited(obj: bpy.types.Object, name: str, undo: ExitStack) -> None:
    """Before a rig's fused action is replaced, make it a take if the user has edited or named it."""
    action = fused_action(obj)
    if action and not is_kept(obj, action) and (is_renamed(action) or is_edited(action)):
        shelve(obj, TAKE_PREFIX + name, action, None, undo)


def is_kept(obj: bpy.types.Object, action: bpy.types.Action | None) -> bool:
    """Whether an action is one of a rig's takes."""
    return any(track.strips[0].action == action for track in takes_of(obj).values())


def next_name(objects: Iterable[bpy.types.Object], stem: str = UNNAMED) -> str:
    """A numbered name that no take of the rigs has."""
    taken = set(take_names(objects))
    return next(name for number in count(1) if (name := f"{stem} {number}") not in taken)


def _holders(objects: Sequence[bpy.types.Object], name: str) -> list[bpy.types.Object]:
    holders = [obj for obj in objects if name in takes_of(obj)]
    if not holders:
        known = ", ".join(map(repr, take_names(objects))) or "none"
        raise MotionFusionError(f"There is no take named {name!r}. The takes are: {known}.")
    for obj in holders:
        check_editable(obj)
    return holders
