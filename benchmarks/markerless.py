"""Markerless capture: one to three cameras on a real man, and up to eight on a rendered jump.

It needs $MOTION_FUSION_MODEL.
"""

import os
import re
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from beam_footage import (
    FPS,
    LIMBS,
    PAIRS,
    beam_cameras,
    beam_tracks,
    captured,
    distances,
    limbs_of,
    offset_trials,
    openpose_joints,
)
from footage_studio import HEIGHT, Shoot, film, pose_at

from motion_fusion_addon.core.capture import jobs
from motion_fusion_addon.core.capture.requests import CaptureRequest, Sources
from motion_fusion_addon.core.model.report import Timings
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.skeleton.edits import cut
from motion_fusion_addon.core.skeleton.joints import NAMES

from .capture import cmu_take
from .common import data_folder, row

TRIALS = 20
BEARINGS = (-30, 35, 150, -120, 0, 80, -75, 190)


def mean(what: str, errors: np.ndarray, limit: float) -> None:
    row(f"{what}: mean", np.nanmean(errors) * 1000, limit, "mm", at_most=1)


def real_man(model: Path) -> None:
    data = data_folder()
    single, multi = (
        (beam_cameras(data, take), [beam_tracks(data, model, take, camera) for camera in range(3)])
        for take in ("single", "multi")
    )
    calibrated = {chosen: limbs_of(captured(*single, chosen, fps=FPS)) for chosen in (*PAIRS, (0, 1, 2))}
    mean("Cameras (0, 1) against OpenPose", distances(calibrated[0, 1], openpose_joints(data)), 60)
    for chosen, reference in calibrated.items():
        found = limbs_of(captured(*single, chosen, fps=FPS, is_calibrated=False))
        mean(f"No board against calibrated, {chosen}", distances(found, reference, aligned=True), 25)
    for camera in range(3):
        found = limbs_of(captured(*single, [camera], fps=FPS, is_calibrated=False))
        errors = distances(found, calibrated[0, 1], aligned=True, from_hips=True)
        mean(f"Camera {camera} alone against calibrated (0, 1)", errors, 120)
    for name, take in (("Alone", single), ("Beside the woman", multi)):
        for chosen in calibrated if take is multi else PAIRS:
            found = captured(*take, chosen, fps=FPS)
            errors, guessed = distances(limbs_of(found), calibrated[0, 1, 2]), found.performers[0].guessed
            what = f"{name}, {chosen}, {guessed.sum()} frames guessed"
            mean(what, errors, 55)
            row(
                f"{what}: worst joint in the rest",
                errors[~guessed[: len(errors)]].max() * 1000,
                200,
                "mm",
                at_most=1,
            )
        for is_calibrated in (True, False):
            errors, doubts = offset_trials(*take, TRIALS, is_calibrated=is_calibrated).T
            what = f"{name}, {'calibrated' if is_calibrated else 'no board'}: offsets within two doubts"
            row(
                f"{what} of {np.median(doubts) * 1000:.0f} ms",
                (np.abs(errors) < 2 * doubts).sum(),
                TRIALS,
                at_least=0.9,
            )


def rendered_jump(model: Path, folder: Path) -> None:
    motion = cmu_take("13_11")
    motion = cut(motion, slice(round(0.7 * motion.fps), round(2.7 * motion.fps)))
    cameras = film(motion, folder, Shoot(seed=13, bearings=BEARINGS, exposures=1))
    truth = pose_at(motion, np.arange(60) / 30).positions()[:, [NAMES.index(name) for name in LIMBS]]
    costs = {}
    for count in (1, 2, 4, 8):
        sources = Sources(tuple(folder / f"{camera.name}.mp4" for camera in cameras[:count]))
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak memory so far
        started = time.process_time()
        take = drain(jobs.capture(CaptureRequest(sources, model=model, heights=(HEIGHT,)), Timings()))
        peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        costs[count] = time.process_time() - started, int(peak[1]) / 1024
        errors = distances(limbs_of(take), truth, aligned=True, from_hips=count == 1)
        what = f"Rendered jump, no board, {len(take.views)} of {count} cameras used"
        mean(what, errors, 130 if count == 1 else 60)
        if count > 2:
            row(f"{what}: worst joint", errors.max() * 1000, 200, "mm", at_most=1)
    for what, unit, many, few in zip(("time", "memory"), ("s", "MB"), costs[8], costs[2], strict=True):
        row(f"Eight cameras: {what}, beside two", many, few, unit, at_most=5)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    weights = Path(
        os.environ.get("MOTION_FUSION_MODEL") or sys.exit("Set MOTION_FUSION_MODEL to the pose model.")
    )
    with tempfile.TemporaryDirectory() as scratch:
        rendered_jump(weights, Path(scratch))
    real_man(weights)
