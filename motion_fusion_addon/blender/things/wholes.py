"""The whole thing that a mesh is a part of. Imported furniture is often an empty over several meshes."""

from collections.abc import Iterator

import bpy

from ...core.errors import MotionFusionError
from ...core.model.things import Thing
from ..sets.doors import SMALL_GROUP, lineage
from .reading import read_thing


def wholes_of(scene: bpy.types.Scene, part: bpy.types.Object) -> Iterator[tuple[bpy.types.Object, Thing]]:
    """A part, and those of its parents that hold few meshes, from the top down; each with its triangles."""
    for obj in reversed(list(lineage(part))):
        if obj == part or sum(each.type == "MESH" for each in obj.children_recursive) <= SMALL_GROUP:
            try:
                yield obj, read_thing(scene, obj, moves=False)
            except MotionFusionError:
                continue
