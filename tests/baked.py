"""Measures of what is keyed in the open file, taken as a viewer would: by playing it."""

import hashlib

import bpy
import numpy as np


def curves_of(action):
    if bpy.app.version < (4, 4):
        return list(action.fcurves)
    strips = (strip for layer in action.layers for strip in layer.strips)
    return [curve for strip in strips for bag in strip.channelbags for curve in bag.fcurves]


def keys_of(name):
    """A digest of every key in an object's active action."""
    digest = hashlib.sha1()
    for curve in curves_of(bpy.data.objects[name].animation_data.action):
        keys = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get("co", keys)
        digest.update(f"{curve.data_path}{curve.array_index}".encode() + keys.tobytes())
    return digest.hexdigest()


def path_of(name, *bones, frames=None):
    """(frames, bones, 3): where bones start on some frames, or on each of the scene, in scene units."""
    scene, armature, rows = bpy.context.scene, bpy.data.objects[name], []
    for frame in frames or range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        rows.append([armature.matrix_world @ armature.pose.bones[bone].head for bone in bones])
    return np.array(rows)


def state_of_file():
    """All that a failed or cancelled job must leave as it was."""
    scene = bpy.context.scene
    return (
        {kind: sorted(getattr(bpy.data, kind).keys()) for kind in ("scenes", "objects", "meshes", "actions")},
        {obj.name: keys_of(obj.name) for obj in scene.objects if getattr(obj.animation_data, "action", None)},
        {obj.name: (np.array(obj.matrix_basis).tolist(), obj.select_get()) for obj in scene.objects},
        (scene.name, scene.frame_start, scene.frame_end, scene.frame_current, scene.render.fps),
        (bpy.context.mode, len(scene.motion_fusion.cast), len(scene.motion_fusion.problems)),
    )
