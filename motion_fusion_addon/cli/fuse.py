"""`motion-fusion fuse`."""

import argparse
from pathlib import Path

from ..core.io.files import as_path
from .arguments import Commands, add_command, add_report
from .terminal import run_writing


def add_commands(commands: Commands) -> None:
    """Add `fuse`."""
    about = "plan, solve and bake a shot"
    parser = add_command(commands, "fuse", about, run)
    parser.add_argument("shot", type=as_path, metavar="SHOT.toml|SCENE.blend")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.blend")
    add_report(parser, "modes, measures and timings")
    parser.add_argument("--seed", type=int, help="use this seed instead of the shot's")


def run(args: argparse.Namespace) -> int:
    """Fuse one shot into a new file."""
    from ..api.fusing import fuse_file

    return run_writing(
        args, [args.shot], lambda watch: fuse_file(args.shot, args.output, seed=args.seed, watch=watch)
    )
