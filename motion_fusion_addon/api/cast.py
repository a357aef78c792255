"""Who is in the shot. Points are in scene units; a height is in metres."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import bpy
from mathutils import Vector

from ..blender import markers
from ..blender.markers import Place
from ..blender.scene.changes import object_mode
from ..blender.scene.scenes import in_context
from ..blender.scene.units import clock_of, metres_per_unit
from ..blender.settings import FORMAT, CharacterSettings, cast_of, in_scene, settings_of
from ..blender.settings.declared import store_values
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath, readable
from ..core.io.shotfile.schema import CharacterEntry, default_id
from ..core.io.shotfile.values import KeyPath, read_values
from ..core.model.limits import check_cast
from ..core.model.options import CharacterOptions
from ..core.model.settings import declared
from ..core.skeleton.mannequin.bones import MANNEQUIN_HEIGHT
from ..core.wording import listed

Who: TypeAlias = CharacterSettings | bpy.types.Object | str
"""A character, its armature, or its name."""

FIRST_WALK = 4.0
"""Metres ahead of a new character at which its goal is put."""


def add_character(
    character: str | bpy.types.Object = "Character",
    *,
    start: Sequence[float] | None = None,
    goal: Place | None = None,
    via: Iterable[Place] = (),
    face: Place | None = None,
    heading: float | None = None,
    rig: AnyPath | None = None,
    height: float | None = None,
    bones: dict[str, str] | None = None,
    speed: float | None = None,
    delay: float = 0.0,
    arrive: float | None = None,
    priority: int = 0,
    greets: bool = False,
    clips: Iterable[str] = (),
    scene: bpy.types.Scene | None = None,
    **options: Any,
) -> CharacterSettings:
    """Add a character with markers for its start and its goal, and return its settings.

    Args:
        character: An armature of the scene; or a name for a new mannequin, or for the rig of a file.
        start: By default, where an armature stands; for a new character, the 3D cursor.
        goal: A point or an object, as are `via` and `face`. By default, a few steps ahead, until it is
            given a task.
        heading: The way it faces at the start, in degrees from +X. By default, along its route.
        rig: A file to import the character from, at `height` if that is given.
        bones: Corrections to the mapping that is found, such as {"left_knee": "Shin.L"}.
        speed: In m/s. `delay` and `arrive` are seconds from the first frame.
        clips: Names of clips to prefer.
        options: Any other plain key of a shot file's character, such as `moving` or `acted_until`.
    """
    from ..blender.rigs import place_rig, read_rig, set_corrections, standing_place

    scene = scene or bpy.context.scene
    settings, unit, via = settings_of(scene), metres_per_unit(scene), list(via)
    check_cast(len(settings.cast) + 1)
    for place in (start, goal, face, *via):
        check_place(place)
    if unknown := options.keys() - declared(CharacterOptions).keys():
        raise TypeError(f"add_character() got an unexpected keyword argument {min(unknown)!r}")
    options = _checked(
        scene, character, speed=speed, delay=delay, priority=priority, greets=bool(greets), **options
    )
    arrive = _checked(scene, character, arrive=arrive, heading=heading).get("arrive")
    heading = None if heading is None else math.radians(heading)
    with in_context(scene, update=False):
        if isinstance(character, str):
            armature = _new_armature(scene, character, rig, height, bones)
            start = scene.cursor.location if start is None else start
        else:
            armature = _checked_armature(scene, character, rig or height)
            if bones:
                read_rig(armature, bones)
                set_corrections(armature, bones)
        stands, facing = standing_place(armature)
        if start is None:
            start = Vector(stands) / unit
        else:
            facing = heading if heading is not None else _towards(start, (*via, goal)[0], facing)
            place_rig(armature, tuple(unit * Vector(start)), facing)
    unplaced = goal is None
    if goal is None:
        goal = Vector(start) + Vector((math.cos(facing), math.sin(facing), 0)) * FIRST_WALK / unit

    _forget_strangers(scene)
    settings.format = FORMAT
    uid = _free_id(scene, armature.name)
    member = settings.cast.add()
    member.armature, member.uid = armature, uid
    member.start = markers.start_marker(scene, armature, start, facing if heading is None else heading)
    member.use_heading = heading is not None
    member.goal = markers.marker_at(scene, goal, "goal", f"{armature.name} goal")
    if unplaced:
        member.goal[markers.UNPLACED] = member.goal.location
    if face is not None:
        member.face = markers.marker_at(scene, face, "target", f"{armature.name} faces")
    for place in via:
        member.waypoints.add().marker = markers.marker_at(scene, place, "waypoint", f"{armature.name} via")
    for name in [clips] if isinstance(clips, str) else clips:
        member.clips.add().name = name
    member.ready_made, member.rig_file = isinstance(character, str), str(readable(rig)) if rig else ""
    member.arrive = arrive or 0.0
    store_values(member, CharacterOptions, options)
    settings.active_character = len(settings.cast) - 1
    return member


def remove_character(character: Who, *, scene: bpy.types.Scene | None = None) -> None:
    """Take a character out of the cast, with its markers and meetings. Its armature and keys stay."""
    member = find_character(character, scene)
    scene, armature, unused = member.id_data, member.armature, markers.markers_of(member)
    settings = settings_of(scene)
    if armature:
        unused += [item.marker for item in settings.meetings if armature in (item.first, item.second)]
        _drop(settings.meetings, lambda item: armature in (item.first, item.second))
        _drop(settings.problems, lambda item: item.armature == armature)
        for resource in settings.resources:
            _drop(resource.only, lambda item: item.armature == armature)
    settings.cast.remove(list(settings.cast).index(member))
    settings.active_character = max(0, min(settings.active_character, len(settings.cast) - 1))
    markers.discard(scene, unused)


def add_prop(
    character: Who, *, kind: str = "ball", size: float | None = None, scene: bpy.types.Scene | None = None
) -> bpy.types.Object:
    """Give a character a new "ball" or "box" to carry, `size` metres across, and return it."""
    from ..blender import props

    member = find_character(character, scene)
    given = _checked(member.id_data, member.armature, carry=kind or "?", carry_size=size)
    with in_context(member.id_data):
        return props.add_prop(member, given["carry"], size)


def find_character(character: Who, scene: bpy.types.Scene | None = None) -> CharacterSettings:
    """The settings of a member of the cast."""
    if isinstance(character, CharacterSettings):
        return character
    cast = cast_of(scene or bpy.context.scene)
    for member in cast:
        if character in (member.armature, member.armature.name):
            return member
    names = listed([member.armature.name for member in cast], 10) or "nobody"
    raise MotionFusionError(
        f"'{getattr(character, 'name', character)}' is not in the cast, which has {names}."
    )


def check_place(place: Any) -> None:
    """Refuse what is neither an object nor a point, before anything is changed."""
    try:
        if place is None or isinstance(place, bpy.types.Object):
            return
        if len(place) == 3 and all(map(math.isfinite, place)):
            return
    except TypeError:
        pass
    raise MotionFusionError(f"A place is a point (x, y, z) or an object, not {place!r}.")


def _checked(scene: bpy.types.Scene, character: str | bpy.types.Object, **given: object) -> dict[str, Any]:
    """Options, by the rules of the shot file's keys of those names. Blender would clamp them in silence."""
    on = {name for name, each in declared(CharacterOptions).items() if each.default is True}
    known = {name: value for name, value in given.items() if value or (name in on and value is not None)}
    where = KeyPath(Path(), (getattr(character, "name", character),), clock=clock_of(scene))
    return read_values(CharacterEntry, known, where)


def _new_armature(
    scene: bpy.types.Scene, name: str, rig: AnyPath | None, height: float | None, bones: dict[str, str] | None
) -> bpy.types.Object:
    from ..blender.mannequin import add_mannequin, cast_colour
    from ..blender.rigs import import_rig

    if height is not None and not 0 < height < math.inf:
        raise MotionFusionError(f"{name}: the height must be above 0 m, not {height}.")
    if rig:
        with object_mode():
            return import_rig(readable(rig, "rig"), name, height, bones)
    size = (height or MANNEQUIN_HEIGHT) / metres_per_unit(scene)
    return add_mannequin(name, size, cast_colour(len(settings_of(scene).cast)), scene.collection)


def _checked_armature(scene: bpy.types.Scene, obj: bpy.types.Object, imported: object) -> bpy.types.Object:
    if obj.type != "ARMATURE" or not in_scene(scene, obj):
        raise MotionFusionError(f"'{obj.name}' is no armature of this scene: select a character's rig.")
    if any(member.armature == obj for member in settings_of(scene).cast):
        raise MotionFusionError(f"'{obj.name}' is already in the cast.")
    if imported:
        raise MotionFusionError(f"'{obj.name}' has its own rig and height: give those only with a name.")
    return obj


def _towards(start: Sequence[float], place: Place | None, otherwise: float) -> float:
    from ..blender.rigs.structure.objects import world_matrix

    if place is None:
        return otherwise
    to = world_matrix(place).translation if isinstance(place, bpy.types.Object) else place
    return math.atan2(to[1] - start[1], to[0] - start[0])


def _forget_strangers(scene: bpy.types.Scene) -> None:
    """Drop characters of whom nothing is in the scene, such as those that came with copied settings."""
    cast = settings_of(scene).cast
    for index in reversed(range(len(cast))):
        if not (in_scene(scene, cast[index].armature) or in_scene(scene, cast[index].goal)):
            remove_character(cast[index])


def _free_id(scene: bpy.types.Scene, name: str) -> int:
    taken = {member.uid for member in settings_of(scene).cast}
    while default_id(name) in taken:
        name += "'"
    return default_id(name)


def _drop(collection: Any, unwanted: Any) -> None:
    for index in reversed(range(len(collection))):
        if unwanted(collection[index]):
            collection.remove(index)
