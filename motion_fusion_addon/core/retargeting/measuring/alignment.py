"""Find the turn that takes each part of a rig from its rest pose to the reference pose.

The trunk turns as one piece, so a character keeps its posture. Limbs are straightened and hung
down, hands turned palm inwards, and feet set flat and forward.
"""

from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.joints import ANKLES, BALLS, HIPS, KNEES, SHOULDERS, WRISTS, Joint
from ..mapping.bone_map import BoneMap
from ..mapping.hocks import is_cannon
from ..mapping.joint_assignment import LIMBS, foot_direction
from .hands import Hand
from .soles import long_axis, sole_normal

UPRIGHT = np.radians(11)  # a trunk this near to an axis was modelled standing along it
CLEAR_BEND = np.radians(25)  # a limb bent this far shows its hinge
FAINT_BEND = np.radians(4)  # and one bent this far does, if the hinge lies about where it should
HINGE_SLACK = np.radians([15, 15, 35, 35])  # from where it should lie, for each leg and then each arm
HOCK = np.cos(np.radians(25))  # a shin that slopes more, over a long steep foot, ends in a hock
HUNCHED = 4 * UPRIGHT  # a trunk that leans less, over level soles, still stands along the axis
PARALLEL_SOLES, LEVEL_SOLE = 0.9995, 0.999  # cosines: between the soles' normals, and from one to the axis
CLEAR_TOES = 0.3  # the sine between a foot and its sole's normal above which it shows a heading
BEND_SIGNS = np.array([1, 1, -1, -1])  # knees bend about +Y, and elbows about -Y


@dataclass(frozen=True, eq=False)
class AlignmentHints:
    """Directions in the rest pose that were estimated from a motion. A zero vector is unknown.

    Attributes:
        up: (3,), for the trunk.
        hinges: (4, 3), the axis that each leg, then each arm, bends about.
        soles: (2, 3), the upward normal of each sole.
    """

    up: Floats
    hinges: Floats
    soles: Floats


NO_HINTS = AlignmentHints(np.zeros(3), np.zeros((4, 3)), np.zeros((2, 3)))


def align(mapping: BoneMap, hands: list[Hand], hints: AlignmentHints) -> Floats:
    """(22, 4), for each joint the rotation of its segment from the rest to the reference pose."""
    points = mapping.armature.heads[mapping.bones]
    up = hints.up if hints.up.any() else _up(mapping)
    left = -np.diff(points[HIPS], axis=0)[0] - np.diff(points[SHOULDERS], axis=0)[0]
    trunk = _frame(up, left)
    turns = np.tile(trunk, (len(Joint), 1))
    for limb, joints in enumerate(LIMBS):
        first, second = rot.unit(np.diff(points[joints], axis=0))
        upper = _upper_segment(first, second, trunk, limb, hints.hinges[limb])
        turns[joints[0]] = upper
        turns[joints[1:]] = _hung(upper, second)
    for side, hand in enumerate(hands):
        if hand.along is not None and hand.thumbward is not None:
            turns[WRISTS[side]] = _frame(-hand.along, rot.cross(-hand.along, hand.thumbward))
        elif hand.along is not None:
            turns[WRISTS[side]] = _hung(turns[WRISTS[side]], hand.along)
        turns[[ANKLES[side], BALLS[side]]] = _foot(mapping, side, turns[KNEES[side]], up, hints.soles[side])
    return turns


def trunk_direction(mapping: BoneMap, heads: Floats) -> Floats:
    """From the hips to the head, or to the shoulders if there is none, given joints (..., bones, 3)."""
    top = mapping.bones[[Joint.HEAD] if mapping.bones[Joint.HEAD] >= 0 else SHOULDERS]
    return rot.unit(heads[..., top, :].mean(-2) - heads[..., mapping.bones[HIPS], :].mean(-2))


def _up(mapping: BoneMap) -> Floats:
    """The way up for the trunk: an axis if it stands along one, else as its soles or its spine say."""
    armature = mapping.armature
    spine = trunk_direction(mapping, armature.heads)
    axis = rot.AXES[(rot.AXES @ spine).argmax()]
    if axis @ spine > np.cos(UPRIGHT):
        return axis
    feet = [armature.skin_below(ankle) for ankle in mapping.bones[ANKLES]]
    if _stands_level(feet, axis) and axis @ spine > np.cos(HUNCHED):
        return axis  # a hunched figure
    left, right = (sole_normal(foot, spine, axis) for foot in feet)
    if (
        left is not None
        and right is not None
        and left @ right > PARALLEL_SOLES
        and left @ spine > np.cos(UPRIGHT)
    ):
        return rot.unit(left + right)
    return spine


def _stands_level(feet: list[Floats], up: Floats) -> bool:
    normals = [sole_normal(foot, up, up) for foot in feet]
    return all(normal is not None and normal @ up > LEVEL_SOLE for normal in normals)


def _upper_segment(first: Floats, second: Floats, trunk: Floats, limb: int, seen: Floats) -> Floats:
    """The turn of a thigh or an upper arm, which puts the hinge of its limb across the body."""
    if seen.any():
        return _frame(-first, BEND_SIGNS[limb] * seen)
    plain = _hung(trunk, first)
    hinge = BEND_SIGNS[limb] * rot.unit(rot.cross(first, second))
    bend = np.arccos(np.clip(first @ second, -1, 1))
    as_expected = rot.rotate(plain, hinge)[1] > np.cos(HINGE_SLACK[limb])
    return _frame(-first, hinge) if bend > CLEAR_BEND or (bend > FAINT_BEND and as_expected) else plain


def _foot(mapping: BoneMap, side: int, shin: Floats, up: Floats, seen: Floats) -> Floats:
    armature, ankle = mapping.armature, mapping.bones[ANKLES[side]]
    if armature.is_stand_in[ankle]:
        return shin
    forward, shin_up = rot.rotate(rot.inverse(shin), np.array([rot.X, rot.Z]))
    skin, toward = armature.skin_below(ankle), foot_direction(armature, ankle)
    heads = armature.heads
    reach = toward * armature.reach[ankle]
    is_leg = is_cannon(heads[ankle] - heads[mapping.bones[KNEES[side]]], reach, up) and shin_up @ up < HOCK
    if is_leg:  # it stands on its tip, as a hoof does
        return _frame(up, rot.rotate(rot.inverse(shin), rot.Y))
    normal = sole_normal(skin, shin_up, up)
    if normal is not None:
        axis = long_axis(skin, normal, toward)
        return _frame(normal, rot.cross(normal, forward if axis is None else axis))
    # With no skin to go by, a foot is flat under a standing leg, and else turned with the leg.
    normal = seen if seen.any() else up if shin_up @ up > np.cos(UPRIGHT) else shin_up
    left = rot.cross(normal, toward)
    return _frame(normal, left if rot.norm(left) > CLEAR_TOES else rot.cross(normal, forward))


def _hung(turn: Floats, direction: Floats) -> Floats:
    """`turn`, and then the least swing that points `direction` straight down."""
    return rot.multiply(rot.between(rot.rotate(turn, direction), -rot.Z), turn)


def _frame(up: Floats, left: Floats) -> Floats:
    """The rotation that takes `up` to +Z, and `left` as near as it can to +Y."""
    level = rot.between(up, rot.Z)
    x, y, _ = rot.rotate(level, left)
    return rot.multiply(rot.about(rot.Z, np.arctan2(x, y)), level)
