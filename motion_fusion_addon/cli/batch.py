"""`motion-fusion batch`, and the two commands that it gives a cluster's workers for a long video."""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path

from ..batch.jobs import MAX_JOBS, ShotResult
from .arguments import Commands, add_command, pair
from .terminal import BAD_INPUT, DONE, finish, progress_bar


def add_commands(commands: Commands) -> None:
    """Add `batch`. The workers' commands have no help, and so are not listed."""
    about = "fuse and render many shots, or many seeds of one, each in its own process"
    parser = add_command(commands, "batch", about, run)
    parser.add_argument("shots", type=Path, nargs="+", metavar="SHOT", help="shot files or .blend files")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--render", action="store_true", help="also make a preview video of each")
    parser.add_argument("--size", type=pair, metavar="WIDTHxHEIGHT", help="of the videos")
    parser.add_argument("--seeds", type=_seeds, default=[], metavar="1-5,9", help="one take for each seed")
    parser.add_argument(
        "-j", "--processes", type=int, metavar="N", help="default: one for each core, up to 8"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="fail a shot whose process takes longer"
    )

    for name in ("render-frames", "join-frames"):
        parser = commands.add_parser(name)
        parser.add_argument("file", type=Path)
        parser.add_argument("folder", type=Path)
        parser.add_argument("--size", type=pair)
        if name == "render-frames":
            parser.add_argument("--frames", type=pair, required=True)
        else:
            parser.add_argument("-o", "--output", type=Path, required=True)
        parser.set_defaults(run=_run_part)


def run(args: argparse.Namespace) -> int:
    """Run a batch, and print its table. If no shot at all was written, the input was bad."""
    from ..api import batch

    options = {
        name: getattr(args, name) for name in ("render", "size", "seeds", "processes", "scheduler", "timeout")
    }
    with progress_bar() as watch:
        result = batch(args.shots, args.output, watch=watch, **options)
    written = sum(bool(shot.outputs) for shot in result.shots)
    status = finish(
        f"{_table(result.shots)}\n{written} of {len(result.shots)} in {args.output}", result.problems
    )
    return status if written else BAD_INPUT


def _run_part(args: argparse.Namespace) -> int:
    from ..api.batches import join_frames, render_frames
    from ..blender.scene.blendfile import open_file

    open_file(args.file)
    if "frames" in args:
        render_frames(args.folder, args.frames[0], args.frames[1], args.size)
    else:
        join_frames(args.folder, args.output, args.size)
    return DONE


def _table(shots: Iterable[ShotResult]) -> str:
    rows = [("shot", "status", "problems", "seconds")]
    for shot in shots:
        seconds = "up to date" if shot.up_to_date else f"{shot.seconds:.1f}"
        rows.append((shot.name, shot.status, str(len(shot.problems)), seconds))
    width = max(len(row[0]) for row in rows)
    return "\n".join(
        f"{name:{width}}  {status:8}  {count:>8}  {time:>10}" for name, status, count, time in rows
    )


def _seeds(text: str) -> list[int]:
    seeds: list[int] = []
    for item in text.split(","):
        ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-:]\s*(\d{1,9})\s*)?", item)
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not 0 < len(span) <= MAX_JOBS:
            raise argparse.ArgumentTypeError(
                f"'{item}' is not a seed or a range of up to {MAX_JOBS:,}, like 1-5"
            )
        seeds += span
    return seeds
