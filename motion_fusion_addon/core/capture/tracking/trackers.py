"""The capture pipelines, from two cameras' footage to a fitted figure: suit, markerless and OpenPose."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...math.arrays import Floats, Ints
from ...model.report import Timings
from ...progress import Job, part
from ..camera import Cameras, nudged, scaled
from ..fitting.articulation import Figure
from ..fitting.first_pose import first_pose
from ..fitting.fit import FROM_NEAR, fit_figure
from ..fitting.layout import ANATOMY
from ..fitting.triangulation import Rays
from ..footage import Footage
from ..requests import Box
from ..suit.bands import match_bands
from ..suit.blobs import Blobs, find_blobs
from ..suit.design import SUIT
from ..suit.palette import SuitColours
from ..suit.patch_filter import follow_patches
from .markerless import PoseModel, track_person
from .openpose import read_openpose
from .pairing import Names, measure, rays_at, shared_frames, synchronise
from .sides import repair_sides
from .sync import Sync, Views
from .tracks import Tracks

Boxes = tuple[Box | None, Box | None]


@dataclass(frozen=True)
class Session:
    """What every tracker needs to know.

    Attributes:
        fps: The rate of the result, which is the first camera's.
        offset: Seconds by which the second camera started after the first; None to find it.
    """

    cameras: Cameras
    names: Names
    fps: float
    offset: float | None
    timings: Timings


@dataclass(frozen=True, eq=False)
class Fit:
    """A figure at some `frames` of the first camera, and the `rays` that it was fitted to.

    `unit` is what the calibration's lengths had to be multiplied by to give `cameras` in metres.
    """

    figure: Figure
    frames: Ints
    rays: Rays
    cameras: Cameras
    sync: Sync
    unit: float


def fit_suit(session: Session, footage: tuple[Footage, Footage], colours: Floats) -> Job[Fit]:
    """Capture a performer in the suit, whose patches have these colours (16, 3)."""
    suit = SuitColours(colours)
    with session.timings.stage("track"):
        first = yield from part(find_blobs(footage[0], suit), 0.0, 0.35)
        second = yield from part(find_blobs(footage[1], suit), 0.35, 0.7)
    return (yield from part(fit_blobs(session, first, second), 0.7, 1.0))


def fit_blobs(session: Session, first: Blobs, second: Blobs) -> Job[Fit]:
    """The suit tracker, from the spots of colour in each view."""
    with session.timings.stage("sync"):
        rough = first.likeliest(), second.likeliest()
        sync = yield from part(
            synchronise(session.cameras, rough, session.names, session.offset, None), 0.0, 0.1
        )
        blobs = first, second.delayed(sync.offset)
    with session.timings.stage("track"):
        cameras = nudged(session.cameras, sync.nudge)
        size, unit = measure(cameras, (rough[0], rough[1].delayed(sync.offset)), SUIT)
        cameras = scaled(cameras, unit)
        tracks = yield from part(follow_patches(cameras, blobs, size), 0.1, 0.3)
    with session.timings.stage("fit"):
        frames = shared_frames(cameras, tracks, session.names, session.fps)
        times = frames / session.fps
        rays = rays_at(cameras, tracks, times)
        start = first_pose(rays.crossings(), SUIT, session.fps)
        figure = yield from part(fit_figure(start, rays, session.fps), 0.3, 0.65)
        a, b = (match_bands(figure, times, *view) for view in zip(cameras, blobs, tracks, strict=True))
        if session.offset is None:
            finer = Views(cameras, (a, b)).refine(0.0)
            sync = replace(sync, offset=sync.offset + finer.offset, sigma=finer.sigma)
            b = b.delayed(finer.offset)
        kept = shared_frames(cameras, (a, b), session.names, session.fps)
        figure, frames = figure[kept[0] - frames[0] : kept[-1] + 1 - frames[0]], kept
        rays = rays_at(cameras, (a, b), frames / session.fps)
        figure = yield from part(fit_figure(figure, rays, session.fps, FROM_NEAR), 0.65, 1.0)
    return Fit(figure, frames, rays, cameras, sync, unit)


def fit_markerless(
    session: Session, footage: tuple[Footage, Footage], weights: bytes, boxes: Boxes
) -> Job[Fit]:
    """Capture a performer in ordinary clothes, with the pose model's `weights`."""
    model = PoseModel(weights)
    return _fit_person(
        session, *(track_person(view, model, box) for view, box in zip(footage, boxes, strict=True))
    )


def fit_openpose(session: Session, folders: tuple[Path, Path], boxes: Boxes) -> Job[Fit]:
    """Capture a performer from two folders of OpenPose's output."""
    jobs = (read_openpose(folder, session.fps, box) for folder, box in zip(folders, boxes, strict=True))
    return _fit_person(session, *jobs)


def _fit_person(session: Session, first: Job[Tracks], second: Job[Tracks]) -> Job[Fit]:
    with session.timings.stage("track"):
        tracks = (yield from part(first, 0.0, 0.45)), (yield from part(second, 0.45, 0.9))
    return (yield from part(fit_tracks(session, tracks), 0.9, 1.0))


def fit_tracks(session: Session, tracks: tuple[Tracks, Tracks]) -> Job[Fit]:
    """Capture a performer from tracks of the `ANATOMY`, each on its own camera's clock."""
    with session.timings.stage("sync"):
        matching = synchronise(session.cameras, tracks, session.names, session.offset, ANATOMY.twins)
        sync = yield from part(matching, 0.0, 0.2)
    with session.timings.stage("fit"):
        cameras = nudged(session.cameras, sync.nudge)
        tracks = repair_sides(cameras, (tracks[0], tracks[1].delayed(sync.offset)), ANATOMY)
        _, unit = measure(cameras, tracks, ANATOMY)
        cameras = scaled(cameras, unit)
        frames = shared_frames(cameras, tracks, session.names, session.fps)
        rays = rays_at(cameras, tracks, frames / session.fps)
        start = first_pose(rays.crossings(), ANATOMY, session.fps)
        figure = yield from part(fit_figure(start, rays, session.fps), 0.2, 1.0)
    return Fit(figure, frames, rays, cameras, sync, unit)
