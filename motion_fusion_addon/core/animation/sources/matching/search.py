"""The search: a beam search over the whole track for the cheapest chain of a database's frames.

At each step a path plays on, cuts to one of the frames that suit the track best, or is on the walk below.
It pays for the difference in trajectory on every step, and for that in pose at every cut. As the walk is one
more state, the hand-overs to and from it fall where the two are in phase.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....clips.packs.database import BLOCK, MotionDatabase
from ....math.arrays import Bools, Floats, Ints
from .query import STEP, Query

BEAM, CANDIDATE_BLOCKS = 48, 80
"""The paths that are kept, and the blocks of the database that they may cut to at a step."""
CUT_COST, JOIN_WEIGHT = 0.05, 0.5
"""The price of a cut, and the factor on the squared distance between its two poses."""
FALLBACK_COST, HAND_OVER_COST, HAND_OVER_WEIGHT = 0.25, 0.5, 1.5
"""The price of a step on the walk below; and for a change to it or from it, the same two as for a cut."""
RUNNING_COST = 0.15
"""For a step of a run where the track walks."""
RATES, RATE_SLACK = (0.8, 1.3), 0.25
"""The range of the playback rate. It is the root of the ratio of two paces, each with these m/s added."""
WHIM_COST, WHIM_BLOCKS, WHIM_STEPS = 0.012, 15, 32
"""Up to this is added by chance to each run of so many blocks, anew after so many steps, so none repeats."""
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
        seed: Of its whims.
        barred: Steps, each with the blocks that have been tried there and were no good.
    """

    costs: Floats
    running: Bools
    seed: int
    barred: tuple[tuple[int, slice], ...] = ()


def search(database: MotionDatabase, query: Query, allowed: Bools, preferences: Preferences) -> Path:
    """The cheapest path that is on the walk below wherever `allowed` (steps,) is not.

    The time is in proportion to the steps, and at most in proportion to the database.
    """
    features, remaining = database.pose, database.remaining
    cannot_play = np.where(remaining < RATES[0] * STEP, np.inf, 0)
    slowness, within = 1 / (database.pace + RATE_SLACK), np.arange(BLOCK)
    ends, totals, walk_total = np.zeros(0), np.zeros(0), 0.0
    history: list[tuple[Floats, Floats, Ints, int]] = []
    for step, (target, blocks) in enumerate(_target_costs(database, query, allowed, preferences)):
        frames, walk_pose = np.rint(ends).astype(int), query.pose[step : step + 1]
        poses = features[frames]
        leaving = totals + HAND_OVER_COST + HAND_OVER_WEIGHT * np.square(poses - walk_pose).sum(1)
        walk_from = int(leaving.argmin()) if leaving.min(initial=np.inf) < walk_total else WALK
        starts, parents = np.zeros(0), np.zeros(0, int)
        if allowed[step]:
            candidates = (BLOCK * blocks[:, None] + within).ravel()
            joins = _distances(np.concatenate([poses, walk_pose]), features[candidates])
            joins[:-1] *= JOIN_WEIGHT
            joins[-1] *= HAND_OVER_WEIGHT * bool(step)
            joins += np.append(totals + CUT_COST, walk_total + HAND_OVER_COST * bool(step))[:, None]
            cut_from = joins.argmin(0)
            starts = np.concatenate([ends, candidates])
            frames = np.concatenate([frames, candidates])
            costs = np.concatenate([totals, joins.min(0)]) + target[frames // BLOCK] + cannot_play[frames]
            kept = _best(costs, frames)
            parents = np.append(np.arange(len(ends)), np.where(cut_from < len(ends), cut_from, WALK))[kept]
            starts, totals, frames = starts[kept], costs[kept], frames[kept]
            rates = np.sqrt((query.pace[step] + RATE_SLACK) * slowness[frames]) * query.hurry[step]
            ends = np.minimum(starts + STEP * rates.clip(*RATES), frames + remaining[frames])
        else:
            ends = totals = starts
        walk_total = (walk_total if walk_from == WALK else leaving[walk_from]) + FALLBACK_COST
        history.append((starts, ends, parents, walk_from))
    return _traced(history, int(totals.argmin()) if totals.min(initial=np.inf) < walk_total else WALK)


def _target_costs(
    database: MotionDatabase, query: Query, allowed: Bools, preferences: Preferences
) -> Iterator[tuple[Floats, Ints]]:
    """For each step, the cost (blocks,) of playing from each block, and the cheapest blocks."""
    count, random = len(database.trajectory), np.random.default_rng(preferences.seed)
    for first in range(0, len(allowed), WHIM_STEPS):
        steps = slice(first, first + WHIM_STEPS)
        whims = WHIM_COST * random.random(count // WHIM_BLOCKS + 1).repeat(WHIM_BLOCKS)[:count]
        costs = _distances(query.trajectory[steps], database.trajectory)
        costs += preferences.costs + whims
        costs[~query.may_run[steps]] += RUNNING_COST * preferences.running
        for step, blocks in preferences.barred:
            if first <= step < first + WHIM_STEPS:
                costs[step - first, blocks] = np.inf
        most = min(CANDIDATE_BLOCKS, count)
        yield from zip(costs, np.argpartition(costs, most - 1, axis=1)[:, :most], strict=True)


def _distances(a: Floats, b: Floats) -> Floats:
    """(len(a), len(b)), squared, between rows."""
    squares = (-2 * a) @ b.T
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return squares


def _best(costs: Floats, frames: Ints) -> Ints:
    """The indices of the cheapest paths, with only one from each pair of neighbouring frames."""
    order = np.argsort(costs, kind="stable")[: 3 * BEAM]
    order = order[np.sort(np.unique(frames[order] // 2, return_index=True)[1])[:BEAM]]
    return order[np.isfinite(costs[order])]


def _traced(history: list[tuple[Floats, Floats, Ints, int]], state: int) -> Path:
    """Follow a path back from its last state."""
    path = np.full((2, len(history)), float(WALK))
    for step in reversed(range(len(history))):
        starts, ends, parents, walk_from = history[step]
        if state != WALK:
            path[:, step] = starts[state], ends[state]
        state = walk_from if state == WALK else parents[state]
    return Path(*path)
