"""Blender's names and error messages, as users should read them."""

import re


def unnumbered(name: str) -> str:
    """Without the number that Blender adds to a name that is taken."""
    return re.sub(r"\.\d{3,}$", "", name)


def cause_of(error: Exception) -> str:
    """The line of an operator's error that says what went wrong. It may have a whole traceback."""
    lines = [line.strip() for line in str(error).splitlines() if not line.startswith("Location")]
    return next(filter(None, reversed(lines)), repr(error)).removeprefix("Error: ")[:200]


def free_name(name: str, taken: set[str]) -> str:
    """The name, numbered if it is taken."""
    numbered = (f"{name} {number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(candidate for candidate in numbered if candidate not in taken)
