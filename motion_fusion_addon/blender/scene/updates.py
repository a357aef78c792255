"""Spare long reads of meshes and actions to which the dependency graph has reported no change."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import bpy

from ...core import caches

T = TypeVar("T")

_read = caches.shared("read from meshes", size=4096)
"""By mesh: a sample of it, and what was read."""
_untouched = caches.shared("untouched actions", size=4096)


def until_updated(mesh: bpy.types.Mesh, sample: Hashable, read: Callable[[], T]) -> T:
    """What `read` gave before, unless the mesh has been updated since, or a quick sample of it differs."""
    known = _read.get(mesh.session_uid)
    return _read.put(mesh.session_uid, known if known and known[0] == sample else (sample, read()))[1]


def note_untouched(actions: Iterable[bpy.types.Action]) -> None:
    """Listen for changes to some actions from now on. The scene is evaluated, to be rid of earlier ones."""
    bpy.context.evaluated_depsgraph_get()
    for action in actions:
        _untouched.put(action.session_uid, True)


def seems_untouched(action: bpy.types.Action) -> bool:
    """Whether an action is in the dependency graph, which has reported no change since it was noted."""
    if not _untouched.get(action.session_uid):
        return False
    evaluated = action.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return evaluated.is_evaluated and bool(_untouched.get(action.session_uid))


@bpy.app.handlers.persistent
def _on_update(_: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.id_type_updated("MESH") or depsgraph.id_type_updated("ACTION"):
        for uid in (update.id.original.session_uid for update in depsgraph.updates):
            _read.drop(uid)
            _untouched.drop(uid)


@bpy.app.handlers.persistent
def _before_frame_change(scene: bpy.types.Scene, *_: object) -> None:
    """A change of frame swallows the reports that are pending. Only their kinds can be seen beforehand."""
    for depsgraph in filter(None, (layer.depsgraph for layer in scene.view_layers)):
        for kind, memo in (("MESH", _read), ("ACTION", _untouched)):
            if depsgraph.id_type_updated(kind):
                memo.clear()


@bpy.app.handlers.persistent
def _on_undo(*_: object) -> None:
    _read.clear()
    _untouched.clear()


HANDLERS = (
    ("depsgraph_update_post", _on_update),
    ("frame_change_pre", _before_frame_change),
    ("undo_post", _on_undo),
    ("redo_post", _on_undo),
)


def register() -> None:
    """Start to listen."""
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    """Remove the handlers."""
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
