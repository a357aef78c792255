"""Registers everything that a .blend stores for us. Scripts need this much, and no interface."""

from importlib import import_module
from types import ModuleType

PARTS = (
    ".nodes",
    ".settings",
    ".clips.settings",
    ".capture.settings",
    ".scene.updates",
    ".memory",
)
"""Modules with `register()` and `unregister()`, in the order in which they depend on each other."""

_registered: list[ModuleType] = []


def register() -> None:
    """Register each part that is not registered yet."""
    for name in PARTS:
        part = import_module(name, __package__)
        if part not in _registered:
            part.register()
            _registered.append(part)


def unregister() -> None:
    """Leave no class, property or handler behind."""
    while _registered:
        _registered.pop().unregister()
