"""The stored settings of one task: its kind, and the keys of all kinds side by side."""

import bpy
from bpy.props import StringProperty

from ...core.model.settings import declared
from ...core.model.task import Task
from ...core.tasks import registry
from .declared import objects_in, properties_of


class TaskSettings(bpy.types.PropertyGroup):
    """One thing that a character does. Only the keys of its kind count."""

    do: StringProperty(name="Do", description="The kind of task")

    def objects(self) -> list[bpy.types.Object]:
        """Those that its places and its aims point to."""
        return list(objects_in(self, registry.kinds().get(self.do, Task)))


def add_keys(kind: type[Task]) -> None:
    """Give every task the properties of a kind's keys, where no other kind has."""
    for each in declared(kind).values():
        if each.name not in TaskSettings.bl_rna.properties:
            for name, made in properties_of(each).items():
                setattr(TaskSettings, name, made)


def register() -> None:
    """Add the keys of the kinds that are known, and of those that are registered later."""
    for kind in registry.kinds().values():
        add_keys(kind)
    registry.listeners.append(add_keys)


def unregister() -> None:
    """Stop following the registry."""
    registry.listeners.remove(add_keys)
