"""Room at the goals: of those who are sent to one spot, all but the first stop beside it."""

import math
from dataclasses import replace

import numpy as np

from ...math.arrays import Floats, Point, point_of
from ...model.report import Problem
from ...model.shot import Character, Shot
from ..avoidance.detours import standing_room
from ..behaviour.sight import seen_from
from .route_cache import RouteCache

_SHOULDER_GAP, _EASY_GAP = 0.05, 0.2
"""m between two pairs of shoulders: below which a goal is taken, and beside which a new one is put."""
_REACH, _GRID = 4.0, 0.1  # m
_OWN_SIDE = 0.3
"""How much a metre less to walk counts, against a metre further from the goal."""


def with_room_at_goals(shot: Shot, routes: RouteCache) -> tuple[Shot, list[Problem]]:
    """The shot with no two goals on one spot, and a problem for each that was moved."""
    ends = {who: end for who in shot.characters if (end := _end_of(who))}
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
        if goal := _beside(who, index, goals, widths + widths[place] + _EASY_GAP, routes):
            tasks = (*who.tasks[:index], who.tasks[index].moved_to(goal), *who.tasks[index + 1 :])
            moved[who.name], goals[place] = replace(who, tasks=tasks), goal
            message = (
                f"{who.name}'s goal is taken by {ranked[gaps.argmin()].name}, so it stops "
                f"{math.dist(goal, wanted):.1f} m from it: give each a goal of its own."
            )
            problems.append(Problem(message, who.name))
    return replace(shot, characters=tuple(moved.get(c.name, c) for c in shot.characters)), problems


def _end_of(who: Character) -> tuple[int | None, Point] | None:
    """Its last walk's task and place; with no task, its start. None where only staging can tell."""
    for index, task in reversed(list(enumerate(who.tasks))):
        if task.holds and not task.includes_walk:
            return None
        if task.place:
            return index, task.place
    return None, who.start


def _beside(
    character: Character, index: int, goals: Floats, gaps: Floats, routes: RouteCache
) -> Point | None:
    """The nearest place in sight of its goal that is at least `gaps` from all the goals (n, 3)."""
    *_, comes_from, wanted = (
        character.start,
        *(at for task in character.tasks[: index + 1] for at in task.way),
    )
    goal = np.array(wanted)
    places = standing_room(character, goal, _REACH, _GRID, routes)
    near = np.linalg.norm(goals - goal, axis=1) < 2 * _REACH
    places = places[(np.linalg.norm(places[:, None] - goals[near], axis=2) > gaps[near]).all(axis=1)]
    places = places[seen_from(character, goal, places, routes.world.surface)]
    cost = np.linalg.norm(places - goal, axis=1) + _OWN_SIDE * np.linalg.norm(places - comes_from, axis=1)
    return point_of(places[cost.argmin()]) if len(places) else None
