"""Keeps the cast list and the viewport's selection on the same character."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from ..blender.markers import markers_of
from ..blender.settings import ShotSettings, in_scene
from .base import CharacterButton, active_character, redraw, scene_settings

_OWNER = object()


def select_only(context: Any, obj: Any) -> None:
    """Make an object the one that G moves. A hidden object, or a mode other than Object, changes nothing."""
    if context.mode != "OBJECT" or not in_scene(context.scene, obj) or not obj.visible_get():
        return
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj


def belongs_to(member: Any, obj: Any) -> bool:
    """Whether an object is a character's armature, one of its meshes, or one of its markers."""
    return bool(obj and member.armature) and (
        member.armature in (obj, obj.parent) or obj in markers_of(member)
    )


def follow_viewport() -> None:
    """Highlight the character that the active object belongs to."""
    settings, obj = scene_settings(bpy.context), bpy.context.view_layer.objects.active
    owners = [index for index, member in enumerate(settings.cast) if belongs_to(member, obj)]
    if owners and settings.active_character not in owners and not bpy.context.scene.library:
        settings.active_character = owners[0]
        redraw()


def follow_list() -> None:
    """Select the highlighted character, unless something of its own is active already."""
    member = active_character(bpy.context)
    if member and not belongs_to(member, bpy.context.view_layer.objects.active):
        select_only(bpy.context, member.armature)
    redraw()


class SelectMarker(CharacterButton):
    """Select this marker, to move it with G"""

    bl_idname = "motion_fusion.select_marker"
    bl_label = "Select Marker"

    marker: EnumProperty(name="Marker", items=[("goal", "Goal", ""), ("start", "Start", "")])

    def run(self, context: Any) -> None:
        select_only(context, getattr(active_character(context), self.marker))


@bpy.app.handlers.persistent
def _subscribe(*_: object) -> None:
    """Opening a file ends all subscriptions."""
    bpy.msgbus.clear_by_owner(_OWNER)
    for key, notify in (
        ((bpy.types.LayerObjects, "active"), follow_viewport),
        ((ShotSettings, "active_character"), follow_list),
    ):
        bpy.msgbus.subscribe_rna(key=key, owner=_OWNER, args=(), notify=notify)


def register() -> None:
    """Start following."""
    _subscribe()
    bpy.app.handlers.load_post.append(_subscribe)


def unregister() -> None:
    """Stop following."""
    bpy.app.handlers.load_post.remove(_subscribe)
    bpy.msgbus.clear_by_owner(_OWNER)


CLASSES = (SelectMarker,)
