"""A glance: a look that a character takes by itself."""

from dataclasses import dataclass

from ..math.arrays import Floats

RELEASE = 0.6
"""Seconds after a glance in which the head comes back."""


@dataclass(frozen=True, eq=False)
class Glance:
    """The eyes are on something from frame `start` on.

    Attributes:
        target: (frames, 3), where that is on each frame of the glance.
        head: From 0 to 1, the share of the way to it that the head goes. The eyes do the rest.
    """

    start: int
    target: Floats
    head: float

    @property
    def end(self) -> int:
        return self.start + len(self.target)
