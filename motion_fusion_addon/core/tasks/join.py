"""`join`: take part in another character's task."""

from dataclasses import dataclass

from ..errors import MotionFusionError
from ..math.arrays import Point
from ..model.settings import Name, Switch, declared, setting
from ..model.shot import Shot
from ..model.task import WorldState
from .registry import register
from .speaking import TALK_PANEL, Speaking


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Join(Speaking):
    """Take part in another character's task, such as a talk or a handshake"""

    do = "join"
    icon = "LINKED"
    place_key = "at"

    task: str = setting(Name("task"), "Task", "The label of the task to take part in")
    late: bool = setting(
        Switch(),
        "Joins Late",
        "The talk starts without it, and the others make room when it comes",
        False,
        panel=TALK_PANEL,
    )
    at: Point | None = None
    """That task's place, where it is known."""
    until: str | None = None
    """The label that that task goes on until, if it does."""

    @staticmethod
    def arranged(shot: Shot, world: WorldState) -> Shot:
        """Refuse the keys of a talk on a join of anything else."""
        tasks = [(who.name, task) for who in shot.characters for task in who.tasks]
        others = {task.label for _, task in tasks if not isinstance(task, Speaking)}
        keys = [name for name, each in declared(Join).items() if each.panel == TALK_PANEL]
        for name, task in tasks:
            is_other = isinstance(task, Join) and task.task in others
            if is_other and (key := next((key for key in keys if getattr(task, key)), None)):
                raise MotionFusionError(
                    f"{name}'s join has '{key}', which is only for one who joins a talk: remove it."
                )
        return shot

    @property
    def joins(self) -> str:
        return self.task

    @property
    def ends_with(self) -> str | None:
        return self.until
