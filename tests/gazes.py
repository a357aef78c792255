"""Where a baked head or eye points, in degrees."""

import bpy
import numpy as np
from mathutils import Vector

from motion_fusion_addon.core.math import rotations as rot


def sight_lines(name, *bones, ahead=(0, -1, 0)):
    """(frames, bones, 3) each: where bones start, and where each now points that rests facing `ahead`."""
    scene, obj, rows = bpy.context.scene, bpy.data.objects[name], []
    for skin in obj.children:
        skin.hide_viewport = True  # Deforming it would take most of the time.
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        posed = [(obj.matrix_world @ obj.pose.bones[bone].matrix, obj.data.bones[bone]) for bone in bones]
        turns = [(pose @ rest.matrix_local.inverted()).to_3x3() for pose, rest in posed]
        rows.append([[pose.translation for pose, _ in posed], [turn @ Vector(ahead) for turn in turns]])
    for skin in obj.children:
        skin.hide_viewport = False
    places, ways = np.array(rows).swapaxes(0, 1)
    return places, rot.unit(ways)


def between(a, b):
    """The degrees between directions (..., 3)."""
    return np.degrees(np.arccos(rot.dot(rot.unit(a), rot.unit(b)).clip(-1, 1)))


def head_of(name):
    """(frames, 3) each: a mannequin's eyes, and the way that its head points."""
    places, ways = sight_lines(name, "head")
    return places[:, 0] + 0.07 * rot.Z, ways[:, 0]


def miss(head, target):
    """(frames,), the degrees by which what `head_of` gave misses a point, or a path."""
    return between(head[1], np.subtract(target, head[0]))
