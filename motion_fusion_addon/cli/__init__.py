"""The command line: `motion-fusion ...`, or `blender --command motion_fusion ...`.

Each command is a module with `add_commands(commands)`, which adds its parsers and sets `run` on
each to a function from the parsed arguments to an exit status. A module imports `api` only inside
that function, so that `--help` is quick and a `bpy` that fails to load gets a plain message.
"""

import argparse
import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Any, NoReturn

from .. import __version__
from ..batch import lifeline
from ..core.errors import MotionFusionError
from .startup import load_blender
from .terminal import BAD_INPUT, CRASHED, INTERRUPTED, blender_muted

COMMANDS = (
    ".demo",
    ".fuse",
    ".render",
    ".export",
    ".batch",
    ".pack",
    ".capture",
    ".train",
)

_handles: list[Any] = []


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MotionFusionError(f"{message}\nSee '{self.prog} --help'.")


def build_parser(program: str = "motion-fusion") -> argparse.ArgumentParser:
    """The parser of all commands."""
    parser = _Parser(
        prog=program,
        description="Directed blocking for rigged characters, baked to editable keyframes.",
        epilog="Exit status: 0 done; 1 done, with problems listed; 2 bad input, with nothing written.",
    )
    parser.add_argument("--version", action="version", version=f"motion-fusion {__version__}")
    parser.add_argument("--verbose", action="store_true", help="show Blender's messages, and tracebacks")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        import_module(name, __package__).add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None, program: str = "motion-fusion") -> int:
    """Run one command and return its exit status."""
    verbose = False
    try:
        args = build_parser(program).parse_args(argv)
        verbose = args.verbose
        with nullcontext() if verbose else blender_muted():
            load_blender()
            from ..blender.scene.scripts import auto_run_off

            with auto_run_off():
                return args.run(args)
    except SystemExit as stop:  # --help and --version
        return int(stop.code or 0)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except MotionFusionError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except Exception as error:
        if verbose:
            traceback.print_exc()
        print(f"error: a fault in Motion Fusion itself: {error!r}", file=sys.stderr)
        print(f"Please report it, with the output of '{program} --verbose ...'.", file=sys.stderr)
        return CRASHED


def _own_process(argv: Sequence[str] | None, program: str = "motion-fusion") -> int:
    """`main`, in a process that does nothing else. Being told to end tidies up, as Ctrl+C does."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    is_step = bool(os.environ.pop(lifeline.VARIABLE, None))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Blender's Python ignores PYTHONIOENCODING.
            stream.reconfigure(encoding="utf-8" if is_step else None, errors="backslashreplace")
    if is_step:
        lifeline.hold_on()
    return main(argv, program)


def console(argv: Sequence[str] | None = None) -> NoReturn:
    """Run one command and end the process at once, since bpy 4.5 can hang in a normal exit."""
    status = _own_process(argv)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def register() -> None:
    """Offer the commands as `blender --command motion_fusion`."""
    import bpy

    program = "blender --command motion_fusion"
    _handles.append(bpy.utils.register_cli_command("motion_fusion", lambda argv: _own_process(argv, program)))


def unregister() -> None:
    """Withdraw them."""
    import bpy

    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
