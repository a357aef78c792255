"""The mannequin's `Body`: proportions and skin samples, measured from its bones and mesh."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ..body import Body
from ..joints import PARENTS, Joint
from . import bones
from .appearance import Appearance, Cut
from .bones import BONES, INDEX, MIRROR, Bone
from .builds import BUILDS, LEVELS, bones_of
from .figure import mannequin_skin
from .loft import LoftedSkin
from .people import bulkiest, envelope

PALM = (0.2, -1.5, -7.0)
"""The middle of the left palm's surface, from the wrist, in centimetres."""
FOOT_WIDTH = 9.6
"""In centimetres."""
TRUNK_RADII = (16.4, 14.2, 15.0, 17.0, 4.8, 8.0)
ARM_RADII = (6.0, 4.9, 3.8, 3.0)
LEG_RADII = (7.8, 5.4, 4.4, 3.0)
"""These three are `Body.radii` in centimetres, in the order of the joints."""
TRUNK_LEVELS, LEG_LEVELS = (90, 108, 118, 132, 151), (74, 36)
"""The heights at which the trunk, the neck, the thigh and the shin have those radii."""
CLOTHED_ARM = (1.4, 1.16, 1.1)
CLOTHED_THIGH = {"trousers": 1.12, "skirt": 1.35}
"""How much thicker a person's measured clothes make the collar and the arm, and the thigh."""
JOINT_OF_BONE = np.array([*Joint, *(INDEX["hand" + bone.name[-2:]] for bone in BONES[len(Joint) :])])
"""The canonical joint that carries each bone: for a finger, its wrist."""


def mannequin_body(height: float = bones.MANNEQUIN_HEIGHT, appearance: Appearance | None = None) -> Body:
    """The mannequin's proportions at a height in metres; with an appearance, those of its build."""
    body = _full_size() if appearance is None else _person(bulkiest(appearance.cut))
    return body.scaled(height / bones.STATURE)


@cache
def _full_size() -> Body:
    return _measured(BONES, mannequin_skin())


@cache
def _person(cut: Cut) -> Body:
    build, stock = BUILDS[cut.build], _measured(bones_of(cut.build), envelope(cut)[0])
    trunk, legs = (np.interp(levels, LEVELS, build.widths) for levels in (TRUNK_LEVELS, LEG_LEVELS))
    arm = [*np.multiply(CLOTHED_ARM, build.arms), build.hands]
    leg = [legs[0] * CLOTHED_THIGH[cut.bottom], legs[1], build.feet, build.feet]
    return replace(
        stock,
        heel=stock.heel * build.feet,
        ball=stock.ball * build.feet,
        tip=stock.tip * build.feet,
        foot_width=stock.foot_width * build.feet,
        palm=stock.palm * build.hands,
        hand_length=stock.hand_length * build.hands,
        radii=stock.radii * [*trunk, build.head, *arm, *arm, *leg, *leg],
    )


def _measured(skeleton: Sequence[Bone], skin: LoftedSkin) -> Body:
    """With the hands, the feet and the girths of the released mannequin."""
    joints = np.array([bone.head for bone in skeleton[: len(Joint)]])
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
