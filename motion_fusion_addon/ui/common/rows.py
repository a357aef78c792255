"""The row of a declared setting, in whichever panel shows it."""

from typing import Any

from ...core.model.settings import Integer, Number, Setting, declared
from .base import draw_moment, draw_optional


def draw_setting(layout: Any, context: Any, owner: Any, setting: Setting) -> None:
    """A number that may be left to Fuse shows "Auto", and a moment the frame that it falls on."""
    if isinstance(setting.kind, Number) and setting.kind.moment:
        draw_moment(layout, context, owner, setting.name)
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
