"""Dragging a bar sets its task's time, and dragging its end its length."""

from dataclasses import replace
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, IntProperty

from ...api import retiming
from ...core.errors import MotionFusionError
from ..common.base import Button, redraw, scene_settings
from .bars import GOAL, Bar, settings_at
from .layout import layout_of

_keys: list[tuple[Any, Any]] = []


class DragBar(Button):
    """Move a task in time, or change its length"""

    bl_idname = "motion_fusion.retime_task"
    bl_label = "Retime Task"

    dragged: ClassVar["DragBar | None"] = None

    character: IntProperty(name="Character", description="Its place in the cast, from 0", min=0)
    task: IntProperty(
        name="Task", description="Its place in the list, or -1 for the way to the goal", min=GOAL
    )
    frames: IntProperty(name="Frames", description="How much later than in the last Fuse")
    end: BoolProperty(name="End", description="Move only its end")

    @classmethod
    def shown(cls, bar: Bar) -> Bar:
        """A bar where it is now, which differs while it is dragged."""
        drag = cls.dragged
        if not drag or (drag.character, drag.task) != (bar.character, bar.task):
            return bar
        start = bar.start + drag.frames * (not drag.end)
        return replace(bar, start=start, end=max(bar.end + drag.frames, start + 1))

    def run(self, context: Any) -> None:
        cast = scene_settings(context).cast
        if self.character >= len(cast) or self.task >= len(cast[self.character].tasks):
            raise MotionFusionError(f"There is no task {self.task} of character {self.character}.")
        owner = settings_at(context.scene, self.character, self.task)
        (retiming.stretch if self.end else retiming.move)(owner, self.frames)

    def invoke(self, context: Any, event: Any) -> set[str]:
        layout = layout_of(context)
        found = layout and layout.bar_at(context.scene, event.mouse_region_x, event.mouse_region_y)
        if not (layout and found):
            return {"PASS_THROUGH"}
        bar, self.end = found
        self.character, self.task, self.frames = bar.character, bar.task, 0
        settings = scene_settings(context)
        member, settings.active_character = settings.cast[bar.character], bar.character
        if bar.task != GOAL:
            member.active_task = bar.task
        redraw()
        is_free = self.end or retiming.can_move(settings_at(context.scene, bar.character, bar.task))
        if member.locked or not (bar.is_fused and is_free):
            return {"FINISHED"}
        self.pressed_at, self.is_drag = event.mouse_x, False
        self.frames_a_pixel = (
            layout.frame_at(context.region.width) - layout.frame_at(0)
        ) / context.region.width
        self.from_frame = bar.end - 1 if self.end else bar.start
        DragBar.dragged = self
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        pixels = event.mouse_x - self.pressed_at
        self.is_drag |= abs(pixels) > context.preferences.inputs.drag_threshold_mouse
        self.frames = round(pixels * self.frames_a_pixel) * self.is_drag
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self.cancel(context)
            return self.execute(context) if self.frames else {"FINISHED"}
        edge = "Ends" if self.end else "Starts"
        context.workspace.status_text_set(
            f"{edge} on frame {self.from_frame + self.frames} ({self.frames:+})"
        )
        context.region.tag_redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        DragBar.dragged = None
        context.workspace.status_text_set(None)
        redraw()


def register() -> None:
    """Take a press on a bar. Any other goes on to Blender."""
    if keys := bpy.context.window_manager.keyconfigs.addon:
        keymap = keys.keymaps.new("Dopesheet", space_type="DOPESHEET_EDITOR")
        _keys.append((keymap, keymap.keymap_items.new(DragBar.bl_idname, "LEFTMOUSE", "PRESS")))


def unregister() -> None:
    """Undo `register`."""
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)


CLASSES = (DragBar,)
