"""The Direct tool: a click on a seat, a prop, a person or the floor offers the tasks that fit it."""

from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.props import BoolProperty, FloatVectorProperty, StringProperty

from ...core.errors import MotionFusionError
from ..common.base import Button, active_character, main_region, scene_settings
from ..stand_ins import add_mannequin_at
from .rays import owner_of, surface_under

if TYPE_CHECKING:
    from ...api.offers import Offer, Pointed

SELECT_TOOL = "builtin.select_box"


def offers_at(operator: Any, context: Any, pointed: "Pointed") -> list["Offer"]:
    """The active character's tasks; then turning to another character, or adding one."""
    from ...api.offers import Offer, character_of, offers_for

    member, other = active_character(context), character_of(context.scene, pointed.object)
    offers = offers_for(member, pointed) if member and not member.locked else []
    if other and other != member:
        settings = scene_settings(context)
        take = partial(setattr, settings, "active_character", list(settings.cast).index(other))
        offers.insert(0, Offer("direct", f"Direct {other.armature.name}", "RESTRICT_SELECT_OFF", take))
    if pointed.is_level and not other and (not offers or any(each.key == "go" for each in offers)):
        add = partial(add_mannequin_at, operator, context, pointed.point)
        offers.append(Offer("mannequin", "Add Mannequin Here", "OUTLINER_OB_ARMATURE", add))
    return offers


class TakeOffer(Button):
    """Do this with what was clicked. Tasks go to the end of the list"""

    bl_idname = "motion_fusion.take_offer"
    bl_label = "Direct"

    key: StringProperty(name="Offer", description="Such as sit, pick_up, talk, go or run")
    object: StringProperty(name="Object", description="The name of what was clicked")
    point: FloatVectorProperty(name="Point", description="Where it was clicked")
    is_level: BoolProperty(name="Level", description="The surface there is level", default=True)

    def run(self, context: Any) -> None:
        from ...api.offers import Pointed
        from ...api.tasks import checked_item

        pointed = Pointed(checked_item(context.scene, self.object), self.point[:], self.is_level)
        offers = {each.key: each for each in offers_at(self, context, pointed)}
        if self.key not in offers:
            raise MotionFusionError(
                f"'{self.object}' offers {', '.join(offers) or 'nothing'}, not '{self.key}'."
            )
        offers[self.key].take()


class Point(Button):
    """Offer the tasks that fit what is under the mouse"""

    bl_idname = "motion_fusion.point"
    bl_label = "Offer Tasks"
    bl_options: ClassVar[set[str]] = {"INTERNAL"}

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if main_region(context.area, "VIEW_3D") else "Click in a 3D viewport"

    def invoke(self, context: Any, event: Any) -> set[str]:
        from ...api.offers import Pointed
        from ...api.tasks import next_place

        member = active_character(context)
        if not (hit := surface_under(context, event, next_place(member).z if member else None)):
            return {"CANCELLED"}
        pointed = Pointed(owner_of(context, hit), hit.point[:], hit.is_level)
        try:
            offers = offers_at(self, context, pointed)
        except MotionFusionError as error:
            return self.refuse(context, error)

        def draw(menu: Any, _context: Any) -> None:
            for offer in offers:
                entry = menu.layout.operator(
                    TakeOffer.bl_idname, text=offer.text, icon=offer.icon, translate=False
                )
                entry.key, entry.object = offer.key, pointed.object.name
                entry.point, entry.is_level = pointed.point, pointed.is_level
                if offer.key == "direct":
                    menu.layout.separator()

        if offers:
            title = member.armature.name + " (locked)" * member.locked if member else "Nobody yet"
            context.window_manager.popup_menu(draw, title=title)
        return {"FINISHED"}


class DirectTool(bpy.types.WorkSpaceTool):
    bl_idname = "motion_fusion.direct"
    bl_label = "Direct"
    bl_description = "Click a seat, a prop, a person or the floor, to give the active character a task there"
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_icon = "ops.pose.breakdowner"
    bl_cursor = "CROSSHAIR"
    bl_keymap = ((Point.bl_idname, {"type": "LEFTMOUSE", "value": "CLICK"}, None),)


def is_directing(context: Any) -> bool:
    """Whether the viewport's tool is ours."""
    tool = context.workspace and context.workspace.tools.from_space_view3d_mode(context.mode)
    return bool(tool) and tool.idname == DirectTool.bl_idname


class ToggleDirecting(Button):
    """Give tasks by clicking seats, props, people and the floor. Press it again to select as usual"""

    bl_idname = "motion_fusion.toggle_directing"
    bl_label = "Direct by Clicking"
    bl_options: ClassVar[set[str]] = set()

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return Point.why_not(context) if context.mode == "OBJECT" else "Switch to Object Mode first"

    def run(self, context: Any) -> None:
        bpy.ops.wm.tool_set_by_id(name=SELECT_TOOL if is_directing(context) else DirectTool.bl_idname)


def register() -> None:
    """Add the tool to the toolbar, where there is one."""
    if not bpy.app.background:
        bpy.utils.register_tool(DirectTool, separator=True)


def unregister() -> None:
    """Undo `register`."""
    if not bpy.app.background:
        bpy.utils.unregister_tool(DirectTool)


CLASSES = (TakeOffer, Point, ToggleDirecting)
