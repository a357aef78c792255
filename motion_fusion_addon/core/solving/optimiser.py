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

from ..arrays import Bools, Floats, Ints
from ..motion import curves
from ..motion import rotations as rot
from .pose import BEND_SHARES, Pose

UNKNOWNS = 6
ROUNDS = 20
SETTLED = 5e-4
"""Metres or radians of change in a round under which the search ends."""
MAX_BEND = np.radians(75)
"""The joint limit of the spine and hips together."""

STIFFNESS = np.array([6.0, 6.0, 1.0, 0.12, 0.12, 0.25])
"""The cost of each unknown, squared: knees bend readily, but the pelvis stays over the feet."""
RESPONSE = np.array([0.11, 0.11, 0.07, 0.16, 0.16, 0.16])
"""Seconds over which each unknown spreads a correction."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Values that should not exceed 0: their frames (n,), the values, their gradients (n, 6) and weights."""

    frames: Ints
    values: Floats
    gradients: Floats
    weights: Floats

    def __getitem__(self, which: Bools) -> "Rows":
        return Rows(self.frames[which], self.values[which], self.gradients[which], self.weights[which])

    @staticmethod
    def joined(parts: Sequence["Rows"]) -> "Rows":
        """All of several, in order."""
        names = ("frames", "values", "gradients", "weights")
        return Rows(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


class Constraint(Protocol):
    """A demand on the body over some frames."""

    def rows(self, change: Floats) -> Rows:
        """The demand, linearised at a (frames, 6) displacement."""


def displace(pose: Pose, constraints: Sequence[Constraint], fps: float, fidelity: float = 1.0) -> None:
    """Move a pose to meet constraints. `fidelity` weighs staying near the source against meeting them."""
    change = solve(len(pose.root), constraints, fps, fidelity)
    pose.root[:] += change[:, :3]
    if change[:, 3:].any():
        pose.turn(change[:, 3:], BEND_SHARES)


def solve(frames: int, constraints: Sequence[Constraint], fps: float, fidelity: float = 1.0) -> Floats:
    """(frames, 6), by Gauss-Newton steps on the constraints that are broken."""
    from scipy.linalg import solveh_banded

    objective = fidelity * _objective(frames, fps)
    change = np.zeros((frames, UNKNOWNS))
    pushing: Bools | bool = False
    for _ in range(ROUNDS):
        rows = Rows.joined([constraint.rows(change) for constraint in constraints])
        # A row that pushed in the last step stays in, though that step may have overshot it.
        active = pushing | (rows.values > 0)
        bands, pull = objective.copy(), np.zeros_like(change)
        _add(bands, pull, rows[active], change)
        flat = bands.reshape(len(bands), -1)
        solved = solveh_banded(flat, pull.ravel(), lower=True, check_finite=False).reshape(change.shape)
        solved[:, 3:] *= (MAX_BEND / np.maximum(rot.norm(solved[:, 3:]), MAX_BEND))[:, None]
        change, step = solved, solved - change
        pushing = rows.values + rot.dot(rows.gradients, step[rows.frames]) > 0
        if np.abs(step).max() < SETTLED:
            break
    return change


def _objective(frames: int, fps: float) -> Floats:
    """The lower bands (13, frames, 6) of the cost of a displacement and of its acceleration."""
    inertia = STIFFNESS * (RESPONSE * fps) ** 4
    bands = np.zeros((2 * UNKNOWNS + 1, frames, UNKNOWNS))
    bands[::UNKNOWNS] = curves.bending_bands(frames)[..., None] * inertia
    bands[0] += STIFFNESS
    return bands


def _add(bands: Floats, pull: Floats, rows: Rows, change: Floats) -> None:
    frames, gradients = rows.frames, rows.gradients
    weighted = gradients * rows.weights[:, None]
    np.add.at(pull, frames, weighted * (rot.dot(gradients, change[frames]) - rows.values)[:, None])
    for band in range(UNKNOWNS):
        width = UNKNOWNS - band
        np.add.at(bands[band, :, :width], frames, weighted[:, band:] * gradients[:, :width])
