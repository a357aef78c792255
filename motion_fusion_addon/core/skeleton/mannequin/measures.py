"""The mannequin's `Body`: proportions and skin samples, measured from its bones and mesh."""

from functools import cache

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ..body import Body
from ..joints import PARENTS, Joint
from . import bones
from .bones import BONES, INDEX, MIRROR
from .figure import mannequin_skin
from .loft import LoftedSkin

PALM = (0.2, -1.5, -7.0)
"""The middle of the left palm's surface, from the wrist, in centimetres."""
FOOT_WIDTH = 9.6
"""In centimetres."""
TRUNK_RADII = (16.4, 14.2, 15.0, 17.0, 4.8, 8.0)
ARM_RADII = (6.0, 4.9, 3.8, 3.0)
LEG_RADII = (7.8, 5.4, 4.4, 3.0)
"""These three are `Body.radii` in centimetres, in the order of the joints."""
JOINT_OF_BONE = np.array([*Joint, *(INDEX["hand" + bone.name[-2:]] for bone in BONES[len(Joint) :])])
"""The canonical joint that carries each bone: for a finger, its wrist."""


def mannequin_body(height: float = bones.MANNEQUIN_HEIGHT) -> Body:
    """The mannequin's proportions at a height in metres."""
    return _full_size().scaled(height / bones.STATURE)


@cache
def _full_size() -> Body:
    skin = mannequin_skin()
    joints = np.array([bone.head for bone in BONES[: len(Joint)]])
    offsets = joints - joints[PARENTS]
    offsets[0] = joints[0]
    points, owners = _skin_samples(skin)
    heel, ball, tip = (
        np.array([[x, 0.0, -bones.ANKLE_Z]] * 2) for x in (bones.HEEL_X, bones.BALL_X, bones.TIP_X)
    )
    return Body(
        height=bones.STATURE,
        offsets=offsets,
        heel=heel,
        ball=ball,
        tip=tip,
        foot_width=FOOT_WIDTH,
        palm=np.array([PALM, PALM * MIRROR]),
        hand_length=bones.HAND_LENGTH,
        radii=np.array(TRUNK_RADII + 2 * ARM_RADII + 2 * LEG_RADII),
        skin=points - joints[owners],
        skin_joints=owners,
    )


def _skin_samples(skin: LoftedSkin) -> tuple[Floats, Ints]:
    """For each joint, the points of its skin that lie furthest in each of 26 directions."""
    owners = JOINT_OF_BONE[skin.weights.argmax(axis=1)]
    reach = skin.points @ rot.unit(rot.AROUND).T
    members = (np.flatnonzero(owners == joint) for joint in Joint)
    furthest = [own[reach[own].argmax(axis=0)] for own in members]
    chosen = np.unique(furthest)
    return skin.points[chosen], owners[chosen]
