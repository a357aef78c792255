"""A mapped and measured armature: the link between a rig's bones and the canonical skeleton."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Bools, Floats, Ints
from ..skeleton.body import Body
from ..skeleton.joints import CLAVICLES, HIPS, PARENTS, SIDES, WRISTS, Joint, rest_positions
from .armature import Armature, Skin
from .digits import Digit
from .mapping.bone_map import BoneMap
from .measuring.alignment import NO_HINTS, AlignmentHints, align
from .measuring.hands import GRIPS, Hand, find_hand, finger_poses, grip_turn, hand_digits, hand_samples
from .measuring.proportions import Cloud, measure
from .measuring.soles import sinking

TEARING_WEIGHT = 0.15  # a smaller share of a vertex is the spill that automatic weights leave


@dataclass(frozen=True, eq=False)
class Humanoid:
    """An armature in terms of the canonical skeleton. Lengths are in the armature's unit.

    Attributes:
        alignment: (22, 4), the turn of each joint's segment from the rest to the reference pose.
        joints: (22, 3), the canonical joints in the rest pose. One that the rig lacks lies on the
            next, so that its turn moves nothing which the rig could not move.
        fingers: By bone, as from `finger_poses`.
        hands: The left and the right, in the rest pose.
    """

    mapping: BoneMap
    alignment: Floats
    joints: Floats
    fingers: dict[int, Floats]
    hands: list[Hand]

    @property
    def armature(self) -> Armature:
        """The bones that make up the body."""
        return self.mapping.armature

    @cached_property
    def owners(self) -> Ints:
        """(bones,), the joint that each bone moves with."""
        owners = np.zeros(len(self.armature), int)
        for joint in np.flatnonzero(self.mapping.bones >= 0):
            owners[self.armature.below[self.mapping.bones[joint]]] = joint
        return owners

    @cached_property
    def digits(self) -> list[Digit]:
        """The thumbs and fingers, for recorded finger motion."""
        return [
            digit
            for side, hand in enumerate(self.hands)
            for digit in hand_digits(self.armature, hand, self.alignment[WRISTS[side]], side)
        ]

    @cached_property
    def shares_skin(self) -> Bools:
        """(bones,), which ones share a vertex with another bone, each with enough of it to show."""
        if (skin := self.armature.skin) is None:
            return np.zeros(len(self.armature), bool)
        shared = (skin.weights > TEARING_WEIGHT) & (skin.weights < 1 - TEARING_WEIGHT)
        return np.bincount(skin.bones[shared], minlength=len(self.armature)) > 0

    @cached_property
    def offsets(self) -> Floats:
        """(22, 3), each joint from its parent in the reference pose; zero for the pelvis."""
        offsets = rot.rotate(self.alignment[PARENTS], self.joints - self.joints[PARENTS])
        offsets[Joint.PELVIS] = 0
        return offsets

    @cached_property
    def body(self) -> Body:
        """The proportions that the solver works with."""
        if (skin := self.armature.skin) is None:
            return measure(
                self.offsets, Cloud(np.empty((0, 3)), np.empty(0, int), np.empty(0, bool)), self.mapping
            )
        posed, joints = self._posed_bones(), self.owners[skin.bones[:, 0]]
        (points,) = self._deformed(skin, slice(None), *(each[GRIPS == 0] for each in posed))
        body = measure(self.offsets, Cloud(points, joints, skin.is_prop), self.mapping)
        hands = [(joints == wrist) & ~skin.is_prop for wrist in WRISTS]
        if not all(hand.any() for hand in hands):
            return body
        shapes = np.array([hand_samples(self._deformed(skin, hand, *posed)) for hand in hands])
        return replace(body, hands=shapes - rest_positions(self.offsets, np.zeros(3))[WRISTS, None, None])

    @cached_property
    def sinking(self) -> Floats:
        """(2,), how far the skin of each leg dips below its sole in a step."""
        return sinking(self.body)

    @cached_property
    def stance(self) -> Floats:
        """(3,), the point of the floor under the pelvis in the rest pose."""
        up = rot.rotate(rot.inverse(self.alignment[Joint.PELVIS]), rot.Z)
        pelvis = self.joints[Joint.PELVIS]
        ankles = self.joints[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]] - pelvis
        return pelvis + up * (ankles @ up + self.body.heel[:, 2]).mean()

    def _posed_bones(self) -> tuple[Floats, Floats]:
        """Turns (grips, bones, 4) and places (grips, bones, 3) in the reference pose, at each of `GRIPS`."""
        heads, owners = self.armature.heads, self.owners
        joints = rest_positions(self.offsets, np.zeros(3))
        turns = self.alignment[owners]
        places = joints[owners] + rot.rotate(turns, heads - self.joints[owners])
        turns, places = (np.tile(each, (len(GRIPS), 1, 1)) for each in (turns, places))
        for bone in np.flatnonzero(self.armature.below[list(self.fingers)].any(0)):
            parent = self.armature.parents[bone]
            places[:, bone] = places[:, parent] + rot.rotate(turns[:, parent], heads[bone] - heads[parent])
            own = (
                grip_turn(self.fingers[bone][:, None], GRIPS)[:, 0] if bone in self.fingers else rot.IDENTITY
            )
            turns[:, bone] = rot.multiply(turns[:, parent], own)
        return turns, places

    def _deformed(self, skin: Skin, which: Bools | slice, turns: Floats, places: Floats) -> Floats:
        """(grips, points, 3), some of the skin as Blender would deform it with such bones."""
        bones, heads = skin.bones[which], self.armature.heads
        moved = places[:, bones] + rot.rotate(turns[:, bones], skin.points[which, None] - heads[bones])
        return np.einsum("pi,gpij->gpj", skin.weights[which], moved)


def fit(mapping: BoneMap, hints: AlignmentHints = NO_HINTS) -> Humanoid:
    """Relate a mapped armature's rest pose to the reference pose."""
    armature = mapping.armature
    hands = [find_hand(armature, wrist) for wrist in mapping.bones[WRISTS]]
    alignment = align(mapping, hands, hints)
    fingers: dict[int, Floats] = {}
    for hand, wrist, side in zip(hands, WRISTS, SIDES, strict=True):
        fingers |= finger_poses(armature, hand, alignment[wrist], side)
    return Humanoid(mapping, alignment, _joints(mapping), fingers, hands)


def _joints(mapping: BoneMap) -> Floats:
    joints = mapping.armature.heads[mapping.bones]
    joints[Joint.PELVIS] = joints[HIPS].mean(0)
    missing = mapping.bones < 0
    if missing[Joint.HEAD]:
        joints[Joint.HEAD] = joints[CLAVICLES + 1].mean(0)
    if missing[Joint.UPPER_CHEST]:
        joints[Joint.UPPER_CHEST] = joints[CLAVICLES + 1].mean(0)
    for joint in (*CLAVICLES, Joint.NECK, Joint.CHEST, Joint.SPINE):
        if missing[joint]:
            joints[joint] = joints[joint + 1]
    for ball in (Joint.LEFT_BALL, Joint.RIGHT_BALL):
        if missing[ball]:
            joints[ball] = joints[ball - 1]
    return joints
