"""From the Capture panel's settings and the clip editor's marks to a request."""

from pathlib import Path

import bpy
import numpy as np

from ...core.capture.footage import open_sources
from ...core.capture.requests import Boxes, CalibrationRequest, CaptureRequest, Sources
from ...core.capture.tracking.openpose import holds_keypoints
from ...core.errors import MotionFusionError
from .marks import read_boxes, read_known_points


def path_of(text: str, what: str) -> Path:
    """A path setting that must be filled in."""
    if not text.strip():
        raise MotionFusionError(f"Choose {what} in the Capture panel first.")
    return Path(bpy.path.abspath(text))


def sources_of(scene: bpy.types.Scene, stage: str) -> Sources:
    """The footage of the "calibration" or of the "take"."""
    settings = scene.motion_fusion_capture
    first, second = (getattr(settings, f"{stage}_{letter}") for letter in "ab")
    paths, offsets = [path_of(first, f"camera A's footage of the {stage}")], [settings.offset]
    if stage == "calibration" and not settings.side_by_side:
        paths.append(path_of(second, "camera B's footage of the calibration"))
    elif not settings.side_by_side:
        others = [(second, settings.offset), *((each.path, each.offset) for each in settings.more_takes)]
        paths += [path_of(text, "the footage") for text, _ in others if text.strip()]
        offsets = [offset for text, offset in others if text.strip()]
    is_take = stage == "take"
    return Sources(
        tuple(paths),
        settings.side_by_side,
        tuple(offsets) if settings.has_offset and is_take else (),
        settings.fps,
        tuple(
            name.strip()
            for name in settings.names.split(",")
            if name.strip() and (settings.cameras or not is_take)
        ),
        settings.rescale,
    )


def calibration_request(scene: bpy.types.Scene) -> CalibrationRequest:
    """The calibration that the panel describes."""
    settings, sources = scene.motion_fusion_capture, sources_of(scene, "calibration")
    lenses = (path_of(settings.lenses, "the lenses"),) if settings.lenses else ()
    if settings.method == "BOARD":
        return CalibrationRequest(sources, board=settings.board, lenses=lenses)
    return CalibrationRequest(sources, points=read_known_points(scene, open_sources(sources)), lenses=lenses)


def capture_request(scene: bpy.types.Scene, model: str) -> CaptureRequest:
    """The capture that the panel describes. `model` is the preference, or empty."""
    settings, sources = scene.motion_fusion_capture, sources_of(scene, "take")
    boxes: tuple[Boxes, ...] = ()
    if settings.tracker == "markerless" and not holds_keypoints(sources.paths[0]):
        footage = open_sources(sources)
        first, second = (tuple(read_boxes(view, performer) for view in footage) for performer in (0, 1))
        boxes = first + second * any(second)
    return CaptureRequest(
        sources,
        path_of(settings.cameras, "a camera file") if settings.cameras.strip() else None,
        settings.tracker,
        boxes,
        model=Path(bpy.path.abspath(model)) if model else None,
        suit=np.array([patch.colour for patch in settings.patches]) if settings.patches else None,
        heights=(round(settings.height, 4),) if settings.height else (),
    )
