"""A wavefront planner: half-covered cells, a 4-connected distance map, and 8-connected steepest descent.

It works on one floor at a time, in a window round the way that the default planner found.
"""

import numpy as np
from scipy.ndimage import binary_dilation, distance_transform_edt, label
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ..build.grid import OFFSET
from .graph import SparseGraph
from .nav_query import NavQuery
from .refusal import named, place
from .snapping import WAIST

MARGIN = 40
"""Cells round the default planner's way."""
MOST_CELLS = 2_000_000
"""The largest window that it searches."""
STRAIGHT = ((1, 0), (0, 1), (-1, 0), (0, -1))
DIAGONAL = ((1, 1), (-1, 1), (-1, -1), (1, -1))


def grid_graph(free: Bools, steps: tuple[tuple[int, int], ...]) -> SparseGraph:
    """The free cells of a grid, numbered in C order, joined by steps that cut no corner."""
    padded, numbers = np.pad(free, 1), np.arange(free.size).reshape(free.shape)
    sources, targets, costs = [], [], []
    for dx, dy in steps:
        open_ = free.copy()
        for x, y in ((dx, dy), (dx, 0), (0, dy)):
            open_ &= padded[1 + x : 1 + x + free.shape[0], 1 + y : 1 + y + free.shape[1]]
        sources.append(numbers[open_])
        targets.append(numbers[open_] + dx * free.shape[1] + dy)
        costs.append(np.full(open_.sum(), np.hypot(dx, dy)))
    return SparseGraph(free.size, np.concatenate(sources), np.concatenate(targets), np.concatenate(costs))


def descend(free: Bools, start: int, goal: int) -> Ints | None:
    """The cells from `start` down the distance map to `goal`; None if it is out of reach."""
    distances = dijkstra(grid_graph(free, STRAIGHT).matrix, indices=goal)
    if not np.isfinite(distances[start]):
        return None
    around, path = grid_graph(free, STRAIGHT + DIAGONAL).matrix, [start]
    while path[-1] != goal:
        nearby = around.indices[around.indptr[path[-1]] : around.indptr[path[-1] + 1]]
        path.append(nearby[distances[nearby].argmin()])
    return np.array(path)


def wavefront(query: NavQuery, guide: Floats) -> Floats | str:
    """Its path between the ends of `guide`, or why it can't be used."""
    cell, agent = query.cell, query.agent
    first = np.floor(guide[:, :2].min(0) / cell - OFFSET).astype(np.int64) - MARGIN
    shape = tuple(np.floor(guide[:, :2].max(0) / cell - OFFSET).astype(np.int64) + MARGIN + 1 - first)
    if shape[0] * shape[1] > MOST_CELLS:
        return f"takes at most {MOST_CELLS:,} cells"
    plan = (np.indices(shape).reshape(2, -1).T + first + OFFSET + 0.5) * cell
    centres = np.column_stack([plan, guide[KDTree(guide[:, :2]).query(plan)[1], 2]])
    floor = query.probe(centres, agent.can.stoop).floor
    centres[:, 2] = np.where(np.isnan(floor), centres[:, 2], floor)
    start, goal = (int(np.hypot(*(plan - end[:2]).T).argmin()) for end in guide[[0, -1]])

    standable = _level(floor.reshape(shape), agent.can.kerb)
    rooms = label(standable)[0]
    free = _less_than_half_covered(query, centres, standable & (rooms == rooms.flat[start]))
    roomy = distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1] * cell >= agent.min_radius + cell / 2
    for end in (start, goal):
        roomy |= free & (np.hypot(*(plan - plan[end]).T) < 2 * cell).reshape(shape)
    cells = descend(roomy, start, goal)
    if cells is None or abs(centres[goal, 2] - guide[-1, 2]) > agent.can.kerb:
        return "finds no way on one floor"
    path = np.vstack([guide[0], centres[cells[1:-1]], guide[-1]])
    return _missed(query, path) or path


def _level(floor: Floats, kerb: float) -> Bools:
    """Cells with a floor, but for those on the ledge edge of more than a kerb."""
    rim = np.zeros(floor.shape, bool)
    padded = np.pad(floor, 1, mode="edge")
    for dx, dy in STRAIGHT:
        rim |= floor - padded[1 + dx : 1 + dx + floor.shape[0], 1 + dy : 1 + dy + floor.shape[1]] > kerb
    return ~np.isnan(floor) & ~rim


def _less_than_half_covered(query: NavQuery, centres: Floats, open_: Bools) -> Bools:
    """Add the cells next to open ones of which most is open floor: sixteen spots each, seen from beside."""
    x, y = np.nonzero(binary_dilation(open_) & ~open_)
    spots = (np.indices((4, 4, 1)).reshape(3, -1).T - (1.5, 1.5, 0)) * query.cell / 4
    seen, padded = np.zeros((len(x), len(spots)), bool), np.pad(open_, 1)
    centres, surface = centres.reshape(*open_.shape, 3), query.world.surface
    for dx, dy in STRAIGHT:
        beside = np.flatnonzero(padded[x + dx + 1, y + dy + 1])
        eyes = centres[x[beside] + dx, y[beside] + dy][:, None] + query.cell * rot.Z
        targets = eyes + spots - np.array([dx, dy, 0]) * query.cell
        floored = surface.floor_under(targets) > targets[..., 2] - 2 * query.cell
        roofed = surface.ceiling_over(targets) < targets[..., 2] + query.agent.can.upright
        seen[beside] |= np.isinf(surface.hits(eyes, targets)) & floored & ~roofed
    free = open_.copy()
    free[x, y] = seen.mean(1) > 0.5
    return free


def _missed(query: NavQuery, path: Floats) -> str | None:
    """What the path runs into that the half-cell rule did not see."""
    blocked = np.flatnonzero(query.probe(path).clearance < query.agent.min_radius / 2)
    if not len(blocked):
        return None
    lifts = np.array([0.1, WAIST])[:, None, None] * query.agent.height * rot.Z
    shares, struck = query.world.surface.first_hits(path[:-1] + lifts, path[1:] + lifts)
    crossed = np.flatnonzero(np.isfinite(shares).any(0))
    index = crossed[0] if len(crossed) else min(blocked[0], len(path) - 2)
    name = query.world.name_of(struck[:, index].max())
    return f"misses {named(name)} at {place(path[index])}, which covers less than half of a cell there"
