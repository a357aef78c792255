"""Steadying a figure's distance from a lone camera by its feet.

One picture gives that distance only through the body's apparent size, which wavers. But a foot that
stands still in the picture is not moving towards the camera either. So each frame is slid along its
line of sight, by least squares, until such feet keep their depth.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.curves import smooth
from .articulation import Figure

_JITTER = 0.04  # seconds: the sigma of the filter on the feet's paths
_STILL = 0.15  # m/s across the line of sight at which a foot has lost three quarters of its weight
_DEPTH_SIGMA = 0.3  # metres, of the distance that the apparent size gives
_SLIDE_SIGMA = 0.05  # m/s, of a planted foot along the line of sight
_AGILITY = 1.5  # m/s², a usual acceleration of the pelvis


def grounded(figure: Figure, eye: Floats, fps: float) -> Figure:
    """The figure, slid along the lines of sight from a camera at `eye`."""
    layout, count = figure.layout, len(figure)
    sight = figure.pose[:, :3] - eye
    feet = sum(figure.landmarks[:, layout.pair(name)] for name in ("ankle", "heel", "toe")) / 3 - eye
    across = rot.norm(np.diff(smooth(rot.unit(feet), _JITTER * fps), axis=0)) * rot.norm(feet[1:]) * fps
    stillness = 1 / (1 + (across / _STILL) ** 2)
    stillness *= stillness / stillness.max(1, keepdims=True)  # a foot that swings at the camera seems slow
    same = sparse.eye_array(count, format="csr")
    speed = (same[1:] - same[:-1]) * fps
    acceleration = (speed[1:] - speed[:-1]) * fps / _AGILITY
    terms = [(same / _DEPTH_SIGMA, np.zeros(count)), (acceleration, rot.norm(sight))]
    for weights, foot in zip(stillness.T, feet.swapaxes(0, 1), strict=True):
        terms.append((sparse.diags_array(weights / _SLIDE_SIGMA) @ speed, rot.norm(foot)))
    rows, misses = sparse.vstack([rows for rows, _ in terms]), [rows @ depths for rows, depths in terms]
    slide = spsolve((rows.T @ rows).tocsc(), -(rows.T @ np.concatenate(misses)))
    pose = figure.pose.copy()
    pose[:, :3] += slide[:, None] * rot.unit(sight)
    return replace(figure, pose=pose)
