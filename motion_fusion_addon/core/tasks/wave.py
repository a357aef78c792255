"""`wave`: two wave to each other, a few steps apart or from wherever they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..math.arrays import Floats, Point
from ..model.modes import Mode
from ..model.task import Anchor, BodyState, WorldState
from ..skeleton.body import Body
from .greeting import Greeting
from .registry import register

GAPS = (3.0, 2.2, 1.5)
"""Metres between the two, in the order tried."""


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Wave(Greeting):
    """Wave to the one who joins this task"""

    do = "wave"
    icon = "VIEW_PAN"
    mode = Mode.WAVE
    gesture_seconds = 2.6

    @property
    def needs_feet(self) -> bool:
        return bool(self.way)

    def distances(self, bodies: Sequence[Body]) -> list[Floats]:
        return [np.full(2, gap / 2) for gap in GAPS]

    def aim(self, body: BodyState, partner: BodyState) -> Point:
        x, y, z = partner.position
        return x, y, z + partner.character.body.eye_height

    def meeting_point(self, world: WorldState) -> Point | None:
        return self.at

    def approach(self, body: BodyState, world: WorldState) -> Anchor:
        if self.at:
            return super().approach(body, world)
        self.check_able(body, world)
        return Anchor(face=world.party[1 - world.party.index(body)].position)
