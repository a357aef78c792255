"""Draws the bars and their links in the Timeline, and adds our buttons to its header."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..common.base import scene_settings
from ..fusing import draw_fuse
from ..overlay.paint import Drawing, cut_to, width_of, write
from ..overlay.shapes import Colour, Shape, frame_around, joined, plate, ribbon
from .bars import GOAL, Bar, links_of
from .dragging import DragBar
from .layout import Layout, is_timeline, layout_of

COLOURS: dict[str, Colour] = {
    **dict.fromkeys(("go", "follow"), (0.16, 0.45, 0.26)),
    **dict.fromkeys(("pick_up", "put_down", "give"), (0.62, 0.38, 0.12)),
    **dict.fromkeys(("talk", "handshake", "wave"), (0.58, 0.24, 0.42)),
    "sit": (0.2, 0.38, 0.62),
    "wait": (0.36, 0.36, 0.38),
}
OTHER_TASK = (0.42, 0.3, 0.62)
ROW_PLATE, ACTIVE_ROW = (0.1, 0.1, 0.1, 0.55), (0.2, 0.26, 0.38, 0.6)
WHITE, LINK = (1.0, 1.0, 1.0, 1.0), (1.0, 0.85, 0.3, 1.0)
UNFUSED_OPACITY = 0.35

_handles: list[Any] = []


def _draw() -> None:
    context = bpy.context
    if not (layout := layout_of(context)):
        return
    layout = replace(layout, bars=[DragBar.shown(bar) for bar in layout.bars])
    Drawing(joined([*_rows(context, layout), *_bars(context, layout), *_links(context, layout)])).paint()
    inset, names = 4 * layout.scale, scene_settings(context).cast
    for bar in (bar for bar in layout.bars if not bar.plays_over):
        (left, bottom), (right, _) = layout.box_of(bar)
        left = max(left, 0) + inset
        write(cut_to(bar.text, right - left), (left, bottom + 1.2 * inset), WHITE, on_plate=False)
    for count, (at, bottom) in enumerate(layout.rows.items(), 1):
        name = names[at].armature.name
        left = layout.x_of(context.scene.frame_start) - width_of(name) - 2 * inset
        write(name, (max(left, inset), bottom + 1.4 * inset), WHITE)
        if layout.left_out and count == len(layout.rows):
            more = f"{layout.left_out} more: make the Timeline taller"
            write(more, (layout.region.width - width_of(more) - 4 * inset, bottom + 1.4 * inset), LINK)


def _rows(context: Any, layout: Layout) -> Iterator[Shape]:
    for at, bottom in layout.rows.items():
        colour = ACTIVE_ROW if at == scene_settings(context).active_character else ROW_PLATE
        yield plate((0, bottom), (layout.region.width, bottom + layout.height - 1), colour)


def _bars(context: Any, layout: Layout) -> Iterator[Shape]:
    settings = scene_settings(context)
    for bar in sorted(layout.bars, key=lambda each: each.plays_over):
        member = settings.cast[bar.character]
        opacity = 1.0 if bar.is_fused and not member.locked else UNFUSED_OPACITY
        yield plate(*layout.box_of(bar), (*COLOURS.get(bar.do, OTHER_TASK), opacity))
        if _is_active(settings, bar):
            yield frame_around(*layout.box_of(bar), layout.scale, WHITE)


def _is_active(settings: Any, bar: Bar) -> bool:
    is_own = bar.character == settings.active_character
    return is_own and bar.task == settings.cast[bar.character].active_task != GOAL


def _links(context: Any, layout: Layout) -> Iterator[Shape]:
    """A line from a small square, on what is waited for, to a larger one on what waits."""
    for link in links_of(context.scene, layout.bars):
        ends = np.array(
            [
                (layout.x_of(frame), layout.rows[row] + layout.height / 2, 0)
                for row, frame in ((link.source, link.source_frame), (link.target, link.target_frame))
            ]
        )
        yield ribbon(ends, LINK, 1.5 * layout.scale)
        for (x, y, _), half in zip(ends, layout.scale * np.array([1.5, 3]), strict=True):
            yield plate((x - half, y - half), (x + half, y + half), LINK)


def _draw_header(header: Any, context: Any) -> None:
    if is_timeline(context):
        row = header.layout.row(align=True)
        row.prop(context.window_manager.motion_fusion_overlay, "bars", text="", icon="NLA")
        draw_fuse(row, context)


def register() -> None:
    """Start drawing."""
    bpy.types.DOPESHEET_HT_header.append(_draw_header)
    _handles.append(bpy.types.SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    """Undo `register`."""
    bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handles.pop(), "WINDOW")
    bpy.types.DOPESHEET_HT_header.remove(_draw_header)
