"""`put_down`: leave the prop that was taken last."""

from dataclasses import dataclass

from ..math.arrays import Point
from ..model.settings import Place, setting
from .handling import Fetching
from .registry import register


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class PutDown(Fetching):
    """Put down the object that was taken last"""

    do = "put_down"
    icon = "IMPORT"

    at: Point = setting(Place(), "At", "The point under the object's middle")

    @property
    def takes(self) -> bool:
        return False

    @property
    def site(self) -> Point | None:
        return self.at
