"""A scene's units and frames, as the metres and seconds that `core` works in."""

import bpy

from ...core.model.clock import Clock


def metres_per_unit(scene: bpy.types.Scene) -> float:
    """The length of one Blender unit."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


def frame_rate(scene: bpy.types.Scene) -> float:
    """Frames per second."""
    return scene.render.fps / scene.render.fps_base


def clock_of(scene: bpy.types.Scene) -> Clock:
    """For times from its first frame."""
    return Clock(frame_rate(scene), scene.frame_start)


def as_typed(value: float) -> float:
    """A stored number without the noise of single precision."""
    return float(f"{value:.6g}")
