"""Starting, opening and saving whole .blend files."""

import os
from pathlib import Path

import bpy

from ..core.errors import MotionFusionError
from ..core.files import SCRATCH_PREFIX, AnyPath, readable, writable
from . import registry


def new_file() -> bpy.types.Scene:
    """Replace the open file by an empty one. Preferences and add-ons stay as they are."""
    registry.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def open_file(path: AnyPath) -> bpy.types.Scene:
    """Open a .blend, with none of its scripts run."""
    registry.register()
    path = readable(path)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError:
        raise MotionFusionError(
            f"Blender {bpy.app.version_string} can't open {path}: "
            "it is damaged, is no .blend, or comes from a newer Blender."
        ) from None
    return bpy.context.scene


def save_copy(path: AnyPath) -> Path:
    """Save the open file under another name, whole or not at all.

    The scratch file lies beside the output, not in a folder of its own, because Blender rewrites
    the relative paths of textures and libraries for the folder that it saves to.
    """
    path = writable(path, ".blend")
    scratch = path.with_name(f"{SCRATCH_PREFIX}{os.getpid()}-{os.urandom(4).hex()}.blend")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(scratch), copy=True, compress=False)
        scratch.replace(path)
    except (OSError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[0].removeprefix("Error: ")
        raise MotionFusionError(f"Can't write {path}: {cause}") from None
    finally:
        scratch.unlink(missing_ok=True)
    return path


def is_open(path: Path) -> bool:
    """Whether a path is that of the open file, from which Blender appends nothing."""
    return bool(bpy.data.filepath) and path.resolve() == Path(bpy.data.filepath).resolve()
