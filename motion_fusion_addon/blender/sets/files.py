"""A set's file, brought in by Blender's own importers with their default options."""

import hashlib
import shutil
from contextlib import nullcontext
from pathlib import Path

import bpy
import numpy as np
from blend_render_info import read_blend_rend_chunk

from ...core.errors import MotionFusionError
from ...core.io.files import readable, temporary_folder
from ..scene.blendfile import is_open
from ..scene.meshes import vertices_of
from ..scene.scenes import show
from ..scene.scripts import appending
from ..scene.texts import cause_of
from .gltf_import import removals_batched

MAX_SET_BYTES = 2_000_000_000
USD = (".usd", ".usda", ".usdc", ".usdz")
IMPORTERS = {
    ".glb": ("import_scene", "gltf"),
    ".gltf": ("import_scene", "gltf"),
    ".fbx": ("import_scene", "fbx"),
    ".obj": ("wm", "obj_import"),
    **dict.fromkeys(USD, ("wm", "usd_import")),
}


def scene_with_set(path: Path, empty: bpy.types.Scene | None) -> bpy.types.Scene:
    """A scene that holds the set: a .blend's own scene, else `empty`, else a new one. It is made current."""
    suffix = readable(path, "set").suffix.lower()
    if path.stat().st_size > MAX_SET_BYTES:
        raise MotionFusionError(
            f"The set {path.name} passes the limit of {MAX_SET_BYTES:,} bytes: use a part."
        )
    if suffix == ".blend":
        scene = show(_append_scene(path))
    elif suffix in IMPORTERS:
        scene = show(empty or bpy.data.scenes.new(path.stem))
        _import(path, *IMPORTERS[suffix])
    else:
        raise MotionFusionError(f"The set {path.name} must be a .blend, or one of {', '.join(IMPORTERS)}.")
    if all(obj.type in ("CAMERA", "LIGHT") for obj in scene.objects):
        raise MotionFusionError(f"The set {path.name} holds nothing to walk on: is it empty or damaged?")
    bpy.context.view_layer.update()
    return scene


def set_digest(scene: bpy.types.Scene, leave_out: set[bpy.types.Object]) -> str:
    """Changes when a part of the set is added, removed, moved or reshaped."""
    digest = hashlib.sha1()
    for obj in sorted(set(scene.objects) - leave_out, key=lambda obj: obj.name):
        if obj.type not in ("CAMERA", "LIGHT") and (obj.data or obj.instance_collection):
            digest.update(f"{obj.name} {obj.hide_render} {len(obj.modifiers)}".encode())
            digest.update(np.array(obj.matrix_basis).tobytes())
            if obj.type == "MESH":
                digest.update(vertices_of(obj.data).tobytes())
    return digest.hexdigest()


def _import(path: Path, group: str, name: str) -> None:
    if path.suffix.lower() in USD and not bpy.app.build_options.usd:
        raise MotionFusionError(f"This build of Blender can't import USD: save {path.name} as .glb.")
    try:
        with removals_batched() if name == "gltf" else nullcontext():
            outcome = getattr(getattr(bpy.ops, group), name)(filepath=str(path))
    except RuntimeError as error:
        raise MotionFusionError(f"Blender can't import the set {path.name}: {cause_of(error)}") from None
    if outcome != {"FINISHED"}:
        raise MotionFusionError(f"Blender can't import the set {path.name}: is it damaged?")


def _append_scene(path: Path) -> bpy.types.Scene:
    """The scene that was open when the file was saved, with its collections, units and camera."""
    if is_open(path):
        with temporary_folder() as folder:  # Blender does not append from the open file.
            return _append_scene(Path(shutil.copy(path, folder)))
    try:
        with appending(path) as (held, loaded):
            shown = [name for _, _, name in read_blend_rend_chunk(str(path)) if name in held.scenes]
            loaded.scenes = (shown or held.scenes)[:1]
    except OSError:
        raise MotionFusionError(
            f"Blender can't read the set {path.name}: it is damaged, or comes from a newer Blender."
        ) from None
    if not any(loaded.scenes):
        raise MotionFusionError(f"The set {path.name} holds no scene: open it in Blender and save it again.")
    return loaded.scenes[0]
