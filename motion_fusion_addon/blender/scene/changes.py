"""Guards that keep a job from leaving a mark on the file."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy


class Transaction(ExitStack):
    """Changes that closing takes back, and removals that wait for `commit` because nothing could."""

    def __init__(self) -> None:
        super().__init__()
        self.on_commit: list[Callable[[], None]] = []

    def commit(self) -> None:
        """Keep the changes, and make the removals."""
        self.pop_all()
        while self.on_commit:
            self.on_commit.pop()()


@contextmanager
def new_data_removed_on_failure() -> Iterator[None]:
    """If the block raises, remove every data-block that it made."""
    remove_new = _remover_of_new_data()
    try:
        yield
    except BaseException:
        remove_new()
        raise


@contextmanager
def new_data_removed() -> Iterator[None]:
    """Remove every data-block that the block made, however it ends."""
    remove_new = _remover_of_new_data()
    try:
        yield
    finally:
        remove_new()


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
def editing(data: bpy.types.Armature) -> Iterator[None]:
    """Edit Mode on an armature, in a scene of its own so that the user's is not disturbed."""
    scene = bpy.data.scenes.new(data.name)
    holder = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(holder)
    layer = scene.view_layers[0]
    layer.update()
    layer.objects.active = holder
    try:
        with (
            _tool_kept(),
            bpy.context.temp_override(
                scene=scene, view_layer=layer, active_object=holder, object=holder, edit_object=None
            ),
        ):
            bpy.ops.object.mode_set(mode="EDIT")
            yield
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.objects.remove(holder)
        bpy.data.scenes.remove(scene)


@contextmanager
def _tool_kept() -> Iterator[None]:
    """A change of mode in any scene puts away a viewport's tool that Edit Mode lacks."""
    workspace = None if bpy.app.background else bpy.context.workspace
    tool = workspace and workspace.tools.from_space_view3d_mode(bpy.context.mode)
    name = tool and tool.idname
    try:
        yield
    finally:
        if tool and tool.idname != name:
            bpy.ops.wm.tool_set_by_id(name=name, space_type="VIEW_3D")


def _remover_of_new_data() -> Callable[[], None]:
    before = {block.session_uid for block in _data_blocks()}
    return lambda: bpy.data.batch_remove([each for each in _data_blocks() if each.session_uid not in before])


def _data_blocks() -> Iterator[bpy.types.ID]:
    for kind in bpy.data.bl_rna.properties:
        if kind.type == "COLLECTION" and kind.identifier not in ("shape_keys", "all_ids"):
            yield from getattr(bpy.data, kind.identifier)


def change(owner: Any, undo: ExitStack, **values: Any) -> None:
    """Set those properties that differ, so that closing `undo` restores them."""
    for name, value in values.items():
        if (old := getattr(owner, name)) != value:
            setattr(owner, name, value)
            undo.callback(setattr, owner, name, old)
