"""The two jobs of capture, from a request to a result: calibrating cameras, and capturing a performer."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import MotionFusionError
from ..model.report import Timings
from ..progress import Job, Progress, part
from ..wording import check_word
from .calibration.board import Board
from .calibration.camera_files import Calibration, read_calibration, read_lenses
from .calibration.from_board import calibrate_with_board
from .calibration.from_points import calibrate_with_points, read_known_points
from .camera import Cameras, phone_camera
from .checks import check_boxes, check_request, check_suit, offsets_in_seconds
from .footage import Footage, frame_rate, open_sources
from .matching.sound import Listener, heard_offsets
from .model import read_model
from .reconstruction import fit_people, fit_suit
from .requests import TRACKERS, CalibrationRequest, CaptureRequest, Sources
from .result import Capture, finish
from .session import Reconstruction, RefusedTakeError, Session, View
from .suit.blobs import find_blobs
from .suit.design import DEFAULT_COLOURS, read_colours
from .suit.palette import SuitColours
from .tracking.blazepose import PoseModel
from .tracking.markerless import track_people
from .tracking.openpose import holds_keypoints, read_openpose
from .tracking.sync import Sync

_SUIT_TRACKING, _PEOPLE_TRACKING = 0.7, 0.9  # shares of a capture's time
_USELESS_RMS = 0.01
"""The reprojection error from which a calibration is refused, as a share of the picture's longer side."""


def calibrate(request: CalibrationRequest) -> Job[Calibration]:
    """Find two cameras' extrinsics, and their intrinsics unless lenses are given."""
    if (request.board is None) == (request.points is None):
        raise MotionFusionError("Give either a board, such as chess:9x6:0.025, or known points.")
    board, sources = None if request.board is None else Board.parse(request.board), request.sources
    first, second = open_sources(sources)
    footage, lenses = (first, second), None
    if request.lenses:
        lenses = read_lenses(request.lenses, [view.name for view in footage], sources.use)
        lenses = _for_footage(lenses, footage, sources)
    if request.points is not None:
        points = read_known_points(request.points) if isinstance(request.points, Path) else request.points
        calibration = calibrate_with_points(footage, points, lenses)
        advice = "Check each point's place, and that it is marked where it is seen."
    elif board is not None:
        offset = next(iter(offsets_in_seconds(sources, 2, first.fps)), None)
        calibration = yield from calibrate_with_board(footage, board, lenses, offset)
        advice = "Check that they overlap in time, that neither camera moved, and that no lenses are swapped."
    if not (calibration.rms or 0.0) < _USELESS_RMS * max(footage[0].size):
        raise MotionFusionError(
            f"No two cameras fit {footage[0].name} and {footage[1].name}: the best are "
            f"{calibration.rms:.0f} px off.\n{advice}"
        )
    return calibration


def capture(request: CaptureRequest, timings: Timings, listen: Listener | None = None) -> Job[Capture]:
    """Track the performers in each view, and make motions of them. `listen` reads a video's sound."""
    check_word("The tracker", request.tracker, TRACKERS)
    check_request(request)
    session, views = _open(request, timings)
    if request.tracker == "suit":
        views, fitting = yield from part(_track_suit(request, session, views, listen), 0.0, _SUIT_TRACKING)
        fitting = part(fitting, _SUIT_TRACKING, 1.0)
    else:
        views = yield from part(_track_people(request, session, views), 0.0, _PEOPLE_TRACKING)
        views = yield from _listened(session, views, listen)
        fitting = part(fit_people(session, views), _PEOPLE_TRACKING, 1.0)
    try:
        found = yield from fitting
    except MotionFusionError as error:
        raise RefusedTakeError(str(error), views) from error
    with timings.stage("clean"):
        return finish(session, found)


def _open(request: CaptureRequest, timings: Timings) -> tuple[Session, list[View]]:
    """Each camera's view, with nothing tracked yet."""
    sources = request.sources
    is_openpose = request.tracker == "markerless" and holds_keypoints(sources.paths[0])
    footage = () if is_openpose else open_sources(sources)
    names = [view.name for view in footage] or [path.name for path in sources.paths]
    fps = footage[0].fps if footage else frame_rate(sources.fps)
    if request.cameras:
        calibration = read_calibration(request.cameras, names, sources.use)
        cameras = _for_footage(calibration.cameras, footage, sources) if footage else calibration.cameras
    else:
        cameras = tuple(phone_camera(view.name, view.size) for view in footage)
        calibration = Calibration(cameras, may_be_level=False)
    views = [View(name, camera) for name, camera in zip(names, cameras, strict=True)]
    for index, own in enumerate(footage):
        views[index] = replace(views[index], footage=own)
    if offsets := offsets_in_seconds(sources, len(views), fps):
        given = zip(views, (0.0, *offsets), strict=True)
        views = [replace(view, sync=Sync(offset, 0.0, by="user")) for view, offset in given]
    is_calibrated = request.cameras is not None
    return Session(
        fps, timings, is_calibrated, calibration.may_be_level, calibration.spare, request.heights
    ), views


def _track_people(request: CaptureRequest, session: Session, views: Sequence[View]) -> Job[list[View]]:
    boxes, tracked = check_boxes(request, views), []
    model = PoseModel(read_model(request.model)) if views[0].footage else None
    with session.timings.stage("track"):
        for index, view in enumerate(views):
            own, share = boxes[index :: len(views)], (index / len(views), (index + 1) / len(views))
            if view.footage and model:
                performers, shake = yield from part(track_people(view.footage, model, own), *share)
            else:
                performers, shake = [], None
                for each in own:
                    job = read_openpose(request.sources.paths[index], session.fps, each)
                    performers.append((yield from part(job, *share)))
            tracked.append(replace(view, performers=tuple(performers), shake=shake))
    return tracked


def _track_suit(
    request: CaptureRequest, session: Session, views: Sequence[View], listen: Listener | None
) -> Job[tuple[list[View], Job[Reconstruction]]]:
    """The views with their likeliest tracks, and the job that goes on from there."""
    footage, tracked, found = [view.footage for view in views if view.footage], [], []
    check_suit(request, footage)
    colours = DEFAULT_COLOURS if request.suit is None else request.suit
    if isinstance(colours, Path):
        colours = read_colours(colours, footage[0].first()[..., ::-1].astype(np.float32))
    suit = SuitColours(colours)
    with session.timings.stage("track"):
        for index, view in enumerate(views):
            share = index / len(views), (index + 1) / len(views)
            blobs, shake = yield from part(find_blobs(footage[index], suit), *share)
            tracked.append(replace(view, performers=(blobs.likeliest(),), shake=shake))
            found.append(blobs)
    tracked = yield from part(_listened(session, tracked, listen), 1.0, 1.0)
    return tracked, fit_suit(session, tracked, found)


def _listened(session: Session, views: list[View], listen: Listener | None) -> Job[list[View]]:
    """The views with the offsets that their sound gives, unless those are known or share one sound."""
    footage = [view.footage for view in views if view.footage and view.footage.half is None]
    if listen is None or len(footage) < 2 or views[0].sync:
        return views
    sounds = []
    with session.timings.stage("sync"):
        for own in footage:
            yield Progress(f"Listening to {own.name}", _PEOPLE_TRACKING)
            sounds.append(listen(own.files[0]) if own.is_video else None)
        return [replace(view, heard=heard) for view, heard in zip(views, heard_offsets(sounds), strict=True)]


def _for_footage(cameras: Cameras, footage: Sequence[Footage], sources: Sources) -> Cameras:
    sizes = [view.size for view in footage]
    if len(set(sizes)) == len(sizes) == 2 and sizes[::-1] == [camera.size for camera in cameras]:
        raise MotionFusionError(
            f"The cameras are swapped: {footage[0].name} has the size of camera '{cameras[1].name}'.\n"
            "Give the videos in the other order."
        )
    return tuple(
        camera.for_pictures(view.size, view.name, sources.rescale)
        for camera, view in zip(cameras, footage, strict=True)
    )
