"""Starting, opening and saving whole .blend files."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ...core.errors import MotionFusionError
from ...core.io.files import AnyPath, atomic, cut_short, file_identity, readable, writable, write_failure
from .. import registry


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
    with atomic(path, beside=True) as scratch, blend_errors(scratch):
        bpy.ops.wm.save_as_mainfile(filepath=str(scratch), copy=True, compress=False)
    return path


@contextmanager
def blend_errors(path: Path) -> Iterator[None]:
    """Raise the true cause if the block fails to write a .blend.

    Blender quotes whichever system error came last: on a full disk, "No such file" or "Success".
    """
    try:
        yield
    except (OSError, RuntimeError) as error:
        said = str(error).strip().partition("\n")[0].removeprefix("Error: ")
        is_stale = said in map(os.strerror, (0, *errno.errorcode))
        raise write_failure(path.parent) or (cut_short(path.parent) if is_stale else OSError(said)) from None


def is_open(path: Path) -> bool:
    """Whether a path is that of the open file, from which Blender appends nothing."""
    return bool(bpy.data.filepath) and file_identity(path) == file_identity(Path(bpy.data.filepath))
