"""Fuse the open file, or a shot file, and save it; optionally render a preview.

    blender --background SCENE.blend --python-exit-code 2 --python fuse.py -- -o OUT.blend
    blender --background --python-exit-code 2 --python fuse.py -- SHOT.toml -o OUT.blend --render OUT.mp4

The extension must be installed and enabled. The exit status is that of `motion-fusion fuse`.
"""

import argparse
import importlib
import sys
from pathlib import Path

import bpy

enabled = [name for name in bpy.context.preferences.addons.keys() if name.endswith(".motion_fusion")]  # noqa: SIM118
api = importlib.import_module(f"{enabled[0] if enabled else 'motion_fusion_addon'}.api")

parser = argparse.ArgumentParser(prog="fuse.py")
parser.add_argument("shot", nargs="?", type=Path, help="a shot file; default: the open file's scene")
parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.blend")
parser.add_argument("--render", type=Path, metavar="OUT.mp4|SHEET.png")
args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])

try:
    if args.shot:
        api.load_shot(args.shot)
    result = api.fusing.fuse_open_file(args.output, args.render)
except api.MotionFusionError as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(2)
print(*result.problems, result.summary, sep="\n")
sys.exit(1 if result.problems else 0)
