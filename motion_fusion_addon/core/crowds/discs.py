"""People and other obstacles as discs in plan, sampled a few times a second, and who comes too near whom."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Floats, Ints
from .floor import HEADROOM, Floor

STEP = 0.2
"""Seconds from one sample to the next."""
BEFORE = 15
"""Samples before the shot's first frame, in which those who walk find their pace and their way."""
NEAREST = 8
"""How many others each heeds at a time."""
ELSEWHERE = 1e5
"""Metres; where a disc is put while it is on another storey."""
UNDERFOOT = 0.05
"""Metres above the floor that something has to reach to be in the way."""


def samples_for(seconds: float) -> int:
    """How many a shot needs, with those before it."""
    return BEFORE + int(np.ceil(seconds / STEP)) + 1


def times_of(samples: int) -> Floats:
    """(samples,), in seconds from the first frame."""
    return (np.arange(samples) - BEFORE) * STEP


@dataclass(frozen=True, eq=False)
class Discs:
    """`centres` (samples, n, 2) and `radii` (n,), in metres."""

    centres: Floats
    radii: Floats

    def __len__(self) -> int:
        return len(self.radii)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Discs":
        return Discs(self.centres[:, chosen], self.radii[chosen])


def joined(parts: Iterable[Discs], samples: int) -> Discs:
    """Several as one. Those with a single sample stay there."""
    parts = [Discs(np.empty((1, 0, 2)), np.empty(0)), *parts]
    centres = [np.broadcast_to(each.centres[:samples], (samples, len(each), 2)) for each in parts]
    return Discs(np.concatenate(centres, axis=1), np.concatenate([each.radii for each in parts]))


@dataclass(frozen=True, eq=False)
class Cylinders:
    """Upright ones, on any storey: `bases` (samples, n, 3), `radii` (n,) and `height`, in metres."""

    bases: Floats
    radii: Floats
    height: float

    @classmethod
    def sampled(cls, bases: Floats, radii: Floats, height: float, fps: float, samples: int) -> "Cylinders":
        """From bases on each frame, the first and the last of which hold."""
        return cls(curves.sample(bases, times_of(samples) * fps), radii, height)

    def on(self, floor: Floor, until: int | None = None) -> Discs:
        """As those on a floor meet them, before some sample."""
        above = self.bases[..., 2] - floor.z[floor.cells_of(self.bases)]
        is_level = (above < HEADROOM) & (above + self.height > UNDERFOOT)
        is_level[len(is_level) if until is None else until :] = False
        centres = np.where(is_level[..., None], self.bases[..., :2], ELSEWHERE + floor.corner)
        return Discs(centres, self.radii)[is_level.any(0)]


def nearest(points: Floats, centres: Floats, radii: Floats) -> Ints:
    """(n, k), the discs nearest to each point (n, 2). A third axis makes a large one count as nearer."""
    tree = cKDTree(np.column_stack([centres, np.sqrt(radii.max() ** 2 - radii**2)]), balanced_tree=False)
    return tree.query(np.pad(points, ((0, 0), (0, 1))), range(1, min(NEAREST + 1, len(radii)) + 1))[1]


def overlaps(mine: Discs, others: Discs) -> Ints:
    """(pairs, 2), indices of the discs that overlap at some time of the shot."""
    if not (len(mine) and len(others)):
        return np.empty((0, 2), int)
    found, reach = [], mine.radii.max() + others.radii.max()
    for own, theirs in zip(mine.centres[BEFORE - 1 :], others.centres[BEFORE - 1 :], strict=True):
        trees = (cKDTree(each, balanced_tree=False, compact_nodes=False) for each in (own, theirs))
        near = cKDTree.sparse_distance_matrix(*trees, reach, output_type="ndarray")
        near = near[near["v"] < mine.radii[near["i"]] + others.radii[near["j"]]]
        found.append(near["i"] * len(others) + near["j"])
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), len(others)))


def gaps_at(points: Floats, discs: Discs) -> Floats:
    """(n,), the least distance from each point (n, 2) to the rim of any disc, at any time."""
    if not len(discs):
        return np.full(len(points), np.inf)
    return np.array([(rot.norm(discs.centres - point) - discs.radii).min() for point in points])
