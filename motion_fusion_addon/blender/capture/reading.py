"""From the Capture panel's settings and the clip editor's marks to a request."""

from pathlib import Path

import bpy
import numpy as np

from ...core.capture.footage import Footage, open_pair
from ...core.capture.requests import CalibrationRequest, CaptureRequest, Sources
from ...core.capture.tracking.openpose import holds_keypoints
from ...core.errors import MotionFusionError
from .marks import read_box, read_known_points


def path_of(text: str, what: str) -> Path:
    """A path setting that must be filled in."""
    if not text.strip():
        raise MotionFusionError(f"Choose {what} in the Capture panel first.")
    return Path(bpy.path.abspath(text))


def sources_of(scene: bpy.types.Scene, stage: str) -> Sources:
    """The footage of the "calibration" or of the "take"."""
    settings = scene.motion_fusion_capture
    first, second = (getattr(settings, f"{stage}_{letter}") for letter in "ab")
    return Sources(
        path_of(first, f"camera A's footage of the {stage}"),
        None if settings.side_by_side else path_of(second, f"camera B's footage of the {stage}"),
        offset=settings.offset if settings.has_offset and stage == "take" else None,
        fps=settings.fps,
        rescale=settings.rescale,
    )


def footage_of(sources: Sources) -> tuple[Footage, Footage]:
    """Both cameras' footage."""
    return open_pair(sources.first, sources.second, sources.fps)


def calibration_request(scene: bpy.types.Scene) -> CalibrationRequest:
    """The calibration that the panel describes."""
    settings, sources = scene.motion_fusion_capture, sources_of(scene, "calibration")
    lenses = (path_of(settings.lenses, "the lenses"),) if settings.lenses else ()
    if settings.method == "BOARD":
        return CalibrationRequest(sources, board=settings.board, lenses=lenses)
    return CalibrationRequest(sources, points=read_known_points(scene, footage_of(sources)), lenses=lenses)


def capture_request(scene: bpy.types.Scene, model: str) -> CaptureRequest:
    """The capture that the panel describes. `model` is the preference, or empty."""
    settings, sources = scene.motion_fusion_capture, sources_of(scene, "take")
    has_boxes = settings.tracker == "markerless" and not holds_keypoints(sources.first)
    return CaptureRequest(
        sources,
        path_of(settings.cameras, "a camera file, or calibrate,"),
        settings.tracker,
        boxes=tuple(map(read_box, footage_of(sources))) if has_boxes else (),
        model=Path(bpy.path.abspath(model)) if model else None,
        suit=np.array([patch.colour for patch in settings.patches]) if settings.patches else None,
    )
