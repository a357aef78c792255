"""`motion-fusion render`."""

import argparse
import re
from pathlib import Path

from .terminal import finish, progress_bar


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Add `render`."""
    about = "render a preview video, or a contact sheet with side and top views"
    parser = commands.add_parser("render", help=about, description=about)
    parser.add_argument("file", type=Path, metavar="FILE.blend")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.mp4|SHEET.png")
    parser.add_argument("--frames", type=pair, metavar="FIRST:LAST", help="default: the scene's range")
    parser.add_argument("--size", type=pair, metavar="WIDTHxHEIGHT", help="of the video, or of one tile")
    parser.add_argument("--engine", choices=("workbench", "eevee", "cycles"), default="workbench")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Render one file."""
    from ..api import render
    from ..blender.blendfile import open_file

    open_file(args.file)
    with progress_bar() as watch:
        render(args.output, frames=args.frames, size=args.size, engine=args.engine, watch=watch)
    return finish(f"Wrote {args.output}")


def pair(text: str) -> tuple[int, int]:
    """Two whole numbers, as in a size or a range of frames."""
    numbers = re.fullmatch(r"\s*(-?\d+)\s*[-:,xX]\s*(-?\d+)\s*", text)
    if not numbers:
        raise argparse.ArgumentTypeError(f"'{text}' is not two whole numbers, like 1:120 or 960x540")
    return int(numbers[1]), int(numbers[2])
