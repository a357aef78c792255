"""The whole Fuse beside Blender's own bake, how it scales, and what a second Fuse costs.

Every figure is wall-clock time in a fresh process. `python -m benchmarks.speed SHOT.toml` measures one shot.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from .common import data_folder, leave, peak_bytes, row
from .plaza import write_plaza

RUNS, PAIRS = 3, 7
KEY_BYTES = 72
OTHER_SEEDS = (2, 3, 4)
RATE = "frames/s"
ENABLE = (
    "import bpy, os, sys, motion_fusion_addon; motion_fusion_addon.register();"
    "print('HEAVY', len({'scipy', 'cv2', 'mujoco'} & set(sys.modules)), flush=True); os._exit(0)"
)


def measure_here(shot: str, again: bool) -> dict:
    """Fuse a shot in this process; then, if asked, fuse it again with each goal in turn moved by a metre."""
    import bpy

    from motion_fusion_addon import api
    from motion_fusion_addon.blender.rigs.keying.actions import digest, fcurves_of
    from motion_fusion_addon.blender.scene.blendfile import new_file

    new_file()
    cast = api.load_shot(shot).motion_fusion.cast
    report = api.fuse().report
    figures = {
        "timings": report["timings"],
        "problems": len(report["problems"]),
        "rate": len(cast) * (report["frame_end"] - report["frame_start"] + 1) / report["timings"]["fuse"],
        "peak": peak_bytes(resource.getrusage(resource.RUSAGE_SELF)),
        "keys": sum(
            len(curve.keyframe_points) for action in bpy.data.actions for curve in fcurves_of(action)
        ),
    }
    figures["again"], figures["unchanged"] = [], []
    for member in cast if again else ():
        bpy.context.view_layer.update()  # As the viewport does, to show the last Fuse.
        was, before = member.goal.location.x, set(map(digest, bpy.data.actions))
        member.goal.location.x += 1 if was < 2 else -1
        figures["again"].append(api.fuse().report["timings"]["fuse"])
        figures["unchanged"].append(len(before & set(map(digest, bpy.data.actions))))
        member.goal.location.x = was
        api.fuse()
    return figures


def measure(shot: Path, runs: int = RUNS, *options: str) -> dict:
    """The figures of the quickest of several fresh processes."""
    command = [sys.executable, "-m", "benchmarks.speed", str(shot), *options]
    return max((json.loads(answer(command, "FIGURES")) for _ in range(runs)), key=lambda one: one["rate"])


def beside_bake(what: str, fuse: Callable[[], dict], at_least: float) -> dict:
    """Print the row of a Fuse and `nla.bake`, and give the figures of the quickest Fuse.

    A machine's speed can drift by a third within seconds, and a bake is over in a fifth of one. So each Fuse
    is set beside the mean of the bakes just before and after it, and the row is that of the median ratio.
    """
    command = [sys.executable, data_folder().parent / "tools" / "native_bake.py"]
    bakes, runs = [float(answer(command, "RATE"))], []
    for _ in range(PAIRS):
        runs.append(fuse())
        bakes.append(float(answer(command, "RATE")))
    pairs = [
        (run["rate"], statistics.mean(round_it)) for run, round_it in zip(runs, pairwise(bakes), strict=True)
    ]
    pairs.sort(key=lambda pair: pair[0] / pair[1])
    print(what, [(round(ours), round(bake)) for ours, bake in pairs], file=sys.stderr)
    row(f"{what}, beside `nla.bake`", *pairs[PAIRS // 2], RATE, at_least=at_least)
    return max(runs, key=lambda one: one["rate"])


def main() -> None:
    """Print the rows."""
    for name in ("doorway", "circle"):
        shot = data_folder().parent / "shots" / f"{name}.toml"
        beside_bake(f"Fuse of {name}", partial(measure, shot, 1), at_least=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small = measure(write_plaza(folder, 10))
        hundred = beside_bake(
            "Fuse of 100 on a 60 m plaza", partial(measure, write_plaza(folder, 100), 1), at_least=3
        )
        second_fuses(folder)
        _scaling("100 characters", hundred, small)
        _scaling("10 characters for 300 s", measure(write_plaza(folder, 10, 300), 1), small)
        _scaling("500 characters", measure(write_plaza(folder, 500), 1), small)
    imported = int(answer([sys.executable, "-c", ENABLE], "HEAVY"))
    row("Large libraries imported on enabling the add-on", imported, 3, at_most=0)


def second_fuses(folder: Path) -> None:
    """Print the rows of one goal moved among 20."""
    first, again, unchanged = _again(write_plaza(folder, 20))
    for which, pick in (("median", statistics.median), ("slowest", max)):
        what = f"One goal of 20 moved: the {which} second Fuse, beside the first"
        row(what, pick(again), first, "s", at_most=0.25)
    row("Others whose keys stay identical then (median)", statistics.median(unchanged), 19)
    others = (_again(write_plaza(folder, 20, seed=seed)) for seed in OTHER_SEEDS)
    worst = max(((max(again), first) for first, again, _ in others), key=lambda pair: pair[0] / pair[1])
    row("The slowest on three other plazas, beside the first", *worst, "s", at_most=0.25)


def _again(shot: Path) -> tuple[float, list[float], list[int]]:
    """The seconds of a first Fuse and of each second one, and how many keep their keys in each.

    A machine's speed drifts within a run, so each time is by itself the best of several processes.
    """
    runs = [measure(shot, 1, "--again") for _ in range(RUNS)]
    again = [min(times) for times in zip(*(run["again"] for run in runs), strict=True)]
    first = min(run["timings"]["fuse"] for run in runs)
    print(shot.stem, first, again, runs[0]["unchanged"], file=sys.stderr)
    return first, again, runs[0]["unchanged"]


def _scaling(what: str, large: dict, small: dict) -> None:
    row(
        f"One character-frame of {what}, beside 10",
        1e6 / large["rate"],
        1e6 / small["rate"],
        "µs",
        at_most=2,
    )
    allowed = 2 * KEY_BYTES * large["keys"] + 1e9
    row(
        f"{what}: peak memory",
        large["peak"] / 1e9,
        allowed / 1e9,
        "GB",
        at_most=1,
    )


def answer(command: list, mark: str) -> str:
    """What follows a mark in the output of a command."""
    said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return next(line for line in said.splitlines() if line.startswith(mark)).removeprefix(mark)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print("\nFIGURES", json.dumps(measure_here(sys.argv[1], "--again" in sys.argv)))
        leave()
    main()
