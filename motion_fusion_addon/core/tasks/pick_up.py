"""`pick_up`: take a prop from where it lies."""

from dataclasses import dataclass

from ..math.arrays import Point, point_of
from ..model.settings import Choice, Item, Number, setting
from ..model.things import Thing
from .handling import Fetching
from .registry import register

HANDS = (
    ("auto", 0, "One free hand if that will do, or else both"),
    ("left", 1, "The left hand"),
    ("right", 2, "The right hand"),
    ("both", 3, "Both hands"),
)
HOLDS = (
    ("grip", 0, "It is gripped, and never drops"),
    ("balance", 1, "It is balanced on both palms by the learned policy, and may drop"),
)


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class PickUp(Fetching):
    """Pick an object up, and hold it from then on"""

    do = "pick_up"
    icon = "EXPORT"

    object: Thing = setting(
        Item(moves=True), "Object", "What to pick up. Fuse keys its location and rotation"
    )
    hands: str = setting(Choice(HANDS), "Hands", "Which hands take it", "auto")
    hold: str = setting(Choice(HOLDS), "Hold", "How it is carried", "grip")
    mass: float | None = setting(
        Number(0.001, 1000, "kg"),
        "Mass in kg",
        "0 takes that of its rigid body, or guesses from its size",
        None,
    )

    @property
    def takes(self) -> bool:
        return True

    @property
    def site(self) -> Point | None:
        return point_of(self.object.points.mean(0)) if self.object else None

    def fault(self) -> str | None:
        one_hand = self.hold == "balance" and self.hands in ("left", "right")
        return "a prop is balanced on both hands: remove 'hands'" if one_hand else None
