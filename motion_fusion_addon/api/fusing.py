"""Fusing a scene or a file, and taking a Fuse back."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..blender.crowds import records
from ..blender.memory import forget_take
from ..blender.scene.blendfile import new_file, open_file, save_copy
from ..blender.scene.units import frame_rate
from ..blender.settings import cast_of, settings_of
from ..blender.shots.inputs import output_path
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath, as_path, together, writable
from ..core.io.shotfile.text import read_shot_file
from ..core.io.summary import fuse_report, matching_summary, problem_line, take_length
from ..core.model.take import Take
from ..core.progress import Job, Watch, drain
from .crowds import add_crowd, remove_crowd
from .loading import load_shot
from .rendering import render


@dataclass(frozen=True)
class FuseResult:
    """What a Fuse did.

    Attributes:
        summary: One line, such as "3 characters over 412 frames, fused in 1.2 s".
        problems: A line for each thing that the animator should look at.
        report: All that `motion-fusion fuse --report` writes, as plain data.
    """

    summary: str
    problems: tuple[str, ...]
    report: dict[str, Any]


def fuse(*, scene: bpy.types.Scene | None = None, watch: Watch = None) -> FuseResult:
    """Plan, solve and key every character that is not locked. A failure changes nothing.

    `watch` is called several times a second with the `stage` and the share that is `done`.
    """
    return drain(fuse_job(scene), watch)


def fuse_job(scene: bpy.types.Scene | None = None) -> Job[FuseResult]:
    """`fuse` in steps, for an interface to take one at a time. Closing the job cancels it."""
    from ..blender.job import fuse_scene

    scene = scene or bpy.context.scene
    return _result((yield from fuse_scene(scene)), scene)


def populate_job(scene: bpy.types.Scene, **keys: Any) -> Job[FuseResult]:
    """`add_crowd` and a Fuse, as one. If that fails or is cancelled, there is no crowd."""
    was = settings_of(scene).format
    name = add_crowd(scene=scene, **keys).name
    try:
        return (yield from fuse_job(scene))
    except BaseException:
        remove_crowd(name, scene=scene)
        settings_of(scene).format = was
        raise


def clear(*, scene: bpy.types.Scene | None = None) -> None:
    """Remove the fused keys of every character that is not locked, and put its props and doors back.

    Extras lose their keys too, and instances go. The blocking and kept takes stay.
    """
    from ..blender.props import clear_prop_keys
    from ..blender.rigs import clear_keys
    from ..blender.things.keyed import keyed_things

    scene = scene or bpy.context.scene
    for member in cast_of(scene):
        if not member.locked:
            clear_keys(member.armature)
            if member.carry:
                clear_prop_keys(member.carry)
    for obj in keyed_things(scene, locked=False):
        clear_prop_keys(obj)
    for armature in records.armatures_of(settings_of(scene).crowds):
        clear_keys(armature)
    records.remove_objects({crowd.instancer for crowd in settings_of(scene).crowds if crowd.instancer})
    forget_take(scene)


def fuse_file(
    source: AnyPath, output: AnyPath, *, seed: int | None = None, watch: Watch = None
) -> FuseResult:
    """Replace the open file by a shot file or a .blend, fuse it, and save it as `output`."""
    started = time.perf_counter()
    output = writable(output, ".blend", inputs=[as_path(source)])
    if seed is not None and abs(seed) >= 2**31:
        raise MotionFusionError(f"The seed must be a whole number of up to 9 digits, not {seed}.")
    if Path(source).suffix.lower() == ".blend":
        scene = open_file(source)
    else:
        writable(output, inputs=read_shot_file(source).files())
        blank = new_file()
        if (scene := load_shot(source)) != blank:
            bpy.data.scenes.remove(blank)
    output_path(output)
    if seed is not None:
        settings_of(scene).seed = seed
    loaded = time.perf_counter()
    result = fuse(scene=scene, watch=watch)
    fused = time.perf_counter()
    result.report["inputs"] = [bpy.path.abspath(library.filepath) for library in bpy.data.libraries]
    save_copy(output)
    done = time.perf_counter()
    spent = {"load": loaded - started, "save": done - fused, "total": done - started}
    result.report["timings"].update({stage: round(seconds, 4) for stage, seconds in spent.items()})
    return result


def fuse_open_file(output: AnyPath, preview: AnyPath | None = None) -> FuseResult:
    """Fuse the current scene, save a copy of the open file and render a preview: both, or neither."""
    output = output_path(output, ".blend")
    preview = preview and output_path(preview, ".mp4", ".png")
    result = fuse()
    with together():
        save_copy(output)
        if preview:
            render(preview)
    return result


def _result(take: Take, scene: bpy.types.Scene) -> FuseResult:
    report = fuse_report(take, scene.frame_start, frame_rate(scene))
    seconds = report["timings"]["total"] = report["timings"]["fuse"]
    counts = {"character": len(take.performances), "extra": sum(len(each.extras) for each in take.crowds)}
    who = " and ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count)
    return FuseResult(
        f"{who or 'Nobody'} over {take_length(take)} frames, fused in {seconds:.1f} s"
        + matching_summary(take),
        tuple(problem_line(problem, scene.frame_start) for problem in take.problems),
        report,
    )
