"""Capturing a take from two videos."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import bpy

from ..blender.scene.blendfile import new_file, save_copy
from ..core.capture.requests import Box, CaptureRequest, Sources
from ..core.io.files import AnyPath, as_path, atomic, together, writable, write_text
from ..core.model.report import REPORT_FORMAT, Timings
from ..core.progress import Job, Watch, drain

if TYPE_CHECKING:
    from ..core.capture.result import Capture

DEFAULT_NAME = "Capture"


@dataclass(frozen=True)
class CaptureResult:
    """What a capture gave.

    Attributes:
        armature: A new mannequin, whose action is the take.
        clip: The name of the take in the library.
        report: All that `motion-fusion capture --report` writes, as plain data.
    """

    summary: str
    armature: bpy.types.Object
    clip: str
    problems: tuple[str, ...]
    report: dict[str, Any]


def capture(
    first: AnyPath,
    second: AnyPath | None,
    *,
    cameras: AnyPath,
    tracker: str = "markerless",
    boxes: Sequence[Box | None] = (),
    model: AnyPath | None = None,
    suit: AnyPath | None = None,
    offset: float | None = None,
    fps: float | None = None,
    use: Sequence[str] = (),
    rescale: bool = False,
    name: str = DEFAULT_NAME,
    scene: bpy.types.Scene | None = None,
    watch: Watch = None,
) -> CaptureResult:
    """Capture a take, and add it to the scene as an action and a library clip. A failure changes nothing.

    Args:
        first, second: A video, a folder of pictures or of OpenPose files, or a glob. `second` is None
            if `first` is side by side.
        cameras: Their calibration file.
        tracker: "markerless" or "suit".
        boxes: For each camera, the left, top, width and height of the performer in its first frame.
        model: The pose model, where the add-on has none of its own.
        suit: A file of the patches' colours, where they are not the default suit's.
        offset: Frames of the first camera by which the second started later; by default it is found.
        fps: The rate of pictures or OpenPose files; by default 30.
        use: Which two of the file's cameras, by name.
        rescale: Whether they may be scaled to pictures of another size.
    """
    request = CaptureRequest(
        Sources(as_path(first), as_path(second) if second else None, offset, fps, tuple(use), rescale),
        as_path(cameras),
        tracker,
        tuple(boxes),
        as_path(model) if model else None,
        as_path(suit) if suit else None,
    )
    return drain(capture_job(request, scene or bpy.context.scene, name), watch)


def capture_job(
    request: CaptureRequest, scene: bpy.types.Scene, name: str = DEFAULT_NAME
) -> Job[CaptureResult]:
    """`capture` in steps. Only the last one changes the scene."""
    from ..core.capture import jobs

    started, timings = time.perf_counter(), Timings()
    take = yield from jobs.capture(request, timings)
    result = _staged(scene, take, name, timings)
    timings["total"] = time.perf_counter() - started
    return result


def capture_file(
    request: CaptureRequest,
    output: AnyPath,
    *,
    points: AnyPath | None = None,
    overlay: AnyPath | None = None,
    watch: Watch = None,
) -> CaptureResult:
    """Replace the open file by one that holds a captured take, and write it as a .blend or a .bvh."""
    from ..blender.capture.reading import footage_of
    from ..blender.export.writing import write_character
    from ..blender.rigs import sample_poses
    from ..core.capture import jobs
    from ..core.capture.overlay import write_overlay
    from ..core.capture.result import points_text

    started, timings = time.perf_counter(), Timings()
    inputs = request.files()
    output = writable(output, ".blend", ".bvh", inputs=inputs)
    points = points and writable(points, ".csv", inputs=inputs)
    drawing = (writable(overlay, ".mp4", inputs=inputs), footage_of(request.sources)) if overlay else None
    take = drain(jobs.capture(request, timings), watch)
    scene = new_file()
    scene.render.fps, scene.frame_end = round(take.motion.fps), scene.frame_start
    scene.render.fps_base = scene.render.fps / take.motion.fps
    result = _staged(scene, take, output.stem, timings)
    with timings.stage("save"), together():
        if drawing:
            with atomic(drawing[0]) as scratch:
                drain(write_overlay(scratch, take, drawing[1]), watch)
        if points:
            write_text(points, points_text(take.joints, take.first_frame))
        if output.suffix.lower() == ".bvh":
            frames = range(scene.frame_start, scene.frame_end + 1)
            poses = sample_poses([result.armature], frames)
            with atomic(output) as scratch:
                write_character([result.armature], poses, scratch)
        else:
            save_copy(output)
    timings["total"] = time.perf_counter() - started
    return result


def use_own_colours(own: bool, *, scene: bpy.types.Scene) -> None:
    """List the suit's patches for their colours to be picked, or go back to the default suit."""
    from ..core.capture.suit.design import DEFAULT_COLOURS, SUIT

    patches = scene.motion_fusion_capture.patches
    patches.clear()
    if own:
        for name, colour in zip(SUIT.names, DEFAULT_COLOURS, strict=True):
            patch = patches.add()
            patch.name, patch.colour = name, colour


def _staged(scene: bpy.types.Scene, take: Capture, name: str, timings: Timings) -> CaptureResult:
    from ..blender.capture.staging import add_take

    with timings.stage("keys"):
        armature, clip = add_take(scene, take, name)
    report = {"format": REPORT_FORMAT, **take.report(), "timings": timings}
    sureness = f" \N{PLUS-MINUS SIGN} {report['offset_sigma_frames']:.2f}" if take.sync.sigma else ""
    summary = (
        f"{len(take.motion)} frames at {take.motion.fps:.4g} fps, {take.guessed.sum()} guessed; "
        f"offset {report['offset_frames']:.2f}{sureness} frames; error {take.miss:.1f} px"
    )
    return CaptureResult(summary, armature, clip, take.problems, report)
