"""The sidebar's lists. One description gives each its rows and its Remove button."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy

from ... import api
from ...blender.settings import in_scene
from .base import Button, active_character, active_item, scene_settings


@dataclass(frozen=True)
class Listing:
    """A collection in the settings.

    Attributes:
        noun: What it holds. Its buttons are `motion_fusion.add_<noun>` and `motion_fusion.remove_<noun>`.
        owner: Finds, from the context, the settings that have the properties named by `items` and `index`.
        row: Draws an item, given the layout, the context and the item.
        menu: The menu that adds an item, where there are several kinds.
    """

    noun: str
    owner: Callable[[Any], Any]
    items: str
    index: str
    row: Callable[[Any, Any, Any], None]
    menu: str = ""

    def active(self, context: Any) -> Any:
        """The highlighted item, or None."""
        owner = self.owner(context)
        return active_item(owner, self.items, self.index) if owner else None

    def draw(self, layout: Any, context: Any, title: str = "", least_rows: int = 2) -> Any:
        """Draw the list and return its column of buttons; while it is empty, only a button to add to it."""
        owner, adder = self.owner(context), self.menu or f"motion_fusion.add_{self.noun}"
        count = len(getattr(owner, self.items))
        if not count:
            (layout.menu if self.menu else layout.operator)(adder, icon="ADD")
            return None
        if title:
            layout.label(text=title)
        row = layout.row()
        rows = min(max(count, least_rows), 6)
        row.template_list(f"MOTIONFUSION_UL_{self.noun}", "", owner, self.items, owner, self.index, rows=rows)
        buttons = row.column(align=True)
        (buttons.menu if self.menu else buttons.operator)(adder, text="", icon="ADD")
        buttons.operator(f"motion_fusion.remove_{self.noun}", text="", icon="REMOVE")
        return buttons

    def draw_movable(self, layout: Any, context: Any, mover: str, title: str = "") -> None:
        """Draw the list with arrows, which run the operator `mover`."""
        if buttons := self.draw(layout, context, title, least_rows=3):
            buttons.separator()
            buttons.operator(mover, text="", icon="TRIA_UP").by = -1
            buttons.operator(mover, text="", icon="TRIA_DOWN").by = 1

    def move_active(self, context: Any, by: int) -> None:
        """Move the highlighted item, and the highlight with it."""
        owner = self.owner(context)
        api.move_item(self.active(context), by=by)
        setattr(
            owner,
            self.index,
            min(max(getattr(owner, self.index) + by, 0), len(getattr(owner, self.items)) - 1),
        )

    def classes(self, tooltip: str, remove: Callable[[Any], None] = api.remove_item) -> tuple[type, type]:
        """Its list and its Remove button, to be registered."""
        listing = self

        class Rows(bpy.types.UIList):
            bl_idname = f"MOTIONFUSION_UL_{listing.noun}"

            def draw_item(
                self, context: Any, layout: Any, data: Any, item: Any, icon: int, owner: Any, active: str
            ) -> None:
                listing.row(layout, context, item)

            def draw_filter(self, context: Any, layout: Any) -> None:
                """Items are named by their objects, which Blender's filter can't see."""

        class Remove(Button):
            bl_idname = f"motion_fusion.remove_{listing.noun}"
            bl_label = f"Remove {listing.noun.replace('_', ' ').title()}"
            bl_description = tooltip

            @classmethod
            def why_not(cls, context: Any) -> str | None:
                return None if listing.active(context) else "Pick an item in the list"

            def run(self, context: Any) -> None:
                remove(listing.active(context))
                owner = listing.owner(context)
                last = len(getattr(owner, listing.items)) - 1
                setattr(owner, listing.index, max(0, min(getattr(owner, listing.index), last)))

        return Rows, Remove


def of_scene(noun: str, items: str, row: Callable[[Any, Any, Any], None]) -> Listing:
    """A list in the scene's settings."""
    return Listing(noun, scene_settings, items, f"active_{noun}", row)


def of_character(noun: str, row: Callable[[Any, Any, Any], None]) -> Listing:
    """A list in the active character's settings."""
    return Listing(noun, active_character, f"{noun}s", f"active_{noun}", row)


def object_name(layout: Any, context: Any, obj: Any, icon: str) -> None:
    """Draw an object's name, which a double click edits, or a warning if it was deleted."""
    if in_scene(context.scene, obj):
        layout.prop(obj, "name", text="", emboss=False, icon=icon)
    else:
        layout.label(text=f"{obj.name} (deleted)" if obj else "Missing object", icon="ERROR")
