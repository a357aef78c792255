"""One command in a process of its own, skipped if its output is up to date. This runs on the workers."""

import hashlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .. import __version__
from ..core.errors import MotionFusionError
from ..core.io.files import write_json
from . import lifeline

STAMP_FORMAT = 1
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Step:
    """A `motion-fusion` command with the files that it reads and writes.

    Attributes:
        stamp: Where the contents of those files are noted once it has succeeded.
        blender: The Blender executable to run it in; empty for this Python's `bpy`.
        report: One of the outputs, whose `inputs` name further files that were read.
    """

    arguments: tuple[str, ...]
    inputs: tuple[Path, ...]
    outputs: tuple[Path, ...]
    stamp: Path
    blender: str = ""
    timeout: float | None = None
    report: Path | None = None


@dataclass(frozen=True)
class Outcome:
    """How a step ended. `error` is None if its outputs are there."""

    error: str | None = None
    skipped: bool = False
    seconds: float = 0.0


def run_step(step: Step, is_stopped: Callable[[], bool]) -> Outcome:
    """Bring a step's outputs up to date. Its process is ended once `is_stopped()`."""
    started = time.perf_counter()
    try:
        if is_current(step):
            return Outcome(skipped=True)
        step.stamp.unlink(missing_ok=True)
        digests = _digests(step.inputs)
        before = [_identity(path) for path in step.outputs]
        status, said = _run(step, is_stopped)
        written = all(
            _identity(path) not in (None, old) for path, old in zip(step.outputs, before, strict=True)
        )
        if status not in (0, 1) or not written:
            raise MotionFusionError(_explain(status, said))
        further = json.loads(step.report.read_bytes()).get("inputs", []) if step.report else []
        digests = _digests((*map(Path, further), *step.outputs)) | digests
        write_json(step.stamp, {**_recipe(step), "files": digests})
    except (MotionFusionError, OSError) as error:
        return Outcome(str(error), seconds=time.perf_counter() - started)
    return Outcome(seconds=time.perf_counter() - started)


def _recipe(step: Step) -> dict[str, object]:
    return {"format": STAMP_FORMAT, "version": __version__, "arguments": list(step.arguments)}


def is_current(step: Step) -> bool:
    """Whether the step has succeeded before, and none of its files has changed since."""
    try:
        stamp = json.loads(step.stamp.read_bytes())
        files = stamp.pop("files")
        return stamp == _recipe(step) and files == _digests((*map(Path, files), *step.inputs))
    except (OSError, ValueError, LookupError, AttributeError, TypeError):
        return False


def _digests(paths: tuple[Path, ...]) -> dict[str, str | None]:
    return {str(path): _digest(path) for path in dict.fromkeys(paths)}


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.is_file() else None


def _run(step: Step, is_stopped: Callable[[], bool]) -> tuple[int, str]:
    """The command's exit status, and what it wrote to standard error."""
    environment = os.environ | {lifeline.VARIABLE: "1", "PYTHONIOENCODING": "utf-8"}
    if step.blender:
        program = [step.blender, "--command", "motion_fusion"]
    else:
        package = Path(__file__).parents[1]
        program = [sys.executable, "-P", "-m", package.name]
        search = (str(package.parent), environment.get("PYTHONPATH"))
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    deadline = time.monotonic() + (step.timeout or float("inf"))
    command, quiet = [*program, *step.arguments], subprocess.DEVNULL
    its_end, our_end = os.pipe()
    with (
        os.fdopen(its_end, "rb") as stdin,
        os.fdopen(our_end, "wb") as held,
        subprocess.Popen(
            command, stdin=stdin, stdout=quiet, stderr=subprocess.PIPE, env=environment
        ) as process,
    ):
        while not is_stopped() and time.monotonic() < deadline:
            try:
                said = process.communicate(timeout=POLL_SECONDS)[1]
            except subprocess.TimeoutExpired:
                continue
            return process.returncode, said.decode(errors="replace")
        held.close()
        try:
            process.wait(lifeline.GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
    raise MotionFusionError("Stopped." if is_stopped() else f"Stopped at the limit of {step.timeout:g} s.")


def _explain(status: int, said: str) -> str:
    _, found, message = f"\n{said}".rpartition("\nerror: ")
    if found:
        return " ".join(message.splitlines()[:2])
    how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    last = "".join(said.strip().splitlines()[-1:])
    return f"Blender {how} before it had written its output. {last:.200}".strip()
