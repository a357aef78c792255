"""The reservations of one planning pass: moving objects, planned moves, and forecast standing places."""

import math

import numpy as np

from ...math.curves import runs
from ...model.shot import Shot
from ..avoidance.proxies import PERSONAL_SPACE, cylinders
from ..planning_pass import PlanningPass
from ..staging.legs import Leg
from ..timing.solo_planner import Move
from ..timing.time_lattice import SHORTEST_TICK
from .reservations import FOREVER, Reservations

Key = tuple[str, int]
"""A leg's key: its character's name, and its index in the itinerary."""

_CLEAR_OF_STAND = 0.6
"""m that a character has to walk before the place where it stood is free."""
_RESOURCE_HEIGHT = 1.0
"""m. The height of the cylinder that reserves a marked resource."""
_QUEUE_SLACK = 1.0
"""s by which a task that has not been planned yet is taken to be later than forecast."""
_PAST_THE_CUT = 1.0
"""s after the end of a shot for which people still keep apart, so that none ends it about to collide."""


class Claims:
    """Makes and releases the claims in a reservation table as a planning pass goes on.

    A *firm* claim is a planned move or a moving object, and must be avoided. A *soft* claim is where a
    character that has not been planned yet is forecast to stand or act, and is avoided if that is cheap.

    Args:
        forecast: The planning pass without collision avoidance.
        waits: The seconds for which each leg is expected to queue at passages.
    """

    def __init__(self, shot: Shot, forecast: PlanningPass, waits: dict[Key, float]) -> None:
        horizon = FOREVER if shot.frames is None else shot.frames + round(_PAST_THE_CUT * shot.fps)
        self.reservations, self.waits = Reservations(horizon), waits
        self._shot, self._forecast = shot, forecast
        self._firm: dict[Key, list[int]] = {}
        self._soft: dict[Key, list[int]] = {}
        self._things: dict[Key, list[int]] = {}
        self._free_from: dict[Key, int] = {}
        for mover in shot.movers:
            for bases, radius in zip(mover.bases.swapaxes(0, 1), mover.radii, strict=True):
                proxies = cylinders(bases, radius + PERSONAL_SPACE, mover.height, shot.fps, SHORTEST_TICK / 2)
                self.reservations.claim(mover.name, proxies, 0, (0, FOREVER))
        for moves in forecast.moves.values():
            queued = sum(waits.get(move.leg.key, 0.0) for move in moves)
            for move, before in zip(moves, [None, *moves], strict=False):
                self._hold_start(
                    move, before.stretch.last if before else 0, round(move.departure.ready * shot.fps)
                )
                if move.leg.script:
                    self._hold_script(move)
                    self._things[move.leg.key] = self._task_claims(move, move, _QUEUE_SLACK + queued)
                elif stay := move.leg.staged.segment.claims and forecast.stay_after(move.leg):
                    self._things[move.leg.key] = self._stay_claims(move, stay + _QUEUE_SLACK + queued)
            held_up = round(queued * shot.fps)
            self._hold_place(moves[-1], -1, (moves[-1].stretch.last + held_up, FOREVER))

    def since(self, leg: Leg) -> int:
        """The first frame that a leg's claims and collision tests cover: the previous leg's last, or 0."""
        return self._free_from.get(leg.key, 0)

    def keep(self, move: Move) -> None:
        """Claim a move firmly, with the marked resources on it. Its end stays claimed until `leave`."""
        key, stretch = move.leg.key, move.stretch
        for claim in self._firm.pop(key, []) + self._soft.pop(key, []) + self._things.pop(key, []):
            self.reservations.release(claim)
        if move.leg.script:
            self._things[key] = self._task_claims(self._forecast.moves[key[0]][key[1]], move, 0.0)
        else:
            self._things[key] = self._stay_claims(move, math.inf)
        frames = (self.since(move.leg), FOREVER)
        self._firm[key] = [self.reservations.claim(key[0], move.proxies, stretch.first, frames)]
        for resource in self._shot.resources:
            zone = cylinders(np.array([resource.at]), resource.radius, _RESOURCE_HEIGHT, self._shot.fps)
            inside = np.linalg.norm(stretch.position - resource.at, axis=1) < resource.radius
            for start, end in runs(inside):
                until = FOREVER if end == len(inside) else stretch.first + end
                frames = (stretch.first + start if start else self.since(move.leg), until)
                self._firm[key].append(self.reservations.claim(key[0], zone, 0, frames))

    def leave(self, move: Move, frame: int) -> None:
        """End a move's claims on a frame, and claim its end softly until the character has walked clear."""
        name, index = move.leg.key
        for claim in self._firm[name, index]:
            self.reservations.release(claim, frame)
        for claim in () if move.leg.script else self._things[name, index]:
            self.reservations.release(claim, frame)
        onward = self._forecast.moves[name][index + 1]
        self.reservations.release(self._soft[name, index + 1].pop(0))
        self._hold_start(onward, frame, frame)
        self._free_from[name, index + 1] = move.stretch.last

    def _task_claims(self, forecast: Move, move: Move, slack: float) -> list[int]:
        """Make the claims of a move's task. They start as forecast or sooner, and end `slack` s late."""
        fps, claims = self._shot.fps, []
        for each in move.leg.staged.segment.claims:
            zone = cylinders(np.array([each.at]), each.radius, each.height, fps)
            start = min(forecast.stretch.first, move.stretch.first) + each.start * fps
            end = move.stretch.first + (each.end + slack) * fps
            frames = int(max(start, 0)), int(min(end, FOREVER))
            claims.append(self.reservations.claim(move.leg.character.name, zone, 0, frames, each.firm))
        return claims

    def _stay_claims(self, move: Move, seconds: float) -> list[int]:
        """Make the claims of a task with no trajectory, for some seconds from the end of the move to it."""
        fps, segment, arrival = self._shot.fps, move.leg.staged.segment, move.stretch.last
        frames = arrival, int(min(arrival + seconds * fps, FOREVER))
        zones = (
            (cylinders(np.array([each.at]), each.radius, each.height, fps), each.firm)
            for each in (() if segment.trajectory else segment.claims)
        )
        return [self.reservations.claim(move.leg.key[0], zone, 0, frames, firm) for zone, firm in zones]

    def _hold_start(self, move: Move, since: int, ready: int) -> None:
        """Claim a move's start softly, from frame `since` until a character ready on `ready` has left it."""
        stretch, fps = move.stretch, self._shot.fps
        gone = stretch.first + int(np.searchsorted(stretch.along, _CLEAR_OF_STAND))
        lingers = gone + round((self.waits.get(move.leg.key, 0.0) - move.departure.ready) * fps)
        self._hold_place(move, 0, (since, ready + lingers))

    def _hold_script(self, move: Move) -> None:
        """Claim the whole of a task's own trajectory softly, at its forecast time."""
        first, last = move.stretch.first, move.stretch.last
        claim = self.reservations.claim(move.leg.key[0], move.proxies, first, (first, last), firm=False)
        self._soft[move.leg.key].append(claim)

    def _hold_place(self, move: Move, row: int, frames: tuple[int, int]) -> None:
        """Claim one row of a move's proxies softly, over a range of frames."""
        claim = self.reservations.claim(move.leg.character.name, move.proxies[[row]], 0, frames, firm=False)
        self._soft.setdefault(move.leg.key, []).append(claim)
