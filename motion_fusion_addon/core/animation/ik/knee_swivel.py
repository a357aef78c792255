"""Knee swivel: turn a knee out about the hip-ankle line, where it would strike a sill or a ledge."""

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

SWIVELS = np.radians(np.linspace(0, 80, 9))
"""Radians outward: the angles that are tried."""
SWIVEL_COST = 0.01
"""Metres of penetration that a radian of swivel is worth, so that the least angle wins."""
SWIVEL_ONSET = 0.07
"""Seconds, the sigma over which a knee turns out and back."""
LEG_GAP = 0.015
"""Metres kept between the leg and the obstacle."""
LEG_RADIUS = 1.15
"""In radii of the shin: the leg's thickness round the knee."""
TESTED_SHARES = np.linspace(0, 0.6, 4)
"""The points tested, as shares of the thigh and of the shin from the knee."""


def swivel_angles(pose: Pose, feet: FootPaths, track: Track, fps: float) -> Floats:
    """(frames, 2), in radians to the left: the least of `SWIVELS` that keeps each leg clear, smoothed."""
    angles = np.zeros((len(track), 2))
    for phase in track.phases:
        if phase.manner.mode in (Mode.STEP_OVER, Mode.CLIMB) and phase.manner.obstacle:
            frames = slice(phase.start, phase.end)
            depths = _penetrations(
                pose, feet, track, frames, *_top_edge(phase.manner.mode, phase.manner.obstacle)
            )
            angles[frames] = SWIVELS[(depths + SWIVEL_COST * SWIVELS[:, None, None]).argmin(0)]
    return SIDES * curves.envelope(angles, SWIVEL_ONSET * fps) if angles.any() else angles


def _top_edge(mode: Mode, obstacle: Obstacle) -> tuple[Point, float]:
    """The near edge of an obstacle's top, and its depth."""
    if mode is Mode.CLIMB:
        return obstacle.far, np.inf
    return obstacle.near, float(rot.norm(np.subtract(obstacle.far, obstacle.near)[:2]))


def _penetrations(
    pose: Pose, feet: FootPaths, track: Track, frames: slice, edge: Point, depth: float
) -> Floats:
    """(swivels, frames, 2), metres that each leg lies in the obstacle, or in a wall beside it."""
    body, facing = pose.body, track.facing[frames]
    hips, ankles = pose.hips(frames), feet.ankles(body)[frames]
    upper, lower = body.leg_bones
    guide = rot.about(rot.Z, facing[:, None] + SIDES * SWIVELS[:, None, None])
    thigh, _ = limbs.reach(ankles - hips, upper, lower, guide, limbs.KNEE)
    knees = hips + rot.rotate(thigh, body.offsets[KNEES])
    shares = TESTED_SHARES[:, None, None, None, None]
    points = np.concatenate([knees + shares * (hips - knees), knees + shares * (ankles - knees)])

    heading = rot.about(rot.Z, facing[len(facing) // 2])
    x, _, z = np.moveaxis(rot.rotate(rot.inverse(heading), points - edge), -1, 0)
    ahead = np.maximum(-x, x - depth)
    outside = np.hypot(np.maximum(ahead, 0), np.maximum(z, 0)) + np.minimum(np.maximum(ahead, z), 0)
    aside = SIDES * rot.dot(knees - track.position[frames, None], rot.rotate(heading, rot.Y))
    clear = np.minimum(outside.min(0), track.room[frames] - aside)
    return np.maximum(LEG_RADIUS * body.radii[KNEES] + LEG_GAP - clear, 0)
