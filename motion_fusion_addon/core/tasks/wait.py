"""`wait`: stand where the task before has ended."""

from dataclasses import dataclass

from ..model.segment import Segment
from ..model.task import TWO_ENDS, BodyState, FacingTask, WorldState, length_setting, until_setting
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
    until: str | None = until_setting()

    @property
    def ends_with(self) -> str | None:
        return self.until

    @property
    def least_seconds(self) -> float:
        return self.seconds or 0.0

    def fault(self) -> str | None:
        return TWO_ENDS if self.seconds and self.until else None

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        return Segment(self.least_seconds, open_ended=not (self.seconds or self.until))
