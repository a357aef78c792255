"""The Fuse of this checkout beside that of another, such as the last release, in CPU time.

Fresh processes of the two take turns, so that a busy machine slows both alike.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from .common import HEADER, data_folder, row
from .plaza import write_plaza

HERE = Path(__file__).parents[1]
SHOTS = ("doorway", "circle", "plaza")
PLAZA_CAST = 20
GOALS_MOVED = 5
ALLOWED = 1.1


def fuse_times(checkout: Path, shot: Path, goals: int) -> list[float]:
    """Seconds for the first Fuse in a fresh process, and then for one after each goal is moved."""
    command = [sys.executable, "-P", Path(__file__).with_name("_fuse_times.py"), shot, str(goals)]
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    env = os.environ | threads | {"PYTHONPATH": str(checkout)}
    said = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.loads(said.rpartition("TIMES")[2].splitlines()[0])


def compare(other: Path, name: str, runs: int, scratch: Path) -> None:
    """Print a shot's rows. Rounding decides ties between routes, so each run has a plaza of its own."""
    times, goals = [], GOALS_MOVED if name == "plaza" else 0
    for run in range(runs):
        if name == "plaza":
            shot = write_plaza(scratch, PLAZA_CAST, seed=run + 1)
        else:
            shot = data_folder().parent / "shots" / f"{name}.toml"
        times.append([fuse_times(checkout, shot, goals) for checkout in (HERE, other)])
    ours, theirs = np.mean(times, axis=0)
    row(f"First Fuse of {name}, beside the other checkout", ours[0], theirs[0], "s", at_most=ALLOWED)
    if goals:
        what = f"Second Fuse of {name} with one goal moved, mean of {goals}, beside the other checkout"
        row(what, ours[1:].mean(), theirs[1:].mean(), "s", at_most=ALLOWED)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.checkouts", description=__doc__)
    parser.add_argument("other", type=Path, metavar="CHECKOUT", help="the folder of the other checkout")
    parser.add_argument("--shots", nargs="+", choices=SHOTS, default=SHOTS)
    parser.add_argument("--runs", type=int, default=3, help="of each checkout on each shot")
    args = parser.parse_args()
    if not (args.other / "motion_fusion_addon").is_dir():
        parser.error(f"{args.other} holds no motion_fusion_addon folder")
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.shots:
            compare(args.other.resolve(), name, args.runs, Path(scratch))


if __name__ == "__main__":
    main()
