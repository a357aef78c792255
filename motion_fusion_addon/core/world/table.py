"""Arrays that grow at the end."""

import numpy as np
from numpy.typing import DTypeLike


class Table:
    """Named columns of one length, with `room` for so many entries before they first have to be copied.

    A column's type may have a shape, as `(np.int32, 8)`. Its entries from `len(table)` on mean nothing.
    """

    def __init__(self, room: int, **types: DTypeLike) -> None:
        self._length = 0
        self._columns = {name: np.empty(room, kind) for name, kind in types.items()}

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> np.ndarray:
        return self._columns[name]

    def extend(self, count: int, **values: np.ndarray | float) -> None:
        """Add `count` entries, given a value for every column."""
        start, end = self._length, self._length + count
        for name, column in self._columns.items():
            if end > len(column):
                self._columns[name] = np.empty((2 * end, *column.shape[1:]), column.dtype)
                self._columns[name][:start] = column[:start]
            self._columns[name][start:end] = values[name]
        self._length = end
