"""What the commands share of their arguments."""

import argparse
import re
from collections.abc import Callable
from typing import TypeAlias

from ..core.io.files import writable

Commands: TypeAlias = "argparse._SubParsersAction"


def add_command(
    commands: Commands, name: str, about: str, run: Callable[[argparse.Namespace], int]
) -> argparse.ArgumentParser:
    """The parser of a new command, which `run` carries out."""
    parser = commands.add_parser(name, help=about, description=about)
    parser.set_defaults(run=run)
    return parser


def add_report(parser: argparse.ArgumentParser, holds: str) -> None:
    """Add `--report`. Its path is checked as it is parsed, before any work is spent."""
    parser.add_argument(
        "--report", type=lambda path: writable(path, ".json"), metavar="OUT.json", help=f"write {holds}"
    )


def pair(text: str) -> tuple[int, int]:
    """Two whole numbers, as in a size or a range of frames."""
    numbers = re.fullmatch(r"\s*(-?\d+)\s*[-:,xX]\s*(-?\d+)\s*", text)
    if not numbers:
        raise argparse.ArgumentTypeError(f"'{text}' is not two whole numbers, like 1:120 or 960x540")
    return int(numbers[1]), int(numbers[2])
