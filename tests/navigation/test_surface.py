"""The surface's index must never change an answer, wherever and however large the triangles are."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from staging import box

from motion_fusion_addon.core.geometry import triangle_bins
from motion_fusion_addon.core.geometry.surface import Surface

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


def strewn(rng, count, size):
    """Triangles over four squares of triangle_bins."""
    return rng.uniform(-3, 3, (count, 1, 3)) + rng.normal(0, size, (count, 3, 3))


def test_small_and_large_triangles_in_full_bins_are_found_in_any_batch_and_order(monkeypatch):
    monkeypatch.setattr(triangle_bins, "ROWS_AT_ONCE", 20)
    rng = np.random.default_rng(0)
    triangles = np.concatenate([strewn(rng, 3000, 0.15), strewn(rng, 20, 4.0)])
    starts = rng.uniform(-3, 3, (100, 3))
    ends, surface = starts + rng.normal(0, 1, (100, 3)), Surface(triangles)
    shares, depths = (brute_force(triangles, starts, each) for each in (ends, starts + DOWN))
    assert [surface.hits(*line) for line in zip(starts, ends, strict=True)] == pytest.approx(shares)
    assert surface.hits(starts, ends) == pytest.approx(shares)
    assert surface.floor_under(starts) == pytest.approx(starts[:, 2] - 1000 * depths, abs=1e-6)


def test_a_floor_below_the_lowest_that_counts_is_none():
    rng = np.random.default_rng(1)
    surface, points = Surface(strewn(rng, 500, 0.5)), rng.uniform(-3, 3, (40, 25, 3))
    floors, lowest = surface.floor_under(points), points[..., 2] - rng.uniform(-0.2, 2, (40, 25))
    assert (surface.floor_under(points, lowest) == np.where(floors >= lowest, floors, -np.inf)).all()
    assert (surface.floor_under(points, floors) == floors).all()


def test_a_floor_is_found_up_to_its_very_edge_on_the_border_of_two_squares():
    surface, along = Surface(box(0, 8, -1, 0, 0, 8)), np.linspace(0, 8, 17)
    for edge in (0.0, 8.0):
        assert (surface.floor_under(np.column_stack([np.full(17, edge), along, np.ones(17)])) == 0).all()


def test_a_stray_corner_far_away_changes_no_answer_nearby():
    stray = [[(3, 3, 0), (3, 4, 0), (3, 3, 1e30)], [(3, 3, 0), (3, 4, 0), (1e12, 3, 0)]]
    surface = Surface(np.concatenate([box(-1, 1, -1, 0), box(-1, 1, 2, 3), stray]))
    point = np.array([0.5, 0.5, 1])
    assert (surface.floor_under(point), surface.ceiling_over(point)) == (0, 2)


def test_a_set_of_no_triangles_has_nothing_anywhere():
    surface, point = Surface(np.empty((0, 3, 3))), np.zeros(3)
    assert (surface.floor_under(point), surface.hits(point, point + 1)) == (-np.inf, np.inf)
