"""Path assembly: join the paths between waypoints into smooth sections, split at links and about-turns."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..lines import distances_along, length_of, off_segments, points_at, turn_between
from .discs import Discs
from .hurdles import Hurdle
from .search import Way
from .shorten import shortened
from .smooth import Leg, Style, smooth
from .terrain import Terrain

ABOUT_TURN = math.radians(135)
"""From this angle on, it stops and turns rather than walks a bend."""
PASSED = 0.25
"""Metres; a waypoint this near to a hurdle's line is passed by taking the hurdle."""
SQUARE_UP = ABOUT_TURN * 0.8
"""Radians; up to this angle, a walk is bent to meet a link's direction."""


def lay_out(terrain: Terrain, ways: list[Way], style: Style, discs: Discs) -> list[Floats | Hurdle]:
    """The route's parts in order: (n, 3) polylines and hurdles, each starting where the last one ends."""
    stages, hurdles = _stages(ways)
    hurdles = _in_line(stages, hurdles, discs)
    hurdles = _without_overlap(hurdles, stages[0][0][0], stages[-1][-1][-1])
    parts: list[Floats | Hurdle] = []
    for walks, before, after in zip(stages, [None, *hurdles], [*hurdles, None], strict=True):
        walks = _between(walks, before, after)
        if hurdles:
            walks = [shortened(terrain, walk, discs) for walk in walks]
        legs = _legs(walks, terrain.gauge.height)
        legs[0] = replace(legs[0], leaves=_heading(before, legs[0].points))
        legs[-1] = replace(legs[-1], arrives=_heading(after, legs[-1].points[::-1], -1))
        parts += [smooth(terrain, leg, style, discs) for leg in legs]
        parts += [after] if after else []
    return parts


def _stages(ways: list[Way]) -> tuple[list[list[Floats]], list[Hurdle]]:
    """Regroup the walks by the hurdles between them; within a stage, they meet at waypoints."""
    stages: list[list[Floats]] = [[]]
    for way in ways:
        stages[-1].append(way.walks[0])
        stages += [[walk] for walk in way.walks[1:]]
    return stages, [hurdle for way in ways for hurdle in way.hurdles]


def _in_line(stages: list[list[Floats]], hurdles: list[Hurdle], discs: Discs) -> list[Hurdle]:
    """Slide each hurdle towards the line between the nearest corners that the route has anyway."""
    corners: list[list[Floats]] = []
    for walks in stages:
        corners.append([point for walk in walks for point in (*_bends(walk), walk[-1])][:-1])
    corners[0].insert(0, stages[0][0][0])
    corners[-1].append(stages[-1][-1][-1])
    placed: list[Hurdle] = []
    for index, hurdle in enumerate(hurdles, 1):
        before = corners[index - 1][-1] if corners[index - 1] else placed[-1].end
        moved = hurdle.in_line(before, next(each[0] for each in corners[index:] if each))
        blocked = discs.cut(moved.start[None], moved.end[None])[0]
        placed.append(hurdle.in_line(hurdle.start, hurdle.end) if blocked else moved)
    return placed


def _bends(walk: Floats) -> Floats:
    ways = np.diff(walk, axis=0)
    return walk[1:-1][np.abs(turn_between(ways[:-1], ways[1:])) > 1e-3]


def _without_overlap(hurdles: list[Hurdle], start: Floats, goal: Floats) -> list[Hurdle]:
    """Where stands are too close to walk from one to the next, draw them together."""

    def shared(point: Floats, stand: Floats, onward: Floats, share: float) -> Floats:
        """The stand, moved on along its line if `point` is already past it."""
        past = (point - stand) @ onward
        return stand + onward * share * past * (past > 0 and np.linalg.norm(point - stand) < 2 * PASSED)

    moved = []
    for index, hurdle in enumerate(hurdles):
        before = (hurdles[index - 1].end, 0.5) if index else (start, 1.0)
        after = (hurdles[index + 1].start, 0.5) if index + 1 < len(hurdles) else (goal, 1.0)
        first, last = (
            shared(before[0], hurdle.start, hurdle.way, before[1]),
            shared(after[0], hurdle.end, -hurdle.way, after[1]),
        )
        moved.append(replace(hurdle, start=first, end=last))
    return moved


def _between(walks: list[Floats], before: Hurdle | None, after: Hurdle | None) -> list[Floats]:
    """The walks from one hurdle's end to the next one's start, without the waypoints that those pass."""
    walks = list(walks)
    if before:
        while len(walks) > 1 and off_segments(walks[0][-1], before.start, before.end) < PASSED:
            walks[:2] = [np.vstack([walks[0][:1], walks[1]])]
        walks[0] = np.vstack([before.end, walks[0]])
    if after:
        while len(walks) > 1 and off_segments(walks[-1][0], after.start, after.end) < PASSED:
            walks[-2:] = [np.vstack([walks[-2], walks[-1][-1:]])]
        walks[-1] = np.vstack([walks[-1], after.start])
    return walks


def _legs(walks: list[Floats], height: float) -> list[Leg]:
    """Join the walks at their waypoints, but not where the way doubles back."""
    walks = [walk for walk in walks if length_of(walk) > 1e-3] or walks[:1]
    runs = [[walks[0]]]
    for last, walk in pairwise(walks):
        if abs(turn_between(-_setting_off(last[::-1], height), _setting_off(walk, height))) > ABOUT_TURN:
            runs.append([])
        runs[-1].append(walk)
    return [Leg(np.vstack(run), np.cumsum([length_of(walk) for walk in run])[:-1]) for run in runs]


def _setting_off(walk: Floats, distance: float) -> Floats:
    return points_at(walk, distances_along(walk), np.array([distance / 2]))[0] - walk[0]


def _heading(hurdle: Hurdle | None, away: Floats, sign: int = 1) -> Floats | None:
    """The hurdle's direction, unless the walk that leads `away` from its stand goes nearly the other way."""
    if hurdle is None:
        return None
    turn = abs(turn_between(sign * hurdle.way, _setting_off(away, 1.0)))
    return hurdle.way if turn < SQUARE_UP else None
