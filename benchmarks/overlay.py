"""How soon the overlay's route follows a goal that is dragged through an architect's house."""

import statistics
import time

import bpy
import numpy as np

from motion_fusion_addon import api, ui
from motion_fusion_addon.blender.scene.blendfile import new_file
from motion_fusion_addon.ui.overlay import live

from .common import data_folder, leave, row

LIMIT = 0.5
PLACES = 15
DRAGS = [((-2.7, 8.2, 0.58), (-2.7, 0.5, 0.58)), ((-2.7, 7.5, -2.53), (3.0, 1.0, -2.53))]
"""Straight over each storey, through walls and furniture, where the route is refused with a reason."""


def refresh(scene: bpy.types.Scene) -> float:
    """The CPU time from a change of the scene to a finished picture."""
    start = time.process_time()
    bpy.context.view_layer.update()
    picture = live.picture_of(scene)
    while picture.step(scene):
        pass
    return time.process_time() - start


def main() -> None:
    """The first picture builds the grid, and is not counted."""
    new_file()
    ui.register()
    scene = api.load_shot(data_folder().parent / "shots" / "real_house.toml")
    refresh(scene)
    goal, times = scene.motion_fusion.cast[0].goal, []
    for ends in DRAGS:
        for goal.location in np.linspace(*ends, PLACES):
            times.append(refresh(scene))
    for what, seconds in (("median", statistics.median(times)), ("slowest", max(times))):
        row(f"A route follows its goal in real_house, {what} of {len(times)}", seconds, LIMIT, "s", at_most=1)


if __name__ == "__main__":
    main()
    leave()
