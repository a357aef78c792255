"""Motion matching: a Fuse beside Blender's bake, a crowd at a door, and what a long pack costs."""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import bpy  # noqa: F401  (it makes mathutils importable)
import numpy as np
from judging import copy_with_clip
from staging import floor, fused, mannequin

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips.packs import packs_for
from motion_fusion_addon.blender.scene.blendfile import new_file
from motion_fusion_addon.core import caches
from motion_fusion_addon.core.fuse import fuse
from motion_fusion_addon.core.model.pack import Pack
from motion_fusion_addon.core.progress import drain

from . import crowds
from .common import best_of, data_folder, leave, row
from .plaza import write_plaza
from .speed import beside_bake, measure

COPIES = 8


def loaded(file: Path) -> Pack:
    """A pack in a new scene, with its index built."""
    scene = new_file()
    api.add_pack(file)
    return packs_for(scene, None)[0]


def door_seconds(pack: Pack, seed: int) -> float:
    """Until the last pelvis is past the wall, in a whole Fuse."""
    crowd = crowds.at_a_door(seed)
    shot, world = crowds.shot_of(crowd, seed)
    cast = tuple(replace(each, packs=(pack,)) for each in shot.characters)
    take = drain(fuse(replace(shot, characters=cast), world))
    print(*(problem.message for problem in take.problems), sep="\n", file=sys.stderr)
    across = np.stack([each.motion.root[:, 0] for each in take.performances.values()], 1)
    return np.flatnonzero((across * crowd.goals[:, 0] < 0).any(1))[-1] / shot.fps


def matching_seconds(packs: tuple[Pack, ...]) -> float:
    """Of fusing a zigzag of about a minute."""
    way = [(8.0 * (count % 2), 3.0 * count, 0.0) for count in range(1, 9)]
    walker = mannequin(via=way[:-1], goal=way[-1], packs=packs)
    return best_of(lambda: fused([floor(-5, 15, half_width=30)], walker), 4)


def main() -> None:
    takes = data_folder() / "takes" / "male1"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        short_file, long_file, copies = folder / "short.npz", folder / "long.npz", folder / "copies"
        new_file()
        api.write_pack(takes, short_file)
        short = loaded(short_file)
        plaza = copy_with_clip(write_plaza(folder, 100), folder, short_file)
        beside_bake("Fuse of 100 on a 60 m plaza with a pack", lambda: measure(plaza, 1), at_least=1)
        door = float(np.median([door_seconds(short, seed) for seed in crowds.SEEDS]))
        row("20 + 20 clear a 0.9 m door with a pack", door, crowds.AIM, "s", at_most=1)

        copies.mkdir()
        for copy in range(COPIES):
            for name in set(short.recordings):
                shutil.copy(takes / f"{name}.bvh", copies / f"{name}_{copy}.bvh")
        importing = best_of(lambda: api.write_pack(copies, long_file), 1)
        loading = best_of(lambda: (caches.reset(), loaded(long_file)))
        long = loaded(long_file)
    row(
        f"Loading a pack of {long.seconds / 60:.0f} minutes, beside importing it",
        loading,
        importing,
        "s",
        at_most=0.2,
    )
    without, *times = (matching_seconds(packs) for packs in ((), (short,), (long,)))
    what = f"Matching a minute's walk from a pack {COPIES} times as long, beside the short pack"
    row(what, times[1] - without, times[0] - without, "s", at_most=COPIES)


if __name__ == "__main__":
    main()
    leave()
