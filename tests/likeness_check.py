"""Fuse the shot of manoeuvres with a seed, and hold its figures to the ranges of real people.

python tests/likeness_check.py ../shared/shots/lifelike/likeness.toml --seed 3
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import bpy
from judging import copy_with_clip
from refereeing import TIMEOUT, TOOLS

from motion_fusion_addon.api.fusing import fuse_file
from motion_fusion_addon.blender.scene.blendfile import save_copy
from motion_fusion_addon.core.io.shotfile.text import read_shot_file, write_shot_file

PERFORMERS_OWN = ("personal_style", "repetition")
"""Not asked of a pack: one performer has one gait, and may have no long wait."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shot", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--clip", type=Path, metavar="PACK", help="match from a folder, a zip or a pack")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shot, blend, figures = (
            Path(scratch, name) for name in (args.shot.name, "fused.blend", "figures.json")
        )
        write_shot_file(replace(read_shot_file(args.shot), seed=args.seed), shot)
        result = fuse_file(copy_with_clip(shot, Path(scratch), args.clip) if args.clip else shot, blend)
        # The judge reads only joints, and skins would take most of its time.
        bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "MESH"])
        blend = save_copy(blend.with_stem("bones"))
        subprocess.run([sys.executable, TOOLS / "likeness.py", blend, "--json", figures], timeout=TIMEOUT)
        faults = [*result.problems, *json.loads(figures.read_text())["faults"]]
    if args.clip:
        faults = [line for line in faults if not any(figure in line for figure in PERFORMERS_OWN)]
        shares = {
            name: each["matching"]["travel_share"] for name, each in result.report["characters"].items()
        }
        faults += [
            f"{name} has {share:.0%} of travel matched" for name, share in shares.items() if share < 0.9
        ]
        print(result.summary)
    for line in faults:
        print(f"problem: {line}")
    sys.stdout.flush()
    return int(bool(faults))


if __name__ == "__main__":
    os._exit(main())  # bpy 4.5 can hang in a normal exit.
