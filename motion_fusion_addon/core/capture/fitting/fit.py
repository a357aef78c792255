"""Fitting a skeleton of fixed lengths to the cameras' rays, over many frames at once.

Gauss-Newton minimises three sums: each landmark's distance from its triangulated point, under that
point's covariance; the accelerations of landmarks and joints, which filters without lag and
bridges gaps; and each angle against its usual range. A frame is tied only to the two on either
side, so the normal equations are banded.
"""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import solveh_banded

from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.curves import smooth
from ...progress import Job, Progress
from .articulation import HIGHEST, LOWEST, RANGE, SHAPE_RANGE, Figure
from .triangulation import Rays

OUTLIER = 4.0  # standard deviations at which a ray has lost three quarters of its weight
FROM_AFAR, FROM_NEAR = (6.0, 4.0, 3.0, 2.0, 1.5, 1.0), (2.5, 1.5, 1.0, 1.0)
"""Each step's factor on `OUTLIER`, which is annealed: from a rough start, every ray looks like an outlier."""
_WINDOW, _OVERLAP = 240, 30  # frames in one solve, and shared by the next
_JOINT_AGILITY = 250.0  # a usual angular acceleration, in ranges per second squared
_AMPLITUDE_SHARE = 0.5  # of a landmark's present squared acceleration that counts as usual
_AMPLITUDE_SECONDS = 0.05  # seconds
_LIMIT_GIVE = 0.02  # radians: the standard deviation of the penalty beyond a hinge's limit
_DAMPING = 4.0  # Levenberg's term, added to the diagonal of the normal equations
_LONGEST_TURN = 0.5  # radians in one step


def fit_figure(start: Figure, rays: Rays, fps: float, steps: tuple[float, ...] = FROM_AFAR) -> Job[Figure]:
    """Fit a figure to the rays in overlapping windows.

    Its shape comes from the window that is seen best. One camera can't measure it, and leaves it as it is.
    """
    firsts = range(0, max(1, len(start) - _OVERLAP), _WINDOW - _OVERLAP)
    windows = [slice(first, first + _WINDOW) for first in firsts]
    clearest = max(windows, key=lambda window: (rays[window].seen.sum(0) > 1).sum())
    shape, is_stereo = start.shape, len(rays.origins) > 1
    pose, shares = np.zeros_like(start.pose), np.zeros((len(start), 1))
    for done, window in enumerate(sorted(windows, key=lambda window: window != clearest)):
        figure = replace(start[window], shape=shape)
        for step, leniency in enumerate(steps):
            measure = is_stereo and window == clearest
            figure = _gauss_newton_step(figure, rays[window], fps, leniency, measure)
            yield Progress("Fitting the skeleton", (done + step / len(steps)) / len(windows))
        shape = figure.shape
        from_edge = np.minimum(np.arange(len(figure)), np.arange(len(figure))[::-1])[:, None] + 1.0
        pose[window] += figure.pose * from_edge**2
        shares[window] += from_edge**2
    return replace(start, shape=shape, pose=pose / shares)


def trust_in(rays: Rays, points: Floats, leniency: float = 1.0) -> Floats:
    """(cameras, frames, landmarks), each ray's robust weight, given where its landmark is thought to be."""
    return 1 / (1 + (rays.misses(points) / (OUTLIER * leniency)) ** 2) ** 2


def _gauss_newton_step(figure: Figure, rays: Rays, fps: float, leniency: float, measure: bool) -> Figure:
    """One damped, robustly reweighted step in the pose. With `measure`, in the shape too."""
    frames, points = len(figure), figure.landmarks
    trust = trust_in(rays, points, leniency)
    hips = points[:, figure.layout.pair("hip")].mean(1, keepdims=True)
    depths = rot.dot(hips - rays.origins[:, None, None], rays.directions) + figure.size * rays.relief
    targets, precision = rays.triangulate(points, trust, depths)
    jacobian = figure.pose_jacobian()
    flat = jacobian.reshape(frames, -1, jacobian.shape[-1])
    weighed = (precision @ jacobian).reshape(flat.shape).swapaxes(1, 2)
    misses = (targets - points).reshape(frames, -1, 1)

    blocks, descent = _smoothness(figure, flat, fps)
    blocks[0] += weighed @ flat
    descent += (weighed @ misses)[..., 0]
    _keep_in_range(figure.pose[:, 3:], blocks[0][:, 3:, 3:], descent[:, 3:])
    blocks[0] += _DAMPING * np.eye(flat.shape[-1])

    growth = np.zeros(len(figure.shape))
    if measure:  # by the Schur complement, which keeps the band
        stretch = figure.shape_jacobian()
        pulled = (precision @ stretch).reshape(-1, len(growth)).T
        border = (weighed @ stretch.reshape(frames, -1, len(growth))).reshape(-1, len(growth))
        solved = _solve_banded(blocks, np.column_stack([descent.ravel(), border]))
        stiffness = frames / SHAPE_RANGE**2  # per frame, since a tracker's bias doesn't average out
        growth = np.linalg.solve(
            pulled @ stretch.reshape(-1, len(growth)) + np.diag(stiffness) - border.T @ solved[:, 1:],
            pulled @ misses.ravel() - stiffness * np.append(0, figure.shape[1:]) - border.T @ solved[:, 0],
        )
        step = (solved[:, 0] - solved[:, 1:] @ growth).reshape(descent.shape)
    else:
        step = _solve_banded(blocks, descent.ravel()).reshape(descent.shape)
    step[:, 3:] = step[:, 3:].clip(-_LONGEST_TURN, _LONGEST_TURN)
    return replace(figure, pose=figure.pose + step, shape=figure.shape + growth)


def _smoothness(figure: Figure, jacobian: Floats, fps: float) -> tuple[list[Floats], Floats]:
    """The acceleration prior's Hessian blocks at lags of 0, 1 and 2 frames, and its negative gradient."""
    frames, fourth = len(figure), fps**4
    # Where a landmark is really being thrown about, it is held less tightly than at rest.
    accelerations = np.diff(figure.landmarks, 2, axis=0)
    amplitude = smooth(rot.dot(accelerations, accelerations), _AMPLITUDE_SECONDS * fps) * fourth
    tension = np.repeat(fourth / (figure.layout.agility**2 + _AMPLITUDE_SHARE * amplitude), 3, axis=1)
    stiffness = np.tile(
        np.concatenate([np.zeros(3), fourth / (_JOINT_AGILITY * RANGE) ** 2]), (frames - 2, 1)
    )
    transposed, diagonal = jacobian.swapaxes(1, 2), np.arange(jacobian.shape[-1])
    blocks = []
    for lag, (on_points, on_angles) in enumerate(zip(_bands(tension), _bands(stiffness), strict=True)):
        blocks.append((transposed[: frames - lag] * on_points[:, None]) @ jacobian[lag:])
        blocks[lag][:, diagonal, diagonal] += on_angles
    pulls = _difference_transposed(tension * accelerations.reshape(frames - 2, -1))
    torques = _difference_transposed(stiffness * np.diff(figure.pose, 2, axis=0))
    return blocks, -(transposed @ pulls[..., None])[..., 0] - torques


def _difference_transposed(values: Floats) -> Floats:
    """The transpose of taking second differences: from (frames - 2, n) to (frames, n)."""
    return np.diff(np.pad(values, ((2, 2), (0, 0))), 2, axis=0)


def _bands(weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The three upper diagonals of the normal equations for second differences with some weights."""
    w = np.pad(weights, ((2, 2), (0, 0)))
    return w[:-2] + 4 * w[1:-1] + w[2:], -2.0 * (w[1:-2] + w[2:-1]), weights


def _keep_in_range(angles: Floats, blocks: Floats, descent: Floats) -> None:
    """Add, in place, a weak pull to the reference pose and a strong one back inside the hinges' limits."""
    beyond = angles - angles.clip(LOWEST, HIGHEST)
    diagonal = np.arange(angles.shape[1])
    blocks[:, diagonal, diagonal] += 1 / RANGE**2 + (beyond != 0) / _LIMIT_GIVE**2
    descent -= angles / RANGE**2 + beyond / _LIMIT_GIVE**2


def _solve_banded(blocks: list[Floats], right: Floats) -> Floats:
    """Solve a symmetric system given as its diagonal blocks (frames, n, n) and those right of them."""
    frames, size, _ = blocks[0].shape
    rows = np.zeros((frames, size, (len(blocks) + 1) * size))
    for lag, block in enumerate(blocks):
        rows[: len(block), :, lag * size : (lag + 1) * size] = block
    # LAPACK wants each row from its diagonal entry onwards.
    band = sliding_window_view(rows.reshape(frames, -1), len(blocks) * size, 1)[:, :: rows.shape[2] + 1]
    band = band.reshape(frames * size, -1).T
    return solveh_banded(band, right, lower=True, overwrite_ab=True, check_finite=False)
