"""Moving objects as upright cylinders, followed through the scene's frames."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.collaboration.cover import Cover, cover_of
from ...core.limits import MAX_FRAMES
from ...core.motion.curves import sample
from ...core.shot import Mover
from ..sets import mesh_arrays
from ..settings import marked
from ..units import frame_rate, metres_per_unit
from .finding import ENDLESS, find_moving

SAMPLE_SECONDS = 0.1
ENDLESS_SECONDS = 60.0
"""How long an animation without an end is followed for, if the scene's range is shorter."""
LARGEST_PART = 3.5
"""m. What can't be covered with smaller balls is scenery, such as water or a sky, and no obstacle."""


@dataclass(frozen=True, eq=False)
class _Followed:
    """One object's cover, and its centres (parts, 3) on each frame that is sampled, in scene units."""

    cover: Cover
    vertices: int
    centres: list[Floats]


def read_movers(
    scene: bpy.types.Scene, driven: Collection[bpy.types.Object]
) -> tuple[tuple[Mover, ...], set[bpy.types.Object]]:
    """What the `driven` armatures have to avoid, and the objects to leave out of the set."""
    moving = find_moving(scene, driven)
    ignored = marked(scene, "IGNORE")
    solid = {obj for obj in moving.obstacles if not obj.hide_render and obj not in ignored}
    solid = set(_meshes(solid)) if solid else solid
    movers = (
        _follow(scene, solid, _frames(scene, {obj: moving.obstacles[obj] for obj in solid})) if solid else ()
    )
    return movers, {*moving.obstacles, *moving.worn}


def _frames(scene: bpy.types.Scene, ends: dict[bpy.types.Object, float]) -> range:
    """The frames to sample. A simulation has to be played through every one."""
    fps, first, last = frame_rate(scene), scene.frame_start, max(ends.values())
    if last == ENDLESS:
        last = max(scene.frame_end, first + ENDLESS_SECONDS * fps, *(e for e in ends.values() if e < ENDLESS))
    step = 1 if any(obj.rigid_body for obj in ends) else max(round(SAMPLE_SECONDS * fps), 1)
    return range(first, math.ceil(min(max(last, first), first + MAX_FRAMES)) + step, step)


def _follow(scene: bpy.types.Scene, objects: set[bpy.types.Object], frames: range) -> tuple[Mover, ...]:
    now, unit = (scene.frame_current, scene.frame_subframe), metres_per_unit(scene)
    followed: dict[bpy.types.Object, _Followed] = {}
    try:
        for frame in frames:
            scene.frame_set(frame)
            meshes = _meshes(objects)
            if frame == frames[0]:
                followed = {
                    obj: _Followed(cover_of(vertices * unit, triangles), len(vertices), [])
                    for obj, (vertices, triangles) in meshes.items()
                }
            for obj, each in followed.items():
                # A mesh that is hidden or rebuilt on the way can't be followed, and stays where it last was.
                same = obj in meshes and len(meshes[obj][0]) == each.vertices
                each.centres.append(each.cover.centres(meshes[obj][0] * unit) if same else each.centres[-1])
    finally:
        scene.frame_set(now[0], subframe=now[1])
    every_frame = np.arange(frames[-1] - frames[0] + 1) / frames.step
    return tuple(
        each.cover.mover(_name_of(obj), sample(np.array(each.centres), every_frame))
        for obj, each in sorted(followed.items(), key=lambda item: item[0].name)
        if each.cover.radii.max() <= LARGEST_PART
    )


def _meshes(objects: set[bpy.types.Object]) -> dict[bpy.types.Object, tuple[Floats, np.ndarray]]:
    """The world's vertices (n, 3) and triangles (m, 3) of each object that shows any, instances included."""
    parts: dict[bpy.types.Object, list[tuple[Floats, np.ndarray]]] = {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (instance.parent if instance.is_instance else instance.object).original
        if owner in objects and instance.object.type == "MESH" and len(instance.object.data.polygons):
            vertices, triangles = mesh_arrays(instance.object.data)
            matrix, before = np.array(instance.matrix_world), parts.setdefault(owner, [])
            offset = sum(len(each) for each, _ in before)
            before.append((vertices @ matrix[:3, :3].T + matrix[:3, 3], triangles + offset))
    return {
        owner: (np.concatenate([v for v, _ in each]), np.concatenate([t for _, t in each]))
        for owner, each in parts.items()
    }


def _name_of(obj: bpy.types.Object) -> str:
    """A character's meshes go by its armature's name."""
    return (obj.find_armature() or obj).name
