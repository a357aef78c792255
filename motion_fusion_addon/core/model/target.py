"""What pins, looks and facings aim at."""

from dataclasses import dataclass
from typing import TypeAlias

from ..math.arrays import Floats, Point


@dataclass(frozen=True)
class BodyPoint:
    """A point that moves with one of the cast: `offset` metres from a joint, in the reference pose."""

    character: str
    joint: int
    offset: Point


Target: TypeAlias = Floats | BodyPoint
"""An array is (1, 3), or (frames, 3) whose last row holds from then on."""
