"""View transforms under any OpenColorIO configuration: a studio's has no "Standard"."""

from collections.abc import Iterable

import bpy

PLAIN_VIEWS = ("Standard", "Un-tone-mapped", "Video (colorimetric)")
"""Views with no tone mapping, in Blender's configuration and in those of ACES."""
RAW_VIEWS = ("Raw", "raw", "RAW", "None")
"""Views that change no value."""


def use_plain_view(scene: bpy.types.Scene) -> None:
    """Show a scene with no tone mapping if the configuration can, and else as it is shown now."""
    _choose(scene.view_settings, "view_transform", PLAIN_VIEWS)
    _choose(scene.view_settings, "look", ["None"])


def pass_through(scene: bpy.types.Scene, strip: bpy.types.bpy_struct) -> None:
    """Have a scene's sequencer leave alone the colours of a strip of finished pictures."""
    if _choose(scene.view_settings, "view_transform", PLAIN_VIEWS[:1]):
        return
    if _choose(scene.view_settings, "view_transform", RAW_VIEWS):
        strip.colorspace_settings.is_data = True
    else:
        use_plain_view(scene)


def _choose(owner: bpy.types.bpy_struct, setting: str, names: Iterable[str]) -> bool:
    """Take the first name that the configuration has. Blender does not list them, so each is tried."""
    for name in names:
        try:
            setattr(owner, setting, name)
        except TypeError:
            continue
        return True
    return False
