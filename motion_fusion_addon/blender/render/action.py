"""Where a scene's characters are over time, for cameras to frame."""

from collections import defaultdict
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.errors import MotionFusionError
from ...core.math.arrays import Floats, Ints

VISIBLE_TYPES = {"MESH", "CURVE", "SURFACE", "META", "FONT"}
CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T.astype(bool)


@dataclass(frozen=True, eq=False)
class Action:
    """Each subject's bounding box at some frames: `low` and `high` are (frames, subjects, 3)."""

    names: list[str]
    frames: Ints
    low: Floats
    high: Floats

    @property
    def centres(self) -> Floats:
        """(frames, subjects, 3)."""
        return (self.low + self.high) / 2

    @property
    def corners(self) -> Floats:
        """(frames, subjects, 8, 3)."""
        return np.where(CORNERS, self.high[:, :, None], self.low[:, :, None])

    @property
    def stature(self) -> float:
        """The size of the largest subject, in scene units."""
        return max(float((self.high - self.low).max()), 1e-3)


def subjects_of(scene: bpy.types.Scene) -> dict[str, list[bpy.types.Object]]:
    """The meshes of each animated armature; failing that, of each armature; failing that, everything."""
    shown = [obj for obj in scene.objects if obj.type in VISIBLE_TYPES and not obj.hide_render]
    if not shown and not any(obj.instance_collection for obj in scene.objects):
        raise MotionFusionError(f"Scene '{scene.name}' has nothing to render: it holds no visible mesh.")
    skins = defaultdict(list)
    for obj in shown:
        rig = obj.find_armature() or obj.parent
        if rig and rig.type == "ARMATURE":
            skins[rig].append(obj)
    rigs = [rig for rig in skins if rig.animation_data] or list(skins)
    return {rig.name: skins[rig] for rig in rigs} or {scene.name: shown or list(scene.objects)}


def watch_action(scene: bpy.types.Scene, frames: Ints) -> Action:
    """Play a scene at some frames, and note where its subjects are."""
    subjects = subjects_of(scene)
    boxes = []
    for frame in frames.tolist():
        scene.frame_set(frame)
        graph = scene.view_layers[0].depsgraph
        boxes.append([_bounds([obj.evaluated_get(graph) for obj in parts]) for parts in subjects.values()])
    low, high = np.moveaxis(np.array(boxes), 2, 0)
    return Action(list(subjects), frames, low, high)


def _bounds(objects: list[bpy.types.Object]) -> tuple[Floats, Floats]:
    boxes = np.array([obj.bound_box for obj in objects])
    matrices = np.array([obj.matrix_world for obj in objects])
    points = np.einsum("oij,ocj->oci", matrices[:, :3, :3], boxes) + matrices[:, None, :3, 3]
    return points.min(axis=(0, 1)), points.max(axis=(0, 1))
