"""What is kept of each scene between Fuses. None of it is saved, and all of it can be made again."""

from dataclasses import dataclass
from typing import Any

import bpy

from ..core.model.take import Take
from .settings import cast_of, settings_of


@dataclass
class Kept:
    """One scene's last Fuse.

    Attributes:
        core: The `core.fuse.Memory` of routes, tracks and poses, which checks its own inputs.
        stamp: The scene's stamp when `take` was written. Undo and redo change the scene's.
    """

    core: Any = None
    take: Take | None = None
    stamp: str = ""


_kept: dict[int, Kept] = {}


def kept_for(scene: bpy.types.Scene) -> Kept:
    """The scene's memory. That of deleted scenes is dropped."""
    for gone in _kept.keys() - {other.session_uid for other in bpy.data.scenes}:
        del _kept[gone]
    return _kept.setdefault(scene.session_uid, Kept())


def last_take(scene: bpy.types.Scene) -> Take | None:
    """The take that the scene's keys came from, in metres; None once keys or cast no longer match it."""
    kept = kept_for(scene)
    if kept.take is None or kept.stamp != settings_of(scene).stamp:
        return None
    names = {member.armature.name for member in cast_of(scene)}
    return kept.take if kept.take.performances.keys() <= names else None


def forget_take(scene: bpy.types.Scene) -> None:
    """Note that the keys are no longer those of the last Fuse, and drop its problems."""
    settings = settings_of(scene)
    settings.stamp = ""
    settings.problems.clear()


@bpy.app.handlers.persistent
def _forget_all(*_: object) -> None:
    _kept.clear()


def register() -> None:
    """Forget everything whenever another file is opened."""
    bpy.app.handlers.load_pre.append(_forget_all)


def unregister() -> None:
    """Remove the handler, and free the memory."""
    bpy.app.handlers.load_pre.remove(_forget_all)
    _forget_all()
