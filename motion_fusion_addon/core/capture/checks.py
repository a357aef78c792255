"""Refusing a request that can't succeed, before any time is spent on tracking."""

from collections.abc import Sequence

import numpy as np

from ..errors import MotionFusionError
from .camera import Size
from .footage import Footage
from .hdr import hdr_transfer
from .requests import MOST_CAMERAS, MOST_PERFORMERS, Box, Boxes, CaptureRequest, Sources
from .session import View
from .tracking.openpose import holds_keypoints

_SMALLEST_BOX = 16  # pixels
_HEIGHTS = (0.5, 2.5)  # metres


def check_request(request: CaptureRequest) -> None:
    """Refuse heights that are nobody's, and footage that the tracker can't use."""
    paths = request.sources.paths
    if len(paths) > MOST_CAMERAS:
        raise MotionFusionError(f"Give the footage of {MOST_CAMERAS} cameras at most, not {len(paths)}.")
    for height in request.heights:
        if not _HEIGHTS[0] <= height <= _HEIGHTS[1]:
            raise MotionFusionError(
                f"The height must be in metres, from {_HEIGHTS[0]} to {_HEIGHTS[1]}, not {height:g}."
            )
    if len(request.heights) > request.performers:
        raise MotionFusionError(
            "There are more heights than performers. Draw boxes round the second one too."
        )
    if request.sources.use and not request.cameras:
        raise MotionFusionError("Cameras are named, but there is no calibration to take them from.")
    if request.tracker == "suit" and (request.sources.count < 2 or not request.cameras):
        raise MotionFusionError(
            "The suit tracker needs two or more cameras, and their calibration.\n"
            "Give those, or --side-by-side if one video holds two; or use the markerless tracker."
        )
    if request.tracker == "markerless" and holds_keypoints(paths[0]):
        if len({path.resolve() for path in paths if holds_keypoints(path)}) < max(2, len(paths)):
            raise MotionFusionError(
                f"{paths[0].name} holds OpenPose files, so B must be the other camera's folder of them, "
                "and so on for each camera."
            )
        if not request.cameras:
            raise MotionFusionError(
                "OpenPose files need a calibration. Give one, or capture from the videos."
            )


def check_suit(request: CaptureRequest, footage: Sequence[Footage]) -> None:
    """Refuse HDR video for the default suit: read as ordinary video, its colours are others."""
    for view in footage if request.suit is None else ():
        if view.is_video and (transfer := hdr_transfer(view.files[0])):
            raise MotionFusionError(
                f"{view.name} is HDR video ({transfer}), in which the suit's colours can't be told apart.\n"
                "Turn HDR Video off in the camera's settings, or convert the file to SDR."
            )


def offsets_in_seconds(sources: Sources, cameras: int, fps: float) -> list[float]:
    """The offsets that were given: one for each camera after the first, or none."""
    if not np.isfinite(sources.offsets).all():
        raise MotionFusionError(
            f"The offset must be a number of frames, not {', '.join(map(str, sources.offsets))}."
        )
    if len(sources.offsets) not in (0, cameras - 1):
        raise MotionFusionError(
            f"Give an offset for each camera after the first: {cameras - 1}, not {len(sources.offsets)}."
        )
    return [offset / fps for offset in sources.offsets]


def check_boxes(request: CaptureRequest, views: Sequence[View]) -> tuple[Boxes, ...]:
    """The first performer's boxes in each view, then any second's."""
    count, boxes = len(views), request.boxes
    if len(boxes) not in range(0, MOST_PERFORMERS * count + 1, count):
        raise MotionFusionError(
            f"Give a box for each of the {count} camera(s) or for none, not {len(boxes)}.\n"
            "For a second performer, give as many again."
        )
    for index, own in enumerate(boxes):
        view = views[index % count]
        if not own and len(boxes) > count:
            raise MotionFusionError(f"Draw a box round each of the two performers in {view.name}.")
        for frame, box in own.items():
            if not _is_in_picture(box, view.camera.size):
                raise MotionFusionError(
                    f"The box for {view.name} is too small, or outside the picture.\n"
                    "Give its left, top, width and height, in pixels."
                )
            if not isinstance(frame, int) or not 0 <= frame < (
                view.footage.count if view.footage else np.inf
            ):
                raise MotionFusionError(f"{view.name} has no frame {frame} for a box. Frames count from 0.")
    return boxes or ({},) * count


def _is_in_picture(box: Box, size: Size | None) -> bool:
    if len(box) != 4 or not np.isfinite(box).all():
        return False
    inside = np.minimum(np.add(box[:2], box[2:]), size or np.inf) - np.maximum(box[:2], 0)
    return bool(inside.min() >= _SMALLEST_BOX)
