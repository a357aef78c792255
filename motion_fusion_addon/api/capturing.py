"""Capturing a take from the videos of one to eight cameras."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from contextvars import Context
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np

from ..blender.scene.blendfile import new_file, save_copy
from ..core.capture.requests import USUAL_HEIGHT, Box, CaptureRequest, Sources
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath, as_path, atomic, together, writable, write_text
from ..core.model.report import REPORT_FORMAT, Timings
from ..core.progress import Job, Watch, drain

if TYPE_CHECKING:
    from ..core.capture.result import Capture, Performer
    from ..core.capture.session import View

DEFAULT_NAME = "Capture"


@dataclass(frozen=True)
class CaptureResult:
    """What a capture gave.

    Attributes:
        armature: A new mannequin, whose action is the first performer's take.
        clip: The name of that take in the library.
        report: All that `motion-fusion capture --report` writes, as plain data.
        armatures: Each performer's.
        cameras: The text of a calibration file with the cameras that were used, in the armatures' world.
    """

    summary: str
    armature: bpy.types.Object
    clip: str
    problems: tuple[str, ...]
    report: dict[str, Any]
    armatures: tuple[bpy.types.Object, ...] = ()
    cameras: str = ""


def capture(
    first: AnyPath,
    second: AnyPath | EllipsisType | None = ...,
    *more: AnyPath,
    cameras: AnyPath | None = None,
    height: float | Sequence[float] | None = None,
    tracker: str = "markerless",
    boxes: Sequence[Box | Mapping[int, Box] | None] = (),
    model: AnyPath | None = None,
    suit: AnyPath | None = None,
    offset: float | Sequence[float] | None = None,
    fps: float | None = None,
    use: Sequence[str] = (),
    rescale: bool = False,
    overlay: AnyPath | None = None,
    name: str = DEFAULT_NAME,
    scene: bpy.types.Scene | None = None,
    watch: Watch = None,
) -> CaptureResult:
    """Capture a take, and add it to the scene as an action and a library clip. A failure changes nothing.

    Args:
        first, second, more: Each camera's video, folder of pictures or of OpenPose files, or glob. `first`
            alone gives a draft. `second` is None if `first` is side by side.
        cameras: Their calibration file; by default they are placed by the performer.
        height: The performer's, in metres, or each performer's.
        tracker: "markerless" or "suit".
        boxes: For each camera, the left, top, width and height of the performer in its first frame, or
            such boxes by frame. As many again pick a second performer.
        model: The pose model, where the add-on has none of its own.
        suit: A file of the patches' colours, where they are not the default suit's.
        offset: Frames of the first camera by which each other one started later; by default they are found.
        fps: The rate of pictures or OpenPose files; by default 30.
        use: Which of the file's cameras, by name.
        rescale: Whether they may be scaled to pictures of another size.
        overlay: An .mp4 to draw the tracking into. It is written even if the views turn out not to match.
    """
    paths = tuple(as_path(path) for path in (first, second, *more) if path and path is not ...)
    request = CaptureRequest(
        Sources(paths, not second and not more, _numbers(offset), fps, tuple(use), rescale),
        as_path(cameras) if cameras else None,
        tracker,
        tuple({} if box is None else box if isinstance(box, Mapping) else {0: box} for box in boxes),
        as_path(model) if model else None,
        as_path(suit) if suit else None,
        _numbers(height),
    )
    return drain(capture_job(request, scene or bpy.context.scene, name, overlay), watch)


def capture_job(
    request: CaptureRequest, scene: bpy.types.Scene, name: str = DEFAULT_NAME, overlay: AnyPath | None = None
) -> Job[CaptureResult]:
    """`capture` in steps. Only the last one changes the scene."""
    started, timings = time.perf_counter(), Timings()
    take = yield from _captured(request, timings, overlay)
    result = _staged(scene, take, name, timings)
    timings["total"] = time.perf_counter() - started
    return result


def capture_file(
    request: CaptureRequest,
    output: AnyPath,
    *,
    points: AnyPath | None = None,
    overlay: AnyPath | None = None,
    save_cameras: AnyPath | None = None,
    watch: Watch = None,
) -> CaptureResult:
    """Replace the open file by one that holds a captured take, and write it as a .blend or a .bvh."""
    from ..blender.export.assembly import assembly
    from ..blender.rigs import sample_poses
    from ..core.capture.result import points_text

    started, timings = time.perf_counter(), Timings()
    inputs = request.files()
    output = writable(output, ".blend", ".bvh", inputs=inputs)
    points = points and writable(points, ".csv", inputs=inputs)
    save_cameras = save_cameras and writable(save_cameras, ".toml", inputs=inputs)
    if output.suffix.lower() == ".bvh" and request.performers > 1:
        raise MotionFusionError("A .bvh holds one performer. Write a .blend for two.")
    if save_cameras and request.sources.count < 2:
        raise MotionFusionError("One camera gives no calibration to save.")
    with together():
        take = drain(_captured(request, timings, overlay), watch)
        scene = new_file()
        scene.render.fps, scene.frame_end = round(take.fps), scene.frame_start
        scene.render.fps_base = scene.render.fps / take.fps
        result = _staged(scene, take, output.stem, timings)
        with timings.stage("save"):
            if points:
                write_text(points, points_text([(each.joints, each.first_frame) for each in take.performers]))
            if save_cameras:
                write_text(save_cameras, result.cameras)
            if output.suffix.lower() == ".bvh":
                frames = range(scene.frame_start, scene.frame_end + 1)
                poses = sample_poses([result.armature], frames)
                with atomic(output) as scratch, assembly("bvh") as file:
                    file.add_character(result.armature, poses[0], result.armature.name)
                    file.write(scratch, output.stem, len(frames))
            else:
                save_copy(output)
    timings["total"] = time.perf_counter() - started
    return result


def write_cameras(text: str, output: AnyPath) -> None:
    """Write the `cameras` of a capture's result as a calibration file."""
    write_text(writable(output, ".toml"), text)


def use_own_colours(own: bool, *, scene: bpy.types.Scene) -> None:
    """List the suit's patches for their colours to be picked, or go back to the default suit."""
    from ..core.capture.suit.design import DEFAULT_COLOURS, SUIT

    patches = scene.motion_fusion_capture.patches
    patches.clear()
    if own:
        for name, colour in zip(SUIT.names, DEFAULT_COLOURS, strict=True):
            patch = patches.add()
            patch.name, patch.colour = name, colour


def _numbers(given: float | Sequence[float] | None) -> tuple[float, ...]:
    return () if given is None else tuple(np.array(given, float, ndmin=1).tolist())


def _captured(request: CaptureRequest, timings: Timings, overlay: AnyPath | None) -> Job[Capture]:
    """The capture, with its overlay. That is drawn for a refused take too, since it shows the cause."""
    from ..blender.capture.sound import listen
    from ..core.capture import jobs
    from ..core.capture.footage import open_sources
    from ..core.capture.session import RefusedTakeError

    if overlay:
        overlay = writable(overlay, ".mp4", inputs=request.files())
        open_sources(request.sources)  # OpenPose's files have no pictures to draw on
    try:
        take = yield from jobs.capture(request, timings, listen)
    except RefusedTakeError as refusal:
        if overlay:
            # In a context of its own, it is not held back with the outputs that the refusal discards.
            drawing = _drawing(as_path(overlay), refusal.views, ())
            with closing(drawing):
                yield from iter(partial(Context().run, next, drawing), None)
        raise
    if overlay:
        yield from _drawing(as_path(overlay), (*take.views, *take.left_out), take.performers)
    return take


def _drawing(path: Path, views: Sequence[View], performers: Sequence[Performer]) -> Job[None]:
    from ..core.capture.overlay import write_overlay

    with atomic(path) as scratch:
        yield from write_overlay(scratch, views, performers)


def _staged(scene: bpy.types.Scene, take: Capture, name: str, timings: Timings) -> CaptureResult:
    from ..blender.capture.staging import add_take
    from ..core.capture.calibration.camera_files import Calibration, calibration_text

    with timings.stage("keys"):
        armatures, clips = add_take(scene, take, name)
    report = {"format": REPORT_FORMAT, **take.report(), "timings": timings}
    cameras = calibration_text(Calibration(take.cameras))
    return CaptureResult(_summary(take), armatures[0], clips[0], take.problems, report, armatures, cameras)


def _summary(take: Capture) -> str:
    first = take.performers[0]
    parts = ["a draft from one camera"] * take.is_draft + ["two performers"] * (len(take.performers) > 1)
    parts.append(f"{len(first.motion)} frames at {take.fps:.4g} fps, {first.guessed.sum()} guessed")
    offsets = [
        f"{sync.offset * take.fps:.2f}"
        + f" \N{PLUS-MINUS SIGN} {sync.sigma * take.fps:.2f}" * bool(sync.sigma)
        for sync in (view.sync for view in take.views[1:])
        if sync
    ]
    parts += [f"offset {', '.join(offsets)} frames"] * bool(offsets) + [f"error {first.miss:.1f} px"]
    if take.scale == "assumed":
        parts.append(f"a height of {USUAL_HEIGHT} m was assumed")
    else:
        parts.append(f"height {first.motion.body.height:.2f} m")
    return "; ".join(parts)
