"""Capture: accuracy on rendered suit footage and on a real person, speed against decoding, and growth.

Rendering the footage takes a few minutes. The real person needs $MOTION_FUSION_MODEL.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from motion_fusion_addon.core.capture import jobs
from motion_fusion_addon.core.capture.camera_files import read_calibration
from motion_fusion_addon.core.capture.layout import ANATOMY
from motion_fusion_addon.core.capture.openpose import read_openpose
from motion_fusion_addon.core.capture.requests import CaptureRequest, Sources
from motion_fusion_addon.core.capture.result import Capture
from motion_fusion_addon.core.capture.triangulation import meet
from motion_fusion_addon.core.motion import rotations as rot
from motion_fusion_addon.core.motion.skeleton import NAMES
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.report import Timings

from ._studio import Shoot, film, pose_at, read_take
from .common import best_of, data_folder, row

TAKES = {"walk": "07_01", "run": "09_01", "jump": "13_11"}
SWAPPED = 0.1  # metres from the truth at which a joint may be following another patch
BOXES = ((230.0, 340.0, 340.0, 840.0), (395.0, 400.0, 370.0, 740.0))
LIMBS = [name for name in ANATOMY.names if name in NAMES]


def suit_capture(folder: Path, timings: Timings) -> Capture:
    sources = Sources(folder / "a.mp4", folder / "b.mp4")
    return drain(jobs.capture(CaptureRequest(sources, folder / "cameras.toml", "suit"), timings))


def decode(folder: Path) -> None:
    for name in ("a.mp4", "b.mp4"):
        video = cv2.VideoCapture(str(folder / name))
        while video.read()[0]:
            pass


def accuracy(scratch: Path) -> None:
    for seed, (name, take) in enumerate(TAKES.items(), 11):
        truth = read_take(data_folder() / "clips" / "cmu" / f"{take}.bvh")
        film(truth, scratch / name, Shoot(seed=seed))
        found = suit_capture(scratch / name, Timings())
        times = (found.first_frame + np.arange(len(found.joints))) / Shoot.fps
        errors = rot.norm(found.joints - pose_at(truth, times).positions())
        row(f"Suit {name}: mean joint error", errors.mean() * 1000, 15, "mm", at_most=1)
        row(f"Suit {name}: 95th percentile", np.quantile(errors, 0.95) * 1000, 35, "mm", at_most=1)
        row(
            f"Suit {name}: offset error",
            abs(found.sync.offset * Shoot.fps - Shoot.offset),
            0.3,
            "frames",
            at_most=1,
        )
        row(
            f"Suit {name}: most frames with one joint 10 cm off",
            (errors > SWAPPED).sum(0).max(),
            5,
            at_most=1,
        )


def drives_a_shot(scratch: Path) -> None:
    """Capture the walk by the command line, and have the referee judge the yard walked with it."""
    shared, walk = data_folder().parent, scratch / "walk"
    shot = (
        (shared / "shots" / "yard.toml")
        .read_text()
        .replace('"yard.obj"', repr(str(shared / "shots" / "yard.obj")))
    )
    (walk / "yard.toml").write_text(shot + '\n[[clip]]\nfile = "walk.bvh"\nmode = "walk"\n')
    product = [sys.executable, "-m", "motion_fusion_addon"]
    commands = [
        [
            *product,
            *[
                "capture",
                "a.mp4",
                "b.mp4",
                "--cameras",
                "cameras.toml",
                "--tracker",
                "suit",
                "-o",
                "walk.bvh",
            ],
        ],
        [*product, "fuse", "yard.toml", "-o", "yard.blend"],
        [sys.executable, str(shared / "tools" / "referee.py"), "yard.blend", "--shot", "yard.toml"],
    ]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    clean = sum(not subprocess.run(command, cwd=walk, env=environment).returncode for command in commands)
    row(
        "Captured walk in the yard: capture, fuse and referee that are clean",
        clean,
        len(commands),
        at_least=1,
    )


def cost(folder: Path) -> tuple[float, float, float]:
    """Capture in a fresh process: CPU seconds to track and sync, and in all; and peak megabytes."""
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.capture", str(folder)], capture_output=True, check=True
    )
    tracking, whole, memory = map(float, done.stdout.split())
    return tracking, whole, memory


def report_cost(folder: Path) -> None:
    time.perf_counter = time.process_time  # so that the stages are timed in CPU seconds
    runs = [Timings(), Timings()]
    for timings in runs:
        suit_capture(folder, timings)
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")
    )
    print(
        min(t["track"] + t["sync"] for t in runs),
        min(sum(t.values()) for t in runs),
        int(peak.split()[1]) / 1024,
    )


def speed(scratch: Path) -> None:
    long = read_take(data_folder() / "clips" / "cmu" / "01_01.bvh")
    tenth = len(long) // 10
    film(
        replace(long, root=long.root[:tenth], rotations=long.rotations[:tenth]),
        scratch / "short",
        Shoot(exposures=2),
    )
    film(long, scratch / "long", Shoot(exposures=2))
    costs = {name: cost(scratch / name) for name in ("walk", "short", "long")}
    for name in ("walk", "long"):
        decoding = best_of(lambda name=name: decode(scratch / name))
        row(f"Suit tracking against decoding, {name} take", costs[name][0], decoding, "s", at_most=5)
        row(f"The same with the skeleton's fit, {name} take", costs[name][1], decoding, "s")
    row("Suit capture of 23 s against 2.3 s: time", costs["long"][1], costs["short"][1], "s", at_most=12)
    row("Suit capture of 23 s against 2.3 s: memory", costs["long"][2], costs["short"][2], "MB", at_most=2)


def openpose_joints(data: Path) -> np.ndarray:
    """(frames, 12, 3): the `LIMBS` of the man on the beam, plainly triangulated from OpenPose's points."""
    footage = data / "footage" / "pose2sim"
    cameras = read_calibration(footage / "single" / "cameras.toml").cameras
    rays = [
        camera.rays(drain(read_openpose(footage / "openpose" / f"cam0{number}_json", 60, box)).pixels)
        for number, camera, box in zip((1, 2), cameras, BOXES, strict=True)
    ]
    points = meet(np.array([camera.centre for camera in cameras]), *rays)[0]
    return points[:, [ANATOMY.names.index(name) for name in LIMBS]]


def real_person(model: Path) -> None:
    footage, reference = data_folder() / "footage" / "pose2sim", openpose_joints(data_folder())
    single = footage / "single" / "cameras.toml"
    for name, file, limit in (
        ("single", single, 1),
        ("multi", footage / "calibration" / "Calib_scene.toml", None),
    ):
        sources = Sources(footage / name / "cam01.mp4", footage / name / "cam02.mp4")
        found = drain(jobs.capture(CaptureRequest(sources, file, "markerless", BOXES, model), Timings()))
        joints = found.joints[:, [NAMES.index(limb) for limb in LIMBS]]
        errors = rot.norm(joints - reference[found.first_frame :][: len(joints)])
        row(
            f"Markerless, {name}: mean distance from OpenPose",
            np.nanmean(errors) * 1000,
            60,
            "mm",
            at_most=limit,
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        accuracy(Path(scratch))
        drives_a_shot(Path(scratch))
        speed(Path(scratch))
    if model := os.environ.get("MOTION_FUSION_MODEL"):
        real_person(Path(model))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    report_cost(Path(sys.argv[1])) if sys.argv[1:] else main()
