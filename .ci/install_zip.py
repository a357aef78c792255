"""Run in a Python that has only `bpy`: the zip must install, bring its own libraries, and fuse."""

import importlib
import importlib.util
import os
import runpy
import sys
import traceback
from pathlib import Path

import bpy

BUNDLED = ("scipy", "cv2", "mujoco")


def check(zip_file: str) -> None:
    assert not any(map(importlib.util.find_spec, BUNDLED))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.extensions.package_install_files(filepath=zip_file, repo="user_default", enable_on_install=True)
    assert not set(BUNDLED) & set(sys.modules)
    result = runpy.run_path(str(Path(__file__).parents[1] / "blender_scripts" / "first_shot.py"))["result"]
    assert not result.problems
    for name in BUNDLED:
        assert importlib.import_module(name).__file__.startswith(os.environ["BLENDER_USER_RESOURCES"])
    print(f"The zip fuses in Blender {bpy.app.version_string}.", flush=True)


try:
    check(sys.argv[1])
except Exception:
    traceback.print_exc()
    os._exit(1)
os._exit(0)  # bpy 4.5 can hang in a normal exit.
