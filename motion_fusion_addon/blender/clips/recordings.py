"""The whole recording that a task or a state names: a clip of the library, or else an action of the file."""

import bpy

from ...core.clips.analysis.analyse import analyse
from ...core.clips.overrides import Overrides
from ...core.errors import MotionFusionError
from ...core.model.clip import Clip
from ...core.wording import listed
from .sources import source_of
from .store import analysis_of


def recording_named(scene: bpy.types.Scene, name: str, armature: bpy.types.Object) -> Clip:
    """An action is read as it is now: on the scene's rig that it fits best, `armature` in a tie."""
    clips = scene.motion_fusion_library.clips
    if name in clips:
        return analysis_of(clips[name]).whole
    if name not in bpy.data.actions:
        held = listed(clips.keys(), 10) or "none"
        raise MotionFusionError(f"there is no clip or action '{name}'; the library has {held}.")
    others = [obj for obj in scene.objects if obj.type == "ARMATURE"]
    source = source_of(bpy.data.actions[name], [armature, *others])
    if source is None:
        raise MotionFusionError(f"the action '{name}' moves the bones of no armature in the scene.")
    motion = source.read()
    return analyse(motion, name, Overrides(frames=(1, len(motion)), unit=1.0, up="Z")).whole
