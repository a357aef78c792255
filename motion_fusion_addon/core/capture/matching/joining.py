"""Joining views into one take. A view that matches none of the others is outvoted, and left out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from ...errors import MotionFusionError
from ...progress import Job, part
from ..calibration.from_performer import ALIKE_MOTION, SAME_MOTION, adjust
from ..fitting.layout import ANATOMY, Layout
from ..session import FIRST, Session, View, cameras_of, on_one_clock
from ..tracking.sync import UNSURE, RayPair, Sync
from . import causes
from .pairing import given_offset, heard_offset, join_calibrated
from .voting import reconciled

Join = Callable[[View, View], Job[View]]
"""Gives the second view with its camera placed and its offset from the first, or refuses the two."""
Refusals = dict[int, MotionFusionError]

_AS_ALIKE = 0.15  # by which the motions may be less alike at the sound's offset than at the best
_MOST_PARTNERS = 3  # views that one is tried against before it is left out


def join_views(
    session: Session, views: Sequence[View], layout: Layout
) -> Job[tuple[list[View], dict[View, str]]]:
    """The views that agree, in one world and on their first one's clock; and why each other was left out."""
    refusals: Refusals = {}
    for index, view in enumerate(views):
        try:
            causes.refuse_useless(view)
        except MotionFusionError as error:
            refusals[index] = error
    usable = {index: view for index, view in enumerate(views) if index not in refusals}
    if len(usable) < min(2, len(views)):
        raise next(iter(refusals.values()))
    for pair in combinations(usable.values(), 2):
        causes.refuse_copies(pair)
    if len(views) == 1:
        return [replace(views[0], sync=FIRST)], {}
    spare = (*session.spare, *cameras_of(views))

    def calibrated(first: View, second: View) -> Job[View]:
        others = tuple(
            camera for camera in spare if camera.name not in (first.camera.name, second.camera.name)
        )
        return join_calibrated(first, second, layout, others)

    join = calibrated if session.is_calibrated else _join_uncalibrated
    joined = yield from part(_largest_group(usable, join, refusals), 0.0, 0.7)
    kept = [joined[index] for index in sorted(joined)]
    if layout is ANATOMY:
        kept = yield from part(_refined(kept, session.is_calibrated), 0.7, 1.0)
    left_out = {}
    for index in sorted(refusals.keys() - joined.keys()):
        why = " ".join(str(refusals[index]).splitlines())
        left_out[replace(views[index], sync=None)] = f"{views[index].name} was left out. {why}"
    return [replace(view, sync=view.sync and view.sync.snapped()) for view in kept], left_out


def _largest_group(views: dict[int, View], join: Join, refusals: Refusals) -> Job[dict[int, View]]:
    """The most views that match. Why any did not is added to the `refusals`."""
    best: dict[int, View] = {}
    for first in list(views)[:-1][:_MOST_PARTNERS]:
        if first not in best and 2 * len(best) <= len(views):
            best = max(best, (yield from _group(views, first, join, refusals)), key=len)
    if len(best) < 2:
        raise refusals[next(iter(views))]
    return best


def _group(views: dict[int, View], first: int, join: Join, refusals: Refusals) -> Job[dict[int, View]]:
    """One view, and each later one that matches it or another of the group, on that view's clock."""
    group, tried = {first: replace(views[first], sync=FIRST)}, set()
    for index in [index for index in views if index > first] * 2:  # twice, as a later view may be the link
        view = views[index]
        if view.sync:
            view = replace(view, sync=replace(view.sync, offset=view.offset - views[first].offset))
        for partner in list(group)[:_MOST_PARTNERS]:
            if index in group or (partner, index) in tried:
                continue
            tried.add((partner, index))
            done = len(group) / len(views)
            try:
                joined = yield from part(join(group[partner], view), done, done)
            except MotionFusionError as error:
                refusals.setdefault(index, error)
                refusals.setdefault(partner, error)
            else:
                group[index] = replace(
                    joined, sync=(joined.sync or FIRST).after(group[partner].sync or FIRST)
                )
    return group


def _join_uncalibrated(first: View, second: View) -> Job[View]:
    """The second view, placed and synchronised roughly by the lifted poses."""
    pair, sync, heard = (first, second), given_offset(first, second), heard_offset(first, second)
    lifted = causes.lifted_pair(pair)
    offset, likeness = (sync.offset, lifted.likeness(sync.offset)) if sync else (yield from lifted.find())
    if sync is None and heard is not None and lifted.likeness(heard) > likeness - _AS_ALIKE:
        sync = Sync(heard, 0.0, by="sound")
    elif sync is None and likeness > ALIKE_MOTION:
        sync = Sync(offset, 0.0)
    is_suspect = likeness < SAME_MOTION and causes.are_strangers(pair)
    if (
        sync
        and lifted.overlaps(sync.offset)
        and not is_suspect
        and not (yield from causes.is_mirrored(pair, likeness))
    ):
        tracks = first.tracks, second.tracks.delayed(sync.offset)
        rough = first.camera, lifted.placed(sync.offset)
        cameras = yield from adjust(rough, reconciled(rough, tracks))
        if RayPair(cameras, tracks, ANATOMY.twins).disagreement(0.0) < causes.DISAGREES:
            return replace(second, camera=rough[1], sync=sync)
    raise MotionFusionError((yield from causes.mismatch(pair, ANATOMY, is_calibrated=False)))


def _refined(views: list[View], is_calibrated: bool) -> Job[list[View]]:
    """The views with finer offsets, now that sides can be repaired; and placed, if they were not."""
    for again in (False,) if is_calibrated else (False, True):
        tracks = reconciled(cameras_of(views), on_one_clock(views))
        if not is_calibrated:
            cameras = yield from adjust(cameras_of(views), tracks, again)
            views = [replace(view, camera=camera) for view, camera in zip(views, cameras, strict=True)]
        for index, view in enumerate(views[1:], 1):
            if view.sync and view.sync.by != "user":
                rays = RayPair(
                    (views[0].camera, view.camera), (tracks[0], tracks[index].delayed(-view.offset))
                )
                finer = rays.refine(view.offset)
                is_vague = view.sync.sigma > UNSURE
                finer = replace(finer, sigma=max(finer.sigma, view.sync.sigma * is_vague))
                sync = rays.with_sound(finer, heard_offset(views[0], view)) or finer
                views[index] = replace(view, sync=replace(sync, nudge=view.sync.nudge))
    return views
