"""The Tasks list of the active character."""

import inspect
from typing import Any, ClassVar

import bpy
from bpy.props import IntProperty, StringProperty

from .. import api
from ..api.tasks import add_blank_task, add_task_place
from ..blender.settings import in_scene
from ..blender.settings.task import fused_frames
from ..core.errors import MotionFusionError
from ..core.model.modes import mode_label
from ..core.model.settings import Aim, Place, Setting, declared
from ..core.model.task import Task
from ..core.tasks import kind_of, kinds
from .common.base import CharacterButton, CharacterPanel, active_character, paragraph
from .common.lists import Listing
from .common.rows import draw_setting, draw_settings
from .common.selection import select_only
from .pointing.placing import draw_marker
from .task_status import fault_of, is_shown, pair_up, summary_of

CUES = ("label", "after", "time", "delay")
SELDOM = ("clip", "until", "camera", "mass", "hold", "hold_hands", "late")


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
        task = add_blank_task(active_character(context), self.do)
        pair_up(context.scene, task)
        for marker in task.objects():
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
        task = TASKS.active(context)
        setting = declared(kind_of(task.do)).get(self.key)
        if not (setting and isinstance(setting.kind, Place | Aim)):
            raise MotionFusionError(f"A '{task.do}' has no place called '{self.key}'.")
        select_only(context, add_task_place(active_character(context), task, self.key))


class RemoveTaskPlace(TaskButton):
    """Remove this place and its marker"""

    bl_idname = "motion_fusion.remove_task_place"
    bl_label = "Remove Place"

    key: StringProperty(name="Key", description="Which of the task's lists of places")
    index: IntProperty(name="Index", min=0)

    def run(self, context: Any) -> None:
        task = TASKS.active(context)
        setting = declared(kind_of(task.do)).get(self.key)
        if not (
            setting and setting.kind == Place(several=True) and self.index < len(getattr(task, self.key))
        ):
            raise MotionFusionError(f"This '{task.do}' has no place {self.index + 1} under '{self.key}'.")
        api.remove_item(getattr(task, self.key)[self.index])


class ShowTask(CharacterButton):
    """The frames of this task in the last Fuse. Click to go to the first"""

    bl_idname = "motion_fusion.show_task"
    bl_label = "Show Task"

    index: IntProperty(name="Index", min=0)

    def run(self, context: Any) -> None:
        member = active_character(context)
        if self.index >= len(member.tasks) or not fused_frames(member.tasks[self.index]):
            raise MotionFusionError(f"{member.armature.name}'s task {self.index + 1} has not been fused.")
        member.active_task = self.index
        context.scene.frame_set(member.tasks[self.index].fused_frames[0])


def _task_row(layout: Any, context: Any, task: Any) -> None:
    icon = "ERROR" if fault_of(context.scene, task) else kinds()[task.do].icon
    row = layout.row(align=True)
    row.label(text=summary_of(task), icon=icon, translate=False)
    if fused_frames(task):
        frames = row.row()
        frames.alignment = "RIGHT"
        button = frames.operator(ShowTask.bl_idname, text="{}-{}".format(*task.fused_frames), emboss=False)
        button.index = list(active_character(context).tasks).index(task)


TASKS = Listing("task", active_character, "tasks", "active_task", _task_row, menu=TaskMenu.bl_idname)


def draw_key(layout: Any, context: Any, task: Any, setting: Setting) -> None:
    """A place or an aim has a button that makes its marker, or slides it."""
    if setting.kind == Place(several=True):
        places = getattr(task, setting.name)
        for index, place in enumerate(places):
            row = draw_marker(layout, context, place, "marker", " " if index else setting.title)
            button = row.operator(RemoveTaskPlace.bl_idname, text="", icon="X")
            button.key, button.index = setting.name, index
        split = layout.split(factor=0.4)
        title = split.row()
        title.alignment = "RIGHT"
        title.label(text="" if places else setting.title)
        split.operator(AddTaskPlace.bl_idname, text="Add Place", icon="ADD").key = setting.name
    elif isinstance(setting.kind, Place | Aim):
        row = draw_marker(layout, context, task, setting.name, setting.title)
        if not in_scene(context.scene, getattr(task, setting.name)):
            row.operator(AddTaskPlace.bl_idname, text="", icon="ADD").key = setting.name
    else:
        draw_setting(layout, context, task, setting)


class TasksPanel(CharacterPanel):
    bl_idname = "MOTIONFUSION_PT_tasks"
    bl_label = "Tasks"
    bl_options: ClassVar[set[str]] = set()

    def fill(self, layout: Any, context: Any) -> None:
        layout.active = not active_character(context).locked
        TASKS.draw_movable(layout, context, MoveTask.bl_idname)
        if not (task := TASKS.active(context)):
            return
        if fault := fault_of(context.scene, task):
            paragraph(layout, context, fault, "ERROR")
        _draw_keys(layout, context, task, main=True)


class TaskPanel(CharacterPanel):
    """A part of the Tasks panel, about the highlighted task."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and TASKS.active(context) is not None


class TaskMorePanel(TaskPanel):
    bl_idname = "MOTIONFUSION_PT_task_more"
    bl_parent_id = TasksPanel.bl_idname
    bl_label = "Cues and More"

    def fill(self, layout: Any, context: Any) -> None:
        layout.active = not active_character(context).locked
        _draw_keys(layout, context, TASKS.active(context), main=False)


class TaskStylePanel(TaskPanel):
    bl_idname = "MOTIONFUSION_PT_task_style"
    bl_parent_id = TaskMorePanel.bl_idname
    bl_label = "Style for This Task"

    def fill(self, layout: Any, context: Any) -> None:
        layout.active = not active_character(context).locked
        draw_settings(layout.column(), context, TASKS.active(context), Task, "style")


def _draw_keys(layout: Any, context: Any, task: Any, *, main: bool) -> None:
    column = layout.column()
    for setting in keys_in_order(kinds()[task.do]) if task.do in kinds() else ():
        if is_main(kinds()[task.do], setting) == main and is_shown(context.scene, task, setting):
            if setting.name == CUES[0]:
                column.separator()
            draw_key(column, context, task, setting)


def is_main(kind: type[Task], setting: Setting) -> bool:
    """Whether a key is shown at once: the kind's own, but for those that are seldom changed."""
    is_own = setting.name in inspect.get_annotations(kind) or setting.name == kind.place_key
    return setting.required or (is_own and setting.name not in SELDOM)


def keys_in_order(kind: type[Task]) -> list[Setting]:
    """What it does and where, then what it faces and looks at, and then its cues."""
    own, settings = inspect.get_annotations(kind), declared(kind)
    keys = [each for each in settings.values() if each.name not in CUES and each.panel != "style"]
    keys.sort(
        key=lambda each: (
            each.name not in own,
            each.name != kind.place_key and each.name not in own,
            isinstance(each.kind, Aim) and not each.required,
            each.name == "look",
        )
    )
    return [*keys, *(settings[name] for name in CUES)]


CLASSES = (
    AddTask,
    TaskMenu,
    MoveTask,
    AddTaskPlace,
    RemoveTaskPlace,
    ShowTask,
    *TASKS.classes("Remove this task and its markers"),
    TasksPanel,
    TaskMorePanel,
    TaskStylePanel,
)
