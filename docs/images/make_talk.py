"""Remake the picture of a talk:  python docs/images/make_talk.py"""

import os
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file

PANEL = 440, 330
COLUMNS = 3


def add_camera(at: tuple[float, ...], aim: tuple[float, ...], lens: float = 50) -> None:
    scene = bpy.context.scene
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.location, camera.data.lens = at, lens
    camera.rotation_euler = (Vector(aim) - Vector(at)).to_track_quat("-Z", "Y").to_euler()
    bpy.context.view_layer.update()


def panels(frames: list[int], size: tuple[int, int] = PANEL) -> list[np.ndarray]:
    """What the scene's camera sees on each of some frames."""
    scene, seen = bpy.context.scene, []
    scene.world = bpy.data.worlds.new("")
    scene.world.color, scene.view_settings.view_transform = (0.8, 0.82, 0.85), "Standard"
    scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "5"
    scene.render.resolution_x, scene.render.resolution_y = size
    with tempfile.TemporaryDirectory() as folder:
        for frame in frames:
            scene.frame_set(frame)
            scene.render.filepath = f"{folder}/{frame}.png"
            bpy.ops.render.render(write_still=True)
            seen.append(np.reshape(bpy.data.images.load(scene.render.filepath).pixels[:], (*size[::-1], 4)))
            seen[-1][[0, -1]] = seen[-1][:, [0, -1]] = 1
    return seen


def save_sheet(seen: list[np.ndarray], columns: int, path: Path) -> None:
    sheet = np.vstack([np.hstack(seen[at : at + columns]) for at in range(0, len(seen), columns)][::-1])
    image = bpy.data.images.new("", sheet.shape[1], sheet.shape[0])
    image.pixels, image.file_format = sheet.ravel(), "JPEG"
    image.save(filepath=str(path), quality=85)


def dialogue(heights: list[float], distance: float, cheat: float) -> list[np.ndarray]:
    """A medium shot, 1.2 s into each of the first turns."""
    new_file().render.fps = 30
    bpy.ops.mesh.primitive_plane_add(size=60)
    add_camera((0, -distance, 1.5), (0, 0, 1.28))
    for count, (name, height) in enumerate(zip(("Ada", "Bo", "Cy", "Di"), heights, strict=False)):
        api.add_character(name, start=(2 * count - 2, 2, 0), height=height)
        if count:
            api.add_task(name, "join", task="chat")
        else:
            api.add_task(name, "talk", label="chat", at=(0, 0, 0), seconds=16, cheat=cheat)
    (talk,) = api.fuse().report["talks"]
    return panels([turn["start"] + 36 for turn in talk["turns"][:COLUMNS]])


if __name__ == "__main__":
    rows = dialogue([1.66, 1.82], 2.6, 20) + dialogue([1.66, 1.82, 1.74, 1.6], 3.6, 30)
    save_sheet(rows, COLUMNS, Path(__file__).with_name("talk.jpg"))
    sys.stdout.flush()
    os._exit(0)  # bpy 4.5 can hang in a normal exit.
