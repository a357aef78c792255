"""Take every job of a batch through its rounds, and sum them up."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from ..core.model.report import REPORT_FORMAT
from ..core.progress import Job, Progress
from .jobs import Options, Rounds, ShotResult, rounds_of
from .pools import Submit
from .steps import POLL_SECONDS, Outcome


@dataclass(frozen=True)
class BatchResult:
    """What a batch did: a result for each shot, in the order given."""

    shots: tuple[ShotResult, ...]
    seconds: float

    @property
    def problems(self) -> tuple[str, ...]:
        """A line for each failure and for each problem of a shot."""
        lines = ((shot, line) for shot in self.shots for line in (shot.error, *shot.problems) if line)
        return tuple(f"{shot.name}: {line}" for shot, line in lines)

    @property
    def report(self) -> dict[str, Any]:
        """The summary, as plain data."""
        return {
            "format": REPORT_FORMAT,
            "problems": list(self.problems),
            "shots": [asdict(shot) for shot in self.shots],
            "timings": {"total": round(self.seconds, 2)},
        }


def run_jobs(jobs: list[ShotResult], options: Options, submit: Submit) -> Job[BatchResult]:
    """A job's next round starts as soon as its last one has ended, whatever the others are doing."""
    started = time.time()
    running: dict[Rounds, list[Future[Outcome]]] = {}

    def advance(rounds: Rounds, outcomes: Any) -> None:
        running.pop(rounds, None)
        with suppress(StopIteration):
            running[rounds] = [submit(step) for step in rounds.send(outcomes)]

    for job in jobs:
        advance(rounds_of(job, options), None)
    while running:
        finished = len(jobs) - len(running)
        yield Progress(f"{finished} of {len(jobs)} shots", finished / len(jobs))
        pending = [future for futures in running.values() for future in futures if not future.done()]
        wait(pending, POLL_SECONDS, FIRST_COMPLETED)
        for rounds, futures in list(running.items()):
            if all(future.done() for future in futures):
                advance(rounds, [_outcome(future) for future in futures])
    return BatchResult(tuple(jobs), time.time() - started)


def _outcome(future: Future[Outcome]) -> Outcome:
    """A step reports its own failures, so an exception is the cluster's."""
    if future.cancelled():
        return Outcome("The scheduler dropped the job: run the batch again.")
    if error := future.exception():
        return Outcome(f"The cluster could not run the job; has each worker this version? {error!r:.200}")
    return future.result()
