"""Fuse the shot of manoeuvres with a seed, and hold its figures to the ranges of real people.

python tests/likeness_check.py ../shared/shots/lifelike/likeness.toml --seed 3
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import bpy  # noqa: F401  (it makes mathutils importable)
from refereeing import TIMEOUT, TOOLS

from motion_fusion_addon.api.fusing import fuse_file
from motion_fusion_addon.core.io.shotfile.text import read_shot_file, write_shot_file


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shot", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shot, blend = Path(scratch, args.shot.name), Path(scratch, "fused.blend")
        write_shot_file(replace(read_shot_file(args.shot), seed=args.seed), shot)
        problems = fuse_file(shot, blend).problems
        print(*(f"problem: {line}" for line in problems), sep="\n", flush=True)
        measured = subprocess.run([sys.executable, TOOLS / "likeness.py", blend], timeout=TIMEOUT)
    return int(bool(problems or measured.returncode))


if __name__ == "__main__":
    os._exit(main())  # bpy 4.5 can hang in a normal exit.
