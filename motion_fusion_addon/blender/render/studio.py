"""A scratch copy of a scene, set up for quick renders, and removed afterwards with all that it added."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

import bpy
from mathutils import Vector

from ...core.errors import MotionFusionError
from ...core.io.files import check_whole, write_failure
from ..scene.texts import cause_of
from .colour import use_plain_view
from .graphics import has_graphics

Engine = Literal["workbench", "eevee", "cycles"]
Block = TypeVar("Block", bound=bpy.types.ID)

NAME = "Motion Fusion preview"
SKY = (0.42, 0.52, 0.66)
TOWARDS_SUN = Vector((-0.6, 0.12, 0.8)).normalized()
SUN_STRENGTH = 1.6
SAMPLES, DRAFT_SAMPLES = 8, 4
NO_DRIVER = "There is no EGL driver, so Cycles renders a grainy draft: install libegl1 and libgl1-mesa-dri."


class Studio:
    """The scratch scene. It shares the user's objects, and has its own settings."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self._added: list[bpy.types.ID] = []
        self.scene = self.own(scene.copy())
        self.scene.name = NAME

    def own(self, block: Block) -> Block:
        """Have a new data-block removed along with the scratch scene."""
        self._added.append(block)
        return block

    def add_object(self, data: bpy.types.ID) -> bpy.types.Object:
        """Put a new camera or light in the scratch scene."""
        obj = self.own(bpy.data.objects.new(NAME, self.own(data)))
        self.scene.collection.objects.link(obj)
        return obj

    def add_camera(self) -> bpy.types.Object:
        """Look through a new camera, whichever the scene's markers name."""
        self.scene.timeline_markers.clear()
        self.scene.camera = self.add_object(bpy.data.cameras.new(NAME))
        return self.scene.camera

    def shoot(self, frame: int, path: Path) -> None:
        """Render one frame to a PNG."""
        self.scene.frame_current = frame
        try:
            # The operator's own `scene` option would render the frame that the user's scene is on.
            with bpy.context.temp_override(scene=self.scene, view_layer=self.scene.view_layers[0]):
                bpy.ops.render.render()
            bpy.data.images["Render Result"].save_render(str(path), scene=self.scene)
        except RuntimeError as error:
            raise failure(f"render frame {frame}", error, path.parent) from None
        check_whole(path)

    def close(self) -> None:
        """Remove all that was added."""
        bpy.data.batch_remove(self._added)


def failure(task: str, error: RuntimeError, folder: Path) -> Exception:
    """Why Blender failed at a task that writes in a folder. On a full disk, it blames the codec."""
    return write_failure(folder) or MotionFusionError(f"Blender can't {task}: {cause_of(error)}")


@contextmanager
def studio_of(scene: bpy.types.Scene, size: tuple[int, int], engine: Engine) -> Iterator[Studio]:
    """A studio that renders `size` pixels; with Cycles, if the engine asked for has no driver."""
    studio = Studio(scene)
    try:
        _set_output(studio.scene, size)
        _set_engine(studio.scene, engine)
        _light(studio)
        yield studio
    finally:
        studio.close()


def _set_output(scene: bpy.types.Scene, size: tuple[int, int]) -> None:
    scene.animation_data_clear()
    render = scene.render
    render.resolution_x, render.resolution_y = size
    render.resolution_percentage = 100
    render.pixel_aspect_x = render.pixel_aspect_y = 1
    render.use_border = render.use_multiview = render.use_stamp = render.film_transparent = False
    render.use_sequencer = render.use_compositing = render.use_freestyle = render.use_motion_blur = False
    render.dither_intensity = 0
    picture = render.image_settings
    if bpy.app.version >= (5, 0):
        picture.media_type = "IMAGE"
    picture.file_format, picture.color_mode, picture.color_depth = "PNG", "RGB", "8"
    picture.color_management, picture.compression = "FOLLOW_SCENE", 10


def _set_engine(scene: bpy.types.Scene, engine: Engine) -> None:
    draft = engine != "cycles" and not has_graphics()
    if draft:
        logging.getLogger(__name__).warning(NO_DRIVER)
    if draft or engine == "cycles":
        if not hasattr(scene, "cycles"):
            raise MotionFusionError("This render needs Cycles: enable it in Preferences > Add-ons.")
        scene.render.engine = "CYCLES"
        scene.render.use_persistent_data = True
        scene.cycles.samples, scene.cycles.max_bounces = (DRAFT_SAMPLES, 1) if draft else (SAMPLES, 2)
        scene.cycles.device, scene.cycles.use_denoising = "CPU", False
    elif engine == "eevee":
        scene.render.engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
        scene.eevee.taa_render_samples = SAMPLES
    elif scene.render.engine != "BLENDER_WORKBENCH":
        use_daylight_workbench(scene)


def use_daylight_workbench(scene: bpy.types.Scene) -> None:
    """Set a scene to render with Workbench: bright, with soft-toned shadows, and quick without a GPU."""
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.display.render_aa = "FXAA"
    scene.display.light_direction = (TOWARDS_SUN.x, TOWARDS_SUN.z, -TOWARDS_SUN.y)  # Its Y is up.
    shading = scene.display.shading
    shading.light, shading.studio_light, shading.color_type = "STUDIO", "paint.sl", "TEXTURE"
    shading.show_shadows, shading.shadow_intensity = True, 0.35
    use_plain_view(scene)
    scene.view_settings.exposure = 0.35


def add_sky(scene: bpy.types.Scene, name: str) -> bpy.types.World:
    """Give a scene a new world of one pale blue."""
    world = scene.world = bpy.data.worlds.new(name)
    world.color = SKY
    if world.node_tree is None:
        world.use_nodes = True
    background = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = (*SKY, 1.0)
    return world


def aim_sun(sun: bpy.types.Object) -> None:
    """Shine a sun lamp from where Workbench's shadows say that it is."""
    sun.data.energy = SUN_STRENGTH
    sun.rotation_euler = TOWARDS_SUN.to_track_quat("Z", "Y").to_euler()


def _light(studio: Studio) -> None:
    scene = studio.scene
    if scene.world is None:
        studio.own(add_sky(scene, NAME))
    if not any(obj.type == "LIGHT" and not obj.hide_render for obj in scene.objects):
        aim_sun(studio.add_object(bpy.data.lights.new(NAME, "SUN")))
