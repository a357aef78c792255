"""Kinds of property that several settings share. None of them can be animated."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty


def pointer(name: str, description: str, kind: str | None = None) -> Any:
    """An object; the picker offers only those of the type `kind`."""

    def poll(_settings: bpy.types.PropertyGroup, obj: bpy.types.Object) -> bool:
        return kind in (None, obj.type)

    return PointerProperty(type=bpy.types.Object, name=name, description=description, poll=poll)


def amount(name: str, description: str, unit: str, default: float = 0.0) -> Any:
    """A quantity that can't be negative."""
    return FloatProperty(
        name=name, description=description, unit=unit, default=default, min=0.0, options=set()
    )


def seconds(name: str, description: str) -> Any:
    """A duration, or a time from the scene's first frame."""
    return amount(name, description, "TIME_ABSOLUTE")


def whole(name: str, description: str, default: int = 0) -> Any:
    """An integer."""
    return IntProperty(name=name, description=description, default=default, options=set())


def file_path(name: str, description: str) -> Any:
    """A path, which may start at the .blend."""
    relative = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
    return StringProperty(name=name, description=description, subtype="FILE_PATH", options=relative)


def switch(name: str, description: str) -> Any:
    """A checkbox that starts off."""
    return BoolProperty(name=name, description=description, options=set())


def choice(name: str, description: str, *items: tuple[str, str, str]) -> Any:
    """One of several (value, label, tooltip). Files store the position, so add new items last."""
    return EnumProperty(name=name, description=description, items=items, options=set())
