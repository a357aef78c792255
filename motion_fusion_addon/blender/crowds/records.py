"""What a crowd has in the scene: its extras' objects, and those that the user has deleted."""

from collections.abc import Collection, Iterable
from typing import Any

import bpy

from ..scene.removing import remove_with_own_data
from ..settings import CrowdSettings, in_scene


def sources_of(crowd: CrowdSettings) -> list[bpy.types.Object]:
    """The armatures that its extras are copies of."""
    kept = set(crowd.sources.objects) if crowd.sources else set()
    return [each.object for each in crowd.rigs if each.object in kept or in_scene(crowd.id_data, each.object)]


def is_present(extra: Any) -> bool:
    """Whether a recorded extra still has its armature in the scene, and something to show."""
    scene, shown = extra.id_data, [part.object for part in extra.parts if part.object != extra.armature]
    return in_scene(scene, extra.armature) and (not shown or any(in_scene(scene, obj) for obj in shown))


def removed_from(crowd: CrowdSettings) -> frozenset[int]:
    """The numbers of the extras that are gone. If all were deleted at once, the crowd is made anew."""
    deleted = [extra.number for extra in crowd.extras if not is_present(extra)]
    wiped = len(deleted) == len(crowd.extras) > 1 and not in_scene(crowd.id_data, crowd.instancer)
    return frozenset((*(each.number for each in crowd.removed), *([] if wiped else deleted)))


def name_in_cast(crowd: CrowdSettings, removed: Any) -> str:
    """The name that a removed extra has if it was promoted. A shot file keeps only its number."""
    return removed.promoted.name if removed.promoted else f"{crowd.name} {removed.number}"


def armatures_of(crowds: Iterable[CrowdSettings]) -> list[bpy.types.Object]:
    """Those of the extras at full detail."""
    return [extra.armature for crowd in crowds for extra in crowd.extras if is_present(extra)]


def forget(crowd: CrowdSettings, numbers: Collection[int]) -> list[bpy.types.Object]:
    """Drop the records of some extras, and return their objects."""
    objects = []
    for index, extra in reversed(list(enumerate(crowd.extras))):
        if extra.number in numbers:
            objects += [part.object for part in extra.parts if part.object]
            crowd.extras.remove(index)
    return objects


def remove_objects(objects: Collection[bpy.types.Object]) -> None:
    """Remove what Fuse made, with its data. What the user has hung on it stays where it is."""
    for obj in (obj for obj in bpy.data.objects if obj.parent in objects and obj not in objects):
        matrix, obj.parent = obj.matrix_world.copy(), None
        obj.matrix_world = matrix
    remove_with_own_data(objects)


def remove_all(crowd: CrowdSettings) -> None:
    """Remove a crowd's extras, the rigs that were imported for it, and its collection if then empty."""
    sources = [*crowd.sources.objects, crowd.sources] if crowd.sources else []
    remove_objects({*crowd.made_objects(), *sources})
    if crowd.collection and not (crowd.collection.objects or crowd.collection.children):
        bpy.data.collections.remove(crowd.collection)
