"""Reading the small text files that come with footage, however they were saved."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from ..errors import MotionFusionError

MAX_BYTES = 16 * 2**20


def read_text(path: Path) -> str:
    """A file's text, from UTF-8, UTF-16 or Windows' Western encoding, with plain line ends."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise MotionFusionError(f"{path.name} is over {MAX_BYTES >> 20} MB: is it the right file?")
        data = path.read_bytes()
    except OSError as error:
        raise MotionFusionError(f"Can't read {path}: {error.strerror}.") from error
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return re.sub(r"\r\n?", "\n", text)


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file's tables."""
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise MotionFusionError(f"{path.name} is not valid TOML: {error}.") from error


def check_format(path: Path, found: object, known: int) -> None:
    """Refuse a file that says it is in another format than the one that is known."""
    if str(found) != str(known):
        raise MotionFusionError(f"{path.name} is in format {found}, not {known}: update Motion Fusion.")


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts frame2 before frame10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path).lower())]
