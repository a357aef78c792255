"""What every command shows: its progress, its problems and its exit status, without Blender's chatter."""

import ctypes
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO

from ..core.progress import Progress

DONE, PROBLEMS, BAD_INPUT, CRASHED, INTERRUPTED = 0, 1, 2, 3, 130
BAR_CELLS = 24


def finish(summary: str, problems: Iterable[object] = ()) -> int:
    """Print a finished job's problems, each a string or a `Problem`, and its summary; give its status."""
    lines = [f"problem: {getattr(problem, 'message', problem)}" for problem in problems]
    for line in lines:
        print(line, file=sys.stderr)
    print(summary)
    return PROBLEMS if lines else DONE


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """A watcher for `drain` that draws on standard error, if that is a terminal."""
    screen = sys.stderr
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
def blender_muted(muted: bool = True) -> Iterator[None]:
    """Discard what native code prints, while `sys.stdout` and `sys.stderr` still reach the user."""
    with ExitStack() as stack:
        if muted and _descriptor(sys.stdout) == 1:
            stack.enter_context(redirect_stdout(stack.enter_context(_diverted(sys.stdout))))
        if muted and _descriptor(sys.stderr) == 2:
            stack.enter_context(redirect_stderr(stack.enter_context(_diverted(sys.stderr))))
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
