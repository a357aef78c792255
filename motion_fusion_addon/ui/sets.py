"""The Set panel: shot files, objects that are read differently, and places for one at a time."""

from typing import Any, ClassVar

import numpy as np
from bpy.props import EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from .. import api
from ..blender.markers import markers_in
from ..blender.scene.scenes import in_context
from ..blender.scene.units import metres_per_unit
from ..core.errors import MotionFusionError
from ..core.model.settings import Place, declared
from ..core.model.things import DoorOptions
from ..core.wording import listed
from .common.base import Button, FoldedPanel, Panel, active_character, main_region, paragraph, scene_settings
from .common.lists import Listing, object_name, of_scene
from .common.rows import draw_setting
from .common.selection import select_only
from .pointing.placing import draw_marker
from .pointing.storeys import draw_storeys


def frame_the_shot(context: Any, scene: Any) -> None:
    """Bring the markers of a scene that was just loaded into view. The whole set may be far larger."""
    if view := main_region(context.area, "VIEW_3D"):
        with in_context(scene):
            places = np.array([marker.matrix_world.translation for marker in markers_in(scene)])
        if len(places):
            low, high = places.min(axis=0), places.max(axis=0)
            view.data.view_location = (low + high) / 2
            view.data.view_distance = 1.5 * np.linalg.norm(high - low) + 3 / metres_per_unit(scene)


class LoadDemo(Button):
    """Add a scene with a garden, a cast and passers-by, ready to fuse"""

    bl_idname = "motion_fusion.load_demo"
    bl_label = "Load Demo"

    def run(self, context: Any) -> None:
        frame_the_shot(context, api.load_demo())


class LoadShot(Button, ImportHelper):
    """Add a scene with the set, the cast and the meetings of a shot file"""

    bl_idname = "motion_fusion.load_shot"
    bl_label = "Load Shot"

    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    def run(self, context: Any) -> None:
        frame_the_shot(context, api.load_shot(self.filepath))


class SaveShot(Button, ExportHelper):
    """Write this scene's blocking as a shot file"""

    bl_idname = "motion_fusion.save_shot"
    bl_label = "Save Shot"
    bl_options: ClassVar[set[str]] = set()
    filename_ext = ".toml"

    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        settings = scene_settings(context)
        return None if settings.cast or settings.crowds else "Add a character or a crowd first"

    def run(self, context: Any) -> None:
        left_out = api.save_shot(self.filepath)
        if left_out:
            self.report({"WARNING"}, f"Saved. {' '.join(left_out)}")
        else:
            self.report({"INFO"}, f"Saved {self.filepath}")


class AddMark(Button):
    """Read the selected objects, with their children, as no obstacle, as no floor, or as doors"""

    bl_idname = "motion_fusion.add_mark"
    bl_label = "Mark Selected"
    bl_property = "kind"

    kind: EnumProperty(
        name="Mark",
        items=[
            ("IGNORE", "Ignore", "The selected objects are no obstacle, like a curtain"),
            ("NO_FLOOR", "No Floor", "The selected objects are obstacles that nobody may stand on"),
            ("DOOR", "Door", "The selected objects are doors that characters open"),
        ],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if context.selected_objects else "Select the objects to mark"

    def run(self, context: Any) -> None:
        api.mark(context.selected_objects, kind=self.kind)


class FindDoors(Button):
    """Mark all that looks like a door, by its name or its shape, as one that characters open"""

    bl_idname = "motion_fusion.find_doors"
    bl_label = "Find Doors"

    def run(self, context: Any) -> None:
        if not (found := api.find_doors()):
            raise MotionFusionError("No further door was found: select one, and press Door.")
        self.report({"INFO"}, f"Marked {listed([obj.name for obj in found], 4)}")


class AddDoorPlace(Button):
    """Correct this with a marker at the 3D cursor"""

    bl_idname = "motion_fusion.add_door_place"
    bl_label = "Add Marker"

    key: EnumProperty(name="Place", items=[(name, name.title(), "") for name in ("hinge", "handle", "swing")])

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        mark = MARKS.active(context)
        return None if mark and mark.object and mark.kind == "DOOR" else "Pick a door in the list"

    def run(self, context: Any) -> None:
        mark = api.set_door(MARKS.active(context).object, **{self.key: tuple(context.scene.cursor.location)})
        select_only(context, getattr(mark, self.key))


class AddResource(Button):
    """Mark a place at the 3D cursor as for one character at a time. Doors and stairs need no mark"""

    bl_idname = "motion_fusion.add_resource"
    bl_label = "Add Resource"

    def run(self, context: Any) -> None:
        select_only(context, api.add_resource().marker)


class AddUser(Button):
    """Keep this place for the characters in this list, starting with the active one"""

    bl_idname = "motion_fusion.add_user"
    bl_label = "Limit to Characters"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return (
            None
            if RESOURCES.active(context) and active_character(context)
            else "Pick a resource and a character"
        )

    def run(self, context: Any) -> None:
        api.reserve_resource(RESOURCES.active(context), active_character(context))


def _mark_row(layout: Any, context: Any, mark: Any) -> None:
    object_name(layout, context, mark.object, "OBJECT_DATA")
    layout.prop(mark, "kind", text="", emboss=False)


def _draw_door(layout: Any, context: Any, mark: Any) -> None:
    for setting in declared(DoorOptions).values():
        if setting.kind != Place():
            draw_setting(layout, context, mark, setting)
            continue
        row = draw_marker(layout, context, mark, setting.name, setting.title)
        if not getattr(mark, setting.name):
            row.operator(AddDoorPlace.bl_idname, text="", icon="ADD").key = setting.name


def _resource_row(layout: Any, context: Any, resource: Any) -> None:
    object_name(layout, context, resource.marker, "SPHERE")


def _user_row(layout: Any, context: Any, user: Any) -> None:
    layout.label(icon="USER")
    layout.prop(user, "armature", text="")


MARKS = of_scene("mark", "marks", _mark_row)
RESOURCES = of_scene("resource", "resources", _resource_row)
USERS = Listing("user", RESOURCES.active, "only", "active_only", _user_row)


class SetPanel(Panel):
    bl_idname = "MOTIONFUSION_PT_set"
    bl_label = "Set"

    def fill(self, layout: Any, context: Any) -> None:
        if not scene_settings(context).cast:
            paragraph(layout, context, "Every mesh in the scene is part of the set. To see a shot first:")
            row = layout.row(align=True)
            row.operator(LoadDemo.bl_idname, icon="SCENE_DATA")
            row.operator(LoadShot.bl_idname, icon="FILE_FOLDER")
        column = layout.column(align=True)
        draw_storeys(column, context)
        column.operator(FindDoors.bl_idname, icon="VIEWZOOM")


class MarksPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_marks"
    bl_parent_id = SetPanel.bl_idname
    bl_label = "Marks"

    def fill(self, layout: Any, context: Any) -> None:
        row = layout.row(align=True)
        for kind, text in (("DOOR", "Door"), ("IGNORE", "Ignore"), ("NO_FLOOR", "No Floor")):
            row.operator(AddMark.bl_idname, text=text).kind = kind
        if scene_settings(context).marks:
            MARKS.draw(layout, context)
        if (mark := MARKS.active(context)) and mark.kind == "DOOR":
            _draw_door(layout.column(), context, mark)


class ResourcesPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_resources"
    bl_parent_id = MarksPanel.bl_idname
    bl_label = "Resources"

    def fill(self, layout: Any, context: Any) -> None:
        RESOURCES.draw(layout, context)
        if resource := RESOURCES.active(context):
            draw_marker(layout, context, resource, "marker")
            if resource.marker:
                layout.prop(resource.marker, "empty_display_size", text="Radius")
            USERS.draw(layout, context, "Only For")


CLASSES = (
    LoadDemo,
    LoadShot,
    SaveShot,
    AddMark,
    FindDoors,
    AddDoorPlace,
    AddResource,
    AddUser,
    *MARKS.classes("Read this object as an ordinary part of the set again"),
    *RESOURCES.classes("Remove this resource and its marker"),
    *USERS.classes("Take this character off the list; with nobody on it, the place is for all"),
    SetPanel,
    MarksPanel,
    ResourcesPanel,
)
