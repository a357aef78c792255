"""The add-on's preferences."""

from typing import Any

import bpy
from bpy.props import StringProperty

ADD_ON = (__package__ or "").rpartition(".")[0]


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADD_ON

    default_pack: StringProperty(
        name="Default Pack",
        description="A pack's .npz file, which a scene gets with its first character if it has no pack",
        subtype="FILE_PATH",
    )
    pose_model: StringProperty(
        name="Pose Model",
        description="pose_landmark_full.tflite or the mediapipe 0.10.21 wheel; empty for the add-on's own",
        subtype="FILE_PATH",
    )

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "default_pack")
        self.layout.prop(self, "pose_model")


def preference(context: Any, name: str) -> str:
    """A path of the preferences; empty where the add-on is not enabled."""
    add_on = context.preferences.addons.get(ADD_ON)
    return getattr(add_on.preferences, name) if add_on else ""


CLASSES = (Preferences,)
