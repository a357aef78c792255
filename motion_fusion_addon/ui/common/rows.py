"""The row of a declared setting, in whichever panel shows it; and times in the unit that is chosen."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from ...blender.settings.times import IN_FRAMES, IN_SECONDS
from ...core.model.settings import Integer, Number, Setting, declared
from .base import draw_optional


def draw_time(layout: Any, context: Any, owner: Any, name: str, unset: str = "") -> None:
    """A time in the chosen unit, beside the other. If it may be left open, 0 shows the word `unset`."""
    is_seconds = hasattr(owner, name + IN_FRAMES)
    seconds, frames = (name, name + IN_FRAMES) if is_seconds else (name + IN_SECONDS, name)
    if context.window_manager.motion_fusion_time_unit == "FRAMES":
        draw_optional(layout, owner, frames, f"{getattr(owner, seconds):.2f} s", unset or "0 s")
    else:
        other = f"{getattr(owner, frames)} f"
        draw_optional(layout, owner, seconds, other, unset or other)


def draw_setting(layout: Any, context: Any, owner: Any, setting: Setting) -> None:
    """A number that may be left to Fuse shows "Auto"."""
    if isinstance(setting.kind, Number) and setting.kind.unit == "seconds":
        draw_time(layout, context, owner, setting.name, "Auto" if setting.default is None else "")
    elif setting.kind == Integer(frame=True):
        draw_time(layout, context, owner, setting.name, "Off")
    elif isinstance(setting.kind, Number) and setting.default is None:
        draw_optional(layout, owner, setting.name)
    elif isinstance(setting.kind, Integer) and setting.default is None:
        draw_optional(layout, owner, setting.name, unset="Off")
    else:
        bounded = isinstance(setting.kind, Number) and setting.kind.low == -setting.kind.high
        layout.prop(owner, setting.name, text=setting.title, slider=bounded)


def draw_settings(layout: Any, context: Any, owner: Any, options: type, panel: str) -> None:
    """Those settings of a dataclass that are declared for a panel."""
    for setting in declared(options).values():
        if setting.panel == panel:
            draw_setting(layout, context, owner, setting)


def register() -> None:
    """The unit is no part of the scene."""
    bpy.types.WindowManager.motion_fusion_time_unit = EnumProperty(
        name="Times In",
        items=(
            ("SECONDS", "Seconds", "Type times as seconds from the first frame"),
            ("FRAMES", "Frames", "Type times as the scene's frames"),
        ),
        options=set(),
    )


def unregister() -> None:
    """Undo `register`."""
    del bpy.types.WindowManager.motion_fusion_time_unit
