"""Which fused actions are ours to replace.

A copy of an action has all its custom properties, so they prove nothing. The object that we keyed
points at its fused actions, and those alone are ours, and only on that object. The pointers outlast
renaming, saving and appending, and Blender redirects them when it duplicates the object.
"""

import re
from collections.abc import Iterable
from contextlib import ExitStack

import bpy

from ...scene.updates import seems_untouched
from .actions import digest

MARK = "motion_fusion"
"""The custom property of our actions: `format`, `role`, and for a fused one the keys below.

- `source`: a digest of what it was made from.
- `digest`: of its keys as written.
- `before`: what Clear has to put back.
- `recorded`: whether its object points at it.
- `strip`: the name of the NLA strip that we gave it, or empty.
- `from_frame`: the last frame of the user's own animation, if it continues from that.
- `place`: its object's matrix, noted when another take moved the object.
"""
FORMAT = 1
RECORD = "motion_fusion_actions"
"""The custom property of an object that points at its fused actions."""
MAX_STEM_BYTES = 53  # Blender 4 holds 63 bytes of a name, with " fused" and a number
_GIVEN_NAME = re.compile(r"(?P<name>(?P<owner>.*) fused)(\.\d+)?")


def role_of(action: bpy.types.Action | None) -> str:
    """What an action, or the one that it is a copy of, was made as: "fused", "polish" or "held"."""
    return action[MARK].get("role", "") if action and MARK in action else ""


def fused_name(obj: bpy.types.Object) -> str:
    """The name that an object's fused action is given."""
    return f"{obj.name.encode()[:MAX_STEM_BYTES].decode(errors='ignore')} fused"


def is_edited(action: bpy.types.Action) -> bool:
    """Whether a fused action's keys differ from those that were written."""
    return action[MARK].get("digest") != digest(action)


def can_stay(action: bpy.types.Action) -> bool:
    """Whether a fused action need not be written again. Only `is_edited` may allow one to be replaced.

    A script might change it with no report to the dependency graph. That edit goes on playing, until the
    action is to be replaced and becomes a take.
    """
    return seems_untouched(action) or not is_edited(action)


def is_renamed(action: bpy.types.Action) -> bool:
    """Whether a fused action has a name of the user's choosing."""
    return not _GIVEN_NAME.fullmatch(action.name)


def can_record(obj: bpy.types.Object) -> bool:
    """Blender does not save a property that is added to a library override."""
    return not obj.override_library


def owns(obj: bpy.types.Object, action: bpy.types.Action | None) -> bool:
    """Whether an action is one that was fused for an object, and no copy or loan."""
    if action is None or role_of(action) != "fused":
        return False
    if action in _recorded(obj):
        return True
    if action[MARK].get("recorded") or (RECORD in obj and can_record(obj)):
        return False
    return _seems_original(obj, action)


def record(obj: bpy.types.Object, actions: Iterable[bpy.types.Action], undo: ExitStack) -> None:
    """Make these all the fused actions that an object owns."""
    if can_record(obj):
        undo.callback(_store, obj, _recorded(obj) if RECORD in obj else None)
        _store(obj, list(dict.fromkeys(actions)))


def drop_empty_record(obj: bpy.types.Object) -> None:
    """Leave no property on an object that needs none to tell an unrecorded copy from an original."""
    data = obj.animation_data
    used = [data.action, *(strip.action for t in data.nla_tracks for strip in t.strips)] if data else []
    if not _recorded(obj) and not any(role_of(a) == "fused" and not a[MARK].get("recorded") for a in used):
        _store(obj, None)


def _recorded(obj: bpy.types.Object) -> list[bpy.types.Action]:
    return [action for action in obj.get(RECORD, {}).values() if action]


def _store(obj: bpy.types.Object, actions: list[bpy.types.Action] | None) -> None:
    obj.pop(RECORD, None)
    if actions is not None:
        obj[RECORD] = {str(number): action for number, action in enumerate(actions)}


def _seems_original(obj: bpy.types.Object, action: bpy.types.Action) -> bool:
    """Judge by names where there is no record: on an override, and in a file of version 0.1."""
    given, stamp = _GIVEN_NAME.fullmatch(action.name), action[MARK].get("digest")
    if given is None:
        rivals = [other for other in bpy.data.actions if not is_renamed(other)]
    else:
        namesake, data = bpy.data.objects.get(given["owner"]), obj.animation_data
        if namesake and namesake.name != obj.name and namesake.animation_data:
            return obj.name.rpartition(".")[0] == namesake.name  # a duplicate, and no borrower
        # A take may have the very keys of another Fuse, which is then numbered as a copy would be.
        first = bpy.data.actions.get(given["name"])
        shelved = {strip.action for t in data.nla_tracks if t.mute and t.lock for strip in t.strips}
        rivals = [] if first == action or shelved & {action, first} else [first]
    return not any(role_of(other) == "fused" and other[MARK].get("digest") == stamp for other in rivals)
