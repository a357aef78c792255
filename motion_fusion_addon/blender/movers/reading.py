"""Moving objects as upright cylinders, followed through the scene's frames."""

import math
import time
from collections.abc import Collection
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.math.arrays import Floats
from ...core.math.curves import frames_in, sample
from ...core.model.limits import MAX_FRAMES
from ...core.model.shot import Mover
from ...core.progress import Job, Progress
from ...core.scheduling.avoidance.sphere_cover import Cover, columns_of, cover_of
from ..scene.scenes import in_context
from ..scene.units import frame_rate, metres_per_unit
from ..settings import marked
from .finding import ENDLESS, Moving, find_moving, needs_its_scene
from .playing import PosedMesh, shapes_in, stage_for

SAMPLE_SECONDS = 0.1
ENDLESS_SECONDS = 60.0
"""How long an animation without an end is followed for, if the scene's range is shorter."""
LARGEST_PART = 3.5
"""m. What can't be covered with smaller balls is scenery, such as water or a sky, and no obstacle."""
BONE_RADIUS = 0.1
"""m round the bones of a locked character that has no skin."""
_UPRIGHT = 0.02
"""m by which the vertices of something that stays upright may rise or sink among themselves."""
_STEP_SECONDS = 0.25
"""Of work between two reports of progress."""


@dataclass(eq=False)
class _Followed:
    """One object's covers, each with its centres (parts, 3) on every frame that is sampled, in metres.

    Attributes:
        heights: (vertices,), on the first frame. Columns are dropped once these change among themselves.
    """

    centres: dict[Cover, list[Floats]]
    heights: Floats

    def add(self, shape: PosedMesh | None, unit: float) -> None:
        """A mesh that is hidden or rebuilt on the way can't be followed, and stays where it last was."""
        vertices = shape.vertices * unit if shape and len(shape.vertices) == len(self.heights) else None
        if vertices is not None and np.ptp(vertices[:, 2] - self.heights) > _UPRIGHT:
            self.centres = {cover: own for cover, own in self.centres.items() if not cover.span}
        for cover, own in self.centres.items():
            own.append(own[-1] if vertices is None else cover.centres(vertices))

    def mover(self, name: str, samples: Floats) -> Mover:
        """By the closest cover that has held, at some fractional samples (frames,)."""
        cover = min(self.centres, key=lambda each: each.radii.max())
        return cover.mover(name, sample(np.array(self.centres[cover]), samples))


def following(scene: bpy.types.Scene, driven: Collection[bpy.types.Object]) -> Job[tuple[Mover, ...]]:
    """What the `driven` armatures have to avoid. Between steps the scene is as it was."""
    ends = _solid(scene, find_moving(scene, driven))
    if not ends:
        return ()
    frames, whole, unit = _frames(scene, ends), any(map(needs_its_scene, ends)), metres_per_unit(scene)
    followed: dict[bpy.types.Object, _Followed] = {}
    done = 0
    while done < len(frames):
        yield Progress("Following what moves", done / len(frames))
        # A simulation has to be played in one go.
        until = math.inf if whole else time.perf_counter() + _STEP_SECONDS
        with stage_for(scene, ends, whole) as stage:
            for frame in frames[done:]:
                stage.frame_set(frame)
                shapes = shapes_in(stage, ends, with_triangles=not done)
                followed = followed if done else _covered(shapes, unit)
                for obj, each in followed.items():
                    each.add(shapes.get(obj), unit)
                done += 1
                if time.perf_counter() > until:
                    break
    every_frame = np.arange(frames[-1] - frames[0] + 1) / frames.step
    return tuple(
        each.mover(_name_of(obj), every_frame)
        for obj, each in sorted(followed.items(), key=lambda item: item[0].name)
    )


def _solid(scene: bpy.types.Scene, moving: Moving) -> dict[bpy.types.Object, float]:
    """The obstacles that show in the scene, each with the frame of its last movement."""
    ignored = marked(scene, "IGNORE")
    shown = {obj for obj in moving.obstacles if not obj.hide_render and obj not in ignored}
    shown = {obj for obj in shown if obj.type != "ARMATURE" or obj in moving.skinless}
    if not shown:
        return {}
    with in_context(scene):
        return {obj: moving.obstacles[obj] for obj in shapes_in(scene, shown, with_triangles=False)}


def _frames(scene: bpy.types.Scene, ends: dict[bpy.types.Object, float]) -> range:
    """The frames to sample. A simulation has to be played through every one."""
    fps, first, last = frame_rate(scene), scene.frame_start, max(ends.values())
    if last == ENDLESS:
        last = max(scene.frame_end, first + ENDLESS_SECONDS * fps, *(e for e in ends.values() if e < ENDLESS))
    step = 1 if any(obj.rigid_body for obj in ends) else frames_in(SAMPLE_SECONDS, fps)
    return range(first, math.ceil(min(max(last, first), first + MAX_FRAMES)) + step, step)


def _covered(shapes: dict[bpy.types.Object, PosedMesh], unit: float) -> dict[bpy.types.Object, _Followed]:
    followed = {}
    for obj, shape in shapes.items():
        vertices, is_rig = shape.vertices * unit, obj.type == "ARMATURE"
        cover = cover_of(vertices, shape.triangles, BONE_RADIUS * is_rig)
        if cover.radii.max() <= LARGEST_PART:
            columns = None if obj.find_armature() or is_rig else columns_of(vertices, shape.triangles)
            followed[obj] = _Followed({each: [] for each in (cover, columns) if each}, vertices[:, 2])
    return followed


def _name_of(obj: bpy.types.Object) -> str:
    """A character's meshes go by its armature's name."""
    return (obj.find_armature() or obj).name
