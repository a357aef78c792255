"""Routes and plans kept from one Fuse to the next, each under a key of everything that it depends on."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ..navigation.build.world import World
from ..progress import Job

T = TypeVar("T")

KEPT_FOR = 4
"""Schedules for which an entry is kept without being used."""


class Memory:
    """Saves time only: a schedule is the same with it and without."""

    def __init__(self) -> None:
        self._world: World | None = None
        self._entries: dict[Hashable, tuple[Any, int]] = {}
        self._age = 0

    def begin(self, world: World) -> None:
        """Forget what belongs to another set, or has long gone unused."""
        self._age += 1
        oldest = self._age - (KEPT_FOR if world is self._world else 0)
        self._entries = {key: entry for key, entry in self._entries.items() if entry[1] >= oldest}
        self._world = world

    def recall(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """What was worked out under this key before, or else now."""
        known = self._entries.get(key)
        value = known[0] if known else work_out()
        self._entries[key] = (value, self._age)
        return value

    def recalling(self, key: Hashable, work_out: Callable[[], Job[T]]) -> Job[T]:
        """`recall` for a long job."""
        known = self._entries.get(key)
        value = known[0] if known else (yield from work_out())
        self._entries[key] = (value, self._age)
        return value
