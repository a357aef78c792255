"""Lay soles on the ground, and say how good a place each one is to stand on."""

from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Columns, Floats
from ...model.abilities import MAX_SLOPE
from ...skeleton.body import Body
from .ground import Ground

TOE_ROOM, HEEL_ROOM = 0.035, 0.025
"""Metres kept between a shoe and a riser."""
TOUCH = 0.012
"""Metres within which the ground supports the sole."""
SEARCH = 0.55
"""How far above the route the ground is looked for, in hip heights."""
UNFIT = 6.0
"""The cost of a print that a foot can't stand on. A step twice its natural length costs 1."""
STATIONS = 6


@dataclass(frozen=True, eq=False)
class Footprints(Columns):
    """Flat feet on the ground.

    Attributes:
        place: (n, 3), the point of the sole's plane under the ankle.
        yaw: (n,), the way the toes point.
        normal: (n, 3), of the sole's plane.
        cost: (n,), 0 for a sole that is wholly supported, with room round it.
    """

    place: Floats
    yaw: Floats
    normal: Floats
    cost: Floats


def flat_foot_rotation(yaw: Floats, normal: Floats) -> Floats:
    """The rotation of a flat foot with a heading, on a plane."""
    return rot.multiply(rot.between(rot.Z, normal), rot.about(rot.Z, yaw))


def sole_outline(body: Body, stations: Floats, yaw: Floats) -> Floats:
    """(..., stations, 2, 3), level points on both edges of the sole, at distances ahead of the ankle."""
    ahead = rot.ahead(yaw)[..., None, None, :]
    left = ahead[..., [1, 0, 2]] * [-1, 1, 0]
    return ahead * stations[:, None, None] + left * body.foot_width * np.array([[0.45], [-0.45]])


def fit_soles(ground: Ground, body: Body, places: Floats, yaw: Floats) -> Footprints:
    """Put feet down at (n, 3) places of about the right height: along a slope, or level across an edge."""
    heel, tip = body.sole_ends
    stations = np.array([heel - HEEL_ROOM, *np.linspace(heel, tip, STATIONS), tip + TOE_ROOM])
    around = sole_outline(body, stations, yaw)
    search = SEARCH * body.hip_height
    floor = ground.floor_under(places[:, None, None] + around + search * rot.Z) - places[:, None, None, 2]
    levels = np.maximum(floor, -2 * search)

    sole, centred = levels[:, 1:-1], around[:, 1:-1] - around[:, 1:-1].mean((1, 2), keepdims=True)
    along, across = centred.mean(2, keepdims=True), centred.mean(1, keepdims=True)
    gradient = _fit(sole, along) + _fit(sole, across)
    gradient *= np.minimum(1, np.tan(MAX_SLOPE) / np.maximum(rot.norm(gradient), 1e-9))[:, None]
    planes = np.stack([gradient, 0 * gradient])
    above = levels - rot.dot(around, planes[:, :, None, None])
    heights = above[:, :, 1:-1].max((2, 3))
    costs = _cost(heights[..., None, None] - above)
    best, each = (costs[1] < costs[0] - 1e-6).astype(int), np.arange(len(places))
    found = np.isfinite(floor[:, 1:-1]).any((1, 2)) & (heights[best, each] > -1.9 * search)
    return Footprints(
        place=places + np.outer(heights[best, each] * found, rot.Z),
        yaw=yaw,
        normal=rot.unit(rot.Z - planes[best, each]),
        cost=np.where(found, costs[best, each], 2 * UNFIT),
    )


def _fit(heights: Floats, offsets: Floats) -> Floats:
    """The least-squares gradient (n, 3) of heights along one direction of centred offsets."""
    offsets = np.broadcast_to(offsets, (*heights.shape, 3))
    return (heights[..., None] * offsets).sum((1, 2)) / rot.dot(offsets, offsets).sum((1, 2))[:, None]


def _cost(gaps: Floats) -> Floats:
    """From the gaps (..., stations, 2) under a sole and just beyond its ends."""
    sole = np.minimum(gaps[..., 1:-1, :] / (3 * TOUCH), 1.0)
    held = (gaps[..., 1:-1, :] < TOUCH).any(-1)
    balanced = held[..., : STATIONS // 2].any(-1) & held[..., STATIONS // 2 :].any(-1)
    cramped = (gaps[..., [0, -1], :] < -2 * TOUCH).any((-1, -2))
    return 0.8 * sole.mean((-1, -2)) + 0.3 * UNFIT * ~balanced + 0.5 * UNFIT * cramped
