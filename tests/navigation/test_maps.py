"""The search and the shortening on the Moving AI benchmarks, whose optimal lengths are published."""

import numpy as np
import pytest
from routing import faults, world_of
from staging import box, mannequin

from motion_fusion_addon.core.geometry.grid_arrays import spread
from motion_fusion_addon.core.math.polylines import distances_along
from motion_fusion_addon.core.navigation.query.path.shortening import shorten
from motion_fusion_addon.core.navigation.query.router import Router
from motion_fusion_addon.core.navigation.query.wavefront import DIAGONAL, STRAIGHT, descend, grid_graph

MAPS = ("64room_000", "maze512-32-9", "warehouse-10-20-10-2-1")


def read_map(data, name, count):
    """The free cells by x and y, and problems from all over the list: start, goal and optimal length."""
    rows = (data / "maps" / f"{name}.map").read_text().splitlines()[4:]
    free = np.array([list(row) for row in rows]).T == "."
    table = np.loadtxt(next((data / "maps").glob(f"{name}*.scen")), skiprows=1, usecols=range(4, 9))
    table = table[np.linspace(0, len(table) - 1, count).astype(int)]
    return free, [(row[:2].astype(int), row[2:4].astype(int), row[4]) for row in table]


def in_sight(free, starts, ends):
    """Whether the lines between cells' centres stay on free cells, looked at four times a cell."""
    counts = 4 * np.abs(ends - starts).max(1)
    lines, nth = spread(np.zeros_like(counts), counts)
    spots = starts[lines] + (ends - starts)[lines] * ((nth + 0.5) / counts[lines])[:, None]
    return np.bincount(lines, ~free[tuple(np.round(spots).astype(int).T)]) == 0


@pytest.mark.parametrize("name", MAPS)
def test_the_search_finds_the_optimal_length_and_shortening_never_adds_to_it(data, name):
    free, problems = read_map(data, name, 200)
    network = grid_graph(free, STRAIGHT + DIAGONAL)
    for start, goal, optimal in problems:
        _, path = network.search(*(np.ravel_multi_index(end, free.shape) for end in (start, goal)))
        cells = np.column_stack(np.unravel_index(path, free.shape))
        assert distances_along(cells)[-1] == pytest.approx(optimal, abs=1e-3)
        kept = cells[shorten(cells, lambda a, b, cells=cells: in_sight(free, cells[a], cells[b]))]
        assert in_sight(free, kept[:-1], kept[1:]).all()
        assert distances_along(kept)[-1] <= optimal + 1e-3


def test_the_wavefront_descends_to_every_goal_by_a_way_no_longer_than_its_distance_map(data):
    free, problems = read_map(data, MAPS[2], 20)
    for start, goal, optimal in problems:
        path = descend(free, *(np.ravel_multi_index(end, free.shape) for end in (start, goal)))
        cells = np.column_stack(np.unravel_index(path, free.shape))
        assert cells[[0, -1]].tolist() == [start.tolist(), goal.tolist()]
        assert optimal - 1e-3 <= distances_along(cells)[-1] <= 2**0.5 * optimal + 1e-3


def test_routes_through_the_warehouse_built_as_a_set_are_about_as_short_as_the_optimum(data):
    free, problems = read_map(data, MAPS[2], 60)
    shelves = [box(x - 0.5, x + 0.5, 0, 3, y - 0.5, y + 0.5) for x, y in np.argwhere(~free)]
    world = world_of(floor=box(0, len(free), -1, 0, 0, free.shape[1]), shelves=shelves)
    router = Router(world, mannequin())
    for start, goal, optimal in [problem for problem in problems if 10 < problem[2] < 50][:6]:
        route = router.route((*start, 0), (*goal, 0))
        assert route.along[-1] < 1.03 * optimal
        assert not faults(world, route, 1.75)
