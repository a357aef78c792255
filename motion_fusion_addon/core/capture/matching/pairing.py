"""Stereo consistency: checking that two calibrated views show one person at one time."""

from dataclasses import replace

import numpy as np

from ...errors import MotionFusionError
from ...progress import Job, part
from ..calibration.from_performer import ALIKE_MOTION
from ..camera import Cameras, nudged
from ..fitting.layout import ANATOMY, Layout
from ..session import View, cameras_of, names_of
from ..tracking.sync import LEAST_OVERLAP, UNSURE, RayPair, Sync
from . import causes
from .causes import AGREES, BARELY_AGREES, DISAGREES, Pair, lifted_pair

_MOST_NUDGE = np.radians(4)  # the largest correction to the second camera that is believed
_MUCH_BETTER = 0.6  # the share of the miss under which a changed camera or picture is the explanation
_PLAINLY_BETTER = 0.8  # and under which it is a likelier one than a camera that was tipped


def join_calibrated(first: View, second: View, layout: Layout, spare: Cameras) -> Job[View]:
    """The second view, synchronised with the first and tipped if need be; or say why they don't match."""
    pair, known = (first, second), given_offset(first, second)
    sync, miss = yield from part(_attempt(pair, layout, known), 0.0, 0.3)
    is_mirrored = False
    if miss > AGREES and first.tracks.lifted is not None:
        offset, likeness = yield from part(lifted_pair(pair).find(), 0.3, 0.3)
        is_mirrored = yield from part(causes.is_mirrored(pair, likeness), 0.3, 0.3)
        is_sure = sync and sync.sigma < UNSURE and not sync.is_brief and miss < DISAGREES
        if not is_sure and not known and likeness > ALIKE_MOTION and not is_mirrored:
            rays = _rays(pair, layout)  # a poor calibration misleads the rays, but not the lifted poses
            by_poses = rays.with_sound(rays.refine(offset), heard_offset(*pair))
            sync, miss = yield from _attempt(pair, layout, by_poses)
    if miss > AGREES:
        near = DISAGREES if layout is ANATOMY else BARELY_AGREES
        if sync and not sync.is_brief and miss < near and not is_mirrored:
            known = sync  # near enough for the other explanations to be tried at this offset alone
        # Pressing Record often tips a phone a little.
        tipped, less = yield from part(_attempt(pair, layout, known, tipped=True), 0.3, 0.5)
        nudge = _rays(pair, layout).twist(tipped.offset) if tipped and not tipped.is_brief else np.inf
        is_tipped = less < min(_MUCH_BETTER * miss, BARELY_AGREES) and abs(nudge) < _MOST_NUDGE
        least, cause = min(_MUCH_BETTER * miss, _PLAINLY_BETTER * less if is_tipped else DISAGREES), None
        # Lifted poses also seem mirrored where the model took front for back, so the rays must bear it out.
        least = _PLAINLY_BETTER * miss if is_mirrored else least
        for message, changed in causes.mix_ups(pair, layout, spare, miss):
            found, other = yield from part(_attempt(changed, layout, known), 0.5, 0.5)
            if found and other < min(least, AGREES if found.is_brief else np.inf):
                least, cause = other, message
        if miss > BARELY_AGREES and not is_tipped and not cause:
            causes.refuse_still(pair)
        if cause:
            raise MotionFusionError(cause)
        if tipped and is_tipped:
            sync, miss = replace(tipped, nudge=nudge), less
    if sync is None or miss > (BARELY_AGREES if sync.is_brief else DISAGREES):
        raise MotionFusionError((yield from causes.mismatch(pair, layout, is_calibrated=True)))
    return replace(second, camera=nudged(cameras_of(pair), sync.nudge)[1], sync=sync)


def given_offset(first: View, second: View) -> Sync | None:
    """The offset between two views, if the user gave it."""
    if second.sync is None:
        return None
    offset = second.offset - first.offset
    if not LEAST_OVERLAP - second.tracks.times[-1] <= offset <= first.tracks.times[-1] - LEAST_OVERLAP:
        raise MotionFusionError(
            f"{names_of((first, second))} have no overlap in time at an offset of {offset:.2f} s.\n"
            "Correct the offset, or leave it out to have it found."
        )
    return replace(second.sync, offset=offset)


def heard_offset(first: View, second: View) -> float | None:
    """The offset between two views by their sound, if both have the same."""
    return None if first.heard is None or second.heard is None else second.heard - first.heard


def _rays(pair: Pair, layout: Layout, tipped: bool = False) -> RayPair:
    twins = layout.twins if layout is ANATOMY else None  # a suit's colours tell left from right
    return RayPair(cameras_of(pair), [view.tracks for view in pair], twins, tipped)


def _attempt(
    pair: Pair, layout: Layout, known: Sync | None, tipped: bool = False
) -> Job[tuple[Sync | None, float]]:
    rays = _rays(pair, layout, tipped)
    sync = known or rays.with_sound((yield from rays.find()), heard_offset(*pair))
    return sync, rays.disagreement(sync.offset) if sync else np.inf
