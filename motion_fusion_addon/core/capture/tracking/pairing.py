"""Stereo consistency: checking that two views show one person at one time, through the given cameras."""

from dataclasses import replace

import numpy as np

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...progress import Job, part
from ..camera import Cameras
from ..fitting.first_pose import FEWEST_LANDMARKS
from ..fitting.layout import STANDARD, Layout
from ..fitting.triangulation import Rays
from .sync import LEAST_OVERLAP, Sync, Views
from .tracks import Tracks

Names = tuple[str, str]

_FEWEST_FRAMES = 4  # in which the performer has to be seen
_AGREES, _DISAGREES = 0.0035, 0.015  # the usual miss between two rays, as a share of the performer's size
_BARELY_AGREES = 0.009  # asked of a brief overlap or a nudged camera, with which more fits by luck
_MOST_NUDGE = np.radians(4)  # the largest correction to the second camera that is believed
_SAME_PLACE = 2.0  # pixels within which two tracked points count as one
_MUCH_BETTER = 0.5  # the share of the miss under which swapped or tipped cameras are the explanation
_SIZES = (0.45, 1.45)  # of a performer, in standard bodies
_UNITS = (1.0, 0.1, 0.01, 0.0254, 10.0, 25.4)  # what a file's lengths may have to be multiplied by


def synchronise(
    cameras: Cameras, tracks: tuple[Tracks, Tracks], names: Names, offset: float | None, twins: Ints | None
) -> Job[Sync]:
    """Find the offset unless it is given, or say why the two views can't belong together."""
    _check(tracks, names, offset)
    views = Views(cameras, tracks, twins)
    known = None if offset is None else Sync(offset, 0.0)
    sync, miss = yield from part(_attempt(views, known), 0.0, 0.4)
    if miss > _AGREES:
        if sync and not sync.is_brief and miss < _BARELY_AGREES:
            known = sync  # near enough for the other explanations to be tried at this offset alone
        _, swapped = yield from part(_attempt(Views(cameras[::-1], tracks, twins), known), 0.4, 0.7)
        is_swapped = swapped < min(_MUCH_BETTER * miss, _DISAGREES)
        # Pressing Record often tips a phone a little.
        again, less = yield from part(_attempt(Views(cameras, tracks, twins, tipped=True), known), 0.7, 1.0)
        if again and not again.is_brief and less < min(_MUCH_BETTER * miss, swapped, _BARELY_AGREES):
            nudge = views.twist(again.offset)
            if abs(nudge) < _MOST_NUDGE:
                return replace(again, nudge=nudge)
        for view, name in zip(tracks, names, strict=True):
            if _is_still(view) and min(miss, swapped) > _BARELY_AGREES:
                raise _nobody(name)
        if is_swapped:
            raise MotionFusionError(
                f"The cameras are swapped: {names[0]} fits camera '{cameras[1].name}', and {names[1]} fits "
                f"'{cameras[0].name}'.\nGive the videos in the other order."
            )
    if sync is None or miss > (_BARELY_AGREES if sync.is_brief else _DISAGREES):
        raise MotionFusionError(
            f"{names[0]} and {names[1]} have no overlap in time in which they show the same motion.\n"
            "Check that they show one take and one person, and that no camera moved since the calibration."
        )
    return sync


def _check(tracks: tuple[Tracks, Tracks], names: Names, offset: float | None) -> None:
    for view, name in zip(tracks, names, strict=True):
        if len(view.times) < _FEWEST_FRAMES or np.ptp(view.times) < LEAST_OVERLAP:
            raise MotionFusionError(f"{name} is too short: a take must last {LEAST_OVERLAP} s or more.")
        if (view.seen.sum(1) >= FEWEST_LANDMARKS).sum() < _FEWEST_FRAMES:
            raise _nobody(name)
    if _are_copies(*tracks):
        raise MotionFusionError(
            f"{names[0]} and {names[1]} are the same footage, given twice.\nGive one video from each camera."
        )
    earliest, latest = LEAST_OVERLAP - tracks[1].times[-1], tracks[0].times[-1] - LEAST_OVERLAP
    if offset is not None and not earliest <= offset <= latest:
        raise MotionFusionError(
            f"{names[0]} and {names[1]} have no overlap in time at an offset of {offset:.2f} s.\n"
            "Correct the offset, or leave it out to have it found."
        )


def _attempt(views: Views, known: Sync | None) -> Job[tuple[Sync | None, float]]:
    sync = known or (yield from views.find())
    return sync, views.disagreement(sync.offset) if sync else np.inf


def _nobody(name: str) -> MotionFusionError:
    return MotionFusionError(
        f"Nobody is in view in {name}.\nCheck the tracker, its box or colours, and that the whole body shows."
    )


def _is_still(tracks: Tracks) -> bool:
    """Whether what was tracked stays put, as things in an empty room do."""
    pixels = tracks.pixels[:, tracks.seen.any(0)]
    return bool(np.nanmedian(rot.norm(pixels - np.nanmedian(pixels, 0))) < _SAME_PLACE / 2)


def _are_copies(first: Tracks, second: Tracks) -> bool:
    """Whether everything lies at the same pixels in both, as in a video that was converted."""
    apart = rot.norm(first.pixels - second.at(first.times).pixels)
    return bool((apart < _SAME_PLACE).sum() > np.isfinite(apart).sum() / 2)


def rays_at(cameras: Cameras, tracks: tuple[Tracks, Tracks], times: Floats) -> Rays:
    """The rays of two sets of tracks on one clock."""
    return Rays.through(cameras, (tracks[0].at(times), tracks[1].at(times)))


def shared_frames(cameras: Cameras, tracks: tuple[Tracks, Tracks], names: Names, fps: float) -> Ints:
    """The frames, at a steady rate, from the first to the last in which both cameras see the performer."""
    frames = np.arange(round(tracks[0].times[-1] * fps) + 1)
    points = rays_at(cameras, tracks, frames / fps).crossings()
    frames = frames[np.isfinite(points[..., 0]).sum(1) >= FEWEST_LANDMARKS]
    if len(frames) < _FEWEST_FRAMES:
        raise MotionFusionError(
            f"Nobody is in view of both cameras at once in {names[0]} and {names[1]}.\n"
            "Check the tracker, its boxes or colours, and the offset."
        )
    return np.arange(frames[0], frames[-1] + 1)


def measure(cameras: Cameras, tracks: tuple[Tracks, Tracks], layout: Layout) -> tuple[float, float]:
    """The performer's size in standard bodies, and the factor that takes the cameras' unit to metres."""
    size = layout.size_of(rays_at(cameras, tracks, tracks[0].times).crossings())
    if np.isnan(size):
        raise MotionFusionError(
            "Nobody's limbs are in view of both cameras. Check the tracker and the calibration."
        )
    for unit in _UNITS:
        if _SIZES[0] < size * unit < _SIZES[1]:
            return size * unit, unit
    raise MotionFusionError(
        f"By this calibration the performer is {size * STANDARD.height:.2g} m tall.\n"
        "Calibrate again, giving the side of the board's squares in metres."
    )
