"""A rough outlook on a shot before it is staged: where each task is come to from, and about when."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..math.arrays import Point
from ..model.abilities import abilities_of
from ..model.shot import Character, Shot
from .cues import TaskKey, cues_of

DETOUR = 1.25
"""A way's length over the straight line."""


@dataclass(frozen=True)
class Prospect:
    """A task is walked to from `origin`. It is reached at about `start`, and over at `end`, in seconds."""

    origin: Point
    start: float
    end: float


def outlook_of(shot: Shot) -> dict[TaskKey, Prospect]:
    """Every task's prospect, each after those that it waits for."""
    cast = {who.name: who for who in shot.characters}
    cues = cues_of({name: who.tasks for name, who in cast.items()})
    places, clocks = (
        {name: who.start for name, who in cast.items()},
        {name: who.delay for name, who in cast.items()},
    )
    outlook: dict[TaskKey, Prospect] = {}

    def ended(*labels: str | None) -> Iterator[float]:
        keys = (cues.labels[label] for label in labels if label)
        return (outlook[key].end for key in keys if key in outlook)

    for party in cues.parties:
        origins, ready = {name: places[name] for name, _ in party}, []
        for name, index in party:
            who, task = cast[name], cast[name].tasks[index]
            way = (places[name], *task.way, *filter(None, [task.site]))
            walk = DETOUR * sum(map(math.dist, way, way[1:])) / (who.speed or abilities_of(who.body).walk)
            cue = max(task.time or 0.0, *ended(task.after), 0.0)
            ready.append(
                task.delay
                + (max(clocks[name], cue) + walk if task.includes_walk else max(clocks[name] + walk, cue))
            )
            places[name] = way[-1]
        for name, index in party:
            task = cast[name].tasks[index]
            end = max(max(ready) + task.least_seconds, task.due or 0.0, *ended(task.ends_with))
            outlook[name, index] = Prospect(origins[name], max(ready), end)
            clocks[name] = end if task.holds else clocks[name]
    return outlook


def end_of(who: Character) -> tuple[int | None, Point] | None:
    """The index and place of a character's last task with a place, or None and its start if it has none.

    The result is None where the place is not known until the tasks have been staged.
    """
    for index, task in reversed(list(enumerate(who.tasks))):
        if task.holds and (not task.includes_walk or (task.needs_feet and not task.place)):
            return None
        if task.place:
            return index, task.place
    return None, who.start
