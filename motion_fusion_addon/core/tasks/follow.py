"""`follow`: keep a distance behind another character, along its own way."""

from dataclasses import dataclass, replace

from ..math.arrays import Point
from ..model.segment import Segment
from ..model.settings import Aim, Number, setting
from ..model.shot import Character, Shot
from ..model.target import BodyPoint, Target
from ..model.task import TWO_ENDS, BodyState, Task, WorldState, length_setting, until_setting
from .cues import labelled
from .registry import register


@dataclass(frozen=True, eq=False, kw_only=True)
class Escorting(Task):
    """The base of the tasks that keep up with a leader. Scheduling fills in `to`, and how it gets there."""

    includes_walk = True
    place_key = "to"

    to: Point | None = None

    @property
    def needs_feet(self) -> bool:
        return True


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Follow(Escorting):
    """Keep a distance behind another character, along the way that it takes"""

    do = "follow"
    icon = "CON_FOLLOWPATH"

    leader: Target = setting(Aim(), "Leader", "The character to follow, or an object that has keys")
    distance: float = setting(Number(0.5, 100, "metres"), "Distance", "How far behind it keeps", 2.0)
    seconds: float | None = length_setting()
    until: str | None = until_setting()

    @staticmethod
    def arranged(shot: Shot, world: WorldState) -> Shot:
        """Those that have no end go on until their leaders have finished."""
        cast = {who.name: who for who in shot.characters}
        for name in cast:
            for index, task in enumerate(cast[name].tasks):
                if isinstance(task, Follow) and task.leader_name and not (task.seconds or task.until):
                    last = _last_alone(cast[task.leader_name], cast[name].tasks[index:])
                    cast[task.leader_name], label = labelled(cast[task.leader_name], last)
                    own = cast[name].tasks
                    tasks = (*own[:index], replace(own[index], until=label), *own[index + 1 :])  # type: ignore[call-arg]
                    cast[name] = replace(cast[name], tasks=tasks)
        return replace(shot, characters=tuple(cast.values()))

    @property
    def leader_name(self) -> str | None:
        """None for what moves by its own keys."""
        return self.leader.character if isinstance(self.leader, BodyPoint) else None

    @property
    def ends_with(self) -> str | None:
        return self.until

    @property
    def least_seconds(self) -> float:
        return self.seconds or 0.0

    def fault(self) -> str | None:
        return TWO_ENDS if self.seconds and self.until else None

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        return Segment(self.least_seconds)


def _last_alone(leader: Character, ahead: tuple[Task, ...]) -> int:
    """The index of the leader's last task before any that needs the tasks which its follower has `ahead`."""
    labels, joined = {task.label for task in ahead}, {task.joins for task in ahead} - {None}
    last = 0
    for index, task in enumerate(leader.tasks):
        if labels.intersection(task.awaited_labels) or joined & {task.label, task.joins}:
            break
        last = index if task.holds else last
    return last
