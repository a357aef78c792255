"""Where those who walk come from and head for, and how far each entrance is from everywhere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Bools, Floats, Ints, Point
from .floor import ROOMY, ROUND_AN_ENTRANCE, Floor

MOST_NODES, FINEST = 25_000, 0.3
"""Of the graph on which distances are measured; and the least metres between its nodes."""
STEPS = np.array([(1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (2, -1), (1, 2), (1, -2)])
"""With their opposites, the sixteen neighbours of a node."""
AT_EASE, TIGHT_COST = 1.1, 1.5
"""Metres of clearance under which a way costs more; and the most that is added, per metre."""
INSET = 1.6
"""Metres inside the floor's rim at which found entrances lie, where there is so much room."""
MOST_FOUND, LEAST_APART = 12, 3.0
"""Entrances of each sort that are found in one part of the floor, and the metres between two."""
LEAST_AREA = 3.0
"""Square metres of a part of the floor that gets entrances."""
RIM_WEIGHT = 0.35
"""How often a mere place on the rim is headed for, beside one where the floor goes on."""
SPOTS, MARKED_SPREAD = 16, 1.5
"""The places at each entrance that people head for; and the metres that they spread round a marked one."""
UNREACHABLE = 1e4
"""Metres."""


@dataclass(frozen=True, eq=False)
class Entrances:
    """The entrances of one floor, with a distance field for each on a coarser raster.

    Attributes:
        places: (n, 2).
        spots: (n, SPOTS, 2), so that not all head for one point.
        weights: (n,), how often each is used.
        corner, cell: The first node of that raster, and the metres to the next.
        detours: (n, x, y), by how much the way to each is longer than it would be over open ground.
        nodes: (m, 2), those that are roomy.
    """

    places: Floats
    spots: Floats
    weights: Floats
    corner: Floats
    cell: float
    detours: Floats
    nodes: Floats

    def distance(self, which: Ints, targets: Floats, points: Floats) -> Floats:
        """(...,), metres of walking from points (..., 2) to targets at some entrances. All broadcast."""
        at = np.broadcast_arrays(which, *np.moveaxis((points - self.corner) / self.cell, -1, 0))
        detour = ndimage.map_coordinates(self.detours, at, order=1, mode="nearest")
        return rot.norm(points - targets) + detour

    @cached_property
    def apart(self) -> Floats:
        """(n, n), metres of walking from each to each."""
        return self.distance(np.arange(len(self.places)), self.places, self.places[:, None])

    @cached_property
    def extent(self) -> float:
        """The longest walk from one to another, in metres."""
        return float(self.apart[self.apart < UNREACHABLE / 2].max())


def entrances_of(floor: Floor, marked: Sequence[Point], name: str) -> Entrances:
    """The marked ones; and found ones in each part of the floor that has fewer than two of those."""
    stride = max(round(max(FINEST, math.sqrt(floor.square_metres / MOST_NODES)) / floor.cell), 1)
    room, cell = floor.clearance[::stride, ::stride], stride * floor.cell
    cells = np.argwhere(room >= ROOMY)
    nodes, graph = floor.centres_of(cells * stride), _graph(room, cells, cell)
    parts = connected_components(graph, directed=False)[1]
    chosen = [(_node_at(point, nodes, floor, name), 1.0, MARKED_SPREAD) for point in marked]
    rim, onward = (each[::stride, ::stride][tuple(cells.T)] for each in _from_rim(floor))
    for part in np.flatnonzero(np.bincount(parts) * cell**2 > LEAST_AREA):
        own, given = parts == part, [node for node, _, _ in chosen if parts[node] == part]
        if len(given) < 2:
            inset = min(INSET, rim[own].max() - cell)
            ring = own & (rim >= inset) & (rim < inset + 1.5 * cell)
            chosen += _found(nodes, ring, onward < rim + cell, given)
    sources, weights, spreads = (np.array(each) for each in zip(*chosen, strict=True))
    walked = np.minimum(dijkstra(graph, directed=False, indices=sources), UNREACHABLE)
    beyond = np.where(
        walked < UNREACHABLE, walked - _open_distance(nodes - nodes[sources, None]), UNREACHABLE
    )
    nearest = ndimage.distance_transform_edt(room < ROOMY, return_distances=False, return_indices=True)
    detours = beyond.astype(np.float32)[:, _numbered(room, cells)[tuple(nearest)]]
    at_ease = np.minimum(room[tuple(cells.T)], AT_EASE)
    spots = [
        nodes[np.resize(_spread(nodes, near, [source], SPOTS, cell / 2), SPOTS)]
        for source, way, spread in zip(sources, walked, spreads, strict=True)
        for near in [(way <= spread) & (at_ease >= at_ease[source]) & (rim <= rim[source] + MARKED_SPREAD)]
    ]
    return Entrances(
        nodes[sources], np.array(spots), weights, floor.centres_of(np.zeros(2, int)), cell, detours, nodes
    )


def _numbered(room: Floats, cells: Ints) -> Ints:
    """(x, y), the node of each cell, or -1."""
    numbers = np.full(room.shape, -1)
    numbers[tuple(cells.T)] = np.arange(len(cells))
    return numbers


def _graph(room: Floats, cells: Ints, cell: float) -> csr_array:
    """Two nodes are joined where their clearances overlap, so that no wall lies between them."""
    numbers, own = np.pad(_numbered(room, cells), 2, constant_values=-1), room[tuple(cells.T)]
    others = numbers[tuple(np.moveaxis(cells[:, None] + STEPS + 2, -1, 0))]
    lengths = rot.norm(STEPS.astype(float)) * cell
    node, step = np.nonzero((others >= 0) & (own[:, None] + own[others] > lengths))
    other = others[node, step]
    tight = np.interp(np.minimum(own[node], own[other]), (ROOMY, AT_EASE), (TIGHT_COST, 0))
    ends = node.astype(np.int32), other.astype(np.int32)
    return coo_array((lengths[step] * (1 + tight), ends), shape=(len(cells),) * 2).tocsr()


def _open_distance(lines: Floats) -> Floats:
    """The graph's measure of lines (..., 2) over open ground. Less that, it favours no direction."""
    long, short = np.abs(lines).max(-1), np.abs(lines).min(-1)
    knights = np.minimum(short, long - short)
    return math.sqrt(5) * knights + np.maximum(long - 2 * short, math.sqrt(2) * (2 * short - long))


def _from_rim(floor: Floor) -> tuple[Floats, Floats]:
    """(x, y) twice: metres from the floor's outer rim, and from where the floor goes on beyond it."""
    whole = ndimage.binary_fill_holes(floor.clearance >= 0)
    onward = ndimage.binary_opening(floor.onward & ~whole, iterations=2)
    beyond = ndimage.distance_transform_edt(~onward) if onward.any() else np.full(whole.shape, np.inf)
    return ndimage.distance_transform_edt(whole) * floor.cell, beyond * floor.cell


def _node_at(point: Point, nodes: Floats, floor: Floor, name: str) -> int:
    gaps = rot.norm(floor.under(nodes) - point)
    if gaps.min() > ROUND_AN_ENTRANCE:
        raise MotionFusionError(
            f"{name}'s entrance at ({point[0]:.1f}, {point[1]:.1f}, {point[2]:.1f}) is "
            f"{gaps.min():.1f} m from the crowd's floor: move it onto level ground that joins the area."
        )
    return int(gaps.argmin())


def _found(nodes: Floats, ring: Bools, opens: Bools, given: list[int]) -> list[tuple[int, float, float]]:
    """The node, the weight and the spread of each entrance that is found on a ring of nodes."""
    apart = min(LEAST_APART, float(np.ptp(nodes[ring], axis=0).max()) / 2)
    spacing = max(apart, float(np.ptp(nodes[ring], axis=0).sum()) / MOST_FOUND)
    ways_out = _spread(nodes, ring & opens, given, len(given) + MOST_FOUND, spacing)
    found = _spread(
        nodes, ring, ways_out, len(ways_out) + MOST_FOUND, spacing if len(ways_out) > 1 else apart
    )
    return [(node, 1.0 if node in ways_out else RIM_WEIGHT, spacing) for node in found[len(given) :]]


def _spread(nodes: Floats, among: Bools, first: list[int], most: int, apart: float) -> list[int]:
    """Farthest-point sampling: some nodes, and more up to `most`, while any is so far from them all."""
    chosen, offered = list(first), np.flatnonzero(among)
    if not len(offered):
        return chosen
    chosen = chosen or [int(offered[rot.norm(nodes[offered] - nodes[offered].mean(0)).argmax()])]
    gaps = rot.norm(nodes[offered] - nodes[chosen, None]).min(0)
    while len(chosen) < most and gaps.max() > apart:
        chosen.append(int(offered[gaps.argmax()]))
        gaps = np.minimum(gaps, rot.norm(nodes[offered] - nodes[chosen[-1]]))
    return chosen
