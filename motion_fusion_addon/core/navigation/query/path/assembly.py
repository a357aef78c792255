"""Path assembly: join the paths between waypoints into smooth sections, split at links and about-turns."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....math.arrays import Floats
from ....math.polylines import distances_along, length_of, off_segments, points_at, turn_between
from ..keep_out import KeepOutDiscs
from ..nav_query import NavQuery
from ..search import CoarsePath
from .link_traversal import LinkTraversal
from .shortening import shortened
from .smoothing import PathSection, SmoothingParams, smooth

ABOUT_TURN = math.radians(155)
"""From this angle on, it stops and turns rather than walks a bend."""
PASSED = 0.25
"""Metres; a waypoint this near to a link's line is passed by taking the link."""
SQUARE_UP = math.radians(108)
"""Radians; up to this angle, a walk is bent to meet a link's direction."""


def assemble_path(
    query: NavQuery, ways: list[CoarsePath], style: SmoothingParams, discs: KeepOutDiscs
) -> list[Floats | LinkTraversal]:
    """The route's parts in order: (n, 3) polylines and links, each starting where the last one ends."""
    groups, traversals = _walks_by_link(ways)
    traversals = _in_line(groups, traversals, discs)
    traversals = _without_overlap(traversals, groups[0][0][0], groups[-1][-1][-1])
    parts: list[Floats | LinkTraversal] = []
    for walks, before, after in zip(groups, [None, *traversals], [*traversals, None], strict=True):
        walks = _between(walks, before, after)
        if traversals:
            walks = [shortened(query, walk, discs) for walk in walks]
        sections = _sections(walks, query.agent.height)
        sections[0] = replace(sections[0], leaves=_heading(before, sections[0].points))
        sections[-1] = replace(sections[-1], arrives=_heading(after, sections[-1].points[::-1], -1))
        parts += [smooth(query, section, style, discs) for section in sections]
        parts += [after] if after else []
    return parts


def _walks_by_link(ways: list[CoarsePath]) -> tuple[list[list[Floats]], list[LinkTraversal]]:
    """Regroup the walks by the links between them; within a stage, they meet at waypoints."""
    groups: list[list[Floats]] = [[]]
    for way in ways:
        groups[-1].append(way.walks[0])
        groups += [[walk] for walk in way.walks[1:]]
    return groups, [traversal for way in ways for traversal in way.traversals]


def _in_line(
    groups: list[list[Floats]], traversals: list[LinkTraversal], discs: KeepOutDiscs
) -> list[LinkTraversal]:
    """Slide each link towards the line between the nearest corners that the route has anyway."""
    corners: list[list[Floats]] = []
    for walks in groups:
        corners.append([point for walk in walks for point in (*_bends(walk), walk[-1])][:-1])
    corners[0].insert(0, groups[0][0][0])
    corners[-1].append(groups[-1][-1][-1])
    placed: list[LinkTraversal] = []
    for index, traversal in enumerate(traversals, 1):
        before = corners[index - 1][-1] if corners[index - 1] else placed[-1].end
        moved = traversal.in_line(before, next(each[0] for each in corners[index:] if each))
        blocked = discs.cut(moved.start[None], moved.end[None])[0]
        placed.append(traversal.in_line(traversal.start, traversal.end) if blocked else moved)
    return placed


def _bends(walk: Floats) -> Floats:
    ways = np.diff(walk, axis=0)
    return walk[1:-1][np.abs(turn_between(ways[:-1], ways[1:])) > 1e-3]


def _without_overlap(traversals: list[LinkTraversal], start: Floats, goal: Floats) -> list[LinkTraversal]:
    """Where stands are too close to walk from one to the next, draw them together."""

    def shared(point: Floats, stand: Floats, onward: Floats, share: float) -> Floats:
        """The stand, moved on along its line if `point` is already past it."""
        past = (point - stand) @ onward
        return stand + onward * share * past * (past > 0 and np.linalg.norm(point - stand) < 2 * PASSED)

    moved = []
    for index, traversal in enumerate(traversals):
        before = (traversals[index - 1].end, 0.5) if index else (start, 1.0)
        after = (traversals[index + 1].start, 0.5) if index + 1 < len(traversals) else (goal, 1.0)
        first, last = (
            shared(before[0], traversal.start, traversal.way, before[1]),
            shared(after[0], traversal.end, -traversal.way, after[1]),
        )
        moved.append(replace(traversal, start=first, end=last))
    return moved


def _between(walks: list[Floats], before: LinkTraversal | None, after: LinkTraversal | None) -> list[Floats]:
    """The walks from one link's end to the next one's start, without the waypoints that those pass."""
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


def _sections(walks: list[Floats], height: float) -> list[PathSection]:
    """Join the walks at their waypoints, but not where the way doubles back."""
    walks = [walk for walk in walks if length_of(walk) > 1e-3] or walks[:1]
    turns = np.array([_turn_at(*pair, height) for pair in pairwise(walks)])
    sections = []
    for first, end in pairwise([0, *(np.flatnonzero(turns > ABOUT_TURN) + 1).tolist(), len(walks)]):
        via = np.cumsum([length_of(walk) for walk in walks[first:end]])[:-1]
        sections.append(PathSection(np.vstack(walks[first:end]), via, turns[first : end - 1]))
    return sections


def _turn_at(last: Floats, walk: Floats, height: float) -> float:
    return float(abs(turn_between(-_setting_off(last[::-1], height), _setting_off(walk, height))))


def _setting_off(walk: Floats, distance: float) -> Floats:
    return points_at(walk, distances_along(walk), np.array([distance / 2]))[0] - walk[0]


def _heading(traversal: LinkTraversal | None, away: Floats, sign: int = 1) -> Floats | None:
    """The link's direction, unless the walk that leads `away` from its stand goes nearly the other way."""
    if traversal is None:
        return None
    turn = abs(turn_between(sign * traversal.way, _setting_off(away, 1.0)))
    return traversal.way if turn < SQUARE_UP else None
