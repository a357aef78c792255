"""Live mode: Fuse again, shortly after each change to what a Fuse reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty

from ...blender.rigs import corrections
from ...blender.rigs.keying.actions import fcurves_of
from ...blender.scene.paths import is_keyed
from ...blender.scene.units import metres_per_unit
from ...blender.settings import cast_of
from .jobs import JobButton

PAUSE = 0.35
"""Seconds without a change before a Fuse starts."""
NOT_READ = ("active_", "fused_frames", "problems", "stamp", "fitted_end", "player")
"""How the names of those settings begin that a Fuse does not depend on."""
EDITED_DATA = ("MESH", "CURVE", "NODETREE", "ARMATURE")


@dataclass
class _Watch:
    """The blocking as it was last fused; and whether data has been edited since, which that leaves out."""

    fused: tuple | None = None
    is_edited: bool = False


_watch = _Watch()


def blocking_state(scene: Any) -> tuple:
    """Changes with the settings and with where things are, but not with the selection or the frame."""
    places = tuple(
        (obj.session_uid, obj.hide_render, obj.empty_display_size, _placement(obj)) for obj in scene.objects
    )
    settings = (*_values(scene.motion_fusion), *_values(scene.motion_fusion_library))
    timing = scene.frame_start, scene.frame_end, scene.render.fps, scene.render.fps_base
    mappings = [corrections(member.armature) for member in cast_of(scene)]
    return scene.session_uid, metres_per_unit(scene), timing, settings, places, mappings


def _placement(obj: Any) -> object:
    """Its keys, if it has any: where it is then goes with the frame."""
    if not is_keyed(obj):
        return obj.matrix_basis.copy()
    curves = fcurves_of(action) if (action := obj.animation_data.action) else []
    return [[key.co[:] for key in curve.keyframe_points] for curve in curves]


def _values(group: Any) -> Iterator[object]:
    for each in group.bl_rna.properties:
        is_read = not (each.is_hidden or each.is_skip_save or each.identifier.startswith(NOT_READ))
        if each.is_runtime and is_read:
            value = getattr(group, each.identifier)
            if each.type == "COLLECTION":
                yield tuple(tuple(_values(item)) for item in value)
            else:
                yield value and value.session_uid if each.type == "POINTER" else value


def note_fused(scene: Any) -> None:
    """Take the scene as it is now for the one that was last fused, or refused."""
    if bpy.context.window_manager.motion_fusion_live:
        bpy.context.view_layer.update()
        _watch.fused, _watch.is_edited = blocking_state(scene), False


def is_due(scene: Any) -> bool:
    """Whether the scene has changed since `note_fused`."""
    return _watch.is_edited or _watch.fused != blocking_state(scene)


def look_again() -> None:
    """After a pause, fuse if that is due."""
    _stop()
    if bpy.context.window_manager.motion_fusion_live and not bpy.app.background:
        bpy.app.timers.register(_fuse_if_due, first_interval=PAUSE)


def _stop() -> None:
    if bpy.app.timers.is_registered(_fuse_if_due):
        bpy.app.timers.unregister(_fuse_if_due)


def _fuse_if_due() -> float | None:
    windows = bpy.context.window_manager.windows
    with bpy.context.temp_override(window=windows[0]):
        if JobButton.running or any(window.modal_operators for window in windows):
            return PAUSE
        if (
            bpy.context.mode == "OBJECT"
            and bpy.ops.motion_fusion.fuse_live.poll()
            and is_due(bpy.context.scene)
        ):
            bpy.ops.motion_fusion.fuse_live("INVOKE_DEFAULT")
    return None


@persistent
def _on_update(_: Any, depsgraph: Any) -> None:
    if bpy.context.window_manager.motion_fusion_live and not JobButton.running:
        is_editing = bpy.context.mode.startswith("EDIT")
        _watch.is_edited |= depsgraph.id_type_updated("NODETREE") or (
            is_editing and any(map(depsgraph.id_type_updated, EDITED_DATA))
        )
        look_again()


@persistent
def _on_undo(scene: Any, *_: Any) -> None:
    """Fusing after an undo would put back what was just undone."""
    note_fused(scene)


@persistent
def _on_load(*_: Any) -> None:
    bpy.context.window_manager.motion_fusion_live = False


def _switched(_manager: Any, _context: Any) -> None:
    _watch.fused = None
    look_again()


HANDLERS = (
    ("depsgraph_update_post", _on_update),
    ("undo_post", _on_undo),
    ("redo_post", _on_undo),
    ("load_post", _on_load),
)


def register() -> None:
    """The switch is no part of the scene, and is off in a file that has just been opened."""
    bpy.types.WindowManager.motion_fusion_live = BoolProperty(
        name="Live", description="Fuse again after each change", update=_switched, options=set()
    )
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    """Undo `register`."""
    _stop()
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    del bpy.types.WindowManager.motion_fusion_live
