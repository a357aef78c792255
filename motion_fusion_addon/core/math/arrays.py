"""The array types that the stages pass each other, and containers of arrays."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Point = tuple[float, float, float]


def point_of(values: ArrayLike) -> Point:
    """Three numbers as a plain point."""
    x, y, z = np.asarray(values, float).tolist()
    return x, y, z


class Columns:
    """A structure of arrays: a base for dataclasses whose fields all have one row for every item."""

    def __getitem__(self, which: Bools | Ints | slice | tuple[slice, int]) -> Self:
        return type(self)(*(column[which] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The rows of several, in order."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


class GrowingTable:
    """A dynamic array of named columns, which doubles its storage when full. It starts with `room` entries.

    A column's type may have a shape, as `(np.int32, 8)`. Its entries from `len(table)` on mean nothing.
    """

    def __init__(self, room: int, **types: DTypeLike) -> None:
        self._length = 0
        self._columns = {name: np.empty(room, kind) for name, kind in types.items()}

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> np.ndarray:
        return self._columns[name]

    def extend(self, count: int, **values: ArrayLike) -> None:
        """Add `count` entries, given a value for every column."""
        start, end = self._length, self._length + count
        for name, column in self._columns.items():
            if end > len(column):
                self._columns[name] = np.empty((2 * end, *column.shape[1:]), column.dtype)
                self._columns[name][:start] = column[:start]
            self._columns[name][start:end] = values[name]
        self._length = end
