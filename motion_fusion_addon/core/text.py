"""Read a text file, however it was saved."""

import codecs
import re
from pathlib import Path

from .errors import MotionFusionError


def read_text(path: Path, most_bytes: int, advice: str, *, fallback: bool = True) -> str:
    """A file's text with plain line ends, from UTF-8 or UTF-16, with or without a byte order mark.

    Args:
        advice: What to do about a file of over `most_bytes`.
        fallback: Whether other bytes are read as Windows' Western encoding. That is a guess, so a file
            whose accents matter is refused instead.
    """
    try:
        with path.open("rb") as stream:
            if path.stat().st_size > most_bytes or len(data := stream.read(most_bytes + 1)) > most_bytes:
                raise MotionFusionError(f"{path.name} is over {most_bytes / 1e6:g} MB. {advice}")
    except OSError as error:
        raise MotionFusionError(f"Can't read {path}: {error.strerror}.") from error
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        if not fallback:
            line = data.count(b"\n", 0, error.start) + 1
            raise MotionFusionError(
                f"{path.name}, line {line}, is not UTF-8 text: save it as UTF-8."
            ) from None
        text = data.decode("utf-16" if is_wide else "cp1252", "replace")
    return re.sub(r"\r*\n|\r", "\n", text)
