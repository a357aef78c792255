"""An MP4 of a scene: stills first, so that it can be cancelled between frames, then Blender's encoder."""

from collections.abc import Sequence
from pathlib import Path

import bpy

from ...core.progress import Job, Progress
from .cameras import follow
from .colour import pass_through
from .studio import NAME, Studio, failure


def render_stills(studio: Studio, frames: range, folder: Path) -> Job[list[Path]]:
    """Render frames through the scene's camera, or through one that follows the cast."""
    scene = studio.scene
    scene.camera = scene.camera or next((obj for obj in scene.objects if obj.type == "CAMERA"), None)
    move = None if scene.camera else follow(scene, studio.add_camera())
    stills = []
    for count, frame in enumerate(frames):
        yield Progress(f"Rendering frame {frame}", count / len(frames))
        if move:
            move(frame)
        stills.append(folder / f"{count:06}.png")
        studio.shoot(frame, stills[-1])
    return stills


def encode(studio: Studio, stills: Sequence[Path], step: int, folder: Path) -> Path:
    """Join pictures into an H.264 video in a folder, at the studio's size; each lasts `step` frames."""
    source = studio.scene.render
    scene = studio.own(bpy.data.scenes.new(NAME))
    editor = scene.sequence_editor_create()
    strips = editor.strips if bpy.app.version >= (4, 4) else editor.sequences
    strip = strips.new_image(NAME, str(stills[0]), channel=1, frame_start=1)
    for still in stills[1:]:
        strip.elements.append(still.name)
    scene.frame_start, scene.frame_end = 1, len(stills)
    pass_through(scene, strip)

    render = scene.render
    for setting in ("resolution_x", "resolution_y", "resolution_percentage", "fps", "fps_base"):
        setattr(render, setting, getattr(source, setting))
    render.fps_base *= step
    render.engine, render.dither_intensity = source.engine, 0
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec, render.ffmpeg.constant_rate_factor = "MPEG4", "H264", "HIGH"
    # Blender reads '#' and braces in a file's name as patterns, so the user's name comes afterwards.
    plain = folder / "video.mp4"
    render.filepath = str(plain)
    try:
        bpy.ops.render.render(animation=True, scene=scene.name)
    except RuntimeError as error:
        raise failure("encode the video", error, folder) from None
    return plain
