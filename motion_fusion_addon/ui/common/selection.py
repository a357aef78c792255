"""Keeps the cast list, the selection and the markers' names in step."""

import re
from typing import Any

import bpy

from ...blender.markers import OURS, markers_of
from ...blender.settings import ShotSettings, in_scene
from .base import active_character, redraw, scene_settings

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
    """Highlight the character that the active object belongs to, and the task whose marker it is."""
    settings, obj = scene_settings(bpy.context), bpy.context.view_layer.objects.active
    owners = [index for index, member in enumerate(settings.cast) if belongs_to(member, obj)]
    if owners and settings.active_character not in owners and not bpy.context.scene.library:
        settings.active_character = owners[0]
        redraw()
    if owners and obj.get(OURS) and not bpy.context.scene.library:
        member = settings.cast[settings.active_character]
        tasks = [index for index, task in enumerate(member.tasks) if obj in task.objects()]
        if tasks and member.active_task not in tasks:
            member.active_task = tasks[0]
            redraw()


def follow_list() -> None:
    """Select the highlighted character, unless something of its own is active already."""
    member = active_character(bpy.context)
    if member and not belongs_to(member, bpy.context.view_layer.objects.active):
        select_only(bpy.context, member.armature)
    redraw()


def follow_names() -> None:
    """Rename a renamed character's markers. Its start marker still tells the name that it had."""
    scene = bpy.context.scene
    for member in scene_settings(bpy.context).cast if not scene.library else ():
        had = member.start and member.armature and re.fullmatch(r"(.+) start(\.\d+)?", member.start.name)
        if not had or had[1] == member.armature.name:
            continue
        meetings = (
            each.marker
            for each in scene.motion_fusion.meetings
            if member.armature in (each.first, each.second)
        )
        for marker in {*markers_of(member), *filter(None, meetings)}:
            before, found, after = f" {marker.name} ".partition(f" {had[1]} ")
            if found and marker.get(OURS) and not marker.library:
                marker.name = f"{before} {member.armature.name} {after}".strip()


@bpy.app.handlers.persistent
def _subscribe(*_: object) -> None:
    """Opening a file ends all subscriptions."""
    bpy.msgbus.clear_by_owner(_OWNER)
    for key, notify in (
        ((bpy.types.LayerObjects, "active"), follow_viewport),
        ((ShotSettings, "active_character"), follow_list),
        ((bpy.types.Object, "name"), follow_names),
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
