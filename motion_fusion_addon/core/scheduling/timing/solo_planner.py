"""A stage as it is walked, and the walking of it when nobody is in the way."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ...math.arrays import Floats, Ints, Point
from ...model.machine.facts import Fact
from ...model.modes import Mode
from ...model.schedule import Conflict
from ...model.segment import Trajectory
from ...progress import Job
from ..avoidance.proxies import body_outlines, extent_outlines
from ..behaviour.sight import Onlookers
from ..staging.legs import Stage
from ..staging.route_cache import Roads
from .pacing import Cue, natural_pace, timed_pace, too_late
from .speed_profile import CHOSEN_HERE
from .stretch import Stretch, plain_manner, scripted_stretch, stretch_of
from .time_lattice import Pace

SPARE_SECONDS = (0.0, 0.8, 2.0, 5.0, 12.0)
"""The time set aside for giving way by one who is due somewhere, in the order in which it is tried."""
ON_TIME = 0.05  # s
_WORTH_WAITING = 0.4
"""s. One who would be no earlier than this at a meeting does not slow down for it."""


@dataclass(frozen=True)
class Touch:
    """The first frame on which another is in the way, and how.

    Attributes:
        parked: Its centre and radius, if it stays there for ever.
        deep: The bodies themselves would overlap, not just the room round them.
    """

    other: str
    frame: int
    at: Point
    parked: tuple[Point, float] | None = None
    deep: bool = False

    @property
    def lasting(self) -> bool:
        """Whether waiting can't help."""
        return bool(self.parked) or self.frame == 0


@dataclass(frozen=True, eq=False)
class Move:
    """A stage as it is walked.

    Attributes:
        outlines: (frames, 10), for the frames of `stretch`.
        conflicts: Those that were settled.
        blocked: Those that were not.
    """

    stage: Stage
    cue: Cue
    stretch: Stretch
    outlines: Floats
    conflicts: tuple[Conflict, ...] = ()
    blocked: tuple[Touch, ...] = ()

    @property
    def late(self) -> float:
        """Seconds past the time that the animator set; negative if it is early."""
        return self.stretch.arrival - self.cue.due if self.cue.strict and self.cue.due else 0.0

    @property
    def off_time(self) -> bool:
        """Whether it misses that time. Being early counts only at the end of a walk to a stop or a goal."""
        exact = not self.stage.call.shared and self.stretch.along[-1] > 0
        return bool((abs(self.late) if exact else self.late) > ON_TIME)


@dataclass
class Unhindered:
    """Moves everyone as if the others were not there. `margins` widen outlines, in metres by name."""

    roads: Roads
    fps: float
    margins: dict[str, float] = field(default_factory=dict)
    onlookers: Onlookers | None = None

    def move(self, stage: Stage, cue: Cue, stay: float) -> Job[Move]:
        """Walk a stage, to a place at which the character then stays for `stay` seconds."""
        yield from ()
        if stage.script:
            return self.scripted(stage, cue, stage.script)
        pace, ticks = next(self.paces(stage, cue))
        if cue.strict and cue.due is not None and ticks is None:
            raise too_late(stage, cue, cue.due)
        return Move(stage, cue, *self.straight(stage, pace, ticks))

    def keep(self, move: Move) -> None:
        """Settle on a move, in place of any earlier one for its stage."""

    def leave(self, move: Move, time: float) -> None:
        """The character is free to go on from the end of a move at this time."""

    def paces(self, stage: Stage, cue: Cue) -> Iterator[tuple[Pace, int | None]]:
        """Paces to try in turn, each with the tick on which it has to end, if any."""
        recall = self.roads.memory.recall
        watching = Fact.NEAR in stage.character.machine.facts_tested(CHOSEN_HERE)
        onlookers = self.onlookers if watching else None
        key: Hashable = (stage.course, stage.speed, stage.end_facing, cue, onlookers)
        natural = recall(("natural", key), lambda: natural_pace(stage, cue, onlookers))
        due, arrival = cue.due, natural.soonest
        if due is not None and len(natural.along) == 1 and due >= cue.ready:
            yield natural, 0
        elif due is not None and (cue.strict or due > arrival + _WORTH_WAITING):
            # The last sets off at once, for one who can't stay where it is until it has to leave.
            for spare in sorted({*SPARE_SECONDS, max(due - arrival - _WORTH_WAITING, 0.0)}):
                pace = recall(("timed", key, spare), partial(timed_pace, stage, cue, due, spare, onlookers))
                if pace is None:
                    break
                yield pace, max(round((due - pace.start) / pace.tick) - 1, len(pace.solo) - 1)
        yield natural, None

    def scripted(self, stage: Stage, cue: Cue, script: Trajectory) -> Move:
        """The move along a task's own trajectory."""
        who = stage.character
        manner = replace(plain_manner(who, Mode.IDLE), reason=stage.call.what, script=stage.index + 1)
        stretch = scripted_stretch(script, manner, cue.ready, cue.facing, self.fps)
        return Move(stage, cue, stretch, extent_outlines(who, script, self.fps, self.margin(stage)))

    def straight(self, stage: Stage, pace: Pace, ticks: int | None) -> tuple[Stretch, Floats]:
        """The stretch and the outlines of one who gives way to nobody."""
        key = ("straight", pace, ticks, self.fps, self.margin(stage))
        return self.roads.memory.recall(key, lambda: self.walked(stage, pace, straight_on(pace, ticks)))

    def walked(
        self, stage: Stage, pace: Pace, stations: Ints, aside: Floats | None = None
    ) -> tuple[Stretch, Floats]:
        """The stretch and the outlines of one who passes these stations."""
        character, surface = stage.character, self.roads.world.surface
        stretch = stretch_of(pace, stations, character, self.fps, stage.end_facing, aside, surface)
        steps = np.diff(stretch.position[:, :2], axis=0, append=stretch.position[-1:, :2])
        outlines = body_outlines(
            character,
            stretch.position,
            stretch.facing,
            np.hypot(*steps.T) * self.fps,
            stretch.manner,
            stretch.manners,
            self.margin(stage),
        )
        return stretch, outlines

    def margin(self, stage: Stage) -> float:
        return self.margins.get(stage.character.name, 0.0)


def straight_on(pace: Pace, ticks: int | None) -> Ints:
    """The quickest way, with a wait if it would end before that tick: at the start, unless it rolls."""
    wait = 0 if ticks is None else ticks + 1 - len(pace.solo)
    return np.pad(pace.solo, (0, wait) if pace.rolling else (wait, 0), "edge")
