"""`join`: take part in another character's task."""

from dataclasses import dataclass

from ..math.arrays import Point
from ..model.settings import Name, setting
from ..model.task import Errand
from .registry import register


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Join(Errand):
    """Take part in another character's task, such as a handshake"""

    do = "join"
    icon = "LINKED"
    place_key = "at"

    task: str = setting(Name("task"), "Task", "The label of the task to take part in")
    at: Point | None = None
    """That task's place, where it is known."""

    @property
    def joins(self) -> str:
        return self.task
