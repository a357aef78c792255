"""Preview renders of the open file."""

import shutil
from pathlib import Path
from typing import get_args

import bpy

from ..blender.render.sheet import render_sheet
from ..blender.render.studio import Engine, studio_of
from ..blender.render.video import encode, render_stills
from ..blender.shots.inputs import output_path
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath, atomic, check_whole, temporary_folder
from ..core.io.provenance import mark_preview
from ..core.progress import Job, Watch, drain
from ..core.wording import check_word

VIDEO_WIDTH = 960
TILE_SIZE = (320, 300)
MIN_PIXELS, MAX_PIXELS, MAX_TILE_PIXELS = 16, 8192, 1024
MAX_FRAMES = 100_000


def render(
    output: AnyPath,
    *,
    frames: tuple[int, int] | None = None,
    size: tuple[int, int] | None = None,
    engine: Engine = "workbench",
    watch: Watch = None,
) -> Path:
    """Render the current scene as a video (.mp4) or a contact sheet (.png), and return the file's path.

    The scene and its settings stay as they are.

    Args:
        frames: The first and the last frame. By default, the scene's range.
        size: Width and height in pixels, of the video or of one tile of the sheet.
        engine: Where there is no graphics driver, Cycles takes the place of the other two.
        watch: Called with the progress before each picture.
    """
    return drain(render_job(output, frames=frames, size=size, engine=engine), watch)


def render_job(
    output: AnyPath,
    *,
    frames: tuple[int, int] | None = None,
    size: tuple[int, int] | None = None,
    engine: Engine = "workbench",
    step: int = 1,
) -> Job[Path]:
    """`render`, a picture at a time, for a video every `step` frames. Closing it early writes nothing."""
    output = output_path(output, ".mp4", ".png")
    check_word("The engine", engine, get_args(Engine))
    scene = bpy.context.scene
    span = _frame_range(*(frames or (scene.frame_start, scene.frame_end)))
    is_video = output.suffix.lower() == ".mp4"
    size = video_size(scene, size) if is_video else _checked(size or TILE_SIZE, MAX_TILE_PIXELS)
    with temporary_folder() as folder, studio_of(scene, size, engine) as studio:
        if is_video:
            stills = yield from render_stills(studio, span[::step], folder)
            save_preview(encode(studio, stills, step, folder), output)
        else:
            save_preview((yield from render_sheet(studio, span, folder)), output)
    return output


def save_preview(made: Path, output: Path) -> None:
    """Copy a finished sheet or video out of the temporary folder, marked as ours."""
    check_whole(made)
    with atomic(output) as scratch:
        shutil.copyfile(made, scratch)
        mark_preview(scratch)


def _frame_range(first: int, last: int) -> range:
    highest = bpy.types.Scene.bl_rna.properties["frame_end"].hard_max
    if not -highest <= first <= last <= highest:
        raise MotionFusionError(f"Can't render frames {first} to {last}: give the first, then the last.")
    if last - first >= MAX_FRAMES:
        raise MotionFusionError(
            f"Frames {first} to {last} are over the limit of {MAX_FRAMES:,}: ask for fewer."
        )
    return range(first, last + 1)


def _checked(size: tuple[int, int], most: int) -> tuple[int, int]:
    if not all(MIN_PIXELS <= side <= most for side in size):
        raise MotionFusionError(
            f"Can't render {size[0]}x{size[1]}: each side must be {MIN_PIXELS} to {most}."
        )
    return size


def video_size(scene: bpy.types.Scene, size: tuple[int, int] | None) -> tuple[int, int]:
    """By default the scene's own shape, at no more than a preview's size. H.264 needs even sides."""
    render = scene.render
    shape = render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y
    shrink = min(1.0, VIDEO_WIDTH / max(shape))
    width, height = _checked(size, MAX_PIXELS) if size else (side * shrink for side in shape)
    return 2 * round(width / 2), 2 * round(height / 2)
