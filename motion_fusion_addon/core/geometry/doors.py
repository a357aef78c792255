"""Which meshes are the parts of one door, told from their names and their oriented bounding boxes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..math.arrays import Bools, Floats

_DOOR = re.compile(
    "(?<!in)(?<!out)door|(?<![a-z])gate|(?<![a-z])(?:porte|porta|puerta)s?(?![a-z])"
    "|(?:tür|tuer|deur)(?:en)?(?![a-z])|дверь|门|門|ドア",
    re.IGNORECASE,
)
_NO_DOOR = re.compile(
    "(?:door|gate)(?:way|house)|wall|cabinet|cupboard|wardrobe|fridge|door.?mat(?![a-z])"
    "|(?:lintel|floor|ceiling|step|stair)(?!.*(?:door|gate))",
    re.IGNORECASE,
)
_WINDOW = re.compile("window", re.IGNORECASE)

LARGEST = 6.0
"""Metres; nothing wider or taller is a door, whatever its name."""
DEEPEST = 0.7
"""Metres through the wall, from the trim on one face to that on the other."""
JOINT = 0.04
"""Metres; the widest gap, in the plane of a door, between two of its parts."""
HANDLE = 0.12
"""Metres; how far a part that is not named as a door's may stand out from it."""
THRESHOLD = 0.05
"""Metres; what rises no higher than this from a door's foot is floor."""
LEAF_WIDTHS, LEAF_HEIGHTS, THICKEST_LEAF = (0.55, 2.0), (1.8, 2.7), 0.1
"""Metres; the sizes at which an upright panel may be a door without being named as one."""
MOST_POINTS = 2000
"""Of a mesh's vertices, as many are used to find the way that it faces."""
_FACINGS = np.array([np.cos(turns := np.radians(np.arange(0, 180, 0.5))), np.sin(turns)])


def names_a_door(name: str) -> bool:
    """Whether a name has a word for a door, and is not that of a doorway, a doorstep or a cupboard."""
    return bool(_DOOR.search(name)) and not names_no_door(name)


def names_no_door(name: str) -> bool:
    """Whether a name is that of something which stays when a door is taken out."""
    return bool(_NO_DOOR.search(name))


def names_a_window(name: str) -> bool:
    """Whether a name has the word for a window."""
    return bool(_WINDOW.search(name))


@dataclass(frozen=True, eq=False)
class OrientedBox:
    """An upright box, in metres. The rows of `axes` point through it, along it and up."""

    axes: Floats
    low: Floats
    high: Floats

    @classmethod
    def round(cls, points: Floats) -> Self:
        """The thinnest that holds (n, 3) points."""
        plan = points[:: len(points) // MOST_POINTS + 1, :2]
        x, y = _FACINGS[:, np.ptp(plan @ _FACINGS, axis=0).argmin()]
        axes = np.array([(x, y, 0), (-y, x, 0), (0, 0, 1)])
        return cls(axes, (points @ axes.T).min(0), (points @ axes.T).max(0))

    def aligned(self, points: Floats) -> Self:
        """The box with the same axes round other points."""
        local = points @ self.axes.T
        return type(self)(self.axes, local.min(0), local.max(0))

    def union(self, other: Self) -> Self:
        """The box round this one and another with the same axes."""
        return type(self)(self.axes, np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    def holds(self, other: Self, depth: float) -> bool:
        """Whether another with the same axes lies in this one's outline, and within `depth` of its faces."""
        margin = np.array([depth, JOINT, JOINT])
        return bool(((other.low >= self.low - margin) & (other.high <= self.high + margin)).all())

    @property
    def size(self) -> Floats:
        """(3,), its thickness, width and height."""
        return self.high - self.low


@dataclass(frozen=True, eq=False)
class DoorCandidates:
    """A set's meshes, each a row, in metres.

    Attributes:
        low, high: (n, 3), boxes along the world's axes.
        named: (n,), whether it, or a group that it is in, is named as a door.
        otherwise_named: (n,), likewise as something else, such as a window or a wall.
        groups: For each, a number that it shares with the rest of its small group; -1 if it is in none.
        vertices: Gives a mesh's (m, 3) vertices. It is asked only about those in and beside doors.
    """

    low: Floats
    high: Floats
    named: Bools
    otherwise_named: Bools
    groups: list[int]
    vertices: Callable[[int], Floats]


def find_doors(meshes: DoorCandidates) -> Iterator[list[int]]:
    """The parts of each door, its largest first, by region growing from the largest panels.

    Parts that are named as a door's join where they touch, and other meshes where they lie within it. A
    panel that only has the size of a door is one if something is set into it, like a pane of glass.
    """
    size = meshes.high - meshes.low
    across, height = np.hypot(size[:, 0], size[:, 1]), size[:, 2]
    free = np.maximum(across, height) <= LARGEST
    leaf_sized = _within(across, (LEAF_WIDTHS[0], 2 * LEAF_WIDTHS[1])) & _within(height, LEAF_HEIGHTS)
    seeds = np.flatnonzero(free & (meshes.named | (leaf_sized & ~meshes.otherwise_named)))
    if not len(seeds):
        return
    from scipy.spatial import KDTree

    tree, reach = KDTree((meshes.low + meshes.high) / 2), np.array([DEEPEST, DEEPEST, JOINT])
    for seed in seeds[np.lexsort((-(across * height)[seeds], ~meshes.named[seeds]))].tolist():
        if not free[seed] or not _may_be_a_door(
            box := OrientedBox.round(meshes.vertices(seed)), meshes, seed
        ):
            continue
        parts, free[seed] = [seed], False
        for part in parts:  # which grows
            radius = LARGEST if meshes.named[part] else max(across[part], height[part]) / 2
            near = np.array(tree.query_ball_point(tree.data[part], radius, np.inf, return_sorted=True))
            beside = (meshes.low[near] <= meshes.high[part] + reach) & (
                meshes.high[near] >= meshes.low[part] - reach
            )
            for other in near[free[near] & beside.all(1)].tolist():
                if (grown := _joined(box, meshes, seed, other)) is not None:
                    box, free[other] = grown, False
                    parts.append(other)
        if meshes.named[seed] or len(parts) > 1:
            yield parts


def _within(values: Floats, bounds: tuple[float, float]) -> Bools:
    return (values >= bounds[0]) & (values <= bounds[1])


def _may_be_a_door(box: OrientedBox, meshes: DoorCandidates, seed: int) -> bool:
    thickness, width, height = box.size
    if meshes.named[seed]:
        return bool(height > THRESHOLD)
    thickest = DEEPEST if meshes.groups[seed] >= 0 else THICKEST_LEAF
    return bool(thickness <= min(thickest, width / 3) and _within(width, LEAF_WIDTHS))


def _joined(door: OrientedBox, meshes: DoorCandidates, seed: int, other: int) -> OrientedBox | None:
    """The door's box with another mesh, if that is a part of it."""
    part = door.aligned(meshes.vertices(other))
    both = door.union(part)
    if part.high[2] <= door.low[2] + THRESHOLD:
        return None
    if meshes.named[other]:
        touches = (both.size - door.size - part.size)[1:].max() <= JOINT
        return both if touches and both.size[0] <= DEEPEST and both.size.max() <= LARGEST else None
    grouped = meshes.groups[other] == meshes.groups[seed] >= 0
    set_in = door.low[0] < (part.low[0] + part.high[0]) / 2 < door.high[0] and door.size[0] <= THICKEST_LEAF
    belongs = meshes.named[seed] or grouped or set_in
    return door if belongs and door.size[0] <= DEEPEST and door.holds(part, HANDLE) else None
