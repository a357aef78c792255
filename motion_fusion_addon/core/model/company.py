"""How one who walks in company is tied to the others: by a line to keep to, and by a leader's progress."""

from dataclasses import dataclass, replace

import numpy as np

from ..math.arrays import Floats, Point

_NEARLY_AS_NEAR = 0.4
"""Metres. Of the places on a line that are within this of the nearest, the first is meant."""
_CATCHING_UP = 3
"""Points by which a projection may gain on what it follows, at each step."""


@dataclass(frozen=True, eq=False)
class Guideline:
    """A line (n, 3) of evenly spaced points, which a walk keeps to as far as the set allows.

    Attributes:
        shares: (n,), of its speed, which it may use at each.
        speed: In m/s, if that is not its own.
        berth: The metres round it that it keeps free for its companions, where that is easy.
    """

    points: Floats
    shares: Floats
    speed: float | None = None
    berth: float = 0.0

    def part(self, first: int, last: int) -> "Guideline":
        """From one index to another, inclusive."""
        return replace(self, points=self.points[first : last + 1], shares=self.shares[first : last + 1])


@dataclass(frozen=True, eq=False)
class Escort:
    """When the leader has come to a point of `way` (n, 3), this one is to be at the same row of `places`.

    Attributes:
        leader: A name; or (frames, 3), the floor under something that moves by its own keys.
        after: The labels of the walks that are planned first: the leader's last on the way, and those of
            others who keep up with it further ahead.
        aside: Metres to the left of the leader while they are abreast; 0 for one who follows.
    """

    leader: str | Floats
    after: tuple[str, ...]
    way: Floats
    places: Floats
    aside: float = 0.0


def first_nearest(line: Floats, point: Point | Floats) -> int:
    """The index of the point of a line (n, 3) that is nearest, on the first occasion that it comes near."""
    gaps = np.linalg.norm(line - point, axis=1)
    first = int(np.argmax(gaps <= gaps.min() + _NEARLY_AS_NEAR))
    return first + int(np.argmax(np.diff(gaps[first:], append=np.inf) > 0))


def progress_on(line: Floats, path: Floats, first: int = 0) -> Floats:
    """(m,), the fractional index on a line (n, 3) of each point of a path (m, 3). It never goes back.

    The line's points are about evenly spaced. The search follows the path from `first`, so it may loop.
    """
    tangents = np.gradient(line, axis=0) if len(line) > 1 else np.zeros_like(line)
    squares = np.maximum((tangents**2).sum(1), 1e-12)
    steps = np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1)
    reaches = np.minimum(2 * steps / np.sqrt(squares.mean()), len(line)).astype(int) + _CATCHING_UP
    nearest = np.empty(len(path), int)
    for row, (point, reach) in enumerate(zip(path, reaches, strict=True)):
        first = nearest[row] = first + ((line[first : first + reach + 1] - point) ** 2).sum(1).argmin()
    beyond = ((path - line[nearest]) * tangents[nearest]).sum(1) / squares[nearest]
    return np.maximum.accumulate(np.clip(nearest + beyond.clip(-0.5, 0.5), 0, len(line) - 1))
