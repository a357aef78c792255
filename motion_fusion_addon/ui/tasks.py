"""The Tasks list of the active character."""

import inspect
from typing import Any, ClassVar

import bpy
from bpy.props import IntProperty, StringProperty

from .. import api
from ..api.tasks import add_blank_task, add_task_place
from ..blender.settings import in_scene
from ..blender.settings.declared import stored_value
from ..core.model.modes import mode_label
from ..core.model.settings import Aim, Place, Setting, declared
from ..core.model.task import Task
from ..core.tasks import kinds
from .common.base import CharacterButton, CharacterPanel, active_character, paragraph
from .common.lists import Listing
from .common.rows import draw_setting
from .common.selection import PlaceMarker, select_only

CUES = ("label", "after", "time", "delay")


class AddTask(CharacterButton):
    """Add a task to the end of this character's list"""

    bl_idname = "motion_fusion.add_task"
    bl_label = "Add Task"

    do: StringProperty(name="Do", description="The kind of task", default="go")

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        kind = kinds().get(properties.do)
        return (kind and kind.__doc__) or cls.__doc__ or ""

    def run(self, context: Any) -> None:
        for marker in add_blank_task(active_character(context), self.do).objects():
            select_only(context, marker)


class TaskMenu(bpy.types.Menu):
    """Add a task to the end of this character's list"""

    bl_idname = "MOTIONFUSION_MT_add_task"
    bl_label = "Add Task"

    def draw(self, context: Any) -> None:
        for do, kind in kinds().items():
            self.layout.operator(AddTask.bl_idname, text=mode_label(do), icon=kind.icon).do = do


class TaskButton(CharacterButton):
    """A button that acts on the highlighted task."""

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if TASKS.active(context) else "Pick a task in the list"


class MoveTask(TaskButton):
    """Do this task earlier or later than its neighbor in the list"""

    bl_idname = "motion_fusion.move_task"
    bl_label = "Move Task"

    by: IntProperty(name="Places", default=1)

    def run(self, context: Any) -> None:
        TASKS.move_active(context, self.by)


class AddTaskPlace(TaskButton):
    """Add a marker for this, to drag"""

    bl_idname = "motion_fusion.add_task_place"
    bl_label = "Add Marker"

    key: StringProperty(name="Key", description="Which of the task's places")

    def run(self, context: Any) -> None:
        select_only(context, add_task_place(active_character(context), TASKS.active(context), self.key))


class RemoveTaskPlace(TaskButton):
    """Remove this place and its marker"""

    bl_idname = "motion_fusion.remove_task_place"
    bl_label = "Remove Place"

    key: StringProperty(name="Key", description="Which of the task's lists of places")
    index: IntProperty(name="Index", min=0)

    def run(self, context: Any) -> None:
        api.remove_item(getattr(TASKS.active(context), self.key)[self.index])


def _task_row(layout: Any, context: Any, task: Any) -> None:
    kind = kinds().get(task.do)
    needed = [stored_value(task, each) for each in declared(kind or Task).values() if each.required]
    is_whole = all(
        in_scene(context.scene, each) if isinstance(each, bpy.types.Object) else each for each in needed
    )
    detail = task.label or next((getattr(each, "name", str(each)) for each in needed if each), "")
    layout.label(text=mode_label(task.do), icon=kind.icon if kind and is_whole else "ERROR")
    layout.label(text=detail, translate=False)


TASKS = Listing("task", active_character, "tasks", "active_task", _task_row, menu=TaskMenu.bl_idname)


def draw_key(layout: Any, context: Any, task: Any, setting: Setting) -> None:
    """A place or an aim has a button that makes its marker, or slides it."""
    if setting.kind == Place(several=True):
        for index, place in enumerate(getattr(task, setting.name)):
            row = _marker_row(layout, context, place, "marker", f"{setting.title} {index + 1}")
            button = row.operator(RemoveTaskPlace.bl_idname, text="", icon="X")
            button.key, button.index = setting.name, index
        split = layout.split(factor=0.4)
        split.label()
        split.operator(AddTaskPlace.bl_idname, text=f"Add {setting.title}", icon="ADD").key = setting.name
    elif isinstance(setting.kind, Place | Aim):
        row = _marker_row(layout, context, task, setting.name, setting.title)
        if not in_scene(context.scene, getattr(task, setting.name)):
            row.operator(AddTaskPlace.bl_idname, text="", icon="ADD").key = setting.name
    else:
        draw_setting(layout, context, task, setting)


def _marker_row(layout: Any, context: Any, owner: Any, name: str, title: str) -> Any:
    row, marker = layout.row(align=True), getattr(owner, name)
    row.prop(owner, name, text=title)
    if in_scene(context.scene, marker) and marker.type == "EMPTY":
        row.operator(PlaceMarker.bl_idname, text="", icon="RESTRICT_SELECT_OFF").name = marker.name
    return row


class TasksPanel(CharacterPanel):
    bl_idname = "MOTIONFUSION_PT_tasks"
    bl_label = "Tasks"
    bl_options: ClassVar[set[str]] = set()

    def fill(self, layout: Any, context: Any) -> None:
        TASKS.draw_movable(layout, context, MoveTask.bl_idname)
        if not (task := TASKS.active(context)):
            return
        if task.do not in kinds():
            paragraph(layout, context, f"No add-on has registered the kind '{task.do}'.", "ERROR")
            return
        kind, column = kinds()[task.do], layout.column()
        own = inspect.get_annotations(kind)
        for setting in sorted(
            declared(kind).values(), key=lambda each: (each.name not in own, each.name == "look")
        ):
            if setting.name not in CUES:
                draw_key(column, context, task, setting)
        column.separator()
        for name in CUES:
            draw_key(column, context, task, declared(kind)[name])


CLASSES = (
    AddTask,
    TaskMenu,
    MoveTask,
    AddTaskPlace,
    RemoveTaskPlace,
    *TASKS.classes("Remove this task and its markers"),
    TasksPanel,
)
