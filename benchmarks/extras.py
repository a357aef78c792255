"""Crowds at full detail and instanced: the Fuse beside Blender's own bake, the file, playback and scaling.

Every figure is wall-clock time in a fresh process. `python -m benchmarks.extras SHOT.toml` measures one shot.
"""

import json
import math
import statistics
import sys
import tempfile
import time
from pathlib import Path

from crowds.squares import write_square

from .common import leave, row
from .speed import RUNS, answer, beside_bake

FLOOR_EACH, INSTANCED_FLOOR_EACH = 18.0, 12.0
"""Square metres."""
PLAYED = 48
"""Frames."""


def measure_here(shot: Path) -> dict:
    """Fuse a shot in this process, save it without compression, and play it."""
    import bpy

    from motion_fusion_addon import api
    from motion_fusion_addon.blender.scene.blendfile import new_file

    new_file()
    scene = api.load_shot(shot)
    report = api.fuse().report
    bpy.ops.wm.save_as_mainfile(filepath=str(shot.with_suffix(".blend")), compress=False, copy=True)
    size, frames = shot.with_suffix(".blend").stat().st_size, []
    shot.with_suffix(".blend").unlink()
    for frame in range(scene.frame_start, scene.frame_start + PLAYED):
        start = time.perf_counter()
        scene.frame_set(frame)
        frames.append(time.perf_counter() - start)
    people = len(report["crowds"][0]["extras"])
    return {
        "timings": report["timings"],
        "problems": len(report["problems"]),
        "rate": people * (report["frame_end"] - report["frame_start"] + 1) / report["timings"]["fuse"],
        "megabytes": size / 1e6,
        "frame": statistics.median(frames),
    }


def measure(shot: Path) -> dict:
    """The figures of a fresh process."""
    figures = json.loads(answer([sys.executable, "-m", "benchmarks.extras", str(shot)], "FIGURES"))
    print(shot.stem, figures, file=sys.stderr)
    return figures


def square(folder: Path, count: int, seconds: float = 30.0, detail: str = "full") -> Path:
    """A shot at 24 fps, on a floor that grows with the count."""
    side = math.sqrt(count * (FLOOR_EACH if detail == "full" else INSTANCED_FLOOR_EACH))
    return write_square(folder, side, side, seconds, count=count, detail=detail)


def main() -> None:
    """Print the rows. The shots that are compared take turns, as a machine's speed drifts."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shots = (
            square(folder, 60),
            square(folder, 100),
            square(folder, 2000, detail="instanced"),
            square(folder, 20),
        )
        runs = [list(map(measure, shots)) for _ in range(RUNS)]
        sixty, hundred, instanced, small = (
            max(each, key=lambda one: one["rate"]) for each in zip(*runs, strict=True)
        )
        beside_bake("60 at full detail: speed", lambda: measure(shots[0]), at_least=2)
        row("60 at full detail: file size", sixty["megabytes"], 100, "MB", at_most=1)
        row("2,000 instanced: file size", instanced["megabytes"], 150, "MB", at_most=1)
        fuses = instanced["timings"]["fuse"], hundred["timings"]["fuse"]
        row("2,000 instanced: Fuse, beside 100 at full detail", *fuses, "s", at_most=1)
        frames = (1000 * min(run[at]["frame"] for run in runs) for at in (2, 0))
        row("2,000 instanced: playing a frame, beside 60 at full detail", *frames, "ms", at_most=1)
        few = measure(square(folder, 200, detail="instanced"))
        for what, large, base in (
            ("200 at full detail, beside 20", measure(square(folder, 200)), small),
            ("20 at full detail for 300 s, beside 30 s", measure(square(folder, 20, 300)), small),
            ("2,000 instanced, beside 200", instanced, few),
            ("200 instanced for 300 s, beside 30 s", measure(square(folder, 200, 300, "instanced")), few),
        ):
            row(f"One character-frame of {what}", 1e6 / large["rate"], 1e6 / base["rate"], "µs", at_most=2)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print("\nFIGURES", json.dumps(measure_here(Path(sys.argv[1]))))
        leave()
    main()
