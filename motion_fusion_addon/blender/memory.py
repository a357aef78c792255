"""Each scene's last take, which is not saved; and the reset of every cache when a file is opened."""

import uuid

import bpy

from ..core import caches
from ..core.model.take import Take
from .settings import cast_of, settings_of
from .settings.task import store_frames

SCENES_KEPT = 8

_takes = caches.shared("takes", SCENES_KEPT)
"""By scene: its stamp when the take was written, and the take. Undo and redo change the scene's stamp."""


def note_take(scene: bpy.types.Scene, take: Take) -> None:
    """Note that the scene's keys have just been written from this take."""
    stamp = settings_of(scene).stamp = uuid.uuid4().hex
    _takes.put(scene.session_uid, (stamp, take))


def last_take(scene: bpy.types.Scene) -> Take | None:
    """The take that the scene's keys came from, in metres; None once keys or cast no longer match it."""
    stamp, take = _takes.get(scene.session_uid) or ("", None)
    if take is None or stamp != settings_of(scene).stamp:
        return None
    names = {member.armature.name for member in cast_of(scene)}
    return take if take.performances.keys() <= names else None


def forget_take(scene: bpy.types.Scene) -> None:
    """Note that the keys are no longer those of the last Fuse, and drop its problems and task frames."""
    settings = settings_of(scene)
    settings.stamp = ""
    settings.problems.clear()
    for member in settings.cast:
        if not member.locked:
            store_frames(member)


@bpy.app.handlers.persistent
def _reset_caches(*_: object) -> None:
    caches.reset()


def register() -> None:
    """Forget everything whenever another file is opened."""
    bpy.app.handlers.load_pre.append(_reset_caches)


def unregister() -> None:
    """Remove the handler, and free the memory."""
    bpy.app.handlers.load_pre.remove(_reset_caches)
    _reset_caches()
