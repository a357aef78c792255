"""Changes to a shot that already has its cast: route curves, state machines, and items of its lists."""

from typing import Any

import bpy

from ..blender import markers
from ..blender.nodes.build import default_tree
from ..blender.settings import CrowdSettings, ResourceSettings, TaskSettings, settings_of
from ..blender.settings.character import ClipChoice
from ..blender.settings.shot import CastChoice
from ..core.errors import MotionFusionError
from .cast import Who, find_character
from .crowds import remove_crowd


def add_curve(character: Who, *, scene: bpy.types.Scene | None = None) -> bpy.types.Object:
    """Give a character a new, empty curve to follow, in place of the one it had. Draw or add one spline."""
    member = find_character(character, scene)
    before, member.curve = member.curve, markers.route_curve(member.id_data, member.armature.name)
    markers.discard(member.id_data, [before])
    return member.curve


def add_tree(character: Who | None = None, *, scene: bpy.types.Scene | None = None) -> bpy.types.NodeTree:
    """Give a character, or else the whole scene, a state machine to edit: a copy of its present one."""
    member = None if character is None else find_character(character, scene)
    settings = settings_of(member.id_data if member else scene or bpy.context.scene)
    owner = member or settings
    followed = owner.tree or settings.tree
    owner.tree = followed.copy() if followed else default_tree()
    owner.tree.name = f"{member.armature.name} States" if member else "States"
    owner.tree.use_fake_user = True
    return owner.tree


def prefer_clip(character: Who, name: str = "", *, scene: bpy.types.Scene | None = None) -> ClipChoice:
    """Have a character use a clip of the library before the others of its mode."""
    member = find_character(character, scene)
    choice = member.clips.add()
    choice.name, member.active_clip = name, len(member.clips) - 1
    return choice


def reserve_resource(resource: ResourceSettings, character: Who) -> CastChoice:
    """Add a character to those who alone may use a place that `add_resource` marked."""
    armature = find_character(character, resource.id_data).armature
    choice = resource.only.add()
    choice.armature, resource.active_only = armature, len(resource.only) - 1
    return choice


def remove_item(item: Any) -> None:
    """Remove an item, such as a task, waypoint, pin or meeting, and its markers if nothing else uses them."""
    if isinstance(item, CrowdSettings):
        remove_crowd(item)
        return
    scene, marker = (
        item.id_data,
        next(filter(None, (getattr(item, name, None) for name in ("marker", "target", "object"))), None),
    )
    used = item.objects() if isinstance(item, TaskSettings) else [marker]
    items, index = _place_of(item)
    items.remove(index)
    markers.discard(scene, used)


def move_item(item: Any, *, by: int) -> None:
    """Move a task, a waypoint or a meeting later in its list, or earlier if `by` is negative."""
    items, index = _place_of(item)
    items.move(index, min(max(index + by, 0), len(items) - 1))


def _place_of(item: Any) -> tuple[Any, int]:
    path, bracket, index = item.path_from_id().rpartition("[")
    if not bracket or not index.endswith("]"):
        raise MotionFusionError("Give an item of a list, such as what add_waypoint or add_meeting returned.")
    return item.id_data.path_resolve(path), int(index[:-1])
