"""Prioritised planning: each leg is planned round the reservations of those planned before it."""

import math
from dataclasses import dataclass, field, replace
from operator import itemgetter

import numpy as np

from ...math.arrays import Floats, Ints
from ...math.curves import mix
from ...progress import Job
from ..resources.claims import Claims
from ..resources.passages import narrow_at
from ..resources.reservations import NearbyClaims, Reservations
from ..staging.legs import Leg, rerouted
from ..staging.route_cache import PathRequest
from ..timing.pacing import Departure, depends_on_timing
from ..timing.solo_planner import Move, ProxyCollision, SoloPlanner
from ..timing.stretch import Stretch
from ..timing.time_lattice import TimeLattice
from .bounds import FAR_LANES, Bound, bounds_of, crowd_of
from .detours import by_refuges, round_the_parked, round_the_resting
from .lanes import Stations, lanes_of, stations_of
from .lattice_search import search, static_costs_of
from .proxies import RADIUS, touching
from .proxy_collisions import TOO_CLOSE, avoidances_of, avoided_by_detour, collisions_of
from .swerve import swerve
from .traffic import COLLISION, MOST_ENLARGED, band_of, frames_of, others_in, traffic_of

SQUEEZING = TOO_CLOSE + 0.03
"""The scale of the proxies in the last search, when no path keeps them clear at full size."""
_FINER_LANES = 0.7
"""The scale of the lanes in that search. The outermost lane may have left room unused beside a wall."""
_TIME_TO_GO = 2.0
"""s for which a place has to stay free after the character is due to leave it."""
_WORTH_STAYING_ABREAST = 2.0
"""s. A group that would lose more falls into file instead."""
_SAME_TIME = 2.0
"""s within which a collision is taken for the one that no path escapes."""
_DETOURS = (1.0, 1.0, 0.8)
"""The scale of the discs each time that a leg is rerouted round parked characters. The last squeezes by."""
_RETIMINGS, _DELAY_SAMPLES = 4, 64
"""The most times that gaits are chosen again with known delays, and the places at which those are sampled."""
_FORESEEN = 0.1
"""s. With its delays known so closely on average, a move is not planned again."""
_PAST_THE_START = 0.01
"""m along the leg of the first such place, so that it includes any wait before setting off."""


@dataclass(kw_only=True)
class AvoidingPlanner(SoloPlanner):
    """Plans each leg round the others' claims by a lattice search, and then adds the leg's own claims.

    Attributes:
        keep_right: The characters that keep as far right as they can, to leave room for oncoming ones.
    """

    claims: Claims
    keep_right: set[str] = field(default_factory=set)

    def move(self, leg: Leg, departure: Departure, stay: float) -> Job[Move]:
        """The cheapest move along the leg's route or, if that is blocked, along a detour."""
        if leg.fixed:
            move = yield from super().move(leg, replace(departure, strict=False), stay)
            # The leg that brought a character to a stand was checked for collisions over its whole stay.
            checked = leg.index and not leg.script
            return replace(move, departure=departure, blocked=() if checked else self.blocked(move, stay))
        if together := self._as_one(leg, departure, stay):
            return together
        first = best = self._on_route(leg, departure, stay)
        reservations = self.claims.reservations
        for scale in _DETOURS:
            if request := round_the_parked(best if scale == 1 else first, reservations, scale):
                best = yield from self._better(best, request, stay)
            if not best.blocked:
                break
        if request := round_the_resting(best, reservations):
            best = yield from self._better(best, request, stay)
        if not all(collision.lasting for collision in best.blocked):
            for request in by_refuges(best, reservations, self.routes):
                best = yield from self._better(best, request, stay)
                if not best.blocked:
                    break
        if best is first:
            return best
        return replace(best, avoidances=avoided_by_detour(first, best) + best.avoidances)

    @property
    def reservations(self) -> Reservations:
        return self.claims.reservations

    def blocked(self, move: Move, stay: float) -> tuple[ProxyCollision, ...]:
        return self._collisions(move, stay, TOO_CLOSE)

    def _as_one(self, leg: Leg, departure: Departure, stay: float) -> Move | None:
        """The move of a group's leader that leaves room for the whole row, unless that is hard to find."""
        task, name = leg.staged.task, leg.character.name
        if not (task.guideline and task.guideline.berth):
            return None
        wide = replace(self, margins=self.margins | {name: self.margin(leg) + task.guideline.berth})
        with self.reservations.ignoring(task.companions):
            move, straight = wide._least_blocked(leg, departure, 0.0)
        if (
            move.blocked
            or move.off_time
            or move.stretch.arrival > straight.stretch.arrival + _WORTH_STAYING_ABREAST
        ):
            return None
        move = replace(move, proxies=self.proxies_of(leg, move.stretch))
        return None if self.blocked(move, stay) else move

    def _better(self, move: Move, request: PathRequest, stay: float) -> Job[Move]:
        """Of a move and one along the route of another request, the one with fewer collisions."""
        detour = (
            (yield from rerouted(move.leg, request, self.routes)) if request != move.leg.request else None
        )
        moves = [move, self._on_route(detour, move.departure, stay)] if detour else [move]
        return min(moves, key=lambda each: each.trouble)

    def keep(self, move: Move) -> None:
        self.claims.keep(move)

    def leave(self, move: Move, time: float) -> None:
        self.claims.leave(move, round(time * self.fps))

    def _on_route(self, leg: Leg, departure: Departure, stay: float) -> Move:
        """The best move on the leg's own route.

        Gaits that depend on timing are chosen again after delays, which may change those. Of the moves with
        the fewest collisions, the one whose delays were best foreseen stands.
        """
        move, straight = self._least_blocked(leg, departure, stay)
        if move is straight or not depends_on_timing(leg):
            return move
        along = np.linspace(_PAST_THE_START, leg.course.along[-1], _DELAY_SAMPLES, endpoint=False)
        foreseen, tried = np.zeros(len(along)), list[tuple[int, float, Move]]()
        while True:
            delays = move.stretch.time_at(along) - straight.stretch.time_at(along)
            tried.append((len(move.blocked), float(np.abs(delays - foreseen).mean()), move))
            _, unforeseen, best = min(tried, key=itemgetter(0, 1))
            if unforeseen < _FORESEEN or len(tried) > _RETIMINGS:
                return replace(best, departure=departure)
            # The later tries go halfway, since two outcomes can each lead to the other.
            foreseen = mix(foreseen, delays, 1 if len(tried) <= _RETIMINGS / 2 else 0.5)
            held_up = tuple(along.tolist()), tuple(foreseen.tolist())
            move, straight = self._least_blocked(leg, replace(departure, held_up=held_up), stay)

    def _least_blocked(self, leg: Leg, departure: Departure, stay: float) -> tuple[Move, Move]:
        """The move with the fewest collisions over the leg's lattices, and the move without avoidance."""
        moves: list[Move] = []
        planned: list[tuple[Move, tuple[ProxyCollision, ...]]] = []
        for lattice, ticks in self.lattices(leg, departure):
            straight = Move(leg, departure, *self.straight(leg, lattice, ticks))
            in_the_way = self._collisions(straight, stay, 1.0)
            planned.append((straight, in_the_way))
            crowd = crowd_of([collision.frame / self.fps for collision in in_the_way])
            searches = in_the_way or leg.character.name in self.keep_right
            moves += self._searches(straight, lattice, ticks, stay, crowd) if searches else [straight]
            if not moves[-1].blocked:
                break
        best = min(moves, key=lambda each: each.trouble)
        straight, in_the_way = planned[0]
        if in_the_way:
            best = replace(best, avoidances=avoidances_of(straight, in_the_way, best))
        return best, straight

    def _searches(
        self, straight: Move, lattice: TimeLattice, ticks: int | None, stay: float, crowd: int
    ) -> list[Move]:
        """The moves found within ever wider bounds, until one has no collision; the last resort squeezes."""
        leg, moves = straight.leg, list[Move]()
        key = ("stations", lattice, self.margin(leg))
        stations = self.routes.memo.recall(key, lambda: stations_of(lattice, leg, self.margin(leg)))

        def attempt(bound: Bound) -> bool:
            """Add a move, and say whether more delay may help it."""
            stretch, proxies, cornered = self._search(leg, lattice, stations, bound, stay, ticks is not None)
            move = Move(leg, straight.departure, stretch, proxies)
            moves.append(replace(move, blocked=self.blocked(move, stay)))
            return not all(
                each.lasting or abs(each.frame / self.fps - cornered) < _SAME_TIME
                for each in moves[-1].blocked
            )

        wait = self.claims.waits.get(leg.key, 0.0)
        for bound in bounds_of(lattice, ticks, crowd, wait, self.claims.reservations, self.fps):
            may_wait = attempt(bound)
            if not moves[-1].blocked:
                return moves
            if bound.reach >= FAR_LANES and not may_wait:
                break
        attempt(Bound(bound.lag, bound.reach * _FINER_LANES, SQUEEZING, _FINER_LANES))
        return moves

    def _search(
        self, leg: Leg, lattice: TimeLattice, stations: Stations, bound: Bound, stay: float, timed: bool
    ) -> tuple[Stretch, Floats, float]:
        """One cached lattice search: a trajectory, its proxies, and the time at which it is cornered.

        `timed` fixes the last tick.
        """
        if len(lattice.along) == 1:
            return *self.straight(leg, lattice, None), math.inf
        name, recall = leg.character.name, self.routes.memo.recall
        band, reach = band_of(lattice, bound.lag), bound.reach
        others = others_in(band, lattice, stations, reach, self.claims.reservations, name, self.fps)
        arrival_costs = self._arrival_costs(leg, lattice, stations, len(band.first), stay)
        if timed:
            arrival_costs[:-1] = np.inf
        keep_right = name in self.keep_right
        lanes = recall(
            ("lanes", lattice, reach, bound.lane_scale),
            lambda: lanes_of(
                lattice, stations, leg, self.routes.router(leg.character), reach, bound.lane_scale
            ),
        )

        def work_out() -> tuple[Stretch, Floats, float]:
            traffic = traffic_of(band, lattice, stations, lanes, others, bound.scale)
            static = static_costs_of(lattice, lanes, narrow_at(leg, lattice.along), timed, keep_right)
            path = search(band, static, traffic, arrival_costs, lattice.rolling)
            aside = swerve(lattice, lanes, band, traffic, path, keep_right)
            cornered = math.inf if path.cornered is None else float(lattice.time_of(np.array(path.cornered)))
            return *self.walked(leg, lattice, path.stations, aside), cornered

        key = (
            "lattice path",
            stations,
            self.fps,
            reach,
            bound.scale,
            bound.lane_scale,
            keep_right,
            arrival_costs.tobytes(),
            others.digest(),
        )
        return recall(key, work_out)

    def _arrival_costs(
        self, leg: Leg, lattice: TimeLattice, stations: Stations, ticks: int, stay: float
    ) -> Floats:
        """(ticks,), the cost of arriving on each tick: the delay, plus collisions during the stay there."""
        centre, reservations = stations.proxies[-1], self.claims.reservations
        if stay * self.fps >= reservations.horizon:
            settled = reservations.settled(centre[:2] - 2 * centre[RADIUS], centre[:2] + 2 * centre[RADIUS])
            staying = max(math.ceil((settled / self.fps - lattice.start) / lattice.tick), 0)
        else:
            staying = math.ceil((stay + _TIME_TO_GO) / lattice.tick)
        frames = frames_of(lattice, ticks + staying, self.fps)
        reach = np.full(len(frames), MOST_ENLARGED * centre[RADIUS])
        others = reservations.near(leg.character.name, frames, np.tile(centre[:2], (len(frames), 1)), reach)
        crossed = np.cumsum(np.bincount(_crossed_ticks(centre, others, lattice.tick), minlength=len(frames)))
        return np.arange(ticks) + COLLISION * (crossed[staying : staying + ticks] - crossed[:ticks])

    def _collisions(self, move: Move, stay: float, scale: float) -> tuple[ProxyCollision, ...]:
        return collisions_of(
            move, self.claims.since(move.leg), stay, self.claims.reservations, self.fps, scale
        )


def _crossed_ticks(proxy: Floats, others: NearbyClaims, tick: float) -> Ints:
    """The ticks at which firm claims that are not parked overlap one proxy (10,)."""
    others = others[others.firm & ~others.parked]
    return others.tick[touching(np.tile(proxy, (len(others.tick), 1)), others.proxies, tick)]
