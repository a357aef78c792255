"""`motion-fusion export`."""

import argparse
from pathlib import Path

from .arguments import Commands, add_command
from .terminal import finish, progress_bar


def add_commands(commands: Commands) -> None:
    """Add `export`."""
    about = "write a fused file's characters, or its whole shot, as FBX, glb, USD or BVH"
    parser = add_command(commands, "export", about, run)
    parser.add_argument("file", type=Path, metavar="FILE.blend")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--format", type=str.lower, choices=("fbx", "glb", "usd", "bvh"), default="fbx")
    parser.add_argument(
        "--together", action="store_true", help="one file, with crowds, props, doors and cameras"
    )
    parser.add_argument("--set", action="store_true", dest="with_set", help="with the set too, in that file")


def run(args: argparse.Namespace) -> int:
    """Export the cast of one file."""
    from ..api import export
    from ..blender.scene.blendfile import open_file

    open_file(args.file)
    with progress_bar() as watch:
        paths = export(
            args.output, format=args.format, together=args.together, with_set=args.with_set, watch=watch
        )
    return finish(f"Wrote {len(paths)} {args.format} file{'s' * (len(paths) > 1)} to {args.output}")
