"""Fit a clip's arms to a body and to the room it has: outside the torso, and drawn in through a gap."""

from functools import lru_cache

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.track import Track
from ...skeleton.body import Body
from ...skeleton.joints import ELBOWS, HIPS, SHOULDERS, SIDES, WRISTS, Joint
from ..pose import TWIST_SHARES, Pose

WIDEST_SPREAD = np.radians(50)
MOST_TWIST = np.radians(60)
WALL_GAP = 0.025
"""Metres kept between a shoulder and a wall."""
SLICES = 12


def fit_through_gaps(pose: Pose, track: Track, fps: float) -> Floats:
    """Turn the shoulders and quiet the arms where the way is narrow. Returns how narrow, from 0 to 1."""
    body = pose.body
    room = track.room.min(1) - WALL_GAP
    narrow = curves.ramp(room, body.radius - WALL_GAP, body.shoulder_radius + 0.01)
    if not narrow.any():
        return narrow
    narrow = curves.envelope(narrow, 0.18 * fps)
    width, depth = body.shoulder_radius + 0.02 * body.height, 0.55 * body.shoulder_radius
    cosine = np.sqrt(np.clip((np.maximum(room, 0) ** 2 - depth**2) / (width**2 - depth**2), 0, 1))
    twist = curves.envelope(np.minimum(np.arccos(cosine), MOST_TWIST), 0.22 * fps)
    hanging = rot.about(rot.Z, track.facing)[:, None]
    hanging = rot.multiply(hanging, rot.about(rot.Y, np.radians([3, -8, -8])))
    for shoulder in SHOULDERS:
        pose.blend(hanging, 0.88 * narrow, slice(None), slice(shoulder, shoulder + 3))
    pose.turn(np.outer(twist, rot.Z), TWIST_SHARES)
    return narrow


def clear_torso(pose: Pose, narrow: Floats, fps: float) -> None:
    """Spread each arm just enough that elbow, wrist and hand pass outside the trunk and the thighs."""
    body = pose.body
    heights, widths, depths = _girth(body)
    trunk = rot.unit(pose.upper[:, Joint.PELVIS] + _aligned(pose, Joint.UPPER_CHEST))
    into_trunk, ahead = rot.inverse(trunk)[:, None], rot.rotate(trunk, rot.X)
    for side, shoulder in enumerate(SHOULDERS):
        joints = [shoulder, ELBOWS[side], WRISTS[side]]
        bones = np.array([*body.offsets[joints[1:]], -0.7 * body.hand_length * rot.Z])
        arm = np.cumsum(rot.rotate(rot.multiply(into_trunk, pose.upper[:, joints]), bones), 1)
        x, y, z = np.moveaxis(
            arm + rot.rotate(into_trunk, (pose.joint(shoulder) - pose.root)[:, None]), -1, 0
        )
        thickness = body.radii[[joints[1], joints[2], joints[2]]] * [1.0, 1.0, 1.2]
        depth = np.interp(z, heights, depths) + thickness
        width = (np.interp(z, heights, widths) + thickness) * np.sqrt(np.clip(1.15 - (x / depth) ** 4, 0, 1))
        lever = np.maximum(-arm[..., 2], 0.3 * body.arm_length)
        lack = np.where(width > 0, width - SIDES[side] * y, 0) / lever
        spread = curves.envelope(np.clip(lack.max(1), 0, WIDEST_SPREAD), 0.2 * fps, hold=3.0)
        turn = rot.about(ahead, SIDES[side] * spread * (1 - 0.2 * narrow))
        pose.upper[:, joints] = rot.multiply(turn[:, None], pose.upper[:, joints])


def _aligned(pose: Pose, joint: int) -> Floats:
    """A joint's rotations, with the sign that lies nearest the pelvis's."""
    own = pose.upper[:, joint]
    return own * np.where(rot.dot(own, pose.upper[:, Joint.PELVIS]) < 0, -1, 1)[:, None]


@lru_cache(maxsize=64)
def _girth(body: Body) -> tuple[Floats, Floats, Floats]:
    """Heights above the pelvis from knee to armpit, and the skin's half-width and half-depth at each."""
    trunk = np.isin(body.skin_joints, [*range(Joint.NECK), *HIPS])
    x, y, z = (body.rest[body.skin_joints[trunk]] + body.skin[trunk] - body.rest[Joint.PELVIS]).T
    armpit = body.rest[SHOULDERS, 2].mean() - body.hip_height - 0.3 * body.arm_length
    heights = np.linspace(-0.4 * body.leg_length, armpit, SLICES)
    near = np.abs(z - heights[:, None]) < 1.2 * abs(heights[1] - heights[0])
    return heights, (near * np.abs(y)).max(1, initial=0.0), 1.15 * (near * np.abs(x)).max(1, initial=0.0)
