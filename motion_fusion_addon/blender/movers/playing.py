"""Play some objects through a scene's frames, and read their shapes."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.math.arrays import Floats, Ints
from ..scene.meshes import transformed, triangles_of, vertices_of
from ..scene.scenes import layer_of, playhead_kept


@dataclass(frozen=True, eq=False)
class PosedMesh:
    """The world's vertices (n, 3) in scene units, and triangles (m, 3). A bone is a flat triangle."""

    vertices: Floats
    triangles: Ints


@contextmanager
def stage_for(
    scene: bpy.types.Scene, objects: Collection[bpy.types.Object], whole: bool
) -> Iterator[bpy.types.Scene]:
    """A scene whose frame may be changed: one of these objects alone, or if `whole` the user's own.

    Playing the user's scene deforms the whole cast on every frame, and drops any pose that is not keyed yet.
    """
    if whole:
        with playhead_kept(scene):
            yield scene
        return
    stage = bpy.data.scenes.new(".Motion Fusion movers")
    try:
        for setting in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
            setattr(stage.render, setting, getattr(scene.render, setting))
        stage.render.use_simplify, stage.render.simplify_subdivision = True, 0
        for obj in objects:
            stage.collection.objects.link(obj)
        yield stage
    finally:
        bpy.data.scenes.remove(stage)


def shapes_in(
    scene: bpy.types.Scene, objects: Collection[bpy.types.Object], with_triangles: bool = True
) -> dict[bpy.types.Object, PosedMesh]:
    """Of each object that shows anything on the current frame, instances included."""
    layer = layer_of(scene)
    parts: dict[bpy.types.Object, list[PosedMesh]] = {}
    for instance in layer.depsgraph.object_instances:
        obj = instance.object
        owner = (instance.parent if instance.is_instance else obj).original
        if owner in objects and (shape := _shape_of(obj, obj.original in objects, with_triangles)):
            matrix, before = np.array(instance.matrix_world), parts.setdefault(owner, [])
            offset = sum(len(each.vertices) for each in before)
            before.append(PosedMesh(transformed(shape.vertices, matrix), shape.triangles + offset))
    return {
        owner: PosedMesh(
            np.concatenate([s.vertices for s in each]), np.concatenate([s.triangles for s in each])
        )
        for owner, each in parts.items()
    }


def _shape_of(obj: bpy.types.Object, bones_count: bool, with_triangles: bool) -> PosedMesh | None:
    if obj.type == "ARMATURE" and bones_count:
        ends = [(bone.head, bone.tail) for bone in obj.pose.bones if bone.bone.use_deform]
        bones = 2 * np.arange(len(ends))[:, None] + np.array([0, 1, 1])
        return PosedMesh(np.reshape(ends, (-1, 3)), bones) if ends else None
    if obj.type != "MESH" or not len(obj.data.polygons):
        return None
    return PosedMesh(
        vertices_of(obj.data), triangles_of(obj.data) if with_triangles else np.empty((0, 3), int)
    )
