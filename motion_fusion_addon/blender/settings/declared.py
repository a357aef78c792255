"""The Blender side of a declared setting: its property, and its value going in and out.

Where a setting may be left to Fuse, the stored 0 or empty text stands for None.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, PointerProperty, StringProperty

from ...core.model.modes import mode_label
from ...core.model.settings import (
    Aim,
    Choice,
    Integer,
    Item,
    Name,
    Number,
    Place,
    Setting,
    Sound,
    Switch,
    Times,
    declared,
)
from ...core.model.speech import stretches_in, stretches_text
from ..scene.units import as_typed, frame_rate, metres_per_unit
from . import labels
from .fields import choice, file_path, pointer, whole
from .times import in_frames, in_seconds

Group = TypeVar("Group", bound=type)

UNITS = {"": "NONE", "metres": "LENGTH", "seconds": "TIME_ABSOLUTE", "m/s": "VELOCITY", "kg": "NONE"}
SCALED = ("metres", "m/s")
"""The units that are stored in scene units."""
ACTION = "_action"
"""After the name of a clip's key: the pointer that keeps an action of that name in the file."""


class PlaceSettings(bpy.types.PropertyGroup):
    """One of several places."""

    marker: pointer("Place", "The marker of a place to pass")


def storing(options: type) -> Callable[[Group], Group]:
    """A class decorator that gives a property group a property for each setting of a dataclass."""

    def decorate(group: Group) -> Group:
        for each in declared(options).values():
            group.__annotations__.update(properties_of(each))
        return group

    return decorate


def properties_of(setting: Setting) -> dict[str, Any]:
    """By name: the property of a setting, and any that goes with it."""
    kind, words = setting.kind, {"name": setting.title, "description": setting.tooltip}
    default = None if setting.required else setting.default
    match kind:
        case Number():
            most = {} if kind.unit else {"max": kind.high}
            least = min(kind.low, 0.0) if setting.default is None or kind.unit in SCALED else kind.low
            first = max(default or 0.0, least)
            made = FloatProperty(
                **words, unit=UNITS[kind.unit], default=first, min=least, **most, options=set()
            )
        case Integer():
            made = whole(setting.title, setting.tooltip, default or 0)
        case Switch():
            made = BoolProperty(**words, default=bool(default), options=set())
        case Choice():
            items = ((word, mode_label(word), tooltip, number) for word, number, tooltip in kind.items)
            made = choice(setting.title, setting.tooltip, *items, default=default)
        case Name(of="clip"):
            return {
                setting.name: StringProperty(
                    **words, search=_clip_names, update=_holding_action(setting.name)
                ),
                setting.name + ACTION: PointerProperty(type=bpy.types.Action, options={"HIDDEN"}),
            }
        case Name(of="pack"):
            made = StringProperty(**words, search=_pack_names)
        case Name(of="task"):
            made = StringProperty(**words, search=labels.offered)
        case Name():
            made = StringProperty(**words, update=labels.follow_rename)
        case Times():
            made = StringProperty(**words)
        case Sound():
            made = file_path(setting.title, setting.tooltip)
        case Place(several=True):
            made = CollectionProperty(**words, type=PlaceSettings)
        case _:
            made = pointer(setting.title, setting.tooltip)
    return {setting.name: made} | _in_other_unit(setting)


def _in_other_unit(setting: Setting) -> dict[str, Any]:
    kind, words = setting.kind, (setting.name, setting.title, setting.tooltip)
    if isinstance(kind, Number) and kind.unit == "seconds":
        return in_frames(*words, moment=kind.moment)
    return in_seconds(*words, optional=setting.default is None) if kind == Integer(frame=True) else {}


def stored_value(owner: Any, setting: Setting) -> Any:
    """A setting's value in metres and seconds, with its places and aims still objects."""
    value, kind = getattr(owner, setting.name), setting.kind
    if isinstance(kind, Number):
        value = as_typed(value * (metres_per_unit(owner.id_data) if kind.unit in SCALED else 1))
    elif kind == Place(several=True):
        return tuple(each.marker for each in value)
    elif isinstance(kind, Sound) and value:
        return Path(os.path.normpath(bpy.path.abspath(value, library=owner.id_data.library)))
    elif isinstance(kind, Times):
        value = value.strip()
    elif kind == Name("clip") and (action := getattr(owner, setting.name + ACTION)):
        return action.name
    return value or None if setting.default is None or value == "" else value


def range_fault(scene: bpy.types.Scene, setting: Setting, value: Any) -> str:
    """Why a stored value is outside its setting's range, if it is. A property's limits can be wider."""
    kind = setting.kind
    if isinstance(kind, Times) and value:
        try:
            stretches_in(value, frame_rate(scene))
        except ValueError as error:
            return f"'{setting.title}' must be {error}"
    if not isinstance(kind, Number) or value is None or kind.low <= value <= kind.high:
        return ""
    return f"'{setting.title}' must be from {kind.low:g} to {kind.high:,.10g} {kind.unit}".strip()


def stored_values(owner: Any, options: type) -> dict[str, Any]:
    """Those of all the settings of a dataclass, by name."""
    return {name: stored_value(owner, each) for name, each in declared(options).items()}


def store_values(owner: Any, options: type, values: dict[str, Any]) -> None:
    """The inverse of `stored_values`. A setting that is not given gets its default."""
    for name, each in declared(options).items():
        value, kind = values.get(name, None if each.required else each.default), each.kind
        if kind == Place(several=True):
            getattr(owner, name).clear()
            for marker in value or ():
                getattr(owner, name).add().marker = marker
        elif isinstance(kind, Number):
            setattr(
                owner, name, (value or 0.0) / (metres_per_unit(owner.id_data) if kind.unit in SCALED else 1)
            )
        elif value is not None and isinstance(kind, Times | Sound):
            setattr(owner, name, stretches_text(value) if isinstance(kind, Times) else str(value))
        elif value is not None or isinstance(kind, Place | Aim | Item):
            setattr(owner, name, value)
        elif not isinstance(kind, Choice):
            setattr(owner, name, type(getattr(owner, name))())


def objects_in(owner: Any, options: type) -> Iterator[bpy.types.Object]:
    """Those that the places, the aims and the items of some settings point to."""
    for each in declared(options).values():
        if isinstance(each.kind, Place | Aim | Item):
            value = stored_value(owner, each)
            yield from filter(None, value if isinstance(value, tuple) else [value])


def _holding_action(name: str) -> Callable[[Any, Any], None]:
    def update(owner: Any, _context: Any) -> None:
        clip = getattr(owner, name)
        in_library = clip in owner.id_data.motion_fusion_library.clips
        setattr(owner, name + ACTION, None if in_library else bpy.data.actions.get(clip))

    return update


def _pack_names(owner: Any, _context: Any, _typed: str) -> list[str]:
    return owner.id_data.motion_fusion_library.packs.keys()


def _clip_names(owner: Any, _context: Any, _typed: str) -> list[str]:
    return list(dict.fromkeys([*owner.id_data.motion_fusion_library.clips.keys(), *bpy.data.actions.keys()]))
