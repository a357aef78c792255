"""Importing a clip: against Blender's BVH importer, and how time and memory grow with its length."""

import tempfile
import tracemalloc
from pathlib import Path

import bpy

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file

from .common import best_of, data_folder, leave, row

LONGER = 8


def played_over(source: Path, times: int, folder: Path) -> Path:
    """A BVH file that holds another's frames several times."""
    head, _, rest = source.read_text().partition("Frames:")
    _, rate, *frames = rest.strip().splitlines()
    path = folder / f"{times}.bvh"
    path.write_text("\n".join([f"{head}Frames: {times * len(frames)}", rate, *frames * times]))
    return path


def cost(path: Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of an import. Each has a new name, so that none is remembered."""
    seconds = best_of(lambda: api.add_clip(path, name="timed"), 1)
    tracemalloc.start()
    api.add_clip(path, name="traced")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    new_file()
    folder = data_folder() / "clips" / "cmu"
    api.add_clip(folder / "35_01.bvh")  # This loads SciPy.
    source = folder / "01_05.bvh"
    with tempfile.TemporaryDirectory() as scratch:
        short, long = cost(source), cost(played_over(source, LONGER, Path(scratch)))
    blender = best_of(lambda: bpy.ops.import_anim.bvh(filepath=str(source)), 1)
    row("Import and analyse 4,377 frames of BVH, beside Blender's import", short[0], blender, "s")
    for what, unit, ours, peer in zip(("time", "memory"), ("s", "MB"), long, short, strict=True):
        row(
            f"Import a clip {LONGER} times as long: {what}, beside the first",
            ours,
            peer,
            unit,
            at_most=1.5 * LONGER,
        )


if __name__ == "__main__":
    main()
    leave()
