"""A shot in a set of many small objects, in any format."""

import json

import bpy
from boxes import obj_text

from motion_fusion_addon.blender.scene.blendfile import new_file

EXPORTERS = {
    "glb": lambda path: bpy.ops.export_scene.gltf(filepath=path),
    "fbx": lambda path: bpy.ops.export_scene.fbx(filepath=path),
    "usdc": lambda path: bpy.ops.wm.usd_export(filepath=path),
    "blend": lambda path: bpy.ops.wm.save_as_mainfile(filepath=path, copy=True),
}
FORMATS = ("obj", *EXPORTERS)


def write_crates(folder, count, suffix):
    """A shot file that ignores half of the crates by name, as a saved one does. One in ten is a door."""
    names = [f"{'Crate' if number % 10 else 'Door'}_{number}" for number in range(count)]
    places = [(2 + number % 100, 2 + number // 100) for number in range(count)]
    crates = [(name, (x, y, 0), (x + 0.5, y + 0.1, 2)) for name, (x, y) in zip(names, places, strict=True)]
    source = folder / f"{count}.obj"
    source.write_text(obj_text([("Floor", (-5, -5, -1), (110, 210, 0)), *crates]))
    if suffix in EXPORTERS:
        new_file()
        bpy.ops.wm.obj_import(filepath=str(source))
        EXPORTERS[suffix](str(source.with_suffix(f".{suffix}")))
    shot = folder / f"{count}_{suffix}.toml"
    cast = '[[character]]\nname = "Ada"\nstart = [0, 0, 0]\ngoal = [3, 0, 0]'
    shot.write_text(f'set = "{count}.{suffix}"\nignore = {json.dumps(names[::2])}\n{cast}\n')
    return shot
