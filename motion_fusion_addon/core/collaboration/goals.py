"""Room at the goals: of those who are sent to one spot, all but the first stop beside it."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Point, point_of
from ..report import Problem
from ..shot import Character, Shot
from .detours import standing_room
from .roads import Roads
from .sight import seen_from

_SHOULDER_GAP, _EASY_GAP = 0.05, 0.2
"""m between two pairs of shoulders: below which a goal is taken, and beside which a new one is put."""
_REACH, _GRID = 4.0, 0.1  # m
_OWN_SIDE = 0.3
"""How much a metre less to walk counts, against a metre further from the goal."""


def with_room_at_goals(shot: Shot, roads: Roads) -> tuple[Shot, list[Problem]]:
    """The shot with no two goals on one spot, and a problem for each that was moved."""
    ranked = sorted(shot.characters, key=lambda c: (-c.priority, math.dist(c.start, c.goal), c.id))
    goals = np.array([character.goal for character in ranked], float)
    widths = np.array([character.body.shoulder_radius for character in ranked])
    moved, problems = {}, []
    for index, character in enumerate(ranked):
        gaps = np.linalg.norm(goals[:index] - character.goal, axis=1) - widths[:index] - widths[index]
        if gaps.min(initial=math.inf) >= _SHOULDER_GAP:
            continue
        if goal := _beside(character, goals, widths + widths[index] + _EASY_GAP, roads):
            moved[character.name], goals[index] = replace(character, goal=goal), goal
            message = (
                f"{character.name}'s goal is taken by {ranked[gaps.argmin()].name}, so it stops "
                f"{math.dist(goal, character.goal):.1f} m from it: give each a goal of its own."
            )
            problems.append(Problem(message, character.name))
    return replace(shot, characters=tuple(moved.get(c.name, c) for c in shot.characters)), problems


def _beside(character: Character, goals: Floats, gaps: Floats, roads: Roads) -> Point | None:
    """The nearest place in sight of its goal that is at least `gaps` from all the goals (n, 3)."""
    goal = np.array(character.goal)
    places = standing_room(character, goal, _REACH, _GRID, roads)
    near = np.linalg.norm(goals - goal, axis=1) < 2 * _REACH
    places = places[(np.linalg.norm(places[:, None] - goals[near], axis=2) > gaps[near]).all(axis=1)]
    places = places[seen_from(character, goal, places, roads.world.surface)]
    comes_from = (character.start, *character.via)[-1]
    cost = np.linalg.norm(places - goal, axis=1) + _OWN_SIDE * np.linalg.norm(places - comes_from, axis=1)
    return point_of(places[cost.argmin()]) if len(places) else None
