"""Walking a stage clear of everyone who has been planned before."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ...math.arrays import Floats, Ints
from ...progress import Job
from ..resources.claims import Claims
from ..resources.passages import narrow_at
from ..resources.reservations import Others
from ..staging.legs import Stage, rerouted
from ..staging.route_cache import Trip
from ..timing.pacing import Cue, goes_by_the_moment
from ..timing.solo_planner import Move, Touch, Unhindered
from ..timing.stretch import Stretch
from ..timing.time_lattice import Pace
from .bounds import FAR_LANES, Bound, bounds_of, crowd_of
from .detours import by_refuges, round_the_parked
from .lanes import Places, lanes_of, places_of
from .lattice_search import search, tolls_of
from .proxies import RADIUS, touching
from .proxy_collisions import TOO_CLOSE, avoided_by_detour, conflicts_of, touches_of
from .swerve import swerve
from .traffic import COLLISION, band_of, frames_of, others_in, traffic_of

SQUEEZING = TOO_CLOSE + 0.03
"""The share of the outlines that is kept clear where there is no room for comfort."""
_TIME_TO_GO = 2.0
"""s for which a place has to stay free after the character is due to leave it."""
_DETOURS = 2
_RETIMINGS, _TIMED_PLACES = 2, 64


@dataclass(kw_only=True)
class GivingWay(Unhindered):
    """Moves each character round the claims of the others, and adds its own.

    Attributes:
        keep_right: Those who leave all the room that they can on their left.
    """

    claims: Claims
    keep_right: set[str] = field(default_factory=set)

    def move(self, stage: Stage, cue: Cue, stay: float) -> Job[Move]:
        """The move that costs least, by another route if its own is blocked."""
        if stage.fixed:
            move = yield from super().move(stage, replace(cue, strict=False), stay)
            # The leg that brought a character to a stand has answered for its whole stay there.
            answered = stage.index and not stage.script
            return replace(move, cue=cue, blocked=() if answered else self._touches(move, stay, TOO_CLOSE))
        first = best = self._on_route(stage, cue, stay)
        reservations = self.claims.reservations
        for _ in range(_DETOURS):
            if trip := round_the_parked(best, reservations):
                best = yield from self._better(best, trip, stay)
        if not all(touch.lasting for touch in best.blocked):
            for trip in by_refuges(best, reservations, self.roads):
                best = yield from self._better(best, trip, stay)
                if not best.blocked:
                    break
        if best is first:
            return best
        return replace(best, conflicts=avoided_by_detour(first, best) + best.conflicts)

    def _better(self, move: Move, trip: Trip, stay: float) -> Job[Move]:
        """The move, or the one by another trip if that is less blocked."""
        detour = (yield from rerouted(move.stage, trip, self.roads)) if trip != move.stage.trip else None
        moves = [move, self._on_route(detour, move.cue, stay)] if detour else [move]
        return min(moves, key=lambda each: len(each.blocked))

    def keep(self, move: Move) -> None:
        self.claims.keep(move)

    def leave(self, move: Move, time: float) -> None:
        self.claims.leave(move, round(time * self.fps))

    def _on_route(self, stage: Stage, cue: Cue, stay: float) -> Move:
        """Where gaits are chosen by the moment, they are chosen again once the delays are known."""
        move, straight = self._paced(stage, cue, stay)
        for _ in range(_RETIMINGS if move is not straight and goes_by_the_moment(stage) else 0):
            along = np.linspace(0.01, stage.course.along[-1], _TIMED_PLACES, endpoint=False)
            delays = move.stretch.time_at(along) - straight.stretch.time_at(along)
            held_up = tuple(along.tolist()), tuple(delays.tolist())
            again, straight = self._paced(stage, replace(cue, held_up=held_up), stay)
            if len(again.blocked) > len(move.blocked):
                break
            move = replace(again, cue=cue)
        return move

    def _paced(self, stage: Stage, cue: Cue, stay: float) -> tuple[Move, Move]:
        """The least blocked move along a stage's route, and the one that would give way to nobody."""
        moves: list[Move] = []
        planned: list[tuple[Move, tuple[Touch, ...]]] = []
        for pace, ticks in self.paces(stage, cue):
            straight = Move(stage, cue, *self.straight(stage, pace, ticks))
            in_the_way = self._touches(straight, stay, 1.0)
            planned.append((straight, in_the_way))
            crowd = crowd_of([touch.frame / self.fps for touch in in_the_way])
            moves += self._searches(straight, pace, ticks, stay, crowd) if in_the_way else [straight]
            if not moves[-1].blocked:
                break
        best = min(moves, key=lambda move: len(move.blocked))
        straight, in_the_way = planned[0]
        if in_the_way:
            best = replace(best, conflicts=conflicts_of(straight, in_the_way, best))
        return best, straight

    def _searches(self, straight: Move, pace: Pace, ticks: int | None, stay: float, crowd: int) -> list[Move]:
        """Ways past the others within ever wider bounds, until one is clear."""
        stage, moves = straight.stage, list[Move]()
        key = ("places", pace, self.margin(stage))
        places = self.roads.memory.recall(key, lambda: places_of(pace, stage, self.margin(stage)))

        def attempt(bound: Bound) -> tuple[Touch, ...]:
            move = Move(
                stage, straight.cue, *self._search(stage, pace, places, bound, stay, ticks is not None)
            )
            moves.append(replace(move, blocked=self._touches(move, stay, TOO_CLOSE)))
            return moves[-1].blocked

        wait = self.claims.waits.get(stage.key, 0.0)
        for bound in bounds_of(pace, ticks, crowd, wait, self.claims.reservations, self.fps):
            if not (blocked := attempt(bound)):
                return moves
            if bound.reach >= FAR_LANES and all(touch.lasting for touch in blocked):
                break
        attempt(replace(bound, scale=SQUEEZING))
        return moves

    def _search(
        self, stage: Stage, pace: Pace, places: Places, bound: Bound, stay: float, timed: bool
    ) -> tuple[Stretch, Floats]:
        if len(pace.along) == 1:
            return self.straight(stage, pace, None)
        name, recall = stage.character.name, self.roads.memory.recall
        band, reach = band_of(pace, bound.lag), bound.reach
        others = others_in(band, pace, places, reach, self.claims.reservations, name, self.fps)
        ending = self._ending(stage, pace, places, len(band.first), stay)
        if timed:
            ending[:-1] = np.inf
        keep_right = name in self.keep_right

        def work_out() -> tuple[Stretch, Floats]:
            router = self.roads.router(stage.character)
            lanes = recall(("lanes", pace, reach), lambda: lanes_of(pace, places, stage, router, reach))
            traffic = traffic_of(band, pace, places, lanes, others, bound.scale)
            tolls = tolls_of(pace, lanes, narrow_at(stage, pace.along), timed, keep_right)
            way = search(band, tolls, traffic, ending, pace.rolling)
            return self.walked(stage, pace, way.stations, swerve(pace, lanes, band, traffic, way, keep_right))

        key = ("way", places, self.fps, reach, bound.scale, keep_right, ending.tobytes(), others.digest())
        return recall(key, work_out)

    def _ending(self, stage: Stage, pace: Pace, places: Places, ticks: int, stay: float) -> Floats:
        """(ticks,), the cost of arriving at each: the delay, and whoever then comes through the place."""
        centre, reservations = places.outlines[-1], self.claims.reservations
        if stay * self.fps >= reservations.horizon:
            settled = reservations.settled(centre[:2] - 2 * centre[RADIUS], centre[:2] + 2 * centre[RADIUS])
            staying = max(math.ceil((settled / self.fps - pace.start) / pace.tick), 0)
        else:
            staying = math.ceil((stay + _TIME_TO_GO) / pace.tick)
        frames = frames_of(pace, ticks + staying, self.fps)
        reach = np.full(len(frames), 1.3 * centre[RADIUS])
        others = reservations.near(stage.character.name, frames, np.tile(centre[:2], (len(frames), 1)), reach)
        crossed = np.cumsum(np.bincount(_through(centre, others, pace.tick), minlength=len(frames)))
        return np.arange(ticks) + COLLISION * (crossed[staying : staying + ticks] - crossed[:ticks])

    def _touches(self, move: Move, stay: float, scale: float) -> tuple[Touch, ...]:
        return touches_of(
            move, self.claims.since(move.stage), stay, self.claims.reservations, self.fps, scale
        )


def _through(outline: Floats, others: Others, tick: float) -> Ints:
    """The ticks at which those who don't stay there for ever touch an outline."""
    others = others[others.firm & ~others.parked]
    return others.tick[touching(np.tile(outline, (len(others.tick), 1)), others.outlines, tick)]
