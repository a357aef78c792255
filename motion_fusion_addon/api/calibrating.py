"""Calibrating two cameras, and printing a board for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import bpy

from ..core.capture.requests import CalibrationRequest, Sources
from ..core.io.files import AnyPath, as_path, writable, write_text
from ..core.model.report import REPORT_FORMAT, Timings
from ..core.progress import Job, Watch, drain

GOOD_BOARD, GOOD_POINTS = 0.001, 0.003
"""The error of a good calibration, as a share of the picture's longer side."""


@dataclass(frozen=True)
class CalibrateResult:
    """What a calibration gave.

    Attributes:
        rms_px: The root-mean-square distance between where points were seen and where they should be.
        baseline_m: The distance between the cameras. Check it with a tape.
        report: All that `motion-fusion calibrate --report` writes, as plain data.
    """

    summary: str
    rms_px: float
    baseline_m: float
    problems: tuple[str, ...]
    report: dict[str, Any]


def calibrate(
    first: AnyPath,
    second: AnyPath | None,
    output: AnyPath,
    *,
    board: str | None = None,
    known_points: AnyPath | None = None,
    lenses: AnyPath | Iterable[AnyPath] = (),
    offset: float | None = None,
    use: Sequence[str] = (),
    rescale: bool = False,
    watch: Watch = None,
) -> CalibrateResult:
    """Calibrate two cameras, and write them to `output` (.toml) as Pose2Sim and Anipose do.

    Args:
        first, second: A video, a folder of pictures or a glob. `second` is None if `first` is side by side.
        board: Such as "chess:9x6:0.025" or "charuco:5x7:0.038".
        known_points: Instead of a board, a CSV file with the columns x,y,z,a_x,a_y,b_x,b_y.
        lenses: A file with both lenses, or a file for each. Only the cameras' places are then found.
        offset: Frames by which the second video started after the first; by default it is found.
        use: Which two of the file's lenses, by name.
        rescale: Whether those may be scaled to pictures of another size.
    """
    files = [lenses] if isinstance(lenses, str | PathLike) else lenses
    paths, offsets = tuple(map(as_path, filter(None, (first, second)))), () if offset is None else (offset,)
    request = CalibrationRequest(
        Sources(paths, not second, offsets, None, tuple(use), rescale),
        board,
        as_path(known_points) if known_points else None,
        tuple(map(as_path, files)),
    )
    return drain(calibrate_job(request, output), watch)


def calibrate_job(
    request: CalibrationRequest, output: AnyPath, scene: bpy.types.Scene | None = None
) -> Job[CalibrateResult]:
    """`calibrate` in steps. Closing it early writes nothing. The cameras are shown in `scene`, if given."""
    from ..blender.capture.staging import show_calibration
    from ..core.capture import jobs
    from ..core.capture.calibration.camera_files import calibration_text
    from ..core.capture.camera import baseline

    output, timings = writable(output, ".toml", inputs=request.files()), Timings()
    with timings.stage("total"):
        with timings.stage("calibrate"):
            calibration = yield from jobs.calibrate(request)
        write_text(output, calibration_text(calibration))
    if scene:
        show_calibration(scene, calibration)
    rms, apart = calibration.rms or 0.0, baseline(calibration.cameras)
    good = max(1.0, max(calibration.cameras[0].size or (0,)) * (GOOD_BOARD if request.board else GOOD_POINTS))
    remedy = (
        "Use a flat, stiff board, and move it slowly."
        if request.board
        else "Check the points and their marks."
    )
    problems = (f"The error is {rms:.1f} px, and should be under {good:.1f}. {remedy}",) if rms > good else ()
    report = {"format": REPORT_FORMAT, "problems": list(problems), "timings": dict(timings)}
    report |= {"rms_px": rms, "baseline_m": apart}
    return CalibrateResult(f"cameras {apart:.3f} m apart, error {rms:.2f} px", rms, apart, problems, report)


def show_cameras(path: AnyPath, *, scene: bpy.types.Scene) -> str:
    """Show the cameras of a calibration file in a scene, and return a line about them."""
    from ..blender.capture.staging import show_calibration
    from ..core.capture.calibration.camera_files import read_calibration
    from ..core.capture.camera import baseline

    calibration = read_calibration(as_path(path))
    show_calibration(scene, calibration)
    error = "" if calibration.rms is None else f", error {calibration.rms:.2f} px"
    count = len(calibration.cameras)
    which = "cameras" if count == 2 else f"{count} cameras, the first two"
    return f"{which} {baseline(calibration.cameras):.3f} m apart{error}"


def save_board(board: str, output: AnyPath) -> None:
    """Write a board at its true size, as an SVG file to print."""
    from ..core.capture.calibration.board import Board

    write_text(writable(output, ".svg"), Board.parse(board).svg())
