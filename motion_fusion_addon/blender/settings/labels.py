"""The labels of a scene's stored tasks, and the keys that refer to them."""

from collections.abc import Iterator
from typing import Any

import bpy

from ...core.model.settings import Name, declared
from ...core.model.task import Task
from ...core.tasks import kinds
from ...core.tasks.join import Join
from ..scene.texts import free_name


def tasks_in(scene: bpy.types.Scene) -> Iterator[tuple[Any, Any]]:
    """Every stored task, each after the character whose it is."""
    return ((member, task) for member in scene.motion_fusion.cast for task in member.tasks)


def labelled(scene: bpy.types.Scene, label: str) -> Any:
    """The stored task that has a label, or None."""
    return next((task for _, task in tasks_in(scene) if task.label == label), None) if label else None


def host_of(task: Any) -> Any:
    """The task that a join takes part in, if there is one; for any other, itself."""
    return (task.do == Join.do and labelled(task.id_data, task.task)) or task


def label_of(task: Any) -> str:
    """A task's label. One that has none is given one, after its kind."""
    if not task.label:
        task.label = free_name(task.do, {each.label for _, each in tasks_in(task.id_data)})
    return task.label


def referring_keys(task: Any) -> list[str]:
    """Those of a stored task's keys that hold another task's label."""
    settings = declared(kinds().get(task.do, Task))
    return [name for name, each in settings.items() if each.kind == Name("task")]


def offered(owner: Any, _context: Any, _typed: str) -> list[tuple[str, str]]:
    """What a search field lists: the label of every other task, with whose task that is."""
    return [
        (task.label, f"{member.armature.name}'s {task.do}")
        for member, task in tasks_in(owner.id_data)
        if task.label and member.armature and task != owner
    ]


def follow_rename(owner: Any, _context: Any) -> None:
    """Give a task's new label to all that referred to its last one.

    While the label is empty, or another task's too, they keep the last one, so no two sets of cues merge.
    """
    tasks = [task for _, task in tasks_in(owner.id_data)]
    taken = {task.label for task in tasks if task != owner}
    if not owner.label or owner.label in taken:
        return
    before, owner.known_as = owner.known_as, owner.label
    for task in tasks if before and before not in taken else ():
        for key in referring_keys(task):
            if getattr(task, key) == before:
                setattr(task, key, owner.label)
