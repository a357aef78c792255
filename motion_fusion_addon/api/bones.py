"""Corrections to the way a character's bones are mapped."""

import bpy

from ..core.errors import MotionFusionError
from .cast import Who, find_character


def map_bone(character: Who, joint: str, bone: str | None, *, scene: bpy.types.Scene | None = None) -> None:
    """Say which bone is a joint, such as "left_knee". It is kept in the .blend.

    An empty name says that the rig lacks the joint, and None leaves the choice to Motion Fusion. An
    armature may be given that is not in the cast, such as one that was refused as no humanoid.
    """
    from ..blender.rigs import corrections, set_corrections
    from ..blender.rigs.keying.stack import check_editable
    from ..core.skeleton.joints import NAMES

    is_armature = isinstance(character, bpy.types.Object) and character.type == "ARMATURE"
    armature: bpy.types.Object = character if is_armature else find_character(character, scene).armature
    check_editable(armature)
    if joint not in NAMES:
        raise MotionFusionError(f"{joint!r} is no joint. The joints are {', '.join(NAMES)}.")
    if bone and bone not in armature.data.bones:
        raise MotionFusionError(f"{armature.name} has no bone named {bone!r}.")
    others = {name: value for name, value in corrections(armature).items() if name != joint}
    set_corrections(armature, others if bone is None else others | {joint: bone})
