"""A scene's settings and markers, as the `Shot` that `core` fuses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...core.errors import MotionFusionError
from ...core.math.arrays import point_of
from ...core.model.clip import Clip
from ...core.model.limits import MAX_FRAMES, check_cast
from ...core.model.modes import Mode
from ...core.model.options import CharacterOptions, ShotOptions
from ...core.model.report import Problem
from ...core.model.shot import Character, Look, Pin, Resource, Shot
from ...core.model.target import Target
from ...core.model.things import Door
from ...core.tasks.compiling import Meeting, Waypoint, after_acting, compile_tasks, with_meetings
from .. import markers
from ..clips import scene_clips
from ..clips.packs import packs_for
from ..clips.store import analysis_of
from ..movers.finding import find_moving
from ..nodes.read import read_machine
from ..props import prop_of
from ..rigs import Rig, read_rig, standing_place
from ..rigs.keying.acting import acted_pose
from ..scene import paths
from ..scene.paths import place_of
from ..scene.units import frame_rate, metres_per_unit
from ..settings import CharacterSettings, cast_of, in_scene, marked, settings_of
from ..settings.declared import stored_values
from ..things.reading import leaves_in, props_in, read_doors
from .targets import read_target
from .tasks import check_locked, read_tasks


def read_shot(scene: bpy.types.Scene, rigs: Sequence[Rig] = ()) -> Shot:
    """Everything but the set and what moves by its own keys. Locked characters are left out.

    `rigs` are those that have been read already.
    """
    read = {rig.obj: rig for rig in rigs}
    return _shot_of(scene, [_character(scene, one, read.get(one.armature)) for one in free_cast(scene)])


def free_cast(scene: bpy.types.Scene) -> list[CharacterSettings]:
    """The characters that a Fuse moves."""
    cast = cast_of(scene)
    check_cast(len(cast))
    if scene.library:
        raise MotionFusionError(f"The scene '{scene.name}' is linked: fuse it in its own file, or append it.")
    if settings_of(scene).crowds and all(member.locked for member in cast):
        return []
    if not cast:
        raise MotionFusionError("The shot has no cast: add a character first.")
    twice, count = Counter(member.armature.name for member in cast).most_common(1)[0]
    if count > 1:
        raise MotionFusionError(
            f"Two characters are named '{twice}': remove one from the cast, or rename it."
        )
    if all(member.locked for member in cast):
        raise MotionFusionError("Every character is locked: unlock those that Fuse should move.")
    return [member for member in cast if not member.locked]


def check_libraries(scene: bpy.types.Scene) -> None:
    """Blender stands an empty in for what it can't find, and the cast would walk straight through that."""
    objects = set(scene.objects) - marked(scene, "IGNORE")
    blocks = [block for obj in objects for block in (obj, obj.data, obj.instance_collection) if block]
    for block in (*blocks, *scene.collection.children_recursive):
        if block.is_missing:
            raise MotionFusionError(
                f"'{block.name}' is linked from {block.library.filepath}, and can't be found there: "
                "relocate that library, or take it out of the scene."
            )


def _shot_of(scene: bpy.types.Scene, characters: list[Character]) -> Shot:
    """The shot round characters that have been read."""
    settings, clips, fps = settings_of(scene), scene_clips(scene), frame_rate(scene)
    known, library = [clip.name for clip in clips], scene.motion_fusion_library.clips
    recordings: dict[str, Clip] = {}
    for character in characters:
        of_states = [state.clip for state in character.machine.states if state.clip]
        recordings |= {name: analysis_of(library[name]).whole for name in of_states if name in library}
        matched = {name for pack in character.packs for name in pack.recordings}
        preferred = (name for name in character.clips if name not in matched)
        wanted = (*preferred, *(name for name in of_states if name not in recordings))
        if missing := next((name for name in wanted if name not in known), None):
            held = ", ".join(known) or "none"
            raise MotionFusionError(f"{character.name} needs the clip '{missing}'; the library has {held}.")
    check_locked(scene, {character.name: character.tasks for character in characters})
    meetings = read_meetings(scene)[0]
    return Shot(
        characters=tuple(with_meetings(character, meetings) for character in characters),
        fps=fps,
        seconds=(scene.frame_end - scene.frame_start + 1) / fps if settings.use_scene_range else None,
        resources=read_resources(scene),
        doors=read_doors(scene),
        clips=clips,
        recordings=tuple(recordings.values()),
        **stored_values(settings, ShotOptions),
    )


def _character(scene: bpy.types.Scene, member: CharacterSettings, rig: Rig | None) -> Character:
    """One character, in metres and seconds. A waypoint, pin or look whose marker was deleted is gone too."""
    who = replace(
        read_blocking(scene, member, rig, places_only=False),
        packs=packs_for(scene, member.pack),
        pins=tuple(Pin(pin.limb, *aim) for pin, aim in _aims(scene, member, member.pins, look=False)),
        looks=tuple(Look(*aim) for _, aim in _aims(scene, member, member.looks, look=True)),
    )
    if who.acted_until is None:
        return who
    count = who.acted_until - scene.frame_start + 1
    if not 0 < count <= MAX_FRAMES:
        raise MotionFusionError(
            f"{who.name}'s own keys are to play until frame {who.acted_until}: give a frame from "
            f"{scene.frame_start} to {scene.frame_start + MAX_FRAMES - 1:,}."
        )
    return after_acting(who, acted_pose(member.armature, who.acted_until, count))


def read_blocking(
    scene: bpy.types.Scene, member: CharacterSettings, rig: Rig | None = None, *, places_only: bool = True
) -> Character:
    """A character without its meetings, pins and looks. With `places_only` no frame is stepped through."""
    unit, name = metres_per_unit(scene), member.armature.name
    curve = unit * paths.curve_points(member.curve) if in_scene(scene, member.curve) else None
    stands, facing = (
        (place_of(scene, member.start), markers.heading_of(member.start))
        if in_scene(scene, member.start)
        else standing_place(member.armature)
    )
    if curve is not None and np.linalg.norm(curve[-1] - stands) < np.linalg.norm(curve[0] - stands) - 0.01:
        curve = curve[::-1]
    goal = None if curve is None else point_of(curve[-1])
    if in_scene(scene, member.goal):
        goal = place_of(scene, member.goal)
    elif goal is None and not (member.tasks or member.acted_until):
        raise MotionFusionError(f"{name} has no goal: pick an object as its Goal, or give it a task.")
    waypoints = [
        Waypoint(place_of(scene, item.marker), item.time or None, item.wait)
        for item in member.waypoints
        if in_scene(scene, item.marker)
    ]
    face = np.array([place_of(scene, member.face)]) if in_scene(scene, member.face) else None
    listed = read_tasks(scene, member, places_only=places_only)
    tasks = compile_tasks(listed, waypoints, goal, face, member.arrive or None)
    return Character(
        name=name,
        id=member.uid,
        body=(rig or read_rig(member.armature)).body,
        machine=read_machine(member.tree or settings_of(scene).tree, unit),
        start=point_of(stands),
        tasks=tasks,
        curve=curve,
        heading=facing if faces_its_arrow(member) else None,
        clips=tuple(choice.name for choice in member.clips if choice.name),
        carry=prop_of(member),
        **stored_values(member, CharacterOptions),
    )


def faces_its_arrow(member: CharacterSettings) -> bool:
    """Whether a character starts as its marker points: as it is told to, or with nothing to turn to."""
    aims = (
        member.goal,
        member.face,
        member.curve,
        member.waypoints,
        *(task.objects() for task in member.tasks),
    )
    return member.use_heading or not any(aims)


def read_meetings(scene: bpy.types.Scene) -> tuple[tuple[Meeting, ...], tuple[Problem, ...]]:
    """The meetings that a Fuse can arrange, and a problem for each that it has to leave out."""
    cast = {member.armature: member for member in cast_of(scene)}
    meetings, problems = [], []
    for count, item in enumerate(settings_of(scene).meetings, 1):
        pair = [cast[armature] for armature in {item.first: 0, item.second: 0} if armature in cast]
        free = [member.armature.name for member in pair if not member.locked]
        if not pair and not in_scene(scene, item.marker):
            continue
        if len(pair) < 2 or not in_scene(scene, item.marker):
            problems.append(Problem(f"Meeting {count} was left out: it needs two of the cast and a marker."))
        elif len(free) == 2:
            at = place_of(scene, item.marker)
            meetings.append(Meeting((free[0], free[1]), at, Mode(item.action), item.time or None))
        elif free:
            locked = next(member.armature.name for member in pair if member.locked)
            message = f"{free[0]} does not meet {locked}, who is locked: lock both of them, or neither."
            problems.append(Problem(message, free[0]))
    return tuple(meetings), tuple(problems)


def not_set(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """The cast with all that goes where it goes, its routes, and the mannequin that plays clips."""
    cast, player = cast_of(scene), scene.motion_fusion_library.player
    figures = [*(member.armature for member in cast), *filter(None, [player])]
    return find_moving(scene, figures).worn | {member.curve for member in cast if member.curve}


def handled(scene: bpy.types.Scene, doors: Sequence[Door]) -> set[bpy.types.Object]:
    """The props and the leaves, which are no part of the set either."""
    return props_in(scene) | leaves_in(scene, doors)


def read_resources(scene: bpy.types.Scene) -> tuple[Resource, ...]:
    """The marked places that still have their markers."""
    return tuple(
        Resource(
            item.marker.name,
            place_of(scene, item.marker),
            markers.radius_of(item.marker) * metres_per_unit(scene),
            tuple(choice.armature.name for choice in item.only if in_scene(scene, choice.armature)),
        )
        for item in settings_of(scene).resources
        if in_scene(scene, item.marker)
    )


def _aims(
    scene: bpy.types.Scene, member: CharacterSettings, aims: bpy.types.bpy_prop_collection, *, look: bool
) -> Iterator[tuple[bpy.types.PropertyGroup, tuple[Target, float, float]]]:
    """Each pin or look, with its target, and its start and end in seconds."""
    first, fps = scene.frame_start, frame_rate(scene)
    for aim in aims:
        if not in_scene(scene, aim.target):
            continue
        if not max(first, aim.frame_start) <= aim.frame_end < first + MAX_FRAMES:
            raise MotionFusionError(
                f"{member.armature.name}: frames {aim.frame_start} to {aim.frame_end} at '{aim.target.name}' "
                f"must run forwards, within frames {first} to {first + MAX_FRAMES - 1:,}."
            )
        target = read_target(scene, aim.target, range(first, aim.frame_end + 1), look=look)
        seconds = max(0, aim.frame_start - first) / fps, (aim.frame_end - first) / fps
        yield aim, (target, *seconds)
