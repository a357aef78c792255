"""The search: a beam search over the whole track for the cheapest chain of a database's frames.

At each step a path plays on, cuts to one of the frames that suit the track best, or is on the walk below.
It pays for the difference in trajectory on every step, for that in pose at every cut, and for slipping feet.
As the walk is one more state, the hand-overs to and from it fall where the two are in phase.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....clips.packs.database import BLOCK, MotionDatabase, probes
from ....clips.packs.screening import RUNNING_SPEEDS
from ....math import curves
from ....math.arrays import Bools, Floats, Ints
from .query import STEP, Query
from .slipping import slipping_of

BEAM, CUTTING, CANDIDATE_BLOCKS = 48, 24, 80
"""The paths that are kept; the best of them, which may cut; and the blocks that they may cut to at a step."""
CUT_COST, JOIN_WEIGHT = 0.05, 0.5
"""The price of a cut, and the factor on the squared distance between its two poses."""
FALLBACK_COST, HAND_OVER_COST, HAND_OVER_WEIGHT = 0.25, 0.5, 1.5
"""The price of a step on the walk below; and for a change to it or from it, the same two as for a cut."""
LEAD_IN_STEPS, LEAD_IN_WEIGHT, SAMPLED_BLOCKS = 14, 0.25, 1000
"""A path is drawn into step with the walk before it has to hand over. So many blocks tell where it has to."""
WALKING_PACE = 1.3
"""m/s. Above it those two prices grow with the pace, as the distances between poses do."""
RUNNING_COST = 0.15
"""For a step of a run where the track walks."""
RATES, RATE_POWER, RATE_SLACK = (0.7, 1.4), 0.7, 0.25
"""The range of the playback rate. It is a power of the ratio of two paces, each with these m/s added."""
RUNNING_RATE = 1.12
"""The highest rate near a run, whose jolts grow with the square of it."""
WHIM_COST, WHIM_BLOCKS, WHIM_STEPS = 0.012, 15, 32
"""Up to this is added by chance to each run of so many blocks, anew after so many steps, so none repeats."""
OFF_PLAYLIST_COST, PLAYLIST_SLACK = 0.03, np.arange(-60, 61, BLOCK)
"""For a step of a wait on other frames than these round its place in the playlist."""
WALK = -1
"""The position of a path that is on the walk below."""


@dataclass(frozen=True, eq=False)
class Path:
    """Every array starts with (steps,).

    Attributes:
        start, end: The database's fractional frames that a step plays from and to; `WALK` for none.
    """

    start: Floats
    end: Floats

    @property
    def matched(self) -> Bools:
        return self.start != WALK


@dataclass(frozen=True, eq=False)
class Preferences:
    """What one character makes of a database.

    Attributes:
        costs, running: (blocks,), the cost of each for its style, and whether it is in a run.
        playlist: The frames that it plays one after another while it waits.
        seed: Of its whims.
        barred: Steps, each with the blocks that have been tried there and were no good.
    """

    costs: Floats
    running: Bools
    playlist: Ints
    seed: int
    barred: tuple[tuple[int, slice], ...] = ()


class _Beam(NamedTuple):
    """The paths after a step, about in order of cost. The arrays start with (paths,).

    Attributes:
        start, end: As in a `Path`.
        parents: Each one's place in the beam before, or `WALK`.
        totals, slips: Its cost so far, less that of the best path on the walk; and as in `Slipping`.
    """

    start: Floats
    end: Floats
    parents: Ints
    totals: Floats
    slips: np.ndarray


_NO_PATHS = _Beam(np.zeros(0), np.zeros(0), np.zeros(0, int), np.zeros(0), np.zeros((0, 2), complex))


def search(database: MotionDatabase, query: Query, allowed: Bools, preferences: Preferences) -> Path:
    """The cheapest path that is on the walk below wherever `allowed` (steps,) is not.

    The time is in proportion to the steps, and at most in proportion to the database.
    """
    stepper, beam = _Stepper(database, query, allowed), _NO_PATHS
    history: list[tuple[_Beam, int]] = []
    for step, (target, blocks) in enumerate(_target_costs(database, query, allowed, preferences)):
        frames = np.rint(beam.end).astype(int)
        leaving = np.append(beam.totals + database.pose[frames] @ stepper.to_walk[step], 0)
        walk_from = int(leaving.argmin())
        beam = stepper.advanced(beam, frames, step, target, blocks) if allowed[step] else _NO_PATHS
        beam.totals[:] -= leaving[walk_from] + FALLBACK_COST * stepper.dearer[step]
        history.append((beam, walk_from if walk_from < len(frames) else WALK))
    return _traced(history, int(beam.totals.argmin()) if beam.totals.min(initial=0) < 0 else WALK)


class _Stepper:
    """Takes a beam one step on.

    Attributes:
        to_walk: (steps, features), `probes` for the whole cost of a hand-over.
        dearer: (steps,), the factor on the walk's prices.
    """

    def __init__(self, database: MotionDatabase, query: Query, allowed: Bools) -> None:
        self.database, self.query, self.slipping = database, query, slipping_of(database)
        self.dearer = np.maximum(query.pace / WALKING_PACE, 1)
        self.to_walk = HAND_OVER_WEIGHT * probes(query.pose)
        self.to_walk[1:, -1] += HAND_OVER_COST * self.dearer[1:] ** 2
        self._lead_in = _lead_in(allowed & (_nearest(database, query) < 2 * FALLBACK_COST * self.dearer))
        self._frames = np.arange(len(database.pose)).reshape(-1, BLOCK)
        self._cannot_play = np.where(database.remaining < RATES[0] * STEP, np.inf, 0)
        self._slowness = (database.pace + RATE_SLACK) ** -RATE_POWER
        running = curves.envelope(curves.ramp(database.pace, *RUNNING_SPEEDS), STEP)
        self._fastest = curves.mix(RATES[1], RUNNING_RATE, running)
        self._haste = (query.pace + RATE_SLACK) ** RATE_POWER * query.hurry
        self._seen = np.zeros(len(database.pose), int)

    def advanced(self, beam: _Beam, reached: Ints, step: int, target: Floats, blocks: Ints) -> _Beam:
        """The best paths that play on from the frames `reached`, or that cut to some blocks."""
        poses, candidates = self.database.pose, self._frames[blocks].ravel()
        sources = np.concatenate([JOIN_WEIGHT * probes(poses[reached[:CUTTING]]), self.to_walk[step, None]])
        sources[:, -1] += np.append(beam.totals[:CUTTING] + CUT_COST, 0)
        joins = sources @ poses.take(candidates, 0).T
        frames = np.concatenate([reached, candidates])
        costs = np.concatenate([beam.totals, joins.min(0)]) + target[frames // BLOCK]
        if self._lead_in[step]:
            apart = poses[frames] @ probes(self.query.pose[step, None])[0]
            costs += self._lead_in[step] * apart
        parents = self._best(costs + self._cannot_play[frames], frames)
        frames, totals, cuts = frames[parents], costs[parents], parents >= len(reached)
        cut_from = joins[:, parents[cuts] - len(reached)].argmin(0)
        parents[cuts] = np.where(cut_from < len(sources) - 1, cut_from, WALK)

        start, left, slips = frames.astype(float), frames.copy(), np.zeros((len(frames), 2), complex)
        start[~cuts], own = beam.end[parents[~cuts]], parents != WALK
        left[own], slips[own] = reached[parents[own]], beam.slips[parents[own]]
        rates = np.minimum(
            np.maximum(self._haste[step] * self._slowness[frames], RATES[0]), self._fastest[frames]
        )
        slips, slipped = self.slipping.step(slips, left, frames, rates, self.query.velocity[step])
        end = np.minimum(start + STEP * rates, frames + self.database.remaining[frames])
        return _Beam(start, end, parents, totals + slipped, slips)

    def _best(self, costs: Floats, frames: Ints) -> Ints:
        """The cheapest paths in order, with only one from each pair of neighbouring frames."""
        order = costs.argsort()[: 3 * BEAM]
        pairs = frames[order] // 2
        self._seen[pairs[::-1]] = order[::-1]
        order = order[self._seen[pairs] == order][:BEAM]
        return order[costs[order] < np.inf]


def _nearest(database: MotionDatabase, query: Query) -> Floats:
    """(steps,), about the least target cost that each can have."""
    blocks = database.trajectory[:: -(-len(database.trajectory) // SAMPLED_BLOCKS)].T
    parts = np.array_split(probes(query.trajectory), len(query.pace) // WHIM_STEPS + 1)
    return np.concatenate([(part @ blocks).min(1) for part in parts])


def _lead_in(matched: Bools) -> Floats:
    """(steps,), a weight on the distance from the walk's pose, which grows towards each end of `matched`."""
    weight = np.zeros(len(matched))
    for start, end in curves.runs(matched):
        if end < len(matched):
            weight[start:end] = LEAD_IN_WEIGHT * np.clip(
                1 - np.arange(end - start)[::-1] / LEAD_IN_STEPS, 0, 1
            )
    return weight


def _target_costs(
    database: MotionDatabase, query: Query, allowed: Bools, preferences: Preferences
) -> Iterator[tuple[Floats, Ints]]:
    """For each step, the cost (blocks,) of playing from each block, and the cheapest blocks."""
    count, random = len(database.trajectory), np.random.default_rng(preferences.seed)
    waited, playlist = STEP * np.cumsum(query.waiting), preferences.playlist
    for first in range(0, len(allowed), WHIM_STEPS):
        steps = slice(first, first + WHIM_STEPS)
        whims = WHIM_COST * random.random(count // WHIM_BLOCKS + 1).repeat(WHIM_BLOCKS)[:count]
        costs = probes(query.trajectory[steps]) @ database.trajectory.T
        own = preferences.costs + whims
        costs += np.array([own + RUNNING_COST * preferences.running, own], np.float32)[
            1 * query.may_run[steps]
        ]
        if len(playlist):
            waiting = np.flatnonzero(query.waiting[steps])
            due = playlist.take(waited[first + waiting, None] + PLAYLIST_SLACK, mode="wrap") // BLOCK
            costs[waiting] += OFF_PLAYLIST_COST
            costs[waiting[:, None], due] = 0
        for step, blocks in preferences.barred:
            if first <= step < first + WHIM_STEPS:
                costs[step - first, blocks] = np.inf
        most = min(CANDIDATE_BLOCKS, count)
        yield from zip(costs, np.argpartition(costs, most - 1, axis=1)[:, :most], strict=True)


def _traced(history: list[tuple[_Beam, int]], state: int) -> Path:
    """Follow a path back from its last state. Each step has its beam, and where the walk came from."""
    path = np.full((2, len(history)), float(WALK))
    for step, (beam, walk_from) in reversed(list(enumerate(history))):
        if state != WALK:
            path[:, step] = beam.start[state], beam.end[state]
        state = walk_from if state == WALK else beam.parents[state]
    return Path(*path)
