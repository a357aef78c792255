"""`motion-fusion train`."""

import argparse
from pathlib import Path

from ..core.errors import MotionFusionError
from ..core.io.files import expand_wildcards
from .arguments import Commands, add_command, add_report
from .terminal import run_writing


def add_commands(commands: Commands) -> None:
    """Add `train`."""
    about = "train a policy that carries a ball or a box"
    parser = add_command(commands, "train", about, run)
    option = parser.add_argument
    option("skill", choices=("carry",))
    option("-o", "--output", type=Path, required=True, metavar="POLICY.npz")
    option("--steps", type=int, default=500_000, metavar="N", help="frames to simulate (%(default)s)")
    option("--seed", type=int, default=1, metavar="N")
    add_report(parser, "the drop rate and the reward curve")
    option("--shape", choices=("sphere", "box"), default="sphere")
    option("--size", type=float, nargs="+", metavar="METRES", help="a diameter, or depth width height (0.22)")
    option("--mass", type=float, default=1.0, metavar="KG")
    option(
        "--clip", type=Path, action="append", default=[], metavar="FILE", help="a reference; may be repeated"
    )
    option(
        "--control", choices=("blend", "joints", "joints-near"), default="blend", help="what the policy sets"
    )
    option("--senses", choices=("full", "pose"), default="full", help="what the policy sees")


def run(args: argparse.Namespace) -> int:
    """Train, test and write one policy."""
    from .. import api

    if args.size and len(args.size) not in (1, 3):
        raise MotionFusionError(f"--size takes one number or three, not {len(args.size)}.")
    options = {name: getattr(args, name) for name in ("shape", "mass", "steps", "seed", "control", "senses")}
    options["size"] = args.size and tuple(args.size * 3)[:3]
    clips = expand_wildcards(args.clip)
    options["clips"] = [name for path in clips for name in api.add_clip(path, mode="carry").names]
    return run_writing(args, clips, lambda watch: api.train(args.output, watch=watch, **options))
