"""The quick array idioms, each beside a plain way to the same answer."""

import numpy as np
import pytest

from motion_fusion_addon.core.geometry import boxes
from motion_fusion_addon.core.geometry.grid_arrays import distinct, least_of_each, spread, stable_order
from motion_fusion_addon.core.geometry.scan_conversion import touched
from motion_fusion_addon.core.math.arrays import GrowingTable

KEYS = pytest.mark.parametrize(("count", "step"), [(0, 1), (50, 1), (50, 10**12), (3000, 1), (3000, 10**12)])


@pytest.mark.parametrize("counts", [[], [0], [0, 0, 3, 0, 1, 2, 0, 0]])
def test_ranges_are_laid_end_to_end(counts):
    starts = 10 * np.arange(len(counts))
    wanted = [(each, 10 * each + nth) for each, count in enumerate(counts) for nth in range(count)]
    assert list(zip(*spread(starts, np.array(counts, int)), strict=True)) == wanted


@KEYS
def test_keys_are_sorted_and_numbered_however_many_and_far_apart(count, step):
    keys = step * np.random.default_rng(0).integers(0, 300, count)
    assert np.array_equal(stable_order(keys - 7), np.argsort(keys, kind="stable"))
    assert all(map(np.array_equal, distinct(keys), np.unique(keys, return_inverse=True)))


@KEYS
def test_of_equal_least_values_the_first_is_taken(count, step):
    rng = np.random.default_rng(0)
    keys, values = step * rng.integers(0, 30, count), rng.choice([-1.0, 0.0, 2.0, np.inf], count)
    wanted = [min(np.flatnonzero(keys == key), key=values.__getitem__) for key in np.unique(keys)]
    assert least_of_each(keys, values).tolist() == wanted


def test_packed_boxes_meet_when_their_corners_say_so():
    steps = np.random.default_rng(0).choice([0, 1, 255, 256, boxes.LAST - 1, boxes.LAST], (2, 2, 3, 5000))
    steps[:, :, 2] = np.minimum(steps[:, :, 2], boxes.LAST - 1)
    (low, high), (other_low, other_high) = np.sort(steps, axis=1)
    sought = boxes.sought(low, high)
    wanted = ((low <= other_high) & (other_low <= high)).all(0)
    assert np.array_equal(boxes.meet(sought, boxes.stored(other_low, other_high)), wanted)
    assert not boxes.meet(sought, np.full(5000, boxes.NO_BOX)).any()


def test_a_table_keeps_its_entries_as_it_grows():
    table, pairs = GrowingTable(0, pair=(np.int32, 2), batch=int), np.arange(20).reshape(10, 2)
    for batch, some in enumerate(np.split(pairs, [0, 1, 2, 9])):
        table.extend(len(some), pair=some, batch=batch)
    assert np.array_equal(table["pair"][: len(table)], pairs)
    assert table["batch"][: len(table)].tolist() == [1, 2, *[3] * 7, 4]


def overlap(triangle, x, y):
    """Whether no axis of either separates a (3, 2) triangle from a cell."""
    cell = np.array([(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)])
    axes = np.vstack([np.eye(2), (np.roll(triangle, 1, axis=0) - triangle)[:, ::-1] * (1, -1)])
    one, other = triangle @ axes.T, cell @ axes.T
    return ((one.min(0) <= other.max(0)) & (other.min(0) <= one.max(0))).all()


@pytest.mark.parametrize("size", [0.3, 2.0, 50.0])
def test_a_triangle_touches_the_cells_that_it_overlaps(size):
    rng = np.random.default_rng(0)
    triangles = rng.uniform(-1, 6, (60, 1, 2)) + rng.normal(0, size, (60, 3, 2))
    triangles[:10, 1, 0] = triangles[:10, 0, 0]  # an edge along y
    triangles[10:20, :, 0] = triangles[10:20, :1, 0]  # a wall along y
    triangles[20:30, :, 1] = triangles[20:30, :1, 1]  # a wall along x
    wanted = [(each, x, y) for each, x, y in np.ndindex(60, 5, 5) if overlap(triangles[each], x, y)]
    assert list(zip(*touched(triangles.T, 5), strict=True)) == wanted


def test_a_diagonal_wall_touches_an_unbroken_line_of_cells_and_no_others():
    _, x, y = touched(np.array([[(0.2, 0.5), (9.2, 9.5), (9.2, 9.5)]]).T, 10)
    assert set(zip(x, y, strict=True)) == {(i, i) for i in range(10)} | {(i, i + 1) for i in range(9)}
