"""Which scene is the current one, and where its playhead is."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy


def show(scene: bpy.types.Scene) -> bpy.types.Scene:
    """Make a scene the current one."""
    _window().scene = scene
    return scene


@contextmanager
def in_context(scene: bpy.types.Scene, *, update: bool = True) -> Iterator[None]:
    """Make a scene the context's for the block, with its transforms up to date.

    Once an object has been added, an update works through the whole scene: skip it for each of a crowd.
    """
    layer = layer_of(scene)
    with bpy.context.temp_override(scene=scene, view_layer=layer):
        if update:
            layer.update()
        yield


def layer_of(scene: bpy.types.Scene) -> bpy.types.ViewLayer:
    """The view layer that the user sees a scene through."""
    return bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]


@contextmanager
def shown_scene_kept() -> Iterator[None]:
    """Show the same scene and view layer after the block as before it."""
    scene, layer = _window().scene, _window().view_layer
    try:
        yield
    finally:
        _window().scene, _window().view_layer = scene, layer


@contextmanager
def playhead_kept(scene: bpy.types.Scene) -> Iterator[None]:
    """Return to the present frame after the block."""
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


@contextmanager
def at_first_frame(scene: bpy.types.Scene) -> Iterator[None]:
    """Put the playhead on the first frame for the block."""
    with playhead_kept(scene):
        scene.frame_set(scene.frame_start)
        yield


def _window() -> bpy.types.Window:
    return bpy.context.window or bpy.context.window_manager.windows[0]
