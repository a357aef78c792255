"""Many shots at once, and the parts of a video that the workers of a cluster share."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import bpy

from ..batch.jobs import Options, name_jobs, still_path
from ..batch.pools import cluster_pool, local_pool
from ..batch.run import BatchResult, run_jobs
from ..blender.render.studio import studio_of
from ..blender.render.video import encode, render_stills
from ..blender.shots.inputs import output_path
from ..core.errors import MotionFusionError
from ..core.io.files import (
    AnyPath,
    atomic,
    expand_wildcards,
    temporary_folder,
    together,
    writable,
    write_json,
)
from ..core.io.provenance import is_own_report, not_ours
from ..core.io.scratch import sweep, temporary_parent
from ..core.progress import Watch, drain
from .rendering import save_preview, video_size

PART_FRAMES = 120
Size = tuple[int, int] | None


def batch(
    shots: Iterable[AnyPath],
    folder: AnyPath,
    *,
    render: bool = False,
    seeds: Iterable[int] = (),
    size: Size = None,
    processes: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    watch: Watch = None,
) -> BatchResult:
    """Fuse shot files or .blend files into `folder`, each in its own process, and write `summary.json`.

    A shot that fails does so alone. What an earlier run left up to date is not done again.

    Args:
        render: Also make a preview video of each, `size` pixels large.
        seeds: Fuse each shot once for each of these, as `<stem>_seed<N>.blend`.
        processes: How many run at once on this machine. By default, one for each core, up to 8.
        scheduler: The address of a Dask scheduler, whose workers then do the work.
        timeout: Seconds after which a process is stopped, and its shot fails.
    """
    if (processes is not None and processes < 1) or (timeout is not None and not timeout > 0):
        raise MotionFusionError("The number of processes and the timeout must be above 0.")
    summary = writable(Path(folder) / "summary.json")
    if summary.exists() and not is_own_report(summary):
        raise not_ours(summary, "choose another folder")
    shots = [shot.absolute() for shot in expand_wildcards(shots)]
    jobs = name_jobs(shots, list(seeds), summary.parent)
    blender = "" if scheduler else bpy.app.binary_path
    options = Options(summary.parent, render, size, PART_FRAMES if scheduler else None, timeout, blender)
    try:
        with cluster_pool(scheduler) if scheduler else local_pool(processes) as submit:
            result = drain(run_jobs(jobs, options, submit), watch)
    finally:  # A process that crashed, or was slow to stop, has left its scratch.
        sweep(summary.parent)
        sweep(temporary_parent())
    write_json(summary, result.report)
    return result


def render_frames(folder: Path, first: int, last: int, size: Size) -> None:
    """Render some frames of the open file's video, as pictures in a folder."""
    scene, frames = bpy.context.scene, range(first, last + 1)
    size = video_size(scene, size)
    with together(), temporary_folder() as scratch, studio_of(scene, size, "workbench") as studio:
        for frame, still in zip(frames, drain(render_stills(studio, frames, scratch)), strict=True):
            with atomic(still_path(folder, frame)) as picture:
                shutil.copyfile(still, picture)


def join_frames(folder: Path, output: Path, size: Size) -> None:
    """Encode the pictures that `render_frames` left as the open file's video."""
    scene = bpy.context.scene
    stills = [still_path(folder, frame) for frame in range(scene.frame_start, scene.frame_end + 1)]
    if missing := next((still for still in stills if not still.is_file()), None):
        raise MotionFusionError(f"{missing} is missing: do all workers share the output folder?")
    output = output_path(output, ".mp4")
    with temporary_folder() as scratch, studio_of(scene, video_size(scene, size), "workbench") as studio:
        save_preview(encode(studio, stills, 1, scratch), output)
