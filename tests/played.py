"""Measures of played and hand-keyed motion, taken from baked mannequins."""

import bpy
import numpy as np
from baked import path_of

from motion_fusion_addon import api

SOLE = ("foot.L", "toe.L", "foot.R", "toe.R")


def tasks_in(result, name):
    return result.report["characters"][name]["tasks"]


def sets_off(name, after=1):
    """The last frame on which a character still stands where it stood on the frame `after`."""
    hips = path_of(name, "hips", frames=range(after, bpy.context.scene.frame_end + 1))[:, 0, :2]
    steps = np.linalg.norm(np.diff(hips, axis=0), axis=1) * 30
    walking = int(np.argmax(steps > 0.5))
    return after + int(np.flatnonzero(steps[: walking + 1] < 0.06).max(initial=0))


def in_pelvis(name, bones, frames, of="hips"):
    """(frames, bones, 3): where bones start, in the axes of the pelvis or of another bone."""
    armature, rows = bpy.data.objects[name], []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        back = armature.pose.bones[of].matrix.inverted()
        rows.append([back @ armature.pose.bones[bone].head for bone in bones])
    return np.array(rows)


def put_on_double(clip, height=None):
    """A second mannequin, outside the cast and far from it, with a clip put on it."""
    double = api.add_character("Double", start=(0, 25, 0), height=height)
    armature = double.armature
    api.remove_character(double)
    api.apply_clip(clip, armature)


def furthest_slide(name, frames, sole=SOLE):
    """The most metres that a sole slides in one contact. A rolling one counts by its pivot."""
    armature, worst = bpy.data.objects[name], 0.0
    bones = [armature.data.bones[each] for each in sole]
    under = [(bone, (point.x, point.y, 0)) for bone in bones for point in (bone.head_local, bone.tail_local)]
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        moves = (
            armature.matrix_world @ armature.pose.bones[b.name].matrix @ b.matrix_local.inverted()
            for b, _ in under
        )
        rows.append(
            [(np.array(move) @ (*point, 1))[:3] for move, (_, point) in zip(moves, under, strict=True)]
        )
    for foot in np.array(rows).reshape(len(rows), 2, 4, 3).swapaxes(0, 1):
        down = foot[..., 2] < 0.008
        steps = np.linalg.norm(np.diff(foot[..., :2], axis=0), axis=-1)
        slid = 0.0
        for step in np.where(down[1:] & down[:-1], steps, np.inf).min(1):
            slid = slid + step if np.isfinite(step) else 0.0
            worst = max(worst, slid)
    return worst


def sharpest_jolt(name, frames, bones=("hips", "head", "hand.L", "hand.R", "foot.L", "foot.R")):
    """The largest change in any bone's movement from one frame to the next, in metres."""
    return np.linalg.norm(np.diff(path_of(name, *bones, frames=frames), 2, axis=0), axis=-1).max()
