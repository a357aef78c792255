"""A route: a path over the floor with its modes, but with no timing."""

from dataclasses import dataclass

import numpy as np

from ..math.arrays import Floats, Ints, Point
from .modes import Mode
from .report import Problem


@dataclass(frozen=True)
class Obstacle:
    """The two edges that a route crosses at an off-mesh link. The route is straight there.

    step_over: the near and the far edge of the obstacle, both at the height of its top.
    jump: the edge taken off from, and the edge landed behind.
    climb: the foot of the face, and its top edge. drop: the top edge, and the foot of the face.
    """

    near: Point
    far: Point


@dataclass(frozen=True)
class Manner:
    """How part of a route is travelled: the state machine's state (its id, mode and clip name), and why.

    `script` is 0, except on a task's own trajectory, where it is a number that tells one such from the next.
    """

    mode: Mode
    reason: str = ""
    state: str = ""
    clip: str = ""
    obstacle: Obstacle | None = None
    script: int = 0


@dataclass(frozen=True)
class Span:
    """Part of a route in one manner, in metres along it. A leap's span runs from a stand to a stand."""

    manner: Manner
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Route:
    """A smooth path over the floor, sampled about every 5 cm. Lengths are in metres.

    Attributes:
        points: (samples, 3), on the floor; across a leap or a step-over, on the line between its ends.
        along: (samples,), the distance from the start in the ground plan.
        headroom: (samples,), the least over the body's footprint there; infinite under open sky.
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
