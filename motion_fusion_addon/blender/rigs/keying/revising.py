"""Give a fused action other keys in place. Only the curves that differ are read back, and written.

An edit that a script makes to another curve, with no report to the dependency graph, goes on playing. The
digest still shows it once the action is to be replaced.
"""

from collections.abc import Sequence

import bpy

from ....core import caches
from ...scene.changes import Transaction
from ...scene.updates import seems_untouched
from . import stack
from .actions import Contents, fcurves_of, for_keys
from .curve_keys import CurveKeys, digest_of, ends_with, read_keys, set_keys, set_length
from .ownership import MARK, RECORD, is_renamed

OWN_USERS = 2
"""Of a fused action that nothing else uses: the object that plays it, and that object's record."""
MOST_ACTIONS, MOST_KEYS = 64, 250_000
"""The most actions whose keys are remembered, and the most keys in each. Others are read back whole."""
LONGEST_TAIL = 32
"""Keys. Up to so many are added to the end of a curve, or taken from it, one by one."""

_written = caches.shared("keys as written", size=MOST_ACTIONS)
"""By action."""


def remember(action: bpy.types.Action, contents: Contents, among: int) -> None:
    """Note what an action has just been given, as one of a cast of so many."""
    if among <= MOST_ACTIONS and sum(len(keys.places) for keys in contents.curves) <= MOST_KEYS:
        _written.put(action.session_uid, contents)


def recalled(obj: bpy.types.Object) -> Contents | None:
    """What an object's fused action holds, if that is known without reading it.

    This evaluates the scene, so ask for all objects before changing any.
    """
    if not (action := stack.fused_action(obj)) or not (known := _written.get(action.session_uid)):
        return None
    return known if known.digest == action[MARK].get("digest") and seems_untouched(action) else None


def revise(
    obj: bpy.types.Object, old: Contents | None, new: Contents, notes: dict, undo: Transaction
) -> bool:
    """Give an unlocked object's fused action new contents, and `notes` in its mark.

    `old` is what is `recalled` of it. Returns False, and changes nothing, where that would lose anything of
    the user's or need other curves.
    """
    action = obj.animation_data.action
    if not _is_only_played(obj) or {"from_frame", "place"} & {*notes, *action[MARK].keys()}:
        return False
    curves, is_recalled = fcurves_of(action), old is not None
    old = old or _read(for_keys(action, curves))
    if (
        old.digest != action[MARK].get("digest")
        or (old.groups, old.paths) != (new.groups, new.paths)
        or len(curves) != len(new.paths)
    ):
        return False
    pairs = enumerate(zip(old.curves, new.curves, strict=True))
    differing = [(at, *pair) for at, pair in pairs if not pair[0].equals(pair[1])]
    found = for_keys(action, [curves[at] for at, _, _ in differing])
    changes = [
        (curve, old.paths[at], before, after, _only_length_differs(before, after))
        for curve, (at, before, after) in zip(found, differing, strict=True)
    ]
    if is_recalled and not all(_holds(*change) for change in changes):
        return False
    undo.callback(action.update_tag)
    for curve, _, before, after, at_end in changes:
        write = set_length if at_end else set_keys
        undo.callback(write, curve, before)
        write(curve, after)
    for key, value in {"digest": new.digest, **notes}.items():
        stack.note(action, key, value, undo)
    action.update_tag()
    stack.play(obj, action, undo)
    return True


def _is_only_played(obj: bpy.types.Object) -> bool:
    """Whether an object's fused action is its active one, and is no take, no loan and not kept by name."""
    action = obj.animation_data.action
    if action is None or action != stack.fused_action(obj) or action.library or action.override_library:
        return False
    is_recorded = action in obj.get(RECORD, {}).values()
    return is_recorded and action.users == OWN_USERS and not (is_renamed(action) or action.use_frame_range)


def _read(curves: Sequence[bpy.types.FCurve]) -> Contents:
    """With no digest if a curve is set to play otherwise than a new one would."""
    if any(curve.extrapolation != "CONSTANT" or (curve.group and curve.group.mute) for curve in curves):
        return Contents([], [], [], "")
    keys = [read_keys(curve) for curve in curves]
    groups = [curve.group.name if curve.group else "" for curve in curves]
    return Contents(groups, [(curve.data_path, curve.array_index) for curve in curves], keys, digest_of(keys))


def _only_length_differs(before: CurveKeys, after: CurveKeys) -> bool:
    shorter, longer = sorted((len(before.places), len(after.places)))
    if before.styles is not None or after.styles is not None or longer - shorter > LONGEST_TAIL:
        return False
    return before.places[:shorter].tobytes() == after.places[:shorter].tobytes()


def _holds(
    curve: bpy.types.FCurve, path: tuple[str, int], before: CurveKeys, after: CurveKeys, at_end: bool
) -> bool:
    """Whether the keys that a curve is to lose are still those that were written."""
    if (curve.data_path, curve.array_index) != path:
        return False
    return ends_with(curve, before, len(after.places)) if at_end else read_keys(curve).equals(before)
