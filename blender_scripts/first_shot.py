"""Build a small shot from nothing, and fuse it. Run it from the Text Editor, or:

    blender --background --python-exit-code 2 --python first_shot.py

It adds to the open scene, and saves nothing.
"""

import bpy

try:
    from bl_ext.user_default.motion_fusion import api
except ImportError:
    from motion_fusion_addon import api

bpy.ops.mesh.primitive_plane_add(size=24)
bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 1), scale=(0.3, 5, 2))

ada = api.add_character("Ada", height=1.7, start=(-6, 0, 0), goal=(6, 0, 0))
bo = api.add_character("Bo", height=1.85, start=(6, 2, 0), goal=(-6, 2, 0))
api.add_meeting(ada, bo, at=(0, 4.5, 0))

result = api.fuse()
print(result.summary, *result.problems, sep="\n")
