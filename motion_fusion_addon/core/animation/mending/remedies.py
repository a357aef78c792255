"""The small changes by which an arm, a leg or the trunk can get out of the way."""

from dataclasses import dataclass, replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...skeleton import limbs
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, HIPS, SHOULDERS, SIDES, UPPER, WRISTS, Joint
from ...skeleton.motion import Motion
from ..pose import BEND_SHARES

# A remedy is a row of six amounts. Each table holds the mildest, which are tried at several strengths.
ARM_REMEDIES = np.radians(1) * np.array(
    [
        [3, 0, 0, 0, 0, 0],
        [-3, 0, 0, 0, 0, 0],
        [0, 2.5, 0, 0, 0, 0],
        [0, -2.5, 0, 0, 0, 0],
        [0, 0, 12, 0, 0, 0],
        [0, 0, -6, 0, 0, 0],
        [-4, 0, 15, 0, 0, 0],
        [0, 0, 14, 7, 0, 0],
        [0, 0, 0, 0, 10, 0],
        [0, 0, 0, 0, -10, 0],
    ]
)
"""Radians: a swing ahead and outward, a bend of the elbow, a turn inward, and a swivel of the elbow."""
LEG_REMEDIES = np.array(
    [
        [0, 0, 0.02, 0, 0, 0],
        [0, 0.018, 0, 0, 0, 0],
        [0, -0.012, 0, 0, 0, 0],
        [0.018, 0, 0.008, 0, 0, 0],
        [-0.018, 0, 0.008, 0, 0, 0],
        [0, 0, 0, 0.13, 0, 0],
        [0, 0, 0, -0.08, 0, 0],
    ]
)
"""In legs, a move of a lifted foot: ahead, outward and up. Then radians of the knee's outward swivel."""
TRUNK_REMEDIES = np.array(
    [
        [0, 0.05, 0, 0.015, 0, 0],
        [0, 0, 0, 0.025, 0, 0],
        [0, -0.04, 0, 0, 0, 0],
        [0.035, 0, 0, 0, 0, 0],
        [-0.035, 0, 0, 0, 0, 0],
        [0, 0, 0.12, 0, 0, 0],
        [0, 0, -0.12, 0, 0, 0],
    ]
)
"""Radians of bend about the body's three axes. Then, in legs, how far the pelvis sinks."""
LEAST_BEND = np.radians(2)
"""No remedy straightens a knee or an elbow further."""


@dataclass(frozen=True, eq=False)
class Freedom:
    """From 0 to 1, how far each part may be moved.

    Attributes:
        body: (frames,), 0 while a task or a pin poses it.
        hands, feet: (frames, 2), 0 while one is posed or holds on, or is planted.
    """

    body: Floats
    hands: Floats
    feet: Floats

    def __getitem__(self, frames: Ints) -> "Freedom":
        return Freedom(self.body[frames], self.hands[frames], self.feet[frames])


def moved_arm(side: int, motion: Motion, amounts: Floats, free: Freedom) -> Motion:
    """The motion with `amounts` (frames, 6) of `ARM_REMEDIES`. A hand that holds on stays where it is."""
    rotations, arm = motion.rotations.copy(), slice(SHOULDERS[side], WRISTS[side] + 1)
    ahead, outward, bend, inward = amounts[:, :4].T * free.hands[:, side]
    _reach(motion.body, rotations, SHOULDERS[side], np.zeros(3), SIDES[side] * amounts[:, 4])
    upper = rotations[:, arm.start]
    bend = np.maximum(bend, np.minimum(LEAST_BEND - _bend(rotations, arm.start), 0))
    _turn(rotations, slice(arm.start + 1, arm.stop), rot.about(rot.rotate(upper, rot.Y), -bend))
    swing = np.column_stack([SIDES[side] * outward, -ahead, -SIDES[side] * inward])
    _turn(rotations, arm, rot.from_rotvec(rot.rotate(_heading(motion), swing)))
    return replace(motion, rotations=rotations)


def moved_leg(side: int, motion: Motion, amounts: Floats, free: Freedom) -> Motion:
    """The motion with `amounts` (frames, 6) of `LEG_REMEDIES`. A planted foot stays where it is."""
    rotations = motion.rotations.copy()
    shift = amounts[:, :3] * [1, SIDES[side], 1] * motion.body.leg_length * free.feet[:, side, None]
    _reach(
        motion.body, rotations, HIPS[side], rot.rotate(_heading(motion), shift), -SIDES[side] * amounts[:, 3]
    )
    return replace(motion, rotations=rotations)


def moved_trunk(motion: Motion, amounts: Floats, free: Freedom) -> Motion:
    """The motion with `amounts` (frames, 6) of `TRUNK_REMEDIES`. Feet stay, and hands that hold on."""
    body, rotations = motion.body, motion.rotations.copy()
    bends = rot.rotate(_heading(motion), amounts[:, :3])[:, None] * BEND_SHARES[Joint.SPINE :, None]
    rotations[:, Joint.SPINE : UPPER] = rot.multiply(
        rot.from_rotvec(bends), rotations[:, Joint.SPINE : UPPER]
    )
    moved = replace(
        motion, root=motion.root - np.outer(amounts[:, 3] * body.leg_length, rot.Z), rotations=rotations
    )
    back, straight = motion.positions() - moved.positions(), np.zeros(len(motion))
    for side in (0, 1):
        _reach(body, rotations, HIPS[side], back[:, ANKLES[side]], straight)
        held = 1 - free.hands[:, side, None]
        _reach(body, rotations, SHOULDERS[side], held * back[:, WRISTS[side]], straight)
        hands = rotations[:, WRISTS[side]], motion.rotations[:, WRISTS[side]]
        rotations[:, WRISTS[side]] = rot.slerp(*hands, held[:, 0])
    return moved


def _reach(body: Body, rotations: Floats, first: int, shift: Floats, swivel: Floats) -> None:
    """Move the end of the limb that starts at joint `first`, and swivel its hinge. The end is not turned."""
    limb, bones = slice(first, first + 2), body.offsets[first + 1 : first + 3]

    def line() -> Floats:
        return rot.rotate(rotations[:, limb], bones).sum(1)

    target, (upper, lower) = line() + shift, rot.norm(bones)
    now, wanted = (limbs.bend_for(upper, lower, rot.norm(each)) for each in (line(), target))
    change = np.maximum(wanted, np.minimum(now, LEAST_BEND)) - now
    hinge = rot.rotate(rotations[:, first], rot.Y) * (limbs.KNEE if first in HIPS else limbs.ELBOW)
    _turn(rotations, slice(first + 1, first + 2), rot.about(hinge, change))
    _turn(rotations, limb, rot.multiply(rot.about(rot.unit(target), swivel), rot.between(line(), target)))


def _bend(rotations: Floats, first: int) -> Floats:
    """(frames,), radians between a segment and the next."""
    return np.arccos(rot.dot(*(rot.rotate(rotations[:, at], rot.Z) for at in (first, first + 1))).clip(-1, 1))


def _turn(rotations: Floats, joints: slice, turns: Floats) -> None:
    rotations[:, joints] = rot.multiply(turns[:, None], rotations[:, joints])


def _heading(motion: Motion) -> Floats:
    return rot.about(rot.Z, rot.heading_of(motion.rotations[:, Joint.PELVIS]))
