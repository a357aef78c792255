"""The state machine's inputs: the facts about each place or moment at which it decides."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ...math.arrays import Floats


class Fact(StrEnum):
    """A quantity that a condition can test, in metres, seconds and radians."""

    HEADROOM = "headroom"
    """From the floor to the ceiling; infinite under open sky."""
    OBSTACLE_HEIGHT = "obstacle_height"
    """Of something that lies across the way; 0 where nothing does."""
    OBSTACLE_DEPTH = "obstacle_depth"
    GAP = "gap"
    """The width of a gap in the floor; 0 where there is none."""
    RISE = "rise"
    """The height of a ledge too high to take in stride, negative downwards; 0 where there is none."""
    STEP = "step"
    """The height of a stair's riser, up or down alike; 0 off the stairs."""
    SLOPE = "slope"
    """The floor's angle from the level, up or down alike."""
    SPEED = "speed"
    """The speed that the character wants."""
    FROUDE = "froude"
    """That speed squared, over gravity times the height of the hips."""
    TIME = "time"
    """From the start of the shot."""
    NEAR = "near"
    """The distance to the nearest other character in sight."""
    LOAD = "load"
    """The mass of what is carried, in kilograms."""


LENGTHS = frozenset(
    {Fact.HEADROOM, Fact.OBSTACLE_HEIGHT, Fact.OBSTACLE_DEPTH, Fact.GAP, Fact.RISE, Fact.STEP, Fact.NEAR}
)


@dataclass(frozen=True, eq=False)
class Facts:
    """What is known at some places, for a character `height` metres tall.

    Attributes:
        values: Each (places,), or one number for all. A fact that is left out, or NaN, is unknown.
        position: (places, 3), on the floor, in the same frame as the machine's regions.
    """

    height: float
    values: Mapping[Fact, Floats | float]
    position: Floats | None = None

    def __len__(self) -> int:
        shapes = [np.shape(value) for value in self.values.values()]
        if self.position is not None:
            shapes.append(self.position.shape[:1])
        return np.broadcast_shapes((1,), *shapes)[0]

    def __getitem__(self, fact: Fact) -> Floats:
        return np.broadcast_to(np.asarray(self.values.get(fact, np.nan), dtype=float), len(self))
