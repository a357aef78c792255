"""Following the suit's patches in space, with a Kalman filter that both cameras feed in turn.

Each patch has a place and a velocity. A frame of either camera corrects them across its line of
sight, so a patch that one camera loses is carried by the other. A patch that is lost, or that a
look-alike has led astray, is found again where both cameras see its colour at the right distance
from the rest of the body, or where one sees it clearly within reach of its neighbour.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import shortest_path

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...progress import Job, Progress
from ..camera import Cameras
from ..fitting.triangulation import meet
from ..tracking.tracks import Tracks, nearest
from .blobs import Blobs
from .design import SUIT

# Lengths are in metres on the standard body.
_SPOT_SIGMA = 0.02  # of a patch's centroid about its centre
_STEREO_GAP = 0.07  # between two rays to one patch, up to half a frame apart
_ASTRAY = 0.12  # from the filter's estimate, beyond which a stereo match is another spot
_SLACK, _STRETCH = 0.08, 1.2  # allowed on the distance between two patches
_LOST = 0.35  # the standard deviation of a position at which its patch is lost
_START_SPEED = 2.0  # m/s, the standard deviation of a new patch's velocity
_NOISE_SECONDS = 0.3  # seconds: times an acceleration squared, the variance that a velocity gains in a second
_GATE = 4.0  # standard deviations
_AGREEING = 0.75  # share of the other patches that a place must be within reach of
_FEWEST = 5  # patches that make a body
_BETTER = 1.5  # times the worth, for a spot to take over from the one being followed
_CLEAR = 0.35  # of the followed patches' usual worth, for one camera to find a patch by itself
_WORTH_WEIGHT = 4  # of the logarithm of a candidate's worth, against its squared Mahalanobis distance
_BATCH = 100  # frames between reports of progress, and paired at once
_PATCHES = np.arange(len(SUIT))
_SAME, _CARRIED = np.eye(6), np.eye(6, k=3)
_NOISE = np.stack([_CARRIED @ _CARRIED.T, _CARRIED + _CARRIED.T, _CARRIED.T @ _CARRIED], -1)
_LINKS = [
    ("waist", "head"),
    ("left_hip", "right_hip"),
    *(
        (start.replace("_", f"{side}_"), end.replace("_", f"{side}_"))
        for side in ("left", "right")
        for start, end in (
            ("waist", "_shoulder"), ("_shoulder", "_elbow"), ("_elbow", "_wrist"),
            ("waist", "_hip"), ("_hip", "_knee"), ("_knee", "_ankle"), ("_ankle", "_toe"),
        )
    ),
]  # fmt: skip
_START, _END = np.vectorize(SUIT.names.index)(_LINKS).T
_NEIGHBOUR = np.full(len(SUIT), SUIT.names.index("left_hip"))  # the next patch towards the waist
_NEIGHBOUR[_END] = _START


def _reach() -> Floats:
    """(16, 16), the furthest that two patches can be apart: their distance along the bones."""
    lengths = np.zeros((len(SUIT), len(SUIT)))
    lengths[_START, _END] = rot.norm(SUIT.rest[_START] - SUIT.rest[_END])
    return shortest_path(lengths, directed=False) * _STRETCH + _SLACK


_REACH = _reach()


@dataclass(frozen=True, eq=False)
class _Frame:
    """One camera's candidates (16, candidates, ...), in a world where the performer has the standard size.

    `paired` is where each would be if the other camera sees it too, and `paired_worth` is 0 if not.
    """

    origin: Floats
    rays: Floats
    worth: Floats
    paired: Floats
    paired_worth: Floats


class _Filter:
    """A constant-velocity Kalman filter for each patch, with gated nearest-neighbour association."""

    def __init__(self) -> None:
        self._state = np.zeros((len(SUIT), 6))
        self._covariance = np.tile(np.eye(6), (len(SUIT), 1, 1))
        self._live = np.zeros(len(SUIT), bool)
        self._power = (SUIT.agility**2 * _NOISE_SECONDS)[:, None, None]

    def predict(self, seconds: float) -> None:
        """The prediction step. A patch that is too uncertain, or out of the bones' reach, is lost."""
        step = _SAME + seconds * _CARRIED
        noise = np.dot(_NOISE, (seconds**3 / 3, seconds**2 / 2, seconds))
        self._state = self._state @ step.T
        even = (self._covariance + self._covariance.swapaxes(1, 2)) / 2  # or rounding errors grow and grow
        self._covariance = step @ even @ step.T + self._power * noise
        # Along the line of sight of the one camera that sees a patch, only the bones say where it is.
        variances = self._covariance[:, [0, 1, 2], [0, 1, 2]]
        self._live &= (variances.min(1) < _LOST**2) & self._fits(self._state[:, None, :3], self._live)[:, 0]

    def correct(self, frame: _Frame) -> Ints:
        """Take in a frame, and return the candidate that was chosen for each patch, or -1."""
        choice = self._follow(frame)
        followed = np.where(choice >= 0, frame.worth[_PATCHES, choice], 0.0)
        anchors = self._live
        if anchors.sum() < _FEWEST:
            self._state[:, :3] = frame.paired[_PATCHES, frame.paired_worth.argmax(1)]
            self._live[:], anchors = False, frame.paired_worth.any(1)
        offers = frame.paired_worth * self._fits(frame.paired, anchors)
        best = offers.argmax(1)
        place = frame.paired[_PATCHES, best]
        astray = rot.norm(place - self._state[:, :3]) > _ASTRAY
        better = (frame.worth[_PATCHES, best] > _BETTER * followed) & astray
        found = offers.any(1) & (better | ~self._live) & (anchors.sum() >= _FEWEST)
        self._restart(found, place, 2 * _SPOT_SIGMA)
        choice = np.where(found, best, np.where(self._live, choice, -1))
        if not self._live.all() and (choice >= 0).sum() >= _FEWEST:
            choice = self._find_alone(frame, choice)
        return choice

    def _find_alone(self, frame: _Frame, choice: Ints) -> Ints:
        """Find lost patches that only this camera sees, at the depth of their neighbours."""
        depths = rot.dot(frame.rays, (self._state[_NEIGHBOUR, :3] - frame.origin)[:, None])
        places = frame.origin + depths[..., None] * frame.rays
        near = rot.norm(places - self._state[_NEIGHBOUR, None, :3]) < _REACH[_PATCHES, _NEIGHBOUR, None]
        usual = frame.worth[_PATCHES, choice][choice >= 0].mean()
        offers = frame.worth * (near & (frame.worth > _CLEAR * usual))
        found, best = offers.any(1) & ~self._live & self._live[_NEIGHBOUR], offers.argmax(1)
        self._restart(found, places[_PATCHES, best], _ASTRAY)
        return np.where(found, best, choice)

    def _restart(self, patches: Bools, places: Floats, sigma: float) -> None:
        if patches.any():
            self._state[patches, :3], self._state[patches, 3:] = places[patches], 0.0
            self._covariance[patches] = np.diag(np.repeat([sigma, _START_SPEED], 3) ** 2)
            self._live |= patches

    def _follow(self, frame: _Frame) -> Ints:
        """The Kalman update, by each patch's likeliest candidate near its prediction."""
        sight = self._state[:, :3] - frame.origin
        along = rot.unit(sight)
        across = np.eye(3) - along[:, :, None] * along[:, None]
        misses = frame.rays * rot.norm(sight)[:, None, None] - sight[:, None]
        spread = self._covariance[:, :, :3] @ across
        precision = np.linalg.inv(across @ spread[:, :3] + _SPOT_SIGMA**2 * np.eye(3))
        mahalanobis = rot.dot(misses @ precision, misses)
        cost = np.where(
            mahalanobis < _GATE**2, mahalanobis - _WORTH_WEIGHT * np.log(frame.worth + 1e-9), np.inf
        )
        choice = cost.argmin(1)
        matched = self._live & np.isfinite(cost[_PATCHES, choice])
        gain = (spread @ precision)[matched]
        self._state[matched] += (gain @ misses[_PATCHES, choice][matched, :, None])[..., 0]
        self._covariance[matched] -= gain @ spread[matched].swapaxes(1, 2)
        return np.where(matched, choice, -1)

    def _fits(self, places: Floats, anchors: Bools) -> Bools:
        """Whether places (16, n, 3) for each patch are within the bones' reach of most of the anchors."""
        within = rot.norm(places[:, :, None] - self._state[anchors, :3]) < _REACH[:, None, anchors]
        # Neighbours know best.
        say = np.where(_PATCHES[:, None] == _PATCHES[anchors], 0.0, 1 / _REACH[:, anchors])
        return (within @ say[..., None])[..., 0] >= _AGREEING * say.sum(1, keepdims=True)


def follow_patches(cameras: Cameras, blobs: tuple[Blobs, Blobs], size: float) -> Job[tuple[Tracks, Tracks]]:
    """Choose among two views' candidates, on one clock. `size` is the performer's, in standard bodies."""
    times = np.concatenate([view.times for view in blobs])
    frames = [_frames(cameras, blobs, size), _frames(cameras[::-1], blobs[::-1], size)]
    patches, choices, now = _Filter(), np.empty((len(times), len(SUIT)), int), times.min()
    for done, index in enumerate(np.argsort(times, kind="stable")):
        patches.predict(times[index] - now)
        choices[index], now = patches.correct(next(frames[int(index >= len(blobs[0].times))])), times[index]
        if done % _BATCH == 0:
            yield Progress("Following the patches", done / len(times))
    first, second = np.split(choices, [len(blobs[0].times)])
    return blobs[0].chosen(first), blobs[1].chosen(second)


def _frames(cameras: Cameras, blobs: tuple[Blobs, Blobs], size: float) -> Iterator[_Frame]:
    """The first view's frames, each paired with the nearest of the second."""
    own, other = blobs
    origins = np.array([camera.centre for camera in cameras]) / size
    for start in range(0, len(own.times), _BATCH):
        batch = slice(start, start + _BATCH)
        beside = nearest(other.times, own.times[batch])
        overlap = np.abs(other.times[beside] - own.times[batch]) < np.diff(other.times).max()
        rays, worth = cameras[0].rays(own.pixels[batch]), own.worth[batch]
        points, gap, depths = meet(
            origins, rays[..., None, :], cameras[1].rays(other.pixels[beside])[:, :, None]
        )
        meeting = (gap < _STEREO_GAP) & (depths > 0).all(0) & overlap[:, None, None, None]
        both = np.where(meeting, worth[..., None] * other.worth[beside][:, :, None], 0.0)
        paired = np.take_along_axis(points, both.argmax(-1)[..., None, None], 3)[..., 0, :]
        for frame in zip(rays, worth, np.nan_to_num(paired), both.max(-1), strict=True):
            yield _Frame(origins[0], *frame)
