"""Read a text file, however it was saved."""

import math
import re
from pathlib import Path

from charset_normalizer import from_bytes

from ..errors import MotionFusionError

UNICODE = ["utf_8", "utf_16", "utf_32"]
WESTERN = ["cp1252", "cp437"]
"""The second has a letter for any byte: names in another code page come out wrong, but the file is read."""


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
    encodings = UNICODE + WESTERN if fallback else UNICODE
    # These files are numbers more than prose, so the order of the encodings counts, and not their scores.
    matches = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    text = min(
        matches, key=lambda match: min(map(encodings.index, match.could_be_from_charset)), default=None
    )
    if text is None:
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise MotionFusionError(f"{path.name}, line {line}, is not UTF-8 text: save it as UTF-8.")
    return re.sub(r"\r(?:\r*\n)?", "\n", str(text))
