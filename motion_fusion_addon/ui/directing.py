"""The parts of the Cast panel that direct the active character."""

from typing import Any

import bpy
from bpy.props import IntProperty

from .. import api
from ..core.model.options import CharacterOptions
from .common.base import CharacterButton, CharacterPanel, active_character, main_region
from .common.lists import Listing, object_name, of_character
from .common.rows import draw_settings, draw_time
from .common.selection import select_only
from .node_editor import draw_tree_choice
from .pointing.placing import draw_marker


class AddWaypoint(CharacterButton):
    """Add a place to pass on the way to the goal, as a marker to drag"""

    bl_idname = "motion_fusion.add_waypoint"
    bl_label = "Add Waypoint"

    def run(self, context: Any) -> None:
        select_only(context, api.add_waypoint(active_character(context)).marker)


class MoveWaypoint(CharacterButton):
    """Pass this waypoint earlier or later than its neighbor in the list"""

    bl_idname = "motion_fusion.move_waypoint"
    bl_label = "Move Waypoint"

    by: IntProperty(name="Places", default=1)

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if WAYPOINTS.active(context) else "Pick a waypoint in the list"

    def run(self, context: Any) -> None:
        WAYPOINTS.move_active(context, self.by)


class DrawRoute(CharacterButton):
    """Draw the route on the floor in one stroke, then press Tab"""

    bl_idname = "motion_fusion.draw_route"
    bl_label = "Draw Route"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return super().why_not(context) if context.mode == "OBJECT" else "Switch to Object Mode first"

    def run(self, context: Any) -> None:
        curve = api.add_curve(active_character(context))
        select_only(context, curve)
        if main_region(context.area, "VIEW_3D") and context.active_object == curve:
            context.scene.tool_settings.curve_paint_settings.depth_mode = "SURFACE"
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.wm.tool_set_by_id(name="builtin.draw")


class AddPin(CharacterButton):
    """Hold a hand or a foot on a marker at the 3D cursor, from the current frame"""

    bl_idname = "motion_fusion.add_pin"
    bl_label = "Add Pin"

    def run(self, context: Any) -> None:
        select_only(context, api.add_pin(active_character(context)).target)


class AddLook(CharacterButton):
    """Look at a marker at the 3D cursor, from the current frame"""

    bl_idname = "motion_fusion.add_look"
    bl_label = "Add Look"

    def run(self, context: Any) -> None:
        select_only(context, api.add_look(active_character(context)).target)


class PreferClip(CharacterButton):
    """Pick a clip of the library that this character uses before the others of its mode"""

    bl_idname = "motion_fusion.add_preference"
    bl_label = "Prefer a Clip"

    def run(self, context: Any) -> None:
        api.prefer_clip(active_character(context))


def _waypoint_row(layout: Any, context: Any, waypoint: Any) -> None:
    object_name(layout, context, waypoint.marker, "TIME" if waypoint.time or waypoint.wait else "SPHERE")


def _aim_row(layout: Any, context: Any, aim: Any) -> None:
    object_name(layout, context, aim.target, "EMPTY_AXIS")
    layout.label(text=f"{aim.frame_start} to {aim.frame_end}")


def _clip_row(layout: Any, context: Any, choice: Any) -> None:
    layout.label(icon="ACTION")
    layout.prop_search(choice, "name", context.scene.motion_fusion_library, "clips", text="")


WAYPOINTS = of_character("waypoint", _waypoint_row)
PINS = of_character("pin", _aim_row)
LOOKS = of_character("look", _aim_row)
PREFERENCES = Listing("preference", active_character, "clips", "active_clip", _clip_row)


class RoutePanel(CharacterPanel):
    bl_idname = "MOTIONFUSION_PT_route"
    bl_label = "Route"

    def fill(self, layout: Any, context: Any) -> None:
        member = active_character(context)
        draw_marker(layout, context, member, "start")
        layout.prop(member, "use_heading")
        layout.prop(member, "face", text="Face at Goal")
        row = layout.row(align=True)
        row.prop(member, "curve")
        row.operator(DrawRoute.bl_idname, text="", icon="GREASEPENCIL")
        WAYPOINTS.draw_movable(layout, context, MoveWaypoint.bl_idname, "Waypoints")
        if waypoint := WAYPOINTS.active(context):
            column = layout.column()
            draw_marker(column, context, waypoint, "marker")
            draw_time(column, context, waypoint, "time", "Auto")
            draw_time(column, context, waypoint, "wait")


class TimingPanel(CharacterPanel):
    bl_idname = "MOTIONFUSION_PT_timing"
    bl_label = "Timing"

    def fill(self, layout: Any, context: Any) -> None:
        column, member = layout.column(), active_character(context)
        row = column.row()
        row.active = bool(member.goal or member.curve)
        draw_time(row, context, member, "arrive", "Auto")
        draw_settings(column, context, member, CharacterOptions, "timing")


class StylePanel(CharacterPanel):
    bl_idname = "MOTIONFUSION_PT_style"
    bl_label = "Style"

    def fill(self, layout: Any, context: Any) -> None:
        draw_settings(layout.column(), context, active_character(context), CharacterOptions, "style")


class BehaviorPanel(CharacterPanel):
    bl_idname = "MOTIONFUSION_PT_behavior"
    bl_label = "Behavior"

    def fill(self, layout: Any, context: Any) -> None:
        member = active_character(context)
        draw_tree_choice(layout, member, own=True)
        draw_settings(layout, context, member, CharacterOptions, "behavior")
        PREFERENCES.draw(layout, context, "Preferred Clips")


class AimsPanel(CharacterPanel):
    bl_idname = "MOTIONFUSION_PT_aims"
    bl_label = "Pins and Looks"

    def fill(self, layout: Any, context: Any) -> None:
        for listing, title in ((PINS, "Pins"), (LOOKS, "Looks")):
            listing.draw(layout, context, title)
            if aim := listing.active(context):
                if listing is PINS:
                    layout.prop(aim, "limb")
                draw_marker(layout, context, aim, "target")
                column = layout.column(align=True)
                for name in ("frame_start", "frame_end"):
                    draw_time(column, context, aim, name)
                layout.separator()


CLASSES = (
    AddWaypoint,
    MoveWaypoint,
    DrawRoute,
    AddPin,
    AddLook,
    PreferClip,
    *WAYPOINTS.classes("Remove this waypoint and its marker"),
    *PINS.classes("Remove this pin and its marker"),
    *LOOKS.classes("Remove this look and its marker"),
    *PREFERENCES.classes("Stop preferring this clip. It stays in the library"),
    RoutePanel,
    TimingPanel,
    StylePanel,
    BehaviorPanel,
    AimsPanel,
)
