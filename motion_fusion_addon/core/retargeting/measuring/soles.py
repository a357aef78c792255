"""Find the plane and the long axis of a sole from a foot's skin, and how far skin dips below it."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.body import Body
from ...skeleton.joints import KNEES, REFERENCE
from ...skeleton.motion import Motion

SOLE_DEPTH = 0.015  # of the foot's length: skin this near to the floor bears on it
STEEPEST_SOLE = np.radians(60)  # between the sole's normal and the shin
SAME_SIDE = np.radians(2.5)  # between two normals of one side of a foot
MIN_POINTS = 8
TRIED_SIDES = 16  # the largest faces of a foot's hull
SMALLEST_SOLE = 0.06  # of the hull's area
AS_BROAD, BROAD_ENOUGH = (
    0.95,
    0.7,
)  # of the broadest side's area: a tie; and what keeps a foot as it is placed
OUTLINE_POINTS = 256
ROUND_OUTLINE = 1.7  # its variance along the foot over that across: less shows no direction
STEP = np.radians([[-15, -15, -15], [0, 0, 0], [20, 0, 0], [40, 30, 0]])
"""The forward pitch of the shin, the foot and the toes, from a heel's landing to its lift."""


def sinking(body: Body) -> Floats:
    """(2,), how far the skin of each leg dips below its sole in the course of a step."""
    rotations = np.tile(REFERENCE, (len(STEP), 1, 1))
    for knee in KNEES:
        rotations[:, knee : knee + 3] = rot.about(rot.Y, STEP if body.has_toes else STEP[:, [0, 1, 1]])
    step = Motion(body, 1, np.zeros((len(STEP), 3)), rotations)
    return (step.soles()[..., 2].min(2) - lowest_skin(step, step.positions())).max(0)


def lowest_skin(motion: Motion, joints: Floats) -> Floats:
    """(frames, 2), the height of the lowest skin below each knee, given the joints (frames, 22, 3)."""
    owners = motion.body.skin_joints
    legs = [(owners >= knee) & (owners <= knee + 2) for knee in KNEES]
    heights = joints[:, owners, 2] + rot.rotate(motion.rotations[:, owners], motion.body.skin)[..., 2]
    return np.column_stack([heights[:, leg].min(1, initial=heights.max()) for leg in legs])


def sole_normal(points: Floats, shin_up: Floats, placed_up: Floats) -> Floats | None:
    """The upward normal of the broadest side that a foot's skin (points, 3) can stand on.

    That is `placed_up` if the foot stands about as well on another side, as it was modelled. None if
    the skin has no volume.
    """
    from scipy.spatial import ConvexHull, QhullError

    if len(points) < MIN_POINTS:
        return None
    try:
        hull = ConvexHull(points)
    except QhullError:
        return None
    corners = points[hull.simplices]
    areas = rot.norm(rot.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
    normals = -hull.equations[:, :3]
    facing = np.flatnonzero(normals @ shin_up > np.cos(STEEPEST_SOLE))
    options = np.vstack([placed_up, normals[facing[np.argsort(-areas[facing])[:TRIED_SIDES]]]])

    heights = points @ options.T
    depth = SOLE_DEPTH * 2 * rot.norm(points - points[hull.vertices].mean(0)).max()
    bearing = (heights < heights.min(0) + depth)[hull.simplices].all(1)
    support = areas @ bearing
    if len(options) == 1 or support.max() < SMALLEST_SOLE * hull.area:
        return placed_up
    side = options[1 + np.argmax(support[1:] >= AS_BROAD * support[1:].max())]
    stands_as_placed = support[0] >= BROAD_ENOUGH * support.max() and side @ placed_up < np.cos(SAME_SIDE)
    return placed_up if stands_as_placed else side


def long_axis(points: Floats, up: Floats, ahead: Floats) -> Floats | None:
    """The direction of a foot's outline seen from above, on the side of `ahead`. None if it is round."""
    from scipy.spatial import ConvexHull

    level = rot.between(up, rot.Z)
    plan = rot.rotate(level, points)[:, :2]
    outline = plan[ConvexHull(plan).vertices]
    outline = np.vstack([outline, outline[:1]])
    along = np.r_[0, rot.norm(np.diff(outline, axis=0)).cumsum()]
    evenly = np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False)
    spreads, axes = np.linalg.eigh(np.cov([np.interp(evenly, along, column) for column in outline.T]))
    if spreads[1] < ROUND_OUTLINE * spreads[0]:
        return None
    axis = rot.rotate(rot.inverse(level), np.r_[axes[:, 1], 0])
    return axis if axis @ ahead > 0 else -axis
