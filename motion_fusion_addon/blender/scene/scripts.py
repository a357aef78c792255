"""Keep the Python in other people's files from running, whatever Auto Run Python Scripts says.

Opening a file has an option for that. Appending has none: its drivers run as the open file's own do.
"""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy


@contextmanager
def auto_run_off() -> Iterator[None]:
    """Run no file's Python in the block. For a process of our own: it stops the open file's drivers too."""
    preferences = bpy.context.preferences.filepaths
    was_on, preferences.use_scripts_auto_execute = preferences.use_scripts_auto_execute, False
    try:
        yield
    finally:
        bpy.context.preferences.filepaths.use_scripts_auto_execute = was_on


@contextmanager
def appending(path: Path, *, to_keep: bool = True) -> Iterator[tuple[Any, Any]]:
    """`bpy.data.libraries.load`, after which the new drivers that need Python are muted.

    Those of data that is `to_keep` stay as they are if Blender would not run them unasked.
    """
    mutes = not to_keep or _auto_runs()
    known = set(bpy.data.user_map()) if mutes else set()
    with bpy.data.libraries.load(str(path)) as lists:
        yield lists
    if not mutes:
        return
    drivers = [curve for block in set(bpy.data.user_map()) - known for curve in _python_drivers(block)]
    for curve in drivers:
        curve.mute = True
    if drivers and to_keep:
        logging.getLogger(__name__).warning(
            "note: the drivers in %s that need Python are muted. Unmute them if you trust the file.",
            path.name,
        )


def _auto_runs() -> bool:
    asked = not {"-y", "--enable-autoexec"}.isdisjoint(sys.argv)
    return asked or bpy.context.preferences.filepaths.use_scripts_auto_execute


def _python_drivers(block: bpy.types.ID) -> Iterator[bpy.types.FCurve]:
    """Those of a data-block, and of the node tree inside a material, a world or a light."""
    for owner in (block, getattr(block, "node_tree", None)):
        for curve in getattr(getattr(owner, "animation_data", None), "drivers", ()):
            if curve.driver.type == "SCRIPTED" and not (curve.driver.is_simple_expression or curve.mute):
                yield curve
