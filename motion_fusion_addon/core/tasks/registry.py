"""The one list of the kinds of task."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from ..errors import MotionFusionError
from ..model.settings import Number, ValueKind, declared
from ..model.task import Task

Kind = TypeVar("Kind", bound=type[Task])

_kinds: dict[str, type[Task]] = {}
listeners: list[Callable[[type[Task]], None]] = []
"""Each is told of every kind that is registered from then on."""


def register(kind: Kind) -> Kind:
    """Make a kind of task known to shot files, the `api` and the sidebar. Use it as a class decorator.

    A .blend stores the keys of all kinds side by side, so those that share a name share their kind of value.
    """
    others = (other for do, other in _kinds.items() if do != kind.do)
    taken = {name: each.kind for other in others for name, each in declared(other).items()}
    for name, each in declared(kind).items():
        if name in taken and _stored_as(taken[name]) != _stored_as(each.kind):
            raise TypeError(f"The key '{name}' of '{kind.do}' is another kind of value in another task.")
    _kinds[kind.do] = kind
    for listener in listeners:
        listener(kind)
    return kind


def unregister(kind: type[Task]) -> None:
    """Forget a kind. Stored tasks of it stay, and a Fuse refuses them."""
    del _kinds[kind.do]


def kinds() -> Mapping[str, type[Task]]:
    """Every kind, by its `do`."""
    return _kinds


def kind_of(do: str) -> type[Task]:
    """The kind of a name."""
    if do not in _kinds:
        raise MotionFusionError(f"A task is one of {', '.join(_kinds)}, not {do!r:.60}.")
    return _kinds[do]


def _stored_as(kind: ValueKind) -> object:
    return (Number, kind.unit) if isinstance(kind, Number) else kind
