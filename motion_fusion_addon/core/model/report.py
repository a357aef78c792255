"""What every report holds: the problems found, and where the time went."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

REPORT_FORMAT = 1


@dataclass(frozen=True)
class Problem:
    """Something that the animator should look at in a finished job. `frame` counts from 0."""

    message: str
    character: str | None = None
    frame: int | None = None


class Timings(dict[str, float]):
    """Seconds by stage."""

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Add the time that the block takes to a stage."""
        start = time.perf_counter()
        try:
            yield
        finally:
            self[name] = self.get(name, 0.0) + time.perf_counter() - start
