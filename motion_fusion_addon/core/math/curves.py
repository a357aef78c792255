"""Easing, sampling and filtering of arrays that carry frames on their first axis."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Floats


def ease(share: ArrayLike) -> Floats:
    """Smoothstep: from 0 to 1 as `share` goes from 0 to 1, with no slope at either end."""
    x = np.asarray(share).clip(0.0, 1.0)
    return x * x * (3 - 2 * x)


def ramp(values: ArrayLike, low: float, high: float) -> Floats:
    """0 at `low`, eased to 1 at `high`, which may be the smaller of the two."""
    return ease((np.asarray(values, float) - low) / (high - low))


def window(values: ArrayLike, start: float, end: float, fade: float) -> Floats:
    """1 from `start` to `end`, eased to 0 over `fade` outside them."""
    return ramp(values, start - fade, start) * ramp(values, end + fade, end)


def fades(count: int, fade_in: float, fade_out: float) -> Floats:
    """(count,), eased from 0 on the first frame and to 0 on the last, each over so many frames, if any."""
    frames, weight = np.arange(count), np.ones(count)
    for distance, fade in ((frames, fade_in), (frames[::-1], fade_out)):
        weight *= ramp(distance, 0, fade) if fade else 1
    return weight


def mix(a: ArrayLike, b: ArrayLike, share: ArrayLike) -> Floats:
    """Linear interpolation from `a` to `b`. The axes of `share` are the leading axes of the others."""
    first, step, share = np.asarray(a), np.subtract(b, a), np.asarray(share)
    return first + step * share.reshape(share.shape + (1,) * (step.ndim - share.ndim))


def sample(table: Floats, at: ArrayLike, *, loop: bool = False) -> Floats:
    """Rows of `table` at fractional indices, interpolated. It holds its ends, or wraps with `loop`."""
    count = len(table)
    at = np.mod(at, count) if loop else np.clip(at, 0, count - 1)
    low = np.minimum(at.astype(int), count - 1)
    high = (low + 1) % count if loop else np.minimum(low + 1, count - 1)
    if table.ndim > 1 and at.ndim == 1 and len(at) > count:  # in Fortran order, as rotations are
        columns = np.ascontiguousarray(table.T)
        first = columns.take(low, axis=-1)
        return (first + (columns.take(high, axis=-1) - first) * (at - low)).T
    return mix(table[low], table[high], at - low)


def smooth(values: Floats, sigma: float, *, loop: bool = False) -> Floats:
    """A Gaussian filter of `sigma` frames, with no lag."""
    from scipy.ndimage import gaussian_filter1d

    values = np.asarray(values, float)
    if not values.any():  # Most flags and corrections are nil.
        return np.zeros(values.shape)
    return gaussian_filter1d(values, max(sigma, 1e-3), axis=0, mode="wrap" if loop else "nearest")


def envelope(values: Floats, sigma: float, *, hold: float = 2.0) -> Floats:
    """A smooth curve over the peaks of `values`: each is held for `hold` sigmas either way, then filtered."""
    from scipy.ndimage import maximum_filter1d

    size = 2 * round(hold * sigma) + 1
    return smooth(maximum_filter1d(np.asarray(values, float), size, axis=0, mode="nearest"), sigma)


def fair(values: Floats, trust: Floats, frames: float) -> Floats:
    """A Whittaker smoother: least squares on second differences and on `values` (n,), weighted by `trust`.

    At a trust of 1 it smooths over about `frames`; where the trust is huge it keeps the value.
    """
    from scipy.linalg import solveh_banded

    bands = frames**4 * bending_bands(len(values))
    bands[0] += trust
    return solveh_banded(bands, trust * values, lower=True, check_finite=False)


def bending_bands(count: int) -> Floats:
    """(3, count), the diagonal and lower bands of the matrix that sums squared second differences."""
    inner, bands = np.ones(count - 2), np.zeros((3, count))
    bands[0], bands[1, :-1], bands[2, :-2] = (
        np.convolve(inner, [1, 4, 1]),
        np.convolve(inner, [-2, -2]),
        inner,
    )
    return bands


def soft_max(a: ArrayLike, b: ArrayLike, width: ArrayLike) -> Floats:
    """The larger of two values, with the corner rounded where they are within `width` of each other."""
    overlap = np.maximum(np.subtract(width, np.abs(np.subtract(a, b))), 0.0)
    return np.maximum(a, b) + overlap**2 / (4 * np.maximum(width, 1e-12))


def soft_clip(values: ArrayLike, low: ArrayLike, high: ArrayLike, width: float) -> Floats:
    """Values kept between two limits, which they ease into from `width` away."""
    return -soft_max(-soft_max(values, low, width), np.negative(high), width)


def runs(flags: ArrayLike) -> list[tuple[int, int]]:
    """The start and the end (exclusive) of each stretch of true values."""
    padded = np.concatenate([[False], np.asarray(flags, bool), [False]])
    (edges,) = (padded[1:] != padded[:-1]).nonzero()
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def equal_runs(values: np.ndarray) -> list[tuple[int, int]]:
    """The start and the end (exclusive) of each stretch of equal values."""
    return list(pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]))


def longest(mask: Bools) -> tuple[int, int]:
    """The longest run of true values; (0, 0) if there is none."""
    return max(runs(mask), key=lambda run: run[1] - run[0], default=(0, 0))


def without_short(mask: Bools, frames: float) -> Bools:
    """The mask without the runs shorter than a number of frames, unless they touch an end."""
    kept = mask.copy()
    for start, end in runs(mask):
        if end - start < frames and start > 0 and end < len(mask):
            kept[start:end] = False
    return kept


def widened(mask: Bools, frames: float) -> Bools:
    """The mask with each run longer by a number of frames at both ends."""
    from scipy.ndimage import maximum_filter1d

    return maximum_filter1d(mask, 2 * round(frames) + 1)


def velocity(values: Floats, fps: float) -> Floats:
    """Change per second along the frames."""
    return np.gradient(values, axis=0) * fps if len(values) > 1 else np.zeros_like(values)


def on_every_frame(target: Floats, frames: int) -> Floats:
    """A row for each of so many frames, repeating the array's last row where it is too short."""
    return target[np.minimum(np.arange(frames), len(target) - 1)]


def frames_in(seconds: float, fps: float) -> int:
    """The whole frames nearest to a time, and at least one."""
    return max(round(seconds * fps), 1)


def frame_span(start: float, end: float, frames: int, fps: float) -> slice:
    """The frames from `start` to `end`, in seconds, both included, within a shot of `frames`."""
    return slice(max(round(start * fps), 0), min(max(round(end * fps) + 1, 0), frames))
