"""Marking footage in the clip editor: the performer's box, known points and a suit's colours."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.props import IntProperty, StringProperty

from ..api import capturing
from ..blender.capture import marks
from ..core.capture.requests import MOST_CAMERAS, MOST_PERFORMERS
from ..core.errors import MotionFusionError
from .common.base import Button, Panel, main_region, paragraph

POINTS_HELP = (
    "Known points: Ctrl-click each on the first frame, then name its track after its place in metres, "
    "such as 0, 1.2, 0.75. Mark six or more, not all on the floor."
)


class OpenFootage(Button):
    """Show this footage in the clip editor, to mark the performer, known points or a suit's colours"""

    bl_idname = "motion_fusion.open_footage"
    bl_label = "Open in Clip Editor"

    stage: StringProperty(default="take", options={"HIDDEN"})
    camera: IntProperty(min=0, max=MOST_CAMERAS - 1, options={"HIDDEN"})

    def run(self, context: Any) -> None:
        from ..blender.capture.reading import sources_of
        from ..core.capture.footage import open_sources

        footage = open_sources(sources_of(context.scene, self.stage))
        if self.camera >= len(footage):
            raise MotionFusionError("Choose this camera's footage first, and that of those before it.")
        clip = marks.open_clip(footage[self.camera])
        clip.frame_start = context.scene.frame_start
        if bpy.app.background:
            return
        context.scene.frame_set(context.scene.frame_start)
        window, area = _clip_editor(context)
        editor = area.spaces.active
        editor.clip, editor.show_region_ui, editor.show_region_toolbar = clip, True, False
        bpy.app.timers.register(lambda: _present(window, area), first_interval=0.3)


def _clip_editor(context: Any) -> tuple[Any, Any]:
    """A window and its clip editor. A window is opened if there is none."""
    windows = context.window_manager.windows
    for window in windows:
        for area in window.screen.areas:
            if area.type == "CLIP_EDITOR" and area.spaces.active.view == "CLIP":
                return window, area
    bpy.ops.wm.window_new()
    area = windows[-1].screen.areas[0]
    area.type = "CLIP_EDITOR"
    return windows[-1], area


def _present(window: Any, area: Any) -> None:
    """Fit the picture and open our tab, which can be done only once the editor has been drawn."""
    if window in bpy.context.window_manager.windows.values() and area in window.screen.areas.values():
        regions = {region.type: region for region in area.regions}
        with bpy.context.temp_override(window=window, area=area, region=regions["WINDOW"]):
            bpy.ops.clip.view_all(fit_view=True)
        with suppress(TypeError, AttributeError):  # the tab is not drawn yet
            regions["UI"].active_panel_category = Panel.bl_category


class DrawBox(Button):
    """Drag a box round the whole performer on this frame. They are followed from there on"""

    bl_idname = "motion_fusion.draw_box"
    bl_label = "Draw Box"

    performer: IntProperty(min=0, max=MOST_PERFORMERS - 1, options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if getattr(context.space_data, "clip", None) else "Open the take in the clip editor"

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.corner = None
        context.window.cursor_modal_set("CROSSHAIR")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        region = main_region(context.area, "CLIP_EDITOR")
        here = np.clip(region.view2d.region_to_view(event.mouse_x - region.x, event.mouse_y - region.y), 0, 1)
        if event.type == "LEFTMOUSE" and event.value == "PRESS":
            self.corner = here
        elif self.corner is not None:
            is_right = context.scene.motion_fusion_capture.side_by_side and self.corner[0] > 0.5
            clip = context.space_data.clip
            frame = min(max(context.scene.frame_current - clip.frame_start, 0), clip.frame_duration - 1)
            marks.set_box(clip, self.corner, here, frame=frame, performer=self.performer, is_right=is_right)
            context.area.tag_redraw()
        is_drawn = self.corner is not None
        if event.type in {"ESC", "RIGHTMOUSE"} or (
            is_drawn and (event.type, event.value) == ("LEFTMOUSE", "RELEASE")
        ):
            context.window.cursor_modal_restore()
            return {"FINISHED" if is_drawn else "CANCELLED"}
        return {"RUNNING_MODAL"}


class ClearBoxes(Button):
    """Forget every box that was drawn on this footage"""

    bl_idname = "motion_fusion.clear_boxes"
    bl_label = "Clear Boxes"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return DrawBox.why_not(context)

    def run(self, context: Any) -> None:
        marks.clear_boxes(context.space_data.clip)


class OwnColours(Button):
    """Switch between the default suit's colours and your own, picked from a frame"""

    bl_idname = "motion_fusion.own_suit_colours"
    bl_label = "Own Colours"

    def run(self, context: Any) -> None:
        capturing.use_own_colours(not context.scene.motion_fusion_capture.patches, scene=context.scene)


class MarksPanel(Panel):
    bl_idname = "MOTIONFUSION_PT_capture_marks"
    bl_label = "Capture"
    bl_space_type = "CLIP_EDITOR"

    def fill(self, layout: Any, context: Any) -> None:
        settings, clip = context.scene.motion_fusion_capture, context.space_data.clip
        if settings.tracker == "suit":
            layout.operator(OwnColours.bl_idname, icon="EYEDROPPER", depress=bool(settings.patches))
            column = layout.column(align=True)
            for patch in settings.patches:
                column.prop(patch, "colour", text=patch.name.replace("_", " ").title())
        else:
            layout.operator(DrawBox.bl_idname, icon="SELECT_SET")
            layout.operator(DrawBox.bl_idname, text="Box Second Performer", icon="COMMUNITY").performer = 1
            layout.operator(ClearBoxes.bl_idname, icon="X")
        if settings.method == "POINTS":
            paragraph(layout, context, POINTS_HELP, "TRACKER")
            if clip and clip.tracking.tracks.active:
                layout.prop(clip.tracking.tracks.active, "name", text="Place")


CLASSES = (OpenFootage, DrawBox, ClearBoxes, OwnColours, MarksPanel)
