"""A mannequin's bones and skin in the rest pose: an A pose that faces -Y, for a height of 1.

Where a build is asked for, None is the released mannequin's.
"""

import math
from functools import cache

import bpy
import numpy as np

from ...core.caches import memoised
from ...core.math import rotations as rot
from ...core.math.arrays import Floats
from ...core.skeleton.mannequin.bones import BONES, DIGITS, INDEX, STATURE, Bone
from ...core.skeleton.mannequin.builds import bones_of
from ...core.skeleton.mannequin.figure import mannequin_skin
from ...core.skeleton.mannequin.loft import LoftedSkin
from ..scene.changes import editing

ROOT = "root"
ARM_SPREAD = math.radians(45)


@cache
def _rest_pose(build: str | None) -> tuple[Floats, Floats]:
    """Each bone's turn (bones, 4) and shift (bones, 3) from the reference pose to the A pose."""
    turns, shifts = np.tile(rot.IDENTITY, (len(BONES), 1)), np.zeros((len(BONES), 3))
    for index, bone in enumerate(_bones(build)):
        if bone.name.startswith("upper_arm"):
            turns[index] = rot.about(rot.X, math.copysign(ARM_SPREAD, bone.head[1]))
            shifts[index] = bone.head - rot.rotate(turns[index], bone.head)
        elif bone.parent:
            turns[index], shifts[index] = turns[INDEX[bone.parent]], shifts[INDEX[bone.parent]]
    face_front = rot.about(rot.Z, -math.pi / 2)
    return rot.multiply(face_front, turns), rot.rotate(face_front, shifts)


def rest_points() -> Floats:
    """(points, 3), the skin of the released mannequin."""
    skin, (turns, shifts) = mannequin_skin(), _rest_pose(None)
    return np.einsum("pb,pbi->pi", skin.weights, rot.rotate(turns, skin.points[:, None]) + shifts) / STATURE


@cache
def rest_bones(build: str | None = None) -> dict[str, Floats]:
    """Each bone's head, tail and the direction of its Z axis (3, 3)."""
    turns, shifts = _rest_pose(build)
    rows = rot.rotate(turns[:, None], np.array([(bone.head, bone.tail, bone.bend) for bone in _bones(build)]))
    rows[:, :2] = (rows[:, :2] + shifts[:, None]) / STATURE
    return {ROOT: np.array([(0, 0, 0), (0, 0.2, 0), rot.Z]), **dict(zip(INDEX, rows, strict=True))}


@memoised(4)
def posed_points(skin: LoftedSkin, build: str) -> Floats:
    """(points, 3), the skin of a person of some build."""
    moves = (skin.weights @ _rest_moves(build)).reshape(-1, 4, 3)
    return np.einsum("pi,pij->pj", skin.points, moves[:, :3]) + moves[:, 3]


def build_bones(label: str, build: str | None = None) -> bpy.types.Armature:
    """New armature data, named `label`."""
    data = bpy.data.armatures.new(label)
    data.display_type = "STICK"
    with editing(data):
        for name, (head, tail, roll) in rest_bones(build).items():
            made = data.edit_bones.new(name)
            made.head, made.tail, made.use_deform = head, tail, name != ROOT
            made.align_roll(roll.tolist())
            if name != ROOT:
                made.parent = data.edit_bones[BONES[INDEX[name]].parent or ROOT]
    body, fingers = data.collections.new("Body"), data.collections.new("Fingers")
    for bone in data.bones:
        (fingers if bone.name.split(".")[0] in DIGITS else body).assign(bone)
    fingers.is_visible = False  # From any distance, their sticks would black out the hands.
    return data


def _bones(build: str | None) -> tuple[Bone, ...]:
    return bones_of(build) if build else BONES


@cache
def _rest_moves(build: str) -> Floats:
    """(bones, 12), where each bone takes the three axes, and the origin."""
    turns, shifts = _rest_pose(build)
    return np.hstack([rot.rotate(turns[:, None], np.eye(3)).reshape(-1, 9), shifts]) / STATURE
