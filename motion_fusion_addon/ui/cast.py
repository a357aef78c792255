"""The Cast panel: who is in the shot."""

from itertools import count
from typing import Any

import bpy
from mathutils import Vector

from .. import api
from ..api.tasks import next_place
from ..blender.markers import marker_at
from ..blender.scene.units import metres_per_unit
from ..blender.settings import cast_of, in_scene
from ..core.errors import MotionFusionError
from ..core.model.options import CharacterOptions
from .common.base import Button, CharacterButton, Panel, active_character, redraw, scene_settings
from .common.lists import object_name, of_scene
from .common.rows import draw_settings
from .common.selection import select_only
from .packs import add_default_pack
from .pointing.placing import draw_marker
from .pointing.tool import ToggleDirecting, is_directing
from .stand_ins import add_mannequin_at

ELBOW_ROOM = 1.0
"""Metres between mannequins that are added at one place."""


def selected_armatures(context: Any) -> list[Any]:
    """The selected armatures and those that deform the selected meshes, by name."""
    found = {obj if obj.type == "ARMATURE" else obj.find_armature() for obj in context.selected_objects}
    return sorted(filter(None, found), key=lambda armature: armature.name)


def _newcomers(context: Any) -> list[Any]:
    cast = {member.armature for member in scene_settings(context).cast}
    return [armature for armature in selected_armatures(context) if armature not in cast]


class AddCharacter(Button):
    """Add the selected armatures to the cast, each with a goal to drag"""

    bl_idname = "motion_fusion.add_character"
    bl_label = "Add Selected"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _newcomers(context) else "Select armatures that are not in the cast yet"

    def run(self, context: Any) -> None:
        armatures, refusals, is_new = _newcomers(context), [], not scene_settings(context).cast
        for armature in armatures:
            try:
                api.add_character(armature)
            except MotionFusionError as error:
                refusals.append(error)
        if len(refusals) == len(armatures):
            raise refusals[0]
        for refusal in refusals:
            self.report({"WARNING"}, str(refusal))
        if is_new:
            add_default_pack(self, context)


class AddMannequin(Button):
    """Add a stand-in character at the 3D cursor, with a goal to drag"""

    bl_idname = "motion_fusion.add_mannequin"
    bl_label = "Add Mannequin"

    def run(self, context: Any) -> None:
        select_only(context, add_mannequin_at(self, context, _free_place(context.scene)).goal)


class AddGoal(CharacterButton):
    """Add a goal to drag, where this character goes after its tasks"""

    bl_idname = "motion_fusion.add_goal"
    bl_label = "Add Goal"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        member = active_character(context)
        return (
            "It has a goal" if member and in_scene(context.scene, member.goal) else super().why_not(context)
        )

    def run(self, context: Any) -> None:
        member = active_character(context)
        member.goal = marker_at(context.scene, next_place(member), "goal", f"{member.armature.name} goal")
        select_only(context, member.goal)


def _free_place(scene: Any) -> Vector:
    """The 3D cursor, or the first place beside it where nobody starts."""
    step = ELBOW_ROOM / metres_per_unit(scene)
    starts = [(member.start or member.armature).matrix_world.translation for member in cast_of(scene)]
    places = (scene.cursor.location + Vector((steps * step, 0, 0)) for steps in count())
    return next(place for place in places if all((place - start).length > 0.9 * step for start in starts))


def _character_row(layout: Any, context: Any, member: Any) -> None:
    from ..blender.rigs import has_polish_layer

    object_name(layout, context, member.armature, "ARMATURE_DATA")
    if member.armature and has_polish_layer(member.armature):
        layout.label(icon="NLA_PUSHDOWN")
    layout.prop(member, "locked", text="", emboss=False, icon="LOCKED" if member.locked else "UNLOCKED")


def _draw_height(layout: Any, member: Any) -> None:
    from ..blender.rigs.stature import is_measured

    if is_measured(member.armature):
        row = layout.row()
        row.enabled = not (member.locked or member.armature.library)
        row.prop(member, "height")
    elif not bpy.app.timers.is_registered(_measure):
        bpy.app.timers.register(_measure)


def _measure() -> None:
    if (member := active_character(bpy.context)) and member.height:
        redraw("UI")


CAST = of_scene("character", "cast", _character_row)


class CastPanel(Panel):
    bl_idname = "MOTIONFUSION_PT_cast"
    bl_label = "Cast"

    def fill(self, layout: Any, context: Any) -> None:
        layout.operator(ToggleDirecting.bl_idname, icon="RESTRICT_SELECT_OFF", depress=is_directing(context))
        if buttons := CAST.draw(layout, context):
            buttons.separator()
            buttons.operator(AddMannequin.bl_idname, text="", icon="OUTLINER_OB_ARMATURE")
        else:
            layout.operator(AddMannequin.bl_idname, icon="OUTLINER_OB_ARMATURE")
        if member := active_character(context):
            column = layout.column()
            column.active = not member.locked
            _draw_height(column, member)
            row = draw_marker(column, context, member, "goal")
            if not in_scene(context.scene, member.goal):
                row.operator(AddGoal.bl_idname, text="", icon="ADD")
            draw_settings(column, context, member, CharacterOptions, "cast")


CLASSES = (
    AddCharacter,
    AddMannequin,
    AddGoal,
    *CAST.classes("Take this character out of the cast. Its armature and keys stay", api.remove_character),
    CastPanel,
)
