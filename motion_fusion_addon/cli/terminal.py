"""What every command shows: its progress, its problems and its exit status, without Blender's chatter.

While Blender is muted, `print` reaches nobody: a command speaks through `finish` and `progress_bar`.
"""

import argparse
import ctypes
import io
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from ..core.io.files import together, writable, write_json
from ..core.progress import Progress

DONE, PROBLEMS, BAD_INPUT, CRASHED, INTERRUPTED = 0, 1, 2, 3, 130
BAR_CELLS = 24

_users: dict[str, TextIO] = {}
"""The user's "stdout" and "stderr", while those of `sys` are muted."""


def finish(summary: str, problems: Iterable[str] = ()) -> int:
    """Print a finished job's problems and its summary, and give its status."""
    lines = [f"problem: {problem}" for problem in problems]
    for line in lines:
        print(line, file=_users.get("stderr", sys.stderr))
    print(summary, file=_users.get("stdout", sys.stdout))
    return PROBLEMS if lines else DONE


def run_writing(
    args: argparse.Namespace, inputs: Iterable[Path], job: Callable[[Callable[[Progress], None]], Any]
) -> int:
    """Run a job that reads `inputs` and writes `args.output`, and `finish`. It is given a watcher.

    The `report` of its result, if that was asked for, appears with the output, or neither does.
    """
    if args.report:
        writable(args.report, inputs=inputs)
    with together(), progress_bar() as watch:
        result = job(watch)
        if args.report:
            write_json(args.report, result.report)
    return finish(f"Wrote {args.output}: {result.summary}", result.problems)


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """A watcher for `drain` that draws on standard error, if that is a terminal."""
    screen = _users.get("stderr", sys.stderr)
    width = shutil.get_terminal_size().columns - 1

    def draw(line: str) -> None:
        if screen.isatty():
            print(f"{line:{width}.{width}}", end="\r", file=screen, flush=True)

    def watch(progress: Progress) -> None:
        cells = "#" * round(BAR_CELLS * progress.done)
        draw(f"[{cells:.<{BAR_CELLS}}] {progress.done:4.0%} {progress.stage}")

    try:
        yield watch
    finally:
        draw("")


@contextmanager
def blender_muted() -> Iterator[None]:
    """Discard what Blender and its importers print. Our own logged notes still show."""
    with ExitStack() as stack:
        stack.callback(_users.clear)
        for name, number in (("stdout", 1), ("stderr", 2)):
            stream = getattr(sys, name)
            native = _descriptor(stream) == number
            _users[name] = stack.enter_context(_diverted(stream)) if native else stream
        stack.enter_context(redirect_stdout(io.StringIO()))
        stack.enter_context(redirect_stderr(io.StringIO()))
        notes = logging.getLogger(__name__.rsplit(".", 2)[0])
        handler = logging.StreamHandler(_users["stderr"])
        notes.addHandler(handler)
        stack.callback(notes.removeHandler, handler)
        yield


def _descriptor(stream: TextIO) -> int | None:
    try:
        return stream.fileno()
    except (OSError, ValueError):
        return None


@contextmanager
def _diverted(stream: TextIO) -> Iterator[TextIO]:
    """Point a stream's descriptor at nothing, and give a new stream to where it pointed before."""
    stream.flush()
    number = stream.fileno()
    with os.fdopen(os.dup(number), "w", 1, encoding=stream.encoding, errors="backslashreplace") as kept:
        nothing = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nothing, number)
        os.close(nothing)
        try:
            yield kept
        finally:
            stream.flush()
            (ctypes.cdll.ucrtbase if os.name == "nt" else ctypes.CDLL(None)).fflush(None)
            os.dup2(kept.fileno(), number)
