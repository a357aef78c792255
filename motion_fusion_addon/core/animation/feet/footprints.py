"""Footprints: soles fitted to the ground, each with the cost of standing there."""

from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Columns, Floats, Ints
from ...model.abilities import MAX_SLOPE
from ...skeleton.body import Body
from .ground import Ground

TOE_ROOM, HEEL_ROOM = 0.035, 0.025
"""Metres kept between a shoe and a riser."""
STATIONS = 6
"""The pairs of points, from heel to tip, at which the ground under a sole is sampled."""
EDGE_OFFSET = 0.45
"""In foot widths: how far each point of a pair is from the sole's middle line."""
SEARCH = 0.55
"""In hip heights: how far above the route the ground is looked for. Below, it is twice as far."""
DEEPEST_FLOOR = 1.9
"""In multiples of `SEARCH`: a sole that would lie further below the route has found no ground."""

LEVEL = 1e-6
"""Metres within which the ground under a sole has no slope to fit."""
CONTACT_GAP = 0.012
"""Metres within which the ground supports the sole."""
OVERHANG_GAP = 3 * CONTACT_GAP
"""Metres of air under a point from which it counts as wholly unsupported."""
RISER_HEIGHT = 2 * CONTACT_GAP
"""Metres above the sole from which ground just beyond its ends is in the way."""
STEPPED = 5 * CONTACT_GAP
"""Metres by which the ground under a sole departs from a plane, from which it is steps and no slope."""

UNFIT = 6.0
"""The cost of a print that a foot can't stand on. A step twice its natural length costs 1."""
OVERHANG_COST = 0.8
"""For a sole that is all in the air; a part of it costs its share."""
UNBALANCED_COST = 0.3 * UNFIT
"""For a sole whose front or rear half has no support."""
CRAMPED_COST = 0.5 * UNFIT
"""For a toe or a heel against a riser."""
BRIDGING_COST = UNFIT
"""For a sole that slopes from one step to another. An edge between its samples would cut it."""
NO_GROUND_COST = 2 * UNFIT
"""For a print over nothing."""
_CORNER_PAIRS = np.triu_indices(4, 1)
"""A sole's sides and diagonals."""


@dataclass(frozen=True, eq=False)
class Footprints(Columns):
    """Flat feet on the ground.

    Attributes:
        place: (n, 3), the point of the sole's plane under the ankle.
        yaw: (n,), radians from +X to where the toes point.
        normal: (n, 3), of the sole's plane.
        cost: (n,), 0 for a sole that is wholly supported, with room round it.
    """

    place: Floats
    yaw: Floats
    normal: Floats
    cost: Floats


def flat_foot_rotation(yaw: Floats, normal: Floats) -> Floats:
    """(..., 4), the world rotation of a foot that lies flat on a plane, with its toes towards `yaw`."""
    return rot.multiply(rot.between(rot.Z, normal), rot.about(rot.Z, yaw))


def sole_outline(body: Body, stations: Floats, yaw: Floats) -> Floats:
    """(..., stations, 2, 3), level points on both edges of the sole, at distances ahead of the ankle."""
    ahead = rot.ahead(yaw)[..., None, None, :]
    left = ahead[..., [1, 0, 2]] * [-1, 1, 0]
    return ahead * stations[:, None, None] + left * body.foot_width * np.array(
        [[EDGE_OFFSET], [-EDGE_OFFSET]]
    )


def fit_soles(ground: Ground, body: Body, places: Floats, yaw: Floats) -> Footprints:
    """Footprints at (n, 3) places of about the right height, with headings (n,).

    Each is tried on the least-squares plane of the ground under it, as on a slope, and level, as across an
    edge. The cheaper is kept. Rays between the sole's corners find an edge that lies between the samples.
    """
    heel, tip = body.sole_ends
    stations = np.array([heel - HEEL_ROOM, *np.linspace(heel, tip, STATIONS), tip + TOE_ROOM])
    around = sole_outline(body, stations, yaw)
    search = SEARCH * body.hip_height
    floor = ground.floor_under(places[:, None, None] + around + search * rot.Z) - places[:, None, None, 2]
    levels = np.maximum(floor, -2 * search)

    planes = np.zeros((2, len(places), 3))
    if np.abs(levels - levels[:, :1, :1]).max(initial=0.0) > LEVEL:
        planes[0] = _gradient(levels[:, 1:-1], around[:, 1:-1])
    above = levels - rot.dot(around, planes[:, :, None, None])
    heights = above[:, :, 1:-1].max((2, 3))
    costs = _cost(heights[..., None, None] - above)
    costs[0] += BRIDGING_COST * (np.ptp(above[0, :, 1:-1], axis=(1, 2)) > STEPPED)
    best, each = (costs[1] < costs[0] - 1e-6).astype(int), np.arange(len(places))

    def blocked(kinds: Ints, rows: Ints) -> Bools:
        corners = around[rows][:, [1, -2]]
        corners[..., 2] = rot.dot(corners, planes[kinds, rows, None, None])
        corners += (places[rows] + np.outer(heights[kinds, rows] + CONTACT_GAP, rot.Z))[:, None, None]
        starts, ends = (corners.reshape(-1, 4, 3)[:, which] for which in _CORNER_PAIRS)
        return np.isfinite(ground.surface.hits(starts, ends)).any(1)

    if len(struck := np.flatnonzero(blocked(best, each))):
        costs[best[struck], struck] += UNFIT
        costs[1 - best[struck], struck] += UNFIT * blocked(1 - best[struck], struck)
        best = (costs[1] < costs[0] - 1e-6).astype(int)
    found = np.isfinite(floor[:, 1:-1]).any((1, 2)) & (heights[best, each] > -DEEPEST_FLOOR * search)
    return Footprints(
        place=places + np.outer(heights[best, each] * found, rot.Z),
        yaw=yaw,
        normal=rot.unit(rot.Z - planes[best, each]),
        cost=np.where(found, costs[best, each], NO_GROUND_COST),
    )


def _gradient(heights: Floats, outline: Floats) -> Floats:
    """(n, 3), of the least-squares plane through the heights on each sole's outline, up to `MAX_SLOPE`."""
    centred = outline - outline.mean((1, 2), keepdims=True)
    gradient = _fit(heights, centred.mean(2, keepdims=True)) + _fit(heights, centred.mean(1, keepdims=True))
    return gradient * np.minimum(1, np.tan(MAX_SLOPE) / np.maximum(rot.norm(gradient), 1e-9))[:, None]


def _fit(heights: Floats, offsets: Floats) -> Floats:
    """The least-squares gradient (n, 3) of heights along one direction of centred offsets."""
    offsets = np.broadcast_to(offsets, (*heights.shape, 3))
    return (heights[..., None] * offsets).sum((1, 2)) / rot.dot(offsets, offsets).sum((1, 2))[:, None]


def _cost(gaps: Floats) -> Floats:
    """The cost of a print, from the gaps (..., stations, 2) under the sole and just beyond its ends."""
    sole = np.minimum(gaps[..., 1:-1, :] / OVERHANG_GAP, 1.0)
    supported = (gaps[..., 1:-1, :] < CONTACT_GAP).any(-1)
    balanced = supported[..., : STATIONS // 2].any(-1) & supported[..., STATIONS // 2 :].any(-1)
    cramped = (gaps[..., [0, -1], :] < -RISER_HEIGHT).any((-1, -2))
    return OVERHANG_COST * sole.mean((-1, -2)) + UNBALANCED_COST * ~balanced + CRAMPED_COST * cramped
