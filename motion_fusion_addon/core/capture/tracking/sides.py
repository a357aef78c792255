"""Repairing frames in which a tracker took left for right."""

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


def repair_sides(cameras: Cameras, tracks: tuple[Tracks, Tracks], layout: Layout) -> tuple[Tracks, Tracks]:
    """Tracks on one clock, relabelled so that the views agree and each is continuous in time.

    The upper body and the legs are decided apart, as a tracker often exchanges only the legs.
    """
    first = _repair_first(cameras, *tracks, layout)
    second = _repair_first(cameras[::-1], tracks[1], first, layout)
    if _faces_backwards(Rays.through(cameras, (first, second.at(first.times))).crossings(), layout):
        first, second = (view.relabelled(layout.twins[None]) for view in (first, second))
    return first, second


def _repair_first(cameras: Cameras, own: Tracks, other: Tracks, layout: Layout) -> Tracks:
    frames = nearest(other.times, own.times)
    overlap = np.abs(other.times[frames] - own.times) < other.period
    pixels = np.where(overlap[:, None, None], other.pixels[frames], np.nan)
    rays = Rays.through(cameras, (own, Tracks(own.times, pixels, other.sigma[frames])))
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
    """Whether toes and nose point behind the body as it is labelled: then both views are exchanged."""
    hips, shoulders, toes, ankles, ears = (
        points[:, layout.pair(name)] for name in ("hip", "shoulder", "toe", "ankle", "ear")
    )
    across = hips + shoulders
    forward = rot.cross(across[:, 0] - across[:, 1], (shoulders - hips).sum(1))
    nose = points[:, layout.names.index("nose"), None]
    pointing = np.concatenate([toes - ankles, nose - ears], 1)
    return bool(np.nansum(np.sign(rot.dot(pointing, forward[:, None]))) < 0)
