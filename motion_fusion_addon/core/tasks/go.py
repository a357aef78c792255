"""`go`: walk to a place."""

from dataclasses import dataclass

from ..math.arrays import Point
from ..model.settings import Number, Place, setting
from ..model.task import Errand, FacingTask
from .registry import register

ARRIVAL = Number(0.01, 1e6, "seconds", moment=True)


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Go(FacingTask, Errand):
    """Go to a place, and stop there"""

    do = "go"
    icon = "TRACKING"
    includes_walk = True
    place_key = "to"

    to: Point = setting(Place(), "To", "Where it ends up standing")
    arrive: float | None = setting(
        ARRIVAL, "Arrive At", "When it gets there, from the first frame. 0 is as soon as is natural", None
    )

    @property
    def due(self) -> float | None:
        return self.arrive
