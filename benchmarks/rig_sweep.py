"""Every straight walk of the test data drives every rig through the yard, and the referee judges each.

The pairs are dealt out over the yard's three lanes. `python -m benchmarks.rig_sweep 07_01 template` runs
only those whose name holds all the given words. Knight.glb is left out: its props confuse the referee.
"""

import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

from refereeing import verdict_on

from motion_fusion_addon.api.fusing import fuse_file
from motion_fusion_addon.core.io.shotfile.schema import ClipEntry, ShotFile
from motion_fusion_addon.core.io.shotfile.text import read_shot_file, write_shot_file

from .common import data_folder, leave, row

RIGS = ("human-male.glb", "template.fbx", "cryptovoxels.vrm", "RiggedFigure.gltf")
WALKS = (
    *(f"clips/cmu/{take}.bvh" for take in ("02_01", "07_01", "07_04", "08_01", "16_15", "35_01", "32_01")),
    *(f"clips/dialects/accad/Male1_{take}.bvh" for take in ("B3_Walk", "B1_StandToWalk", "B2_WalkToStand")),
    *(f"clips/dialects/{take}.bvh" for take in ("walk01", "walk1", "wd2_WalkForwardNormal00")),
    "clips/cmu/amc/16_33.amc",
    "clips/dialects/human-base-animations.glb",
    "rigs/template.fbx",
)
ACTIONS = {"human-base-animations": "Walk_Loop"}


def recast(yard: ShotFile, pairs: dict[str, tuple[Path, Path]]) -> ShotFile:
    """The yard with a named (walk, rig) pair in each lane."""
    cast = tuple(
        replace(lane, name=name, rig=rig, clips=(walk.stem,))
        for lane, (name, (walk, rig)) in zip(yard.character, pairs.items(), strict=False)
    )
    clips = tuple(
        ClipEntry(file=walk, mode="walk", name=walk.stem, action=ACTIONS.get(walk.stem))
        for walk in dict.fromkeys(walk for walk, _ in pairs.values())
    )
    return replace(yard, character=cast, clip=clips)


def faults_of(shot: ShotFile, folder: Path) -> list[str]:
    """The problems that Fuse lists, and the faults that the referee finds."""
    source, blend = folder / "sweep.toml", folder / "sweep.blend"
    write_shot_file(shot, source)
    problems = fuse_file(source, blend).problems
    return [*problems, *verdict_on(blend, source)["faults"]]


def main(words: list[str]) -> None:
    """Print each fault, and then the row."""
    data = data_folder()
    yard = read_shot_file(data.parent / "shots" / "yard.toml")
    named = (
        (f"{walk.stem} on {rig.stem}", (walk, rig))
        for walk, rig in product([data / walk for walk in WALKS], [data / "rigs" / rig for rig in RIGS])
    )
    pairs = [(name, pair) for name, pair in named if all(word in name for word in words)]
    lanes, clean = len(yard.character), 0
    with tempfile.TemporaryDirectory() as scratch:
        for start in range(0, len(pairs), lanes):
            dealt = dict(pairs[start : start + lanes])
            faults = faults_of(recast(yard, dealt), Path(scratch))
            print(*(f"fault: {fault}" for fault in faults), f"done: {', '.join(dealt)}", sep="\n", flush=True)
            blamed = {name for name in dealt for fault in faults if name in fault}
            clean += len(dealt) - len(blamed) if blamed or not faults else 0
    row("Straight walks on real rigs with no fault in the yard", clean, len(pairs), at_least=1)


if __name__ == "__main__":
    main(sys.argv[1:])
    leave()
