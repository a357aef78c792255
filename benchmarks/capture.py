"""Capture: accuracy on rendered suit footage and on real boards; speed and growth.

Rendering the footage takes a few minutes.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from footage_studio import Shoot, film, pose_at, read_take
from refereeing import TOOLS

from motion_fusion_addon.core.capture import jobs
from motion_fusion_addon.core.capture.camera import baseline
from motion_fusion_addon.core.capture.requests import CalibrationRequest, CaptureRequest, Sources
from motion_fusion_addon.core.capture.result import Capture
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.report import Timings
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.skeleton.edits import cut
from motion_fusion_addon.core.skeleton.motion import Motion

from .common import best_of, data_folder, row

TAKES = {
    "walk": ("07_01", Shoot(seed=11), 1),
    "run": ("09_01", Shoot(seed=12), 1),
    "jump": ("13_11", Shoot(seed=13), 1),
    "walk from the side": ("35_01", Shoot(seed=21, bearings=(55, 120)), None),
    "run from behind": ("35_17", Shoot(seed=22, bearings=(150, 215)), None),
}
"""Each CMU take, how it is filmed, and its target as a share of the limits."""
SWAPPED = 0.1  # metres from the truth at which a joint may be following another patch


def suit_capture(folder: Path, timings: Timings) -> Capture:
    sources = Sources((folder / "a.mp4", folder / "b.mp4"))
    return drain(jobs.capture(CaptureRequest(sources, folder / "cameras.toml", "suit"), timings))


def decode(folder: Path) -> None:
    for name in ("a.mp4", "b.mp4"):
        video = cv2.VideoCapture(str(folder / name))
        while video.read()[0]:
            pass


def filmed(motion: Motion, folder: Path, shoot: Shoot) -> Path:
    if not (folder / "b.mp4").exists():
        film(motion, folder, shoot)
    return folder


def cmu_take(number: str) -> Motion:
    return read_take(data_folder() / "clips" / "cmu" / f"{number}.bvh")


def accuracy(scratch: Path) -> None:
    for name, (take, shoot, target) in TAKES.items():
        truth = cmu_take(take)
        capture = suit_capture(filmed(truth, scratch / name, shoot), Timings())
        (found,) = capture.performers
        times = (found.first_frame + np.arange(len(found.joints))) / shoot.fps
        errors = rot.norm(found.joints - pose_at(truth, times).positions())
        for what, value, limit, unit in (
            ("mean joint error", errors.mean() * 1000, 15, "mm"),
            ("95th percentile", np.quantile(errors, 0.95) * 1000, 35, "mm"),
            ("offset error", abs(capture.views[1].offset * shoot.fps - shoot.offset), 0.3, "frames"),
            ("most frames with one joint 10 cm off", (errors > SWAPPED).sum(0).max(), 5, ""),
        ):
            row(f"Suit {name}: {what}", value, limit, unit, at_most=target)


def boards() -> None:
    folder = data_folder() / "footage" / "opencv"
    sources = Sources((folder / "left*.jpg", folder / "right*.jpg"))
    found = drain(jobs.calibrate(CalibrationRequest(sources, "chess:9x6:0.025")))
    row("OpenCV's chessboard: stereo error", found.rms, 0.25, "px", at_most=1)
    row(
        "OpenCV's chessboard: baseline, beside its own calibration",
        baseline(found.cameras) * 1000,
        83.5,
        "mm",
    )
    for take in ("upright", "sideways"):
        folder = data_folder() / "footage" / "caliscope" / take
        sources, lenses = (
            Sources((folder / "cam_0.mp4", folder / "cam_2.mp4")),
            (folder / "camera_array.toml",),
        )
        found = drain(jobs.calibrate(CalibrationRequest(sources, "charuco:4x5:0.054", lenses=lenses)))
        row(f"Caliscope's {take} board: stereo error", found.rms, 0.6, "px", at_most=1)


def drives_a_shot(scratch: Path) -> None:
    """Capture the walk by the command line, and have the referee judge the yard walked with it."""
    shared, walk = data_folder().parent, scratch / "walk"
    shutil.copyfile(shared / "shots" / "yard.obj", walk / "yard.obj")
    shot = (shared / "shots" / "yard.toml").read_text()
    (walk / "yard.toml").write_text(f'{shot}\n[[clip]]\nfile = "walk.bvh"\nmode = "walk"\n')
    product = "-m motion_fusion_addon"
    commands = [
        shlex.split(f"{product} capture a.mp4 b.mp4 --cameras cameras.toml --tracker suit -o walk.bvh"),
        shlex.split(f"{product} fuse yard.toml -o yard.blend"),
        [TOOLS / "referee.py", "yard.blend", "--shot", "yard.toml"],
    ]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = [subprocess.run([sys.executable, *command], cwd=walk, env=environment) for command in commands]
    clean = sum(not process.returncode for process in done)
    row("Captured walk in the yard: clean steps of capture, fuse and referee", clean, 3, at_least=1)


def cost(folder: Path) -> dict[str, float]:
    """What `measure_cost` finds in a fresh process."""
    command = [sys.executable, "-m", "benchmarks.capture", folder]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def measure_cost(folder: Path) -> dict[str, float]:
    """The least CPU seconds to decode, to track and synchronise, and to do all; and the peak megabytes."""
    time.perf_counter = time.process_time  # so that the stages are timed in CPU seconds
    runs, decoding = [Timings() for _ in range(3)], []
    for timings in runs:
        suit_capture(folder, timings)
        decoding.append(best_of(lambda: decode(folder), 1))
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return {
        "decoding": min(decoding),
        "tracking": min(timings["track"] + timings["sync"] for timings in runs),
        "whole": min(sum(timings.values()) for timings in runs),
        "memory": int(peak[1]) / 1024,
    }


def speed(scratch: Path) -> None:
    motion = cmu_take("01_01")
    short = cost(filmed(cut(motion, slice(len(motion) // 10)), scratch / "short", Shoot(exposures=2)))
    long = cost(filmed(motion, scratch / "long", Shoot(exposures=2)))
    for name, take in (("2.3 s", short), ("23 s", long)):
        row(
            f"Suit tracking of a {name} take, beside decoding it",
            take["tracking"],
            take["decoding"],
            "s",
            at_most=5,
        )
        row("The same with the skeleton's fit, beside decoding it", take["whole"], take["decoding"], "s")
    row("Suit capture of 23 s: time, beside 2.3 s", long["whole"], short["whole"], "s", at_most=12)
    row("Suit capture of 23 s: memory, beside 2.3 s", long["memory"], short["memory"], "MB", at_most=2)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        accuracy(Path(scratch))
        drives_a_shot(Path(scratch))
        speed(Path(scratch))
    boards()


if __name__ == "__main__":
    cv2.setNumThreads(1)
    if sys.argv[1:]:
        print(json.dumps(measure_cost(Path(sys.argv[1]))))
    else:
        main()
