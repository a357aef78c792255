"""The Takes and Export panel: polish layers, takes, and what is done with the keys."""

from typing import Any

from bpy.props import StringProperty

from .. import api
from ..blender.crowds.records import armatures_of
from .common.base import (
    Button,
    CharacterButton,
    FoldedPanel,
    active_character,
    armatures_in,
    free_armatures,
    scene_settings,
)
from .export import Export
from .sets import LoadShot, SaveShot


def _why_no_keys(armatures: list[Any]) -> str | None:
    from ..blender.rigs import has_keys

    return None if any(map(has_keys, armatures)) else "Fuse first"


class Clear(Button):
    """Remove the fused keys of every character that is not locked. Markers, polish and kept takes stay"""

    bl_idname = "motion_fusion.clear"
    bl_label = "Clear"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        crowds = scene_settings(context).crowds
        if any(crowd.instancer for crowd in crowds):
            return None
        return _why_no_keys([*free_armatures(context), *armatures_of(crowds)])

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


class TakesPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_keys"
    bl_label = "Takes and Export"

    def fill(self, layout: Any, context: Any) -> None:
        row = layout.row(align=True)
        row.operator(AddPolishLayer.bl_idname, text="Polish Layer", icon="NLA_PUSHDOWN")
        row.operator(KeepTake.bl_idname, icon="BOOKMARKS")
        names, current = _takes(context)
        column = layout.column(align=True)
        for name in names:
            row = column.row(align=True)
            row.operator(UseTake.bl_idname, text=name, translate=False, depress=name == current).name = name
            row.operator(RemoveTake.bl_idname, text="", icon="X").name = name
        settings, column = scene_settings(context), layout.column()
        column.prop(settings, "reduce_keys")
        row = column.row()
        row.active = settings.reduce_keys
        row.prop(settings, "key_tolerance")
        row = layout.row(align=True)
        row.operator(Clear.bl_idname, text="Clear Keys", icon="TRASH")
        row.operator(Export.bl_idname, icon="EXPORT")
        row = layout.row(align=True)
        row.operator(LoadShot.bl_idname, icon="FILE_FOLDER")
        row.operator(SaveShot.bl_idname, icon="FILE_TICK")


CLASSES = (Clear, AddPolishLayer, KeepTake, UseTake, RemoveTake, TakesPanel)
