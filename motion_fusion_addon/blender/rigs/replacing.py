"""Give several objects new fused actions: all of them, or on a failure none."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy

from . import stack, takes
from .actions import Channel, checksum, digest_as_written, new_action

Install = Callable[[bpy.types.Object, Sequence[Channel], Callable[[], dict]], bpy.types.Action]
"""Takes an object, its channels, and what finds the state that its first Fuse displaces."""


@contextmanager
def replacing(objects: Iterable[bpy.types.Object]) -> Iterator[Install]:
    """Give the function that installs an action. The old ones go only once the block has succeeded."""
    edited = takes.next_name(objects, takes.EDITED)
    replaced: list[tuple[bpy.types.Object, bpy.types.Action | None, bpy.types.Action]] = []

    def install(
        obj: bpy.types.Object, channels: Sequence[Channel], state: Callable[[], dict]
    ) -> bpy.types.Action:
        old, action = stack.fused_action(obj), new_action(f"{obj.name} fused", obj, channels)
        undo.callback(bpy.data.actions.remove, action)
        action[stack.MARK] = {
            "format": stack.FORMAT,
            "role": "fused",
            "before": old[stack.MARK]["before"].to_dict() if old else state(),
            "checksum": checksum(action),
            "digest": digest_as_written(action, channels),
        }
        takes.keep_if_edited(obj, edited, undo)
        stack.play(obj, action, undo)
        replaced.append((obj, old, action))
        return action

    with ExitStack() as undo:
        yield install
        undo.pop_all()
    bpy.data.batch_remove({old for _, old, _ in replaced if old and not old.users})
    for obj, _, action in replaced:
        action.name = f"{obj.name} fused"
