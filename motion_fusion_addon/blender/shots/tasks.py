"""A character's stored tasks, as the tasks that `core` plans."""

from typing import Any

import bpy
import numpy as np

from ...core.errors import MotionFusionError
from ...core.model.settings import Aim, Item, Name, Place, Setting, Sound, Times, declared
from ...core.model.speech import stretches_in
from ...core.model.task import Task
from ...core.tasks import kind_of
from ..clips.recordings import recording_named
from ..scene.paths import place_of
from ..scene.units import frame_rate
from ..settings import CharacterSettings, TaskSettings, cast_of, in_scene
from ..settings.declared import range_fault, stored_value
from ..settings.task import camera_of
from ..things.reading import read_thing
from .targets import frames_of_movement, read_target
from .voices import read_voice


def read_tasks(scene: bpy.types.Scene, member: CharacterSettings, *, places_only: bool = False) -> list[Task]:
    """With `places_only`, clips, sounds, aims and items are left out, so that no frame is stepped through."""
    tasks = []
    for number, stored in enumerate(member.tasks, 1):
        try:
            tasks.append(_task(scene, member, stored, places_only))
        except MotionFusionError as error:
            raise MotionFusionError(
                f"{member.armature.name}'s task {number} ({stored.do}): {error}"
            ) from None
    return tasks


def _task(scene: bpy.types.Scene, member: CharacterSettings, stored: TaskSettings, places_only: bool) -> Task:
    kind, values = kind_of(stored.do), dict[str, Any]()
    for name, each in declared(kind).items():
        value = stored_value(stored, each)
        if isinstance(value, bpy.types.Object) and not in_scene(scene, value):
            value = None
        value = camera_of(scene, stored) if name == "camera" else value
        is_slow = isinstance(each.kind, Aim | Item | Sound) or each.kind == Name("clip")
        if value is None and each.required and not (is_slow and places_only):
            raise MotionFusionError(f"its '{each.title}' is empty: fill it in, or remove the task.")
        if fault := range_fault(scene, each, value):
            raise MotionFusionError(f"its {fault}.")
        values[name] = (
            None if value is None or (is_slow and places_only) else _read(scene, member, each, value)
        )
    task = kind(**values)
    return task.moved_to(place) if task.joins and (place := _place_of_label(scene, task.joins)) else task


def _read(scene: bpy.types.Scene, member: CharacterSettings, setting: Setting, value: Any) -> Any:
    match setting.kind:
        case Place(several=True):
            return tuple(place_of(scene, marker) for marker in value if in_scene(scene, marker))
        case Place():
            return place_of(scene, value)
        case Aim():
            if value == member.armature:
                raise MotionFusionError(
                    f"its '{setting.title}' is the character itself: pick something else."
                )
            target = read_target(scene, value, frames_of_movement(scene, value), look=True)
            return (
                target[:1] if isinstance(target, np.ndarray) and not np.ptp(target, axis=0).any() else target
            )
        case Item(moves=moves):
            return read_thing(scene, value, moves=moves)
        case Name(of="clip"):
            return recording_named(scene, value, member.armature)
        case Times():
            return stretches_in(value, frame_rate(scene))
        case Sound():
            return read_voice(value)
    return value


def _place_of_label(scene: bpy.types.Scene, label: str) -> Any:
    for task in (task for member in cast_of(scene) for task in member.tasks if task.label == label):
        key = kind_of(task.do).place_key
        if key in declared(kind_of(task.do)) and in_scene(scene, marker := getattr(task, key)):
            return place_of(scene, marker)
    return None


def check_locked(scene: bpy.types.Scene, tasks: dict[str, tuple[Task, ...]]) -> None:
    """Refuse a cue on a task of a locked character, whose tasks are not planned."""
    locked = {
        task.label: member.armature.name
        for member in cast_of(scene)
        if member.locked
        for task in member.tasks
    }
    for name, own in tasks.items():
        for label in (label for task in own for label in task.awaited_labels):
            if label in locked:
                raise MotionFusionError(
                    f"{name} waits for '{label}' of {locked[label]}, who is locked: lock both or neither, "
                    "or give a time instead."
                )
