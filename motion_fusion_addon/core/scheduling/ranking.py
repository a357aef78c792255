"""The order in which characters are planned, and what is changed about it when someone finds no way."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

from ..model.schedule import Conflict
from ..model.shot import Shot
from ..progress import Job, part
from .avoidance.avoiding_planner import GivingWay
from .planning_pass import LONG_WAIT, Rehearsal, rehearse
from .resources.claims import Claims, Key
from .resources.passages import bottlenecks_of, grants_of
from .staging.itinerary import Itineraries
from .staging.legs import rerouted
from .staging.route_cache import Roads
from .timing.solo_planner import Move, Touch, Unhindered

ROUNDS = 7
"""The most rehearsals that are tried."""
_DETOUR_RADIUS = 0.9  # m
_HEAD_START, _KEPT_WAITING = 3.5, 2 * LONG_WAIT  # s


def settle(shot: Shot, plans: Itineraries, forecast: Rehearsal, alone: Unhindered) -> Job[Rehearsal]:
    """Rehearse until nobody is blocked or late, or nothing is left to try; return the best run."""
    order, waits = _ranked(shot, forecast)
    remedies = _Remedies(order, Itineraries({n: list(each) for n, each in plans.stages.items()}, plans.cues))
    runs: list[Rehearsal] = []
    for attempt in range(ROUNDS):
        mover = GivingWay(
            alone.roads,
            alone.fps,
            alone.margins,
            alone.onlookers,
            claims=Claims(shot, forecast, waits),
            keep_right=remedies.keep_right,
        )
        low, high = 1 - 0.25**attempt, 1 - 0.25 ** (attempt + 1)
        run = rehearse(remedies.plans, remedies.order, mover, shot.seed, forecast, remedies.meetings_as_in)
        runs.append((yield from part(run, low, high)))
        if not (yield from part(remedies.apply(runs[-1], alone.roads), high, high)):
            break
    return min(runs, key=trouble_in)


def trouble_in(rehearsal: Rehearsal) -> tuple[int, int, float, float]:
    """How many overlap, how many come too close, the seconds off time, and those of long waits to meet."""
    moves = rehearsal.every_move()
    touches = [touch for move in moves for touch in move.blocked]
    late = sum(abs(move.late) for move in moves if move.off_time)
    late += sum(seconds for seconds, _ in rehearsal.missed.values())
    return sum(touch.deep for touch in touches), len(touches), late, _kept_waiting(rehearsal)


def troubled_in(rehearsal: Rehearsal) -> set[str]:
    """Those who are blocked, off time or kept waiting, and those who block them."""
    names = {name for name, _ in rehearsal.missed}
    for move in rehearsal.every_move():
        if move.blocked or move.off_time or rehearsal.wait_after(move) > _KEPT_WAITING:
            names |= {move.stage.character.name, *(touch.other for touch in move.blocked)}
    return names


def _kept_waiting(rehearsal: Rehearsal) -> float:
    return sum(wait for wait in map(rehearsal.wait_after, rehearsal.every_move()) if wait > _KEPT_WAITING)


def _ranked(shot: Shot, forecast: Rehearsal) -> tuple[list[str], dict[Key, float]]:
    """By priority, then those with times or cues to keep, then as passages are granted; and their waits."""
    turn: dict[str, float] = {}
    waits: dict[Key, float] = {}
    for place in bottlenecks_of(forecast, shot.resources):
        grants = grants_of(place)
        if any(time > use.enters for use, time in grants):
            for use, time in grants:
                name = use.stage.character.name
                turn[name] = min(turn.get(name, math.inf), time)
                waits[use.stage.key] = max(waits.get(use.stage.key, 0.0), time - use.enters)
    timed = {name for name, moves in forecast.moves.items() if any(map(_is_bound, moves))}
    timed |= {who.name for who in shot.characters if any(task.label and task.number for task in who.tasks)}
    ranked = sorted(
        shot.characters, key=lambda c: (-c.priority, c.name not in timed, turn.get(c.name, math.inf), c.id)
    )
    return [character.name for character in ranked], waits


def _is_bound(move: Move) -> bool:
    return move.cue.strict or move.stage.script is not None or move.stage.deadline is not None


@dataclass
class _Remedies:
    """For each two that get in each other's way, in turn: swap them, keep both right, give one a head start
    to back out of the other's way, send one round. Meetings that kept someone waiting are aimed later, once.
    """

    order: list[str]
    plans: Itineraries
    keep_right: set[str] = field(default_factory=set)
    held_back: set[frozenset[str]] = field(default_factory=set)
    tried: Counter[frozenset[str]] = field(default_factory=Counter)
    meetings_as_in: Rehearsal | None = None

    def apply(self, run: Rehearsal, roads: Roads) -> Job[bool]:
        """Change what may help, and say whether anything was changed."""
        changed = False
        for move in run.every_move():
            name = move.stage.character.name
            for touch in move.blocked:
                if not _placed_so(move, touch, run):
                    changed |= yield from self._unblock(move, touch, run, roads)
            missed = move.stage.staged.key in run.missed
            if (move.off_time or missed) and not self.tried[frozenset([name])]:
                self.tried[frozenset([name])] += 1
                for conflict in self._delays_of(move, run):
                    changed |= self._promote(conflict.character, conflict.other)
        if not changed and not self.meetings_as_in and _kept_waiting(run):
            self.meetings_as_in, changed = run, True
        return changed

    def _delays_of(self, move: Move, run: Rehearsal) -> list[Conflict]:
        """Where a character gave way up to the end of a move, or one whom it waits for did."""
        name, index = move.stage.key
        own = run.moves[name][: index + 1]
        partners = [each for other in self.plans.awaited_by(name, index + 1) for each in run.moves[other]]
        partners = [each for each in partners if each.stretch.first < move.stretch.last]
        return [conflict for each in (*own, *partners) for conflict in each.conflicts]

    def _unblock(self, move: Move, touch: Touch, run: Rehearsal, roads: Roads) -> Job[bool]:
        name = move.stage.character.name
        pair = frozenset((name, touch.other))
        self.tried[pair] += 1
        if self.tried[pair] == 1 and self._reorder(move, touch):
            return True
        if self.tried[pair] <= 2 and touch.other in self.order and not pair <= self.keep_right:
            self.keep_right |= pair
            return True
        if self.tried[pair] > 5:
            return False
        theirs = [each for each in run.moves.get(touch.other, ()) if each.stretch.last >= touch.frame]
        if theirs and not theirs[0].stage.fixed and pair not in self.held_back:
            self.held_back.add(pair)
            stages, index = self.plans.stages[touch.other], theirs[0].stage.index
            ready = max(move.cue.ready, theirs[0].cue.ready)
            stages[index] = replace(stages[index], not_before=ready + _HEAD_START)
            return True
        self.keep_right -= pair
        for stage in (each.stage for each in (move, *theirs[:1])):
            if detour := (yield from rerouted(stage, stage.trip.avoiding((touch.at, _DETOUR_RADIUS)), roads)):
                self.plans.stages[stage.character.name][stage.index] = detour
                return True
        return self._promote(name, touch.other)

    def _reorder(self, move: Move, touch: Touch) -> bool:
        """Nobody goes on until those whom it waits for have been planned, so those move up with it.

        One who still waited for a cue seemed to stand for ever: those whom it waited for move up instead.
        """
        name, other = move.stage.character.name, touch.other
        if touch.parked and other in self.order:
            awaited = [each for each in self.plans.cued_by(other) if each != name]
            if awaited and sum(self._promote(each, name) for each in (*awaited, other)):
                return True
        names = (name, *self.plans.awaited_by(name, move.stage.index))
        return sum(self._promote(each, other) for each in names if each != other) > 0

    def _promote(self, name: str, over: str) -> bool:
        if over not in self.order or self.order.index(over) > self.order.index(name):
            return False
        self.order.remove(name)
        self.order.insert(self.order.index(over), name)
        return True


def _placed_so(move: Move, touch: Touch, run: Rehearsal) -> bool:
    """Whether the animator put their starts or their goals this close, which no plan can change."""
    end = move.stretch.position[-1]
    at_goal = (
        math.isinf(run.stay_after(move.stage))
        and touch.parked
        and math.dist(touch.parked[0], end) < 2 * touch.parked[1]
    )
    return touch.frame == 0 or bool(at_goal)
