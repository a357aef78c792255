"""The Export button."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from .. import api
from ..blender.crowds.records import armatures_of
from .common.base import Button, armatures_in


class Export(Button):
    """Write each character, or the whole shot in one file, with plain bones and skins for another program"""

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
            ("USD", "USD", "Skeleton, skin and motion, as binary USD"),
        ),
    )
    together: BoolProperty(
        name="One File", description="The cast, the crowds, props, doors and cameras together"
    )
    with_set: BoolProperty(name="With the Set", description="That file holds the set too")

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "format")
        self.layout.prop(self, "together")
        row = self.layout.row()
        row.active = self.together
        row.prop(self, "with_set")

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        crowds = context.scene.motion_fusion.crowds
        animated = any(
            armature.animation_data for armature in (*armatures_in(context), *armatures_of(crowds))
        )
        return None if animated or any(crowd.instancer for crowd in crowds) else "Fuse first"

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.ask_for_file(context)

    def run(self, context: Any) -> None:
        folder = Path(bpy.path.abspath(self.directory))
        paths = api.export(
            folder,
            format=self.format,
            together=self.together,
            with_set=self.together and self.with_set,
            scene=context.scene,
        )
        self.report({"INFO"}, f"Exported {', '.join(path.name for path in paths[:5])} to {folder}")


CLASSES = (Export,)
