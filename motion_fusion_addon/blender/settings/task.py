"""The stored settings of one task: its kind, and the keys of all kinds side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import bpy
from bpy.props import StringProperty

from ...core.model.settings import Number, Setting, declared
from ...core.model.task import Task
from ...core.tasks import registry
from ...core.tasks.talk import Talk
from .declared import objects_in, properties_of
from .fields import frames_in_last_fuse


class TaskSettings(bpy.types.PropertyGroup):
    """One thing that a character does. Only the keys of its kind count."""

    do: StringProperty(name="Do", description="The kind of task")
    known_as: StringProperty(
        name="Known As", description="The label by which other tasks refer to it", options={"HIDDEN"}
    )
    fused_frames: frames_in_last_fuse("Its first and last frame in the last Fuse")

    def objects(self) -> list[bpy.types.Object]:
        """Those that its places and its aims point to."""
        return list(objects_in(self, registry.kinds().get(self.do, Task)))


def add_keys(kind: type[Task]) -> None:
    """Give every task the properties of a kind's keys.

    A key that kinds share keeps the words of the first, and holds the numbers of all. One that a former
    kind left behind is replaced, since its module may have been edited.
    """
    for key in declared(kind):
        alike = [declared(other)[key] for other in registry.kinds().values() if key in declared(other)]
        for name, made in properties_of(_widest(alike)).items():
            setattr(TaskSettings, name, made)


def _widest(alike: list[Setting]) -> Setting:
    first = alike[0]
    if not isinstance(first.kind, Number):
        return first
    numbers = [each.kind for each in alike if isinstance(each.kind, Number)]
    kind = replace(first.kind, low=min(each.low for each in numbers), high=max(each.high for each in numbers))
    return replace(
        first, kind=kind, default=None if any(one.default is None for one in alike) else first.default
    )


def camera_of(scene: bpy.types.Scene, task: Any) -> bpy.types.Object | None:
    """The camera that a task has a use for: its own, or for a talk that cheats the scene's."""
    if task.camera and scene.objects.get(task.camera.name) == task.camera:
        return task.camera
    return scene.camera if task.do == Talk.do and task.cheat else None


def store_frames(
    member: Any, rows: Sequence[Mapping[str, Any]] = (), to_goal: Mapping[str, Any] | None = None
) -> None:
    """Note the frames of a character's tasks, and of its way on from them; with no rows, forget them."""
    for owner, row in (*zip_longest(member.tasks, rows[: len(member.tasks)]), (member, to_goal)):
        if row and row["start"] is not None:
            owner.fused_frames = row["start"], row["end"]
        else:
            owner.property_unset("fused_frames")


def fused_frames(owner: Any) -> tuple[int, int] | None:
    """Those that `store_frames` noted on a task or a character, if it did."""
    first, last = owner.fused_frames
    return (first, last) if owner.is_property_set("fused_frames") else None


def register() -> None:
    """Add the keys of the kinds that are known, and of those that are registered later."""
    for kind in registry.kinds().values():
        add_keys(kind)
    registry.listeners.append(add_keys)


def unregister() -> None:
    """Stop following the registry."""
    registry.listeners.remove(add_keys)
