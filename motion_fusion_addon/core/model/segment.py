"""What a task takes in time and space, and its place on a character's timeline."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..math.arrays import Bools, Floats, Point
from .modes import Mode

if TYPE_CHECKING:
    from .task import Task


@dataclass(frozen=True, eq=False)
class Momentum:
    """How a task leaves a character in mid-stride, for a walk to go on from.

    Attributes:
        speed: In m/s, towards `run_out`.
        run_out: A place straight ahead, far enough to stop at or to turn from.
        ankles: (2, 2, 3), both ankles on the last two frames, if it is not walking already.
    """

    speed: float
    run_out: Point
    ankles: Floats | None = None


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Where a task that moves its character by itself takes it, on each frame.

    Attributes:
        position: (frames, 3), on the floor under the pelvis.
        facing: (frames,), radians from +X. It is free of the direction of travel.
        extent: (frames, 4), how far the body reaches ahead, behind, to the left and to the right.
        clearance, headroom: (frames,), from the position to the nearest wall and to the ceiling.
        momentum: None if it ends in a stand.
        walked: (frames,), where the feet follow it as they follow a route. Elsewhere the task moves them.
    """

    position: Floats
    facing: Floats
    extent: Floats
    clearance: Floats
    headroom: Floats
    momentum: Momentum | None = None
    walked: Bools | None = None


@dataclass(frozen=True)
class Claim:
    """An upright cylinder that others keep out of, from `start` to `end`, in seconds from a task's start.

    Either may be infinite. One that is not `firm` is avoided only where that is easy.
    """

    at: Point
    radius: float
    height: float
    start: float
    end: float
    firm: bool = True


RAISING_SECONDS = 0.6
"""At each end of a gesture, for the arm to come up and to go down."""


@dataclass(frozen=True)
class Gesture:
    """A handshake or a wave, from raising the arm on frame `start` up to but not including `end`.

    `at` is where the palms join; for a wave, where the partner's head is. `clips` are those to prefer.
    """

    mode: Mode
    partner: str
    at: Point
    start: int
    end: int
    clips: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Segment:
    """A planned task, before it is given a time. A kind may subclass it to carry more to `animate`.

    Attributes:
        seconds: How long it lasts at least.
        open_ended: It goes on until the next task starts, or to the end of the shot.
        trajectory: None if the character stands.
        gesture: Its frames count from the segment's start.
        given: How many frames at its start are the animator's own keys, and so are not ours to judge.
        claims: Beside the body's own room. With no trajectory, they last while the character stays.
        seated: Whether it leaves the character seated, if it changes that.
    """

    seconds: float = 0.0
    open_ended: bool = False
    trajectory: Trajectory | None = None
    gesture: Gesture | None = None
    given: int = 0
    claims: tuple[Claim, ...] = ()
    seated: bool | None = None


@dataclass(frozen=True, eq=False)
class TimedSegment:
    """A segment from frame `start` up to but not including `end`, which is None if it lasts to the end.

    Attributes:
        task: The character's own, as listed.
        act: What it does: the same, or the task that it joins.
        party: The names of all who take part, the act's owner first.
    """

    task: Task
    act: Task
    party: tuple[str, ...]
    segment: Segment
    start: int
    end: int | None

    @property
    def gesture(self) -> Gesture | None:
        """The segment's, with the shot's frames."""
        own = self.segment.gesture
        return own and replace(own, start=self.start + own.start, end=self.start + own.end)
