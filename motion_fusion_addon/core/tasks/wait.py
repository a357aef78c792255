"""`wait`: stand where the task before has ended."""

from dataclasses import dataclass

from ..model.segment import Segment
from ..model.settings import Name, setting
from ..model.task import BodyState, FacingTask, WorldState, length_setting
from .registry import register


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Wait(FacingTask):
    """Stand for a time, or until another task has ended"""

    do = "wait"
    icon = "TIME"
    includes_walk = True
    faces_its_look = True

    seconds: float | None = length_setting()
    until: str | None = setting(Name("task"), "Until", "Go on until the task of this label ends", None)

    @property
    def ends_with(self) -> str | None:
        return self.until

    @property
    def least_seconds(self) -> float:
        return self.seconds or 0.0

    def fault(self) -> str | None:
        return "give 'seconds' or 'until', not both" if self.seconds and self.until else None

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        return Segment(self.least_seconds, open_ended=not (self.seconds or self.until))
