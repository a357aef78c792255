"""Keep what is slow to read from a mesh, until Blender's dependency graph reports a change to it."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import bpy

from ...core import caches

T = TypeVar("T")

_read = caches.shared("read from meshes", size=4096)
"""By mesh: a sample of it, and what was read."""
_UNDO_EVENTS = ("undo_post", "redo_post")


def until_updated(mesh: bpy.types.Mesh, sample: Hashable, read: Callable[[], T]) -> T:
    """What `read` gave before, unless the mesh has been updated since, or a quick sample of it differs."""
    known = _read.get(mesh.session_uid)
    return _read.put(mesh.session_uid, known if known and known[0] == sample else (sample, read()))[1]


@bpy.app.handlers.persistent
def _on_update(_: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.id_type_updated("MESH"):
        for update in depsgraph.updates:
            _read.drop(update.id.original.session_uid)


@bpy.app.handlers.persistent
def _on_undo(*_: object) -> None:
    _read.clear()


def register() -> None:
    """Start to listen."""
    bpy.app.handlers.depsgraph_update_post.append(_on_update)
    for event in _UNDO_EVENTS:
        getattr(bpy.app.handlers, event).append(_on_undo)


def unregister() -> None:
    """Remove the handlers."""
    bpy.app.handlers.depsgraph_update_post.remove(_on_update)
    for event in _UNDO_EVENTS:
        getattr(bpy.app.handlers, event).remove(_on_undo)
