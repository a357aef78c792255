"""Reading the small text files that come with footage, however they were saved."""

import tomllib
from pathlib import Path
from typing import Any

from ..errors import MotionFusionError
from ..io.text import read_text

MAX_BYTES = 16_000_000


def small_text(path: Path) -> str:
    """The text of a file that is never large."""
    return read_text(path, MAX_BYTES, "Is it the right file?")


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file's tables."""
    try:
        return tomllib.loads(small_text(path))
    except tomllib.TOMLDecodeError as error:
        raise MotionFusionError(f"{path.name} is not valid TOML: {error}.") from error


def check_format(path: Path, found: object, known: int) -> None:
    """Refuse a file that says it is in another format than the one that is known."""
    if str(found) != str(known):
        raise MotionFusionError(f"{path.name} is in format {found}, not {known}: update Motion Fusion.")
