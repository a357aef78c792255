"""The demo: a low gate that two want at once, a sill, stairs and a handshake; a door, a cup, a bench, a talk,
and passers-by.
"""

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
from .crowds import add_crowd
from .directing import mark
from .doors import set_door
from .fusing import FuseResult, fuse_job
from .rendering import render_job
from .tasks import add_task

SCENE = "Motion Fusion demo"
FPS = 24
SIZE = (704, 396)
DRAFT_SIZE, DRAFT_STEP = (480, 270), 2
"""With no graphics driver, a video this small and of every second frame takes no longer."""
PASSERS_BY = 5
FUSED = 0.05
"""The share of the demo's time that passes before its video starts."""


def load_demo() -> bpy.types.Scene:
    """Add a scene with the demo's set and cast, ready to fuse, and make it the current one."""
    with object_mode(), new_data_removed_on_failure():
        scene = bpy.data.scenes.new(SCENE)
        scene.render.fps = FPS
        scene.render.resolution_x, scene.render.resolution_y = SIZE
        things = build_set(scene)
        mark([things["Lawn"]], kind="NO_FLOOR", scene=scene)
        set_door(things["Door"], swing=(5.5, 1.7, TERRACE_TOP), scene=scene)
        _add_cast(scene, things)
        add_crowd("Passers-by", area=things["Lane"], count=PASSERS_BY, talking=0, standing=0, scene=scene)
    settings = settings_of(scene)
    settings.active_character, settings.fitted_end = 0, scene.frame_end
    show(scene)
    return scene


def _add_cast(scene: bpy.types.Scene, things: dict[str, bpy.types.Object]) -> None:
    top = TERRACE_TOP
    with in_context(scene):
        ada = add_character("Ada", height=1.72, start=(6.7, 1.65, top), priority=1)
        bo = add_character("Bo", height=1.84, start=(2.6, -1.7, 0), delay=6)
        add_character("Cy", height=1.64, start=(-3.4, 0.6, 0), goal=(4.6, 0.9, top), delay=6)
        di = add_character("Di", height=1.76, start=(-3.4, 1.9, 0), delay=10.4)
        add_task(ada, "handshake", at=(-1.9, 0.6, 0), label="hello")
        add_task(ada, "talk", seconds=3.5, label="chat", cheat=25, camera=scene.timeline_markers[-1].camera)
        add_task(bo, "join", task="hello", via=[(-0.9, -1.5, 0), (-3.1, 0.1, 0)])
        add_task(bo, "join", task="chat")
        add_task(di, "pick_up", object=things["Cup"])
        add_task(di, "sit", on=things["Bench"])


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
