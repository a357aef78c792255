"""What the cast is told to do on the way. A place is a point in scene units, or an object to mark it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

import bpy

from ..blender.markers import Place, marker_at
from ..blender.scene.scenes import in_context
from ..blender.scene.units import clock_of, metres_per_unit
from ..blender.sets.doors import doors_in
from ..blender.settings import CharacterSettings, MeetingSettings, ResourceSettings, in_scene, settings_of
from ..blender.settings.character import LookSettings, PinSettings, WaypointSettings
from ..core.errors import MotionFusionError
from ..core.io.shotfile.values import KeyPath, Reader, reader_of, scene_frame
from ..core.model.settings import DURATION, MOMENT
from ..core.model.shot import Limb
from ..core.wording import check_word
from .cast import Who, check_place, find_character


def add_waypoint(
    character: Who,
    *,
    at: Place | None = None,
    time: float | None = None,
    wait: float = 0.0,
    scene: bpy.types.Scene | None = None,
) -> WaypointSettings:
    """Add a last place to pass, by default halfway to the goal. `time` and `wait` make it a stop."""
    member = find_character(character, scene)
    check_place(at)
    time = _time(member.id_data, "time", time, reader_of(MOMENT))
    wait = _time(member.id_data, "wait", wait, reader_of(DURATION))
    if at is None:
        before = [member.start or member.armature, *(waypoint.marker for waypoint in member.waypoints)]
        at = _between(member.id_data, [*filter(None, before)][-1], member.goal)
    waypoint = member.waypoints.add()
    waypoint.marker = marker_at(member.id_data, at, "waypoint", f"{member.armature.name} via")
    waypoint.time, waypoint.wait = time or 0.0, wait
    member.active_waypoint = len(member.waypoints) - 1
    return waypoint


def add_pin(
    character: Who,
    *,
    limb: Limb = "right_hand",
    target: Place | None = None,
    frames: tuple[int, int] | None = None,
    scene: bpy.types.Scene | None = None,
) -> PinSettings:
    """Hold a palm or a sole on a target over scene frames: by default on the 3D cursor, for a second."""
    member = find_character(character, scene)
    check_word("A limb", limb, get_args(Limb))
    pin = _add_aim(member, member.pins, target, frames, "pin")
    pin.limb, member.active_pin = limb, len(member.pins) - 1
    return pin


def add_look(
    character: Who,
    *,
    target: Place | None = None,
    frames: tuple[int, int] | None = None,
    scene: bpy.types.Scene | None = None,
) -> LookSettings:
    """Look at a target over scene frames: by default at the 3D cursor, for a second."""
    member = find_character(character, scene)
    look = _add_aim(member, member.looks, target, frames, "look")
    member.active_look = len(member.looks) - 1
    return look


def add_meeting(
    first: Who,
    second: Who,
    *,
    at: Place | None = None,
    action: str = "handshake",
    time: float | None = None,
    scene: bpy.types.Scene | None = None,
) -> MeetingSettings:
    """Have two characters shake hands or wave: by default between their starts, as soon as both can."""
    one, other = find_character(first, scene), find_character(second, scene)
    scene = one.id_data
    if one == other:
        raise MotionFusionError(f"{one.armature.name} can't meet itself: name two characters.")
    check_word("A meeting's action", action, ("handshake", "wave"))
    check_place(at)
    time = _time(scene, "time", time, reader_of(MOMENT))
    if at is None:
        at = _between(scene, one.start or one.armature, other.start or other.armature)
    settings = settings_of(scene)
    meeting = settings.meetings.add()
    meeting.first, meeting.second = one.armature, other.armature
    meeting.marker = marker_at(scene, at, "meeting", f"{one.armature.name} meets {other.armature.name}")
    meeting.action, meeting.time = action, time or 0.0
    settings.active_meeting = len(settings.meetings) - 1
    return meeting


def add_resource(
    *,
    at: Place | None = None,
    radius: float | None = None,
    name: str = "Resource",
    only: Iterable[Who] = (),
    scene: bpy.types.Scene | None = None,
) -> ResourceSettings:
    """Mark a place, `radius` metres round, as for one at a time, and for those in `only` if it names any."""
    scene = scene or bpy.context.scene
    allowed = [find_character(character, scene).armature for character in only]
    check_place(at)
    settings = settings_of(scene)
    resource = settings.resources.add()
    resource.marker = marker_at(scene, scene.cursor.location if at is None else at, "resource", name)
    if radius:
        resource.marker.empty_display_size = radius / metres_per_unit(scene)
    for armature in allowed:
        resource.only.add().armature = armature
    settings.active_resource = len(settings.resources) - 1
    return resource


def mark(
    objects: Iterable[bpy.types.Object], *, kind: str | None = "IGNORE", scene: bpy.types.Scene | None = None
) -> None:
    """Mark objects, with their children, as "IGNORE" (no obstacle), "NO_FLOOR" or "DOOR". None unmarks.

    Any part of a door stands for the whole of it.
    """
    if kind is not None:
        check_word("A mark", kind, ("IGNORE", "NO_FLOOR", "DOOR"))
    scene, objects = scene or bpy.context.scene, list(objects)
    with in_context(scene):
        settings, doors = settings_of(scene), doors_in(scene) if objects else {}
    chosen = dict.fromkeys(root for obj in objects for root in (doors[obj].roots if obj in doors else [obj]))
    for index, obj in reversed(list(enumerate(each.object for each in settings.marks))):
        if (doors[obj].roots[0] if obj in doors else obj) in chosen:
            settings.marks.remove(index)
    for obj in chosen if kind else ():
        added = settings.marks.add()
        added.object, added.kind = obj, kind
    settings.active_mark = max(0, len(settings.marks) - 1)


def _time(scene: bpy.types.Scene, key: str, value: Any, reader: Reader) -> Any:
    """A time that is given as text with its unit, in the key's own; any other value as it is."""
    return reader(value, KeyPath(Path(), key=key, clock=clock_of(scene))) if isinstance(value, str) else value


def _add_aim(
    member: CharacterSettings, aims: Any, target: Place | None, frames: tuple[int, int] | None, word: str
) -> Any:
    scene = member.id_data
    check_place(target)
    frames = frames or (scene.frame_current, scene.frame_current + scene.render.fps)
    first, last = (_time(scene, "frames", each, scene_frame) for each in frames)
    place = scene.cursor.location if target is None else target
    aim = aims.add()
    aim.target = marker_at(scene, place, "target", f"{member.armature.name} {word}")
    aim.frame_start, aim.frame_end = first, last
    return aim


def _between(scene: bpy.types.Scene, one: bpy.types.Object, other: bpy.types.Object | None) -> Place:
    ends = [obj.matrix_world.translation for obj in (one, other) if obj and in_scene(scene, obj)]
    return (ends[0] + ends[-1]) / 2 if ends else scene.cursor.location
