"""The Capture panel: calibrate two cameras, then turn a take into an action and a clip."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ..api import calibrating, capturing
from ..core.progress import Job
from .capture_marks import OpenFootage
from .common.base import Button, FoldedPanel, Panel, paragraph
from .common.jobs import JobButton, draw_job
from .preferences import preference


def _settings(context: Any) -> Any:
    return context.scene.motion_fusion_capture


def _note(operator: Any, summary: str, problems: tuple[str, ...] = ()) -> str:
    """Report a result, and give its lines for the panel."""
    summary = summary[:1].upper() + summary[1:]
    operator.report({"WARNING" if problems else "INFO"}, problems[0] if problems else summary)
    return "\n".join((summary, *problems))


class SaveBoard(Button):
    """Write the board as an SVG file. Print it at 100% and glue it to something flat"""

    bl_idname = "motion_fusion.save_board"
    bl_label = "Save Board"

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.svg", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.filepath = self.filepath or "board.svg"
        return self.ask_for_file(context)

    def run(self, context: Any) -> None:
        calibrating.save_board(
            _settings(context).board, bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".svg")
        )


class Calibrate(JobButton):
    """Find the two cameras' lenses and places, save them to a file, and show them in the scene"""

    bl_idname = "motion_fusion.calibrate"
    bl_label = "Calibrate"

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _settings(context).calibration_a else "Choose the cameras' footage first"

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.filepath = self.filepath or "cameras.toml"
        return self.ask_for_file(context)

    def start(self, context: Any) -> Job[calibrating.CalibrateResult]:
        from ..blender.capture.reading import calibration_request

        self.filepath = bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".toml")
        return calibrating.calibrate_job(calibration_request(context.scene), self.filepath, context.scene)

    def finish(self, context: Any, result: calibrating.CalibrateResult) -> None:
        _settings(context).cameras = self.filepath
        _settings(context).calibration_note = _note(self, result.summary, result.problems)


class ShowCameras(Button):
    """Show the file's two cameras in the scene"""

    bl_idname = "motion_fusion.show_cameras"
    bl_label = "Show Cameras"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _settings(context).cameras else "Calibrate, or choose a camera file"

    def run(self, context: Any) -> None:
        summary = calibrating.show_cameras(bpy.path.abspath(_settings(context).cameras), scene=context.scene)
        _settings(context).calibration_note = _note(self, summary)


class CaptureTake(JobButton):
    """Track the performer in both videos, and add the take as an action and a library clip"""

    bl_idname = "motion_fusion.capture"
    bl_label = "Capture"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return ShowCameras.why_not(context) or (
            None if _settings(context).take_a else "Choose the take's footage"
        )

    def start(self, context: Any) -> Job[capturing.CaptureResult]:
        from ..blender.capture.reading import capture_request

        request = capture_request(context.scene, preference(context, "pose_model"))
        return capturing.capture_job(request, context.scene)

    def finish(self, context: Any, result: capturing.CaptureResult) -> None:
        _settings(context).take_note = _note(self, f"{result.clip}: {result.summary}", result.problems)


def _draw_footage(layout: Any, settings: Any, stage: str, icon: str | None) -> None:
    """The two paths, each with a button to mark it in the clip editor if there is an `icon`."""
    column = layout.column(align=True)
    for camera, letter in enumerate("a" if settings.side_by_side else "ab"):
        row = column.row(align=True)
        row.prop(settings, f"{stage}_{letter}", placeholder="Video or folder")
        if icon:
            button = row.operator(OpenFootage.bl_idname, text="", icon=icon)
            button.stage, button.camera = stage, camera


def _draw_note(layout: Any, context: Any, note: str) -> None:
    for number, line in enumerate(note.splitlines()):
        paragraph(layout, context, line, "ERROR" if number else "CHECKMARK")


class CapturePanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_capture"
    bl_label = "Capture"

    def fill(self, layout: Any, context: Any) -> None:
        paragraph(layout, context, "Turn two videos of one performer into an action and a clip.")


class CamerasPanel(Panel):
    bl_idname = "MOTIONFUSION_PT_capture_cameras"
    bl_label = "1. Calibration"
    bl_parent_id = CapturePanel.bl_idname

    def fill(self, layout: Any, context: Any) -> None:
        settings = _settings(context)
        layout.prop(settings, "method")
        if settings.method == "BOARD":
            row = layout.row(align=True)
            row.prop(settings, "board")
            row.operator(SaveBoard.bl_idname, text="", icon="EXPORT")
        _draw_footage(layout, settings, "calibration", "TRACKER" if settings.method == "POINTS" else None)
        draw_job(layout, Calibrate, icon="OUTLINER_DATA_CAMERA")
        row = layout.row(align=True)
        row.prop(settings, "cameras", placeholder="cameras.toml")
        row.operator(ShowCameras.bl_idname, text="", icon="HIDE_OFF")
        _draw_note(layout, context, settings.calibration_note)


class TakePanel(Panel):
    bl_idname = "MOTIONFUSION_PT_capture_take"
    bl_label = "2. Take"
    bl_parent_id = CapturePanel.bl_idname

    def fill(self, layout: Any, context: Any) -> None:
        settings = _settings(context)
        layout.prop(settings, "tracker")
        _draw_footage(layout, settings, "take", "EYEDROPPER" if settings.tracker == "suit" else "SELECT_SET")
        draw_job(layout, CaptureTake, icon="ARMATURE_DATA")
        _draw_note(layout, context, settings.take_note)


class CaptureOptionsPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_capture_options"
    bl_label = "Options"
    bl_parent_id = CapturePanel.bl_idname

    def fill(self, layout: Any, context: Any) -> None:
        settings = _settings(context)
        layout.prop(settings, "side_by_side")
        layout.prop(settings, "rescale")
        layout.prop(settings, "lenses", placeholder="Optional")
        layout.prop(settings, "fps")
        layout.prop(settings, "has_offset")
        row = layout.row()
        row.active = settings.has_offset
        row.prop(settings, "offset", text="Frames")


CLASSES = (
    SaveBoard,
    Calibrate,
    ShowCameras,
    CaptureTake,
    CapturePanel,
    CamerasPanel,
    TakePanel,
    CaptureOptionsPanel,
)
