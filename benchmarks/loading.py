"""How the time to load, read, mark and save a set grows with the number of its objects."""

import tempfile
from pathlib import Path

import bpy
from crates import FORMATS, write_crates

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file
from motion_fusion_addon.blender.sets.reading import read_world

from .common import best_of, leave, row

FEW, MANY = 500, 2000


def seconds_for(folder: Path, count: int, suffix: str) -> dict[str, float]:
    """All but loading is the same for every format, and is timed for one."""
    shot = write_crates(folder, count, suffix)
    new_file()
    times = {f"`load_shot` of a .{suffix} set": best_of(lambda: api.load_shot(shot), 1)}
    if suffix == FORMATS[0]:
        scene = bpy.context.scene
        times["Reading the set"] = best_of(lambda: read_world(scene), 1)
        times["`save_shot`"] = best_of(lambda: api.save_shot(folder / "saved.toml"), 1)
        times["`mark` of every object"] = best_of(lambda: api.mark(scene.objects))
    return times


def main() -> None:
    """A ratio of 1 is linear growth, and one of `MANY / FEW` quadratic."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in FORMATS:
            _, few, many = (seconds_for(Path(folder), count, suffix) for count in (10, FEW, MANY))
            for what in few:
                each = 1e3 * many[what] / MANY, 1e3 * few[what] / FEW
                row(f"{what}: time per object of {MANY:,}, beside {FEW}", *each, "ms", at_most=1.5)


if __name__ == "__main__":
    main()
    leave()
