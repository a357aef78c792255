"""Synchronising two videos: the time offset that minimises the landmarks' epipolar error."""

from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...progress import Job, Progress
from ..camera import Cameras
from ..fitting.triangulation import epipolar_error, meet
from .tracks import Tracks, nearest, resample

LEAST_OVERLAP = 0.3  # seconds
_LEAST_SHARE = 0.2  # of the shorter video that must overlap the other
_BRIEF, _BRIEF_SHARE = 1.0, 0.75  # an overlap under both these seconds and this share proves little
_COARSE_STEP = 1 / 30  # seconds, unless frames are further apart
_COARSE_SAMPLES, _FINE_SAMPLES = 60, 400  # frames compared at each offset
_FINE_STEPS = np.linspace(-2.5, 2.5, 101)  # in coarse steps
_TOLERANCE = 0.005  # of the performer's size in the picture: larger misses count less and less
_DRAWS = 200  # bootstrap resamplings of the landmarks
_ONE_SIGMA = 0.68  # the share of a normal distribution within one standard deviation
_OVERLAP_POWER = 0.25  # costs are divided by this power of the overlap's share: a short one fits by luck
_SIGNIFICANT = 2  # standard deviations from 0 under which an offset is taken as 0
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
    """

    offset: float
    sigma: float
    is_brief: bool = False
    nudge: float = 0.0


class Views:
    """Two cameras' tracks as rays, to be compared at any offset.

    `twins` gives each landmark's mirror image, where a tracker may have taken one for the other.
    With `tipped`, a miss that all rays share is put down to the cameras, and does not count.
    """

    def __init__(
        self, cameras: Cameras, tracks: tuple[Tracks, Tracks], twins: Ints | None = None, tipped: bool = False
    ) -> None:
        self._origins = np.array([camera.centre for camera in cameras])
        self._first, self._second = (c.rays(t.pixels) for c, t in zip(cameras, tracks, strict=True))
        self._times = tracks[0].times, tracks[1].times
        self._twins, self._tipped = twins, tipped
        self._size = (_apparent_size(self._first) + _apparent_size(self._second)) / 2
        self._step = max(_COARSE_STEP, min(view.period for view in tracks))

    def find(self) -> Job[Sync | None]:
        """The best of all offsets, or None if the performer is never seen by both for long enough."""
        first, second = self._times
        steps = np.arange(np.ceil((first[0] - second[-1]) / self._step), (first[-1] - second[0]) / self._step)
        offsets, shortest = steps * self._step, min(float(np.ptp(first)), float(np.ptp(second)))
        costs = np.full((len(offsets), self._first.shape[1]), np.inf)
        for index, offset in enumerate(offsets):
            overlap = self._overlap(offset)
            if overlap >= max(LEAST_OVERLAP, _LEAST_SHARE * shortest):
                errors = self._errors(*self._paired(offset, _COARSE_SAMPLES, exact=False))
                costs[index] = _costs(errors) * (shortest / overlap) ** _OVERLAP_POWER
            if index % _PROGRESS_EVERY == 0:
                yield Progress("Matching the two videos in time", index / len(offsets))
        possible = np.isfinite(costs).all(1)
        if not possible.any():
            return None
        rough = _best(offsets[possible], costs[possible])
        fine = self.refine(rough.offset)
        sigma = max(fine.sigma, rough.sigma if rough.sigma > self._step else 0.0)
        is_brief = self._overlap(fine.offset) < min(_BRIEF, _BRIEF_SHARE * shortest)
        # Many pairs were started together, so an offset that can't be told from none is taken as none.
        return Sync(fine.offset if abs(fine.offset) > _SIGNIFICANT * sigma else 0.0, sigma, is_brief)

    def refine(self, offset: float) -> Sync:
        """The best offset near a rough one, to a fraction of a frame."""
        offsets = offset + _FINE_STEPS * self._step
        errors = np.array([self._errors(*self._paired(near, _FINE_SAMPLES, offset)) for near in offsets])
        # Compare like with like, and drop each landmark's steady error: that is the calibration's.
        shared = np.isfinite(errors).all(0)
        if not shared.any():
            return Sync(offset, self._step)
        errors = np.ma.masked_array(errors, np.broadcast_to(~shared, errors.shape))
        errors = (errors - np.ma.median(errors, 1)[:, None]).filled(0.0)
        return _best(offsets, np.log1p((errors / _TOLERANCE) ** 2).sum(1))

    def disagreement(self, offset: float) -> float:
        """The usual miss between two rays, as a share of the performer's size; 1 if they meet behind."""
        first, second = self._paired(offset, _FINE_SAMPLES)
        errors = np.abs(self._errors(first, second))
        seen = np.isfinite(errors)
        behind = (meet(self._origins, first, second)[2] < 0).any(0)
        return float(np.median(np.where(behind, 1.0, errors)[seen])) if seen.any() else np.inf

    def twist(self, offset: float) -> float:
        """The turn of the second camera, about the line from the first, that brings most rays together."""
        base = rot.unit(self._origins[1] - self._origins[0])
        first, second = (rot.cross(rays, base) for rays in self._paired(offset, _FINE_SAMPLES))
        angles = np.arctan2(rot.cross(second, first) @ base, rot.dot(first, second))
        return float(np.nanmedian(angles)) if np.isfinite(angles).any() else 0.0

    def _overlap(self, offset: float) -> float:
        first, second = self._times
        return float(min(first[-1], second[-1] + offset) - max(first[0], second[0] + offset))

    def _paired(
        self, offset: float, most: int, span: float | None = None, exact: bool = True
    ) -> tuple[Floats, Floats]:
        """Rays of both cameras at up to `most` instants of their overlap at the offset `span`."""
        first, second = self._times
        low, high = np.searchsorted(first, second[[0, -1]] + (offset if span is None else span))
        frames = np.arange(low, high, 1 + (high - low) // most)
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


def _apparent_size(rays: Floats) -> float:
    """The angle that the performer usually spans."""
    rays = rays[np.isfinite(rays[..., 0]).sum(1) > 1]
    from_middle = rot.norm(rays - np.nanmedian(rays, 1, keepdims=True))
    return _SPAN_PER_SPREAD * float(np.nanmedian(from_middle)) if len(rays) else 1.0


def _costs(errors: Floats) -> Floats:
    """Each landmark's share of the mean robust cost of errors (frames, landmarks)."""
    seen = np.isfinite(errors).sum()
    if seen < max(errors.shape[1], errors.size / _MOST_SPARSE):
        return np.full(errors.shape[1], np.inf)
    return np.nansum(np.log1p((errors / _TOLERANCE) ** 2), 0) / seen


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
