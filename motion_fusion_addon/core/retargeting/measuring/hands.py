"""Find a hand's fingers and the way its palm faces, and pose the fingers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.fingers import THUMB
from ...skeleton.joints import SIDES
from ..armature import Armature
from ..digits import Digit, finger_slots
from ..mapping.name_hints import role_of

RELAXED = 1  # the row of a finger's poses
# Bend at a digit's three joints, for a hand that is flat, relaxed and closed round another.
FINGER_BENDS = np.radians([[2, 3, 2], [14, 26, 14], [28, 48, 26]])
THUMB_BENDS = np.radians([[0, 0, 0], [0, 8, 12], [0, 18, 24]])
LITTLE_FINGER_EXTRA = 0.7  # a relaxed hand curls this much more at its little finger than at its index
SPREAD_KEPT = np.array([0.9, 0.45, 0.3])  # the share of the rest pose's splay in those three poses
# Where the thumb points in those three poses: forward, towards the palm's side, and down the hand.
THUMB_AIMS = rot.unit(np.array([[0.65, 0.15, 0.75], [0.42, 0.22, 0.88], [0.62, 0.3, 0.72]]))
THUMB_PALMWARD = 0.6  # how far a thumb bends towards the palm's side, for each unit across the palm
TIP_BEND = 0.6  # of a finger's middle joint's bend: assumed at its last, since no joint marks the fingertip
FAR_END = 0.75  # of the hand's length: skin beyond this is out of the thumb's reach
KNUCKLE = 0.33  # of the hand's length: bones that start nearer to the wrist are the palm
THUMB_REACH = 0.85  # of the nearest finger's distance from the wrist
GRIPS = np.linspace(-1, 1, 5)  # at which a hand's skin is sampled
HAND_SAMPLES = 96


@dataclass(frozen=True, eq=False)
class Hand:
    """A hand in the rest pose.

    Attributes:
        along: From the wrist to the knuckles; None if nothing shows it.
        thumbward: Across the palm towards the thumb; None if nothing shows it.
        fingers: The bones of each, from the knuckle on.
    """

    along: Floats | None
    thumbward: Floats | None
    fingers: list[list[int]]
    thumb: list[int]


def find_hand(armature: Armature, wrist: int) -> Hand:
    """Read the bones and skin below a wrist."""
    heads, skin = armature.heads - armature.heads[wrist], armature.skin_below(wrist) - armature.heads[wrist]
    digits = _digits(armature, wrist)
    thumb = _thumb(armature, heads, digits)
    length = armature.reach[wrist]
    fingers = [
        [b for b in digit if rot.norm(heads[b]) > KNUCKLE * length][:3] for digit in digits if digit != thumb
    ]
    fingers = [finger for finger in fingers if finger]
    if len(fingers) < 2:
        return Hand(_pointing(skin), None, fingers, thumb[:3])
    knuckles = heads[[finger[0] for finger in fingers]]
    along = rot.unit(knuckles.mean(0))
    if not thumb:  # as in a mitten, whose fingers are weighted by chance
        return Hand(_pointing(skin) if len(skin) else along, None, fingers, [])
    middles = np.array([heads[finger].mean(0) for finger in fingers])
    spread = middles - middles.mean(0)
    across = np.linalg.svd(spread - np.outer(spread @ along, along))[2][0]
    across *= np.sign(heads[thumb].mean(0) @ across) or 1
    return Hand(along, across, fingers, thumb[:3])


def finger_poses(armature: Armature, hand: Hand, alignment: Floats, side: float) -> dict[int, Floats]:
    """For each finger bone, (3, 4): its turn from the rest pose when flat, relaxed and closed.

    The turns are in the armature's space, each within its parent's. `alignment` takes the hand to
    the reference pose, and `side` is 1 for the left one.
    """
    heads = rot.rotate(alignment, armature.heads)
    palmward = -side * rot.Y
    turns: dict[int, Floats] = {}
    for rank, finger in enumerate(_from_index(hand, heads)):
        bends = FINGER_BENDS.copy()
        bends[1] *= 1 + LITTLE_FINGER_EXTRA * rank / max(len(hand.fingers) - 1, 1)
        turns |= _curl(finger, rot.unit(np.diff(heads[finger], axis=0)), bends, palmward)
    if len(hand.thumb) > 1:
        pointing = rot.unit(heads[hand.thumb[-1]] - heads[hand.thumb[0]])
        turns[hand.thumb[0]] = rot.between(pointing, THUMB_AIMS @ np.array([rot.X, palmward, -rot.Z]))
        axis = rot.unit(rot.cross(pointing, THUMB_PALMWARD * palmward - rot.X))
        turns |= {bone: rot.about(axis, THUMB_BENDS[:, i]) for i, bone in enumerate(hand.thumb) if i}
    back = rot.inverse(alignment)
    return {bone: rot.multiply(back, rot.multiply(turn, alignment)) for bone, turn in turns.items()}


def grip_turn(poses: Floats, grip: Floats) -> Floats:
    """Between finger bones' flat, relaxed and closed turns (3, bones, 4), as the grip goes from -1 to 1."""
    ends = poses[np.where(grip < 0, RELAXED - 1, RELAXED + 1)]
    return rot.unit(poses[RELAXED] + np.abs(grip)[:, None, None] * (ends - poses[RELAXED]))


def hand_digits(armature: Armature, hand: Hand, alignment: Floats, side: int) -> list[Digit]:
    """The digits that `finger_poses` poses, each with the turns that straighten it. `side` is 0 or 1."""
    heads, palmward = rot.rotate(alignment, armature.heads), -SIDES[side] * rot.Y
    digits = []

    def add(slots: tuple[int, list[int]], bones: list[int], straightening: Floats) -> None:
        turns = rot.multiply(np.vstack([rot.IDENTITY, straightening]), alignment)
        digits.append(Digit(side, *slots, bones, turns))

    for rank, finger in enumerate(_from_index(hand, heads)):
        splay, axis, bends = _rest_shape(rot.unit(np.diff(heads[finger], axis=0)), palmward)
        unbent = rot.about(axis, -np.cumsum(bends))
        add(finger_slots(rank, len(hand.fingers)), finger, rot.multiply(rot.about(rot.Y, splay), unbent))
    if len(hand.thumb) > 1:
        aim, turns = THUMB_AIMS[0] @ np.array([rot.X, palmward, -rot.Z]), [rot.IDENTITY]
        for line in np.diff(heads[hand.thumb], axis=0):
            turns.append(rot.multiply(rot.between(rot.rotate(turns[-1], line), aim), turns[-1]))
        add((THUMB, [THUMB]), hand.thumb, np.array([*turns[1:], turns[-1]]))
    return digits


def hand_samples(shapes: Floats) -> Floats:
    """`HAND_SAMPLES` of a hand's points (grips, points, 3): the outermost, and then an even spread."""
    chosen = np.unique((shapes[::2] @ rot.unit(rot.AROUND).T).argmax(1)).tolist()
    flat = shapes[0]
    gaps = rot.norm(flat[:, None] - flat[chosen]).min(1)
    while len(chosen) < HAND_SAMPLES:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, rot.norm(flat - flat[chosen[-1]]))
    return shapes[:, chosen]


def _from_index(hand: Hand, heads: Floats) -> list[list[int]]:
    """The fingers from the index to the little one, given the joints in the reference pose's axes."""
    return sorted(hand.fingers, key=lambda finger: -heads[finger, 0].mean())


def _pointing(skin: Floats) -> Floats | None:
    """From the wrist to the middle of the far end of a hand's skin, which the thumb does not reach."""
    if not len(skin):
        return None
    distances = rot.norm(skin)
    return rot.unit(skin[distances > FAR_END * distances.max()].mean(0))


def _curl(finger: list[int], directions: Floats, bends: Floats, palmward: Floats) -> dict[int, Floats]:
    """Turns that bring a finger to the given bends, less what the rest pose has already."""
    splay, axis, already = _rest_shape(directions, palmward)
    turns = {bone: rot.about(axis, bends[:, i] - already[i]) for i, bone in enumerate(finger)}
    turns[finger[0]] = rot.multiply(rot.about(rot.Y, splay * (1 - SPREAD_KEPT)), turns[finger[0]])
    return turns


def _rest_shape(directions: Floats, palmward: Floats) -> tuple[float, Floats, Floats]:
    """A finger's splay, its hinge axis and each joint's bend, from the directions between its joints."""
    first = directions[0] if len(directions) else -rot.Z
    splay = np.arcsin(np.clip(first[0], -1, 1))
    axis = rot.rotate(rot.about(rot.Y, -splay), rot.cross(-rot.Z, palmward))
    bends = np.zeros(len(directions) + 1)
    bends[:-1] = np.diff(np.unwrap(np.arctan2(directions @ palmward, -directions[:, 2])), prepend=0)
    if len(bends) == 3:
        bends[2] = TIP_BEND * bends[1]
    return splay, axis, bends


def _digits(armature: Armature, wrist: int) -> list[list[int]]:
    """Each unbranched run of bones that ends the hand and moves its skin."""
    inside = armature.below[wrist] & armature.below[:, armature.skinned].any(1)
    inside &= [role_of(name) != "marker" for name in armature.names]
    inside[wrist] = False
    branches = np.bincount(armature.parents[inside], minlength=len(armature))
    digits = []
    for tip in np.flatnonzero(inside & (branches == 0)):
        digit = [int(tip)]
        while inside[parent := int(armature.parents[digit[0]])] and branches[parent] == 1:
            digit.insert(0, parent)
        digits.append(digit)
    return digits


def _thumb(armature: Armature, heads: Floats, digits: list[list[int]]) -> list[int]:
    """The digit that is named so, else the one whose last joints lie clearly nearest to the wrist."""
    named = [digit for digit in digits if role_of(armature.names[digit[0]]) == "thumb"]
    if named or len(digits) < 2:
        return named[0] if named else []
    distances = np.array([rot.norm(heads[digit[-3:]]).mean() for digit in digits])
    nearest, second = np.argsort(distances)[:2]
    return digits[nearest] if distances[nearest] < THUMB_REACH * distances[second] else []
