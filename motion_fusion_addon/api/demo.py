"""The demo: four characters, a low gate that two want at once, a sill, stairs and a handshake."""

from pathlib import Path

import bpy
from blend_render_info import read_blend_rend_chunk

from ..blender.render.graphics import has_graphics
from ..blender.scene.blendfile import new_file, save_copy
from ..blender.scene.changes import new_data_removed_on_failure, object_mode
from ..blender.scene.scenes import in_context, show
from ..blender.sets.demo import TERRACE_TOP, build_set
from ..blender.settings import settings_of
from ..core.io.files import together, writable
from ..core.io.provenance import holds_anything, is_blend, is_other_video, not_ours
from ..core.progress import Job, Watch, drain, part
from .cast import add_character
from .directing import add_meeting, mark
from .fusing import FuseResult, fuse_job
from .rendering import render_job

SCENE = "Motion Fusion demo"
FPS = 24
SIZE = (800, 450)
DRAFT_SIZE, DRAFT_STEP = (480, 270), 2
"""With no graphics driver, a video this small and of every second frame takes no longer."""
FUSED = 0.05
"""The share of the demo's time that passes before its video starts."""


def load_demo() -> bpy.types.Scene:
    """Add a scene with the demo's set and cast, ready to fuse, and make it the current one."""
    with object_mode(), new_data_removed_on_failure():
        scene = bpy.data.scenes.new(SCENE)
        scene.render.fps = FPS
        scene.render.resolution_x, scene.render.resolution_y = SIZE
        lawn = build_set(scene)
        mark([lawn], kind="NO_FLOOR", scene=scene)
        _add_cast(scene)
    settings = settings_of(scene)
    settings.active_character, settings.fitted_end = 0, scene.frame_end
    show(scene)
    return scene


def _add_cast(scene: bpy.types.Scene) -> None:
    top, meeting = TERRACE_TOP, (-2.4, -0.1, 0)
    with in_context(scene):
        ada = add_character("Ada", height=1.72, start=(4.4, 1.5, top), goal=(-2.9, -1.9, 0), priority=1)
        bo = add_character("Bo", height=1.84, start=(4.6, -1.6, 0), goal=(-4.0, 1.2, 0))
        add_character("Cy", height=1.64, start=(-4.2, 1.2, 0), goal=(4.3, 2.2, top), delay=1.8)
        add_character(
            "Di", height=1.76, start=(-3.6, -1.9, 0), via=[(1.2, -1.4, 0)], goal=(4.9, 1.0, top), face=meeting
        )
        add_meeting(ada.armature, bo.armature, at=meeting)


def write_demo(folder: Path, *, video: bool, watch: Watch = None) -> FuseResult:
    """Replace the open file by the demo, fuse it, and write demo.blend and demo.mp4 in a folder."""
    with together():
        return drain(_demo_job(folder, video), watch)


def _demo_job(folder: Path, video: bool) -> Job[FuseResult]:
    blend = writable(folder / "demo.blend")
    movie = writable(folder / "demo.mp4") if video else None
    is_demo = is_blend(blend) and any(name == SCENE for *_, name in read_blend_rend_chunk(str(blend)))
    if not is_demo and holds_anything(blend):
        raise not_ours(blend, "choose another folder")
    if not is_demo and movie and is_other_video(movie):
        raise not_ours(movie, "choose another folder")
    blank = new_file()
    load_demo()
    bpy.data.scenes.remove(blank)
    result = yield from part(fuse_job(), 0.0, FUSED if movie else 1.0)
    save_copy(blend)
    if movie:
        size, step = (SIZE, 1) if has_graphics() else (DRAFT_SIZE, DRAFT_STEP)
        yield from part(render_job(movie, size=size, step=step), FUSED, 1.0)
    return result
