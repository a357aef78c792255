"""Plain keys for the props and the leaves that a Fuse moves. Nothing is parented or constrained."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np

from ...core.math import rotations as rot
from ...core.model.things import Movement
from ...core.retargeting.applying.channels import rotation_channels
from ..props import clear_prop_keys
from ..rigs.keying.actions import Channel
from ..rigs.keying.replacing import replacing
from ..scene.units import metres_per_unit
from ..sets.doors import lineage
from ..settings import cast_of
from .keyed import MOVED_BY, keyed_things, parent_space, rest_basis
from .reading import check_movable


@contextmanager
def things_keyed(scene: bpy.types.Scene, movements: Sequence[Movement]) -> Iterator[None]:
    """Give each its fused action, unless the block fails. What only an earlier Fuse moved is put back."""
    moved = {scene.objects[each.name]: each for each in movements}
    moved = {
        obj: each for obj, each in moved.items() if not any(above in moved for above in lineage(obj.parent))
    }
    ids = {member.armature.name: member.uid for member in cast_of(scene)}
    for obj in moved:
        check_movable(scene, obj)
    channels = {obj: _channels(scene, obj, each) for obj, each in moved.items()}
    with replacing(moved) as install:
        for obj, each in moved.items():
            install(obj, channels[obj], **{MOVED_BY: [ids[name] for name in each.by] or [0]})
        yield
    for obj in (obj for obj in keyed_things(scene, locked=False) if obj not in moved):
        clear_prop_keys(obj)


def _channels(scene: bpy.types.Scene, obj: bpy.types.Object, movement: Movement) -> list[Channel]:
    space, basis = np.array(parent_space(obj)), np.array(rest_basis(obj))
    moves = np.tile(np.eye(4), (len(movement.shift), 1, 1))
    moves[:, :3, :3], moves[:, :3, 3] = (
        rot.to_matrix(movement.rotation),
        movement.shift / metres_per_unit(scene),
    )
    scale = np.ones(len(moves)) if movement.scale is None else movement.scale
    moves[:, :3, :3] *= scale[:, None, None]
    bases = np.linalg.solve(space, moves @ space @ basis)
    sizes = np.outer(scale, rot.norm(basis[:3, :3].T) * np.sign(obj.scale) * np.sign(obj.delta_scale))
    turned = rot.from_matrix(bases[:, :3, :3] / sizes[:, None])
    delta = (
        obj.delta_rotation_quaternion
        if obj.rotation_mode == "QUATERNION"
        else obj.delta_rotation_euler.to_quaternion()
    )
    turning, turns = rotation_channels(
        rot.continuous(rot.multiply(rot.inverse(np.array(delta)), turned)), obj.rotation_mode
    )
    frames = np.arange(len(moves), dtype=np.float32) + scene.frame_start
    return [
        Channel("", "location", frames, bases[:, :3, 3] - obj.delta_location),
        Channel("", turning, frames, turns),
        *([] if movement.scale is None else [Channel("", "scale", frames, sizes / obj.delta_scale)]),
    ]
