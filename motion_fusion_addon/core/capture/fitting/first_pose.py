"""The fit's initial guess: a rough pose computed directly from triangulated landmarks."""

import numpy as np
from scipy.ndimage import median_filter

from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.curves import smooth
from ...skeleton.joints import ELBOWS, HIPS, KNEES, SHOULDERS, Joint
from ..tracking.tracks import FEWEST_LANDMARKS
from .articulation import AXES, SHAPE_RANGE, TURNING, Figure
from .layout import Layout

_LIMB_WEIGHT = 0.01  # of a landmark beyond the shoulders and hips, in placing the trunk
_STEADYING = 0.05  # seconds: the sigma of the filter on the trunk; half of it on the limbs
_CLEAR_BEND = 0.5  # radians: a straighter limb doesn't show which way it is twisted


def first_pose(points: Floats, layout: Layout, fps: float) -> Figure:
    """A figure near some landmarks (frames, landmarks, 3), which may have gaps of NaN."""
    size = layout.size_of(points)
    rest = layout.rest * size
    attitude, root = _trunk(points, rest, layout, fps)
    local = rot.rotate(rot.inverse(attitude)[:, None], points - root[:, None])
    local = np.where(np.isnan(local).all(0), rest, filled(local))
    turns = np.zeros((len(points), len(Joint), 3))
    for names, upper, hinge, bend_sign in (
        (("shoulder", "elbow", "wrist"), SHOULDERS, ELBOWS, -1.0),
        (("hip", "knee", "ankle"), HIPS, KNEES, 1.0),
    ):
        top, middle, end = (local[:, layout.pair(name)] for name in names)
        turns[:, upper], turns[:, hinge, 1] = _limb(middle - top, end - middle, bend_sign)
    angles = smooth(turns[:, TURNING, AXES], _STEADYING * fps / 2)
    shape = np.pad([size], (0, len(SHAPE_RANGE) - 1))
    return Figure(layout, shape, attitude, np.column_stack([root, angles]))


def _trunk(points: Floats, rest: Floats, layout: Layout, fps: float) -> tuple[Floats, Floats]:
    """The trunk's rotation (frames, 4) and position (frames, 3), by the weighted Kabsch algorithm."""
    on_trunk = layout.joints <= Joint.HEAD
    on_trunk[[*layout.pair("shoulder"), *layout.pair("hip")]] = True
    seen = np.isfinite(points[..., 0])
    weights = (seen * np.where(on_trunk, 1.0, _LIMB_WEIGHT) + 1e-12)[..., None]
    weights /= weights.sum(1, keepdims=True)
    points = np.nan_to_num(points)
    middle, rest_middle = (weights * points).sum(1), (weights * rest).sum(1)
    spread = (weights * (points - middle[:, None])).swapaxes(1, 2)
    turn = nearest_rotation(spread @ (rest - rest_middle[:, None]))
    placed = np.column_stack([turn.reshape(-1, 9), middle - np.einsum("fij,fj->fi", turn, rest_middle)])
    enough = seen.sum(1) >= min(FEWEST_LANDMARKS, seen.sum(1).max())
    placed = filled(np.where(enough[:, None], placed, np.nan))
    placed = smooth(placed, _STEADYING * fps)
    return rot.from_matrix(nearest_rotation(placed[:, :9].reshape(-1, 3, 3))), placed[:, 9:]


def nearest_rotation(matrices: Floats) -> Floats:
    """The rotation matrix nearest to each matrix (n, 3, 3), by singular value decomposition."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    return left @ right


def filled(values: Floats) -> Floats:
    """Values (frames, ...) with gaps bridged by straight lines, and lone spikes taken out."""
    frames = np.arange(len(values))
    columns = values.reshape(len(values), -1).T.copy()
    for column in columns:
        if (known := np.isfinite(column)).any():
            column[:] = np.interp(frames, frames[known], median_filter(column[known], 3, mode="nearest"))
    return columns.T.reshape(values.shape)


def _limb(upper: Floats, lower: Floats, bend_sign: float) -> tuple[Floats, Floats]:
    """The rotation vector at the top of a limb, and the angle of its hinge, whose sign is `bend_sign`."""
    swing = rot.between(-rot.Z, upper)
    hanging = rot.rotate(rot.inverse(swing), rot.unit(lower))
    bend = np.arccos(np.clip(-hanging[..., 2], -1, 1))
    twist = np.arctan2(-bend_sign * hanging[..., 1], -bend_sign * hanging[..., 0])
    twist = twist.clip(-np.pi / 2, np.pi / 2) * np.minimum(1.0, bend / _CLEAR_BEND) ** 2
    return rot.to_rotvec(rot.multiply(swing, rot.about(rot.Z, twist))), bend_sign * bend
