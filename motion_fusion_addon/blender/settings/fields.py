"""Kinds of property that several settings share. None of them can be animated."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)

from ...core.model.modes import Mode, mode_label

MODE_NUMBERS = {
    Mode.IDLE: 0,
    Mode.WALK: 1,
    Mode.RUN: 2,
    Mode.STOOP: 3,
    Mode.STEP_OVER: 4,
    Mode.STAIRS: 5,
    Mode.CLIMB: 6,
    Mode.DROP: 7,
    Mode.JUMP: 8,
    Mode.HANDSHAKE: 9,
    Mode.WAVE: 10,
    Mode.CARRY: 11,
    Mode.TALK: 12,
}
"""What files store for each mode. A new mode takes the next free number, wherever it stands in `Mode`."""


def mode_items(first: int = 0) -> list[tuple[str, str, str, int]]:
    """The modes as the items of a choice, numbered from `first`."""
    return [(mode.value, mode_label(mode), "", first + MODE_NUMBERS[mode]) for mode in Mode]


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


def frames_in_last_fuse(description: str) -> Any:
    """A first and a last frame, which are unset until a Fuse gives them."""
    return IntVectorProperty(name="Frames", description=description, size=2, options=set())


def file_path(name: str, description: str) -> Any:
    """A path, which may start at the .blend."""
    relative = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
    return StringProperty(name=name, description=description, subtype="FILE_PATH", options=relative)


def switch(name: str, description: str) -> Any:
    """A checkbox that starts off."""
    return BoolProperty(name=name, description=description, options=set())


def choice(name: str, description: str, *items: tuple[str, str, str, int], default: str | None = None) -> Any:
    """One of several (value, label, tooltip, number). Files store the number, so it never changes."""
    return EnumProperty(name=name, description=description, items=items, default=default, options=set())
