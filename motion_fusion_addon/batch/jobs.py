"""What a batch does for each shot, as rounds of steps."""

import json
import shutil
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import MotionFusionError
from ..core.io.files import readable, spare_inputs
from ..core.io.inputs import sidecars
from ..core.io.provenance import holds_anything, is_other_video, is_own_report, not_ours
from ..core.io.shotfile.text import read_shot_file
from .steps import Outcome, Step, is_current

STATE = ".batch"
"""The folder, inside the output folder, of stamps and of the frames of unfinished videos."""
MAX_JOBS = 10_000
ELSEWHERE = "move it, or choose another folder"


@dataclass(frozen=True)
class Options:
    """What holds for the whole batch. With `part_frames`, a longer video is rendered in parts."""

    folder: Path
    render: bool = False
    size: tuple[int, int] | None = None
    part_frames: int | None = None
    timeout: float | None = None
    blender: str = ""


@dataclass
class ShotResult:
    """How one shot of a batch went.

    Attributes:
        status: "done", "problems" (written, with `problems` listed) or "failed" (see `error`).
        up_to_date: True if an earlier run had left nothing to do.
        seconds: Spent by its processes in this run.
    """

    name: str
    source: str
    seed: int | None = None
    status: str = "failed"
    up_to_date: bool = False
    seconds: float = 0.0
    outputs: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    error: str | None = None


Rounds = Generator[list[Step], list[Outcome], None]
"""Yields steps that may run side by side, and is sent their outcomes."""


def name_jobs(shots: Sequence[Path], seeds: Sequence[int], folder: Path) -> list[ShotResult]:
    """A blank result for each shot and seed. Outputs must not overwrite each other, or a shot."""
    if not 0 < len(shots) * max(1, len(seeds)) <= MAX_JOBS:
        raise MotionFusionError(f"A batch takes 1 to {MAX_JOBS:,} shots and seeds in all.")
    jobs: dict[str, ShotResult] = {}
    for shot in shots:
        for seed in dict.fromkeys(seeds) or (None,):
            job = ShotResult(shot.stem if seed is None else f"{shot.stem}_seed{seed}", str(shot), seed)
            if (other := jobs.setdefault(job.name.casefold(), job)) is not job:
                raise MotionFusionError(
                    f"{other.source} and {shot} would both be {job.name}.blend: rename one."
                )
    inputs = set(shots)
    for shot in shots:
        with suppress(MotionFusionError):  # A bad shot fails in its own job.
            inputs.update(_inputs(shot))
    suffixes = ".blend", ".report.json", ".mp4"
    spare_inputs((folder / f"{job.name}{suffix}" for job in jobs.values() for suffix in suffixes), inputs)
    return list(jobs.values())


def rounds_of(job: ShotResult, options: Options) -> Rounds:
    """Fuse a shot, then render it, and fill in its result."""
    blend, report = (options.folder / f"{job.name}{suffix}" for suffix in (".blend", ".report.json"))
    job.up_to_date = True
    try:
        seed = [] if job.seed is None else [f"--seed={job.seed}"]
        command = ["fuse", job.source, "-o", blend, "--report", report, *seed]
        step = _step(options, f"{job.name}.fuse", command, _inputs(Path(job.source)), [blend, report], report)
        _check_own(step, blend, report)
        _note(job, (yield [step]))
        job.outputs += [str(blend), str(report)]
        fused = json.loads(report.read_bytes())
        job.problems = [problem["message"] for problem in fused["problems"]]
        if options.render:
            yield from _render(job, options, blend, range(fused["frame_start"], fused["frame_end"] + 1))
        job.status = "problems" if job.problems else "done"
    except (MotionFusionError, OSError) as error:
        job.error, job.up_to_date = str(error), False


def _check_own(step: Step, blend: Path, report: Path) -> None:
    """A take is an earlier batch's if its stamp or its report is there."""
    if step.stamp.exists() or is_own_report(report):
        return
    if holds_anything(blend) or report.exists():
        raise not_ours(blend if holds_anything(blend) else report, ELSEWHERE)


def _render(job: ShotResult, options: Options, blend: Path, frames: range) -> Rounds:
    video, stills = blend.with_suffix(".mp4"), options.folder / STATE / f"{job.name}.frames"
    size = [f"--size={options.size[0]}x{options.size[1]}"] if options.size else []
    length = options.part_frames or len(frames)
    is_whole = len(frames) <= length
    command = ["render", blend] if is_whole else ["join-frames", blend, stills]
    last = _step(options, f"{job.name}.video", [*command, "-o", video, *size], [blend], [video])
    if not last.stamp.exists() and is_other_video(video):
        raise not_ours(video, ELSEWHERE)
    if not is_whole and not is_current(last):
        parts = [frames[at : at + length] for at in range(0, len(frames), length)]
        _note(job, (yield [_part(job, options, blend, stills, part, size) for part in parts]))
    _note(job, (yield [last]))
    shutil.rmtree(stills, ignore_errors=True)
    job.outputs.append(str(video))


def _part(
    job: ShotResult, options: Options, blend: Path, stills: Path, frames: range, size: list[str]
) -> Step:
    command = ["render-frames", blend, stills, f"--frames={frames[0]}:{frames[-1]}", *size]
    pictures = [still_path(stills, frame) for frame in frames]
    return _step(options, f"{stills.name}/{frames[0]}", command, [blend], pictures)


def still_path(folder: Path, frame: int) -> Path:
    """Where one frame of a video in parts is kept."""
    return folder / f"{frame:07}.png"


def _step(
    options: Options,
    name: str,
    command: Sequence[object],
    inputs: Sequence[Path],
    outputs: Sequence[Path],
    report: Path | None = None,
) -> Step:
    stamp = options.folder / STATE / f"{name}.json"
    arguments = tuple(map(str, command))
    return Step(arguments, tuple(inputs), tuple(outputs), stamp, options.blender, options.timeout, report)


def _note(job: ShotResult, outcomes: list[Outcome]) -> None:
    job.seconds = round(job.seconds + sum(outcome.seconds for outcome in outcomes), 2)
    job.up_to_date &= all(outcome.skipped for outcome in outcomes)
    if error := next((outcome.error for outcome in outcomes if outcome.error), None):
        raise MotionFusionError(error)


def _inputs(shot: Path) -> list[Path]:
    """The shot and the files that it names, with their materials, buffers and skeletons."""
    if readable(shot, "shot").suffix.lower() == ".blend":
        return [shot]
    named = read_shot_file(shot).files()
    return [shot, *named, *(other for path in named for other in sidecars(path))]
