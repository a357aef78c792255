"""Repairing frames in which a tracker took left for right, or one performer for the other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...skeleton.joints import UPPER
from ..camera import Cameras
from ..fitting.layout import Layout
from ..fitting.triangulation import Rays, epipolar_error
from .tracks import Tracks, nearest

_EXCHANGED = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])  # each state: whether in the first and second view
_RELUCTANCE = 0.3  # cost of a frame in which the tracker is overruled
_STEADINESS = 2.0  # cost of starting or ceasing to overrule it


def repair_sides(cameras: Cameras, tracks: Sequence[Tracks], layout: Layout) -> tuple[Tracks, ...]:
    """Tracks on one clock, relabelled so that the views agree and each is continuous in time.

    The upper body and the legs are decided apart, as a tracker often exchanges only the legs.
    """
    if len(tracks) == 1:
        blind = Tracks(tracks[0].times, tracks[0].pixels * np.nan, tracks[0].sigma)
        return (_repair_first(cameras * 2, tracks[0], blind, layout),)
    fullest, *others = sorted(range(len(tracks)), key=lambda index: -tracks[index].seen.mean())
    repaired = list(tracks)
    for own, other in ((fullest, others[0]), *((index, fullest) for index in others)):
        repaired[own] = _repair_first((cameras[own], cameras[other]), tracks[own], repaired[other], layout)
    times = tracks[fullest].times
    if _faces_backwards(Rays.through(cameras, [view.at(times) for view in repaired]).crossings(), layout):
        repaired = [view.relabelled(layout.twins[None]) for view in repaired]
    return tuple(repaired)


def repair_identities(cameras: Cameras, pairs: Sequence[Sequence[Tracks]]) -> list[tuple[Tracks, ...]]:
    """Each camera's tracks of two performers, exchanged wherever the other views show them mistaken."""
    repaired = [tuple(pair) for pair in pairs]
    for own, (one, two) in enumerate(pairs):
        other = int(own == 0)
        rays = [
            _beside((cameras[own], cameras[other]), *both)
            for both in zip((one, two), repaired[other], strict=True)
        ]
        directions = [each.directions for each in rays]
        labellings = np.stack([np.concatenate(directions[::way], 2) for way in (1, -1)], 1)
        exchanged = _decide(rays[0].origins, labellings, float(np.nanmedian(rays[0].sigma)))
        repaired[own] = _mixed(one, two, exchanged), _mixed(two, one, exchanged)
    return repaired


def _mixed(own: Tracks, other: Tracks, exchanged: Bools) -> Tracks:
    fields = {}
    for name in ("pixels", "sigma", "lifted"):
        if (values := getattr(own, name)) is not None:
            fields[name] = values.copy()
            fields[name][exchanged] = getattr(other, name)[exchanged]
    return replace(own, **fields)


def _beside(cameras: Cameras, own: Tracks, other: Tracks) -> Rays:
    """The rays of one view's frames, and of the other's nearest."""
    frames = nearest(other.times, own.times)
    overlap = np.abs(other.times[frames] - own.times) < other.period
    pixels = np.where(overlap[:, None, None], other.pixels[frames], np.nan)
    return Rays.through(cameras, (own, Tracks(own.times, pixels, other.sigma[frames])))


def _repair_first(cameras: Cameras, own: Tracks, other: Tracks, layout: Layout) -> Tracks:
    rays = _beside(cameras, own, other)
    sigma = float(np.nanmedian(rays.sigma))
    labellings = np.stack([rays.directions, rays.directions[:, :, layout.twins]], 1)
    legs = layout.joints >= UPPER
    exchanged = np.zeros(own.sigma.shape, bool)
    for group in (legs, ~legs):
        exchanged[:, group] = _decide(rays.origins, labellings[..., group, :], sigma)[:, None]
    return own.relabelled(np.where(exchanged, layout.twins, np.arange(len(layout))))


def _decide(origins: Floats, rays: Floats, sigma: float) -> Bools:
    """In which frames the first view is exchanged, from rays (view, labelling, frames, landmarks, 3)."""

    def cost(angles: Floats) -> Floats:
        return np.nansum(np.log1p((angles / sigma) ** 2), -1)

    first, second = _EXCHANGED.T
    misses = epipolar_error(origins, rays[0, first], rays[1, second])
    staying = cost(misses).T + _RELUCTANCE * (first + second)
    # The cost of a step depends only on whether a view's labelling changes in it.
    steps = cost(rot.norm(rays[:, :, 1:] - rays[:, :1, :-1])) + _STEADINESS * np.arange(2)[:, None]
    moving = steps[0, first[:, None] ^ first] + steps[1, second[:, None] ^ second]
    return first[_cheapest_path(staying, np.moveaxis(moving, -1, 0))] == 1


def _cheapest_path(staying: Floats, moving: Floats) -> Ints:
    """Viterbi's algorithm, for costs (frames, states) and (frames - 1, from, to)."""
    total, choices = staying[0], []
    for stay, move in zip(staying[1:], moving, strict=True):
        options = total[:, None] + move
        choices.append(options.argmin(0))
        total = options.min(0) + stay
    path = [total.argmin()]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    return np.array(path[::-1])


def _faces_backwards(points: Floats, layout: Layout) -> bool:
    """Whether toes and nose point behind the body as it is labelled: then all views are exchanged."""
    hips, shoulders, toes, ankles, ears = (
        points[:, layout.pair(name)] for name in ("hip", "shoulder", "toe", "ankle", "ear")
    )
    across = hips + shoulders
    forward = rot.cross(across[:, 0] - across[:, 1], (shoulders - hips).sum(1))
    nose = points[:, layout.names.index("nose"), None]
    pointing = np.concatenate([toes - ankles, nose - ears], 1)
    return bool(np.nansum(np.sign(rot.dot(pointing, forward[:, None]))) < 0)
