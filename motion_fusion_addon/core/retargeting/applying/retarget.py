"""Turn a canonical motion into the local rotations and locations of a rig's bones.

The motion was solved on the rig's own proportions, so this is only a change of basis. Every bone's
pose is a rigid move of its rest pose, and its channels are that move less its parent's.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.curves import envelope, mix, smooth
from ...skeleton.joints import ANKLES, HIPS, KNEES, PARENTS, WRISTS, Joint, joint_positions
from ...skeleton.motion import Motion
from ..humanoid import Humanoid
from ..measuring.hands import grip_turn
from ..measuring.soles import lowest_skin
from .controls import Controls, Follow
from .eyes import eye_turn

ROOT_SMOOTHING = 0.2  # seconds: the root glides along while the feet step
LIFT_SMOOTHING = 0.03  # seconds
LEVEL = 0.005  # of the body's height: a floor that varies less is flat
NO_SHIFT = 1e-6  # of the body's height: a smaller location is rounding


@dataclass(frozen=True, eq=False)
class RigidMove:
    """A rigid move for each frame, or one for all: a turn (frames, 4), then a shift (frames, 3)."""

    turn: Floats
    shift: Floats

    @classmethod
    def taking(cls, point: Floats, to: Floats, turn: Floats) -> RigidMove:
        """The move with this turn that takes one point to another."""
        return cls(turn, to - rot.rotate(turn, point))

    def of(self, points: Floats) -> Floats:
        """Where points go."""
        return rot.rotate(self.turn, points) + self.shift

    def after(self, first: RigidMove) -> RigidMove:
        """Another move, and then this one."""
        return RigidMove(rot.multiply(self.turn, first.turn), self.of(first.shift))

    def inverse(self) -> RigidMove:
        """The move that undoes this one."""
        back = rot.inverse(self.turn)
        return RigidMove(back, -rot.rotate(back, self.shift))


STILL = RigidMove(rot.IDENTITY[None], np.zeros((1, 3)))


@dataclass(frozen=True, eq=False)
class BonePose:
    """A bone's channels: (frames, 4), (frames, 3) and (frames, 3). A single row holds throughout."""

    rotation: Floats
    location: Floats
    scale: Floats = field(default_factory=lambda: np.ones((1, 3)))


def retarget(
    humanoid: Humanoid,
    controls: Controls,
    motion: Motion,
    placement: RigidMove,
    scale: float,
    offsets: Mapping[int, RigidMove] | None = None,
    skipped: Set[int] = frozenset(),
) -> dict[int, BonePose]:
    """The channels of every bone that needs keys, by its index in the mechanism.

    The armature lies in the motion's world scaled by `scale` and then moved by `placement`. `offsets` are
    further moves of the rest pose, for bones that only carry others; the keys of those others undo them.
    `skipped` bones are left out.
    """
    poser = _Poser(humanoid, controls, motion, placement.inverse(), scale, offsets or {})
    poses = dict.fromkeys(sorted(controls.held), BonePose(STILL.turn, STILL.shift))
    posed = (*controls.keyed, *poser.eyes, controls.root)
    poses |= {bone: poser.channels(bone) for bone in posed if bone >= 0 and bone not in skipped}
    for bone in controls.shares.keys() - skipped:
        of_turn, of_shift = controls.shares[bone]
        rotation = rot.slerp(STILL.turn, poses[bone].rotation, of_turn)
        poses[bone] = BonePose(rotation, of_shift * poses[bone].location)
    if (scales := controls.mechanism.scales) is not None:
        poses = {bone: replace(pose, scale=scales[[bone]]) for bone, pose in poses.items()}
    for bone in controls.sizes.keys() - skipped:
        size = np.interp(poser.bend(controls.keyed[bone].joint), *controls.sizes[bone])
        poses[bone] = replace(poses[bone], scale=np.repeat(size[:, None], 3, axis=1))
    fingers = {bone: control for bone, control in controls.fingers.items() if control not in skipped}
    turns = _finger_turns(humanoid, motion) if fingers else {}
    for bone, control in fingers.items():
        poses[control] = replace(at_rest(controls, control), rotation=poser.in_axes_of(control, turns[bone]))
    if motion.fingers:
        hands = WRISTS[motion.fingers.weight.any((0, 2))]
        adjusters = (bone for bone, joint in controls.adjusters.items() if joint in hands)
        poses = {bone: at_rest(controls, bone) for bone in adjusters} | poses
    return {bone: pose for bone, pose in poses.items() if bone not in skipped}


def at_rest(controls: Controls, bone: int) -> BonePose:
    """The channels of a bone that is not posed, at the scale that it keeps."""
    pose, scales = BonePose(STILL.turn, STILL.shift), controls.mechanism.scales
    return pose if scales is None else replace(pose, scale=scales[[bone]])


def as_played(humanoid: Humanoid, motion: Motion) -> Motion:
    """The motion adjusted for a rig with no foot bones: the feet tilt with the shins, and the body rises."""
    rigid = humanoid.armature.is_stand_in[humanoid.mapping.bones[ANKLES]]
    if not rigid.any():
        return motion
    rotations = motion.rotations.copy()
    rotations[:, ANKLES[rigid]] = rotations[:, ANKLES[rigid] + 1] = rotations[:, KNEES[rigid]]
    stiff = replace(motion, rotations=rotations)
    skin = lowest_skin(stiff, stiff.positions())
    sunk = np.maximum(motion.soles()[..., 2].min((1, 2)) - skin.min(1), 0)
    return replace(
        stiff, root=motion.root + envelope(sunk, LIFT_SMOOTHING * motion.fps, hold=1)[:, None] * rot.Z
    )


def travel(motion: Motion) -> tuple[Floats, Floats]:
    """A root's place (frames, 3) on the floor between the feet, and its turn (frames, 4) from facing +X.

    It goes by the feet and not by the hips, so it is quite still for as long as they are.
    """
    sigma, body = ROOT_SMOOTHING * motion.fps, motion.body
    legs = np.array([HIPS, KNEES, ANKLES])
    ankles = motion.root[:, None] + rot.rotate(motion.rotations[:, PARENTS[legs]], body.offsets[legs]).sum(1)
    feet = motion.rotations[:, ANKLES]
    soles = ankles[:, :, None] + rot.rotate(feet[:, :, None], np.stack([body.heel, body.ball], axis=1))
    floor = -envelope(-soles[..., 2].min((1, 2)), sigma, hold=1)
    if np.ptp(floor) < LEVEL * body.height:
        floor[:] = floor[0]
    heading = smooth(np.unwrap(rot.heading_across(rot.rotate(feet, rot.Y).sum(1))), sigma)
    return np.column_stack([smooth(ankles[..., :2].mean(1), sigma), floor]), rot.about(rot.Z, heading)


def _finger_turns(humanoid: Humanoid, motion: Motion) -> dict[int, Floats]:
    """Each finger bone's turn within its parent's: the grip's, with any recorded fingers blended over it."""
    grips = np.zeros((1, 2)) if motion.grip is None else np.clip(motion.grip, -1, 1)
    turns: dict[int, Floats] = {}
    for side, grip in enumerate(grips.T):
        bones = [bone for bone in humanoid.fingers if (humanoid.owners[bone] == Joint.RIGHT_WRIST) == side]
        if bones:
            distinct, rows = np.unique(grip if np.ptp(grip) else grip[:1], return_inverse=True)
            poses = np.stack([humanoid.fingers[bone] for bone in bones], axis=1)
            hand = grip_turn(poses, distinct).swapaxes(0, 1).take(rows, axis=1)
            turns |= dict(zip(bones, hand, strict=True))
    if fingers := motion.fingers:
        for digit in humanoid.digits:
            if (weight := fingers.weight[:, digit.side, digit.slot]).any():
                recorded = digit.turns_for(fingers.bends[:, digit.side, digit.slot])
                for at, bone in enumerate(digit.bones):
                    turns[bone] = rot.slerp(turns[bone], recorded[:, at], weight)
    return turns


class _Poser:
    """The moves of a rig's bones in its own space, each worked out when it is first needed."""

    def __init__(
        self,
        humanoid: Humanoid,
        controls: Controls,
        motion: Motion,
        to_rig: RigidMove,
        scale: float,
        offsets: Mapping[int, RigidMove],
    ):
        self.humanoid, self.controls, self.motion = humanoid, controls, motion
        self.to_rig, self.scale, self.offsets = to_rig, scale, offsets
        self.mechanism, self.heads = controls.mechanism, controls.mechanism.armature.heads
        played = as_played(humanoid, motion)
        self.rotations = rot.multiply(to_rig.turn, played.rotations)
        self.pelvis, self.turns = (
            to_rig.of(played.root) / scale,
            rot.multiply(self.rotations, humanoid.alignment),
        )
        self.moves = {-1: STILL}
        self.eyes = {} if motion.eyes is None else controls.eyes

    def channels(self, bone: int) -> BonePose:
        """The rotation and location that give a bone its move."""
        space = int(self.mechanism.spaces[bone])
        turn = rot.multiply(rot.inverse(self._inherited_turn(bone, self._turn(space))), self._turn(bone))
        rotation, head = self.in_axes_of(bone, turn), self.heads[bone]
        if self.mechanism.connected[bone] or self._stays_on_parent(bone):
            return BonePose(rotation, STILL.shift)
        parent = self.move(space)
        gap = self.move(bone).of(head) - parent.of(head)
        if np.abs(gap).max() < NO_SHIFT * self.humanoid.body.height:
            return BonePose(rotation, STILL.shift)
        axes = self.mechanism.axes_of_location(bone)
        return BonePose(rotation, rot.rotate(rot.inverse(parent.turn), gap) @ np.linalg.inv(axes).T)

    def _turn(self, bone: int) -> Floats:
        """That of a bone's `move`. Most bones turn just as a joint does, and their places are not needed."""
        follow = self.controls.keyed.get(bone)
        is_special = bone == self.controls.root or bone in self.eyes or bone in self.offsets
        if follow is None or follow.twist or follow.aimed or is_special:
            return self.move(bone).turn
        return self.turns[:, follow.joint]

    @cached_property
    def points(self) -> Floats:
        """(frames, 22, 3), the joints."""
        return joint_positions(self.humanoid.offsets, self.pelvis, self.rotations)

    def _stays_on_parent(self, bone: int) -> bool:
        """Whether a bone lies on its joint, and its parent moves with the joint that this hangs from."""
        keyed, parent = self.controls.keyed, int(self.mechanism.spaces[bone])
        if self.offsets or self.eyes.keys() & {bone, parent} or bone not in keyed or parent not in keyed:
            return False
        joint = keyed[bone].joint
        if keyed[parent] != Follow(int(PARENTS[joint])) or self.controls.root in (bone, parent):
            return False
        return (
            math.dist(self.heads[bone], self.humanoid.joints[joint])
            < NO_SHIFT * self.humanoid.body.height / 2
        )

    def bend(self, upper: int) -> Floats:
        """(frames,), how far the limb that starts at a joint is bent."""
        first, second = rot.unit(np.diff(self.points[:, upper : upper + 3], axis=1)).swapaxes(0, 1)
        return np.arccos(np.clip(rot.dot(first, second), -1, 1))

    def in_axes_of(self, bone: int, turn: Floats) -> Floats:
        """A turn in the armature's space as one about a bone's own axes, which may be mirrored."""
        return (self.mechanism.quaternion_axes[bone].T @ turn.T).T

    def move(self, bone: int) -> RigidMove:
        """A bone's move from its rest pose, whether it is keyed or only carried by others."""
        if bone not in self.moves:
            self.moves[bone] = STILL  # ends a cycle of constraints
            follow = self.controls.keyed.get(bone) or self.controls.slaved.get(bone)
            if bone == self.controls.root:
                self.moves[bone] = self._travel
            elif bone in self.eyes:
                self.moves[bone] = self._looking(self.eyes[bone])
            else:
                self.moves[bone] = self._following(follow) if follow else self._carried(bone)
            if bone in self.offsets:
                self.moves[bone] = self.moves[bone].after(self.offsets[bone])
        return self.moves[bone]

    def _following(self, follow: Follow) -> RigidMove:
        joint, rest = follow.joint, self.humanoid.joints
        turn = self.turns[:, joint]
        if follow.twist:
            hand = rot.multiply(rot.inverse(self.rotations[:, joint]), self.rotations[:, joint + 1])
            twisted = rot.multiply(
                self.rotations[:, joint], rot.about(rot.Z, follow.twist * np.unwrap(rot.yaw_of(hand)))
            )
            turn = rot.multiply(twisted, self.humanoid.alignment[joint])
        elif follow.aimed:
            line = rot.rotate(turn, rest[joint + 2] - rest[joint])
            turn = rot.multiply(rot.between(line, self.points[:, joint + 2] - self.points[:, joint]), turn)
        return RigidMove.taking(
            rest[joint], self.pelvis if joint == Joint.PELVIS else self.points[:, joint], turn
        )

    def _looking(self, eyes: tuple[int, ...]) -> RigidMove:
        pivot, alignment = self.heads[[*eyes]].mean(0), self.humanoid.alignment[Joint.HEAD]
        place = self.scale * rot.rotate(alignment, pivot - self.humanoid.joints[Joint.HEAD])
        turn = rot.multiply(rot.inverse(alignment), rot.multiply(eye_turn(self.motion, place), alignment))
        return self._following(Follow(Joint.HEAD)).after(RigidMove.taking(pivot, pivot, turn))

    def _carried(self, bone: int) -> RigidMove:
        parent, head = self.move(int(self.mechanism.spaces[bone])), self.heads[bone]
        if bone in self.mechanism.copies:
            other, share = self.mechanism.copies[bone]
            copied = self.move(other)
            place = mix(parent.of(head), copied.of(head), share)
            return RigidMove.taking(head, place, rot.slerp(parent.turn, copied.turn, share))
        turn = self._inherited_turn(bone, parent.turn)
        if (target := self.mechanism.tracks.get(bone)) is not None:
            line = self.move(target).of(self.heads[target]) - parent.of(head)
            turn = rot.multiply(rot.between(rot.rotate(turn, self.heads[target] - head), line), turn)
        return parent if turn is parent.turn else RigidMove.taking(head, parent.of(head), turn)

    def _inherited_turn(self, bone: int, parent: Floats) -> Floats:
        if bone not in self.mechanism.hinges:
            return parent
        other, share = self.mechanism.hinges[bone]
        return rot.slerp(parent, self._turn(other), share)

    @cached_property
    def _travel(self) -> RigidMove:
        """The root bone's move along the floor."""
        place, heading = travel(self.motion)
        turn = rot.multiply(self.to_rig.turn, rot.multiply(heading, self.humanoid.alignment[Joint.PELVIS]))
        return RigidMove.taking(self.humanoid.stance, self.to_rig.of(place) / self.scale, turn)
