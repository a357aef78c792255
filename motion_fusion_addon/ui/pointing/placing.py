"""Sliding a marker over the set."""

from typing import Any

from bpy.props import StringProperty

from ...blender.settings import in_scene
from ...core.errors import MotionFusionError
from ..common.base import NAVIGATION, Button, main_region
from ..common.selection import select_only
from .rays import surface_under


class PlaceMarker(Button):
    """Select this marker and slide it over the set's surfaces. Click to put it down, or press Esc"""

    bl_idname = "motion_fusion.place_marker"
    bl_label = "Place Marker"

    name: StringProperty(name="Marker", description="The name of the object")

    def run(self, context: Any) -> None:
        marker = context.scene.objects.get(self.name)
        select_only(context, marker)
        if context.mode != "OBJECT" or not marker or context.view_layer.objects.active != marker:
            raise MotionFusionError(f"'{self.name}' can't be selected: unhide it, and switch to Object Mode.")

    def invoke(self, context: Any, event: Any) -> set[str]:
        outcome = self.execute(context)
        if outcome != {"FINISHED"} or not main_region(context.area, "VIEW_3D"):
            return outcome
        marker = context.active_object
        self.location, self.floor = marker.location.copy(), marker.matrix_world.translation.z
        context.workspace.status_text_set(f"Click to put {marker.name} down. Esc leaves it where it was")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        marker = context.scene.objects.get(self.name)
        pressed = event.type if event.value == "PRESS" and not event.alt else ""
        if not marker or pressed in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if pressed in ("LEFTMOUSE", "RET"):
            context.workspace.status_text_set(None)
            return {"FINISHED"}
        if event.type == "MOUSEMOVE":
            hit = surface_under(context, event, self.floor, bodies=False)
            if hit and hit.object != marker:
                marker.matrix_world.translation = hit.point
        return {"PASS_THROUGH"} if event.alt or event.type.startswith(NAVIGATION) else {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        context.workspace.status_text_set(None)
        if marker := context.scene.objects.get(self.name):
            marker.location = self.location


def draw_marker(layout: Any, context: Any, owner: Any, name: str, title: str = "") -> Any:
    """Draw a setting that points to a marker, with the button that places it, and return their row."""
    row = layout.row(align=True)
    row.prop(owner, name, text=title or owner.bl_rna.properties[name].name)
    if in_scene(context.scene, marker := getattr(owner, name)) and marker.type != "ARMATURE":
        row.operator(PlaceMarker.bl_idname, text="", icon="RESTRICT_SELECT_OFF").name = marker.name
    return row


CLASSES = (PlaceMarker,)
