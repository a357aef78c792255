"""Doors that characters open."""

from pathlib import Path
from typing import Any

import bpy

from ..blender.markers import discard, marker_at
from ..blender.scene.scenes import in_context
from ..blender.sets.doors import doors_in, lineage
from ..blender.settings import FORMAT, settings_of
from ..blender.settings.declared import objects_in, store_values, stored_values
from ..blender.settings.shot import MarkSettings
from ..core.io.shotfile.values import KeyPath, read_values
from ..core.model.settings import Item, Place, declared
from ..core.model.things import DoorOptions
from .directing import mark
from .tasks import checked_item, checked_place


def find_doors(*, scene: bpy.types.Scene | None = None) -> list[bpy.types.Object]:
    """Mark as "DOOR" all that looks like one by name or shape, and has no mark yet. Returns those."""
    scene = scene or bpy.context.scene
    with in_context(scene):
        doors = dict.fromkeys(doors_in(scene).values())
    taken = {each.object for each in settings_of(scene).marks}
    found = [door.roots[0] for door in doors if all(taken.isdisjoint(lineage(root)) for root in door.roots)]
    mark(found, kind="DOOR", scene=scene)
    return found


def set_door(
    door: bpy.types.Object | str, *, scene: bpy.types.Scene | None = None, **keys: Any
) -> MarkSettings:
    """Mark an object as a door if it is none yet, and correct what is found from its shape.

    The keys are those of a shot file's `[[door]]`. A place may also be an object. None finds it again.
    """
    scene = scene or bpy.context.scene
    obj, settings = checked_item(scene, door), declared(DoorOptions)
    given = {name: value for name, value in keys.items() if value is not None}
    things = {
        name: (checked_place if settings[name].kind == Place() else checked_item)(scene, value)
        for name, value in given.items()
        if name in settings and isinstance(settings[name].kind, Place | Item)
    }
    values = read_values(
        DoorOptions, given | dict.fromkeys(things, "checked"), KeyPath(Path(), (f"The door '{obj.name}'",))
    )
    if (item := _mark_of(scene, obj)) is None:
        mark([obj], kind="DOOR", scene=scene)
        item = settings_of(scene).marks[-1]
    for name, value in things.items():
        values[name] = (
            marker_at(scene, value, "target", f"{obj.name} {name}")
            if settings[name].kind == Place()
            else value
        )
    before = list(objects_in(item, DoorOptions))
    kept = {name: value for name, value in stored_values(item, DoorOptions).items() if name not in keys}
    store_values(item, DoorOptions, kept | values)
    settings_of(scene).format = FORMAT
    discard(scene, before)
    return item


def _mark_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> MarkSettings | None:
    with in_context(scene):
        door = doors_in(scene).get(obj)
    family = {*lineage(obj), *(door.roots if door else ())}
    return next(
        (each for each in settings_of(scene).marks if each.kind == "DOOR" and each.object in family), None
    )
