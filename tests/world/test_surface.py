"""The surface's index must never change an answer, wherever and however large the triangles are."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from staging import box

from motion_fusion_addon.core.world.cells import touched
from motion_fusion_addon.core.world.surface import Surface

DOWN = np.array([0, 0, -1000.0])


def brute_force(triangles, starts, ends):
    """Solve start + t * way = a + u * (b - a) + v * (c - a) for every pair."""
    sides = np.broadcast_arrays(
        (starts - ends)[:, None], *(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1)
    )
    t, u, v = np.linalg.solve(np.stack(sides, -1), (starts[:, None] - triangles[:, 0])[..., None])[..., 0].T
    return np.where((t >= 0) & (t <= 1) & (u >= 0) & (v >= 0) & (u + v <= 1), t, np.inf).min(0)


@settings(max_examples=12, deadline=None)
@given(st.integers(0, 1000), st.sampled_from([0.3, 2.0, 300.0]), st.sampled_from([0.0, -7000.0]))
def test_queries_agree_with_brute_force(seed, size, offset):
    rng = np.random.default_rng(seed)
    triangles = rng.uniform(-9, 9, (150, 1, 3)) + rng.normal(0, size, (150, 3, 3)) + (offset, offset, 0)
    starts = rng.uniform(-9, 9, (200, 3)) + np.array([offset, offset, 0])
    ends, surface = starts + rng.normal(0, 2, (200, 3)), Surface(triangles)
    assert surface.hits(starts, ends) == pytest.approx(brute_force(triangles, starts, ends))
    below, above = (1000 * brute_force(triangles, starts, starts + way) for way in (DOWN, -DOWN))
    assert surface.floor_under(starts) == pytest.approx(starts[:, 2] - below, abs=1e-6)
    assert surface.ceiling_over(starts) == pytest.approx(starts[:, 2] + above, abs=1e-6)


def test_a_point_on_a_shared_edge_has_that_floor_and_not_as_its_ceiling():
    surface, diagonal = Surface(box(-8, 8, -1, 0, -8, 8)), np.linspace((-8, -8, 0), (8, 8, 0), 33)
    assert (surface.floor_under(diagonal) == 0).all()
    assert np.isinf(surface.ceiling_over(diagonal)).all()


def test_queries_keep_their_shape_and_find_nothing_for_unknown_points():
    surface, points = Surface(box(-1, 1, -1, 0)), np.full((2, 5, 3), np.nan)
    assert surface.floor_under(points).tolist() == [[-np.inf] * 5] * 2
    assert surface.hits(points, points).tolist() == [[np.inf] * 5] * 2
    assert surface.hits(points[:0], points[:0]).shape == (0, 5)


def test_a_diagonal_wall_touches_an_unbroken_line_of_cells_and_no_others():
    _, x, y = touched(np.array([[(0.2, 0.5), (9.2, 9.5), (9.2, 9.5)]]), 10)
    assert set(zip(x, y, strict=True)) == {(i, i) for i in range(10)} | {(i, i + 1) for i in range(9)}
