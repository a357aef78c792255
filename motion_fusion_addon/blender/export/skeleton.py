"""A character as a game engine wants it: the bones that move its skin, under one root, in metres."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...core.math import rotations as rot
from ...core.math.arrays import Floats, Ints
from ...core.retargeting.applying.retarget import travel
from ...core.retargeting.mapping.anatomy import rejoined
from ...core.retargeting.reading import motion_of
from ..rigs import Rig
from ..rigs.sampling import joint_columns
from ..rigs.structure import rigify
from ..rigs.structure.bones import bone_values
from ..rigs.structure.skin import parts_of

FACING = rot.about(rot.Z, -np.pi / 2)  # the rest pose faces -Y, which the exporters turn to their "front"
ROOT_LENGTH = 0.15  # of the body's height
UNDERFOOT = 0.1  # of the body's height: a root bone this near to where the rig stands becomes the origin


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Bones with rigid rest matrices, the root first, and their poses in the world.

    Attributes:
        rest: (bones, 4, 4), standing on the origin.
        lengths: (bones,).
        poses: (frames, bones, 4, 4), each a turn, an even scale and a place.
        to_rest: (4, 4), from the original armature's space to that of `rest`.
    """

    names: list[str]
    parents: Ints
    rest: Floats
    lengths: Floats
    poses: Floats
    to_rest: Floats


def plain_skeleton(rig: Rig, poses: Floats, fps: float, needed: Collection[str] = ()) -> Skeleton:
    """The deforming bones of a rig, given all its bones' world matrices (frames, bones, 4, 4) in metres.

    `needed` are any other bones that move what it wears.
    """
    armature, root = rig.armature, rig.controls.root
    keep = _deforming(rig, needed)
    if root >= 0:
        keep[root] = False
    parents = rigify.deforming_parents(armature) if rigify.is_generated(rig.obj) else armature.parents
    body = rejoined(armature, keep, parents)
    columns = [armature.names.index(name) for name in body.names]

    standing = _matrix(rot.multiply(FACING, rig.humanoid.alignment[0]), np.zeros(3), rig.scale)
    stance = rig.humanoid.stance
    root_head = armature.heads[root] if root >= 0 else stance
    is_underfoot = rot.norm(root_head - stance) < UNDERFOOT * rig.humanoid.body.height
    standing[:3, 3] = -standing[:3, :3] @ (root_head if is_underfoot else stance)
    resting = standing @ armature.rest
    moves = poses @ np.linalg.inv(resting)
    rest = np.concatenate([np.eye(4)[None], _rigid(resting[columns])])
    rest[0, :3, 3] = standing[:3] @ np.r_[root_head, 1]
    root_moves = moves[:, root] if root >= 0 else _root_moves(rig, poses, fps)
    moved = np.concatenate([root_moves[:, None], moves[:, columns]], axis=1) @ rest
    sizes = np.cbrt(np.abs(np.linalg.det(moved[..., :3, :3])))
    moved = _rigid(moved)
    moved[..., :3, :3] *= sizes[..., None, None]

    to_rest = standing.copy()
    to_rest[:3, :3] = standing[:3, :3] @ rig.shape
    lengths = np.r_[ROOT_LENGTH * rig.body.height, rot.norm(body.ends - body.heads) * rig.scale]
    name = armature.names[root] if root >= 0 else "root" + "_" * ("root" in body.names)
    return Skeleton([name, *body.names], np.r_[-1, body.parents + 1], rest, lengths, moved, to_rest)


def _deforming(rig: Rig, needed: Collection[str]) -> np.ndarray:
    """The deform bones that the body or a mesh uses, and those that they hang from."""
    parts, names = parts_of(rig.obj), rig.armature.names
    carriers = np.isin(names, [*needed, *(part.carrier for part in parts)])
    deform = bone_values(rig.obj.data.bones, "use_deform")[:, 0] > 0
    if rigify.is_generated(rig.obj):
        return deform | carriers
    used = np.isin(names, rig.humanoid.armature.names) | carriers
    joints = np.isin(names, [rig.humanoid.mapping.name_of(joint) for joint in range(len(rig.body.offsets))])
    return (deform & rig.armature.below[:, used].any(1)) | carriers | joints


def _root_moves(rig: Rig, poses: Floats, fps: float) -> Floats:
    """(frames, 4, 4), the travel of a rig that keeps it on the hips."""
    place, heading = travel(motion_of(rig.humanoid, poses[:, joint_columns(rig)], fps, rig.body))
    return _matrix(rot.multiply(heading, rot.inverse(FACING)), place)


def _matrix(turn: Floats, place: Floats, scale: float = 1.0) -> Floats:
    matrix = np.zeros((*place.shape[:-1], 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = scale * rot.to_matrix(turn), place, 1
    return matrix


def _rigid(matrices: Floats) -> Floats:
    """The same places and bone directions, with no scale, shear or mirroring."""
    along = rot.unit(matrices[..., :3, 1])
    across = rot.unit(rot.cross(along, matrices[..., :3, 2]))
    rigid = matrices.copy()
    rigid[..., :3, :3] = np.stack([across, along, rot.cross(across, along)], axis=-1)
    return rigid
