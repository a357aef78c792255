"""`go`: walk to a place, alone or with those who join."""

from dataclasses import dataclass

from ..math.arrays import Point
from ..model.settings import Number, Place, Switch, setting
from ..model.shot import Shot
from ..model.task import Errand, FacingTask, WorldState
from .registry import register

ARRIVAL = Number(0.01, 1e6, "seconds", moment=True)


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Go(FacingTask, Errand):
    """Go to a place, and stop there. Those who join this task walk abreast"""

    do = "go"
    icon = "TRACKING"
    most_guests = 5
    includes_walk = True
    place_key = "to"

    to: Point = setting(Place(), "To", "Where it ends up standing")
    arrive: float | None = setting(
        ARRIVAL, "Arrive At", "When it gets there, from the first frame. 0 is as soon as is natural", None
    )

    hold_hands: bool = setting(Switch(), "Hold Hands", "Go hand in hand with those who join", False)

    @staticmethod
    def arranged(shot: Shot, world: WorldState) -> Shot:
        from .together import with_groups

        return with_groups(shot) if any(task.joins for who in shot.characters for task in who.tasks) else shot

    @property
    def due(self) -> float | None:
        return self.arrive
