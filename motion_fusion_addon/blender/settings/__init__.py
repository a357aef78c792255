"""What a scene stores about its shot, at `scene.motion_fusion`.

Objects are referred to by pointer, so renaming is safe. A pointer keeps a deleted object alive
outside the scene: ask `in_scene` before using one. Lengths and speeds are in scene units.
"""

import bpy

from ...core.errors import MotionFusionError
from . import task
from .character import CharacterSettings, ClipChoice, LookSettings, PinSettings, WaypointSettings
from .crowd import CrowdSettings, ExtraRecord, NumberChoice, ObjectChoice, RigChoice
from .declared import PlaceSettings
from .formats import FORMAT, upgrade_scenes
from .shot import (
    CastChoice,
    MarkSettings,
    MeetingSettings,
    ProblemSettings,
    ResourceSettings,
    ShotSettings,
)
from .task import TaskSettings

__all__ = [
    "FORMAT",
    "CharacterSettings",
    "CrowdSettings",
    "MeetingSettings",
    "ResourceSettings",
    "ShotSettings",
    "TaskSettings",
]

_CLASSES = (
    PlaceSettings,
    TaskSettings,
    WaypointSettings,
    PinSettings,
    LookSettings,
    ClipChoice,
    CharacterSettings,
    ObjectChoice,
    RigChoice,
    NumberChoice,
    ExtraRecord,
    CrowdSettings,
    MeetingSettings,
    CastChoice,
    ResourceSettings,
    MarkSettings,
    ProblemSettings,
    ShotSettings,
)


def settings_of(scene: bpy.types.Scene) -> ShotSettings:
    """A scene's settings, unless a later version of the add-on wrote them."""
    settings = scene.motion_fusion
    if settings.format > FORMAT:
        raise MotionFusionError(
            f"Scene '{scene.name}' has settings of format {settings.format}, and this version reads "
            f"up to format {FORMAT}: update Motion Fusion."
        )
    return settings


def in_scene(scene: bpy.types.Scene, obj: bpy.types.Object | None) -> bool:
    """Whether a stored pointer leads to an object that is still part of the scene."""
    if obj is None:
        return False
    # Only the first test is as quick in a crowd as in a small scene.
    return obj.visible_get(view_layer=scene.view_layers[0]) or scene in obj.users_scene


def cast_of(scene: bpy.types.Scene) -> list[CharacterSettings]:
    """The characters whose armatures are still in the scene."""
    return [member for member in settings_of(scene).cast if in_scene(scene, member.armature)]


def marked(scene: bpy.types.Scene, kind: str) -> set[bpy.types.Object]:
    """The objects marked "IGNORE", "NO_FLOOR" or "DOOR", with all their children."""
    roots = {mark.object for mark in settings_of(scene).marks if mark.kind == kind and mark.object}

    def is_marked(obj: bpy.types.Object | None) -> bool:
        return obj is not None and (obj in roots or is_marked(obj.parent))

    return set(filter(is_marked, bpy.data.objects)) if roots else set()


def register() -> None:
    """Add the settings to every scene."""
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    task.register()
    bpy.types.Scene.motion_fusion = bpy.props.PointerProperty(type=ShotSettings)
    bpy.app.handlers.save_pre.append(upgrade_scenes)


def unregister() -> None:
    """The stored values stay in the file."""
    bpy.app.handlers.save_pre.remove(upgrade_scenes)
    del bpy.types.Scene.motion_fusion
    task.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
