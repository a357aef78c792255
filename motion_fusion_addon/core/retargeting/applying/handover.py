"""Ease a rig from the user's last pose into retargeted motion, by inertialisation.

The 22 joints do not express all of a pose: fingers, extra spine and twist bones, locations, scales, and
how a control rig shares a bend among its controls. On the last acted frame, each bone's offset from the
retargeted pose is measured in its own axes. It is added to the frames that follow, and fades out.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.curves import frames_in, ramp
from ...skeleton.edits import cut
from ...skeleton.motion import Motion
from ..humanoid import Humanoid
from .controls import Controls, Mechanism
from .retarget import BonePose, RigidMove, at_rest, retarget

EASE_SECONDS = 0.5
NO_OFFSET = 1e-5
"""In radians, rig sizes and scale factors: a smaller offset is the rounding of Blender's channels."""


@dataclass(frozen=True, eq=False)
class ActedPose:
    """The user's pose on the last frame of their own animation.

    Attributes:
        joints: One frame: what the 22 joints express of it.
        channels: One row for each bone of the mechanism.
        animated: The bones that their animation drives.
    """

    joints: Motion
    channels: Mapping[int, BonePose]
    animated: Collection[int]


def eased_frames(fps: float) -> int:
    """How many frames after the last acted one the offsets take to reach zero."""
    return frames_in(EASE_SECONDS, fps)


def retarget_after(
    acted: ActedPose,
    humanoid: Humanoid,
    controls: Controls,
    motion: Motion,
    placement: RigidMove,
    scale: float,
) -> dict[int, BonePose]:
    """As `retarget`, for a motion that starts on the frame after `acted`."""
    mechanism, motion = controls.mechanism, _led_by(acted.joints, motion)
    weight = ramp(np.arange(len(motion)), eased_frames(motion.fps), 0)
    plain = retarget(humanoid, controls, motion, placement, scale)
    # The root and its like may be far from ours. What they carry is keyed against them, so no foot moves.
    carriers = {
        bone: _rest_move(
            mechanism, bone, *_offset(mechanism, bone, plain[bone], acted.channels[bone], weight)
        )
        for bone in {controls.root, *controls.held} - {-1, *controls.keyed}
    }
    poses = {bone: at_rest(controls, bone) for bone in controls.adjusters if bone in acted.animated}
    poses |= retarget(humanoid, controls, motion, placement, scale, carriers)
    return {bone: _eased(mechanism, bone, pose, acted.channels[bone], weight) for bone, pose in poses.items()}


def _led_by(first: Motion, motion: Motion) -> Motion:
    """A motion with one more pose before it, whose hands are as on the next frame."""
    rows = np.arange(-1, len(motion)).clip(0)
    rotations = rot.continuous(np.concatenate([first.rotations, motion.rotations]))
    return replace(cut(motion, rows), root=np.concatenate([first.root, motion.root]), rotations=rotations)


def _offset(
    mechanism: Mechanism, bone: int, ours: BonePose, theirs: BonePose, weight: Floats
) -> tuple[Floats, Floats]:
    """The turn (frames, 4) and the shift (frames, 3) from our first pose to theirs, each by its weight.

    Both are in the posed bone's own axes, and the shift is in the mechanism's unit.
    """
    back = rot.inverse(ours.rotation[0])
    turn = rot.to_rotvec(rot.multiply(back, theirs.rotation[0]))
    shift = rot.rotate(back, _to_own_axes(mechanism, bone) @ (theirs.location[0] - ours.location[0]))
    shift *= not mechanism.connected[bone]
    turn, shift = (np.outer(weight, each * (rot.norm(each) > NO_OFFSET)) for each in (turn, shift))
    return rot.from_rotvec(turn), shift


def _rest_move(mechanism: Mechanism, bone: int, turn: Floats, shift: Floats) -> RigidMove:
    """An offset in a bone's own axes as a move of its rest pose, in the armature's space."""
    head = mechanism.armature.heads[bone]
    moved = head + shift @ mechanism.bone_axes[bone].T
    return RigidMove.taking(head, moved, turn @ mechanism.quaternion_axes[bone].T)


def _eased(mechanism: Mechanism, bone: int, ours: BonePose, theirs: BonePose, weight: Floats) -> BonePose:
    """Our channels with the fading offset to theirs, and without the first frame, which they still play."""
    turn, shift = _offset(mechanism, bone, ours, theirs, weight)
    location = (
        ours.location + rot.rotate(ours.rotation, shift) @ np.linalg.inv(_to_own_axes(mechanism, bone)).T
    )
    stretch = theirs.scale[0] - ours.scale[0]
    scale = ours.scale + np.outer(weight, stretch * (np.abs(stretch) > NO_OFFSET))
    channels = (rot.multiply(ours.rotation, turn), location, scale)
    return BonePose(*(values[1:] if np.ptp(values, axis=0).any() else values[:1] for values in channels))


def _to_own_axes(mechanism: Mechanism, bone: int) -> Floats:
    """(3, 3), from a bone's location channel to a shift along its own axes at rest."""
    return mechanism.bone_axes[bone].T @ mechanism.axes_of_location(bone)
