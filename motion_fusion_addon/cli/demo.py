"""`motion-fusion demo`."""

import argparse
from pathlib import Path

from .arguments import Commands, add_command
from .terminal import finish, progress_bar


def add_commands(commands: Commands) -> None:
    """Add `demo`."""
    about = "build, fuse and render a small shot with four characters"
    parser = add_command(commands, "demo", about, run)
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("demo"), metavar="DIR", help="default: demo"
    )
    parser.add_argument("--no-render", action="store_true", help="write demo.blend, but no demo.mp4")


def run(args: argparse.Namespace) -> int:
    """Write the demo."""
    from ..api.demo import write_demo

    with progress_bar() as watch:
        result = write_demo(args.output, video=not args.no_render, watch=watch)
    video = "" if args.no_render else f" and {args.output / 'demo.mp4'}"
    return finish(f"Wrote {args.output / 'demo.blend'}{video}: {result.summary}", result.problems)
