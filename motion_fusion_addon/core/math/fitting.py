"""Fit piecewise cubics to many sampled curves at once, each within an allowance on every frame.

A span runs from one sample to a later one. A smooth span has the curve's own slopes at both ends, so it
joins its neighbours without a corner. A free span has the slopes that fit its samples best, in the least
squares: it is exact over three frames, and is only used for short spans, where the curve itself bends
as sharply as its corners. Both are linear in the samples, so one product of matrices tries every span from
every curve's last key, and each curve takes the best one that fits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from .arrays import Bools, Floats, Ints

FREE_SPANS = (2, 3, 4, 5, 6, 8)
SMOOTH_SPANS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 24, 32, 48)
LONGEST_SHORT = 12
SMOOTH_WORTH = 1.3
"""A smooth span is preferred to a free one up to this many times as long."""
BLOCK = 144
"""Frames. Blocks are fitted side by side, so the number of steps does not grow with the length."""
MARGIN = 2
"""The samples on either side of a frame that its slope is taken from."""
ROUNDING = 1e-4
"""The share by which the same slope can differ, as worked out for two spans."""
WINDOW = max(SMOOTH_SPANS) + 1 + 2 * MARGIN


@dataclass(frozen=True, eq=False)
class Spline:
    """The keys of one curve.

    Attributes:
        frames: (keys,), indices of the samples that it passes through, the first and the last included.
        slopes: (keys, 2), per frame, before and after each key. They are equal where it has no corner.
    """

    frames: Ints
    slopes: Floats


class _Trial:
    """Some spans that are tried together, by their misses (inner frames, WINDOW) as maps of a window."""

    def __init__(self, misses: Sequence[Floats]) -> None:
        sizes, whole = [len(rows) for rows in misses], np.concatenate(misses)
        self.count, self.reach = len(sizes), max(sizes) + 2 + 2 * MARGIN
        self._misses = whole[:, : self.reach].astype(np.float32)
        self._offsets = np.concatenate([np.arange(1, size + 1) for size in sizes])
        self._members = np.repeat(np.eye(len(sizes), dtype=np.float32), sizes, axis=1)

    def fitting(self, samples: Floats, limits: Floats, starts: Ints) -> Bools:
        """(spans, n), whether each keeps within the limits, from some starts (n,)."""
        rows = starts + np.arange(self.reach)[:, None]
        misses = self._misses @ _windows(samples, rows)
        is_off = np.abs(misses, out=misses) > limits.take(rows).take(self._offsets, axis=0)
        return self._members @ is_off.astype(np.float32) == 0


@dataclass(frozen=True, eq=False)
class _Spans:
    """The spans to try, from the worst to the best.

    Attributes:
        trials: Of the short ones; and of the rest, for where one of the two longest of those fits.
        slopes: (spans, 2, WINDOW), as maps of a window: at the start of each span, and at its end.
    """

    lengths: Ints
    trials: tuple[_Trial, _Trial]
    slopes: Floats


def fit_splines(values: Floats, allowed: Floats) -> list[Spline]:
    """A spline for each row of `values` (curves, frames), off by at most `allowed`, of the same shape."""
    count, frames = values.shape
    padded = np.pad(values, ((0, 0), (MARGIN, WINDOW - MARGIN)), "reflect", reflect_type="odd")
    width = padded.shape[1]
    limits = np.zeros(padded.shape, np.float32)
    limits[:, :frames] = allowed
    starts, lengths, slopes = _chosen_spans(padded.ravel(), limits.ravel(), count, frames)

    # A key has the slopes of the spans on either side of it. One more key ends each curve.
    both = np.empty((padded.size, 2), np.float32)
    both[starts, 1], both[starts + lengths, 0] = slopes
    first = np.arange(count) * width
    last = first + frames - 1
    both[first, 0], both[last, 1] = both[first, 1], both[last, 0]
    keys = np.sort(np.concatenate([starts, last]))
    at, slopes = keys % width, both.take(keys, axis=0)
    kept = ~_within_holds(padded.ravel()[keys + MARGIN], slopes) | (at == 0) | (at == frames - 1)
    at, slopes = at[kept], slopes.compress(kept, axis=0)
    is_smooth = np.abs(slopes[:, 0] - slopes[:, 1]) <= ROUNDING * np.abs(slopes[:, 1]) + ROUNDING**2
    slopes[is_smooth, 0] = slopes[is_smooth, 1]
    bounds = [*np.flatnonzero(at == 0).tolist(), len(at)]
    return [Spline(at[start:end], slopes[start:end]) for start, end in pairwise(bounds)]


def _chosen_spans(samples: Floats, limits: Floats, count: int, frames: int) -> tuple[Ints, Ints, Floats]:
    """The start, the length and the two slopes (2, spans) of every span, for curves laid end to end."""
    spans = _spans()
    short, long = spans.trials
    rows, blocks = np.arange(count)[:, None] * (len(samples) // count), np.arange(0, frames - 1, BLOCK)
    at, ends = (rows + blocks).ravel(), (rows + np.minimum(blocks + BLOCK, frames - 1)).ravel()
    ranks, found = np.arange(len(spans.lengths), dtype=np.int8)[:, None], []
    while len(at):
        fits = np.zeros((len(ranks), len(at)), bool)
        fits[: short.count] = short.fitting(samples, limits, at)
        if len(further := np.flatnonzero(fits[short.count - 2 : short.count].any(0))):
            fits[short.count :, further] = long.fitting(samples, limits, at[further])
        fits &= spans.lengths[:, None] <= ends - at
        best = (fits * ranks).max(0)
        found.append((at, best))
        at = at + spans.lengths[best]
        at, ends = at[at < ends], ends[at < ends]
    starts, chosen = map(np.concatenate, zip(*found, strict=True))
    slopes = np.empty((2, len(starts)), np.float32)
    for rank, length in enumerate(spans.lengths.tolist()):
        own, reach = np.flatnonzero(chosen == rank), length + 1 + 2 * MARGIN
        slopes[:, own] = spans.slopes[rank, :, :reach] @ _windows(
            samples, starts[own] + np.arange(reach)[:, None]
        )
    return starts, spans.lengths[chosen], slopes


def _windows(samples: Floats, rows: Ints) -> Floats:
    """The samples at some rows (width, n), less each span's first, so that single precision will do."""
    windows = samples.take(rows)
    return (windows - windows[MARGIN]).astype(np.float32)


def _within_holds(values: Floats, slopes: Floats) -> Bools:
    """(keys,), true where a curve is flat from the key before to the key after."""
    flat = (values[1:] == values[:-1]) & (slopes[:-1, 1] == 0) & (slopes[1:, 0] == 0)
    return np.concatenate([[False], flat[1:] & flat[:-1], [False]])


@cache
def _spans() -> _Spans:
    kinds = [(length, False) for length in FREE_SPANS] + [(length, True) for length in SMOOTH_SPANS]
    kinds.sort(key=lambda kind: kind[0] * (SMOOTH_WORTH if kind[1] else 1))
    misses, slopes = zip(*(_span(*kind) for kind in kinds), strict=True)
    lengths = np.array([length for length, _ in kinds])
    short = int((lengths <= LONGEST_SHORT).sum())
    return _Spans(lengths, (_Trial(misses[:short]), _Trial(misses[short:])), np.array(slopes, np.float32))


def _span(length: int, is_smooth: bool) -> tuple[Floats, Floats]:
    """As maps of a window: a span's misses, unless it is exact, and its slopes (2, WINDOW)."""
    sample, ends = np.eye(WINDOW), np.array([MARGIN, MARGIN + length])
    slopes = (8 * (sample[ends + 1] - sample[ends - 1]) - (sample[ends + 2] - sample[ends - 2])) / 12
    t = np.arange(1, length) / length
    rise = t * t * (3 - 2 * t)
    bulges = length * np.column_stack([t * (1 - t) ** 2, t * t * (t - 1)])
    left = sample[ends[0] + 1 : ends[1]] - np.column_stack([1 - rise, rise]) @ sample[ends]
    if not is_smooth:
        slopes = slopes + np.linalg.pinv(bulges) @ (left - bulges @ slopes)
    misses = left - bulges @ slopes
    return misses[: 0 if np.allclose(misses, 0) else None], slopes
