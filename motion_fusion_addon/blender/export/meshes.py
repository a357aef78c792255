"""New meshes for an export: with the modifiers applied, and the shape keys still there."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ...core.math.arrays import Floats
from ..rigs.keying.actions import assign, fcurves_of, slot_of
from ..rigs.structure.skin import is_modified, shape_keys_of
from ..scene.meshes import vertices_of

SLIGHT = 0.002
"""A value of a shape key too small to change what a Mirror or a Weld modifier merges."""


def exported_mesh(obj: bpy.types.Object) -> bpy.types.Mesh:
    """A new mesh of an object's surface, as the context's scene evaluates it now, with its materials."""
    keys = shape_keys_of(obj)
    if not is_modified(obj):
        mesh = obj.data.copy()
    elif obj.type == "MESH" and len(keys) > 1 and obj.data.shape_keys.use_relative:
        mesh = _with_shape_keys(obj)
    else:
        mesh = _applied(obj)
    for index, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
        mesh.materials[index] = slot.material
    if mesh.shape_keys:
        _copy_animation(obj.data.shape_keys, mesh.shape_keys)
    return mesh


def _applied(obj: bpy.types.Object) -> bpy.types.Mesh:
    graph = bpy.context.evaluated_depsgraph_get()
    return bpy.data.meshes.new_from_object(
        obj.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
    )


def _with_shape_keys(obj: bpy.types.Object) -> bpy.types.Mesh:
    """Blender applies no modifier to shape keys, so each is evaluated alone, on a copy of the object."""
    with _unkeyed_copy(obj) as copy:
        mesh = _applied(copy)
        basis, holder = vertices_of(mesh), bpy.data.objects.new(obj.name, mesh)
        for at, (own, trial) in enumerate(zip(shape_keys_of(obj), shape_keys_of(copy), strict=True)):
            key = holder.shape_key_add(name=own.name, from_mix=False)
            if at:
                key.data.foreach_set("co", (basis + _offsets(copy, trial, basis)).astype(np.float32).ravel())
                key.slider_min = -10.0  # Each end of the range is kept clear of the other.
                key.slider_max, key.slider_min = own.slider_max, own.slider_min
                key.value = 0.0 if own.mute else own.value
        bpy.data.objects.remove(holder)
    return mesh


def _offsets(obj: bpy.types.Object, key: bpy.types.ShapeKey, basis: Floats) -> Floats:
    """(vertices, 3), how far a shape key at 1 moves each vertex of the modified mesh."""
    from scipy.spatial import KDTree

    for value in (1.0, SLIGHT):
        key.value = value
        shaped = vertices_of(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data)
        key.value = 0.0
        if shaped.shape == basis.shape:
            return (shaped - basis) / value
    # The modifiers rebuild the mesh for every shape: each vertex moves as the nearest original one does.
    start, end = (np.array([point.co for point in each.data]) for each in (key.relative_key, key))
    return (end - start)[KDTree(start).query(basis)[1]]


@contextmanager
def _unkeyed_copy(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """A copy in the context's scene whose shape keys are all at 0, and free to be set."""
    copy = obj.copy()
    mesh = copy.data = obj.data.copy()
    try:
        mesh.shape_keys.animation_data_clear()
        copy.show_only_shape_key = copy.hide_viewport = False
        for key in mesh.shape_keys.key_blocks:
            key.slider_min, key.slider_max, key.mute, key.value = -10.0, 10.0, False, 0.0
        bpy.context.scene.collection.objects.link(copy)
        yield copy
    finally:
        bpy.data.objects.remove(copy)
        bpy.data.meshes.remove(mesh)


def _copy_animation(source: bpy.types.Key, target: bpy.types.Key) -> None:
    """Copy the active action of some shape keys, moved in time so that the scene starts at frame 0."""
    target.animation_data_clear()
    data = source.animation_data
    if data and data.action:
        action, slot = data.action.copy(), slot_of(data)
        for point in (point for curve in fcurves_of(action) for point in curve.keyframe_points):
            for place in (point.co, point.handle_left, point.handle_right):
                place.x -= bpy.context.scene.frame_start
        assign(target.animation_data_create(), action, slot and action.slots[slot.identifier])
