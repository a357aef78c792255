"""Hand signs, keyed as an animator would, and measures of baked hands. Digits count from the thumb."""

import bpy
import numpy as np
from mathutils import Quaternion, Vector

from motion_fusion_addon.core.math import rotations as rot

DIGITS = ("thumb", "f_index", "f_middle", "f_ring", "f_pinky")
SIGNS = {
    "point": (40, 0, 80, 80, 80),
    "fist": (40, 80, 80, 80, 80),
    "thumb up": (0, 80, 80, 80, 80),
    "spread": (0, 0, 0, 0, 0),
}
"""Degrees at each joint of a digit."""
SPREAD = (0, 20, 5, -10, -25)


def mannequin_bone(digit, joint, side):
    return f"{DIGITS[digit]}.0{joint}.{side}"


def rigify_bone(digit, joint, side):
    return f"DEF-{mannequin_bone(digit, joint, side)}"


def game_bone(digit, joint, side):
    return f"{DIGITS[digit].removeprefix('f_')}_0{joint}_{side.lower()}"


def key_sign(obj, sign, side, frame):
    """On a mannequin, whose fingers curl about their X axes."""
    for digit, bend in enumerate(SIGNS[sign]):
        for joint in (1, 2, 3):
            bone = obj.pose.bones[mannequin_bone(digit, joint, side)]
            splay = SPREAD[digit] * (sign == "spread" and joint == 1)
            forward = bone.bone.matrix_local.to_3x3().inverted() @ Vector((0, 1, 0))
            turn = Quaternion((1, 0, 0), np.radians(bend))
            bone.rotation_quaternion = Quaternion(forward, np.radians(splay)) @ turn
            bone.keyframe_insert("rotation_quaternion", frame=frame)


def segments(obj, named, side, frame):
    """(5, 2, 3): the direction of each digit's first two bones."""
    bpy.context.scene.frame_set(frame)
    heads = [[obj.pose.bones[named(digit, joint, side)].head[:] for joint in (1, 2, 3)] for digit in range(5)]
    return rot.unit(np.diff(heads, axis=1))


def degrees_between(a, b):
    return np.degrees(np.arccos(rot.dot(a, b).clip(-1, 1)))


def bends(obj, named, side, frame):
    """(5,), degrees at each digit's middle joint."""
    return degrees_between(*segments(obj, named, side, frame).swapaxes(0, 1))


def fan(obj, named, side, frame):
    """Degrees between the index and the little finger."""
    return degrees_between(*segments(obj, named, side, frame)[[1, 4], 0])
