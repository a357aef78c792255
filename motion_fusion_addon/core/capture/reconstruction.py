"""From each camera's tracks or spots of colour to fitted figures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import MotionFusionError
from ..math.arrays import Bools, Floats, Ints
from ..math.curves import runs
from ..progress import Job, part
from .camera import Cameras, scaled
from .fitting.first_pose import first_pose
from .fitting.fit import FROM_NEAR, fit_figure
from .fitting.grounding import grounded
from .fitting.layout import ANATOMY, STANDARD, Layout
from .fitting.lifting import lifted_points
from .fitting.triangulation import Rays
from .matching.causes import FEWEST_FRAMES
from .matching.joining import join_views
from .matching.pairing import heard_offset
from .matching.voting import reconciled
from .requests import USUAL_HEIGHT
from .session import Fit, Reconstruction, Session, View, cameras_of, names_of, on_one_clock
from .suit.bands import match_bands
from .suit.blobs import Blobs
from .suit.design import SUIT
from .suit.patch_filter import follow_patches
from .tracking.sides import repair_identities
from .tracking.sync import RayPair
from .tracking.tracks import FEWEST_LANDMARKS, Tracks

_SIZES = (0.45, 1.45)  # of a performer, in standard bodies
_UNITS = (1.0, 0.1, 0.01, 0.0254, 10.0, 25.4)  # what a file's lengths may have to be multiplied by
_LONG_CUT = 0.25  # seconds of disagreeing views at either end of a take, from which they are reported


def fit_people(session: Session, tracked: Sequence[View]) -> Job[Reconstruction]:
    """Capture each performer from views with tracks of the `ANATOMY`."""
    with session.timings.stage("sync"):
        views, left_out = yield from part(join_views(session, tracked, ANATOMY), 0.0, 0.3)
    problems = list(left_out.values())
    count, fits = len(views[0].performers), []
    heights = (*session.heights, *[USUAL_HEIGHT] * count)
    with session.timings.stage("fit"):
        if count > 1 and len(views) > 1:
            views = _with_identities_repaired(views)
        people = [reconciled(cameras_of(views), on_one_clock(views, index)) for index in range(count)]
        if session.is_calibrated and len(views) > 1:
            views = _in_metres(views, people[0], ANATOMY, problems)[0]
        for index, tracks in enumerate(people):
            if len(views) == 1:
                job = _fit_draft(views[0], tracks[0], session.fps, heights[index])
            else:
                job = _fit_person(views, tracks, session.fps, problems)
            fits.append((yield from part(job, 0.3 + 0.7 * index / count, 0.3 + 0.7 * (index + 1) / count)))
        if not session.is_calibrated and len(views) > 1:
            factor = heights[0] / fits[0].figure.motion(session.fps).body.height
            views = _scaled(views, factor)
            fits = [
                Fit(
                    fit.figure.scaled(factor),
                    fit.frames,
                    replace(fit.rays, origins=fit.rays.origins * factor),
                )
                for fit in fits
            ]
    return Reconstruction(tuple(fits), tuple(views), tuple(left_out), tuple(problems))


def _with_identities_repaired(views: Sequence[View]) -> list[View]:
    pairs = repair_identities(
        cameras_of(views), list(zip(*(on_one_clock(views, index) for index in (0, 1)), strict=True))
    )
    return [
        replace(view, performers=tuple(tracks.delayed(-view.offset) for tracks in pair))
        for view, pair in zip(views, pairs, strict=True)
    ]


def _fit_person(views: Sequence[View], tracks: Sequence[Tracks], fps: float, problems: list[str]) -> Job[Fit]:
    frames = _shared_frames(views, tracks, fps)
    every = _all_frames(tracks, fps)
    is_cut = np.sum([_in_view(view.at(every / fps).pixels) for view in tracks], 0) > 1
    is_cut[frames[0] : frames[-1] + 1] = False
    problems += [
        f"Frames {start} to {end - 1} were left out: the cameras follow different people there. "
        "Draw a new box where the overlay shows one going astray."
        for start, end in runs(is_cut)
        if end - start > _LONG_CUT * fps
    ]
    rays = _rays_at(cameras_of(views), tracks, frames / fps)
    points = rays.crossings()
    _size_of(points, ANATOMY)
    return Fit((yield from fit_figure(first_pose(points, ANATOMY, fps), rays, fps)), frames, rays)


def _fit_draft(view: View, tracks: Tracks, fps: float, height: float) -> Job[Fit]:
    """A figure from one camera: the lifted poses give the depths, and the height gives the distance."""
    every, centre = _all_frames([tracks], fps), view.camera.centre
    points = lifted_points(view.camera, tracks.at(every / fps))
    frames = _span(every, _in_view(points), f"Nobody stays in view in {view.name}.")
    start = first_pose(centre + (points[frames] - centre) * height / STANDARD.height, ANATOMY, fps)
    rays = _rays_at((view.camera,), [tracks], frames / fps)
    return Fit(grounded((yield from fit_figure(start, rays, fps)), centre, fps), frames, rays)


def fit_suit(session: Session, tracked: Sequence[View], found: Sequence[Blobs]) -> Job[Reconstruction]:
    """Capture a performer in the suit, from the spots of colour in each view and the likeliest tracks."""
    by_tracks, fps = {view.tracks: blobs for view, blobs in zip(tracked, found, strict=True)}, session.fps
    with session.timings.stage("sync"):
        views, left_out = yield from part(join_views(session, tracked, SUIT), 0.0, 0.1)
        problems = list(left_out.values())
        blobs = [by_tracks[view.tracks].delayed(view.offset) for view in views]
    with session.timings.stage("track"):
        views, size = _in_metres(views, on_one_clock(views), SUIT, problems)
        cameras = cameras_of(views)
        tracks: list[Tracks] = []
        for index in range(1, len(views)):
            job = follow_patches((cameras[0], cameras[index]), (blobs[0], blobs[index]), size)
            pair = yield from part(job, *(0.1 + 0.2 * done / (len(views) - 1) for done in (index - 1, index)))
            tracks += pair[bool(tracks) :]
    with session.timings.stage("fit"):
        frames = _shared_frames(views, tracks, fps)
        rays = _rays_at(cameras, tracks, frames / fps)
        figure = yield from part(fit_figure(first_pose(rays.crossings(), SUIT, fps), rays, fps), 0.3, 0.65)
        tracks = [
            match_bands(figure, frames / fps, *view) for view in zip(cameras, blobs, tracks, strict=True)
        ]
        for index, view in enumerate(views[1:], 1):
            if view.sync and view.sync.by != "user":
                own = tracks[index].delayed(-view.offset)
                both = RayPair((cameras[0], view.camera), (tracks[0], own))
                finer = both.refine(view.offset)
                finer = both.with_sound(finer, heard_offset(views[0], view)) or finer
                views[index] = replace(view, sync=replace(finer, nudge=view.sync.nudge))
                tracks[index] = own.delayed(finer.offset)
        kept = _shared_frames(views, tracks, fps)
        kept = kept[(kept >= frames[0]) & (kept <= frames[-1])]
        rays = _rays_at(cameras, tracks, kept / fps)
        figure = figure[kept[0] - frames[0] : kept[-1] + 1 - frames[0]]
        figure = yield from part(fit_figure(figure, rays, fps, FROM_NEAR), 0.65, 1.0)
    return Reconstruction((Fit(figure, kept, rays),), tuple(views), tuple(left_out), tuple(problems))


def _rays_at(cameras: Cameras, tracks: Sequence[Tracks], times: Floats) -> Rays:
    return Rays.through(cameras, [view.at(times) for view in tracks])


def _all_frames(tracks: Sequence[Tracks], fps: float) -> Ints:
    """The first view's frames, at a steady rate."""
    return np.arange(round(tracks[0].times[-1] * fps) + 1)


def _in_view(points: Floats) -> Bools:
    return np.isfinite(points[..., 0]).sum(1) >= FEWEST_LANDMARKS


def _shared_frames(views: Sequence[View], tracks: Sequence[Tracks], fps: float) -> Ints:
    """The frames from the first to the last in which two cameras see the performer."""
    every = _all_frames(tracks, fps)
    points = _rays_at(cameras_of(views), tracks, every / fps).crossings()
    return _span(every, _in_view(points), f"Nobody is in view of two cameras at once in {names_of(views)}.")


def _span(frames: Ints, in_view: Bools, refusal: str) -> Ints:
    if in_view.sum() < FEWEST_FRAMES:
        raise MotionFusionError(f"{refusal}\nCheck the tracker, its boxes or colours, and the offset.")
    return np.arange(frames[in_view][0], frames[in_view][-1] + 1)


def _size_of(points: Floats, layout: Layout) -> float:
    """The performer's size in standard bodies, which must be measurable."""
    if np.isnan(size := layout.size_of(points)):
        raise MotionFusionError(
            "Nobody's limbs are in view of two cameras. Check the tracker and the calibration."
        )
    return size


def _in_metres(
    views: Sequence[View], tracks: Sequence[Tracks], layout: Layout, problems: list[str]
) -> tuple[list[View], float]:
    """The views with their cameras in metres, whatever the file's unit; and the performer's size."""
    size = _size_of(_rays_at(cameras_of(views), tracks, tracks[0].times).crossings(), layout)
    unit = next((unit for unit in _UNITS if _SIZES[0] < size * unit < _SIZES[1]), None)
    if unit is None:
        raise MotionFusionError(
            f"By this calibration the performer is {size * STANDARD.height:.2g} m tall.\n"
            "Calibrate again, giving the side of the board's squares in metres."
        )
    if unit != 1:
        problems.append(
            f"The calibration's lengths were multiplied by {unit:g} to give a human height. "
            "Check the unit of its board."
        )
    return _scaled(views, unit), size * unit


def _scaled(views: Sequence[View], factor: float) -> list[View]:
    cameras = scaled(cameras_of(views), factor)
    return [replace(view, camera=camera) for view, camera in zip(views, cameras, strict=True)]
