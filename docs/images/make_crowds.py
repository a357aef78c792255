"""Remake the pictures of crowds:  PYTHONPATH=tests python docs/images/make_crowds.py"""

import os
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from crowds.squares import write_square
from make_talk import add_camera, save_sheet

from motion_fusion_addon import api
from motion_fusion_addon.blender.render.studio import add_sky, aim_sun
from motion_fusion_addon.blender.scene.blendfile import new_file
from motion_fusion_addon.blender.scene.materials import plain_material

PANEL, FRAME = (720, 430), 120
View = tuple[tuple[float, ...], tuple[float, ...], float]


def rendered(view: View, folder: Path) -> np.ndarray:
    scene = bpy.context.scene
    add_camera(*view)
    scene.camera.data.clip_end, scene.render.filepath = 1000, str(folder / "panel.png")
    bpy.ops.render.render(write_still=True)
    seen = np.reshape(bpy.data.images.load(scene.render.filepath).pixels[:], (*PANEL[::-1], 4))
    seen[:, [0, -1]] = 1
    return seen


def picture(name: str, size: tuple[float, float], views: list[View], **crowd: object) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        new_file()
        scene = api.load_shot(write_square(Path(scratch), *size, 10, **crowd))
        stone = plain_material("Stone", (0.45, 0.43, 0.4))
        for obj in scene.objects:
            obj.data.materials.append(stone)
        add_camera(*views[0])
        print(api.fuse().summary)
        sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        scene.collection.objects.link(sun)
        aim_sun(sun)
        add_sky(scene, "Sky")
        scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 12, 2
        scene.render.resolution_x, scene.render.resolution_y = PANEL
        scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.3
        scene.frame_set(FRAME)
        save_sheet([rendered(view, Path(scratch)) for view in views], 2, Path(__file__).with_name(name))


if __name__ == "__main__":
    near = [((11, 1, 1.6), (17, 20, 0.6), 38), ((15, -12, 21), (15, 10, 0), 38)]
    picture("crowd-full.jpg", (30, 22), near, count=60)
    far = [((70, -6, 1.7), (76, 60, 0.5), 50), ((70, -22, 42), (76, 44, 0), 35)]
    picture("crowd-instanced.jpg", (155, 155), far, count=2000, detail="instanced")
    sys.stdout.flush()
    os._exit(0)
