"""The user's corrections to a bone mapping, as they are kept in the .blend.

They are a custom property of the armature, so they follow it into copies and other files. Blender
drops a property that is added to a library override, so those of an override are kept by its scenes.
"""

from collections.abc import Mapping

import bpy

CORRECTIONS, OVERRIDDEN = "motion_fusion_bones", "motion_fusion_overridden_bones"
FORMAT = 1


def corrections(obj: bpy.types.Object) -> dict[str, str]:
    """The bones that the user chose, by joint name. An empty name means that the rig lacks the joint."""
    entries = (entry for scene in bpy.data.scenes for entry in scene.get(OVERRIDDEN, ()))
    stored = next((entry for entry in entries if entry.get("armature") == obj), obj.get(CORRECTIONS))
    return dict(stored["bones"]) if stored else {}


def set_corrections(obj: bpy.types.Object, bones: Mapping[str, str]) -> None:
    """Replace the stored corrections. Those of a rig that is still incomplete are kept too."""
    stored = {"format": FORMAT, "bones": dict(bones)}
    if obj.override_library:
        for scene in (scene for scene in bpy.data.scenes if not scene.library):
            entries = (entry.to_dict() for entry in scene.get(OVERRIDDEN, ()))
            others = [entry for entry in entries if entry.get("armature") not in (obj, None)]
            scene[OVERRIDDEN] = others + [stored | {"armature": obj}] * (scene in obj.users_scene)
    elif bones:
        obj[CORRECTIONS] = stored
    else:
        obj.pop(CORRECTIONS, None)
