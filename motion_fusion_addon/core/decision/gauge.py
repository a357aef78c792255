"""The measures of a character that decide where it can go."""

import math
from dataclasses import dataclass

from ..motion.abilities import Abilities, abilities_of
from ..shot import Character

CELL = 0.1
"""Metres, for bodies from 1.49 to 2.1 m tall. Others get a size that differs by a power of √2."""
CELLS_TALL = 17.7
"""Give or take a fifth. With fewer, a tread of a steep stair is too short to hold two cells."""
CELLS_WIDE = 4.5
"""The largest radius, so that the clearance that a body needs is within what is measured."""


@dataclass(frozen=True)
class Gauge:
    """In metres. Characters with equal gauges and machines get the same routes.

    Attributes:
        radius: Half its width, with arms swinging or round a prop.
        squeeze: Half the narrowest gap that it passes.
        reach: From its middle to the front of what it carries.
        hands_free: False while it carries something, so that it can't climb.
    """

    height: float
    radius: float
    squeeze: float
    reach: float
    hands_free: bool
    can: Abilities

    @property
    def cell(self) -> float:
        """The size of its grid's cells."""
        by_height = round(2 * math.log2(self.height / (CELLS_TALL * CELL)))
        by_width = math.ceil(2 * math.log2(self.radius / (CELLS_WIDE * CELL)))
        return CELL * 2.0 ** (max(by_height, by_width) / 2)

    @property
    def berth(self) -> float:
        """The distance that it keeps from walls where it has the choice."""
        return min(max(self.radius, self.reach) + 0.16 * self.height, 8 * self.cell)


def gauge_of(character: Character) -> Gauge:
    """Measure a character with what it carries."""
    body, can = character.body, abilities_of(character.body)
    if character.carry is None:
        return Gauge(body.height, body.radius, can.squeeze, 0.0, True, can)
    held = max(character.carry.size[:2]) / 2 + 0.05 * body.height
    half_width = max(body.radius, held)
    return Gauge(body.height, half_width + 0.03 * body.height, half_width, character.reach, False, can)
