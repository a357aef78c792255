"""`motion-fusion render`."""

import argparse
from pathlib import Path

from .arguments import Commands, add_command, pair
from .terminal import finish, progress_bar


def add_commands(commands: Commands) -> None:
    """Add `render`."""
    about = "render a preview video, or a contact sheet with side and top views"
    parser = add_command(commands, "render", about, run)
    parser.add_argument("file", type=Path, metavar="FILE.blend")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.mp4|SHEET.png")
    parser.add_argument("--frames", type=pair, metavar="FIRST:LAST", help="default: the scene's range")
    parser.add_argument("--size", type=pair, metavar="WIDTHxHEIGHT", help="of the video, or of one tile")
    parser.add_argument("--engine", choices=("workbench", "eevee", "cycles"), default="workbench")


def run(args: argparse.Namespace) -> int:
    """Render one file."""
    from ..api import render
    from ..blender.scene.blendfile import open_file

    open_file(args.file)
    with progress_bar() as watch:
        render(args.output, frames=args.frames, size=args.size, engine=args.engine, watch=watch)
    return finish(f"Wrote {args.output}")
