"""A route: a way over the floor with its modes, but with no timing."""

from dataclasses import dataclass

import numpy as np

from ..math.arrays import Floats, Ints, Point
from .modes import Mode
from .report import Problem


@dataclass(frozen=True)
class Obstacle:
    """The two edges that a move crosses, where the route meets them. The route is straight there.

    step_over: the near and the far edge of the obstacle, both at the height of its top.
    jump: the edge taken off from, and the edge landed behind.
    climb: the foot of the face, and its top edge. drop: the top edge, and the foot of the face.
    """

    near: Point
    far: Point


@dataclass(frozen=True)
class Manner:
    """How a stretch is travelled: the machine's state (its id, mode and clip name), and why.

    `script` is above 0 where a task moves the character along a trajectory of its own, and tells those apart.
    """

    mode: Mode
    reason: str = ""
    state: str = ""
    clip: str = ""
    obstacle: Obstacle | None = None
    script: int = 0


@dataclass(frozen=True)
class Span:
    """A stretch of a route, in metres along it. A leap's runs from one stand to the next."""

    manner: Manner
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Route:
    """A smooth way over the floor, sampled about every 5 cm.

    Attributes:
        points: (samples, 3), on the floor; across a leap or a step-over, on the line between its ends.
        along: (samples,), the distance from the start in the ground plan.
        headroom: (samples,), the least over the body's outline there; infinite under open sky.
        room: (samples, 2), the distance to the nearest wall or edge on the left and on the right.
        spans: They cover the route in order, without gaps.
    """

    points: Floats
    along: Floats
    headroom: Floats
    room: Floats
    spans: tuple[Span, ...]
    problems: tuple[Problem, ...] = ()

    def sample_at(self, along: Floats) -> Ints:
        """The first sample at or past each distance."""
        return np.searchsorted(self.along[:-1], along)

    def span_at(self, along: Floats) -> Ints:
        """The index of the span that each distance lies in."""
        return np.searchsorted([span.end for span in self.spans[:-1]], along, "right")
