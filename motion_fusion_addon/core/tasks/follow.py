"""`follow`: keep a distance behind another character, along its own way."""

from dataclasses import dataclass

from ..model.segment import Segment
from ..model.settings import Aim, Name, Number, setting
from ..model.target import Target
from ..model.task import BodyState, Errand, WorldState, length_setting
from .registry import register


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Follow(Errand):
    """Keep a distance behind another character, along the way that it takes"""

    do = "follow"
    icon = "CON_FOLLOWPATH"
    includes_walk = True

    leader: Target = setting(Aim(), "Leader", "The character to follow")
    distance: float = setting(Number(0.5, 100, "metres"), "Distance", "How far behind it keeps", 2.0)
    seconds: float | None = length_setting()
    until: str | None = setting(Name("task"), "Until", "Go on until the task of this label ends", None)

    @property
    def ends_with(self) -> str | None:
        return self.until

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        return Segment(self.seconds or 0.0)
