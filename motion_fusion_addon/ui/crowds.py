"""The Crowds panel: populating a floor, a crowd's settings, and single extras."""

import re
from itertools import count
from typing import Any

import bpy
from bpy.props import IntProperty

from .. import api
from ..api.crowds import add_entrance
from ..api.extras import changed_job, deleted_from, nearest_instance, restore_extras
from ..api.fusing import populate_job
from ..blender.crowds.records import sources_of
from ..blender.scene.units import metres_per_unit
from ..blender.settings import in_scene
from ..core.errors import MotionFusionError
from ..core.model.crowd import CrowdOptions
from ..core.progress import Job
from .cast import selected_armatures
from .common.base import Button, FoldedPanel, Panel, scene_settings
from .common.jobs import draw_job
from .common.lists import Listing, object_name, of_scene
from .common.rows import draw_settings
from .common.selection import select_only
from .fusing import FuseButton
from .packs import add_default_pack
from .pointing.placing import PlaceMarker

SEAT_WORDS = re.compile(r"bench|chair|seat|sofa|couch|stool|pew", re.IGNORECASE)
"""Populate takes objects with such names for seats."""
FLOOR_EACH, USUAL_COUNTS = 18.0, (2, 60)
"""Square metres for each extra where no count is given, and the least and the most extras then."""


def _crowd_row(layout: Any, context: Any, crowd: Any) -> None:
    layout.prop(crowd, "name", text="", emboss=False, icon="COMMUNITY")


CROWDS = of_scene("crowd", "crowds", _crowd_row)


def _floor(context: Any) -> Any:
    """The active object, if it is selected and may be a floor."""
    obj = context.active_object
    is_solid = obj and (obj.type == "MESH" or obj.instance_collection) and not obj.find_armature()
    return obj if is_solid and obj.select_get() else None


def _usual_count(floor: Any) -> int:
    width, depth = (size * metres_per_unit(bpy.context.scene) for size in sorted(floor.dimensions)[1:])
    return min(max(round(width * depth / FLOOR_EACH), USUAL_COUNTS[0]), USUAL_COUNTS[1])


class Populate(FuseButton):
    """Fill the selected floor with people who walk, talk, stand and sit, and fuse the shot"""

    bl_idname = "motion_fusion.add_crowd"
    bl_label = "Populate"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _floor(context) else "Select the floor first"

    def job_for(self, context: Any) -> Job[api.FuseResult]:
        scene, floor, settings = context.scene, _floor(context), scene_settings(context)
        if not (settings.cast or settings.crowds):
            add_default_pack(self, context)
        names = ("People" if number == 1 else f"People ({number})" for number in count(1))
        seats = [obj for obj in scene.objects if SEAT_WORDS.search(obj.name) and obj != floor]
        return populate_job(
            scene,
            name=next(name for name in names if name not in settings.crowds),
            area=floor,
            count=context.window_manager.motion_fusion_count or _usual_count(floor),
            seats=[obj for obj in seats if obj.type == "MESH" or obj.children or obj.instance_collection],
        )


def _picked(context: Any) -> list[str]:
    """The names of the selected extras; of an instancer, that of the one nearest to the 3D cursor."""
    crowds, selected = scene_settings(context).crowds, set(context.selected_objects)
    names = [
        extra.armature.name
        for crowd in crowds
        for extra in crowd.extras
        if extra.armature and any(part.object in selected for part in extra.parts)
    ]
    cursor = context.scene.cursor.location
    return names + [nearest_instance(crowd, cursor) for crowd in crowds if crowd.instancer in selected]


class ExtraButton(FuseButton):
    """A button for the selected extras."""

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        made = {obj for crowd in scene_settings(context).crowds for obj in crowd.made_objects()}
        advice = "Select an extra. For an instance, select the crowd and put the 3D cursor on it"
        return advice if made.isdisjoint(context.selected_objects) else None


class RedrawExtra(ExtraButton):
    """Draw somebody else for each selected extra, and fuse. The others stay as they are"""

    bl_idname = "motion_fusion.redraw_extra"
    bl_label = "Redraw"

    def job_for(self, context: Any) -> Job[api.FuseResult]:
        return changed_job(context.scene, redraw=_picked(context))


class RemoveExtra(ExtraButton):
    """Delete the selected extras, and fuse. The others stay as they are"""

    bl_idname = "motion_fusion.remove_extra"
    bl_label = "Delete"

    def job_for(self, context: Any) -> Job[api.FuseResult]:
        return changed_job(context.scene, remove=_picked(context))


class PromoteExtra(Button):
    """Move the selected extras to the cast. They are locked, so that their keys stay until you direct them"""

    bl_idname = "motion_fusion.promote_extra"
    bl_label = "Promote"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return ExtraButton.why_not(context)

    def run(self, context: Any) -> None:
        names = [api.promote_extra(name).armature.name for name in _picked(context)]
        self.report({"INFO"}, f"{', '.join(names)}: now in the cast, and locked. Unlock to direct")


class CrowdButton(Button):
    """A button for the highlighted crowd."""

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if CROWDS.active(context) else "Populate a floor first"


class AddSeat(CrowdButton):
    """Let this crowd sit on the selected objects"""

    bl_idname = "motion_fusion.add_seat"
    bl_label = "Add Selected Seats"

    def run(self, context: Any) -> None:
        crowd = CROWDS.active(context)
        known = {crowd.area, *crowd.made_objects(), *(each.object for each in crowd.seats)}
        if not (seats := [obj for obj in context.selected_objects if obj not in known]):
            raise MotionFusionError("Select benches or chairs that are not in the list yet.")
        for seat in seats:
            crowd.seats.add().object = seat


class AddEntrance(CrowdButton):
    """Mark a place at the 3D cursor that this crowd walks to and from. With none, they are found"""

    bl_idname = "motion_fusion.add_entrance"
    bl_label = "Add Entrance"

    def run(self, context: Any) -> None:
        select_only(context, add_entrance(CROWDS.active(context), context.scene.cursor.location))


class AddCrowdRig(CrowdButton):
    """Draw this crowd from the selected characters, as copies that share their meshes"""

    bl_idname = "motion_fusion.add_crowd_rig"
    bl_label = "Use Selected Characters"

    def run(self, context: Any) -> None:
        from ..blender.rigs import read_rig

        crowd = CROWDS.active(context)
        known = {*crowd.made_objects(), *sources_of(crowd)}
        if not (rigs := [read_rig(obj) for obj in selected_armatures(context) if obj not in known]):
            raise MotionFusionError("Select characters of your own that are not in the list yet.")
        for rig in rigs:
            crowd.rigs.add().object = rig.obj


class RestoreExtras(CrowdButton):
    """Have the next Fuse bring back the extras that were deleted"""

    bl_idname = "motion_fusion.restore_extras"
    bl_label = "Restore Deleted"

    def run(self, context: Any) -> None:
        restore_extras(CROWDS.active(context))


def _seat_row(layout: Any, context: Any, seat: Any) -> None:
    object_name(layout, context, seat.object, "MESH_CUBE")


def _entrance_row(layout: Any, context: Any, entrance: Any) -> None:
    object_name(layout, context, entrance.object, "MESH_CIRCLE")
    if in_scene(context.scene, marker := entrance.object):
        layout.operator(PlaceMarker.bl_idname, text="", icon="RESTRICT_SELECT_OFF").name = marker.name


def _rig_row(layout: Any, context: Any, rig: Any) -> None:
    if rig.file:
        layout.label(text=bpy.path.basename(rig.file), icon="FILE", translate=False)
    else:
        object_name(layout, context, rig.object, "ARMATURE_DATA")


SEATS = Listing("seat", CROWDS.active, "seats", "active_seat", _seat_row)
ENTRANCES = Listing("entrance", CROWDS.active, "entrances", "active_entrance", _entrance_row)
RIGS = Listing("crowd_rig", CROWDS.active, "rigs", "active_crowd_rig", _rig_row)


class CrowdsPanel(Panel):
    bl_idname = "MOTIONFUSION_PT_crowds"
    bl_label = "Crowds"

    def fill(self, layout: Any, context: Any) -> None:
        if not scene_settings(context).crowds or Populate.is_running():
            row, manager = layout.row(align=True), context.window_manager
            row.use_property_split = False
            draw_job(row, Populate, icon="COMMUNITY")
            if not Populate.is_running():
                row.prop(
                    manager, "motion_fusion_count", text="Count" if manager.motion_fusion_count else "Auto"
                )
            return
        CROWDS.draw(layout, context, least_rows=1)
        if crowd := CROWDS.active(context):
            column = layout.column()
            column.prop(crowd, "area")
            draw_settings(column, context, crowd, CrowdOptions, "crowd")
        row = layout.row(align=True)
        for button in (RedrawExtra, RemoveExtra):
            draw_job(row, button)
        row.operator(PromoteExtra.bl_idname)
        if crowd and deleted_from(crowd):
            layout.operator(RestoreExtras.bl_idname, icon="LOOP_BACK")


class CrowdPanel(FoldedPanel):
    """A part of the Crowds panel, about the highlighted crowd."""

    bl_parent_id = CrowdsPanel.bl_idname

    @classmethod
    def poll(cls, context: Any) -> bool:
        return CROWDS.active(context) is not None and not Populate.is_running()


class SharesPanel(CrowdPanel):
    bl_idname = "MOTIONFUSION_PT_crowd_shares"
    bl_label = "Shares"

    def fill(self, layout: Any, context: Any) -> None:
        draw_settings(layout.column(align=True), context, CROWDS.active(context), CrowdOptions, "shares")


class PlacesPanel(CrowdPanel):
    bl_idname = "MOTIONFUSION_PT_crowd_places"
    bl_label = "Seats and Entrances"

    def fill(self, layout: Any, context: Any) -> None:
        SEATS.draw(layout, context, "Seats")
        ENTRANCES.draw(layout, context, "Entrances")


class LooksPanel(CrowdPanel):
    bl_idname = "MOTIONFUSION_PT_crowd_looks"
    bl_label = "Looks and Keys"

    def fill(self, layout: Any, context: Any) -> None:
        RIGS.draw(layout, context, "Characters")
        draw_settings(layout.column(), context, CROWDS.active(context), CrowdOptions, "looks")


CLASSES = (
    Populate,
    RedrawExtra,
    RemoveExtra,
    PromoteExtra,
    RestoreExtras,
    AddSeat,
    AddEntrance,
    AddCrowdRig,
    *CROWDS.classes("Remove this crowd with its people. Those who were promoted stay", api.remove_crowd),
    *SEATS.classes("Keep the crowd off this seat"),
    *ENTRANCES.classes("Remove this entrance and its marker"),
    *RIGS.classes("Stop drawing the crowd from this character"),
    CrowdsPanel,
    SharesPanel,
    PlacesPanel,
    LooksPanel,
)


def register() -> None:
    """The count for the next Populate is no part of the scene."""
    bpy.types.WindowManager.motion_fusion_count = IntProperty(
        name="Count", description="How many people Populate adds. 0 goes by the floor's size", min=0
    )


def unregister() -> None:
    """Remove that count."""
    del bpy.types.WindowManager.motion_fusion_count
