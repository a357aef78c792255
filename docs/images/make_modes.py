"""Remake the strip of each way of moving, mode_*.jpg, beside this file. It needs Pillow.

python docs/images/make_modes.py
"""

import math
import os
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

sys.path.append(str(Path(__file__).parents[2] / "tests"))

from staging import floor, obstacle

from motion_fusion_addon import api
from motion_fusion_addon.blender.render.cameras import view_from
from motion_fusion_addon.blender.render.sheet import Tile
from motion_fusion_addon.blender.render.studio import studio_of
from motion_fusion_addon.blender.scene.blendfile import new_file
from motion_fusion_addon.blender.scene.materials import plain_material

SIZE, COLUMNS, SPAN = (170, 220), 6, 2.7
OBSTACLES = {"stoop": 1.35, "step_over": 0.38, "stairs": 0.18, "jump": 1.1, "drop": 1.0, "climb": 1.0}
SECONDS = {"walk": 0.45, "run": 0.3, "stairs": 0.9}
"""How much of a gait is shown. Any other mode is shown whole."""


def build(mode: str) -> bpy.types.Object:
    """A narrow way with the mode's obstacle on it, and a mannequin that goes along it."""
    new_file().render.fps = 30
    boxes, end = obstacle(mode, OBSTACLES[mode]) if mode in OBSTACLES else ([floor(x1=14)], 0.0)
    corners = np.concatenate(boxes).reshape(-1, 3) * [1, 0.5, 1]
    mesh = bpy.data.meshes.new("Set")
    mesh.from_pydata(corners.tolist(), [], np.arange(len(corners)).reshape(-1, 3).tolist())
    mesh.materials.append(plain_material("Set", (0.62, 0.58, 0.5)))
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Set", mesh))
    goal, speed = ((13, 0, 0), 3.5) if mode == "run" else ((6, 0, end), None)
    return api.add_character("Ada", start=(0, 0, 0), goal=goal, speed=speed).armature


def strip(mode: str, folder: Path) -> Image.Image:
    """Side views through the mode, from the walk before it to the walk after it."""
    armature = build(mode)
    phases = api.fuse().report["characters"]["Ada"]["modes"]
    first, last = next((phase["start"], phase["end"]) for phase in phases if phase["mode"] == mode)
    middle, half = (first + last) / 2, (last - first) / 2
    half = {"stoop": half + 15, "step_over": 0.7 * half, "idle": half}.get(mode, 0.62 * half)
    half = 15 * SECONDS[mode] if mode in SECONDS else half
    picture = Image.new("RGB", (SIZE[0] * COLUMNS, SIZE[1]))
    with studio_of(bpy.context.scene, SIZE, "workbench") as studio:
        camera = studio.add_camera()
        for column, frame in enumerate(
            np.linspace(middle - half, middle + half, COLUMNS).round().astype(int)
        ):
            bpy.context.scene.frame_set(frame)
            hips = np.array(armature.matrix_world @ armature.pose.bones["hips"].head)
            view = view_from(-math.pi / 2 + 0.9 * (mode == "idle"), 0.0)
            Tile(mode, frame, view, (0.0, 0.1), hips, SPAN, 2.0).aim(camera)
            studio.shoot(frame, folder / "tile.png")
            picture.paste(Image.open(folder / "tile.png").crop((2, 0, *SIZE)), (SIZE[0] * column, 0))
    return picture


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        for mode in ("idle", "walk", "run", *OBSTACLES):
            strip(mode, Path(folder)).save(Path(__file__).with_name(f"mode_{mode}.jpg"), quality=82)
    return 0


if __name__ == "__main__":
    os._exit(main())  # bpy 4.5 can hang in a normal exit.
