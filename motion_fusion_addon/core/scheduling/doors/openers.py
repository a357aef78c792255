"""Who opens which door. A forecast with no leaves says who passes when; the first of each group opens it."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...animation.sources.acts.doorway import Doorway
from ...errors import MotionFusionError
from ...model.settings import declared
from ...model.shot import Character, Shot
from ...model.style import Styled
from ...model.task import Task
from ...tasks.compiling import interrupted
from ...tasks.open_door import OpenDoor
from ..planning_pass import PlanningPass
from ..staging.legs import via_passed

OPENING_COSTS = 3.3
"""Seconds by which opening a door is taken to delay someone."""
HELD_FOR = 4.8
"""Seconds after one has passed for which a door is kept open for the next."""
SHOULDER_ROOM = 2.1
"""In shoulder radii: the least way through that an open door has to leave."""
STOPS_WITHIN = 1.6
"""In legs behind a door: one whose place is so near does not walk on in stride."""


@dataclass(frozen=True, eq=False)
class Crossing:
    """A character passes a doorway on the way to its task of some index, after `via` of its via points."""

    name: str
    task: int
    via: int
    doorway: Doorway
    way: int
    time: float
    walks_on: bool
    leader: str | None
    """The name of one whom it keeps up with."""


def crossings_in(forecast: PlanningPass, doorways: tuple[Doorway, ...]) -> list[Crossing]:
    """In order of time."""
    found = []
    for move in (move for move in forecast.every_move() if not move.leg.fixed):
        leg, stretch, escort = move.leg, move.stretch, move.leg.staged.task.escort
        for doorway in doorways:
            for row, way in zip(*doorway.crossings(stretch.position), strict=True):
                along, time = float(stretch.along[row]), (stretch.first + row) / stretch.fps
                far = stretch.along[-1] - along > STOPS_WITHIN * leg.character.body.leg_length
                passed = min(via_passed(leg, along), len(getattr(leg.staged.task, "via", ())))
                found.append(
                    Crossing(
                        *leg.staged.key,
                        passed,
                        doorway,
                        int(way),
                        time,
                        bool(far and leg.destination.due is None),
                        escort.leader if escort and isinstance(escort.leader, str) else None,
                    )
                )
    return sorted(found, key=lambda each: each.time)


def with_openers(shot: Shot, crossings: list[Crossing], faults: dict[Doorway, str]) -> Shot:
    """The shot with a task for each opening. Those who pass a door are planned after whoever opens it."""
    delays, roles = (
        defaultdict[str, float](float),
        defaultdict[str, list[tuple[Crossing, str | None, str | None]]](list),
    )
    last: dict[Doorway, tuple[str, float]] = {}
    passers = defaultdict[Doorway, set[str]](set)
    cast = {who.name: who for who in shot.characters}
    for count, each in enumerate(crossings):
        if fault := faults.get(each.doorway) or _too_narrow(each.doorway, cast[each.name]):
            raise MotionFusionError(f"{each.name} has to go through '{each.doorway.name}', but {fault}.")
        opener, passed = last.get(each.doorway, (None, 0.0))
        time = each.time + delays[each.name]
        opens = opener is None or (each.doorway.shuts and time > passed + HELD_FOR)
        opens &= each.leader not in passers[each.doorway]
        passers[each.doorway] = {each.name, *(() if opens else passers[each.doorway])}
        label = f"\0door {count}" if opens else None  # No text of a user's holds this character.
        delays[each.name] += OPENING_COSTS if opens else max(passed - time, 0.0)
        last[each.doorway] = label or opener or "", each.time + delays[each.name]
        roles[each.name].append((each, label, opener))
    return replace(shot, characters=tuple(_with_doors(who, roles[who.name]) for who in shot.characters))


def _too_narrow(doorway: Doorway, who: Character) -> str | None:
    needed = SHOULDER_ROOM * who.body.shoulder_radius
    if doorway.clear_width >= needed:
        return None
    return f"its open leaf leaves {doorway.clear_width:.2f} m, and this body needs {needed:.2f} m. Widen it"


def _with_doors(who: Character, roles: list[tuple[Crossing, str | None, str | None]]) -> Character:
    """Each role is a crossing, its label if it opens the door, and the label of the opening before it."""
    tasks: tuple[Task, ...] = who.tasks
    via_taken = defaultdict[int, int](int)
    for each, label, before in roles:
        index = each.task + len(tasks) - len(who.tasks)
        task = replace(tasks[index], planned_after=(*tasks[index].planned_after, *filter(None, [before])))
        if label:
            errand = OpenDoor(
                doorway=each.doorway,
                way_through=each.way,
                walks_on=each.walks_on,
                label=label,
                what=f"the door '{each.doorway.name}'",
                **{name: getattr(task, name) for name in _CARRIED_OVER},
            )
            tasks = (*tasks[:index], replace(task, planned_after=()), *tasks[index + 1 :])
            tasks, via_taken[each.task] = (
                interrupted(tasks, index, each.via - via_taken[each.task], errand),
                each.via,
            )
        else:
            tasks = (*tasks[:index], task, *tasks[index + 1 :])
    return replace(who, tasks=tasks)


_CARRIED_OVER = (
    "planned_after",
    "load",
    "busy_hands",
    "balancing",
    "keep_clear",
    "companions",
    "guideline",
    *declared(Styled),
)
"""What the walk to a door has of the task that it is on the way to."""
