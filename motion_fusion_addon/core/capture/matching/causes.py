"""Naming the cause when a view is of no use, or two views do not match."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np
from scipy.ndimage import median_filter

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...progress import Job
from ..calibration.from_performer import SAME_MOTION, LiftedPair
from ..camera import Cameras
from ..fitting.layout import ANATOMY, Layout
from ..session import View, cameras_of, names_of
from ..tracking.looks import unlikeness
from ..tracking.sync import LEAST_OVERLAP, RayPair
from ..tracking.tracks import Tracks

Pair = tuple[View, View]

FEWEST_FRAMES = 4
"""In which the performer has to be seen."""
AGREES, DISAGREES = 0.0035, 0.015
"""The usual miss between two rays, as a share of the performer's size."""
BARELY_AGREES = 0.009
"""The miss that is asked of a brief overlap or a nudged camera, with which more fits by luck."""
_SAME_PLACE = 2.0  # pixels within which two tracked points count as one
_CROPS = (1.15, 1.25, 1.4, 1.6, 2.0)  # the enlargements that are tried
_TURNS = {1: "on its side", 2: "upside down", 3: "on its side"}  # by quarter turns
_OPENING = 1 / 3  # share of the first view in which a box is taken to be still on its performer
_ASTRAY = 2 * DISAGREES  # the miss from which two views follow different people
_MIRROR_GAIN = 0.75  # share of its mirror image's likeness under which a view is the mirrored one
_SURELY_MIRRORED = 0.7  # the likeness that its mirror image must have for that to be named as the cause
_STRANGERS = 17.0  # the unlikeness of two people, more than two cameras make of one
_NO_CALIBRATION = "or capture without the calibration"


def refuse_useless(view: View) -> None:
    """Refuse a view that is too short, or that lacks a performer."""
    if len(view.tracks.times) < FEWEST_FRAMES or np.ptp(view.tracks.times) < LEAST_OVERLAP:
        raise MotionFusionError(f"{view.name} is too short: a take must last {LEAST_OVERLAP} s or more.")
    if any(tracks.in_view.sum() < FEWEST_FRAMES for tracks in view.performers):
        raise _nobody(view)


def refuse_copies(pair: Pair) -> None:
    """Refuse two views in which everything lies at the same pixels, as in a video that was converted."""
    first, second = (view.tracks for view in pair)
    apart = rot.norm(first.pixels - second.at(first.times).pixels)
    if (apart < _SAME_PLACE).sum() > np.isfinite(apart).sum() / 2:
        raise MotionFusionError(
            f"{names_of(pair)} are the same footage, given twice.\nGive one video from each camera."
        )


def refuse_still(pair: Pair) -> None:
    """Refuse a view in which what was tracked stays put, as things in an empty room do."""
    for view in pair:
        pixels = view.tracks.pixels[:, view.tracks.seen.any(0)]
        if np.nanmedian(rot.norm(pixels - np.nanmedian(pixels, 0))) < _SAME_PLACE / 2:
            raise _nobody(view)


def hides_legs(tracks: Tracks, layout: Layout) -> bool:
    """Whether the ankles are mostly missing where the performer is in view."""
    in_view = tracks.in_view
    return bool(tracks.clear[in_view][:, layout.pair("ankle")].any(1).mean() < 1 / 2)


def lifted_pair(pair: Pair) -> LiftedPair:
    """Two views' lifted poses."""
    return LiftedPair(cameras_of(pair), [view.tracks for view in pair])


def is_mirrored(pair: Pair, likeness: float, least: float = SAME_MOTION) -> Job[bool]:
    """Whether two views' motions, of this likeness, are plainly more alike with one of them mirrored."""
    _, mirrored = yield from lifted_pair((pair[0], _mirrored(pair[1], ANATOMY))).find()
    return mirrored > least and likeness < _MIRROR_GAIN * mirrored


def are_strangers(pair: Pair) -> bool:
    """Whether two views' performers wear different colours."""
    own, other = (view.tracks.colours for view in pair)
    return own is not None and other is not None and unlikeness(own, other) > _STRANGERS


def mix_ups(pair: Pair, layout: Layout, spare: Cameras, miss: float) -> Iterator[tuple[str, Pair]]:
    """Ways in which footage may not be what was calibrated: a message, and the views with that undone.

    The smaller the views' `miss`, the fewer are offered: with enough freedom, any change can lessen it.
    """
    (first, second), thorough = pair, miss > BARELY_AGREES
    for own, other in permutations((*cameras_of(pair), *spare * thorough), 2):
        fits = f"{first.name} fits camera '{own.name}', and {second.name} fits '{other.name}'"
        changed = replace(first, camera=own), replace(second, camera=other)
        if (own, other) == (second.camera, first.camera):
            yield f"The cameras are swapped: {fits}.\nGive the videos in the other order.", changed
        elif (own, other) != (first.camera, second.camera):
            yield f"These are the wrong cameras of the calibration: {fits}.\nName those two.", changed
    for chosen in ((first,), (second,), pair):
        subject = f"{names_of(chosen)} {'are' if len(chosen) > 1 else 'is'}"
        a, b = (_mirrored(view, layout) if view in chosen else view for view in pair)
        yield f"{subject} mirrored, as a front camera's video often is.\nFlip it back.", (a, b)
        for factor in _CROPS * (thorough if len(chosen) == 1 else miss > DISAGREES):
            a, b = (replace(v, camera=v.camera.zoomed(factor)) if v in chosen else v for v in pair)
            yield (
                f"{subject} cropped or zoomed about {factor:g} times since the calibration, as by "
                f"stabilisation.\nTurn that off, or calibrate with it on, {_NO_CALIBRATION}.",
                (a, b),
            )
        for quarters, how in _TURNS.items() if thorough and len(chosen) == 1 else ():
            a, b = (_rolled(view, quarters) if view in chosen else view for view in pair)
            yield f"{subject} {how}, against its calibration.\nTurn it back, {_NO_CALIBRATION}.", (a, b)


def mismatch(pair: Pair, layout: Layout, is_calibrated: bool) -> Job[str]:
    """Why two views do not match, where no mix-up of cameras explains it."""
    first = pair[0]
    if is_calibrated and layout is ANATOMY and (frame := (yield from _parting(pair))) is not None:
        return (
            f"{names_of(pair)} agree only until frame {frame} of {first.name}: there, someone else took the "
            "box in one of them.\nSee which in the overlay, and draw a new box after that."
        )
    for view in pair:
        if hides_legs(view.tracks, layout):
            return f"The legs are hidden in {view.name}, and the rest is too little.\nFilm the whole body."
    likeness = (yield from lifted_pair(pair).find())[1] if first.tracks.lifted is not None else None
    if likeness is not None and (yield from is_mirrored(pair, likeness, _SURELY_MIRRORED)):
        return (
            f"One of {names_of(pair)} is mirrored, as a front camera's video often is.\nFlip it back. "
            "If neither is, the tracker took front for back: draw a box where the face shows."
        )
    is_same_motion = likeness is not None and likeness > SAME_MOTION
    if are_strangers(pair) and not is_same_motion:
        return (
            f"{names_of(pair)} seem to follow two different people, to judge by their clothes.\n"
            "Draw a box round the performer in each video."
        )
    if is_calibrated and is_same_motion:
        return (
            f"{names_of(pair)} show the same motion, but not from where the calibration has the cameras.\n"
            f"It is of other cameras, or one was moved: calibrate again, {_NO_CALIBRATION}."
        )
    more = "and that no camera moved since the calibration" if is_calibrated else "or give the offset"
    return (
        f"{names_of(pair)} have no overlap in time in which they show the same motion.\n"
        f"Check that they show one take and one person, {more}."
    )


def _parting(pair: Pair) -> Job[int | None]:
    """The first view's frame from which two views, which began by agreeing, follow different people."""
    first, second = (view.tracks for view in pair)
    opening = first.only((first.times < _OPENING * first.times[-1])[:, None])
    sync = yield from RayPair(cameras_of(pair), (opening, second), ANATOMY.twins).find()
    if sync is None or sync.is_brief:
        return None
    frames, misses = RayPair(cameras_of(pair), (first, second), ANATOMY.twins).misses(sync.offset)
    frames, misses = frames[np.isfinite(misses)], misses[np.isfinite(misses)]
    parting = int((median_filter(misses, FEWEST_FRAMES + 1, mode="nearest") > _ASTRAY).argmax())
    if not parting or np.ptp(first.times[frames[:parting]]) < LEAST_OVERLAP:
        return None
    is_plain = np.median(misses[:parting]) < BARELY_AGREES and np.median(misses[parting:]) > _ASTRAY
    return int(frames[parting]) if is_plain else None


def _mirrored(view: View, layout: Layout) -> View:
    width = view.camera.size[0] if view.camera.size else round(2 * view.camera.matrix[0, 2])
    twins = layout.twins if layout is ANATOMY else np.arange(len(layout))  # a patch keeps its colour
    return replace(view, performers=(view.tracks.mirrored(width, twins),))


def _rolled(view: View, quarters: int) -> View:
    roll, camera = rot.to_matrix(rot.about(rot.Z, quarters * np.pi / 2)), view.camera
    return replace(
        view, camera=replace(camera, rotation=roll @ camera.rotation, translation=roll @ camera.translation)
    )


def _nobody(view: View) -> MotionFusionError:
    return MotionFusionError(
        f"Nobody is in view in {view.name}.\n"
        "Check the tracker, its box or colours, and that the whole body shows."
    )
