"""Give several objects new fused actions: all of them, or on a failure none."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy

from ...scene.changes import Transaction
from . import stack, takes
from .actions import Channel, digest_as_written, new_action
from .displaced import displaced_state
from .ownership import FORMAT, MARK, can_record, fused_name
from .underlay import switch_to


@contextmanager
def replacing(objects: Iterable[bpy.types.Object]) -> Iterator[Callable[..., None]]:
    """Give the function that installs an action. The old ones go only once the block has succeeded.

    It takes an object, its channels, and by keyword whatever else the action's mark is to hold.
    """
    edited = takes.next_name(objects, takes.EDITED)
    replaced: list[tuple[bpy.types.Object, bpy.types.Action | None, bpy.types.Action]] = []

    def install(obj: bpy.types.Object, channels: Sequence[Channel], **notes: Any) -> None:
        stack.unlock(obj, undo)
        old, action = stack.fused_action(obj), new_action(fused_name(obj), obj, channels)
        undo.callback(bpy.data.actions.remove, action)
        action[MARK] = {
            "format": FORMAT,
            "role": "fused",
            "before": displaced_state(obj),
            "digest": digest_as_written(channels),
            "recorded": can_record(obj),
            **notes,
        }
        takes.keep_if_edited(obj, edited, undo)
        switch_to(obj, action, undo)
        replaced.append((obj, old, action))

    with Transaction() as undo:
        yield install
        undo.commit()
    bpy.data.batch_remove({old for _, old, _ in replaced if old and not old.users})
    for obj, _, action in replaced:
        action.name = fused_name(obj)
