"""The Export button."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from .. import api
from ..blender.crowds.records import armatures_of
from .common.base import Button, armatures_in


class Export(Button):
    """Write a file for each character, with its deforming bones and its skin, for another program"""

    bl_idname = "motion_fusion.export"
    bl_label = "Export"
    bl_options: ClassVar[set[str]] = set()

    directory: StringProperty(name="Folder", subtype="DIR_PATH")
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        items=(
            ("FBX", "FBX", "Skeleton, skin and motion"),
            ("GLB", "glTF Binary (.glb)", "Skeleton, skin and motion, as binary glTF"),
            ("BVH", "BVH", "Skeleton and motion"),
        ),
    )

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        armatures = (*armatures_in(context), *armatures_of(context.scene.motion_fusion.crowds))
        animated = any(armature.animation_data for armature in armatures)
        return None if animated else "Fuse first"

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.ask_for_file(context)

    def run(self, context: Any) -> None:
        folder = Path(bpy.path.abspath(self.directory))
        paths = api.export(folder, format=self.format, scene=context.scene)
        self.report({"INFO"}, f"Exported {', '.join(path.name for path in paths[:5])} to {folder}")


CLASSES = (Export,)
