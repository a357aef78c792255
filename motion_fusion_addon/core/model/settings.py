"""Declaring a setting once: as a dataclass field that says what kind of value it is, and what depends on it.

The shot file's key, the Blender property, the panel's row, the `api` argument and the cache keys all follow
from that field.
"""

from dataclasses import MISSING, dataclass, field, fields
from enum import Flag, auto
from typing import Any, Literal, TypeAlias

from ..digest import content_digest


@dataclass(frozen=True)
class Number:
    """A number within bounds. A `moment` is in seconds from the first frame."""

    low: float
    high: float
    unit: Literal["", "metres", "seconds", "m/s", "kg"] = ""
    moment: bool = False


@dataclass(frozen=True)
class Integer:
    """A whole number. A `frame` is one of the scene's."""

    frame: bool = False


@dataclass(frozen=True)
class Switch:
    """True or false."""


@dataclass(frozen=True)
class Choice:
    """One of a few words, each given as (word, stored number, tooltip). A number never changes."""

    items: tuple[tuple[str, int, str], ...]


@dataclass(frozen=True)
class Name:
    """A label of a task's own, the label of another task, or the name of a clip, an action or a pack.

    A clip's name becomes the `Clip` itself once the scene is read.
    """

    of: Literal["own label", "task", "clip", "pack"]


@dataclass(frozen=True)
class Place:
    """A point, or an object that marks one; `several` makes it a list of them."""

    several: bool = False


@dataclass(frozen=True)
class Aim:
    """A point, an object or a character, which may move. It becomes a `Target` once the scene is read."""


@dataclass(frozen=True)
class Item:
    """An object of the set, with its children. It becomes a `Thing` once the scene is read.

    One that `moves` is left out of the set.
    """

    moves: bool = False


@dataclass(frozen=True)
class Times:
    """Stretches of time in seconds, stored as text. They become `Stretches` once the scene is read."""


@dataclass(frozen=True)
class Sound:
    """The path of a sound file. It becomes a `Voice` once the scene is read."""


ValueKind: TypeAlias = Number | Integer | Switch | Choice | Name | Place | Aim | Item | Times | Sound

DURATION = Number(0, 1e6, "seconds")
MOMENT = Number(0, 1e6, "seconds", moment=True)
SPEED = Number(0.05, 50, "m/s")


class Affects(Flag):
    """The cached results that depend on a field. Timing is keyed by the routes themselves."""

    NOTHING = 0
    ROUTES = auto()
    POSES = auto()
    ALL = ROUTES | POSES


@dataclass(frozen=True)
class Setting:
    """A declared field. Without a default it is required, and a default of None leaves the choice to Fuse."""

    name: str
    kind: ValueKind
    title: str
    tooltip: str
    panel: str
    default: Any

    @property
    def required(self) -> bool:
        return self.default is MISSING


def setting(
    kind: ValueKind,
    title: str,
    tooltip: str,
    default: Any = MISSING,
    *,
    affects: Affects = Affects.ALL,
    panel: str = "",
) -> Any:
    """A dataclass field that users set. `panel` names the part of the sidebar that shows it."""
    return field(default=default, metadata={"setting": (kind, title, tooltip, panel), "affects": affects})


def affecting(affects: Affects, default: Any = MISSING) -> Any:
    """A field that is no setting, and on which only some results depend. A plain field affects all."""
    return field(default=default, metadata={"affects": affects})


def declared(owner: Any) -> dict[str, Setting]:
    """The settings of a dataclass, or of an instance of one, by name."""
    return {
        item.name: Setting(item.name, *item.metadata["setting"], item.default)  # type: ignore[call-arg]
        for item in fields(owner)
        if "setting" in item.metadata
    }


def cache_key(value: Any, result: Affects) -> str:
    """A digest of those fields of a dataclass on which a result depends."""
    wanted = (item.name for item in fields(value) if item.metadata.get("affects", Affects.ALL) & result)
    return content_digest([getattr(value, name) for name in wanted])
