"""The order in which characters are planned, and what is changed about it when someone finds no way."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

from ..model.schedule import Avoidance
from ..model.shot import Shot
from ..progress import Job, part
from .avoidance.avoiding_planner import AvoidingPlanner
from .planning_pass import LONG_WAIT, PlanningPass, plan_pass
from .resources.claims import Claims, Key
from .resources.passages import bottlenecks_of, grants_of
from .staging.itinerary import Itineraries
from .staging.legs import rerouted
from .staging.route_cache import RouteCache
from .timing.solo_planner import Move, ProxyCollision, SoloPlanner, under_way

ROUNDS = 7
"""The most passes that are tried."""
_DETOUR_RADIUS = 0.9  # m
_HEAD_START, _KEPT_WAITING = 3.5, 2 * LONG_WAIT  # s


def settle(shot: Shot, plans: Itineraries, forecast: PlanningPass, alone: SoloPlanner) -> Job[PlanningPass]:
    """Rehearse until nobody is blocked or late, or nothing is left to try; return the best run."""
    order, waits = _ranked(shot, forecast)
    adjustments = _Adjustments(
        order, Itineraries({n: list(each) for n, each in plans.legs.items()}, plans.cues)
    )
    runs: list[PlanningPass] = []
    for attempt in range(ROUNDS):
        planner = AvoidingPlanner(
            alone.routes,
            alone.fps,
            alone.margins,
            alone.onlookers,
            claims=Claims(shot, forecast, waits),
            keep_right=adjustments.keep_right,
        )
        low, high = 1 - 0.25**attempt, 1 - 0.25 ** (attempt + 1)
        run = plan_pass(
            adjustments.plans, adjustments.order, planner, shot.seed, forecast, adjustments.meetings_as_in
        )
        planned = yield from part(run, low, high)
        runs.append(_in_hindsight(planned, planner))
        if not (yield from part(adjustments.apply(planned, alone.routes), high, high)):
            break
    return min(runs, key=trouble_in)


def _in_hindsight(run: PlanningPass, planner: AvoidingPlanner) -> PlanningPass:
    """A pass without its collisions with those who seemed to stand for ever, and then left in time."""

    def checked(move: Move) -> Move:
        if not any(collision.parked for collision in move.blocked):
            return move
        still = {collision.other for collision in planner.blocked(move, run.stay_after(move.leg))}
        return replace(move, blocked=tuple(each for each in move.blocked if each.other in still))

    return replace(run, moves={name: list(map(checked, moves)) for name, moves in run.moves.items()})


def trouble_in(planning_pass: PlanningPass) -> tuple[int, int, float, float]:
    """How many overlap, how many come too close, the seconds off time, and those of long waits to meet."""
    moves = planning_pass.every_move()
    collisions = [collision for move in moves for collision in move.blocked]
    late = sum(abs(move.late) for move in moves if move.off_time)
    late += sum(seconds for seconds, _ in planning_pass.missed.values())
    return (
        sum(collision.deep for collision in collisions),
        len(collisions),
        late,
        _kept_waiting(planning_pass),
    )


def troubled_in(planning_pass: PlanningPass) -> set[str]:
    """Those who are blocked, off time or kept waiting, and those who block them."""
    names = {name for name, _ in planning_pass.missed}
    for move in planning_pass.every_move():
        if move.blocked or move.off_time or planning_pass.wait_after(move) > _KEPT_WAITING:
            names |= {move.leg.character.name, *(collision.other for collision in move.blocked)}
    return names


def _kept_waiting(planning_pass: PlanningPass) -> float:
    return sum(
        wait for wait in map(planning_pass.wait_after, planning_pass.every_move()) if wait > _KEPT_WAITING
    )


def _ranked(shot: Shot, forecast: PlanningPass) -> tuple[list[str], dict[Key, float]]:
    """By priority, then those with times or cues to keep, then as passages are granted; and their waits."""
    turn: dict[str, float] = {}
    waits: dict[Key, float] = {}
    for place in bottlenecks_of(forecast, shot.resources):
        grants = grants_of(place)
        if any(time > use.enters for use, time in grants):
            for use, time in grants:
                name = use.leg.character.name
                turn[name] = min(turn.get(name, math.inf), time)
                waits[use.leg.key] = max(waits.get(use.leg.key, 0.0), time - use.enters)
    timed = {name for name, moves in forecast.moves.items() if any(map(_is_bound, moves))}
    timed |= {who.name for who in shot.characters if any(task.label and task.number for task in who.tasks)}
    ranked = sorted(
        shot.characters, key=lambda c: (-c.priority, c.name not in timed, turn.get(c.name, math.inf), c.id)
    )
    return [character.name for character in ranked], waits


def _is_bound(move: Move) -> bool:
    return move.departure.strict or move.leg.script is not None or move.leg.deadline is not None


@dataclass
class _Adjustments:
    """For each two that get in each other's way, in turn: swap them, keep both right, give one a head start
    to back out of the other's way, send one round. Meetings that kept someone waiting are aimed later, once.
    """

    order: list[str]
    plans: Itineraries
    keep_right: set[str] = field(default_factory=set)
    held_back: set[frozenset[str]] = field(default_factory=set)
    tried: Counter[frozenset[str]] = field(default_factory=Counter)
    meetings_as_in: PlanningPass | None = None

    def apply(self, run: PlanningPass, routes: RouteCache) -> Job[bool]:
        """Change what may help, and say whether anything was changed."""
        changed = False
        for move in run.every_move():
            name = move.leg.character.name
            for collision in move.blocked:
                if not _placed_so(move, collision, run):
                    changed |= yield from self._unblock(move, collision, run, routes)
            missed = move.leg.staged.key in run.missed
            if (move.off_time or missed) and not self.tried[frozenset([name])]:
                self.tried[frozenset([name])] += 1
                for avoidance in self._delays_of(move, run):
                    changed |= self._promote(avoidance.character, avoidance.other)
        if not changed and not self.meetings_as_in and _kept_waiting(run):
            self.meetings_as_in, changed = run, True
        return changed

    def _delays_of(self, move: Move, run: PlanningPass) -> list[Avoidance]:
        """Where a character gave way up to the end of a move, or one whom it waits for did."""
        name, index = move.leg.key
        own = run.moves[name][: index + 1]
        partners = [each for other in self.plans.awaited_by(name, index + 1) for each in run.moves[other]]
        partners = [each for each in partners if each.stretch.first < move.stretch.last]
        return [avoidance for each in (*own, *partners) for avoidance in each.avoidances]

    def _unblock(
        self, move: Move, collision: ProxyCollision, run: PlanningPass, routes: RouteCache
    ) -> Job[bool]:
        move, collision = self._between_leaders(move, collision, run)
        name = move.leg.character.name
        pair = frozenset((name, collision.other))
        self.tried[pair] += 1
        if self.tried[pair] == 1 and collision.other in self.order and any(map(self._leads_a_row, pair)):
            # A row falls into file for those who are planned before it, if they leave it one side.
            if self._leads_a_row(collision.other):
                self._reorder(move, collision)
            self.keep_right.add(min(pair, key=self.order.index))
            return True
        if self.tried[pair] == 1 and self._reorder(move, collision):
            return True
        if self.tried[pair] <= 2 and collision.other in self.order and not pair <= self.keep_right:
            self.keep_right |= pair
            return True
        if self.tried[pair] > 5:
            return False
        theirs = [each for each in run.moves.get(collision.other, ()) if each.stretch.last >= collision.frame]
        can_wait = theirs and not (theirs[0].leg.fixed or theirs[0].leg.staged.task.escort)
        if can_wait and pair not in self.held_back:
            self.held_back.add(pair)
            legs, index = self.plans.legs[collision.other], theirs[0].leg.index
            ready = max(move.departure.ready, theirs[0].departure.ready)
            legs[index] = replace(legs[index], not_before=ready + _HEAD_START)
            return True
        self.keep_right -= pair
        for leg in (each.leg for each in (move, *theirs[:1])):
            if detour := (
                yield from rerouted(leg, leg.request.avoiding((collision.at, _DETOUR_RADIUS)), routes)
            ):
                self.plans.legs[leg.character.name][leg.index] = detour
                return True
        return self._promote(name, collision.other)

    def _leads_a_row(self, name: str) -> bool:
        lines = (leg.staged.task.guideline for leg in self.plans.legs[name])
        return any(line and line.berth for line in lines)

    def _between_leaders(
        self, move: Move, collision: ProxyCollision, run: PlanningPass
    ) -> tuple[Move, ProxyCollision]:
        """A leader answers for those who keep up with it, except to each other."""

        def answering(own: Move) -> Move:
            escort = own.leg.staged.task.escort
            if not (escort and isinstance(escort.leader, str)):
                return own
            return answering(under_way(run.moves[escort.leader], collision.frame))

        if collision.other not in run.moves:
            return answering(move), collision
        mine, other = answering(move), answering(under_way(run.moves[collision.other], collision.frame))
        if mine.leg.character.name == other.leg.character.name:
            return move, collision
        return mine, replace(collision, other=other.leg.character.name)

    def _reorder(self, move: Move, collision: ProxyCollision) -> bool:
        """Nobody goes on until those whom it waits for have been planned, so those move up with it.

        One who still waited for a cue seemed to stand for ever: those whom it waited for move up instead.
        """
        name, other = move.leg.character.name, collision.other
        if collision.parked and other in self.order:
            awaited = [each for each in self.plans.cued_by(other) if each != name]
            if awaited and sum(self._promote(each, name) for each in (*awaited, other)):
                return True
        names = (name, *self.plans.awaited_by(name, move.leg.index))
        return sum(self._promote(each, other) for each in names if each != other) > 0

    def _promote(self, name: str, over: str) -> bool:
        if over not in self.order or self.order.index(over) > self.order.index(name):
            return False
        self.order.remove(name)
        self.order.insert(self.order.index(over), name)
        return True


def _placed_so(move: Move, collision: ProxyCollision, run: PlanningPass) -> bool:
    """Whether the animator put their starts or their goals this close, which no plan can change."""
    end = move.stretch.position[-1]
    at_goal = (
        math.isinf(run.stay_after(move.leg))
        and collision.parked
        and math.dist(collision.parked[0], end) < 2 * collision.parked[1]
    )
    return collision.frame == 0 or bool(at_goal)
