"""Walking a leg clear of everyone who has been planned before."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ...math.arrays import Floats, Ints
from ...progress import Job
from ..resources.claims import Claims
from ..resources.passages import narrow_at
from ..resources.reservations import NearbyClaims
from ..staging.legs import Leg, rerouted
from ..staging.route_cache import PathRequest
from ..timing.pacing import Departure, goes_by_the_moment
from ..timing.solo_planner import Move, ProxyCollision, SoloPlanner
from ..timing.stretch import Stretch
from ..timing.time_lattice import TimeLattice
from .bounds import FAR_LANES, Bound, bounds_of, crowd_of
from .detours import by_refuges, round_the_parked
from .lanes import Stations, lanes_of, stations_of
from .lattice_search import search, tolls_of
from .proxies import RADIUS, touching
from .proxy_collisions import TOO_CLOSE, avoidances_of, avoided_by_detour, collisions_of
from .swerve import swerve
from .traffic import COLLISION, band_of, frames_of, others_in, traffic_of

SQUEEZING = TOO_CLOSE + 0.03
"""The share of the proxies that is kept clear where there is no room for comfort."""
_TIME_TO_GO = 2.0
"""s for which a place has to stay free after the character is due to leave it."""
_DETOURS = 2
_RETIMINGS, _TIMED_PLACES = 2, 64


@dataclass(kw_only=True)
class AvoidingPlanner(SoloPlanner):
    """Moves each character round the claims of the others, and adds its own.

    Attributes:
        keep_right: Those who leave all the room that they can on their left.
    """

    claims: Claims
    keep_right: set[str] = field(default_factory=set)

    def move(self, leg: Leg, departure: Departure, stay: float) -> Job[Move]:
        """The move that costs least, by another route if its own is blocked."""
        if leg.fixed:
            move = yield from super().move(leg, replace(departure, strict=False), stay)
            # The leg that brought a character to a stand has answered for its whole stay there.
            answered = leg.index and not leg.script
            return replace(
                move, departure=departure, blocked=() if answered else self._collisions(move, stay, TOO_CLOSE)
            )
        first = best = self._on_route(leg, departure, stay)
        reservations = self.claims.reservations
        for _ in range(_DETOURS):
            if request := round_the_parked(best, reservations):
                best = yield from self._better(best, request, stay)
        if not all(collision.lasting for collision in best.blocked):
            for request in by_refuges(best, reservations, self.routes):
                best = yield from self._better(best, request, stay)
                if not best.blocked:
                    break
        if best is first:
            return best
        return replace(best, avoidances=avoided_by_detour(first, best) + best.avoidances)

    def _better(self, move: Move, request: PathRequest, stay: float) -> Job[Move]:
        """The move, or the one by another request if that is less blocked."""
        detour = (
            (yield from rerouted(move.leg, request, self.routes)) if request != move.leg.request else None
        )
        moves = [move, self._on_route(detour, move.departure, stay)] if detour else [move]
        return min(moves, key=lambda each: len(each.blocked))

    def keep(self, move: Move) -> None:
        self.claims.keep(move)

    def leave(self, move: Move, time: float) -> None:
        self.claims.leave(move, round(time * self.fps))

    def _on_route(self, leg: Leg, departure: Departure, stay: float) -> Move:
        """Where gaits are chosen by the moment, they are chosen again once the delays are known."""
        move, straight = self._paced(leg, departure, stay)
        for _ in range(_RETIMINGS if move is not straight and goes_by_the_moment(leg) else 0):
            along = np.linspace(0.01, leg.course.along[-1], _TIMED_PLACES, endpoint=False)
            delays = move.stretch.time_at(along) - straight.stretch.time_at(along)
            held_up = tuple(along.tolist()), tuple(delays.tolist())
            again, straight = self._paced(leg, replace(departure, held_up=held_up), stay)
            if len(again.blocked) > len(move.blocked):
                break
            move = replace(again, departure=departure)
        return move

    def _paced(self, leg: Leg, departure: Departure, stay: float) -> tuple[Move, Move]:
        """The least blocked move along a leg's route, and the one that would give way to nobody."""
        moves: list[Move] = []
        planned: list[tuple[Move, tuple[ProxyCollision, ...]]] = []
        for lattice, ticks in self.lattices(leg, departure):
            straight = Move(leg, departure, *self.straight(leg, lattice, ticks))
            in_the_way = self._collisions(straight, stay, 1.0)
            planned.append((straight, in_the_way))
            crowd = crowd_of([collision.frame / self.fps for collision in in_the_way])
            moves += self._searches(straight, lattice, ticks, stay, crowd) if in_the_way else [straight]
            if not moves[-1].blocked:
                break
        best = min(moves, key=lambda move: len(move.blocked))
        straight, in_the_way = planned[0]
        if in_the_way:
            best = replace(best, avoidances=avoidances_of(straight, in_the_way, best))
        return best, straight

    def _searches(
        self, straight: Move, lattice: TimeLattice, ticks: int | None, stay: float, crowd: int
    ) -> list[Move]:
        """Ways past the others within ever wider bounds, until one is clear."""
        leg, moves = straight.leg, list[Move]()
        key = ("places", lattice, self.margin(leg))
        places = self.routes.memory.recall(key, lambda: stations_of(lattice, leg, self.margin(leg)))

        def attempt(bound: Bound) -> tuple[ProxyCollision, ...]:
            move = Move(
                leg, straight.departure, *self._search(leg, lattice, places, bound, stay, ticks is not None)
            )
            moves.append(replace(move, blocked=self._collisions(move, stay, TOO_CLOSE)))
            return moves[-1].blocked

        wait = self.claims.waits.get(leg.key, 0.0)
        for bound in bounds_of(lattice, ticks, crowd, wait, self.claims.reservations, self.fps):
            if not (blocked := attempt(bound)):
                return moves
            if bound.reach >= FAR_LANES and all(collision.lasting for collision in blocked):
                break
        attempt(replace(bound, scale=SQUEEZING))
        return moves

    def _search(
        self, leg: Leg, lattice: TimeLattice, places: Stations, bound: Bound, stay: float, timed: bool
    ) -> tuple[Stretch, Floats]:
        if len(lattice.along) == 1:
            return self.straight(leg, lattice, None)
        name, recall = leg.character.name, self.routes.memory.recall
        band, reach = band_of(lattice, bound.lag), bound.reach
        others = others_in(band, lattice, places, reach, self.claims.reservations, name, self.fps)
        ending = self._ending(leg, lattice, places, len(band.first), stay)
        if timed:
            ending[:-1] = np.inf
        keep_right = name in self.keep_right

        def work_out() -> tuple[Stretch, Floats]:
            router = self.routes.router(leg.character)
            lanes = recall(("lanes", lattice, reach), lambda: lanes_of(lattice, places, leg, router, reach))
            traffic = traffic_of(band, lattice, places, lanes, others, bound.scale)
            tolls = tolls_of(lattice, lanes, narrow_at(leg, lattice.along), timed, keep_right)
            way = search(band, tolls, traffic, ending, lattice.rolling)
            return self.walked(
                leg, lattice, way.stations, swerve(lattice, lanes, band, traffic, way, keep_right)
            )

        key = ("way", places, self.fps, reach, bound.scale, keep_right, ending.tobytes(), others.digest())
        return recall(key, work_out)

    def _ending(self, leg: Leg, lattice: TimeLattice, places: Stations, ticks: int, stay: float) -> Floats:
        """(ticks,), the cost of arriving at each: the delay, and whoever then comes through the place."""
        centre, reservations = places.proxies[-1], self.claims.reservations
        if stay * self.fps >= reservations.horizon:
            settled = reservations.settled(centre[:2] - 2 * centre[RADIUS], centre[:2] + 2 * centre[RADIUS])
            staying = max(math.ceil((settled / self.fps - lattice.start) / lattice.tick), 0)
        else:
            staying = math.ceil((stay + _TIME_TO_GO) / lattice.tick)
        frames = frames_of(lattice, ticks + staying, self.fps)
        reach = np.full(len(frames), 1.3 * centre[RADIUS])
        others = reservations.near(leg.character.name, frames, np.tile(centre[:2], (len(frames), 1)), reach)
        crossed = np.cumsum(np.bincount(_through(centre, others, lattice.tick), minlength=len(frames)))
        return np.arange(ticks) + COLLISION * (crossed[staying : staying + ticks] - crossed[:ticks])

    def _collisions(self, move: Move, stay: float, scale: float) -> tuple[ProxyCollision, ...]:
        return collisions_of(
            move, self.claims.since(move.leg), stay, self.claims.reservations, self.fps, scale
        )


def _through(proxy: Floats, others: NearbyClaims, tick: float) -> Ints:
    """The ticks at which those who don't stay there for ever touch an proxy."""
    others = others[others.firm & ~others.parked]
    return others.tick[touching(np.tile(proxy, (len(others.tick), 1)), others.proxies, tick)]
