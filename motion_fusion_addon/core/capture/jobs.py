"""The two jobs of capture, from a request to a result: calibrating cameras, and capturing a performer."""

from pathlib import Path

import numpy as np

from ..errors import MotionFusionError
from ..model.report import Timings
from ..progress import Job
from ..wording import check_word
from .calibration.board import Board
from .calibration.camera_files import Calibration, read_calibration, read_lenses
from .calibration.from_board import calibrate_with_board
from .calibration.from_points import calibrate_with_points, read_known_points
from .camera import Cameras, Size
from .footage import Footage, frame_rate, open_pair
from .model import read_model
from .requests import TRACKERS, Box, CalibrationRequest, CaptureRequest, Sources
from .result import Capture, finish
from .suit.design import DEFAULT_COLOURS, read_colours
from .tracking.openpose import holds_keypoints
from .tracking.trackers import Boxes, Fit, Session, fit_markerless, fit_openpose, fit_suit

_SMALLEST_BOX = 16  # pixels
_USELESS_RMS = 0.01
"""The reprojection error from which a calibration is refused, as a share of the picture's longer side."""


def calibrate(request: CalibrationRequest) -> Job[Calibration]:
    """Find two cameras' extrinsics, and their intrinsics unless lenses are given."""
    if (request.board is None) == (request.points is None):
        raise MotionFusionError("Give either a board, such as chess:9x6:0.025, or known points.")
    board, sources = None if request.board is None else Board.parse(request.board), request.sources
    footage = open_pair(sources.first, sources.second, sources.fps)
    lenses = None
    if request.lenses:
        lenses = read_lenses(request.lenses, [view.name for view in footage], sources.use)
        lenses = _for_footage(lenses, footage, sources)
    if request.points is not None:
        points = read_known_points(request.points) if isinstance(request.points, Path) else request.points
        calibration = calibrate_with_points(footage, points, lenses)
        advice = "Check each point's place, and that it is marked where it is seen."
    elif board is not None:
        calibration = yield from calibrate_with_board(
            footage, board, lenses, _seconds(sources, footage[0].fps)
        )
        advice = "Check that they overlap in time, that neither camera moved, and that no lenses are swapped."
    if not (calibration.rms or 0.0) < _USELESS_RMS * max(footage[0].size):
        raise MotionFusionError(
            f"No two cameras fit {footage[0].name} and {footage[1].name}: the best are "
            f"{calibration.rms:.0f} px off.\n{advice}"
        )
    return calibration


def capture(request: CaptureRequest, timings: Timings) -> Job[Capture]:
    """Track a performer in two views, and make a motion of it."""
    check_word("The tracker", request.tracker, TRACKERS)
    is_openpose = request.tracker == "markerless" and holds_keypoints(request.sources.first)
    calibration, session, fitting = (_from_keypoints if is_openpose else _from_footage)(request, timings)
    fit = yield from fitting
    with timings.stage("clean"):
        return finish(fit, calibration.may_be_level, session.fps)


def _from_footage(request: CaptureRequest, timings: Timings) -> tuple[Calibration, Session, Job[Fit]]:
    sources = request.sources
    footage = open_pair(sources.first, sources.second, sources.fps)
    names, fps = (footage[0].name, footage[1].name), footage[0].fps
    calibration = read_calibration(request.cameras, names, sources.use)
    cameras = _for_footage(calibration.cameras, footage, sources)
    session = Session(cameras, names, fps, _seconds(sources, fps), timings)
    if request.tracker == "markerless":
        boxes = _boxes(request, names, [view.size for view in footage])
        return calibration, session, fit_markerless(session, footage, read_model(request.model), boxes)
    colours = DEFAULT_COLOURS if request.suit is None else request.suit
    if isinstance(colours, Path):
        colours = read_colours(colours, footage[0].first()[..., ::-1].astype(np.float32))
    return calibration, session, fit_suit(session, footage, colours)


def _from_keypoints(request: CaptureRequest, timings: Timings) -> tuple[Calibration, Session, Job[Fit]]:
    sources = request.sources
    if (
        sources.second is None
        or not holds_keypoints(sources.second)
        or sources.first.samefile(sources.second)
    ):
        raise MotionFusionError(
            f"{sources.first.name} holds OpenPose files, so B must be the other camera's folder of them."
        )
    names, fps = (sources.first.name, sources.second.name), frame_rate(sources.fps)
    calibration = read_calibration(request.cameras, names, sources.use)
    session = Session(calibration.cameras, names, fps, _seconds(sources, fps), timings)
    boxes = _boxes(request, names, [camera.size for camera in calibration.cameras])
    return calibration, session, fit_openpose(session, (sources.first, sources.second), boxes)


def _for_footage(cameras: Cameras, footage: tuple[Footage, Footage], sources: Sources) -> Cameras:
    sizes = [view.size for view in footage]
    if sizes[0] != sizes[1] and sizes[::-1] == [camera.size for camera in cameras]:
        raise MotionFusionError(
            f"The cameras are swapped: {footage[0].name} has the size of camera '{cameras[1].name}'.\n"
            "Give the videos in the other order."
        )
    first, second = (
        camera.for_pictures(view.size, view.name, sources.rescale)
        for camera, view in zip(cameras, footage, strict=True)
    )
    return first, second


def _seconds(sources: Sources, fps: float) -> float | None:
    if sources.offset is not None and not np.isfinite(sources.offset):
        raise MotionFusionError(f"The offset must be a number of frames, not {sources.offset}.")
    return None if sources.offset is None else sources.offset / fps


def _boxes(request: CaptureRequest, names: tuple[str, str], sizes: list[Size | None]) -> Boxes:
    if len(request.boxes) not in (0, 2):
        raise MotionFusionError(
            f"Give a box for each of the two cameras or for neither, not {len(request.boxes)}."
        )
    first, second = request.boxes or (None, None)
    for box, name, size in zip((first, second), names, sizes, strict=True):
        if box is not None and not _is_in_picture(box, size):
            raise MotionFusionError(
                f"The box for {name} is too small, or outside the picture.\n"
                "Give its left, top, width and height, in pixels of the first frame."
            )
    return first, second


def _is_in_picture(box: Box, size: Size | None) -> bool:
    if len(box) != 4 or not np.isfinite(box).all():
        return False
    inside = np.minimum(np.add(box[:2], box[2:]), size or np.inf) - np.maximum(box[:2], 0)
    return bool(inside.min() >= _SMALLEST_BOX)
