"""Fit a clip's arms to a body and to the room it has: outside the torso, and drawn in through a gap."""

import numpy as np

from ...caches import memoised
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...model.track import Track
from ...skeleton.body import Body
from ...skeleton.joints import ELBOWS, HIPS, SHOULDERS, SIDES, WRISTS, Joint, among
from ..pose import TWIST_SHARES, Pose

# Passing a gap.
WALL_GAP = 0.025
"""Metres kept between a shoulder and a wall."""
TIGHTEST_ROOM = 0.01
"""Metres beside the shoulders at which the arms are fully in."""
ARMS_IN_ONSET, TWIST_ONSET = 0.18, 0.22
"""Seconds, the sigmas over which the arms come in and the shoulders turn."""
MAX_TWIST = np.radians(60)
"""Radians that the shoulders turn."""
SHOULDER_MARGIN, CHEST_DEPTH = 0.02, 0.55
"""The shoulders as an ellipse: heights added to its half-width, and its depth as a share of its width."""
HANGING_ARM = np.radians([3, -8, -8])
"""Radians of swing back for the upper arm, the forearm and the hand of an arm that is held in."""
HANGING_SHARE = 0.88
"""How far an arm goes from its swing to that pose."""

# Clearing the torso.
MAX_SPREAD, TUCKED_SPREAD = np.radians(50), np.radians(10)
"""Radians that an arm is abducted; and that it is again, once it has been tucked in."""
SPREAD_ONSET, SPREAD_HOLD = 0.2, 3.0
"""The sigma of the spread's envelope, in seconds, and the sigmas for which it holds each peak."""
SPREAD_LOST_IN_GAP = 0.2
"""The share of the spread that is given up in the narrowest gap."""
STRADDLE = 2.0
"""The outward slope allowed for a thigh, for each leg of side step. It takes in the pelvis's sway."""
STRADDLE_ONSET = 0.05
"""In legs: the side step from which the open thighs count in full."""
HAND_POINT = 0.7
"""In hand lengths from the wrist: the point of the hand that is tested."""
THICKNESS = (1.0, 1.0, 1.2)
"""Factors on the radius of the forearm at the elbow, and of the hand at the wrist and at that point."""
MIN_LEVER = 0.3
"""In arms: the least drop below the shoulder by which an overlap is turned into an angle."""
SECTION_BULGE, DEPTH_MARGIN = 1.15, 1.15
"""Factors that enlarge the torso's cross-section, a superellipse: on its equation, and on its depth."""
SLICES = 12
"""Cross-sections of the torso and thighs."""
SLICE_REACH = 1.2
"""In spacings of the slices: how far above and below itself each takes in skin."""
LOWEST_SLICE, HIGHEST_SLICE = 0.4, 0.3
"""In legs below the pelvis, and in arms below the shoulders."""


def fit_through_gaps(pose: Pose, track: Track, fps: float, brushing: Bools | bool = False) -> Floats:
    """Twist the shoulders and stop the arms' swing where the track has little room beside it, and where it
    is `brushing` (frames,) past another body.

    Returns (frames,), how narrow the way is, from 0 to 1.
    """
    body = pose.body
    room = np.minimum(track.room.min(1) - WALL_GAP, np.where(brushing, body.shoulder_radius, np.inf))
    narrow = curves.ramp(room, body.radius - WALL_GAP, body.shoulder_radius + TIGHTEST_ROOM)
    if not narrow.any():
        return narrow
    narrow = curves.envelope(narrow, ARMS_IN_ONSET * fps)
    width, depth = body.shoulder_radius + SHOULDER_MARGIN * body.height, CHEST_DEPTH * body.shoulder_radius
    cosine = np.sqrt(np.clip((np.maximum(room, 0) ** 2 - depth**2) / (width**2 - depth**2), 0, 1))
    way = np.gradient(track.position, axis=0)
    sidling = np.arcsin(rot.cross(rot.unit(way * (1, 1, 0)), rot.ahead(track.facing))[:, 2].clip(0, 1))
    twist = curves.envelope(np.clip(np.arccos(cosine) - sidling, 0, MAX_TWIST), TWIST_ONSET * fps)
    hanging = rot.about(rot.Z, track.facing)[:, None]
    hanging = rot.multiply(hanging, rot.about(rot.Y, HANGING_ARM))
    for shoulder in SHOULDERS:
        pose.blend(hanging, HANGING_SHARE * narrow, slice(None), slice(shoulder, shoulder + 3))
    pose.turn(np.outer(twist, rot.Z), TWIST_SHARES)
    return narrow


def clear_torso(pose: Pose, narrow: Floats, drift: Floats, fps: float, most: float = MAX_SPREAD) -> None:
    """Abduct each arm just enough that elbow, wrist and hand pass outside the trunk and the thighs.

    `narrow` is from `fit_through_gaps`. `drift` (frames,), in metres, is each step's travel sideways, which
    opens the thighs.
    """
    body = pose.body
    heights, widths, depths = torso_profile(body)
    side_step = np.abs(drift)[:, None] / body.leg_length
    trunk = rot.unit(pose.upper[:, Joint.PELVIS] + _aligned(pose, Joint.UPPER_CHEST))
    into_trunk, ahead = rot.inverse(trunk)[:, None], rot.rotate(trunk, rot.X)
    for side, shoulder in enumerate(SHOULDERS):
        joints = [shoulder, ELBOWS[side], WRISTS[side]]
        bones = np.array([*body.offsets[joints[1:]], -HAND_POINT * body.hand_length * rot.Z])
        arm = np.cumsum(rot.rotate(rot.multiply(into_trunk, pose.upper[:, joints]), bones), 1)
        x, y, z = np.moveaxis(
            arm + rot.rotate(into_trunk, (pose.joint(shoulder) - pose.root)[:, None]), -1, 0
        )
        thickness = body.radii[[joints[1], joints[2], joints[2]]] * THICKNESS
        depth = np.interp(z, heights, depths) + thickness
        section = np.sqrt(np.clip(SECTION_BULGE - np.square((x / depth) ** 2), 0, 1))
        width = (np.interp(z, heights, widths) + thickness) * section
        thigh = abs(body.offsets[HIPS[side], 1]) + body.radii[HIPS[side]] - STRADDLE * side_step * z
        width = np.maximum(width, (thigh + thickness) * (z < 0) * curves.ramp(side_step, 0, STRADDLE_ONSET))
        lever = np.maximum(-arm[..., 2], MIN_LEVER * body.arm_length)
        needed = np.where(width > 0, width - SIDES[side] * y, 0) / lever
        spread = curves.envelope(np.clip(needed.max(1), 0, most), SPREAD_ONSET * fps, hold=SPREAD_HOLD)
        turn = rot.about(ahead, SIDES[side] * spread * (1 - SPREAD_LOST_IN_GAP * narrow))
        pose.upper[:, joints] = rot.multiply(turn[:, None], pose.upper[:, joints])


def _aligned(pose: Pose, joint: int) -> Floats:
    """A joint's rotations, with the sign that lies nearest the pelvis's."""
    own = pose.upper[:, joint]
    return own * np.where(rot.dot(own, pose.upper[:, Joint.PELVIS]) < 0, -1, 1)[:, None]


@memoised(64)
def torso_profile(body: Body) -> tuple[Floats, Floats, Floats]:
    """Heights above the pelvis from knee to armpit, and the skin's half-width and half-depth at each."""
    trunk = among(body.skin_joints, [*range(Joint.NECK), *HIPS])
    x, y, z = (body.rest[body.skin_joints[trunk]] + body.skin[trunk] - body.rest[Joint.PELVIS]).T
    armpit = body.rest[SHOULDERS, 2].mean() - body.hip_height - HIGHEST_SLICE * body.arm_length
    heights = np.linspace(-LOWEST_SLICE * body.leg_length, armpit, SLICES)
    near = np.abs(z - heights[:, None]) < SLICE_REACH * abs(heights[1] - heights[0])
    widths, depths = ((near * np.abs(axis)).max(1, initial=0.0) for axis in (y, x))
    return heights, widths, DEPTH_MARGIN * depths
