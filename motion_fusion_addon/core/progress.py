"""Long jobs as generators, so that an interface can show progress and cancel between steps."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """What a job is doing, and the share of it that is done, from 0 to 1."""

    stage: str
    done: float


Job: TypeAlias = Generator[Progress, None, T]
Watch: TypeAlias = Callable[[Progress], None] | None


def drain(job: Job[T], watch: Watch = None) -> T:
    """Run a job to its end and return its result. If `watch` raises, the job is closed."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as finished:
                return finished.value
            if watch:
                watch(progress)


def part(job: Job[T], low: float, high: float) -> Job[T]:
    """Run a job as the stretch from `low` to `high` of a larger one."""
    try:
        while True:
            progress = next(job)
            yield Progress(progress.stage, low + (high - low) * progress.done)
    except StopIteration as finished:
        return finished.value
    finally:
        job.close()
