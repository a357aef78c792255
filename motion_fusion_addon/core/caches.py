"""The owner of every cache that outlives a job. Each is a bounded `Memo`, and `reset` empties them all.

A key holds everything that its result depends on, so no result depends on what was computed before.
Constants that are built on first use, such as the starter clips, have no input and stay.
"""

from collections.abc import Callable
from functools import partial, wraps
from typing import ParamSpec, TypeVar

from .memo import Memo

P = ParamSpec("P")
T = TypeVar("T")

_memos: dict[str, Memo] = {}


def shared(name: str, size: int) -> Memo:
    """The cache of this name, which holds at most `size` entries."""
    return _memos.setdefault(name, Memo(size))


def memoised(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Keep the last `size` results of a pure function, by its arguments."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        memo = shared(f"{function.__module__}.{function.__qualname__}", size)

        @wraps(function)
        def recall(*args: P.args, **kwargs: P.kwargs) -> T:
            return memo.recall((args, *kwargs.items()), partial(function, *args, **kwargs))

        return recall

    return decorate


def entries() -> dict[str, int]:
    """How many entries each cache holds, by name."""
    return {name: memo.count() for name, memo in _memos.items()}


def reset() -> None:
    """Empty every cache. This happens whenever a file is opened, and when the add-on is disabled."""
    for memo in _memos.values():
        memo.clear()
