"""The error for a place that a character can't stand on or get to."""

from ...errors import MotionFusionError
from ...math.arrays import Floats, point_of


class NoRoute(MotionFusionError):
    """A refusal, with what an interface needs to offer a remedy.

    Attributes:
        character: Whose route it is.
        at: Where the way ends.
        blocker: The object that is in the way, if leaving it out of the set might help.
    """

    def __init__(self, message: str, character: str, at: Floats, blocker: str | None = None) -> None:
        super().__init__(message)
        self.character, self.blocker = character, blocker
        self.at = point_of(at)


def place(point: Floats) -> str:
    """A point in metres, for a message."""
    return "({:.1f}, {:.1f}, {:.1f})".format(*(round(float(value), 1) + 0.0 for value in point))


def named(name: str | None) -> str:
    """An object, for a message."""
    return f"'{name}'" if name else "the set"
