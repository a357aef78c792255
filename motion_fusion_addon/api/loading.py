"""Build the scene that a shot file describes, with the calls that the sidebar's buttons make."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import bpy

from ..blender import markers
from ..blender.nodes.library import append_tree
from ..blender.scene.changes import new_data_removed_on_failure, object_mode
from ..blender.scene.scenes import show
from ..blender.scene.texts import unnumbered
from ..blender.scene.units import frame_rate, metres_per_unit
from ..blender.sets.files import scene_with_set
from ..blender.settings import FORMAT, CharacterSettings, cast_of, settings_of
from ..blender.settings.declared import store_values
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath
from ..core.io.shotfile.patterns import matching
from ..core.io.shotfile.schema import USUAL_CLOCK, CharacterEntry, CrowdEntry, LookEntry, ShotFile, default_id
from ..core.io.shotfile.text import read_shot_file
from ..core.io.toml import table_text
from ..core.math.arrays import Point
from ..core.model import limits
from ..core.model.crowd import CrowdOptions
from ..core.model.options import CharacterOptions, ShotOptions
from ..core.model.settings import Aim, Item, Place, declared
from ..core.model.things import DoorOptions
from ..core.skeleton.mannequin.bones import MANNEQUIN_HEIGHT
from ..core.tasks import kind_of
from ..core.tasks.compiling import Waypoint, compile_tasks, with_stops
from ..core.wording import nearest
from .cast import add_character, add_prop
from .clips import add_clip, remove_clip
from .crowds import add_crowd, remove_crowd
from .directing import add_look, add_meeting, add_pin, add_resource, add_waypoint, mark
from .doors import set_door
from .packs import add_pack, remove_pack
from .saving import stage_digest
from .tasks import add_task

BRISK = 1.2
"""Times the root of a height in metres: a speed in m/s above anyone's natural walk."""
ORIGIN = (0.0, 0.0, 0.0)
Objects = dict[str, bpy.types.Object]


def load_shot(path: AnyPath) -> bpy.types.Scene:
    """Build a shot file's set, cast and clips, unfused, and return their scene, which is made current.

    That is the current scene if it is empty, and else a new one. A failure changes nothing.
    """
    shot = read_shot_file(path)
    with object_mode(), new_data_removed_on_failure(), _scene_put_back_on_failure() as empty:
        scene = scene_with_set(shot.set, empty)
        _forget_stored_shot(scene, shot)
        objects = _by_name_in_file(scene)
        _apply_settings(scene, shot, objects)
        _check_length(scene, shot, objects)
        if shot.seconds:
            settings_of(scene).use_scene_range = True
            scene.frame_end = scene.frame_start + max(round(shot.seconds * frame_rate(scene)), 1) - 1
        _fill_library(scene, shot)
        cast = {entry.name: _add_member(scene, entry, objects) for entry in shot.character}
        named = objects | cast
        for entry, member in zip(shot.character, settings_of(scene).cast, strict=True):
            with _about(entry.name):
                _direct(member, entry, named)
        for meeting in shot.meeting:
            first, second = (cast[name] for name in meeting.characters)
            add_meeting(first, second, at=meeting.at, action=meeting.action, time=meeting.time, scene=scene)
        for place in shot.resource:
            only = [cast[name] for name in place.only]
            add_resource(at=place.at, radius=place.radius, name=place.name, only=only, scene=scene)
        for crowd in shot.crowd:
            _add_crowd(scene, crowd, named)
        bpy.context.view_layer.update()
        settings_of(scene).set_digest = stage_digest(scene)
        settings_of(scene).active_character = 0
    return scene


def _add_crowd(scene: bpy.types.Scene, entry: CrowdEntry, objects: Objects) -> None:
    with _about(entry.name):
        crowd = add_crowd(
            entry.name,
            area=entry.area and _named(entry.area, objects),
            seats=[objects[name] for name in matching(entry.seats, objects)],
            entrances=entry.entrances and _objects(entry.entrances, objects),
            rigs=[*entry.rigs, *(_named(name, objects) for name in entry.armatures)],
            scene=scene,
            **_options(entry, CrowdOptions),
        )
    crowd.uid = crowd.uid if entry.id is None else entry.id
    for name in ("removed", "redrawn", "in_full"):
        for number in getattr(entry, name):
            getattr(crowd, name).add().number = number


def _fill_library(scene: bpy.types.Scene, shot: ShotFile) -> None:
    for add, entries in ((add_clip, shot.clip), (add_pack, shot.pack)):
        for entry in entries:
            options = {name: value for name, value in asdict(entry).items() if value is not None}
            for problem in add(options.pop("file"), scene=scene, **options).problems:
                logging.getLogger(__name__).warning("note: %s", problem)


@contextmanager
def _scene_put_back_on_failure() -> Iterator[bpy.types.Scene | None]:
    """Give the current scene if it is free to build in."""
    scene = bpy.context.scene
    timing = scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end, scene.frame_current
    library = scene.motion_fusion_library
    empty = not (
        scene.objects
        or settings_of(scene).cast
        or settings_of(scene).crowds
        or library.clips
        or library.packs
    )
    try:
        yield scene if empty else None
    except BaseException:
        show(scene)
        if empty:
            scene.property_unset("motion_fusion")
            scene.property_unset("motion_fusion_library")
            scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end = timing[:4]
            scene.frame_current = timing[4]
        raise


def _forget_stored_shot(scene: bpy.types.Scene, shot: ShotFile) -> None:
    """A .blend set may hold a shot of its own. The armatures that the shot file names are kept, and the
    clips and packs that it does not.
    """
    from ..blender.props import OURS
    from ..blender.rigs import rig_objects

    for name in list(settings_of(scene).crowds.keys()):
        remove_crowd(name, scene=scene)
    kept = {entry.name for entry in shot.character if not (entry.rig or entry.height)}
    names = _names_in_file(scene)
    left = [member for member in cast_of(scene) if names[member.armature] not in kept]
    unused = {*rig_objects(*(member.armature for member in left))}
    carried = {entry.carry_object for entry in shot.character}
    props = (member.carry for member in left if member.carry and OURS in member.carry)
    unused |= {prop for prop in props if names.get(prop, prop.name) not in carried}
    stored = markers.markers_in(scene)
    scene.property_unset("motion_fusion")
    markers.discard(scene, stored - unused)
    bpy.data.batch_remove(unused)
    for clip in shot.clip:
        if clip.name and clip.name in scene.motion_fusion_library.clips:
            remove_clip(clip.name, scene=scene)
    for pack in shot.pack:
        if pack.name and pack.name in scene.motion_fusion_library.packs:
            remove_pack(pack.name, scene=scene)


def _by_name_in_file(scene: bpy.types.Scene) -> Objects:
    return {name: obj for obj, name in _names_in_file(scene).items()} | {o.name: o for o in scene.objects}


def _names_in_file(scene: bpy.types.Scene) -> dict[bpy.types.Object, str]:
    """Blender numbers an imported object whose name another scene has taken."""
    elsewhere = {obj.name for obj in bpy.data.objects} - {obj.name for obj in scene.objects}
    return {obj: plain if (plain := unnumbered(obj.name)) in elsewhere else obj.name for obj in scene.objects}


def _apply_settings(scene: bpy.types.Scene, shot: ShotFile, objects: Objects) -> None:
    settings = settings_of(scene)
    settings.format = FORMAT
    store_values(settings, ShotOptions, _options(shot, ShotOptions))
    settings.set_file, settings.notes = str(shot.set), table_text(shot.notes or {})
    if shot.key_tolerance:
        settings.reduce_keys, settings.key_tolerance = True, shot.key_tolerance / metres_per_unit(scene)
    settings.tree = _tree(shot)
    if shot.fps or shot.set.suffix.lower() != ".blend":
        fps = shot.fps or USUAL_CLOCK.fps
        scene.render.fps, scene.render.fps_base = round(fps), round(fps) / fps
    if shot.frame_start is not None or shot.set.suffix.lower() != ".blend":
        scene.frame_start = USUAL_CLOCK.first if shot.frame_start is None else shot.frame_start
    scene.frame_current, settings.fitted_end = scene.frame_start, scene.frame_end
    for kind, patterns in (("NO_FLOOR", shot.no_floor), ("DOOR", shot.doors), ("IGNORE", shot.ignore)):
        mark([objects[name] for name in matching(patterns, objects)], kind=kind, scene=scene)
    for door in shot.door:
        keys = _with_objects(_options(door, DoorOptions), DoorOptions, objects)
        set_door(_named(door.object, objects), scene=scene, **keys)


def _check_length(scene: bpy.types.Scene, shot: ShotFile, objects: Objects) -> None:
    """Refuse what is plainly too long now, since a crowd takes a while to build. Fuse checks again."""
    free = [entry for entry in shot.character if not entry.locked]
    fps, unit = frame_rate(scene), metres_per_unit(scene)
    if shot.seconds:
        limits.check_length(len(free), shot.seconds * fps)
    for entry in () if shot.seconds else free:
        height = entry.height or (math.inf if entry.rig or entry.name in objects else MANNEQUIN_HEIGHT)
        tasks, speed = (
            compile_tasks((), _way(entry), entry.goal, arrive=entry.arrive),
            entry.speed or BRISK * math.sqrt(height),
        )
        start = entry.start or (*entry.via, entry.goal or ORIGIN)[0]
        seconds = limits.least_seconds(
            start, tasks, entry.curve or None, speed / unit, entry.delay, cut=False
        )
        limits.check_length(len(free), seconds * fps, entry.name)


def _tree(entry: ShotFile | CharacterEntry) -> bpy.types.NodeTree | None:
    """From the file named; without one, a tree that came with a .blend set."""
    if entry.tree:
        return append_tree(entry.tree, entry.tree_name)
    if entry.tree_name and entry.tree_name not in bpy.data.node_groups:
        raise MotionFusionError(f"There is no tree named '{entry.tree_name}': give its file as 'tree'.")
    return bpy.data.node_groups[entry.tree_name] if entry.tree_name else None


def _add_member(scene: bpy.types.Scene, entry: CharacterEntry, objects: Objects) -> bpy.types.Object:
    """Add one character with all its settings, and return its armature."""
    namesake = objects.get(entry.name)
    own = namesake if namesake and namesake.type == "ARMATURE" and not (entry.rig or entry.height) else None
    if namesake and not own and not namesake.library:
        namesake.name = f"Set {entry.name}"
    with _about(entry.name):
        member = add_character(
            own or entry.name,
            start=None if entry.acted_until else entry.start,
            goal=_goal(entry),
            face=entry.face,
            heading=entry.heading,
            rig=entry.rig,
            height=entry.height,
            bones=entry.bones,
            arrive=entry.arrive,
            clips=entry.clips,
            scene=scene,
            **_options(entry, CharacterOptions),
        )
        if _goal(entry) is None:
            markers.drop_goal(member)
        member.uid = default_id(entry.name) if entry.id is None else entry.id
        member.locked, member.tree = entry.locked, _tree(entry)
        if entry.carry:
            _add_prop(member, entry, objects)
    return member.armature


def _options(entry: object, options: type) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in declared(options)}


def _goal(entry: CharacterEntry) -> Point | None:
    """One with neither a goal nor a task ends at its last waypoint, or stays where it starts."""
    if entry.goal or entry.curve:
        return entry.goal or entry.curve[-1]
    return None if entry.task or entry.acted_until else (entry.start, *(each.at for each in _way(entry)))[-1]


def _direct(member: CharacterSettings, entry: CharacterEntry, objects: Objects) -> None:
    def target(aim: LookEntry) -> markers.Place | None:
        return _named(aim.object, objects) if aim.object else aim.at

    for task in entry.task:
        add_task(member, **_with_objects(task, kind_of(task["do"]), objects))
    for stop in _way(entry):
        add_waypoint(member, at=stop.at, time=stop.time, wait=stop.wait)
    for pin in entry.pin:
        add_pin(member, limb=pin.limb, target=target(pin), frames=pin.frames)
    for look in entry.look:
        add_look(member, target=target(look), frames=look.frames)
    if entry.curve:
        member.curve = markers.route_curve(member.id_data, entry.name, entry.curve)


def _add_prop(member: CharacterSettings, entry: CharacterEntry, objects: Objects) -> None:
    from ..blender.props import SHAPES

    kind = entry.carry or "ball"
    own = _named(entry.carry_object, objects) if entry.carry_object else objects.get(f"{entry.name} {kind}")
    if own and own.type != "MESH":
        raise MotionFusionError(f"'{own.name}' is no mesh, so it can't be carried.")
    member.carry = own or add_prop(member, kind=kind, size=entry.carry_size)
    member.carry_shape, member.carry_mass = SHAPES[kind], entry.carry_mass or member.carry_mass
    member.carry_policy = str(entry.policy or "")


def _with_objects(values: dict[str, Any], options: type, objects: Objects) -> dict[str, Any]:
    """A table's values, with the names in its places, aims and items turned into their objects."""
    keys = [name for name, each in declared(options).items() if isinstance(each.kind, Place | Aim | Item)]
    return values | {name: _objects(values[name], objects) for name in keys if values.get(name)}


def _objects(value: Any, objects: Objects) -> Any:
    """A place, or a list of them, with each name turned into its object."""
    if isinstance(value, str):
        return _named(value, objects)
    return value if value and isinstance(value[0], float) else [_objects(each, objects) for each in value]


def _named(name: str, objects: Objects) -> bpy.types.Object:
    if name not in objects:
        raise MotionFusionError(
            f"the set has no object '{name}'. The nearest name is '{nearest(name, objects)}'."
        )
    return objects[name]


def _way(entry: CharacterEntry) -> list[Waypoint]:
    stops = [Waypoint(stop.at, stop.time, stop.wait) for stop in entry.stop]
    return with_stops(entry.start or ORIGIN, entry.via, stops, entry.goal)


@contextmanager
def _about(name: str) -> Iterator[None]:
    """Make sure that an error says whose it is."""
    try:
        yield
    except MotionFusionError as error:
        raise (error if name in str(error) else MotionFusionError(f"{name}: {error}")) from None
