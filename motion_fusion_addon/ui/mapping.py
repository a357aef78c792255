"""The Bone Mapping panel: which bone is which joint, what is doubtful, and corrections."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from .. import api
from ..blender import rigs
from ..blender.rigs.structure import rigify
from ..blender.rigs.structure.bones import bone_matrices
from ..blender.rigs.structure.proportions import lasting_scales
from ..core.errors import MotionFusionError
from ..core.skeleton.joints import NAMES
from .common.base import Button, FoldedPanel, active_character, armatures_in, paragraph, redraw

AUTOMATIC, NO_BONE = "(Automatic)", "(None)"
GROUPS = {
    "Trunk": NAMES[:6],
    "Left Arm": NAMES[6:10],
    "Right Arm": NAMES[10:14],
    "Left Leg": NAMES[14:18],
    "Right Leg": NAMES[18:],
}


@dataclass(frozen=True)
class Shown:
    """A rig's mapping as the panel has it. Reading a rig may change the scene, which drawing must not."""

    stamp: tuple
    summary: str
    is_refused: bool = False
    bones: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)


_shown: dict[int, Shown] = {}
_choices: list[tuple[str, str, str]] = []
"""Blender needs the items of a search list to stay alive while it is open."""


def shown_rig(context: Any) -> Any:
    """The active character's armature; or the active object, if that is an armature outside the cast."""
    obj, member = context.view_layer.objects.active, active_character(context)
    if obj and obj.type == "ARMATURE" and obj not in armatures_in(context):
        return obj
    return member.armature if member else None


def describe(obj: Any) -> Shown:
    """Map a rig for the panel."""
    try:
        rig = rigs.read_rig(obj)
    except MotionFusionError as error:
        return Shown(_stamp(obj), str(error), True, rigs.corrections(obj))
    mapping = rig.humanoid.mapping
    fingers = "with" if rig.humanoid.fingers else "no"
    return Shown(
        _stamp(obj),
        f"{obj.name}: {rig.body.height:.2f} m, {fingers} fingers",
        bones={name: mapping.name_of(joint) for joint, name in enumerate(NAMES)},
        doubts={NAMES[joint]: why for joint, why in mapping.doubts.items()},
    )


def _stamp(obj: Any) -> tuple:
    rest = bone_matrices(obj.data.bones, "matrix_local").tobytes()
    scales = tuple(obj.scale), lasting_scales(obj) if obj.pose else {}
    return obj.name, scales, hash((rest, *obj.data.bones.keys())), rigs.corrections(obj)


def _refresh_shown() -> None:
    _shown.clear()
    if obj := shown_rig(bpy.context):
        _shown[obj.session_uid] = describe(obj)
        redraw()


def _bone_items(self: Any, context: Any) -> list[tuple[str, str, str]]:
    obj = shown_rig(context) if context else None
    names = obj.data.bones.keys() if obj else []
    if obj and rigify.is_generated(obj):
        names = [name for name in names if name.startswith(rigify.ORIGINAL)]
    _choices[:] = [(name, name, "") for name in (AUTOMATIC, NO_BONE, *names)]
    return _choices


class MappingButton(Button):
    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if shown_rig(context) else "Pick a character in the cast, or select an armature"


class MapBone(MappingButton):
    """Choose the bone for this joint"""

    bl_idname = "motion_fusion.map_bone"
    bl_label = "Choose Bone"
    bl_property = "bone"

    joint: StringProperty(options={"HIDDEN"})
    bone: EnumProperty(name="Bone", items=_bone_items)

    def invoke(self, context: Any, event: Any) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        api.map_bone(shown_rig(context), self.joint, {AUTOMATIC: None, NO_BONE: ""}.get(self.bone, self.bone))


class ResetMapping(MappingButton):
    """Forget the corrections to this rig, and map all its bones automatically"""

    bl_idname = "motion_fusion.reset_mapping"
    bl_label = "Reset Corrections"

    def run(self, context: Any) -> None:
        obj = shown_rig(context)
        for joint in rigs.corrections(obj):
            api.map_bone(obj, joint, None)


class MappingPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_mapping"
    bl_parent_id = "MOTIONFUSION_PT_cast"
    bl_label = "Bone Mapping"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return shown_rig(context) is not None

    def draw_header_preset(self, context: Any) -> None:
        shown = _current(shown_rig(context))
        if shown and (shown.doubts or shown.is_refused):
            self.layout.label(icon="ERROR")

    def fill(self, layout: Any, context: Any) -> None:
        obj = shown_rig(context)
        if (shown := _current(obj)) is None:
            layout.label(text="Reading the rig...")
            return
        paragraph(layout, context, shown.summary, "ERROR" if shown.is_refused else "ARMATURE_DATA")
        corrected = rigs.corrections(obj)
        for title, joints in GROUPS.items():
            column = layout.column(align=True)
            column.label(text=title)
            for joint in joints:
                _draw_joint(column, joint, shown, joint in corrected)
            for why in dict.fromkeys(shown.doubts[joint] for joint in joints if joint in shown.doubts):
                paragraph(layout, context, why, "ERROR")
        if corrected:
            layout.operator(ResetMapping.bl_idname, icon="LOOP_BACK")


def _current(obj: Any) -> Shown | None:
    """What is known of a rig. If that is out of date, it is read again just after this redraw."""
    shown = _shown.get(obj.session_uid)
    if (shown is None or shown.stamp != _stamp(obj)) and not bpy.app.timers.is_registered(_refresh_shown):
        bpy.app.timers.register(_refresh_shown)
    return shown


def _draw_joint(layout: Any, joint: str, shown: Shown, is_corrected: bool) -> None:
    split = layout.split(factor=0.4, align=True)
    label = split.row()
    label.alignment = "RIGHT"
    label.label(text=joint.removeprefix("left_").removeprefix("right_").replace("_", " ").title())
    bone, button = shown.bones.get(joint), split.row(align=True)
    button.alert = joint in shown.doubts
    icon = "PINNED" if is_corrected else "QUESTION" if button.alert else "BONE_DATA" if bone else "BLANK1"
    button.operator(MapBone.bl_idname, text=bone or NO_BONE, icon=icon, translate=False).joint = joint


CLASSES = (MapBone, ResetMapping, MappingPanel)


def unregister() -> None:
    """Leave no timer behind."""
    if bpy.app.timers.is_registered(_refresh_shown):
        bpy.app.timers.unregister(_refresh_shown)
    _shown.clear()
