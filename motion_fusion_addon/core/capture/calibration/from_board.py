"""Calibrating two cameras from footage of a board that both of them see."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...progress import Job, Progress, part
from ..camera import Camera, Cameras
from ..footage import Footage
from ..tracking.tracks import resample
from .board import Board
from .camera_files import Calibration
from .corners import CornerFinder, spans_plane

FEWEST_VIEWS = 5  # to measure a lens
FEWEST_SHARED = 3  # to place the second camera
_MOST_SEARCHED = 240  # frames of each video
_MOST_USED = 40  # views in a solve, whose time grows with their cube
_SEARCHES_PER_SECOND = 10
_LEAST_TILT = np.radians(8)  # between views of the board, or the focal length can't be told from the distance
_LEAST_EXTENT = 0.12  # of the picture's longer side: the diagonal of the corners, at their closest
_MOSTLY = 0.75  # of each camera's views that must be shared, for the pair's solve to refine the lenses
_OUTLIER = 2.0  # times the median error of a view
_MOST_UNSHARED = 3  # at an offset, at least one in so many of the sparser camera's views must be shared
_FINE_OFFSETS = 41  # tried within a search step either side of the best coarse one
_TRIMMING_ROUNDS = 4  # of fitting one path to the other, each without the last one's outliers


@dataclass(frozen=True, eq=False)
class Sightings:
    """A board in one camera's footage: `times` (frames,) and `corners` (frames, corners, 2), or NaN."""

    times: Floats
    corners: Floats

    @property
    def found(self) -> Ints:
        """The frames that show the board."""
        return np.flatnonzero(np.isfinite(self.corners).any((1, 2)))


def calibrate_with_board(
    footage: tuple[Footage, Footage], board: Board, lenses: Cameras | None = None, offset: float | None = None
) -> Job[Calibration]:
    """Find both lenses, unless given, and the second camera's place. The world is the first camera's.

    Pictures are paired in order. Two videos are paired by time: `offset` is the number of seconds by
    which the second started after the first, and is found if it is not given.
    """
    first = yield from part(_search(footage[0], board), 0.0, 0.45)
    second = yield from part(_search(footage[1], board), 0.45, 0.9)
    known = lenses is not None
    if lenses is None:
        lens = _measure_lens(footage[0], board, first)
        yield Progress("Measuring the lenses", 0.93)
        lenses = lens, _measure_lens(footage[1], board, second)
    yield Progress("Placing the cameras", 0.96)
    if footage[0].is_video and footage[1].is_video and footage[1].half is None:
        offset = _find_offset(board, lenses, first, second) if offset is None else offset
        paired = resample(second.times + offset, second.corners, first.times)
    elif len(first.times) == len(second.times):
        paired = second.corners
    else:
        raise MotionFusionError(
            f"{footage[0].name} has {footage[0].count} pictures and {footage[1].name} has "
            f"{footage[1].count}.\nThey are paired in order, so each camera needs one of each pose."
        )
    shared = np.isfinite(first.corners + paired).any((1, 2)).sum()
    refine = not known and shared >= _MOSTLY * max(len(first.found), len(second.found))
    return _solve_pair(board, lenses, first.corners, paired, refine)


def _search(footage: Footage, board: Board) -> Job[Sightings]:
    finder = CornerFinder(board)
    step = max(1, footage.count // _MOST_SEARCHED)
    if footage.is_video:
        step = max(step, round(footage.fps / _SEARCHES_PER_SECOND))
    times, corners = [], []
    for time, picture in footage.frames(step):
        times.append(time)
        corners.append(finder.find(picture))
        yield Progress(f"Finding the board in {footage.name}", min(1.0, len(times) * step / footage.count))
    sightings = Sightings(np.array(times), np.array(corners))
    if not len(sightings.found):
        raise MotionFusionError(
            f"No board found in {footage.name}: looked for a {board}.\n"
            "Check the kind and the counts, and film the board sharp, close and evenly lit."
        )
    return sightings


def _evenly_chosen(indices: Ints) -> Ints:
    """At most `_MOST_USED` of some frames, evenly chosen."""
    return indices[np.linspace(0, len(indices) - 1, min(len(indices), _MOST_USED)).round().astype(int)]


def _seen(points: Floats, corners: Floats) -> list[Floats]:
    """For each view, those of its `points` whose `corners` were seen, as OpenCV wants them."""
    every = np.broadcast_to(points, (*corners.shape[:2], points.shape[-1]))
    return [
        view[np.isfinite(seen[:, 0])].astype(np.float32) for view, seen in zip(every, corners, strict=True)
    ]


def _measure_lens(footage: Footage, board: Board, sightings: Sightings) -> Camera:
    corners = sightings.corners[sightings.found]
    extent = rot.norm(np.nanmax(corners, 1) - np.nanmin(corners, 1))
    closest = np.sort(np.argsort(-extent)[: max(_MOST_USED, (extent > extent.max() / 2).sum())])
    corners = corners[_evenly_chosen(closest)]
    if len(corners) < FEWEST_VIEWS:
        raise MotionFusionError(
            f"Too few views of the board in {footage.name}: {len(corners)} of the {FEWEST_VIEWS} needed.\n"
            "Film it for longer, tilted several ways, or give known lenses with --lenses."
        )
    if extent.max() < _LEAST_EXTENT * max(footage.size):
        raise MotionFusionError(
            f"Too few close views of the board in {footage.name}: it is too small to measure the lens by.\n"
            "Bring it close to each camera in turn, or give known lenses with --lenses."
        )
    _, matrix, distortion, turns, _ = cv2.calibrateCamera(
        _seen(board.corners(), corners), _seen(corners, corners), footage.size, np.eye(3), np.zeros(5),
        flags=cv2.CALIB_FIX_K3 | cv2.CALIB_USE_LU,
    )  # fmt: skip
    normals = Rotation.from_rotvec(np.reshape(turns, (-1, 3))).apply(rot.Z)
    if np.abs(normals @ normals.T).min() > np.cos(_LEAST_TILT):
        raise MotionFusionError(
            f"Too few different views of the board in {footage.name}: it always faces the same way.\n"
            "Tilt it left, right, up and down while filming."
        )
    return Camera(footage.name, footage.size, matrix.astype(float), distortion.ravel().astype(float))


def _poses(board: Board, lens: Camera, corners: Floats) -> Floats:
    """(frames, 4, 4), from the board to the camera; NaN where it is not seen well enough."""
    poses = np.full((len(corners), 4, 4), np.nan)
    for pose, view in zip(poses, corners, strict=True):
        seen = np.isfinite(view[:, 0])
        if spans_plane(points := board.corners()[seen]):
            _, turn, shift = cv2.solvePnP(
                points, view[seen], lens.matrix, lens.distortion, flags=cv2.SOLVEPNP_SQPNP
            )
            pose[:] = np.eye(4)
            pose[:3, :3], pose[:3, 3] = cv2.Rodrigues(turn)[0], shift.ravel()
    return poses


def _find_offset(board: Board, lenses: Cameras, first: Sightings, second: Sightings) -> float:
    """The offset at which the board's path before one camera is a rigid copy of that before the other."""
    # The middle of the board and a point before it don't depend on how its corners were numbered.
    middle = np.append(board.corners().mean(0), 1)
    probes = np.column_stack([middle, middle + middle[0] * np.array([0, 0, 1, 0])])
    a, b = (
        (_poses(board, lens, seen.corners) @ probes)[:, :3].swapaxes(1, 2)
        for lens, seen in zip(lenses, (first, second), strict=True)
    )
    needed = max(FEWEST_SHARED, min(len(first.found), len(second.found)) // _MOST_UNSHARED)

    def misfit(offset: float) -> float:
        paired = resample(second.times + offset, b, first.times)
        both = np.isfinite(a + paired).all((1, 2))
        return _procrustes_error(a[both], paired[both]) if both.sum() >= needed else np.inf

    step = float(np.diff(first.times).mean()) if len(first.times) > 1 else 1.0
    coarse = np.arange(-round(second.times[-1] / step), len(first.times)) * step
    best = min(sorted(coarse, key=abs), key=misfit)
    return float(min(sorted(best + np.linspace(-step, step, _FINE_OFFSETS), key=abs), key=misfit))


def _procrustes_error(first: Floats, second: Floats) -> float:
    """The median residual of a rigid fit between two paths (frames, points, 3), over their travel.

    A far board's pose is often wrong, so the worst frames are left out of the fit.
    """
    kept = np.ones(len(first), bool)
    for _ in range(_TRIMMING_ROUNDS):
        here, there = (path - path[kept].mean((0, 1)) for path in (first, second))
        left, _, right = np.linalg.svd(here[kept].reshape(-1, 3).T @ there[kept].reshape(-1, 3))
        misses = rot.norm(here @ left @ right - there).mean(1)
        kept = misses <= _OUTLIER * np.median(misses)
    return float(np.median(misses) / max(np.median(rot.norm(first - np.median(first, 0))), 1e-9))


def _renumber(board: Board, lenses: Cameras, first: Floats, second: Floats) -> Floats:
    """The second camera's corners, in each view in the order that agrees with the other views."""
    orders = np.array(board.numberings())
    back = np.linalg.inv(_poses(board, lenses[0], first))
    turns = np.stack([(_poses(board, lenses[1], second[:, order]) @ back)[:, :3, :3] for order in orders], 1)
    agreement = np.einsum("voij,wpij->vowp", turns, turns)
    view, order = np.unravel_index(agreement.max(-1).sum(-1).argmax(), turns.shape[:2])
    return np.take_along_axis(second, orders[agreement[view, order].argmax(-1)][..., None], 1)


def _solve_pair(board: Board, lenses: Cameras, first: Floats, second: Floats, refine: bool) -> Calibration:
    shared = np.isfinite(first + second)
    views = _evenly_chosen(np.flatnonzero([spans_plane(board.corners()[seen[:, 0]]) for seen in shared]))
    if len(views) < FEWEST_SHARED:
        raise MotionFusionError(
            f"Too few views of the board by both cameras: {len(views)} of the {FEWEST_SHARED} needed.\n"
            "Hold it where both see its face, and check that the videos overlap in time."
        )
    first, second = (np.where(shared, corners, np.nan)[views] for corners in (first, second))
    second = _renumber(board, lenses, first, second)
    # Views in which the board moved between the two exposures stand out once the pair is solved.
    _, errors = _stereo(board, lenses, first, second, cv2.CALIB_FIX_INTRINSIC)
    good = errors <= max(_OUTLIER * np.median(errors), np.sort(errors)[FEWEST_SHARED - 1])
    refine = refine and good.sum() >= 2 * FEWEST_VIEWS
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_FIX_K3 if refine else cv2.CALIB_FIX_INTRINSIC
    return _stereo(board, lenses, first[good], second[good], flags)[0]


def _stereo(
    board: Board, lenses: Cameras, first: Floats, second: Floats, flags: int
) -> tuple[Calibration, Floats]:
    """The pair that fits some views best, and each view's error in pixels."""
    a, b = lenses
    if max(len(a.distortion), len(b.distortion)) > 5:
        flags |= cv2.CALIB_RATIONAL_MODEL | cv2.CALIB_THIN_PRISM_MODEL | cv2.CALIB_TILTED_MODEL
    rms, matrix_a, terms_a, matrix_b, terms_b, turn, shift, *_, errors = cv2.stereoCalibrateExtended(
        _seen(board.corners(), first), _seen(first, first), _seen(second, second),
        a.matrix.copy(), a.distortion.copy(), b.matrix.copy(), b.distortion.copy(),
        a.size or (0, 0), np.eye(3), np.zeros(3), flags=flags,
    )  # fmt: skip
    first_lens, second_lens, place = (
        (matrix.astype(float), vector.ravel().astype(float))
        for matrix, vector in ((matrix_a, terms_a), (matrix_b, terms_b), (turn, shift))
    )
    cameras = Camera(a.name, a.size, *first_lens), Camera(b.name, b.size, *second_lens, *place)
    return Calibration(cameras, may_be_level=False, rms=float(rms)), errors.max(1)
