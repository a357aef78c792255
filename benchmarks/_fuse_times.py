"""Print the CPU seconds of a shot's first Fuse, and of later ones with a goal moved.

It is run as a script, on whichever checkout is on the path, so it uses only what the release has.
"""

import json
import os
import sys
import time
from importlib import import_module

import bpy

from motion_fusion_addon import api


def timed_fuse() -> float:
    """The scene is evaluated first, as the viewport would to show it."""
    bpy.context.view_layer.update()
    start = time.process_time()
    api.fuse()
    return time.process_time() - start


def main(shot: str, goals: int) -> None:
    """Each of the first `goals` goals is moved by a metre in turn, and stays there."""
    import_module("motion_fusion_addon.blender.job")  # or the first Fuse would import SciPy
    bpy.ops.wm.read_factory_settings(use_empty=True)
    cast = api.load_shot(shot).motion_fusion.cast
    times = [timed_fuse()]
    for member in cast[:goals]:
        member.goal.location.x += 1 if member.goal.location.x < 2 else -1
        times.append(timed_fuse())
    print("\nTIMES", json.dumps(times), flush=True)
    os._exit(0)


main(sys.argv[1], int(sys.argv[2]))
