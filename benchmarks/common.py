"""What the benchmarks share: the test data, a timer, and the rows of the table."""

import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from refereeing import DATA

HEADER = "| Work | Ours | Beside | Ratio | Target |\n| --- | --- | --- | --- | --- |"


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
    """Print one row of the table. The target is a bound on `ours / peer`.

    `what` ends in ", beside" and the name of the peer, if that was measured too. Otherwise `peer` is a
    limit, or with no unit the number of trials, and the target is given in the unit of `ours`.
    """
    work, _, yardstick = what.partition(", beside ")
    ratio, bound, target = ours / peer, at_most if at_least is None else at_least, ""
    if bound is not None:
        limit = f"{bound:g}" if yardstick else _amount(bound * peer, unit)
        is_met = ratio <= bound if at_least is None else ratio >= bound
        target = f"{'≤' if at_least is None else '≥'} {limit} {'✓' if is_met else '**missed**'}"
    own = _amount(ours, unit) + ("" if yardstick or unit else f" of {_amount(peer, unit)}")
    beside = (f"{yardstick}: {_amount(peer, unit)}", f"{ratio:.2f}") if yardstick else ("", "")
    print(f"| {' | '.join((work, own, *beside, target))} |", flush=True)


def leave() -> NoReturn:
    """End a benchmark that imported bpy, which can hang in a normal exit."""
    sys.stdout.flush()
    os._exit(0)


def _amount(value: float, unit: str) -> str:
    return f"{value:{',.0f' if abs(value) >= 100 else '.3g'}} {unit}".strip()


def peak_bytes(usage: resource.struct_rusage) -> int:
    """The most memory that a process has held."""
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
