"""Triangulation: from the cameras' rays to points in space, each with its precision matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ..camera import Cameras
from ..tracking.tracks import Tracks
from .lifting import lifted_pose

_AGREEMENT = 4.0  # standard deviations by which two rays to one point may miss each other
_DEPTH_SIGMA = 0.15  # metres, of a depth that is judged from one picture
_PRIOR_PRECISION = 1e-3  # per square metre: holds a point at its present estimate where no ray says otherwise


@dataclass(frozen=True, eq=False)
class Rays:
    """Each camera's lines of sight to each landmark, at the same instants.

    Attributes:
        origins: (cameras, 3).
        directions: (cameras, frames, landmarks, 3), of length 1; NaN where unseen.
        sigma: (cameras, frames, landmarks), the standard deviation of each, in radians.
        relief: (cameras, frames, landmarks), how far beyond the hips each lies along its ray, by the
            lifted pose on the standard body; NaN where there is none.
    """

    origins: Floats
    directions: Floats
    sigma: Floats
    relief: Floats

    @staticmethod
    def through(cameras: Cameras, tracks: Sequence[Tracks]) -> Rays:
        """The rays of each camera's tracks, which share their times."""
        views = list(zip(cameras, tracks, strict=True))
        directions = np.array([camera.rays(view.pixels) for camera, view in views])
        return Rays(
            np.array([camera.centre for camera in cameras]),
            directions,
            np.array([view.sigma / camera.focal for camera, view in views]),
            rot.dot(np.array([lifted_pose(*view) for view in views]), directions),
        )

    def __getitem__(self, frames: slice) -> Rays:
        return Rays(self.origins, self.directions[:, frames], self.sigma[:, frames], self.relief[:, frames])

    @property
    def seen(self) -> Bools:
        """(cameras, frames, landmarks), whether each ray exists."""
        return np.isfinite(self.directions[..., 0] + self.sigma)

    def crossings(self) -> Floats:
        """(frames, landmarks, 3), where two rays meet with most support from the rest; NaN if none do."""
        best, least = np.full(self.directions.shape[1:], np.nan), np.full(self.sigma.shape[1:], np.inf)
        for pair in map(list, combinations(range(len(self.origins)), 2)):
            points, gap, depths = meet(self.origins[pair], *self.directions[pair])
            allowed = _AGREEMENT * np.hypot(*(self.sigma[pair] * depths))
            cost = np.fmin(self.misses(points), _AGREEMENT).sum(0)
            better = (gap < allowed) & (depths > 0).all(0) & (cost < least)
            best[better], least[better] = points[better], cost[better]
        return best

    def misses(self, points: Floats) -> Floats:
        """(cameras, frames, landmarks), how many standard deviations each ray passes from a point."""
        towards = rot.unit(points - self.origins[:, None, None])
        return rot.norm(towards - self.directions) / self.sigma

    def triangulate(self, near: Floats, trust: Floats, depths: Floats | None = None) -> tuple[Floats, Floats]:
        """The likeliest points (frames, landmarks, 3), and the inverse (..., 3, 3) of their covariance.

        A ray says nothing along itself, so a point that one camera sees is known in two directions
        and keeps the depth of `near`, the present estimate. `trust`, from 0 to 1, weighs each ray.
        `depths` are rough distances along the rays, as from `relief`, or NaN.
        """
        reach = self.origins[:, None, None] - near
        weight = np.where(self.seen, trust / (self.sigma * rot.norm(reach)) ** 2, 0.0)
        along = np.nan_to_num(self.directions)
        across = (np.eye(3) - along[..., None] * along[..., None, :]) * weight[..., None, None]
        precision, pull = across.sum(0), (across @ reach[..., None]).sum(0)
        if depths is not None:
            rough = np.where(self.seen & np.isfinite(depths), trust / _DEPTH_SIGMA**2, 0.0)[..., None] * along
            precision += (rough[..., None] * along[..., None, :]).sum(0)
            pull += (rough * np.nan_to_num(depths + rot.dot(reach, along))[..., None]).sum(0)[..., None]
        return near + np.linalg.solve(precision + _PRIOR_PRECISION * np.eye(3), pull)[..., 0], precision


def meet(origins: Floats, first: Floats, second: Floats) -> tuple[Floats, Floats, Floats]:
    """Where rays (..., 3) from two origins come closest, the gap there, and its depth (2, ...) on each."""
    base = origins[1] - origins[0]
    cosine, a, b = rot.dot(first, second), first @ base, second @ base
    depths = np.array([a - cosine * b, cosine * a - b]) / np.maximum(1 - cosine**2, 1e-12)
    here, there = origins[0] + depths[0, ..., None] * first, origins[1] + depths[1, ..., None] * second
    return (here + there) / 2, rot.norm(here - there), depths


def epipolar_error(origins: Floats, first: Floats, second: Floats) -> Floats:
    """The signed angle, in radians, by which two rays (..., 3) would have to turn to meet."""
    base = rot.unit(origins[1] - origins[0])
    spread = np.sqrt(np.maximum(2 - (first @ base) ** 2 - (second @ base) ** 2, 1e-12))
    return rot.cross(first, second) @ base / spread
