"""Goal separation: where characters are sent to one spot, all but the first stop beside it."""

import math
from dataclasses import replace

import numpy as np

from ...math.arrays import Floats, Point, point_of
from ...model.report import Problem
from ...model.shot import Character, Shot
from ...tasks.outlook import end_of
from ..avoidance.detours import standing_room
from ..behaviour.sight import seen_from
from .route_cache import RouteCache

_SHOULDER_GAP, _EASY_GAP = 0.05, 0.2
"""m between two characters' shoulders: under the first a goal is taken; a moved goal leaves the second."""
_SEARCH_RADIUS, _SEARCH_SPACING = 4.0, 0.1
"""m. The half-width and the spacing of the grid on which a free spot is sought."""
_WALK_WEIGHT = 0.3
"""The cost of a metre to walk, where a metre from the goal costs 1. It favours the side of approach."""


def with_room_at_goals(shot: Shot, routes: RouteCache) -> tuple[Shot, list[Problem]]:
    """The shot with no two goals on one spot, and a problem for each that was moved."""
    ends = {who: end for who in shot.characters if (end := end_of(who))}
    ranked = sorted(
        ends, key=lambda c: (ends[c][0] is not None, -c.priority, math.dist(c.start, ends[c][1]), c.id)
    )
    goals = np.array([ends[who][1] for who in ranked], float).reshape(-1, 3)
    widths = np.array([who.body.shoulder_radius for who in ranked])
    moved, problems = {}, []
    for place, who in enumerate(ranked):
        index, wanted = ends[who]
        gaps = np.linalg.norm(goals[:place] - wanted, axis=1) - widths[:place] - widths[place]
        if index is None or gaps.min(initial=math.inf) >= _SHOULDER_GAP:
            continue
        if goal := _free_spot_near(who, index, goals, widths + widths[place] + _EASY_GAP, routes):
            tasks = (*who.tasks[:index], who.tasks[index].moved_to(goal), *who.tasks[index + 1 :])
            moved[who.name], goals[place] = replace(who, tasks=tasks), goal
            message = (
                f"{who.name}'s goal is taken by {ranked[gaps.argmin()].name}, so it stops "
                f"{math.dist(goal, wanted):.1f} m from it: give each a goal of its own."
            )
            problems.append(Problem(message, who.name))
    return replace(shot, characters=tuple(moved.get(c.name, c) for c in shot.characters)), problems


def _free_spot_near(
    character: Character, index: int, goals: Floats, gaps: Floats, routes: RouteCache
) -> Point | None:
    """The best standing spot in sight of task `index`'s place, `gaps` (n,) metres from `goals` (n, 3)."""
    *_, comes_from, wanted = (
        character.start,
        *(at for task in character.tasks[: index + 1] for at in task.way),
    )
    goal = np.array(wanted)
    places = standing_room(character, goal, _SEARCH_RADIUS, _SEARCH_SPACING, routes)
    near = np.linalg.norm(goals - goal, axis=1) < 2 * _SEARCH_RADIUS
    places = places[(np.linalg.norm(places[:, None] - goals[near], axis=2) > gaps[near]).all(axis=1)]
    places = places[seen_from(character, goal, places, routes.world.surface)]
    cost = np.linalg.norm(places - goal, axis=1) + _WALK_WEIGHT * np.linalg.norm(places - comes_from, axis=1)
    return point_of(places[cost.argmin()]) if len(places) else None
