"""The .blend that Save Shot writes beside a shot, for what no other file holds."""

from pathlib import Path

import bpy

from ...core.io.files import atomic, writable
from ...core.io.provenance import is_saved_scene, not_ours
from ..scene.blendfile import blend_errors
from .inputs import input_files


def write_side_set(scene: bpy.types.Scene, path: Path, shot: Path) -> None:
    """Write a scene as a shot's set. It replaces only what an earlier save of that shot wrote."""
    if path.exists() and not (shot.exists() and _is_as_written(path)):
        raise not_ours(path, "give the shot another name")
    writable(path, inputs=input_files(with_sets=False))
    with atomic(path) as scratch, blend_errors(scratch):
        bpy.data.libraries.write(str(scratch), {scene}, path_remap="ABSOLUTE")


def _is_as_written(path: Path) -> bool:
    """One scene with our settings, which the user has not opened and saved."""
    if not is_saved_scene(path):
        return False
    try:
        with bpy.data.temp_data() as scratch, scratch.libraries.load(str(path)) as (held, _):
            return len(held.scenes) == 1
    except OSError:
        return False
