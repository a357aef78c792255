"""Where steps run: in threads that each watch a process, or on the workers of a Dask cluster."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from ..core.errors import MotionFusionError
from .steps import Outcome, Step, run_step

Submit = Callable[[Step], Future[Outcome]]
CONNECT_SECONDS = 15
MAX_DEFAULT_PROCESSES = 8
"""Each Blender takes up to a gigabyte before its keys, so a large machine does not get one per core."""


@contextmanager
def local_pool(processes: int | None) -> Iterator[Submit]:
    """Leaving the block ends the processes that still run."""
    stop = threading.Event()
    pool = ThreadPoolExecutor(processes or min(_cores(), MAX_DEFAULT_PROCESSES))
    try:
        yield lambda step: pool.submit(run_step, step, stop.is_set)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster_pool(address: str) -> Iterator[Submit]:
    """The scheduler gives the steps of a lost worker to the others. Leaving the block ends them all."""
    try:
        from distributed import Client
    except ImportError:
        raise MotionFusionError(
            "A scheduler needs Dask, in a Python outside Blender: in a checkout, pip install '.[cluster]'."
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise MotionFusionError(
            f"No Dask scheduler answers at {address}: start one, or check the address."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise MotionFusionError(f"The scheduler has no workers: run 'dask worker {address}'.") from None
        executor = client.get_executor(pure=False)
        yield lambda step: executor.submit(_run_on_worker, step)


def _run_on_worker(step: Step) -> Outcome:
    """Dask marks the running task of a client that has left as cancelled, but can't stop its thread."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return run_step(step, lambda: task.state == "cancelled" or worker.status.name in ("closing", "closed"))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
