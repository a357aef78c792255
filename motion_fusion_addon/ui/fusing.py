"""The Fuse panel, with live mode."""

from typing import Any, ClassVar

import bpy

from .. import api
from ..core.errors import MotionFusionError
from ..core.progress import Job
from .common import live
from .common.base import (
    NAVIGATION,
    Panel,
    free_armatures,
    scene_settings,
)
from .common.jobs import JobButton, draw_job
from .problems import draw_problems, forget_refusals, note_refusal


class FuseButton(JobButton):
    """A button whose job ends in a Fuse."""

    def job_for(self, context: Any) -> Job[api.FuseResult]:
        """The job, from `api`."""
        return api.fuse_job(context.scene)

    def start(self, context: Any) -> Job[api.FuseResult]:
        forget_refusals()
        return self.job_for(context)

    def finish(self, context: Any, result: api.FuseResult) -> None:
        live.note_fused(context.scene)
        if result.problems:
            self.report(
                {"WARNING"}, f"{result.summary}; see the problems under Fuse ({len(result.problems)})"
            )
        else:
            self.report({"INFO"}, result.summary)

    def refuse(self, context: Any, error: MotionFusionError) -> set[str]:
        note_refusal(context.scene, error)
        live.note_fused(context.scene)
        return super().refuse(context, error)


class Fuse(FuseButton):
    """Plan the shot, and key the crowds and every character that is not locked. Esc changes nothing"""

    bl_idname = "motion_fusion.fuse"
    bl_label = "Fuse"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        if scene_settings(context).crowds:
            return None
        if not scene_settings(context).cast:
            return "Add a character to the cast first"
        return None if free_armatures(context) else "Every character is locked or deleted"


class LiveFuse(FuseButton):
    """Fuse after a change. Whatever you do next stops it, and it starts again"""

    bl_idname = "motion_fusion.fuse_live"
    bl_label = "Live Fuse"
    bl_options: ClassVar[set[str]] = {"UNDO", "INTERNAL"}
    slice_seconds = 0.05
    refusal_level = "WARNING"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return Fuse.why_not(context)

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type == "ESC":
            live.note_fused(context.scene)
        elif event.value == "PRESS" and not event.type.startswith(NAVIGATION):
            self.cancel(context)
            live.look_again()
            return {"CANCELLED", "PASS_THROUGH"}
        return super().modal(context, event)


def draw_fuse(row: Any, context: Any) -> None:
    """The Fuse button and the switch of live mode."""
    draw_job(row, Fuse, icon="PLAY")
    switch = row.row(align=True)
    switch.use_property_split, switch.ui_units_x = False, 2.2
    switch.prop(context.window_manager, "motion_fusion_live", toggle=True)


class FusePanel(Panel):
    bl_idname = "MOTIONFUSION_PT_fuse"
    bl_label = "Fuse"

    def fill(self, layout: Any, context: Any) -> None:
        row = layout.row(align=True)
        row.scale_y = 1.5
        draw_fuse(row, context)
        draw_problems(layout, context)


def _draw_in_header(menus: Any, context: Any) -> None:
    if context.mode == "OBJECT" and scene_settings(context).cast:
        row = menus.layout.row(align=True)
        row.emboss = "NORMAL"
        draw_job(row, Fuse, icon="PLAY")


def register() -> None:
    """The sidebar may be scrolled or shut, so the viewport's header has the button too."""
    bpy.types.VIEW3D_MT_editor_menus.append(_draw_in_header)


def unregister() -> None:
    """Undo `register`."""
    bpy.types.VIEW3D_MT_editor_menus.remove(_draw_in_header)


CLASSES = (Fuse, LiveFuse, FusePanel)
