"""A shot file as TOML text, in both directions."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from ...errors import MotionFusionError
from ..files import AnyPath, readable, write_text
from ..text import read_text
from ..toml import table_text
from .schema import ShotFile, check

MAX_BYTES = 4_000_000
HINTS = (
    ("^```", "Remove the lines of backticks round the text."),
    ("[\u201c\u201d\u2018\u2019]", "Use straight quotes."),
    ("[\u00a0\u2212\u2013\u3000\uff0c]", "Retype its spaces, commas and minus signs as plain ones."),
    (r"\\", "Write paths with forward slashes."),
    (r"=\s*\d+,\d", "Write numbers with a decimal point."),
    (r"=\s*(True|False|TRUE|FALSE)", "Write true and false in lower case."),
    (r"=\s*[^\W\d]", "Put text in quotes."),
    (r"^\s*\[\w+\]", "A table that repeats takes double brackets."),
)
"""What is likely wrong with a line that does not parse, by a pattern found in it."""


def read_shot_file(path: AnyPath) -> ShotFile:
    """Read and check a shot file. The paths in the result are absolute, and exist."""
    path = readable(path, "shot file")
    text = read_text(path, MAX_BYTES, "Is it a shot file?", fallback=False)
    try:
        return check(tomllib.loads(text), path)
    except (ValueError, RecursionError) as error:
        raise MotionFusionError(f"{path.name} is not valid TOML: {error}.{_hint(error, text)}") from None


def write_shot_file(shot: ShotFile, path: Path) -> None:
    """Write the keys that differ from their defaults, with paths relative to the file."""
    lines = [f"format = {shot.format}", *_lines(shot, path.parent.resolve(), "")]
    write_text(path, "\n".join(lines) + "\n")


def _hint(error: Exception, text: str) -> str:
    found = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(found[1]) - 1] if found else ""
    return next((f" {hint}" for pattern, hint in HINTS if re.search(pattern, line)), "")


def _lines(entry: Any, folder: Path, prefix: str) -> Iterator[str]:
    """A table's own keys, and then the tables inside it."""
    inner: list[str] = []
    for item in sorted(fields(entry), key=lambda item: "setting" in item.metadata):
        value = getattr(entry, item.name)
        if value == item.default:
            continue
        if item.name == "notes":
            inner += ["", "[notes]", table_text(value)]
        elif isinstance(value, tuple) and is_dataclass(value[0]):
            for table in value:
                inner += ["", f"[[{prefix}{item.name}]]", *_lines(table, folder, f"{item.name}.")]
        elif isinstance(value, tuple) and isinstance(value[0], dict):
            for table in value:
                keys = {key: _relative(each, folder) for key, each in table.items()}
                inner += ["", f"[[{prefix}{item.name}]]", table_text(keys)]
        else:
            yield table_text({item.name: _relative(value, folder)})
    yield from inner


def _relative(value: Any, folder: Path) -> Any:
    """A path, or each of several, as text that starts at a folder; and any other value as it is."""
    if isinstance(value, tuple) and value and isinstance(value[0], Path):
        return [_relative(each, folder) for each in value]
    if not isinstance(value, Path):
        return value
    return Path(os.path.relpath(value, folder) if value.drive == folder.drive else value).as_posix()
