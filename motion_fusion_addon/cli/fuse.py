"""`motion-fusion fuse`."""

import argparse
from pathlib import Path

from ..core.files import writable, write_json
from .terminal import finish, progress_bar


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Add `fuse`."""
    about = "plan, solve and bake a shot"
    parser = commands.add_parser("fuse", help=about, description=about)
    parser.add_argument("shot", type=Path, metavar="SHOT.toml|SCENE.blend")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.blend")
    parser.add_argument("--report", type=Path, metavar="OUT.json", help="write modes, measures and timings")
    parser.add_argument("--seed", type=int, help="use this seed instead of the shot's")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Fuse one shot into a new file."""
    from ..api.fusing import fuse_file

    if args.report:
        writable(args.report, ".json")
    with progress_bar() as watch:
        result = fuse_file(args.shot, args.output, seed=args.seed, watch=watch)
    if args.report:
        write_json(args.report, result.report)
    return finish(f"Wrote {args.output}: {result.summary}", result.problems)
