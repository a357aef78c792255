"""Scratch folders that go when their job ends, or with the next job if their process was killed.

Each holds a lock that the system releases with the process, so a live job's folder is never swept.
"""

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PREFIX = ".motion-fusion-"
LOCK = ".lock"
UNLOCKED_SECONDS = 24 * 3600
"""Scratch that has no lock may still be in use, and is swept only once it is this old."""
_SCRATCH = re.compile(rf"({re.escape(PREFIX)}[-0-9a-f]+)(\.blend@?)?")
"""A scratch folder, or the .blend beside it that shares its name and its lock."""


def make_folder(parent: Path) -> Path:
    """A new folder with a random name, and the permissions that its parent hands down.

    Not `tempfile`'s: on Windows that retries a denied folder for hours, and gives an owner-only ACL
    that a file keeps when it is moved out.
    """
    folder = parent / f"{PREFIX}{os.urandom(6).hex()}"
    folder.mkdir()
    return folder


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A folder inside `parent` for the length of the block."""
    sweep(parent)
    folder = make_folder(parent)
    try:
        with _lock(folder):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def temporary_parent() -> Path:
    """The system's folder for temporary files."""
    return Path(tempfile.gettempdir())


def sweep(parent: Path) -> None:
    """Remove the scratch that killed processes left in a folder."""
    found = (path for path in parent.glob(f"{PREFIX}*") if _SCRATCH.fullmatch(path.name))
    for path in sorted(found, reverse=True):  # A .blend goes before the folder that holds its lock.
        with suppress(OSError):
            if _is_abandoned(path):
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _is_abandoned(path: Path) -> bool:
    """Raises OSError while a process holds the lock."""
    lock = path.with_suffix("") / LOCK
    if not lock.exists():
        return path.stat().st_mtime < time.time() - UNLOCKED_SECONDS
    _check_free(lock)
    return True


if sys.platform == "win32":

    def _lock(folder: Path) -> BinaryIO:
        return (folder / LOCK).open("xb")

    def _check_free(lock: Path) -> None:
        lock.rename(lock)  # Windows renames no file that is open.

else:
    import fcntl

    def _lock(folder: Path) -> BinaryIO:
        """It gets its name only once it is held. On a disk that has no locks, it never does."""
        unnamed = folder / f"{LOCK}-new"
        stream = unnamed.open("xb")
        with suppress(OSError):
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            unnamed.rename(folder / LOCK)
        return stream

    def _check_free(lock: Path) -> None:
        with lock.open("r+b") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
