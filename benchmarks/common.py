"""What the benchmarks share: the test data, a timer, and the rows of the table."""

import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from refereeing import DATA

HEADER = "| Work | Ours | Peer or limit | Ratio | Target | Met |\n| --- | --- | --- | --- | --- | --- |"


def data_folder() -> Path:
    """The real clips, rigs, sets and footage. Shots and tools lie beside the folder."""
    if not DATA.is_dir():
        sys.exit("This benchmark needs the test data: set MOTION_FUSION_DATA to its folder.")
    return DATA


def best_of(work: Callable[[], object], runs: int = 3) -> float:
    """The least CPU time, in seconds, that this process spends on a call."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def row(
    what: str,
    ours: float,
    peer: float,
    unit: str = "",
    *,
    at_least: float | None = None,
    at_most: float | None = None,
) -> None:
    """Print one row of the table. The target is a bound on `ours / peer`."""
    ratio = ours / peer
    target, met = "", ""
    if at_least is not None:
        target, met = f"at least {at_least:g}", "yes" if ratio >= at_least else "no"
    if at_most is not None:
        target, met = f"at most {at_most:g}", "yes" if ratio <= at_most else "no"
    cells = (what, _amount(ours, unit), _amount(peer, unit), f"{ratio:.2f}", target, met)
    print(f"| {' | '.join(cells)} |", flush=True)


def leave() -> NoReturn:
    """End a benchmark that imported bpy, which can hang in a normal exit."""
    sys.stdout.flush()
    os._exit(0)


def _amount(value: float, unit: str) -> str:
    return f"{value:{',.0f' if abs(value) >= 100 else '.3g'}} {unit}".strip()


def peak_bytes(usage: resource.struct_rusage) -> int:
    """The most memory that a process has held."""
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
