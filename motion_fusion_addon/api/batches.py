"""Many shots at once, and the parts of a video that the workers of a cluster share."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import bpy

from ..batch.jobs import Options, name_jobs, still_path
from ..batch.pools import cluster_pool, local_pool
from ..batch.run import BatchResult, run_jobs
from ..blender.render.studio import studio_of
from ..blender.render.video import encode, render_stills
from ..core.errors import MotionFusionError
from ..core.files import SCRATCH_PREFIX, AnyPath, as_path, atomic, writable, write_json
from ..core.progress import Watch, drain
from .rendering import video_size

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
        processes: How many run at once on this machine. By default, one for each core.
        scheduler: The address of a Dask scheduler, whose workers then do the work.
        timeout: Seconds after which a process is stopped, and its shot fails.
    """
    if (processes is not None and processes < 1) or (timeout is not None and not timeout > 0):
        raise MotionFusionError("The number of processes and the timeout must be above 0.")
    summary = writable(Path(folder) / "summary.json")
    jobs = name_jobs([as_path(shot).absolute() for shot in shots], list(seeds), summary.parent)
    blender = "" if scheduler else bpy.app.binary_path
    options = Options(summary.parent, render, size, PART_FRAMES if scheduler else None, timeout, blender)
    with cluster_pool(scheduler) if scheduler else local_pool(processes) as submit:
        result = drain(run_jobs(jobs, options, submit), watch)
    write_json(summary, result.report)
    return result


def render_frames(folder: Path, first: int, last: int, size: Size) -> None:
    """Render some frames of the open file's video, as pictures in a folder."""
    scene, frames = bpy.context.scene, range(first, last + 1)
    with (
        tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX) as scratch,
        studio_of(scene, video_size(scene, size), "workbench") as studio,
    ):
        for frame, still in zip(frames, drain(render_stills(studio, frames, Path(scratch))), strict=True):
            with atomic(still_path(folder, frame)) as picture:
                shutil.move(still, picture)


def join_frames(folder: Path, output: Path, size: Size) -> None:
    """Encode the pictures that `render_frames` left as the open file's video."""
    scene = bpy.context.scene
    stills = [still_path(folder, frame) for frame in range(scene.frame_start, scene.frame_end + 1)]
    if missing := next((still for still in stills if not still.is_file()), None):
        raise MotionFusionError(f"{missing} is missing: do all workers share the output folder?")
    with studio_of(scene, video_size(scene, size), "workbench") as studio, atomic(output) as scratch:
        encode(studio, stills, 1, scratch)
