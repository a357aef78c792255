"""Which way to turn for what moves: a task's `face`, and a `look` that the neck alone can't follow."""

import math
from dataclasses import replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.shot import Character, Shot
from ...model.target import BodyPoint, Target
from ...model.task import FacingTask, Task
from ...model.track import Track
from ..planning_pass import PlanningPass
from ..timing.solo_planner import Move

EASY_LOOK = math.radians(60)
"""To either side: one who would have to look further round turns its body."""
FAR = 10.0
"""Metres to the point that stands for a direction."""


def faces_what_moves(shot: Shot) -> bool:
    """Whether any facing has to wait for a forecast."""
    return any(_open_target(task) is not None for who in shot.characters for task in who.tasks)


def with_facings(shot: Shot, forecast: PlanningPass, tracks: dict[str, Track]) -> Shot:
    """The shot with a still point as the `face` of each such task, from where things are in a forecast."""

    def faced(who: Character) -> Character:
        walks = {
            move.leg.staged.key[1]: move for move in reversed(forecast.moves[who.name]) if move.leg.script
        }
        walks |= {move.leg.staged.key[1]: move for move in forecast.moves[who.name] if not move.leg.script}
        return replace(who, tasks=tuple(_faced(task, walks[at], tracks) for at, task in enumerate(who.tasks)))

    return replace(shot, characters=tuple(map(faced, shot.characters)))


def _open_target(task: Task) -> Target | None:
    if not isinstance(task, FacingTask) or task.face_point:
        return None
    return task.look if task.face is None and task.faces_its_look else task.face


def _faced(task: Task, walk: Move, tracks: dict[str, Track]) -> Task:
    """One who stands through a task faces the middle of where the target goes meanwhile."""
    if (target := _open_target(task)) is None:
        return task
    assert isinstance(task, FacingTask)
    stretch, who = walk.stretch, walk.leg.character
    row = 0 if walk.leg.script else -1
    timed = tracks[who.name].timeline[walk.leg.staged.key[1]]
    last = len(tracks[who.name]) - 1
    arrived = min(max(timed.start, 0 if walk.leg.script else stretch.last), last)
    frames = np.arange(arrived, min(max(timed.end or last, arrived), last) + 1)
    lines = _path(target, frames, tracks) - stretch.position[row]
    bearings = np.unwrap(np.arctan2(lines[:, 1], lines[:, 0]))
    is_free = walk.leg.index == 0 and who.heading is None
    if (
        task.face is None
        and not is_free
        and np.abs(rot.wrapped(bearings - stretch.facing[row])).max() < EASY_LOOK
    ):
        return task
    middle = (bearings.min() + bearings.max()) / 2
    return replace(task, face=stretch.position[row] + rot.ahead(middle)[None] * FAR)


def _path(target: Target, frames: np.ndarray, tracks: dict[str, Track]) -> Floats:
    path = tracks[target.character].position if isinstance(target, BodyPoint) else np.reshape(target, (-1, 3))
    return path[np.minimum(frames, len(path) - 1)]
