"""The overlay's switches, and its draw handlers in the 3D viewport."""

import textwrap
from typing import Any

import bpy
import gpu
from bpy.props import BoolProperty, PointerProperty
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

from ...blender.scene.units import frame_rate, metres_per_unit
from ...core.model.modes import Mode, mode_label
from ..common.base import FoldedPanel, active_character, redraw, scene_settings
from ..pointing.storeys import cut_of
from . import live
from .paint import width_of, write
from .pictures import MODE_COLOURS, REFUSED, Label

KINDS = ("grid", "routes", "footprints", "resources", "conflicts")
"""From the bottom layer to the top."""
MOMENT = 1.0
"""Seconds before and after a conflict in which it is spelled out."""
MAX_LABELS = 40
LINE_LETTERS = 70
LINE_HEIGHT = 16
MARGIN = 14
LAST_OPERATOR = 26
"""Pixels that Blender's own folded panel takes at the bottom."""

_handles: list[Any] = []


def _changed(settings: Any, context: Any) -> None:
    live.mark_stale()
    redraw()


def _switch(name: str, description: str, default: bool = True) -> Any:
    return BoolProperty(name=name, description=description, default=default, update=_changed, options=set())


class OverlaySettings(bpy.types.PropertyGroup):
    """What the overlay shows. It is no part of the shot, so it lives on the window manager."""

    routes: _switch("Routes", "Show planned routes as wide bands, and the last Fuse's tracks as thin lines")
    grid: _switch("Walkable Grid", "Show where the active character can stand, around its route", False)
    footprints: _switch("Footprints", "Show where the last Fuse planted each foot", False)
    resources: _switch("Resources", "Show doors and other places for one at a time, with their order of use")
    conflicts: _switch("Conflicts", "Show where, and on which frame, a character gave way to another")
    bars: _switch("Task Bars", "Show each character's tasks in the Timeline, to drag")


class OverlayPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_overlay"
    bl_parent_id = "MOTIONFUSION_PT_options"
    bl_label = "Overlay"

    def fill(self, layout: Any, context: Any) -> None:
        column = layout.column(heading="Show", align=True)
        column.active = context.space_data.overlay.show_overlays
        for kind in (*KINDS, "bars"):
            column.prop(context.window_manager.motion_fusion_overlay, kind)


def _shown_parts(context: Any) -> list[live.OverlayPart]:
    shown = context.window_manager.motion_fusion_overlay
    parts = live.picture_of(context.scene).parts.items()
    return [part for kind in KINDS if getattr(shown, kind) for key, part in parts if key[0] == kind]


def _is_on(context: Any) -> bool:
    return context.space_data.overlay.show_overlays and bool(scene_settings(context).cast)


def _cut_height(context: Any) -> float:
    return cut_of(context.region_data) * metres_per_unit(context.scene)


def _draw_shapes() -> None:
    context = bpy.context
    if _is_on(context):
        with gpu.matrix.push_pop():
            gpu.matrix.scale_uniform(1 / metres_per_unit(context.scene))
            for part in _shown_parts(context):
                part.layer.paint(_cut_height(context))


def _draw_words() -> None:
    context = bpy.context
    if not _is_on(context):
        return
    scene, parts = context.scene, _shown_parts(context)
    now, moment = scene.frame_current - scene.frame_start, MOMENT * frame_rate(scene)
    labels = [label for part in parts for label in part.labels if label.at[2] < _cut_height(context)]
    current = [label for label in labels if label.frame is not None and abs(label.frame - now) <= moment]
    _draw_labels(context, current + [label for label in labels if label.frame is None])
    _draw_key(context, {mode for part in parts for mode in part.modes})


def _draw_labels(context: Any, labels: list[Label]) -> None:
    """Each hangs under its place. One that would cover another is left out until the view comes nearer."""
    height, unit = LINE_HEIGHT * context.preferences.system.ui_scale, metres_per_unit(context.scene)
    taken: list[tuple[float, float, float]] = []
    for label in labels:
        at = location_3d_to_region_2d(context.region, context.region_data, Vector(label.at) / unit)
        if at is None or not (0 < at.x < context.region.width and 0 < at.y < context.region.height):
            continue
        half, y = width_of(label.text) / 2, at.y - 1.5 * height
        if all(abs(at.x - x) > half + other or abs(y - line) >= height for x, line, other in taken):
            write(label.text, (at.x - half, y), label.colour)
            taken.append((at.x, y, half))
        if len(taken) == MAX_LABELS:
            return


def _draw_key(context: Any, modes: set[Mode]) -> None:
    """The colours of the modes on show along the bottom, and above them why a route is missing."""
    scale, member = context.preferences.system.ui_scale, active_character(context)
    margin = MARGIN * scale
    toolbar = next(region for region in context.area.regions if region.type == "TOOLS")
    x, y = margin + toolbar.width, margin + LAST_OPERATOR * scale
    complaint = live.picture_of(context.scene).complaint(member.uid if member else None)
    for number, line in enumerate(reversed(textwrap.wrap(complaint, LINE_LETTERS)), 1):
        write(line, (x, y + (number + 0.3) * LINE_HEIGHT * scale), REFUSED)
    for mode in Mode:
        if mode in modes and mode is not Mode.IDLE:
            x += write(f"■ {mode_label(mode)}", (x, y), MODE_COLOURS[mode]) + margin


def register() -> None:
    """Add the switches and start drawing."""
    bpy.types.WindowManager.motion_fusion_overlay = PointerProperty(type=OverlaySettings)
    for draw, stage in ((_draw_shapes, "POST_VIEW"), (_draw_words, "POST_PIXEL")):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    """Undo `register`."""
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    del bpy.types.WindowManager.motion_fusion_overlay


CLASSES = (OverlaySettings, OverlayPanel)
