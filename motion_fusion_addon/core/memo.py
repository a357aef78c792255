"""Memoisation: results kept under a key of everything that they depend on."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from .progress import Job

T = TypeVar("T")


class Memo:
    """A least-recently-used cache. It saves time only: a result is the same with it and without.

    It is bounded by `size`, a number of entries, or by calls of `expire` where that number follows the job.
    """

    def __init__(self, size: int | None = None) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._round = 0

    def count(self) -> int:
        """How many entries it holds."""
        return len(self._entries)

    def get(self, key: Hashable) -> Any:
        """What is kept under a key, or None. Looking does not count as a use."""
        return self._entries.get(key, (None,))[0]

    def put(self, key: Hashable, value: T) -> T:
        """Keep a value as the most recently used, and return it."""
        self._entries[key] = (value, self._round)
        self._entries.move_to_end(key)
        if self._size is not None and len(self._entries) > self._size:
            self._entries.popitem(last=False)
        return value

    def recall(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What was computed under this key before, or else now."""
        known = self._entries.get(key)
        return self.put(key, known[0] if known else compute())

    def recalling(self, key: Hashable, compute: Callable[[], Job[T]]) -> Job[T]:
        """`recall` for a long job. One that is cancelled leaves nothing."""
        known = self._entries.get(key)
        return self.put(key, known[0] if known else (yield from compute()))

    def expire(self, rounds: int) -> None:
        """End a round, and drop what was used in none of the last `rounds`."""
        self._round += 1
        while self._entries and next(iter(self._entries.values()))[1] < self._round - rounds:
            self._entries.popitem(last=False)

    def drop(self, key: Hashable) -> None:
        """Forget one entry, if it is there."""
        self._entries.pop(key, None)

    def clear(self) -> None:
        """Drop everything."""
        self._entries.clear()
