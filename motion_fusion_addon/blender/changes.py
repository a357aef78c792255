"""Guards that keep a job from leaving a mark on the file."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy


@contextmanager
def new_data_removed_on_failure() -> Iterator[None]:
    """If the block raises, remove every data-block that it made."""
    before = {block.session_uid for block in _data_blocks()}
    try:
        yield
    except BaseException:
        bpy.data.batch_remove([block for block in _data_blocks() if block.session_uid not in before])
        raise


@contextmanager
def new_data_removed() -> Iterator[None]:
    """Remove every data-block that the block made, however it ends."""
    before = {block.session_uid for block in _data_blocks()}
    try:
        yield
    finally:
        bpy.data.batch_remove([block for block in _data_blocks() if block.session_uid not in before])


@contextmanager
def object_mode() -> Iterator[None]:
    """Leave Edit Mode for the block, since its changes reach meshes and bones only on leaving it."""
    active = bpy.context.view_layer.objects.active
    editing = active is not None and active.mode == "EDIT"
    if editing:
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if editing and bpy.context.view_layer.objects.active == active:
            bpy.ops.object.mode_set(mode="EDIT")


@contextmanager
def in_context(scene: bpy.types.Scene, *, update: bool = True) -> Iterator[None]:
    """Make a scene the context's for the block, with its transforms up to date.

    Once an object has been added, an update works through the whole scene: skip it for each of a crowd.
    """
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    with bpy.context.temp_override(scene=scene, view_layer=layer):
        if update:
            layer.update()
        yield


@contextmanager
def at_first_frame(scene: bpy.types.Scene) -> Iterator[None]:
    """Put the playhead on the first frame for the block."""
    frame, subframe = scene.frame_current, scene.frame_subframe
    scene.frame_set(scene.frame_start)
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


@contextmanager
def editing(data: bpy.types.Armature) -> Iterator[None]:
    """Edit Mode on an armature, in a scene of its own so that the user's is not disturbed."""
    scene = bpy.data.scenes.new(data.name)
    holder = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(holder)
    layer = scene.view_layers[0]
    layer.update()
    layer.objects.active = holder
    try:
        with bpy.context.temp_override(
            scene=scene, view_layer=layer, active_object=holder, object=holder, edit_object=None
        ):
            bpy.ops.object.mode_set(mode="EDIT")
            yield
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.objects.remove(holder)
        bpy.data.scenes.remove(scene)


def _data_blocks() -> Iterator[bpy.types.ID]:
    for kind in bpy.data.bl_rna.properties:
        if kind.type == "COLLECTION" and kind.identifier not in ("shape_keys", "all_ids"):
            yield from getattr(bpy.data, kind.identifier)
