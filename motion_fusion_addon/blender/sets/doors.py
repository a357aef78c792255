"""A scene's doors, each with all the objects that make it up."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.geometry.doors import DoorCandidates, find_doors, names_a_door, names_a_window, names_no_door
from ...core.math.arrays import Floats
from ..scene.meshes import transformed, vertices_of
from ..scene.units import metres_per_unit

SMALL_GROUP = 8
"""Meshes; an empty with no more under it may hold a door that is not named as one."""


@dataclass(frozen=True, eq=False)
class Door:
    """`roots` are the fewest objects that, with their children, are the door. The first gives its name."""

    roots: tuple[bpy.types.Object, ...]


def doors_in(scene: bpy.types.Scene) -> dict[bpy.types.Object, Door]:
    """The door that each part belongs to, and each parent that holds nothing else. Update the scene first."""
    meshes = [obj for obj in scene.objects if obj.type == "MESH" and len(obj.data.vertices)]
    parts = [obj for obj in meshes if not names_no_door(obj.name)]
    if not parts:
        return {}
    meshes_under = Counter(above for obj in meshes for above in lineage(obj))
    doors: dict[bpy.types.Object, Door] = {}
    for found in find_doors(_candidates(scene, parts, meshes_under)):
        parts_under = Counter(above for index in found for above in lineage(parts[index]))
        whole = {obj for obj, count in parts_under.items() if count == meshes_under[obj]}
        roots = ([obj for obj in lineage(parts[index]) if obj in whole][-1:] for index in found)
        door = Door(tuple(dict.fromkeys(root for each in roots for root in each)))
        doors |= dict.fromkeys(whole, door)
    return doors


def lineage(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    """An object, its parent, and so on up."""
    while obj is not None:
        yield obj
        obj = obj.parent


def _candidates(
    scene: bpy.types.Scene, meshes: list[bpy.types.Object], meshes_under: Counter[bpy.types.Object]
) -> DoorCandidates:
    rows = {obj: row for row, obj in enumerate(scene.objects)}
    matrices, boxes = np.empty((len(rows), 4, 4), np.float32), np.empty((len(rows), 8, 3), np.float32)
    scene.objects.foreach_get("matrix_world", matrices.ravel())
    scene.objects.foreach_get("bound_box", boxes.ravel())
    chosen = [rows[obj] for obj in meshes]
    matrices = matrices[chosen].swapaxes(1, 2)[:, :3].astype(float) * metres_per_unit(scene)
    corners = boxes[chosen] @ matrices[..., :3].swapaxes(1, 2)
    corners = np.nan_to_num(corners + matrices[:, None, :, 3], posinf=0, neginf=0)
    collections = (each for each in scene.collection.children_recursive if names_a_door(each.name))
    collected = {obj for each in collections for obj in each.objects}
    labels = [_label(obj) for obj in meshes]

    def is_small_group(obj: bpy.types.Object | None) -> bool:
        return obj is not None and obj.type == "EMPTY" and meshes_under[obj] <= SMALL_GROUP

    def vertices(index: int) -> Floats:
        return np.nan_to_num(transformed(vertices_of(meshes[index].data), matrices[index]))

    return DoorCandidates(
        low=corners.min(1),
        high=corners.max(1),
        named=np.array([names_a_door(label) for label in labels]) | [obj in collected for obj in meshes],
        otherwise_named=np.array([bool(label) and not names_a_door(label) for label in labels]),
        groups=[obj.parent.session_uid if is_small_group(obj.parent) else -1 for obj in meshes],
        vertices=vertices,
    )


def _label(obj: bpy.types.Object) -> str:
    """The name that says what a mesh is a part of: a door's if there is one, else another thing's."""
    names = [each.name for each in lineage(obj)]
    told = [name for name in names if names_a_door(name)]
    return (told or [name for name in names if names_no_door(name) or names_a_window(name)] or [""])[0]
