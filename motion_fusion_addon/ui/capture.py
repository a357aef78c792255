"""The Capture panel: turn a take into an action and a clip, with or without a calibration."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ..api import calibrating, capturing
from ..core.capture.requests import LETTERS, MOST_CAMERAS
from ..core.progress import Job
from .capture_marks import OpenFootage
from .common.base import Button, FoldedPanel, Panel, draw_optional, paragraph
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
    """Show the file's cameras in the scene"""

    bl_idname = "motion_fusion.show_cameras"
    bl_label = "Show Cameras"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _settings(context).cameras else "Calibrate, or choose a camera file"

    def run(self, context: Any) -> None:
        summary = calibrating.show_cameras(bpy.path.abspath(_settings(context).cameras), scene=context.scene)
        _settings(context).calibration_note = _note(self, summary)


class CaptureTake(JobButton):
    """Track the performer in each video, and add the take as an action and a library clip"""

    bl_idname = "motion_fusion.capture"
    bl_label = "Capture"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _settings(context).take_a else "Choose the take's footage"

    def start(self, context: Any) -> Job[capturing.CaptureResult]:
        from ..blender.capture.reading import capture_request

        request = capture_request(context.scene, preference(context, "pose_model"))
        overlay = bpy.path.abspath(_settings(context).overlay.strip())
        return capturing.capture_job(request, context.scene, overlay=overlay)

    def finish(self, context: Any, result: capturing.CaptureResult) -> None:
        _settings(context).take_note = _note(self, f"{result.clip}: {result.summary}", result.problems)
        is_found = not _settings(context).cameras and not result.report["draft"]
        _settings(context).found_cameras = result.cameras if is_found else ""


class SaveCameras(Button):
    """Save the cameras that the last capture found, and use them for the next takes from the same places"""

    bl_idname = "motion_fusion.save_cameras"
    bl_label = "Save Cameras"

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _settings(context).found_cameras else "Capture a take with no calibration first"

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.filepath = self.filepath or "cameras.toml"
        return self.ask_for_file(context)

    def run(self, context: Any) -> None:
        settings, path = _settings(context), bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".toml")
        capturing.write_cameras(settings.found_cameras, path)
        settings.cameras, settings.found_cameras = path, ""


class AddCamera(Button):
    """Add another camera's footage of the take"""

    bl_idname = "motion_fusion.add_capture_camera"
    bl_label = "Add Camera"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        is_full = len(_settings(context).more_takes) + 2 >= MOST_CAMERAS
        return f"A take has {MOST_CAMERAS} cameras at most" if is_full else None

    def run(self, context: Any) -> None:
        _settings(context).more_takes.add()


class RemoveCamera(Button):
    """Remove the last camera's footage from the take"""

    bl_idname = "motion_fusion.remove_capture_camera"
    bl_label = "Remove Camera"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _settings(context).more_takes else "Leave Camera B empty for one camera"

    def run(self, context: Any) -> None:
        more = _settings(context).more_takes
        more.remove(len(more) - 1)


def _draw_footage(layout: Any, settings: Any, stage: str, icon: str | None) -> None:
    """Each camera's path, with a button to mark it in the clip editor if there is an `icon`."""
    column = layout.column(align=True)
    paths = [(settings, f"{stage}_{letter}") for letter in "ab"]
    paths += [(each, "path") for each in settings.more_takes if stage == "take"]
    for camera, (owner, name) in enumerate(paths[:1] if settings.side_by_side else paths):
        row = column.row(align=True)
        hint = "Optional" if camera and stage == "take" else "Video or folder"
        row.prop(owner, name, text=f"Camera {LETTERS[camera]}", placeholder=hint)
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
        paragraph(layout, context, "Turn phone videos into an action and a clip.")


class CamerasPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_capture_cameras"
    bl_label = "Calibration"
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
        _draw_note(layout, context, settings.calibration_note)


class TakePanel(Panel):
    bl_idname = "MOTIONFUSION_PT_capture_take"
    bl_label = "Take"
    bl_parent_id = CapturePanel.bl_idname

    def fill(self, layout: Any, context: Any) -> None:
        settings = _settings(context)
        layout.prop(settings, "tracker")
        _draw_footage(layout, settings, "take", "EYEDROPPER" if settings.tracker == "suit" else "SELECT_SET")
        if not settings.side_by_side:
            row = layout.row(align=True)
            row.operator(AddCamera.bl_idname, icon="ADD")
            row.operator(RemoveCamera.bl_idname, text="", icon="REMOVE")
        draw_optional(layout, settings, "height", "Metres", "Not Given")
        row = layout.row(align=True)
        row.prop(settings, "cameras", placeholder="Optional")
        row.operator(ShowCameras.bl_idname, text="", icon="HIDE_OFF")
        draw_job(layout, CaptureTake, icon="ARMATURE_DATA")
        _draw_note(layout, context, settings.take_note)
        if settings.found_cameras:
            layout.operator(SaveCameras.bl_idname, icon="FILE_TICK")


class CaptureOptionsPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_capture_options"
    bl_label = "Options"
    bl_parent_id = CapturePanel.bl_idname

    def fill(self, layout: Any, context: Any) -> None:
        settings = _settings(context)
        layout.prop(settings, "overlay", placeholder="Optional")
        layout.prop(settings, "names", placeholder="Like the videos")
        layout.prop(settings, "side_by_side")
        layout.prop(settings, "rescale")
        layout.prop(settings, "lenses", placeholder="Optional")
        layout.prop(settings, "fps")
        layout.prop(settings, "has_offset")
        column = layout.column(align=True)
        column.active = settings.has_offset
        for letter, owner in zip(LETTERS[1:], (settings, *settings.more_takes), strict=False):
            column.prop(owner, "offset", text=f"Frames of {letter}")


CLASSES = (
    SaveBoard,
    Calibrate,
    ShowCameras,
    CaptureTake,
    SaveCameras,
    AddCamera,
    RemoveCamera,
    CapturePanel,
    TakePanel,
    CamerasPanel,
    CaptureOptionsPanel,
)
