"""Trees that come from other .blend files."""

import zlib
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import MotionFusionError
from ..scene.blendfile import is_open
from ..scene.scripts import appending
from ..settings.character import TREE_TYPE
from .conditions import RegionNode
from .read import read_machine

SOURCE = "motion_fusion_source"


def append_tree(path: Path | str, name: str | None = None) -> Any:
    """Append a tree, with the empties of its regions. The name may be left out if the file holds one tree.

    A tree that was appended before and has not been edited since is used again.
    """
    path = Path(path).resolve()
    name = _pick(path, name)
    for tree in bpy.data.node_groups:
        if tree_source(tree) == (path, name) and tree[SOURCE]["saved"] == str(path.stat().st_mtime_ns):
            return tree
    before = set(bpy.data.user_map())
    with appending(path) as (_, loaded):
        loaded.node_groups = [name]
    tree = loaded.node_groups[0]
    tree.use_fake_user = True
    for box in {node.box for node in tree.nodes if isinstance(node, RegionNode) and node.box}:
        if not box.users_scene:
            bpy.context.scene.collection.objects.link(box)
    bpy.context.view_layer.update()
    try:
        digest = _digest(tree)
    except MotionFusionError as error:
        bpy.data.batch_remove(set(bpy.data.user_map()) - before)
        raise MotionFusionError(f"{path.name}: {error}") from None
    tree[SOURCE] = {"path": str(path), "name": name, "digest": digest, "saved": str(path.stat().st_mtime_ns)}
    return tree


def tree_source(tree: Any) -> tuple[Path, str] | None:
    """The file and the name that a tree was appended from, unless it has been changed since."""
    source = tree.get(SOURCE)
    try:
        return (
            (Path(source["path"]), source["name"]) if source and source["digest"] == _digest(tree) else None
        )
    except MotionFusionError:
        return None


def _digest(tree: Any) -> str:
    return f"{zlib.crc32(repr(read_machine(tree)).encode()):08x}"


def _pick(path: Path, name: str | None) -> str:
    names = _tree_names(path)
    if name in names or (name is None and len(names) == 1):
        return name or names[0]
    if not names:
        raise MotionFusionError(
            f"{path.name} holds no Motion Fusion state machine: make one there, and save it."
        )
    fault = f'has no state machine "{name}"' if name else "holds several state machines"
    raise MotionFusionError(f"{path.name} {fault}: name one of {', '.join(names)}.")


def _tree_names(path: Path) -> list[str]:
    """A file lists its node groups without their types, so they are loaded into data that is thrown away."""
    if not path.is_file():
        raise MotionFusionError(f"{path} does not exist: check the path to the state machine's file.")
    if is_open(path):
        raise MotionFusionError(f"{path.name} is the open file: pick its state machine in the Cast panel.")
    try:
        with bpy.data.temp_data() as scratch:
            with scratch.libraries.load(str(path)) as (held, loaded):
                names = list(held.node_groups)
                loaded.node_groups = list(names)
            kinds = [getattr(tree, "bl_idname", None) for tree in loaded.node_groups]
    except OSError:
        raise MotionFusionError(
            f"{path.name} can't be read as a .blend file: save it again from Blender."
        ) from None
    return sorted(name for name, kind in zip(names, kinds, strict=True) if kind == TREE_TYPE)
