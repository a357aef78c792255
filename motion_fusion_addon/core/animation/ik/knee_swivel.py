"""Turn a knee outwards, as a hurdler does, where it would strike what is stepped over or climbed."""

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats, Point
from ...model.modes import Mode
from ...model.route import Obstacle
from ...model.track import Track
from ...skeleton import limbs
from ...skeleton.joints import KNEES, SIDES
from ..feet.paths import FootPaths
from ..pose import Pose

TURNS = np.radians(np.linspace(0, 80, 9))
GAP = 0.015
"""Metres kept between the leg and the obstacle."""


def swivel_angles(pose: Pose, feet: FootPaths, track: Track, fps: float) -> Floats:
    """(frames, 2), the least turn of each knee to the left that keeps its leg clear."""
    turns = np.zeros((len(track), 2))
    for phase in track.phases:
        if phase.manner.mode in (Mode.STEP_OVER, Mode.CLIMB) and phase.manner.obstacle:
            frames = slice(phase.start, phase.end)
            cut = _cuts(pose, feet, track, frames, *_block(phase.manner.mode, phase.manner.obstacle))
            turns[frames] = TURNS[(cut + 0.01 * TURNS[:, None, None]).argmin(0)]
    return SIDES * curves.envelope(turns, 0.07 * fps) if turns.any() else turns


def _block(mode: Mode, obstacle: Obstacle) -> tuple[Point, float]:
    """The near edge of an obstacle's top, and its depth."""
    if mode is Mode.CLIMB:
        return obstacle.far, np.inf
    return obstacle.near, float(rot.norm(np.subtract(obstacle.far, obstacle.near)[:2]))


def _cuts(pose: Pose, feet: FootPaths, track: Track, frames: slice, edge: Point, depth: float) -> Floats:
    """(turns, frames, 2), how deep each leg lies in the obstacle, or in a wall beside it."""
    body, facing = pose.body, track.facing[frames]
    hips, ankles = pose.hips(frames), feet.ankles(body)[frames]
    upper, lower = body.leg_bones
    guide = rot.about(rot.Z, facing[:, None] + SIDES * TURNS[:, None, None])
    thigh, _ = limbs.reach(ankles - hips, upper, lower, guide, limbs.KNEE)
    knees = hips + rot.rotate(thigh, body.offsets[KNEES])
    shares = np.linspace(0, 0.6, 4)[:, None, None, None, None]
    points = np.concatenate([knees + shares * (hips - knees), knees + shares * (ankles - knees)])

    heading = rot.about(rot.Z, facing[len(facing) // 2])
    x, _, z = np.moveaxis(rot.rotate(rot.inverse(heading), points - edge), -1, 0)
    ahead = np.maximum(-x, x - depth)
    outside = np.hypot(np.maximum(ahead, 0), np.maximum(z, 0)) + np.minimum(np.maximum(ahead, z), 0)
    aside = SIDES * rot.dot(knees - track.position[frames, None], rot.rotate(heading, rot.Y))
    clear = np.minimum(outside.min(0), track.room[frames] - aside)
    return np.maximum(1.15 * body.radii[KNEES] + GAP - clear, 0)
