"""Points followed through one camera's footage."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...math.arrays import Bools, Floats, Ints

_SAME_INSTANT = 0.02  # of a frame
FEWEST_LANDMARKS = 5  # that place the trunk in a frame
_VAGUE = 3.0  # times the least usual standard deviation, from which a landmark was guessed more than seen


@dataclass(frozen=True, eq=False)
class Tracks:
    """Where each landmark is in each frame.

    Attributes:
        times: (frames,), in seconds, rising but not always evenly.
        pixels: (frames, landmarks, 2); NaN where one was not seen.
        sigma: (frames, landmarks), the standard deviation of each, in pixels.
        lifted: (frames, landmarks, 3), the pose in space as the model guesses it from this view alone:
            in metres from the hips, with x right, y down and z away. None from other trackers.
        colours: (parts, 3), how the performer first looked, as `looks.unlikeness` compares it; or None.
    """

    times: Floats
    pixels: Floats
    sigma: Floats
    lifted: Floats | None = None
    colours: Floats | None = None

    @property
    def seen(self) -> Bools:
        """(frames, landmarks), whether each was seen."""
        return np.isfinite(self.pixels[..., 0])

    @property
    def in_view(self) -> Bools:
        """(frames,), whether enough is seen to place the trunk."""
        return self.seen.sum(1) >= FEWEST_LANDMARKS

    @property
    def clear(self) -> Bools:
        """(frames, landmarks), whether each was seen plainly, and not guessed behind something."""
        sigma = np.where(self.seen, self.sigma, np.inf)
        return sigma < _VAGUE * sigma.min(1, keepdims=True)

    @property
    def period(self) -> float:
        """The usual seconds from one frame to the next."""
        return float(np.median(np.diff(self.times)))

    def delayed(self, seconds: float) -> Tracks:
        """The same tracks on a clock that started earlier by so many seconds."""
        return replace(self, times=self.times + seconds)

    def only(self, kept: Bools) -> Tracks:
        """The tracks with all unseen but what is `kept` (frames, landmarks)."""
        return replace(self, pixels=np.where(kept[..., None], self.pixels, np.nan))

    def at(self, times: Floats) -> Tracks:
        """The tracks at other times."""
        before, after, _ = _bracket(self.times, times)
        sigma = np.maximum(self.sigma[before], self.sigma[after])
        lifted = None if self.lifted is None else resample(self.times, self.lifted, times)
        return Tracks(times, resample(self.times, self.pixels, times), sigma, lifted)

    def relabelled(self, order: Ints) -> Tracks:
        """The tracks with landmark `order[frame, i]` renamed `i`. What is renamed was lifted wrongly."""
        frames = np.arange(len(self.times))[:, None]
        kept = (order == np.arange(order.shape[1]))[..., None]
        lifted = None if self.lifted is None else np.where(kept, self.lifted, np.nan)
        return Tracks(self.times, self.pixels[frames, order], self.sigma[frames, order], lifted, self.colours)

    def mirrored(self, width: int, twins: Ints) -> Tracks:
        """What would have been tracked in the mirror image of pictures of some width."""
        pixels = self.pixels[:, twins] * np.array([-1.0, 1.0]) + np.array([width - 1.0, 0.0])
        lifted = None if self.lifted is None else self.lifted[:, twins] * (-1, 1, 1)
        return Tracks(
            self.times,
            pixels,
            self.sigma[:, twins],
            lifted,
            self.colours,
        )


def resample(times: Floats, values: Floats, wanted: Floats) -> Floats:
    """Values (frames, ...) at other times, or NaN outside their span and beside a NaN.

    The curve is cubic, since a straight line cuts the corner of a fast swing, and is straight only
    at the edge of a gap.
    """
    before, after, share = _bracket(times, wanted)
    earlier, later = np.maximum(before - 1, 0), np.minimum(after + 1, len(times) - 1)
    shape = (-1,) + (1,) * (values.ndim - 1)
    span, share = times[after] - times[before], share.reshape(shape)
    step = values[after] - values[before]

    def bend(low: Ints, high: Ints) -> Floats:
        scale = span / np.maximum(times[high] - times[low], 1e-9)
        return np.nan_to_num((values[high] - values[low]) * scale.reshape(shape) - step)

    curve = share * (1 - share) * ((1 - share) * bend(earlier, after) - share * bend(before, later))
    return values[before] + share * step + curve


def nearest(times: Floats, wanted: Floats) -> Ints:
    """The frame closest to each wanted time."""
    after = np.searchsorted(times, wanted).clip(1, len(times) - 1)
    return after - (wanted - times[after - 1] < times[after] - wanted)


def _bracket(times: Floats, wanted: Floats) -> tuple[Ints, Ints, Floats]:
    """The frames before and after each wanted time, and the share of the way between; NaN outside."""
    slack = _SAME_INSTANT * (times[-1] - times[0]) / len(times)
    place = np.interp(wanted, times, np.arange(len(times)))
    place = np.where(np.abs(place - place.round()) < _SAME_INSTANT, place.round(), place)
    inside = (wanted >= times[0] - slack) & (wanted <= times[-1] + slack)
    return np.floor(place).astype(int), np.ceil(place).astype(int), np.where(inside, place % 1, np.nan)
