"""How many untidy shots are clean by their own report, and whether the referees agree.

python -m benchmarks.untidy_shots [--seed N] [--share 0.1] [--keep DIR]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import untidy

from ._outcomes import OUTCOMES
from .common import data_folder, leave, row

WILD, WILD_JUDGED, WITH_TASKS, TASKS_JUDGED = 1000, 200, 300, 60
BATCH = 25
"""Shots for one process."""


def wild_shots(seed: int, indices: range, folder: Path) -> list[Path]:
    """Those of the shared tools' generator."""
    sys.path.append(str(data_folder().parent / "tools"))
    import wild

    return [wild.write_shot(seed, index, folder) for index in indices]


def outcomes(shots: list[Path], *options: str) -> list[dict]:
    """On all cores. A shot whose process died has no outcome."""
    record = shots[0].with_name(OUTCOMES)
    record.unlink(missing_ok=True)

    def fuse(first: int) -> None:
        command = [sys.executable, "-m", "benchmarks._outcomes", *shots[first : first + BATCH], *options]
        said = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout
        for line in (line for line in said.splitlines() if line.startswith("OUTCOME")):
            print(line, file=sys.stderr, flush=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fuse, range(0, len(shots), BATCH)))
    return [json.loads(line) for line in record.read_text().splitlines()]


def count(what: str, shots: list[Path], least_clean: float, judged: int, seed: int) -> None:
    """Print the rows of one generator."""
    found = outcomes(shots)
    ends = Counter(each["end"] for each in found)
    others = f"{ends['listed']} listed, {ends['refused']} refused"
    row(f"{what}: clean by their own report ({others})", ends["clean"], len(shots), at_least=least_clean)
    broken = len(shots) - ends["clean"] - ends["listed"] - ends["refused"]
    row(f"{what}: tracebacks and hangs", broken, len(shots), at_most=0)
    clean = sorted(shots[0].with_name(each["shot"]) for each in found if each["end"] == "clean")
    drawn = random.Random(seed).sample(clean, min(judged, len(clean)))
    verdicts = outcomes(drawn, "--judge")
    faulted, forced = (sum(each[key] != [] for each in verdicts) for key in ("faults", "forced"))
    aside = f" (but for {forced} that must stoop)" * bool(forced)
    row(f"{what}: called clean, but faulted by the referee{aside}", faulted, len(drawn), at_most=0)


def main() -> None:
    """Print the rows. What is not clean goes to the standard error."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=7000, help="use another once its faults are mended")
    parser.add_argument("--share", type=float, default=1.0, help="of the full counts")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the shots here")
    args = parser.parse_args()
    wild, wild_judged, with_tasks, tasks_judged = (
        max(round(each * args.share), 1) for each in (WILD, WILD_JUDGED, WITH_TASKS, TASKS_JUDGED)
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        for name in ("wild", "tasks"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        count("`wild.py`", wild_shots(args.seed, range(wild), folder / "wild"), 0.99, wild_judged, args.seed)
        shots = [
            untidy.write_shot(args.seed, at, folder / "tasks", data_folder()) for at in range(with_tasks)
        ]
        count("With tasks", shots, 0.95, tasks_judged, args.seed)


if __name__ == "__main__":
    main()
    leave()
