"""Run in a Blender without the add-on: two frames of the open, fused file must render, and differ."""

from pathlib import Path

import bpy
import numpy as np

scene = bpy.context.scene
assert not hasattr(scene, "motion_fusion")
bpy.ops.object.camera_add(location=(0, -14, 4), rotation=(1.35, 0, 0))
scene.camera = bpy.context.object
scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "OFF"
scene.render.resolution_x, scene.render.resolution_y = 240, 135

pictures = []
for frame in (scene.frame_end // 2, scene.frame_start):
    scene.frame_set(frame)
    scene.render.filepath = str(Path(f"frame{frame}.png").absolute())
    bpy.ops.render.render(write_still=True)
    pictures.append(np.array(bpy.data.images.load(scene.render.filepath).pixels))
assert (np.abs(pictures[0] - pictures[1]) > 0.05).sum() > 100, "Nothing moved."
print("The fused file renders without the add-on.")
