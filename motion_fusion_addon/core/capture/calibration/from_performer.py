"""Calibrating with no board: the cameras are placed by the performer's own joints.

Each view's lifted poses give a rough offset and a rough place for its camera. A bundle adjustment then
brings the rays together. Rays alone leave the angle between two cameras loose, so it also asks that
bones keep their lengths. The world is the first camera's, and the performer has the standard size.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...progress import Job, Progress
from ..camera import Camera, Cameras, phone_camera
from ..fitting.first_pose import nearest_rotation
from ..fitting.layout import ANATOMY
from ..fitting.lifting import lifted_points, lifted_pose
from ..fitting.triangulation import Rays
from ..tracking.sync import possible_offsets
from ..tracking.tracks import Tracks, nearest

_FEWEST_INSTANTS = 5  # that two views must share
ALIKE_MOTION, SAME_MOTION = 0.36, 0.6
"""The `likeness` from which two views may show the same motion, and from which they surely do."""
_STEP = 1 / 30  # seconds between the offsets that are tried
_OVERLAP_POWER = 0.25  # likeness is multiplied by this power of the overlap's share: a short one fits by luck
_BEST_SHARE = 0.7  # of the instants that place a camera: in the rest, the tracker may have erred
_STIRRING = 0.02  # metres: a joint that moves less tells nothing
_PROGRESS_EVERY = 500  # offsets
_SAMPLES = 50  # instants that are compared, at most
_LENIENCIES = (8.0, 3.0, 2.0)  # standard deviations at which a ray has lost half its weight, in each round
_STEPS = 6  # of the solver, in each round
_SETTLED = 0.01  # share of the cost: a step that gains less ends the round
_BONE_SIGMA = 0.08  # share by which a bone's length seems to change, as the tracker errs
_PROPORTION_SIGMA = 0.3  # the same, for a bone against the standard body's
_POSE_SIGMA = 0.4  # metres, of a lifted pose
_FOCAL_SIGMA = 0.15  # of the logarithm of a phone's focal length
_INDEPENDENT = 4.0  # instants a second whose errors have little to do with each other
_GAUGE = 1e2  # the weight that holds the performer at the standard size


class LiftedPair:
    """Two views' lifted poses, to be compared at any offset with no calibration."""

    def __init__(self, cameras: Cameras, tracks: Sequence[Tracks]) -> None:
        self._cameras, self._times = cameras, [view.times for view in tracks]
        self._points = [lifted_points(*view) for view in zip(cameras, tracks, strict=True)]

    def find(self) -> Job[tuple[float, float]]:
        """The offset at which the motions are most alike, and their likeness, less for a short overlap."""
        offsets, shares = possible_offsets(self._times[0], self._times[1], _STEP)
        scores = np.zeros(len(offsets))
        for index, offset in enumerate(offsets):
            scores[index] = self.likeness(offset) * shares[index] ** _OVERLAP_POWER
            if index % _PROGRESS_EVERY == 0:
                yield Progress("Matching the videos in time", index / len(offsets))
        return (float(offsets[scores.argmax()]), float(scores.max())) if len(offsets) else (0.0, 0.0)

    def overlaps(self, offset: float) -> bool:
        """Whether both views show the performer at once."""
        return len(self._paired(offset)[0]) >= _FEWEST_INSTANTS

    def likeness(self, offset: float) -> float:
        """The correlation, up to 1, of how the two views' poses depart from their means."""
        first, second = self._paired(offset)
        if len(first) < _FEWEST_INSTANTS:
            return 0.0
        turn, kept = _alignment(first, second)
        own, other = (
            pose - pose.mean(0) for pose in (_centred(first[kept]), _centred(second[kept]) @ turn.T)
        )
        spread = (rot.dot(own, own) + rot.dot(other, other)).mean() / 2 + _STIRRING**2
        return float(rot.dot(own, other).mean() / spread)

    def placed(self, offset: float) -> Camera:
        """The second camera, in the world that the first stands in."""
        first, second = self._paired(offset)
        turn, kept = _alignment(first, second)
        return self._cameras[1].in_world(turn, np.median((first - second @ turn.T)[kept].mean(1), 0))

    def _paired(self, offset: float) -> tuple[Floats, Floats]:
        """Both views' points at some instants at which neither lacks any."""
        first, second = self._times
        low, high = np.searchsorted(first, second[[0, -1]] + offset)
        frames = np.arange(low, high, 1 + (high - low) // _SAMPLES)
        own, other = self._points[0][frames], self._points[1][nearest(second, first[frames] - offset)]
        whole = np.isfinite(own + other).all((1, 2))
        return own[whole], other[whole]


def _centred(points: Floats) -> Floats:
    return points - points.mean(1, keepdims=True)


def _alignment(first: Floats, second: Floats) -> tuple[Floats, Ints]:
    """The `_turn` of the second poses that suits most instants best, and those instants."""
    first, second = _centred(first), _centred(second)
    kept = np.arange(len(first))
    for _ in range(2):
        apart = rot.norm(first - second @ _turn(first[kept], second[kept]).T).mean(1)
        kept = apart.argsort()[: round(_BEST_SHARE * len(first))]
    return _turn(first[kept], second[kept]), kept


def _turn(first: Floats, second: Floats) -> Floats:
    """The rotation matrix that takes the second points nearest to the first."""
    return nearest_rotation((first.reshape(-1, 3).T @ second.reshape(-1, 3))[None])[0]


def adjust(cameras: Cameras, tracks: Sequence[Tracks], again: bool = False) -> Job[Cameras]:
    """Roughly placed cameras, adjusted to tracks on one clock. The first stays where it is.

    Cameras that are adjusted `again` are near their places, and need only the last round.
    """
    times = max((view.times for view in tracks), key=len)
    times = times[sum(view.at(times).in_view for view in tracks) > 1]
    weight = min(1.0, np.sqrt(_INDEPENDENT * np.ptp(times) / min(len(times), _SAMPLES)))
    tracks = [view.at(times[:: 1 + len(times) // _SAMPLES]) for view in tracks]
    for done, leniency in enumerate(_LENIENCIES[-1:] if again else _LENIENCIES):
        yield Progress("Placing the cameras", done / len(_LENIENCIES))
        bundle = _Bundle(cameras, tracks, leniency, weight)
        start = np.zeros(7 * len(cameras) - 6)
        solved = least_squares(bundle.residuals, start, ftol=_SETTLED, max_nfev=_STEPS, x_scale=0.1)
        cameras = bundle.cameras(solved.x)
    return cameras


class _Bundle:
    """One round of the adjustment. Its unknowns are each focal length, then each later camera's pose."""

    def __init__(self, cameras: Cameras, tracks: Sequence[Tracks], leniency: float, weight: float) -> None:
        self._start, self._weight = cameras, weight
        self._tracks = [replace(view, lifted=None) for view in tracks]
        views = list(zip(cameras, tracks, strict=True))
        rays = Rays.through(cameras, self._tracks)
        rough = np.ma.masked_invalid([lifted_points(*view) for view in views])
        self._near = rough.mean(0).filled(np.ma.median(rough))
        self._trust = np.ones(rays.sigma.shape)
        for _ in range(3):
            self._near = rays.triangulate(self._near, self._trust)[0]
            self._trust = np.nan_to_num(1 / (1 + (rays.misses(self._near) / leniency) ** 2))
        self._known = np.where((self._trust > 0.25).sum(0) > 1, 1.0, np.nan)[..., None]
        self._poses = np.array([lifted_pose(*view) @ view[0].rotation.T for view in views])
        self._middle = np.median(self._near, (0, 1))
        self._zooms = np.log([c.focal / phone_camera(c.name, c.size or (1, 1)).focal for c in cameras])

    def cameras(self, unknowns: Floats) -> Cameras:
        """The cameras after these changes. Each turns about the performer, and backs off as it zooms."""
        zooms, poses = np.split(unknowns, [len(self._start)])
        cameras = [camera.zoomed(zoom) for camera, zoom in zip(self._start, np.exp(zooms), strict=True)]
        for index, pose in enumerate(poses.reshape(-1, 6), 1):
            turn = rot.to_matrix(rot.from_rotvec(pose[:3]))
            cameras[index] = cameras[index].in_world(turn, self._middle - turn @ self._middle + pose[3:])
        return tuple(cameras)

    def residuals(self, unknowns: Floats) -> Floats:
        """In standard deviations: the rays' misses, the bones' changes, and the priors."""
        cameras = self.cameras(unknowns)
        rays = Rays.through(cameras, self._tracks)
        points = rays.triangulate(self._near, self._trust)[0] * self._known
        towards = rot.unit(points - rays.origins[:, None, None])
        misses = (towards - rays.directions) * (np.sqrt(self._trust) / rays.sigma)[..., None]
        bones = np.ma.masked_invalid(np.log(ANATOMY.bone_ratios(points)))
        pose = points - points[:, ANATOMY.pair("hip")].mean(1, keepdims=True)
        off_lifted = pose @ np.array([camera.rotation.T for camera in cameras])[:, None] - self._poses
        robust = [
            ((bones - bones.mean(0)) / _BONE_SIGMA).filled(0),
            (bones - bones.mean()).filled(0) / _PROPORTION_SIGMA,
            off_lifted / _POSE_SIGMA,
        ]
        seen = np.concatenate([misses.ravel(), *(np.arcsinh(part).ravel() for part in robust)])
        zooms = (self._zooms + unknowns[: len(cameras)]) / _FOCAL_SIGMA
        return np.concatenate([self._weight * np.nan_to_num(seen), zooms, [_GAUGE * bones.filled(0).mean()]])
