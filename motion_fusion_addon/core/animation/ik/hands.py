"""Arm IK: bring a palm to a target and hold it there, for pins, handshakes and ledges."""

from dataclasses import dataclass

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton import limbs
from ...skeleton.joints import ELBOWS, SHOULDERS, SIDES, WRISTS, Joint
from ..pose import Pose
from .constraints import HandReach

MAX_REACH_UP = 0.93
"""In arms above the shoulder. No lean brings a higher target nearer."""
MAX_LEAN = 0.75
"""In hip heights: how far the body goes after a target that the arm can't reach."""
RELAXED_REACH = 0.9
"""In arms: the distance that a target is taken to have while its weight is 0."""
PALM_REACH = 0.6
"""The share of the distance from wrist to palm that a freely turned hand adds to the reach."""
OVERHEAD_SINES = (-0.2, 0.6)
"""Sines of a target's elevation from the shoulder: the range over which it comes to count as overhead."""
OVERHEAD_DETOUR = 3
"""In arms: how far ahead the wrist's starting point moves, so that it rises in front of the body."""
MAX_EXTENSION, SOFT_EXTENSION = 0.999, 0.015
"""Soft IK, in arms: the longest reach, and the distance over which the arm eases into it."""
FOREARM_TWIST = 0.5
"""The share of the hand's twist that the forearm takes."""
FULL_IK_WEIGHT = 0.6
"""The grasp's weight from which the arm is wholly the IK's."""
ITERATIONS = 4
"""A freely turned hand follows the forearm, which moves the palm, so the IK is repeated."""


@dataclass(frozen=True, eq=False)
class Grasp:
    """One hand's target over a stretch of frames.

    Attributes:
        palm: (n, 3), where the middle of the palm is to be.
        weight: (n,), 1 while it is held there, and less as the hand comes and goes.
        rotation: (4,) or (n, 4), the hand's, or None to keep the wrist as it is.
        grip: The fingers, as in a `Motion`.
        elbows_out: Radians by which the elbow is swung out from the body.
        direct: The hand comes by the straight way even to a high target, as there is no room before it.
        binding: (n,), how far mending has to leave the hand where it is, if that is less than its weight.
    """

    side: int
    frames: slice
    palm: Floats
    weight: Floats
    rotation: Floats | None = None
    grip: Floats | float = 0.0
    elbows_out: float = 0.0
    direct: bool = False
    binding: Floats | None = None


def palm_down(facing: Floats, slope: Floats, outward: float, side: int) -> Floats:
    """(frames, 4), the rotation of a hand on what rises ahead by `slope`, fingers turned `outward`."""
    level = rot.multiply(rot.about(rot.X, SIDES[side] * np.pi / 2), rot.about(rot.Y, -np.pi / 2))
    turned = rot.multiply(rot.about(rot.Z, SIDES[side] * outward), level)
    return rot.multiply(rot.multiply(rot.about(rot.Z, facing), rot.about(rot.Y, -slope)), turned)


def reach_constraint(grasp: Grasp, pose: Pose) -> HandReach:
    """The constraint that brings the shoulder within reach of a grasp, or as near as `MAX_LEAN` allows."""
    body, side = pose.body, grasp.side
    shoulder = pose.joint(SHOULDERS[side], grasp.frames)
    if grasp.rotation is None:
        wrist = grasp.palm + PALM_REACH * body.palm[side, 2] * rot.unit(grasp.palm - shoulder)
    else:
        wrist = grasp.palm - rot.rotate(grasp.rotation, body.palm[side])
    line = wrist - shoulder
    line[:, 2] = np.minimum(line[:, 2], MAX_REACH_UP * body.arm_length)
    length = np.minimum(rot.norm(line), body.arm_length + MAX_LEAN * body.hip_height)
    length = np.minimum(length, curves.mix(RELAXED_REACH * body.arm_length, length, grasp.weight))
    frames = np.arange(grasp.frames.start, grasp.frames.stop)
    return HandReach(pose, side, frames, shoulder + rot.unit(line) * length[:, None], grasp.weight**2)


def pose_arm(grasp: Grasp, pose: Pose) -> None:
    """Two-bone IK from the shoulder to a grasp, blended in by its weight. It also sets the fingers."""
    body, side, frames, weight = pose.body, grasp.side, grasp.frames, grasp.weight
    joints = [SHOULDERS[side], ELBOWS[side], WRISTS[side]]
    upper, lower = rot.norm(body.offsets[joints[1:]])
    arm, forearm, hand = pose.upper[frames][:, joints].swapaxes(0, 1)
    shoulder, wrist = pose.joint(joints[0], frames), pose.joint(joints[2], frames)
    at_rest = rot.multiply(rot.inverse(forearm), hand)
    swung = rot.about(rot.Z, (2 * side - 1) * grasp.elbows_out * weight)
    guide = rot.multiply(limbs.guide_of(arm, forearm, upper, lower), swung)
    # To reach overhead the arm goes up by the front: the straight way leads through the shoulder.
    overhead = curves.ramp(rot.unit(grasp.palm - shoulder)[:, 2], *OVERHEAD_SINES)
    chest = pose.upper[frames, Joint.UPPER_CHEST]
    guide = rot.multiply(rot.about(rot.rotate(chest, rot.Y), -np.pi / 2 * overhead * weight), guide)
    detour = OVERHEAD_DETOUR * body.arm_length * (not grasp.direct)
    wrist += rot.rotate(chest, rot.X) * (detour * overhead * weight)[:, None]

    held = hand if grasp.rotation is None else grasp.rotation
    for _ in range(ITERATIONS if grasp.rotation is None else 1):
        hand = held
        line = curves.mix(wrist, grasp.palm - rot.rotate(hand, body.palm[side]), weight) - shoulder
        longest, softness = MAX_EXTENSION * (upper + lower), SOFT_EXTENSION * (upper + lower) * weight
        length = -curves.soft_max(-rot.norm(line), -longest, softness)
        arm, forearm = limbs.reach(rot.unit(line) * length[:, None], upper, lower, guide, limbs.ELBOW)
        held = rot.multiply(forearm, at_rest)
    turn = _part_of(rot.multiply(rot.inverse(held), hand), weight)
    hand, twist = rot.multiply(held, turn), 2 * np.arctan2(turn[:, 3], turn[:, 0])
    forearm = rot.multiply(forearm, rot.about(rot.Z, FOREARM_TWIST * twist))
    # A recorded elbow is no pure hinge, so even at no weight the IK's arm differs from it.
    posed = np.stack([arm, forearm, hand], 1)
    pose.blend(posed, curves.ramp(weight, 0.0, FULL_IK_WEIGHT), frames, slice(joints[0], joints[2] + 1))
    pose.grip[frames, side] = curves.mix(pose.grip[frames, side], grasp.grip, weight)
    pose.release_fingers(side, weight, frames)


def _part_of(turns: Floats, shares: Floats) -> Floats:
    """Shares (n,) of turns (n, 4), all the same way round, even where they come to exceed half a circle."""
    turns = rot.continuous(turns)
    turns = turns * (1 if shares @ turns[:, 0] >= 0 else -1)
    return rot.from_rotvec(
        rot.unit(turns[:, 1:]) * (2 * np.arccos(turns[:, 0].clip(-1, 1)) * shares)[:, None]
    )
