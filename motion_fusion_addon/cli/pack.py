"""`motion-fusion pack`."""

import argparse
from pathlib import Path

from ..core.io.files import as_path
from .arguments import Commands, add_command
from .terminal import finish, progress_bar


def add_commands(commands: Commands) -> None:
    """Add `pack`."""
    about = "analyse a folder or a zip of recordings once, for motion matching"
    parser = add_command(commands, "pack", about, run)
    parser.add_argument("source", type=as_path, metavar="FOLDER|ZIP")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PACK.npz")


def run(args: argparse.Namespace) -> int:
    """Write one pack."""
    from ..api import write_pack

    with progress_bar() as watch:
        result = write_pack(args.source, args.output, watch=watch)
    lacks = f". It has {', '.join(result.lacks)}" if result.lacks else ""
    return finish(f"Wrote {args.output}: {result.summary}{lacks}", result.problems)
