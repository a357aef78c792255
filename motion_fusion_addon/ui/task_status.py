"""What the sidebar says of a stored task before any Fuse: its summary, what it lacks, and who joins it."""

from typing import Any

import bpy

from ..blender.settings import in_scene
from ..blender.settings.declared import range_fault, stored_value
from ..blender.settings.labels import label_of, referring_keys, tasks_in
from ..core.model.modes import mode_label
from ..core.model.settings import Name, Number, Place, Setting, declared
from ..core.model.task import Task
from ..core.tasks import kinds
from ..core.tasks.join import Join
from ..core.tasks.speaking import TALK_PANEL
from ..core.tasks.talk import Talk

ROW_LETTERS = 14
"""What fits beside a task's frames. Past that, its icon alone tells the kind of one that has a label."""


def summary_of(task: Any) -> str:
    """Its kind, and its label or else the key that says most, as in "Wait 2 s" or "Play: bow"."""
    title, settings = mode_label(task.do), declared(kinds().get(task.do, Task))
    if task.label:
        both = f"{title}: {task.label}"
        return title if task.label == task.do else both if len(both) <= ROW_LETTERS else task.label
    for each in sorted(settings.values(), key=lambda each: not each.required):
        if each.name in declared(Task) or not (value := stored_value(task, each)):
            continue
        if each.required and isinstance(value, str | bpy.types.Object) and each.kind != Place():
            return f"{title}: {getattr(value, 'name', value)}"
        if each.kind == Name("task"):
            return f"{title} {each.name} {value}"
        if isinstance(each.kind, Number) and each.kind.unit == "seconds" and not each.kind.moment:
            return f"{title} {value:.3g} s"
    return title


def fault_of(scene: Any, task: Any) -> str:
    """What has to be filled in or corrected before a Fuse takes it, if anything."""
    if not (kind := kinds().get(task.do)):
        return f"No enabled add-on has the task '{task.do}'."
    for each in declared(kind).values():
        value = stored_value(task, each)
        is_empty = value is None or (isinstance(value, bpy.types.Object) and not in_scene(scene, value))
        if is_empty and each.required:
            return f"Fill in '{each.title}'."
        if fault := range_fault(scene, each, value):
            return f"{fault}."
    named = [getattr(task, key) for key in referring_keys(task) if getattr(task, key)]
    if not (named or task.label or kind.guests):
        return ""
    tasks = [other for _, other in _live_tasks(scene)]
    labels = [other.label for other in tasks]
    if task.label and labels.count(task.label) > 1:
        return f"Another task is labelled '{task.label}' too."
    if unknown := next((label for label in named if label not in labels), None):
        return f"No task is labelled '{unknown}'."
    if _guests_of(task, tasks) < kind.guests:
        return "Give another character a Join with this task's label."
    return ""


def is_shown(scene: Any, task: Any, setting: Setting) -> bool:
    """A Join has the keys of a talk only while it joins one, or has them set."""
    if task.do != Join.do or setting.panel != TALK_PANEL or stored_value(task, setting):
        return True
    return any(other.do == Talk.do and other.label == task.task for _, other in _live_tasks(scene))


def pair_up(scene: Any, task: Any) -> None:
    """Label a new task that needs a guest, and point a new Join at another's task that has room for it."""
    pairs = _live_tasks(scene)
    tasks, own = [each for _, each in pairs], next(member for member, each in pairs if each == task)
    if kinds()[task.do].guests:
        label_of(task)
    elif task.do == Join.do:
        hosts = [each for member, each in pairs if member != own and each.label]
        spare = [each for each in hosts if _guests_of(each, tasks) < _kind_of(each).most_guests]
        lacking = [each for each in spare if _guests_of(each, tasks) < _kind_of(each).guests]
        task.task = next((each.label for each in lacking + spare), "")


def _live_tasks(scene: Any) -> list[tuple[Any, Any]]:
    return [(member, task) for member, task in tasks_in(scene) if in_scene(scene, member.armature)]


def _kind_of(task: Any) -> type[Task]:
    return kinds().get(task.do, Task)


def _guests_of(task: Any, tasks: list[Any]) -> int:
    return sum(each.do == Join.do and each.task == task.label != "" for each in tasks)
