"""The array types that the stages pass each other."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Point = tuple[float, float, float]


def point_of(values: ArrayLike) -> Point:
    """Three numbers as a plain point."""
    x, y, z = np.asarray(values, float).tolist()
    return x, y, z


class Columns:
    """A base for dataclasses whose fields are all arrays, each with a row for every item."""

    def __getitem__(self, which: Bools | Ints | slice) -> Self:
        return type(self)(*(column[which] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The rows of several, in order."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
