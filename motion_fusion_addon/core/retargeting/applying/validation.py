"""Measure what retargeting may spoil: skin that tears apart, and feet that sink."""

from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...skeleton.edits import cut
from ...skeleton.joints import ANKLES, Joint, joint_label
from ...skeleton.motion import Motion
from ..humanoid import Humanoid
from ..mapping.joint_assignment import LIMBS, is_underfoot
from ..mapping.stumps import at_own_joints
from ..measuring.soles import lowest_skin
from ..reading import motion_of
from .controls import Controls
from .retarget import as_played

# Shares of the body's height.
ALLOWED_MISS, ALLOWED_TEAR, ALLOWED_SINKING = 0.03, 0.015, 0.014
_ENDS = LIMBS[:, [0, 2]].ravel()
_SIDES = ("left", "right")


@dataclass(frozen=True)
class Fault:
    """A playback error: its message, which follows the character's name, and its frame of the motion."""

    what: str
    row: int


def stray_skin(humanoid: Humanoid, controls: Controls) -> str:
    """A bone that stays behind, or on the floor, with a share of the body's skin; empty if none does."""
    body, mechanism = humanoid.armature, controls.mechanism
    if body.skin is None or controls.slaved:
        return ""
    moving = np.zeros(len(mechanism.armature) + 1, bool)
    moving[list(controls.keyed)] = True
    for bone, space in enumerate(mechanism.spaces.tolist()):
        moving[bone] |= moving[space]
    index = body.indices_in(mechanism.armature)
    for bone in np.flatnonzero(body.skinned & ~moving[index]):
        carriers = [index[bone], *mechanism.carriers(index[bone])]
        if not moving[carriers].any() and (controls.root not in carriers or humanoid.shares_skin[bone]):
            return body.names[bone]
    return ""


def sunk_skin(humanoid: Humanoid) -> str:
    """The side on which skin dips below the sole as the foot rolls; empty if neither does."""
    depths = humanoid.sinking * ~humanoid.armature.is_stand_in[humanoid.mapping.bones[ANKLES]]
    return _SIDES[depths.argmax()] if depths.max() > ALLOWED_SINKING * humanoid.body.height else ""


def playback_fault(
    humanoid: Humanoid, controls: Controls, motion: Motion, rows: Ints, poses: Floats
) -> Fault | None:
    """How a rig strays from some frames of a motion, given its body's bones (rows, bones, 4, 4) on them."""
    body, bones, height = humanoid.armature, humanoid.mapping.bones, motion.body.height
    # A fit is shared by rigs of one shape at any size, so its bones' axes may be at another rig's scale.
    real, poses = controls.mechanism.armature, poses.copy()
    poses[..., :3, :3] *= rot.norm(body.rest[0, :3, 0]) / rot.norm(real.rest[body.indices_in(real)[0], :3, 0])
    solved, own = cut(as_played(humanoid, motion), rows), at_own_joints(body, np.arange(len(body)), poses)
    points, expected = own[..., :3, 3][:, bones], solved.positions()

    misses = rot.norm(points - expected)[:, _ENDS]
    row, end = np.unravel_index(misses.argmax(), misses.shape)
    if misses.max() > ALLOWED_MISS * height:
        what = f"'s {joint_label(_ENDS[end])} plays {misses.max():.2f} m from where it was solved"
        return Fault(what, int(rows[row]))

    seams, gaps = _gaps(humanoid, own)
    is_stretchy = bool(controls.slaved)  # its deforming bones reach from joint to joint
    if not is_stretchy and gaps.max(initial=0) > ALLOWED_TEAR * height:
        row, seam = np.unravel_index(gaps.argmax(), gaps.shape)
        bone, parent = body.names[seams[seam]], body.names[body.parents[seams[seam]]]
        return Fault(f" tears by {gaps.max():.2f} m between '{parent}' and '{bone}'", int(rows[row]))

    if not (np.linalg.det(own[:, bones, :3, :3]) * np.linalg.det(body.rest[bones, :3, :3]) > 0).all():
        return Fault(" has a bone that plays mirrored, or scaled to nothing", int(rows[0]))
    seen = motion_of(humanoid, poses[:, bones], motion.fps, motion.body)
    depths = lowest_skin(solved, expected) - lowest_skin(
        seen, np.where(bones[:, None] >= 0, points, expected)
    )
    row, side = np.unravel_index(depths.argmax(), depths.shape)
    if depths.max() > ALLOWED_SINKING * height:
        return Fault(f"'s {_SIDES[side]} foot sinks by {depths.max():.2f} m", int(rows[row]))
    return None


def _gaps(humanoid: Humanoid, poses: Floats) -> tuple[Ints, Floats]:
    """The bones that join the body's parts, and (frames, bones): how far each is from its parent."""
    body, bones = humanoid.armature, humanoid.mapping.bones
    top = body.common_ancestor(*bones[bones >= 0])
    flesh = [
        bone
        for bone in np.flatnonzero(body.below[:, top] if top >= 0 else body.parents < 0)
        if bone == top or not is_underfoot(body, bone, bones)
    ]
    is_seam = body.below[:, bones[bones >= 0]].any(1) & (body.below[flesh].any(0)[body.parents])
    if bones[Joint.UPPER_CHEST] < 0:  # the arms and the head turn about a chest that the rig lacks
        is_seam &= humanoid.owners[body.parents] != Joint.PELVIS
    seams = np.flatnonzero(is_seam & (body.parents >= 0))
    parents = body.parents[seams]
    held = poses[:, parents] @ np.linalg.solve(body.rest[parents], body.rest[seams])
    return seams, rot.norm(held[..., :3, 3] - poses[:, seams][..., :3, 3])
