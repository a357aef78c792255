"""The search: a beam search over the whole track for the cheapest chain of a database's frames.

At each step a path plays on, cuts to one of the frames that suit the track best, or is on the walk below.
It pays for the difference in trajectory on every step, for that in pose at every cut, and for slipping feet.
As the walk is one more state, the hand-overs to and from it fall where the two are in phase.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....clips.packs.database import BLOCK, MotionDatabase, probes
from ....math.arrays import Bools, Floats, Ints
from .query import STEP, Query
from .slipping import slipping_of

BEAM, CUTTING, CANDIDATE_BLOCKS = 48, 24, 80
"""The paths that are kept; the best of them, which may cut; and the blocks that they may cut to at a step."""
CUT_COST, JOIN_WEIGHT = 0.05, 0.5
"""The price of a cut, and the factor on the squared distance between its two poses."""
FALLBACK_COST, HAND_OVER_COST, HAND_OVER_WEIGHT = 0.25, 0.5, 1.5
"""The price of a step on the walk below; and for a change to it or from it, the same two as for a cut."""
WALKING_PACE = 1.3
"""m/s. Above it those two prices grow with the pace, as the distances between poses do."""
RUNNING_COST = 0.15
"""For a step of a run where the track walks."""
RATES, RATE_POWER, RATE_SLACK = (0.7, 1.4), 0.7, 0.25
"""The range of the playback rate. It is a power of the ratio of two paces, each with these m/s added."""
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


def search(database: MotionDatabase, query: Query, allowed: Bools, preferences: Preferences) -> Path:
    """The cheapest path that is on the walk below wherever `allowed` (steps,) is not.

    The time is in proportion to the steps, and at most in proportion to the database.
    """
    features, remaining = database.pose, database.remaining
    by_block = features.reshape(-1, BLOCK, features.shape[1])
    frames_by_block = np.arange(len(features)).reshape(-1, BLOCK)
    cannot_play = np.where(remaining < RATES[0] * STEP, np.inf, 0)
    slowness = (database.pace + RATE_SLACK) ** -RATE_POWER
    haste = (query.pace + RATE_SLACK) ** RATE_POWER * query.hurry
    to_walk, seen = HAND_OVER_WEIGHT * probes(query.pose), np.zeros(len(features), int)
    dearer = np.maximum(query.pace / WALKING_PACE, 1)
    to_walk[1:, -1] += HAND_OVER_COST * dearer[1:] ** 2
    ends, totals, walk_total = np.zeros(0), np.zeros(0), 0.0
    slipping, slips = slipping_of(database), np.zeros((BEAM + 1, 2), complex)  # the last is the walk's
    history: list[tuple[Floats, Floats, Ints, int]] = []
    for step, (target, blocks) in enumerate(_target_costs(database, query, allowed, preferences)):
        frames = np.rint(ends).astype(int)
        poses = features[frames]
        leaving = np.append(totals + poses @ to_walk[step], walk_total)
        walk_from, going_on = int(leaving.argmin()), len(ends)
        starts, parents = np.zeros(0), np.zeros(0, int)
        if allowed[step]:
            sources = np.concatenate([JOIN_WEIGHT * probes(poses[:CUTTING]), to_walk[step : step + 1]])
            sources[:-1, -1] += totals[:CUTTING] + CUT_COST
            sources[-1, -1] += walk_total
            joins = sources @ by_block[blocks].reshape(-1, features.shape[1]).T
            frames = np.concatenate([frames, frames_by_block[blocks].ravel()])
            costs = np.concatenate([totals, joins.min(0)]) + target[frames // BLOCK] + cannot_play[frames]
            parents = _best(costs, frames, seen)
            frames, totals, cut = frames[parents], costs[parents], parents >= going_on
            starts, cut_from = frames.astype(float), joins[:, parents[cut] - going_on].argmin(0)
            starts[~cut] = ends[parents[~cut]]
            parents[cut] = np.where(cut_from < len(sources) - 1, cut_from, WALK)
            rates = np.minimum(np.maximum(haste[step] * slowness[frames], RATES[0]), RATES[1])
            slips[: len(frames)], slipped = slipping.step(slips[parents], frames, rates, query.velocity[step])
            totals += slipped
            ends = np.minimum(starts + STEP * rates, frames + remaining[frames])
        else:
            ends = totals = starts
        walk_total = leaving[walk_from] + FALLBACK_COST * dearer[step]
        least = totals[0] if len(totals) else walk_total  # taken off, as the joins have single precision
        totals, walk_total = totals - least, walk_total - least
        history.append((starts, ends, parents, walk_from if walk_from < going_on else WALK))
    return _traced(history, int(totals.argmin()) if totals.min(initial=np.inf) < walk_total else WALK)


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


def _best(costs: Floats, frames: Ints, seen: Ints) -> Ints:
    """The cheapest paths in order, with only one from each pair of neighbouring frames. `seen` is scratch."""
    order = costs.argsort()[: 3 * BEAM]
    pairs = frames[order] // 2
    seen[pairs[::-1]] = order[::-1]
    order = order[seen[pairs] == order][:BEAM]
    return order[costs[order] < np.inf]


def _traced(history: list[tuple[Floats, Floats, Ints, int]], state: int) -> Path:
    """Follow a path back from its last state."""
    path = np.full((2, len(history)), float(WALK))
    for step in reversed(range(len(history))):
        starts, ends, parents, walk_from = history[step]
        if state != WALK:
            path[:, step] = starts[state], ends[state]
        state = walk_from if state == WALK else parents[state]
    return Path(*path)
