"""A follower's way: to its leader's trail, and along that without the leader's steps to and fro."""

import math
from collections.abc import Sequence

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats, Ints, Point, point_of
from ...math.polylines import distances_along, lefts, points_at, resampled
from ...model.shot import Character
from ...navigation.query.router import Router
from ...progress import Job
from .formation import FILE_GAP, STEP

_JOINING = 0.85
"""What a metre along the trail saves, where a metre to it costs 1: it is joined at about 30°."""
_HISTORY = 30.0
"""m behind the leader within which it is joined."""
_LOOP = 0.7
"""m. Where the trail comes back as near to itself, what lies between may be left out."""
_ASIDE, _STEPPING_ASIDE = 3.2, 2.5
"""In body radii, how far one stands aside for a leader who comes back; and the m in which it gets there."""
_IN_THE_WAY = 0.7
"""The share of that room within which one who starts ahead of its leader steps aside first."""
_NEAREST = 0.8
"""The share of its distance that it keeps in a straight line from where the leader ends."""


def trail_of(
    path: Floats,
    now: int,
    start: Point,
    distance: float,
    taken: Sequence[Point],
    who: Character,
    router: Router,
) -> Job[tuple[Floats, Floats]]:
    """An `Escort`'s way and places, for a leader's path (frames, 3) that is followed from frame `now` on.

    It ends short of the places that are `taken` by others.
    """
    travelled = distances_along(path)
    along = np.linspace(0, travelled[-1], math.ceil(travelled[-1] / STEP) + 2)
    way, reached = points_at(path, travelled, along), travelled[now]
    free = (along <= along[-1] - distance) & (rot.norm(way - way[-1]) >= _NEAREST * distance)
    for place in taken:
        gaps = rot.norm(way - place)
        free &= (gaps > FILE_GAP * who.body.height) & ((along < along[gaps.argmin()]) | (gaps.min() > _LOOP))
    far = np.flatnonzero(free)
    aside = _out_of_the_way(start, way[(along > reached + STEP) & (along < reached + _HISTORY)], who, router)
    start = point_of(aside[-1]) if len(aside) else start
    gaps = rot.norm((way - start) * (1, 1, 3))
    near = (along >= reached - _HISTORY) & (along <= reached + math.dist(start, path[now]) + distance)
    joined = int(np.where(near, gaps - _JOINING * along, np.inf).argmin())
    joined = min(joined, far[-1]) if len(far) else 0
    approach = resampled((yield from router.routing(start, way[joined])).points, STEP)
    kept = joined + _without_loops(way[joined : far[-1] + 1 if len(far) else 1], distance)
    line = np.vstack([approach[:-1], _standing_aside(way[kept], np.diff(kept), who, router)])
    marks = np.concatenate([along[joined] - STEP * np.arange(len(approach) - 1, 0, -1), along[kept]])
    line = curves.mix(line, curves.smooth(line, 0.25 / STEP), curves.fades(len(line), 5, 5))
    rows = (np.searchsorted(marks, along - distance + 1e-6, "right") - 1).clip(0)
    if math.dist(start, way[-1]) < distance and rows[-1] < len(approach):
        rows[:] = 0
    # The way to the trail is kept, though the leader has left it behind: the first place is the start.
    first = int(np.searchsorted(along, reached - distance))
    lead_in = np.vstack([aside[:-1], line[: rows[first]]])
    return np.vstack([way[[first] * len(lead_in)], way[first:]]), np.vstack([lead_in, line[rows[first:]]])


def _out_of_the_way(start: Point, ahead: Floats, who: Character, router: Router) -> Floats:
    """(n, 3), the steps off the way that a leader has `ahead`, of one who stands on it and has room."""
    room = _ASIDE * who.body.radius
    gaps = rot.norm(ahead - start)
    if len(ahead) < 2 or gaps.min() > _IN_THE_WAY * room or not gaps.argmin():
        return np.empty((0, 3))
    sides = ahead[gaps.argmin()] + np.outer((1, -1), room * lefts(ahead)[gaps.argmin()])
    for side in sorted(sides, key=lambda each: math.dist(each, start)):
        steps = resampled(np.array([start, side]), STEP)
        probe = router.probe(steps[1:])
        is_level = (np.abs(probe.floor - start[2]) < STEP / 2).all()
        if (
            is_level
            and (probe.clearance >= who.body.radius).all()
            and rot.norm(ahead - side).min() > 0.9 * room
        ):
            return steps
    return np.empty((0, 3))


def _without_loops(points: Floats, distance: float) -> Ints:
    """The indices that are left when the trail's short ways out and back are cut off."""
    reach, kept, index = round(2 * (distance + 1) / STEP), [], 0
    while index < len(points):
        kept.append(index)
        gaps = rot.norm(points[index : index + reach] - points[index])
        back = np.flatnonzero((gaps < _LOOP) & (STEP * np.arange(len(gaps)) > 2 * gaps + 2 * STEP))
        index += int(back[-1]) if len(back) else 1
    return np.array(kept)


def _standing_aside(points: Floats, skipped: Ints, who: Character, router: Router) -> Floats:
    """Points (n, 3), moved out of the leader's way where a long loop was cut off, if there is room."""
    points = points.copy()
    for index in np.flatnonzero(skipped * STEP > _STEPPING_ASIDE):
        if index:
            left = _ASIDE * who.body.radius * lefts(points[: index + 1])[-1]
            sides = np.array([-left, left])
            room = router.probe(points[index] + sides).clearance >= who.body.radius
            apart = np.where(room, rot.norm(points[index] + sides - points[index + 1]), 0.0)
            share = curves.ramp(STEP * (np.arange(len(points)) - index), -_STEPPING_ASIDE, 0)
            share *= curves.ramp(STEP * (np.arange(len(points)) - index), _STEPPING_ASIDE, 0)
            points += np.outer(share * room.any(), sides[apart.argmax()])
    return points
