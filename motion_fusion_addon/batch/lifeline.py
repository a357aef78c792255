"""Ends a step's process when the batch that started it stops, or is killed.

The batch holds one end of a pipe, and the process reads the other as its standard input. The system
closes the batch's end however it dies, and Windows has no signal that a process could tidy up after.
"""

import _thread
import os
import signal
import threading
import time

VARIABLE = "MOTION_FUSION_BATCH_STEP"
"""Set in the environment of a process that has a lifeline."""
GRACE_SECONDS = 3.0
"""How long a process that is told to stop has to remove its scratch files."""


def hold_on() -> None:
    """Act as on SIGTERM once standard input ends, and exit outright if that does not do."""
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)  # On Windows, a waiting read of 0 can block the loading of DLLs.
    threading.Thread(target=_watch, args=(pipe,), daemon=True).start()


def _watch(pipe: int) -> None:
    os.read(pipe, 1)
    _thread.interrupt_main(signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(128 + signal.SIGTERM)
