"""Find the smallest smooth displacement of the pelvis and the trunk that meets the constraints.

The unknowns on each frame are a shift of the pelvis and a bend of the trunk, 3 numbers each; the limbs
follow by analytic IK. Over all frames at once, it minimises two objectives: joints near where the
constraints want them, and a pose near the source. A term on acceleration makes the body prepare for a
constraint and leave it gently. The normal equations are banded, so time grows linearly with the frames.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Columns, Floats, Ints
from ..pose import BEND_SHARES, Pose

UNKNOWNS = 6
"""On each frame: the pelvis's shift in metres, and the trunk's bend as a rotation vector."""
MAX_ITERATIONS = 20
TOLERANCE = 5e-4
"""Metres or radians of change in an iteration under which the search ends."""
MAX_BEND = np.radians(75)
"""Radians, the joint limit of the spine and hips together."""

STIFFNESS = np.array([6.0, 6.0, 1.0, 0.12, 0.12, 0.25])
"""The cost of a square metre or radian of each unknown: knees give, but the pelvis stays over the feet."""
RESPONSE = np.array([0.11, 0.11, 0.07, 0.16, 0.16, 0.16])
"""Seconds over which each unknown spreads a correction."""


@dataclass(frozen=True, eq=False)
class ConstraintRows(Columns):
    """Linearised inequalities, value <= 0. `gradients` is (n, 6), by that frame's unknowns; the rest (n,)."""

    frames: Ints
    values: Floats
    gradients: Floats
    weights: Floats


class Constraint(Protocol):
    """Inequalities on the displacement of some frames."""

    def rows(self, change: Floats) -> ConstraintRows:
        """The inequalities, linearised at a (frames, 6) displacement."""


def displace(pose: Pose, constraints: Sequence[Constraint], fps: float, fidelity: float = 1.0) -> None:
    """Move a pose to meet constraints. `fidelity` weighs staying near the source against meeting them."""
    change = solve(len(pose.root), constraints, fps, fidelity)
    pose.root[:] += change[:, :3]
    if change[:, 3:].any():
        pose.turn(change[:, 3:], BEND_SHARES)


def solve(frames: int, constraints: Sequence[Constraint], fps: float, fidelity: float = 1.0) -> Floats:
    """The displacement (frames, 6), by Gauss-Newton steps with an active set of the violated rows."""
    change = np.zeros((frames, UNKNOWNS))
    pushing: Bools | bool = False
    for _ in range(MAX_ITERATIONS):
        rows = ConstraintRows.joined([constraint.rows(change) for constraint in constraints])
        # A row that pushed in the last step stays in, though that step may have overshot it.
        active = pushing | (rows.values > 0)
        solved = _step(rows[active], change, fps, fidelity)
        solved[:, 3:] *= (MAX_BEND / np.maximum(rot.norm(solved[:, 3:]), MAX_BEND))[:, None]
        change, step = solved, solved - change
        pushing = rows.values + rot.dot(rows.gradients, step[rows.frames]) > 0
        if np.abs(step).max() < TOLERANCE:
            break
    return change


def _step(rows: ConstraintRows, change: Floats, fps: float, fidelity: float) -> Floats:
    """The displacement that is best for some rows. Where none bends the trunk, only the pelvis is solved."""
    from scipy.linalg import solveh_banded

    count = UNKNOWNS if rows.gradients[:, 3:].any() else 3
    bands, pull = fidelity * _objective(len(change), count, fps), np.zeros((len(change), count))
    gradients = rows.gradients[:, :count]
    weighted = gradients * rows.weights[:, None]
    np.add.at(
        pull, rows.frames, weighted * (rot.dot(rows.gradients, change[rows.frames]) - rows.values)[:, None]
    )
    for band in range(count):
        np.add.at(
            bands[band, :, : count - band], rows.frames, weighted[:, band:] * gradients[:, : count - band]
        )
    solved = np.zeros_like(change)
    flat = solveh_banded(bands.reshape(len(bands), -1), pull.ravel(), lower=True, check_finite=False)
    solved[:, :count] = flat.reshape(pull.shape)
    return solved


def _objective(frames: int, count: int, fps: float) -> Floats:
    """The lower bands, (bands, frames, count), of the cost of a displacement and of its acceleration."""
    inertia = STIFFNESS * (RESPONSE * fps) ** 4
    bands = np.zeros((2 * count + 1, frames, count))
    bands[::count] = curves.bending_bands(frames)[..., None] * inertia[:count]
    bands[0] += STIFFNESS[:count]
    return bands
