"""Polish layers and takes."""

import math

import bpy

from ..blender.memory import forget_take
from ..blender.settings import cast_of, in_scene
from .cast import Who, find_character


def add_polish_layer(character: Who, *, scene: bpy.types.Scene | None = None) -> bpy.types.Action:
    """Put a layer above a character's fused motion, and return its action.

    Keys set from now on go there. They add to the fused motion, and a new Fuse leaves them alone.
    """
    from ..blender import rigs

    return rigs.add_polish_layer(find_character(character, scene).armature)


def keep_take(name: str = "", *, scene: bpy.types.Scene | None = None) -> str:
    """Keep the cast's present motion under a name, by default a numbered one, and return the name."""
    from ..blender import rigs

    return rigs.keep_take(_performers(scene or bpy.context.scene), name)


def use_take(name: str, *, scene: bpy.types.Scene | None = None) -> None:
    """Switch every character that is not locked to a take. A motion that is in no take becomes one."""
    from ..blender import rigs

    scene = scene or bpy.context.scene
    performers = _performers(scene, with_locked=False)
    rigs.use_take(performers, name)
    ends = (action.frame_range[1] for obj in performers if (action := rigs.fused_action(obj)))
    scene.frame_end = max(scene.frame_end, *map(math.ceil, ends))
    forget_take(scene)


def remove_take(name: str, *, scene: bpy.types.Scene | None = None) -> None:
    """Stop keeping a take. If the cast plays it, it goes on doing so until the next Fuse."""
    from ..blender import rigs

    rigs.remove_take(_performers(scene or bpy.context.scene), name)


def _performers(scene: bpy.types.Scene, with_locked: bool = True) -> list[bpy.types.Object]:
    """The cast's armatures, and the props and doors that they move."""
    from ..blender.things.keyed import keyed_things

    members = [member for member in cast_of(scene) if with_locked or not member.locked]
    own = [obj for member in members for obj in (member.armature, member.carry) if in_scene(scene, obj)]
    return own + keyed_things(scene, locked=None if with_locked else False)
