"""Under the Fuse button: why the last Fuse was refused, or what to look at in its result."""

from dataclasses import dataclass
from typing import Any, ClassVar

import bpy
from bpy.props import IntProperty

from .. import api
from ..blender.settings import in_scene
from ..core.errors import MotionFusionError
from .common.base import Button, active_item, paragraph, scene_settings
from .common.selection import select_only


@dataclass(frozen=True)
class Refusal:
    """Why a Fuse did nothing. It is kept out of the scene, which a refusal must leave as it was.

    `blocker` is the session id of the object that shuts the only way, so that it may be renamed.
    """

    message: str
    blocker: int | None


_refusals: dict[int, Refusal] = {}
_FORGET_ON = ("load_pre", "undo_post", "redo_post")


def note_refusal(scene: Any, error: MotionFusionError) -> None:
    """Show an error in the panel until the next Fuse."""
    blocker = scene.objects.get(getattr(error, "blocker", None) or "")
    _refusals[scene.session_uid] = Refusal(str(error), blocker.session_uid if blocker else None)


@bpy.app.handlers.persistent
def forget_refusals(*_: object) -> None:
    """A refusal no longer applies after a new Fuse, an undo, or in another file."""
    _refusals.clear()


def _blocker(context: Any) -> Any:
    refusal = _refusals.get(context.scene.session_uid)
    return refusal and next(
        (obj for obj in context.scene.objects if obj.session_uid == refusal.blocker), None
    )


class BlockerButton(Button):
    """A button that gives the object which blocks the way a `mark`."""

    mark: ClassVar[str]

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _blocker(context) else "No object blocked the last Fuse"

    def run(self, context: Any) -> None:
        api.mark([_blocker(context)], kind=self.mark)
        forget_refusals()


class OpenBlocker(BlockerButton):
    """Mark the object that blocks the way as a door that characters open. Then Fuse again"""

    bl_idname = "motion_fusion.open_blocker"
    bl_label = "It Is a Door: Open It"
    mark = "DOOR"


class IgnoreBlocker(BlockerButton):
    """Mark the object that blocks the way as no obstacle. Then Fuse again"""

    bl_idname = "motion_fusion.ignore_blocker"
    bl_label = "Ignore It"
    mark = "IGNORE"


class ShowProblem(Button):
    """Select the character, and go to the frame"""

    bl_idname = "motion_fusion.show_problem"
    bl_label = "Show Problem"

    index: IntProperty(name="Problem", description="Its place in the list, from 0", min=0)

    def run(self, context: Any) -> None:
        settings = scene_settings(context)
        if self.index >= len(settings.problems):
            raise MotionFusionError(
                f"There is no problem {self.index}: the list has {len(settings.problems)}."
            )
        settings.active_problem, problem = self.index, settings.problems[self.index]
        if problem.has_frame:
            context.scene.frame_set(problem.frame)
        for place, member in enumerate(settings.cast):
            if member.armature == problem.armature and in_scene(context.scene, member.armature):
                settings.active_character = place
                select_only(context, member.armature)


class ProblemRows(bpy.types.UIList):
    bl_idname = "MOTIONFUSION_UL_problem"

    def draw_item(
        self, context: Any, layout: Any, data: Any, item: Any, icon: int, owner: Any, active: str, index: int
    ) -> None:
        row = layout.row()
        row.alignment = "LEFT"
        text = f"{item.frame}: {item.message}" if item.has_frame else item.message
        row.operator(ShowProblem.bl_idname, text=text, icon="ERROR", emboss=False).index = index

    def draw_filter(self, context: Any, layout: Any) -> None:
        """Problems have no names to filter by."""


def draw_problems(layout: Any, context: Any) -> None:
    """Nothing, where there are none."""
    settings = scene_settings(context)
    if refusal := _refusals.get(context.scene.session_uid):
        box = layout.box()
        paragraph(box, context, refusal.message, "CANCEL")
        if blocker := _blocker(context):
            box.operator(OpenBlocker.bl_idname, icon="MOD_EDGESPLIT")
            box.operator(IgnoreBlocker.bl_idname, text=f"Ignore {blocker.name}", icon="GHOST_ENABLED")
    elif settings.problems:
        rows = min(len(settings.problems), 3)
        layout.template_list(
            ProblemRows.bl_idname, "", settings, "problems", settings, "active_problem", rows=rows, maxrows=3
        )
        if problem := active_item(settings, "problems", "active_problem"):
            paragraph(layout, context, problem.message)


def register() -> None:
    """Forget refusals when they no longer apply."""
    for event in _FORGET_ON:
        getattr(bpy.app.handlers, event).append(forget_refusals)


def unregister() -> None:
    """Undo `register`."""
    for event in _FORGET_ON:
        getattr(bpy.app.handlers, event).remove(forget_refusals)
    forget_refusals()


CLASSES = (OpenBlocker, IgnoreBlocker, ShowProblem, ProblemRows)
