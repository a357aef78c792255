"""Changes to single extras, which leave the rest of their crowd as it is."""

import json
import math
from collections.abc import Sequence
from typing import Any

import bpy
from mathutils import Vector

from ..blender.crowds import records
from ..blender.scene.scenes import in_context
from ..blender.scene.units import metres_per_unit
from ..blender.settings import CharacterSettings, CrowdSettings, settings_of
from ..core.errors import MotionFusionError
from ..core.progress import Job
from .cast import add_character
from .crowds import ObjectOrName
from .fusing import FuseResult, fuse, fuse_job
from .tasks import add_task

ON_THE_SEAT = 0.1
"""Metres behind a seat's edge: the point at which a promoted extra is told to sit."""


def remove_extra(extra: ObjectOrName, *, scene: bpy.types.Scene | None = None) -> None:
    """Delete an extra, such as "People 7". An instance goes with the next Fuse."""
    crowd, number = find_extra(extra, scene)
    crowd.removed.add().number = number
    records.remove_objects(set(records.forget(crowd, {number})))


def redraw_extra(extra: ObjectOrName, *, scene: bpy.types.Scene | None = None) -> None:
    """Have the next Fuse draw somebody else for an extra. One who is alone also goes elsewhere."""
    crowd, number = find_extra(extra, scene)
    crowd.redrawn.add().number = number


def deleted_from(crowd: CrowdSettings) -> list[int]:
    """The indices in a crowd's `removed` of those that are not in the cast."""
    cast = {member.armature.name for member in crowd.id_data.motion_fusion.cast if member.armature}
    return [
        index for index, each in enumerate(crowd.removed) if records.name_in_cast(crowd, each) not in cast
    ]


def restore_extras(crowd: CrowdSettings) -> None:
    """Have the next Fuse bring back those that were deleted."""
    for index in reversed(deleted_from(crowd)):
        crowd.removed.remove(index)


def changed_job(
    scene: bpy.types.Scene, *, redraw: Sequence[ObjectOrName] = (), remove: Sequence[ObjectOrName] = ()
) -> Job[FuseResult]:
    """Redraw and delete some extras, and fuse. If that fails or is cancelled, they are as they were."""
    changes = [
        (*find_extra(each, scene), name)
        for name, some in (("redrawn", redraw), ("removed", remove))
        for each in some
    ]
    for crowd, number, name in changes:
        getattr(crowd, name).add().number = number
    try:
        return (yield from fuse_job(scene))
    except BaseException:
        for crowd, _, name in changes:
            getattr(crowd, name).remove(len(getattr(crowd, name)) - 1)
        raise


def nearest_instance(crowd: CrowdSettings, point: Sequence[float]) -> str:
    """The name of the instanced extra that is nearest to a point on the scene's current frame."""
    from ..blender.crowds.instancing import person_nearest

    return f"{crowd.name} {person_nearest(crowd.instancer, point, crowd.id_data.frame_current)}"


def promote_extra(extra: ObjectOrName, *, scene: bpy.types.Scene | None = None) -> CharacterSettings:
    """Move an extra to the cast, with its walk or its seat as a task. It is locked, so that its keys stay.

    One that has no armature yet gets it by a Fuse.
    """
    crowd, number = find_extra(extra, scene)
    scene = crowd.id_data
    if not (record := record_of(crowd, number)):
        crowd.in_full.add().number = number
        try:
            fuse(scene=scene)
        finally:
            crowd.in_full.remove(len(crowd.in_full) - 1)
        if not (record := record_of(crowd, number)):
            raise MotionFusionError(f"{crowd.name} {number} has found no room, so it can't be promoted.")
        crowd.in_full.add().number = number
    blocking, unit = json.loads(record.blocking), metres_per_unit(scene)
    way, heading = [Vector(place) / unit for place in blocking.get("way", ())], blocking["heading"]
    options = {"speed": blocking["speed"], "moving": True} if way else {}
    age = json.loads(record.appearance or "{}").get("age")
    member = add_character(record.armature, heading=math.degrees(heading), age=age, scene=scene, **options)
    with in_context(scene):
        member.start.matrix_world.translation = Vector(blocking["start"]) / unit
    if way:
        add_task(member, "go", to=way[-1], via=way[:-1])
    elif "seat" in blocking:
        behind = ON_THE_SEAT * Vector((math.cos(heading), math.sin(heading), 0))
        add_task(member, "sit", at=(Vector(blocking["seat"]) - behind) / unit)
    else:
        add_task(member, "wait")
    removed = crowd.removed.add()
    member.locked, removed.number, removed.promoted = True, number, member.armature
    for obj in records.forget(crowd, {number}):
        if crowd.collection in obj.users_collection:
            scene.collection.objects.link(obj)
            crowd.collection.objects.unlink(obj)
    return member


def find_extra(extra: ObjectOrName, scene: bpy.types.Scene | None = None) -> tuple[CrowdSettings, int]:
    """The crowd and the number of an extra, given its name or any of its objects."""
    scene, name = scene or bpy.context.scene, getattr(extra, "name", extra)
    for crowd in settings_of(scene).crowds:
        for record in crowd.extras:
            if any(part.object and name == part.object.name for part in record.parts):
                return crowd, record.number
        number = name.removeprefix(f"{crowd.name} ") if isinstance(extra, str) else ""
        is_numbered = number != name and number.isdecimal() and 0 < int(number[:9]) <= crowd.count
        if is_numbered and int(number) not in records.removed_from(crowd):
            return crowd, int(number)
    raise MotionFusionError(
        f"'{name}' is no extra of a crowd. Name one by its crowd and number, as 'People 7'."
    )


def record_of(crowd: CrowdSettings, number: int) -> Any:
    """The record of an extra that has an armature in the scene, or None."""
    return next((each for each in crowd.extras if each.number == number and records.is_present(each)), None)
