"""What all panels and buttons share."""

import textwrap
from typing import Any, ClassVar

import bpy

from ...blender.settings import in_scene
from ...core.errors import MotionFusionError

TAB = "Motion Fusion"
NAVIGATION = ("MOUSEMOVE", "INBETWEEN", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "TIMER", "WINDOW")
"""How the types of those events begin that only move the view, or are not the user's."""
_LETTER_WIDTH = 6.2
_MARGINS = 75


class Panel(bpy.types.Panel):
    """A panel in our tab of the 3D viewport's sidebar. Subclasses fill in `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB

    def draw(self, context: Any) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        self.fill(self.layout, context)

    def fill(self, layout: Any, context: Any) -> None:
        """Draw the panel's contents."""


class FoldedPanel(Panel):
    """A panel that starts closed."""

    bl_options: ClassVar[set[str]] = {"DEFAULT_CLOSED"}


class Button(bpy.types.Operator):
    """An operator that is one undo step and shows a refusal as a message. Subclasses fill in `run`."""

    bl_options: ClassVar[set[str]] = {"UNDO"}
    refusal_level: ClassVar[str] = "ERROR"
    """An error opens a box under the mouse, and a warning does not."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        linked = context.scene.library and "This scene is linked from another file: make it local first"
        reason = linked or cls.why_not(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        """Why the button is disabled, for its tooltip; None where it can be pressed."""
        return None

    def execute(self, context: Any) -> set[str]:
        try:
            self.run(context)
        except MotionFusionError as error:
            return self.refuse(context, error)
        if context.window_manager.motion_fusion_live:
            context.scene.update_tag()  # A setting that Python changes is reported to nobody.
        redraw()
        return {"FINISHED"}

    def run(self, context: Any) -> None:
        """Do the work, through `api`."""

    def refuse(self, context: Any, error: MotionFusionError) -> set[str]:
        """Show why nothing was done."""
        self.report({self.refusal_level}, str(error))
        return {"CANCELLED"}

    def ask_for_file(self, context: Any) -> set[str]:
        """Open the file browser, which then runs the button."""
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class CharacterButton(Button):
    """A button that acts on the active character."""

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if active_character(context) else "Pick a character in the cast"


class CharacterPanel(FoldedPanel):
    """A part of the Cast panel, folded away, about the active character."""

    bl_parent_id = "MOTIONFUSION_PT_cast"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_character(context) is not None


def active_item(owner: Any, items: str, index: str) -> Any:
    """The highlighted item of a list, or None."""
    collection, position = getattr(owner, items), getattr(owner, index)
    return collection[position] if 0 <= position < len(collection) else None


def scene_settings(context: Any) -> Any:
    """The shot's settings."""
    return context.scene.motion_fusion


def cast_in(context: Any) -> list[Any]:
    """The characters whose armatures are in the scene. Unlike `cast_of` it never refuses: a panel can't."""
    return [member for member in scene_settings(context).cast if in_scene(context.scene, member.armature)]


def armatures_in(context: Any) -> list[Any]:
    """Those characters' armatures."""
    return [member.armature for member in cast_in(context)]


def free_armatures(context: Any) -> list[Any]:
    """The armatures of those that are not locked."""
    return [member.armature for member in cast_in(context) if not member.locked]


def active_character(context: Any) -> Any:
    """The settings of the character highlighted in the cast, or None if there is none or it was deleted."""
    member = active_item(scene_settings(context), "cast", "active_character")
    return member if member and in_scene(context.scene, member.armature) else None


def draw_optional(layout: Any, owner: Any, name: str, inside: str = "", unset: str = "Auto") -> None:
    """Draw a number for which 0 means none, and shows the word `unset`. Others show the words `inside`."""
    split = layout.split(factor=0.4)
    split.use_property_split = False
    label = split.row()
    label.alignment = "RIGHT"
    label.label(text=owner.bl_rna.properties[name].name)
    split.prop(owner, name, text=inside if getattr(owner, name) else unset)


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """Draw text wrapped to the region's width, since a label is one line."""
    width = context.region.width / (context.preferences.system.ui_scale or 1.0)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(16, int((width - _MARGINS) / _LETTER_WIDTH)))):
        column.label(text=line, icon=icon if number == 0 or icon == "NONE" else "BLANK1")


def main_region(area: Any, editor: str) -> Any:
    """The view of an area, if that is an editor of this type and is on a screen; else None."""
    if bpy.app.background or area is None or area.type != editor:
        return None
    return next(region for region in area.regions if region.type == "WINDOW")


def redraw(*only: str) -> None:
    """Redraw the editors that show our state, or `only` some types of region: a viewport can be slow."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type in {"VIEW_3D", "NODE_EDITOR", "DOPESHEET_EDITOR"} else ():
                if not only or region.type in only:
                    region.tag_redraw()
