"""Parts of messages and lists that many modules share."""

import difflib
import re
from collections.abc import Collection, Sequence

from .errors import MotionFusionError


def nearest(word: str, known: Collection[str]) -> str:
    """The known word that is most like a mistyped one."""
    folded = {name.casefold(): name for name in known}
    return folded[difflib.get_close_matches(word.casefold()[:100], folded, 1, 0.0)[0]]


def natural_order(name: object) -> list[str | int]:
    """A sort key that puts frame2 before frame10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(name).lower())]


def listed(names: Sequence[str], most: int) -> str:
    """The first few of some names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def check_word(what: str, word: str, known: Collection[str]) -> None:
    """Refuse a word that is not one of a few."""
    if word not in known:
        raise MotionFusionError(f"{what} is one of {', '.join(known)}, not {word!r}.")
