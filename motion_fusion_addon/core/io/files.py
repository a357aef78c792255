"""Outputs that appear whole or not at all, and inputs that fail with a plain message."""

import errno
import glob
import json
import os
import re
import shutil
from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import MotionFusionError
from .scratch import make_folder, scratch_folder, temporary_parent
from .truncation import is_whole

AnyPath = str | PathLike[str]
WRITE_BITS = 0o222
PROBE_MEGABYTES = 64
"""How much is written to learn why a writer failed that does not say."""
HELD_OPEN = "it is open in another program, or is not yours to replace"


def as_path(path: AnyPath) -> Path:
    """A path as the user typed it, with ~ expanded."""
    return Path(path).expanduser()


def expand_wildcards(paths: Iterable[AnyPath]) -> list[Path]:
    """Expand * and ?, as Windows' shells do not. A name that exists, or that matches nothing, stays."""
    found: list[Path] = []
    for path in map(as_path, paths):
        is_pattern = re.search(r"[*?]", str(path)) and not os.path.lexists(path)
        matches = glob.glob(str(path).replace("[", "[[]")) if is_pattern else []  # noqa: PTH207 (may be absolute)
        found += sorted(map(Path, matches)) or [path]
    return found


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


def file_identity(path: Path) -> Hashable:
    """Equal for all names of one file: links, relative spellings, and letter case where a disk ignores it."""
    with suppress(OSError, ValueError):
        if (status := path.stat()).st_ino:  # Some network drives number no files.
            return status.st_dev, status.st_ino
    with suppress(ValueError):
        return os.path.normcase(os.path.realpath(path))
    return path


def writable(path: AnyPath, *suffixes: str, inputs: Iterable[Path] = ()) -> Path:
    """The absolute path of an output that is none of `inputs`, checked before any work is spent on it.

    Nothing is created.
    """
    path = as_path(path).absolute()
    if suffixes and path.suffix.lower() not in suffixes:
        raise MotionFusionError(f"The output {path.name} must end in {' or '.join(suffixes)}.")
    if "\0" in str(path):
        raise MotionFusionError(f"The output {str(path)!r} is no file name.")
    with _explained(path):
        if path.is_dir():
            raise MotionFusionError(f"The output {path} is a folder: name a file.")
        if path.exists():
            spare_inputs([path], inputs)
            _check_replaceable(path)
        folder = next((parent for parent in path.parents if parent.exists()), None)
        if folder is None:
            raise MotionFusionError(f"Can't write {path}: there is no drive {path.anchor}. Connect it.")
        if _is_read_only_folder(folder):
            raise PermissionError(errno.EACCES, "permission denied, as the folder is read-only")
        make_folder(folder).rmdir()
    return path


def spare_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse outputs of which any is an input."""
    taken = set(map(file_identity, inputs))
    for output in outputs:
        if file_identity(output) in taken:
            raise MotionFusionError(
                f"{output} is an input, and would be overwritten: choose another name or folder."
            )


@contextmanager
def together() -> Iterator[None]:
    """Hold back the outputs of the block, and put them all in place if it succeeds, or else none.

    It must not span a `yield`, or it would take in the outputs of whoever runs the generator.
    """
    if _pending.get():
        yield
        return
    with _StagedOutputs() as staging:
        token = _pending.set(staging)
        try:
            yield
        finally:
            _pending.reset(token)
        staging.commit()


@contextmanager
def atomic(path: AnyPath, *, beside: bool = False) -> Iterator[Path]:
    """Give a scratch path to write to, and move it into place if the block succeeds and the file is whole.

    The scratch file has the output's name, in a scratch folder, so whatever a writer leaves there goes too.
    With `beside`, for a .blend, it has another name in the output's own folder.
    """
    path, pending = writable(path), _pending.get()
    with ExitStack() as stack:
        staging = pending or stack.enter_context(_StagedOutputs())
        with _explained(path):
            scratch = staging.file_beside(path) if beside else staging.folder_for(path) / path.name
            yield scratch
            check_whole(scratch)
            with scratch.open("r+b") as stream:
                os.fsync(stream.fileno())  # A network disk may only now say that it is full.
        staging.staged[path] = scratch
        if not pending:
            staging.commit()


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A private scratch folder among the system's temporary files. Copy from it: a move keeps its ACL."""
    with ExitStack() as stack:
        with _explained("temporary files"):
            parent = temporary_parent()
        with _explained(f"temporary files in {parent}"):
            folder = stack.enter_context(scratch_folder(parent))
            folder.chmod(0o700)
            yield folder


def check_whole(path: Path) -> None:
    """Raise the OSError that cut a file short, if one did."""
    if not is_whole(path):
        raise write_failure(path.parent) or cut_short(path.parent)


def write_failure(folder: Path) -> OSError | None:
    """The error that writing in a folder meets now. Blender gives none, or that of some later call."""
    megabyte = os.urandom(2**20)
    try:
        with scratch_folder(folder) as scratch, (scratch / "probe").open("xb") as stream:
            for _ in range(PROBE_MEGABYTES):
                stream.write(megabyte)
            os.fsync(stream.fileno())
    except OSError as error:
        return error
    return None


def cut_short(folder: Path) -> OSError:
    """The error of a write that stopped for no cause that can be found again."""
    free = shutil.disk_usage(folder).free
    return OSError(f"writing stopped part way; the disk may be too full, with {free / 1e6:,.0f} MB free")


def write_text(path: AnyPath, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: AnyPath, data: Any) -> None:
    """Write JSON, whole or not at all."""
    write_text(path, json.dumps(data, indent=1, ensure_ascii=False) + "\n")


class _StagedOutputs(ExitStack):
    """Finished scratch files, by the output that each is to replace. Closing it removes all scratch."""

    def __init__(self) -> None:
        super().__init__()
        self.staged: dict[Path, Path] = {}
        self._folders: dict[Path, Path] = {}

    def folder_for(self, path: Path) -> Path:
        """The scratch folder of all outputs in a path's folder."""
        if path.parent not in self._folders:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._folders[path.parent] = self.enter_context(scratch_folder(path.parent))
        return self._folders[path.parent]

    def file_beside(self, path: Path) -> Path:
        """A scratch file in a path's own folder, named after a scratch folder whose lock it shares."""
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = self.enter_context(scratch_folder(path.parent)).with_suffix(path.suffix.lower())
        self.callback(scratch.unlink, missing_ok=True)
        return scratch

    def commit(self) -> None:
        """Move every file into place. If one can't be, those before it are put back."""
        with ExitStack() as undo:
            for count, (path, scratch) in enumerate(self.staged.items(), 1):
                with _explained(path):
                    old = None
                    if path.exists():
                        _check_replaceable(path)
                        with suppress(OSError):  # Not every disk keeps permissions.
                            shutil.copymode(path, scratch)
                        if count < len(self.staged):
                            old = _backup(path, self.folder_for(path) / f".old-{count}")
                    try:
                        scratch.replace(path)
                    except PermissionError as error:
                        raise PermissionError(error.errno, HELD_OPEN) from None
                if count < len(self.staged):
                    undo.callback(_put_back, path, old)
            undo.pop_all()


_pending: ContextVar[_StagedOutputs | None] = ContextVar("pending_outputs", default=None)


def _backup(path: Path, backup: Path) -> Path:
    try:
        backup.hardlink_to(path)
    except OSError:  # FAT and many network disks have no links.
        shutil.copy2(path, backup)
    return backup


def _put_back(path: Path, old: Path | None) -> None:
    with _explained(path):
        old.replace(path) if old else path.unlink()


def _check_replaceable(path: Path) -> None:
    """A rename would replace a read-only file, and the system lets root write to one."""
    if not path.stat().st_mode & WRITE_BITS or not os.access(path, os.W_OK):
        raise MotionFusionError(
            f"Can't write {path}: it is read-only. Allow writing, or choose another name."
        )
    if not path.is_file():
        raise MotionFusionError(f"The output {path} is a device or a pipe: name a file.")


def _is_read_only_folder(folder: Path) -> bool:
    """Windows sets that flag on ordinary folders, and some Linuxes on / and on root's home."""
    if os.name == "nt" or folder.stat().st_mode & WRITE_BITS:
        return False
    return folder not in (Path(folder.anchor), Path.home())


@contextmanager
def _explained(what: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOSPC:
            advice = "the disk is full (no space left on device). Free some, or choose another place."
        elif error.strerror == HELD_OPEN:
            advice = f"{HELD_OPEN}. Close it there, or choose another name."
        else:
            advice = f"{_cause(error)}. Choose another place."
        raise MotionFusionError(f"Can't write {what}: {advice}") from None


def _cause(error: Exception) -> str:
    cause = getattr(error, "strerror", None) or str(error)
    return cause[:1].lower() + cause[1:].rstrip(".")
