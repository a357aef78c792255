"""Agent parameters: the measures of a character that decide where it can go."""

import math
from dataclasses import dataclass

from ...model.abilities import Abilities, abilities_of
from ...model.shot import Character

CELL = 0.1
"""Metres, for bodies from 1.49 to 2.1 m tall. Others get a size that differs by a power of √2."""
CELLS_TALL = 17.7
"""Give or take a fifth. With fewer, a tread of a steep stair is too short to hold two cells."""
CELLS_WIDE = 4.5
"""The largest radius, so that the clearance that a body needs is within what is measured."""
WALL_MARGIN, MOST_WALL_CLEARANCE = 0.16, 8
"""The room that it likes beyond its radius, as a share of its height; and the most in all, in cells."""
HAND_WIDTH, LOAD_MARGIN = 0.05, 0.03
"""As shares of its height: what a hand adds to a load's side, and the room that it likes beyond that."""


@dataclass(frozen=True)
class AgentParams:
    """An agent's size and abilities, in metres. With equal machines, equal agents get the same routes.

    Attributes:
        radius: Half its width, with arms swinging or round a prop.
        min_radius: Half the narrowest gap that it passes.
        reach: From its middle to the front of what it carries.
        hands_free: False while it carries something, so that it can't climb.
    """

    height: float
    radius: float
    min_radius: float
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
    def wall_clearance(self) -> float:
        """The distance that it keeps from walls where it has the choice."""
        return min(max(self.radius, self.reach) + WALL_MARGIN * self.height, MOST_WALL_CLEARANCE * self.cell)


def agent_params_of(character: Character) -> AgentParams:
    """The agent parameters of a character, with what it carries."""
    body, can = character.body, abilities_of(character.body)
    if character.carry is None:
        return AgentParams(body.height, body.radius, can.squeeze, 0.0, True, can)
    held = max(character.carry.size[:2]) / 2 + HAND_WIDTH * body.height
    half_width = max(body.radius, held)
    return AgentParams(
        body.height, half_width + LOAD_MARGIN * body.height, half_width, character.reach, False, can
    )
