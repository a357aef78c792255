"""Operators, panels, the overlay and the node editor."""

from importlib import import_module
from types import ModuleType

MODULES = (
    "common.jobs",
    "common.live",
    "common.rows",
    "common.selection",
    "preferences",
    "node_editor",
    "pointing.placing",
    "pointing.storeys",
    "pointing.tool",
    "problems",
    "fusing",
    "sets",
    "cast",
    "tasks",
    "directing",
    "mapping",
    "crowds",
    "meetings",
    "export",
    "takes",
    "options",
    "overlay.live",
    "overlay.viewport",
    "timeline.dragging",
    "timeline.drawing",
    "library",
    "packs",
    "capture",
    "capture_marks",
    "carry",
)
"""Each lists its `CLASSES`, and may have `register()` and `unregister()`. Panels appear in this order."""


def _modules() -> list[ModuleType]:
    return [import_module(f".{name}", __package__) for name in MODULES]


def register() -> None:
    """Add the interface to Blender."""
    import bpy

    for module in _modules():
        for cls in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    """Leave no class, property, handler or timer behind."""
    import bpy

    for module in reversed(_modules()):
        if hasattr(module, "unregister"):
            module.unregister()
        for cls in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(cls)
