"""Synchronising two videos: the time offset that minimises the landmarks' epipolar error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...progress import Job, Progress
from ..camera import Cameras
from ..fitting.triangulation import epipolar_error, meet
from .tracks import Tracks, nearest, resample

LEAST_OVERLAP = 0.3  # seconds
UNSURE = 0.05  # seconds: an offset with a larger standard deviation is in doubt
_LEAST_SHARE = 0.2  # of the shorter video that must overlap the other
_BRIEF, _BRIEF_SHARE = 1.0, 0.75  # an overlap under both these seconds and this share proves little
_COARSE_STEP = 1 / 30  # seconds, unless frames are further apart
_COARSE_SAMPLES, _FINE_SAMPLES = 60, 400  # frames compared at each offset
_FINE_STEPS = np.linspace(-2.5, 2.5, 101)  # in coarse steps
_TOLERANCE = 0.005  # of the performer's size in the picture: larger misses count less and less
_ASTRAY = 0.04  # of that size: a larger miss counts no more, as the views follow different things
_HOPELESS = 0.06  # of that size: a rough offset with a larger usual miss is not refined
_DRAWS = 200  # bootstrap resamplings of the landmarks
_ONE_SIGMA = 0.68  # the share of a normal distribution within one standard deviation
_OVERLAP_POWER = 0.25  # costs are divided by this power of the overlap's share: a short one fits by luck
_DRIFT_SHARE = 0.6  # of a tracker's error, taken as time, by which an offset errs: it drifts with the pose
_DRIFT_SECONDS = 2.0  # after which those errors begin to average out
_SOUND_SIGMA = 0.012  # seconds: sound travels, and phones store it a little early or late
_CONSISTENT = 3.0  # standard deviations within which the sound's offset is the motion's
_AS_GOOD = 1.2  # times the least disagreement, under which the motion does not speak against the sound
_SPAN_PER_SPREAD = 4  # a performer's size, over the landmarks' median distance from their middle
_MOST_SPARSE = 10  # at least one in so many pairs of rays must exist for an offset to be scored
_PROGRESS_EVERY = 200  # offsets


@dataclass(frozen=True)
class Sync:
    """The synchronisation of two videos.

    Attributes:
        offset, sigma: The seconds by which the second started after the first, and its standard deviation.
        is_brief: Whether it was found from so short an overlap that the fit may be luck.
        nudge: Radians by which the second camera had to be turned for the views to agree.
        by: What gave it: "motion", "sound" or "user".
        misheard: The offset that the sound gave, if the motion showed it to be wrong.
    """

    offset: float
    sigma: float
    is_brief: bool = False
    nudge: float = 0.0
    by: str = "motion"
    misheard: float | None = None

    def snapped(self) -> "Sync":
        """Many cameras are started together, so an offset that can't be told from none is taken as none."""
        return self if abs(self.offset) > self.sigma else replace(self, offset=0.0)

    def after(self, other: "Sync") -> "Sync":
        """This offset from a video that itself started late."""
        return replace(
            self, offset=self.offset + other.offset, sigma=float(np.hypot(self.sigma, other.sigma))
        )


class RayPair:
    """Two cameras' tracks as rays, to be compared at any offset.

    `twins` gives each landmark's mirror image, where a tracker may have taken one for the other.
    With `tipped`, a miss that all rays share is put down to the cameras, and does not count.
    """

    def __init__(
        self, cameras: Cameras, tracks: Sequence[Tracks], twins: Ints | None = None, tipped: bool = False
    ) -> None:
        self._origins = np.array([camera.centre for camera in cameras])
        self._first, self._second = (
            c.rays(t.only(t.clear).pixels) for c, t in zip(cameras, tracks, strict=True)
        )
        self._times = tracks[0].times, tracks[1].times
        self._twins, self._tipped = twins, tipped
        self._size = (_apparent_size(self._first) + _apparent_size(self._second)) / 2
        self._step = max(_COARSE_STEP, min(view.period for view in tracks))

    def find(self) -> Job[Sync | None]:
        """The best of all offsets, or None if the performer is never seen by both for long enough."""
        offsets, shares = possible_offsets(*self._times, self._step)
        costs = np.full((len(offsets), self._first.shape[1]), np.inf)
        for index, offset in enumerate(offsets):
            errors = self._errors(*self._paired(offset, _COARSE_SAMPLES, exact=False))
            costs[index] = _costs(errors) / shares[index] ** _OVERLAP_POWER
            if index % _PROGRESS_EVERY == 0:
                yield Progress("Matching the two videos in time", index / len(offsets))
        possible = np.isfinite(costs).all(1)
        if not possible.any():
            return None
        rough = _best(offsets[possible], costs[possible])
        if self.disagreement(rough.offset) > _HOPELESS:
            return rough
        fine = self.refine(rough.offset)
        sigma = max(fine.sigma, rough.sigma if rough.sigma > self._step else 0.0)
        return replace(fine, sigma=sigma)

    def refine(self, offset: float) -> Sync:
        """The best offset near a rough one, to a fraction of a frame."""
        offsets = offset + _FINE_STEPS * self._step
        errors = np.array([self._errors(*self._paired(near, _FINE_SAMPLES, offset)) for near in offsets])
        # Compare like with like, and drop each landmark's steady error: that is the calibration's.
        shared = np.isfinite(errors).all(0) & (np.abs(errors).min(0) < _ASTRAY)
        if not shared.any():
            return Sync(offset, self._step)
        errors = np.ma.masked_array(errors, np.broadcast_to(~shared, errors.shape))
        errors = (errors - np.ma.median(errors, 1)[:, None]).filled(0.0)
        best = _best(offsets, _robust(errors).sum(1))
        overlap, shortest = (
            _overlap(*self._times, best.offset),
            min(float(np.ptp(times)) for times in self._times),
        )
        drift = (
            _as_time(offsets, errors, best.offset)
            * _DRIFT_SHARE
            / np.sqrt(np.maximum(1, overlap / _DRIFT_SECONDS))
        )
        is_brief = bool(overlap < min(_BRIEF, _BRIEF_SHARE * shortest))
        return Sync(best.offset, float(np.hypot(best.sigma, min(drift, shortest))), is_brief)

    def with_sound(self, found: Sync | None, heard: float | None) -> Sync | None:
        """The offset that the sound gave, if any, checked against the one `found` from the motion."""
        if heard is None or _overlap(*self._times, heard) < LEAST_OVERLAP:
            return found
        if found and abs(found.offset - heard) < _CONSISTENT * np.hypot(found.sigma, _SOUND_SIGMA):
            weights = np.array([found.sigma, _SOUND_SIGMA]) ** -2
            offset = np.average([found.offset, heard], weights=weights)
            return Sync(float(offset), float(weights.sum() ** -0.5), by="sound")
        if found and self.disagreement(heard) > _AS_GOOD * self.disagreement(found.offset):
            return replace(found, misheard=heard)
        return Sync(heard, _SOUND_SIGMA, by="sound")

    def disagreement(self, offset: float) -> float:
        """The usual miss between two rays, as a share of the performer's size; 1 if they meet behind."""
        first, second = self._paired(offset, _FINE_SAMPLES)
        errors = np.abs(self._errors(first, second))
        seen = np.isfinite(errors)
        behind = (meet(self._origins, first, second)[2] < 0).any(0)
        return float(np.median(np.where(behind, 1.0, errors)[seen])) if seen.any() else np.inf

    def misses(self, offset: float) -> tuple[Ints, Floats]:
        """The first video's frames within the overlap, and the usual miss in each; NaN where unseen."""
        frames = self._frames(offset, len(self._first))
        errors = np.ma.masked_invalid(self._errors(*self._paired(offset, len(self._first))))
        return frames, np.ma.median(np.abs(errors), 1).filled(np.nan)

    def twist(self, offset: float) -> float:
        """The turn of the second camera, about the line from the first, that brings most rays together."""
        base = rot.unit(self._origins[1] - self._origins[0])
        first, second = (rot.cross(rays, base) for rays in self._paired(offset, _FINE_SAMPLES))
        angles = np.arctan2(rot.cross(second, first) @ base, rot.dot(first, second))
        return float(np.nanmedian(angles)) if np.isfinite(angles).any() else 0.0

    def _frames(self, offset: float, most: int) -> Ints:
        low, high = np.searchsorted(self._times[0], self._times[1][[0, -1]] + offset)
        return np.arange(low, high, 1 + (high - low) // (most + 1))

    def _paired(
        self, offset: float, most: int, span: float | None = None, exact: bool = True
    ) -> tuple[Floats, Floats]:
        """Rays of both cameras at up to `most` instants of their overlap at the offset `span`."""
        first, second = self._times
        frames = self._frames(offset if span is None else span, most)
        wanted = first[frames] - offset
        other = resample(second, self._second, wanted) if exact else self._second[nearest(second, wanted)]
        return self._first[frames], other

    def _errors(self, first: Floats, second: Floats) -> Floats:
        errors = epipolar_error(self._origins, first, second)
        if self._twins is not None:
            crossed = epipolar_error(self._origins, first, second[:, self._twins])
            exchanged = np.nansum(np.abs(crossed) - np.abs(errors), 1) < 0
            errors = np.where(exchanged[:, None], crossed, errors)
        if self._tipped and (seen := np.isfinite(errors)).any():
            errors = errors - np.median(errors[seen])
        return errors / self._size


def possible_offsets(first: Floats, second: Floats, step: float) -> tuple[Floats, Floats]:
    """The offsets at which two videos' times overlap enough, and the share of the shorter that then does."""
    offsets = step * np.arange(np.ceil((first[0] - second[-1]) / step), (first[-1] - second[0]) / step)
    overlaps, shortest = _overlap(first, second, offsets), float(np.min([np.ptp(first), np.ptp(second)]))
    enough = overlaps >= max(LEAST_OVERLAP, _LEAST_SHARE * shortest)
    return offsets[enough], overlaps[enough] / shortest


def _overlap(first: Floats, second: Floats, offset: Floats | float) -> Floats:
    return np.minimum(first[-1], second[-1] + offset) - np.maximum(first[0], second[0] + offset)


def _as_time(offsets: Floats, errors: Floats, best: float) -> float:
    """The change of offset that would alter errors (offsets, ...) by as much as they are at the best one."""
    at_best, quarter = errors[np.abs(offsets - best).argmin()], len(offsets) // 4
    slopes = (errors[-1 - quarter] - errors[quarter]) / (offsets[-1 - quarter] - offsets[quarter])
    weights = 1 / (1 + (at_best / (2 * _TOLERANCE)) ** 2)
    return float(np.sqrt((weights * at_best**2).sum() / max((weights * slopes**2).sum(), 1e-12)))


def _apparent_size(rays: Floats) -> float:
    """The angle that the performer usually spans."""
    rays = rays[np.isfinite(rays[..., 0]).sum(1) > 1]
    from_middle = rot.norm(rays - np.nanmedian(rays, 1, keepdims=True))
    return _SPAN_PER_SPREAD * float(np.nanmedian(from_middle)) if len(rays) else 1.0


def _robust(errors: Floats) -> Floats:
    """Cauchy's loss, truncated."""
    return np.log1p((errors.clip(-_ASTRAY, _ASTRAY) / _TOLERANCE) ** 2)


def _costs(errors: Floats) -> Floats:
    """Each landmark's share of the mean robust cost of errors (frames, landmarks)."""
    seen = np.isfinite(errors).sum()
    if seen < max(errors.shape[1], errors.size / _MOST_SPARSE):
        return np.full(errors.shape[1], np.inf)
    return np.nansum(_robust(errors), 0) / seen


def _best(offsets: Floats, costs: Floats) -> Sync:
    """The offset of least cost (offsets, landmarks), with its standard deviation by bootstrap."""
    landmarks = costs.shape[1]
    draws = np.random.default_rng(0).multinomial(landmarks, np.full(landmarks, 1 / landmarks), _DRAWS)
    best = offsets[costs.sum(1).argmin()]
    others = offsets[[(costs @ draw).argmin() for draw in draws]]
    return Sync(
        float(best),
        float(max(np.quantile(np.abs(others - best), _ONE_SIGMA), np.diff(offsets).min(initial=1.0) / 2)),
    )
