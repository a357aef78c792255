"""The planner that ignores other characters, and the `Move` that every planner returns."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ...math.arrays import Floats, Ints, Point
from ...model.machine.facts import Fact
from ...model.modes import Mode
from ...model.schedule import Avoidance
from ...model.segment import Trajectory
from ...progress import Job
from ..avoidance.proxies import body_proxies, extent_proxies
from ..behaviour.sight import Onlookers
from ..resources.reservations import Reservations
from ..staging.legs import Leg
from ..staging.route_cache import RouteCache
from .pacing import Departure, natural_lattice, timed_lattice, too_late
from .speed_profile import CHOSEN_HERE
from .stretch import Stretch, plain_manner, scripted_stretch, stretch_of
from .time_lattice import TimeLattice

SPARE_SECONDS = (0.0, 0.8, 2.0, 5.0, 12.0)
"""s of slack for avoidance in a leg with an arrival time, in the order in which they are tried."""
ON_TIME = 0.05
"""s. The tolerance on an arrival time."""
_WORTH_WAITING = 0.4
"""s. A character that would be at most this early for a meeting does not slow down for it."""


@dataclass(frozen=True)
class ProxyCollision:
    """The first frame on which a character's collision proxy overlaps that of `other`, and where.

    Attributes:
        parked: The other's centre and radius in metres, if it never moves again.
        deep: The bodies themselves would overlap, not just the clearance round them.
    """

    other: str
    frame: int
    at: Point
    parked: tuple[Point, float] | None = None
    deep: bool = False

    @property
    def lasting(self) -> bool:
        """Whether no delay can avoid it: the other is parked, or it is on the first frame."""
        return bool(self.parked) or self.frame == 0


@dataclass(frozen=True, eq=False)
class Move:
    """A planned leg: its trajectory, the space that it takes, and the collisions met in planning it.

    Attributes:
        proxies: (frames, 10), the collision proxy on each frame of `stretch`.
        avoidances: The collisions that were avoided, and how.
        blocked: The collisions that remain.
    """

    leg: Leg
    departure: Departure
    stretch: Stretch
    proxies: Floats
    avoidances: tuple[Avoidance, ...] = ()
    blocked: tuple[ProxyCollision, ...] = ()

    @property
    def late(self) -> float:
        """Seconds past the time that the animator set; negative if it is early."""
        return (
            self.stretch.arrival - self.departure.due if self.departure.strict and self.departure.due else 0.0
        )

    @property
    def trouble(self) -> tuple[int, int]:
        """How many bodies it runs into, and how many it comes too close to."""
        return sum(collision.deep for collision in self.blocked), len(self.blocked)

    @property
    def off_time(self) -> bool:
        """Whether it misses the animator's time. Being early counts only for a walk to an unshared task."""
        exact = not self.leg.destination.shared and self.stretch.along[-1] > 0
        return bool((abs(self.late) if exact else self.late) > ON_TIME)


@dataclass
class SoloPlanner:
    """Plans each leg as if nobody else were there. `margins` widen proxies, in metres by name."""

    routes: RouteCache
    fps: float
    margins: dict[str, float] = field(default_factory=dict)
    onlookers: Onlookers | None = None

    def move(self, leg: Leg, departure: Departure, stay: float) -> Job[Move]:
        """Plan a leg, at whose end the character stays for `stay` seconds."""
        yield from ()
        if leg.script:
            return self.scripted(leg, departure, leg.script)
        lattice, ticks = next(self.lattices(leg, departure))
        if departure.strict and departure.due is not None and ticks is None:
            raise too_late(leg, departure, departure.due)
        return Move(leg, departure, *self.straight(leg, lattice, ticks))

    @property
    def reservations(self) -> Reservations | None:
        """What the others have claimed."""
        return None

    def blocked(self, move: Move, stay: float) -> tuple[ProxyCollision, ...]:
        """Whom a move comes too close to."""
        return ()

    def keep(self, move: Move) -> None:
        """Commit a move, replacing any earlier one for its leg. A solo planner has nothing to reserve."""

    def leave(self, move: Move, time: float) -> None:
        """Note the time in seconds from which the character may leave the end of a move."""

    def lattices(self, leg: Leg, departure: Departure) -> Iterator[tuple[TimeLattice, int | None]]:
        """Time lattices to try in turn, each with the tick on which it has to end, if any."""
        recall = self.routes.memo.recall
        watching = Fact.NEAR in leg.character.machine.facts_tested(CHOSEN_HERE)
        onlookers = self.onlookers if watching else None
        line = leg.staged.task.guideline
        key: Hashable = (leg.course, line, leg.speed, leg.entry_speed, leg.end_facing, departure, onlookers)
        natural = recall(("natural", key), lambda: natural_lattice(leg, departure, onlookers))
        due, arrival = departure.due, natural.soonest
        if due is not None and len(natural.along) == 1 and due >= departure.ready:
            yield natural, 0
        elif due is not None and (departure.strict or due > arrival + _WORTH_WAITING):
            # The last sets off at once, for one who can't stay where it is until it has to leave.
            for spare in sorted({*SPARE_SECONDS, max(due - arrival - _WORTH_WAITING, 0.0)}):
                lattice = recall(
                    ("timed", key, spare), partial(timed_lattice, leg, departure, due, spare, onlookers)
                )
                if lattice is None:
                    break
                yield lattice, max(round((due - lattice.start) / lattice.tick) - 1, len(lattice.solo) - 1)
        yield natural, None

    def scripted(self, leg: Leg, departure: Departure, script: Trajectory) -> Move:
        """The move along a task's own trajectory."""
        who = leg.character
        manner = replace(plain_manner(who, Mode.IDLE), reason=leg.destination.what, script=leg.index + 1)
        stretch = scripted_stretch(
            script, manner, plain_manner(who, Mode.WALK), departure.ready, departure.facing, self.fps
        )
        return Move(leg, departure, stretch, extent_proxies(who, script, self.fps, self.margin(leg)))

    def straight(self, leg: Leg, lattice: TimeLattice, ticks: int | None) -> tuple[Stretch, Floats]:
        """The trajectory and proxies of the fastest lattice path, with no avoidance."""
        key = ("straight", lattice, ticks, self.fps, self.margin(leg))
        return self.routes.memo.recall(
            key, lambda: self.walked(leg, lattice, fastest_stations(lattice, ticks))
        )

    def walked(
        self, leg: Leg, lattice: TimeLattice, stations: Ints | Floats, aside: Floats | None = None
    ) -> tuple[Stretch, Floats]:
        """The trajectory and proxies (frames, 10) of a lattice path; see `stretch_of`."""
        character, surface = leg.character, self.routes.world.surface
        stretch = stretch_of(lattice, stations, character, self.fps, leg.end_facing, aside, surface)
        return stretch, self.proxies_of(leg, stretch)

    def proxies_of(self, leg: Leg, stretch: Stretch) -> Floats:
        """(frames, 10), of a walk."""
        steps = np.diff(stretch.position[:, :2], axis=0, append=stretch.position[-1:, :2])
        return body_proxies(
            leg.character,
            stretch.position,
            stretch.facing,
            np.hypot(*steps.T) * self.fps,
            stretch.manner,
            stretch.manners,
            self.margin(leg),
        )

    def margin(self, leg: Leg) -> float:
        return self.margins.get(leg.character.name, 0.0)


def fastest_stations(lattice: TimeLattice, ticks: int | None) -> Ints:
    """The fastest path's station at each tick, padded with a wait so that it ends on tick `ticks`.

    The wait comes first, or last for a character that starts moving.
    """
    wait = 0 if ticks is None else ticks + 1 - len(lattice.solo)
    return np.pad(lattice.solo, (0, wait) if lattice.rolling else (wait, 0), "edge")


def under_way(moves: list[Move], frame: int) -> Move:
    """The move that is in progress on a frame, or else the next, or else the last."""
    return next((move for move in moves if move.stretch.last >= frame), moves[-1])
