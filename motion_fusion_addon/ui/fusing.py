"""The Fuse panel: fusing, polish layers and takes."""

from typing import Any

from bpy.props import StringProperty

from .. import api
from ..blender.crowds.records import armatures_of
from ..core.errors import MotionFusionError
from ..core.model.options import ShotOptions
from ..core.progress import Job
from .common.base import (
    Button,
    CharacterButton,
    FoldedPanel,
    Panel,
    active_character,
    armatures_in,
    cast_in,
    scene_settings,
)
from .common.jobs import JobButton, draw_job
from .common.rows import draw_settings
from .node_editor import draw_tree_choice
from .problems import forget_refusals, note_refusal


def _free_armatures(context: Any) -> list[Any]:
    """Those of the characters that are not locked."""
    return [member.armature for member in cast_in(context) if not member.locked]


def _why_no_keys(armatures: list[Any]) -> str | None:
    from ..blender.rigs import has_keys

    return None if any(map(has_keys, armatures)) else "Fuse first"


class FuseButton(JobButton):
    """A button whose job ends in a Fuse."""

    def job_for(self, context: Any) -> Job[api.FuseResult]:
        """The job, from `api`."""
        return api.fuse_job(context.scene)

    def start(self, context: Any) -> Job[api.FuseResult]:
        forget_refusals()
        return self.job_for(context)

    def finish(self, context: Any, result: api.FuseResult) -> None:
        if result.problems:
            self.report({"WARNING"}, f"{result.summary}; see Problems ({len(result.problems)})")
        else:
            self.report({"INFO"}, result.summary)

    def refuse(self, context: Any, error: MotionFusionError) -> set[str]:
        note_refusal(context.scene, error)
        return super().refuse(context, error)


class Fuse(FuseButton):
    """Plan the shot, and key the crowds and every character that is not locked. Esc changes nothing"""

    bl_idname = "motion_fusion.fuse"
    bl_label = "Fuse"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        if scene_settings(context).crowds:
            return None
        if not scene_settings(context).cast:
            return "Add a character to the cast first"
        return None if _free_armatures(context) else "Every character is locked or deleted"


class Clear(Button):
    """Remove the fused keys of every character that is not locked. Markers, polish and kept takes stay"""

    bl_idname = "motion_fusion.clear"
    bl_label = "Clear"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        crowds = scene_settings(context).crowds
        if any(crowd.instancer for crowd in crowds):
            return None
        return _why_no_keys([*_free_armatures(context), *armatures_of(crowds)])

    def run(self, context: Any) -> None:
        api.clear()


class AddPolishLayer(CharacterButton):
    """Add a layer above the active character's fused keys. What you key there survives a new Fuse"""

    bl_idname = "motion_fusion.add_polish_layer"
    bl_label = "Add Polish Layer"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return super().why_not(context) or _why_no_keys([active_character(context).armature])

    def run(self, context: Any) -> None:
        armature = active_character(context).armature
        api.add_polish_layer(armature)
        self.report({"INFO"}, f"New keys on {armature.name} now go to its polish layer")


class KeepTake(Button):
    """Keep the cast's present keys under a name, to come back to after another Fuse"""

    bl_idname = "motion_fusion.keep_take"
    bl_label = "Keep Take"
    bl_property = "name"

    name: StringProperty(name="Name", default="Take 1")

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return _why_no_keys(armatures_in(context))

    def invoke(self, context: Any, event: Any) -> set[str]:
        from ..blender.rigs.keying.takes import next_name

        self.name = next_name(armatures_in(context))
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        api.keep_take(self.name)


class UseTake(Button):
    """Switch the cast to this take"""

    bl_idname = "motion_fusion.use_take"
    bl_label = "Use Take"

    name: StringProperty(name="Name")

    def run(self, context: Any) -> None:
        api.use_take(self.name)


class RemoveTake(Button):
    """Stop keeping this take"""

    bl_idname = "motion_fusion.remove_take"
    bl_label = "Remove Take"

    name: StringProperty(name="Name")

    def run(self, context: Any) -> None:
        api.remove_take(self.name)


def _takes(context: Any) -> tuple[list[str], str | None]:
    """The names of the kept takes, and of the one in use."""
    from ..blender.rigs import current_take, take_names

    armatures = armatures_in(context)
    return take_names(armatures), current_take(armatures)


class FusePanel(Panel):
    bl_idname = "MOTIONFUSION_PT_fuse"
    bl_label = "Fuse"

    def fill(self, layout: Any, context: Any) -> None:
        row = layout.row()
        row.scale_y = 1.6
        draw_job(row, Fuse, icon="PLAY")
        row = layout.row(align=True)
        row.operator(AddPolishLayer.bl_idname, text="Polish Layer", icon="NLA_PUSHDOWN")
        row.operator(KeepTake.bl_idname, icon="BOOKMARKS")
        names, current = _takes(context)
        column = layout.column(align=True)
        for name in names:
            row = column.row(align=True)
            row.operator(UseTake.bl_idname, text=name, translate=False, depress=name == current).name = name
            row.operator(RemoveTake.bl_idname, text="", icon="X").name = name


class OptionsPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_options"
    bl_parent_id = FusePanel.bl_idname
    bl_label = "Options"

    def fill(self, layout: Any, context: Any) -> None:
        settings = scene_settings(context)
        draw_tree_choice(layout, settings, own=False)
        column = layout.column()
        draw_settings(column, context, settings, ShotOptions, "options")
        column.prop(settings, "use_scene_range")


class KeysPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_keys"
    bl_parent_id = FusePanel.bl_idname
    bl_label = "Keys and Export"

    def fill(self, layout: Any, context: Any) -> None:
        settings, column = scene_settings(context), layout.column()
        column.prop(settings, "reduce_keys")
        row = column.row()
        row.active = settings.reduce_keys
        row.prop(settings, "key_tolerance")
        row = layout.row(align=True)
        row.operator(Clear.bl_idname, text="Clear Keys", icon="TRASH")
        row.operator("motion_fusion.export", icon="EXPORT")


CLASSES = (Fuse, Clear, AddPolishLayer, KeepTake, UseTake, RemoveTake, FusePanel, OptionsPanel, KeysPanel)
