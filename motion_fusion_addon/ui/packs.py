"""The Packs panel: what the cast's motion is matched from, and what came of that in the last Fuse."""

from typing import Any

import bpy

from ..api import packs as api
from ..blender.clips.packs import pack_of
from ..blender.clips.settings import PackSettings
from ..blender.memory import last_take
from ..core.errors import MotionFusionError
from ..core.model.options import CharacterOptions
from .common.base import Button, Panel, active_character, active_item, paragraph
from .common.rows import draw_settings
from .library import LibraryPanel
from .preferences import preference


def _active_pack(context: Any) -> PackSettings | None:
    return active_item(context.scene.motion_fusion_library, "packs", "active_pack")


def add_default_pack(operator: Any, context: Any) -> None:
    """Give a scene that has no pack that of the preferences. If it can't be read, the operator warns."""
    path = preference(context, "default_pack")
    if path and not context.scene.motion_fusion_library.packs:
        try:
            api.add_pack(bpy.path.abspath(path), scene=context.scene)
        except MotionFusionError as error:
            operator.report({"WARNING"}, f"The default pack is left out. {error}")


class RemovePack(Button):
    """Take the pack out of the library"""

    bl_idname = "motion_fusion.remove_pack"
    bl_label = "Remove Pack"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _active_pack(context) else "Import a folder, a zip or a pack first"

    def run(self, context: Any) -> None:
        library = context.scene.motion_fusion_library
        api.remove_pack(library.packs[library.active_pack].name, scene=context.scene)


class PackList(bpy.types.UIList):
    bl_idname = "MOTIONFUSION_UL_packs"

    def draw_item(
        self, context: Any, layout: Any, data: Any, pack: Any, icon: int, owner: Any, active: str
    ) -> None:
        layout.use_property_split = False
        split = layout.split(factor=0.65)
        row = split.row(align=True)
        row.prop(pack, "use", text="")
        row.prop(pack, "name", text="", emboss=False)
        split.label(text=f"{pack.seconds / 60:.1f} min")


class PacksPanel(Panel):
    bl_idname = "MOTIONFUSION_PT_library_packs"
    bl_parent_id = LibraryPanel.bl_idname
    bl_label = "Packs"

    @classmethod
    def poll(cls, context: Any) -> bool:
        member = active_character(context)
        return bool(context.scene.motion_fusion_library.packs or (member and member.pack))

    def fill(self, layout: Any, context: Any) -> None:
        library, row = context.scene.motion_fusion_library, layout.row()
        row.template_list(PackList.bl_idname, "", library, "packs", library, "active_pack", rows=2)
        row.operator(RemovePack.bl_idname, text="", icon="REMOVE")
        if stored := _active_pack(context):
            try:
                pack = pack_of(stored)
                paragraph(layout, context, f"{api.summary_of(pack)}.{_lacks(api.lacks_of(pack))}")
            except MotionFusionError as error:
                paragraph(layout, context, str(error), "ERROR")
        if member := active_character(context):
            box, name, take = layout.box(), member.armature.name, last_take(context.scene)
            box.label(text=name, icon="ARMATURE_DATA", translate=False)
            draw_settings(box, context, member, CharacterOptions, "packs")
            if take and name in take.performances and (matching := take.performances[name].matching):
                text = f"{matching.travel_share:.0%} of its travel was matched.{_lacks(matching.lacks)}"
                paragraph(box, context, text)


def _lacks(lacks: tuple[str, ...]) -> str:
    return f" There is {', '.join(lacks)}." if lacks else ""


CLASSES = (RemovePack, PackList, PacksPanel)
