"""What each character does, in order."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

from ..blender import markers
from ..blender.scene.units import clock_of, metres_per_unit
from ..blender.settings import CharacterSettings, TaskSettings, in_scene
from ..blender.settings.declared import PlaceSettings, store_values, stored_value
from ..core.errors import MotionFusionError
from ..core.io.files import readable
from ..core.io.shotfile.values import KeyPath, task_table
from ..core.model.settings import Aim, Item, Place, Setting, Sound, declared
from ..core.model.task import Task
from ..core.tasks import kind_of, kinds
from ..core.wording import nearest
from .cast import Who, check_place, find_character

NEXT_PLACE = 2.0
"""Metres from a character's last place at which a new marker is put."""


def add_task(character: Who, do: str, *, scene: bpy.types.Scene | None = None, **keys: Any) -> TaskSettings:
    """Add a task to the end of a character's list, and return its settings.

    `do` and the keys are those of a shot file's task. A place may also be an object, a `look` or a `face`
    a character, and a `clip` an action. Labels are checked by the Fuse, so they may come in any order.

    A goal that `add_character` made up, and that has not been moved, is taken away.
    """
    member = find_character(character, scene)
    kind = kinds().get(do.strip().casefold()) if isinstance(do, str) else None
    settings = declared(kind) if kind else {}
    given = {name: value for name, value in keys.items() if value is not None}
    places = {
        name: _places(member.id_data, settings[name], value)
        for name, value in given.items()
        if name in settings and isinstance(settings[name].kind, Place | Aim)
    }
    places |= {
        name: checked_item(member.id_data, value)
        for name, value in given.items()
        if name in settings and isinstance(settings[name].kind, Item)
    }
    plain = {
        name: value.name if isinstance(value, bpy.types.Action) else value for name, value in given.items()
    }
    plain |= {
        name: str(readable(bpy.path.abspath(os.fspath(value)), "sound"))
        for name, value in given.items()
        if name in settings
        and isinstance(settings[name].kind, Sound)
        and isinstance(value, str | os.PathLike)
    }
    where = KeyPath(
        Path(), (f"{member.armature.name}'s task {len(member.tasks) + 1}",), clock=clock_of(member.id_data)
    )
    values = task_table({"do": do, **plain, **dict.fromkeys(places, "checked")}, where)
    return _added(member, values.pop("do"), values | places)


def add_blank_task(character: Who, do: str) -> TaskSettings:
    """Add a task to be filled in, with a marker for each place that it needs."""
    member = find_character(character)
    needed = (name for name, each in declared(kind_of(do)).items() if each.required and each.kind == Place())
    return _added(member, do, dict.fromkeys(needed, next_place(member)))


def add_task_place(character: Who, task: TaskSettings, key: str) -> bpy.types.Object:
    """Give a task's place or aim a marker if it has none, or its list one more, and return that."""
    member, setting = find_character(character), declared(kind_of(task.do))[key]
    several = setting.kind == Place(several=True)
    if not several and in_scene(member.id_data, getattr(task, key)):
        return getattr(task, key)
    marker = _marker(member, setting, _place_for(member, task, setting))
    owner: TaskSettings | PlaceSettings = getattr(task, key).add() if several else task
    setattr(owner, "marker" if several else key, marker)
    return marker


def next_place(member: CharacterSettings, until: TaskSettings | None = None) -> Vector:
    """A little way on from the last place of a character's tasks, or of those up to one of them."""
    heading = markers.heading_of(member.start) if member.start else 0.0
    step = Vector((math.cos(heading), math.sin(heading), 0)) * NEXT_PLACE / metres_per_unit(member.id_data)
    return _way(member, until)[-1] + step


def _way(member: CharacterSettings, until: TaskSettings | None) -> list[Vector]:
    """A character's start, and the places of its tasks up to and including one of them."""
    found = [member.start or member.armature]
    for task in member.tasks:
        settings = declared(kinds().get(task.do, Task)).values()
        found += [
            obj for one in settings if one.kind == Place(several=True) for obj in stored_value(task, one)
        ]
        found += [stored_value(task, one) for one in settings if one.kind == Place()]
        if task == until:
            break
    present = [obj for obj in found if in_scene(member.id_data, obj)] or [member.armature]
    return [obj.matrix_world.translation for obj in present]


def _place_for(member: CharacterSettings, task: TaskSettings, setting: Setting) -> Vector:
    """Where a new marker goes: a place to pass, halfway along the last stretch to the task's own place."""
    key, way = kind_of(task.do).place_key, _way(member, task)
    is_placed = key in declared(kind_of(task.do)) and in_scene(member.id_data, getattr(task, key))
    if setting.kind == Place(several=True) and is_placed:
        return (way[-2] + way[-1]) / 2
    return next_place(member, task)


def _added(member: CharacterSettings, do: str, values: dict[str, Any]) -> TaskSettings:
    kind = kind_of(do)
    for name, each in declared(kind).items():
        if name in values and each.kind == Place(several=True):
            values[name] = [_marker(member, each, place) for place in values[name]]
        elif name in values and isinstance(each.kind, Place | Aim):
            values[name] = _marker(member, each, values[name])
    task = member.tasks.add()
    task.do, member.active_task = do, len(member.tasks) - 1
    store_values(task, kind, values)
    goal = member.goal
    is_unplaced = goal and tuple(goal.get(markers.UNPLACED, ())) == tuple(goal.location)
    if is_unplaced and not (member.waypoints or member.arrive or member.curve):
        markers.drop_goal(member)
    return task


def _marker(member: CharacterSettings, setting: Setting, place: markers.Place) -> bpy.types.Object:
    look = "target" if isinstance(setting.kind, Aim) else "waypoint" if setting.kind != Place() else "goal"
    return markers.marker_at(member.id_data, place, look, f"{member.armature.name} {setting.name}")


def _places(scene: bpy.types.Scene, setting: Setting, value: Any) -> Any:
    """A checked place, or a list of them. One place counts as a list of one."""
    if setting.kind != Place(several=True):
        return checked_place(scene, value)
    is_list = (
        isinstance(value, Sequence) and not isinstance(value, str) and not (value and _is_number(value[0]))
    )
    return [checked_place(scene, each) for each in (value if is_list else [value])]


def checked_item(scene: bpy.types.Scene, value: Any) -> bpy.types.Object:
    """An object of a scene, from itself or its name."""
    if not isinstance(value, str | bpy.types.Object):
        raise MotionFusionError(f"Give an object or its name, not {value!r:.60}.")
    return checked_place(scene, value)


def checked_place(scene: bpy.types.Scene, value: Any) -> markers.Place:
    """A point or an object, which may be given by its name or as a character."""
    if isinstance(value, CharacterSettings):
        return value.armature
    if isinstance(value, str):
        if value not in scene.objects:
            raise MotionFusionError(
                f"There is no character or object '{value}'. "
                f"The nearest name is '{nearest(value, scene.objects.keys())}'."
            )
        return scene.objects[value]
    check_place(value)
    return value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)
