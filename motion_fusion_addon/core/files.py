"""Outputs that appear whole or not at all, and inputs that fail with a plain message."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from .errors import MotionFusionError

AnyPath = str | PathLike[str]
SCRATCH_PREFIX = ".motion-fusion-"


def as_path(path: AnyPath) -> Path:
    """A path as the user typed it, with ~ expanded."""
    return Path(path).expanduser()


def readable(path: AnyPath, what: str = "file") -> Path:
    """The absolute path of a file that can be read. `what` names it in the error."""
    path = as_path(path)
    try:
        path.open("rb").close()
    except FileNotFoundError:
        raise MotionFusionError(f"The {what} {path} does not exist: check the path.") from None
    except (OSError, ValueError) as error:
        raise MotionFusionError(f"The {what} {path} can't be read: {_cause(error)}.") from None
    return path.absolute()


def writable(path: AnyPath, *suffixes: str) -> Path:
    """The absolute path of an output, checked before any work is spent on it. Nothing is created."""
    path = as_path(path).absolute()
    if suffixes and path.suffix.lower() not in suffixes:
        raise MotionFusionError(f"The output {path.name} must end in {' or '.join(suffixes)}.")
    with _explained(path):
        if path.is_dir():
            raise MotionFusionError(f"The output {path} is a folder: name a file.")
        folder = next(parent for parent in path.parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    return path


@contextmanager
def atomic(path: AnyPath) -> Iterator[Path]:
    """Give a scratch path of the same name to write to, and move it into place if the block succeeds.

    The scratch file has a folder of its own, so whatever a writer leaves beside it goes too.
    """
    path = writable(path)
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=path.parent))
        try:
            yield folder / path.name
            (folder / path.name).replace(path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def write_text(path: AnyPath, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: AnyPath, data: Any) -> None:
    """Write JSON, whole or not at all."""
    write_text(path, json.dumps(data, indent=1, ensure_ascii=False) + "\n")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MotionFusionError(f"Can't write {path}: {_cause(error)}. Choose another place.") from None


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
