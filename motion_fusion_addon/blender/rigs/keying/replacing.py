"""Give several objects new fused keys: all of them, or on a failure none."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...scene.changes import Transaction
from . import stack, takes
from .actions import Channel, Contents, action_with, curves_of
from .displaced import displaced_state
from .ownership import FORMAT, MARK, can_record, fused_name
from .revising import recalled, remember, revise
from .underlay import switch_to


@contextmanager
def replacing(objects: Iterable[bpy.types.Object]) -> Iterator[Callable[..., None]]:
    """Give the function that installs an action. The old ones go only once the block has succeeded.

    It takes an object, its channels or contents, and by keyword whatever else the action's mark is to hold.
    """
    known = {obj: recalled(obj) for obj in objects}
    edited = takes.next_name(known, takes.EDITED)
    replaced: set[bpy.types.Action | None] = set()
    installed: list[tuple[bpy.types.Object, bpy.types.Action]] = []

    def install(obj: bpy.types.Object, channels: list[Channel] | Contents, **notes: Any) -> None:
        stack.unlock(obj, undo)
        contents = channels if isinstance(channels, Contents) else Contents.of(curves_of(channels))
        action = stack.fused_action(obj)
        if action is None or not revise(obj, known.get(obj), contents, notes, undo):
            replaced.add(action)
            action = action_with(fused_name(obj), obj, contents)
            undo.callback(bpy.data.actions.remove, action)
            action[MARK] = {
                "format": FORMAT,
                "role": "fused",
                "before": displaced_state(obj),
                "digest": contents.digest,
                "recorded": can_record(obj),
                **notes,
            }
            takes.keep_if_edited(obj, edited, undo)
            switch_to(obj, action, undo)
        remember(action, contents, len(known))
        installed.append((obj, action))

    with Transaction() as undo:
        yield install
        undo.commit()
    if spare := {old for old in replaced if old and not old.users}:  # Even none would have the scene rebuilt.
        bpy.data.batch_remove(spare)
    for obj, action in installed:
        action.name = fused_name(obj)
