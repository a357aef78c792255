"""The versions of the settings in a .blend, and the step from one to the next.

Format 2 adds tasks, `moving`, `acted_until` and `use_scene_range`. Format 3 adds packs, styles, ages, doors,
the tasks that use seats and props, talking, following, walking together, and turning gaze off. Format 4 adds
crowds.

Their defaults are what format 1 did, so an older scene is read as it is. It takes a later format when it is
saved with one of them in use: an earlier version then refuses it, where it would otherwise fuse another shot
in silence.
"""

from typing import Any

import bpy

from ...core.model.modes import Mode
from ...core.model.settings import declared
from ...core.model.style import Styled

FORMAT = 4
"""Raise it when a stored value changes its meaning, or when an earlier version would ignore a new one."""
_USE_THINGS = ("sit", "pick_up", "put_down", "give")
_KEEP_COMPANY = ("talk", "follow")


def needed_format(settings: Any) -> int:
    """The earliest format that holds all that a scene's settings say."""
    if settings.crowds:
        return 4
    tasks = [task for member in settings.cast for task in member.tasks]
    styled = (
        getattr(each, name) != setting.default
        for each in (*settings.cast, *tasks)
        for name, setting in declared(Styled).items()
    )
    things = any(mark.kind == "DOOR" for mark in settings.marks) or any(
        task.do in _USE_THINGS for task in tasks
    )
    if (
        settings.id_data.motion_fusion_library.packs
        or things
        or _keeps_company(settings, tasks)
        or any(styled)
        or any(member.age for member in settings.cast)
    ):
        return 3
    acts = any(member.tasks or member.moving or member.acted_until for member in settings.cast)
    return 2 if acts or settings.use_scene_range else 1


def _keeps_company(settings: Any, tasks: list[Any]) -> bool:
    walks = {task.label for task in tasks if task.do == "go" and task.label}
    trees = filter(None, (settings.tree, *(member.tree for member in settings.cast)))
    have_modes = (
        *(node for tree in trees for node in tree.nodes),
        *settings.id_data.motion_fusion_library.clips,
    )
    return (
        any(task.do in _KEEP_COMPANY or (task.do == "join" and task.task in walks) for task in tasks)
        or not all(getattr(member, "gazes", True) for member in settings.cast)
        or any(getattr(each, "mode", None) == Mode.TALK for each in have_modes)
    )


@bpy.app.handlers.persistent
def upgrade_scenes(*_: object) -> None:
    """Raise the format of each scene that has outgrown its own."""
    for scene in bpy.data.scenes:
        if not scene.library and (needed := needed_format(scene.motion_fusion)) > scene.motion_fusion.format:
            scene.motion_fusion.format = needed
