"""Folds the sidebar's panels, and notes which have been drawn."""

import itertools

import bpy
from driver import addon, area, rest, show_tab

drawn: set[str] = set()
_rounds = itertools.count()
_copies: list[type] = []


def ours(kind):
    """The add-on's interface classes of one kind."""
    modules = [addon(f"ui.{name}") for name in addon("ui").MODULES]
    return [cls for module in modules for cls in getattr(module, "CLASSES", ()) if issubclass(cls, kind)]


def unfold(*labels):
    """Open the panels with these labels, or else all, and fold the rest.

    No script can fold a panel, and Blender remembers each one's state by its id; so they are registered anew.
    """
    originals = ours(bpy.types.Panel)
    for cls in reversed(_copies or originals):
        bpy.utils.unregister_class(cls)
    suffix = f"_{next(_rounds)}"
    _copies[:] = [_copy(cls, suffix, not labels or cls.bl_label in labels) for cls in originals]
    for cls in _copies:
        bpy.utils.register_class(cls)
    area().tag_redraw()
    yield from rest()


def draw_all():
    """Draw every panel afresh. Those of other editors are shown in the viewport's place for a moment."""
    drawn.clear()
    yield from unfold()
    viewport = area()
    for editor in {cls.bl_space_type for cls in ours(bpy.types.Panel)} - {"VIEW_3D"}:
        viewport.type = editor
        yield from show_tab(editor)
        viewport.type = "VIEW_3D"
        yield from show_tab("VIEW_3D")


def _copy(original, suffix, is_open):
    def draw(self, context):
        original.draw(self, context)
        drawn.add(original.bl_idname)

    members = {"bl_idname": original.bl_idname + suffix, "draw": draw}
    members["bl_options"] = set() if is_open else {"DEFAULT_CLOSED"}
    if parent := getattr(original, "bl_parent_id", ""):
        members["bl_parent_id"] = parent + suffix
    return type(original.__name__, (original,), members)


def restore():
    """Put the add-on's own panels back, so that it can be disabled."""
    for cls in reversed(_copies):
        bpy.utils.unregister_class(cls)
    _copies.clear()
    for cls in ours(bpy.types.Panel):
        bpy.utils.register_class(cls)
