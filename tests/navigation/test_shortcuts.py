"""The steps from triangles to crossings skip work that can't matter. Each is held to a plain way."""

import numpy as np
import pytest
from routing import placed
from staging import box

from motion_fusion_addon.core.navigation.build import ledge_edges, links
from motion_fusion_addon.core.navigation.build.floor_scan import SAMPLES, FloorScan
from motion_fusion_addon.core.navigation.build.heightfield import SIDE, WAYS, build_heightfield
from motion_fusion_addon.core.navigation.build.raster import UPRIGHT, rasterise
from motion_fusion_addon.core.navigation.build.solid_spans import LEAST_ROOM, SKIN, find_solids
from motion_fusion_addon.core.navigation.build.world import World


def litter(seed, height):
    """(3, 3, n) triangles in the corner of a tile, in cells. Some are upright, and some have no area."""
    rng = np.random.default_rng(seed)
    triangles = rng.uniform(0, (12, 12, height), (150, 1, 3)) + rng.normal(0, 1, (150, 3, 3))
    triangles[::5, 1, :2] = triangles[::5, 0, :2]
    triangles[::7, 2] = triangles[::7, 0]
    return triangles.T.copy()


def rubble():
    """Tilted crates of all heights, some on top of each other, on a floor in the first tile."""
    rng = np.random.default_rng(0)
    parts = [box(1, 9, -0.2, 0, 1, 9)]
    for _ in range(60):
        length, width, height = rng.uniform(0.05, (0.8, 0.8, 1.0))
        crate = box(0, length, 0, height, 0, width)
        crate[..., 2] += rng.uniform(-0.3, 0.3) * crate[..., 1]
        parts.append(placed(crate, rng.uniform(0, 360), (*rng.uniform(2, 8, 2), 0)))
    return World(np.concatenate(parts))


@pytest.mark.parametrize("height", [30, 100, 1e6])
def test_solids_are_the_runs_of_each_cells_pieces_from_the_bottom_up(height):
    pieces, no_floor = rasterise(litter(0, height), SIDE), np.arange(150) % 3 == 0
    runs = []
    for piece in np.lexsort((pieces.low, pieces.cells)):
        same_cell = runs and pieces.cells[runs[-1][0]] == pieces.cells[piece]
        if not same_cell or pieces.low[piece] > pieces.high[runs[-1]].max() + LEAST_ROOM:
            runs.append([])
        runs[-1].append(piece)
    solids = find_solids(pieces, no_floor)
    assert len(solids.cells) == len(runs)
    for solid, run in enumerate(runs):
        assert (solids.of_fragment[run] == solid).all()
        assert (solids.bottom[solid], solids.top[solid]) == (pieces.low[run].min(), pieces.high[run].max())
        skin = pieces.triangles[run][pieces.high[run] > solids.top[solid] - SKIN]
        assert solids.gradient[solid] == pieces.gradients[skin].min()
        assert solids.forbidden[solid] == no_floor[skin].any()


def test_each_upright_piece_has_its_own_triangles_line_though_others_are_dropped():
    corners = litter(1, 30)
    pieces = rasterise(corners, SIDE)
    assert (pieces.triangles % 7 != 0).all()
    assert np.array_equal(pieces.upright, np.flatnonzero(pieces.gradients[pieces.triangles] > UPRIGHT))
    triangles = pieces.triangles[pieces.upright]
    start, _, end = corners[:2, :, triangles].swapaxes(0, 1)
    x, y = (pieces.lines + np.divmod(pieces.cells[pieces.upright], SIDE) - start).swapaxes(0, 1)
    off_the_wall = x * (end - start)[1] - y * (end - start)[0]
    assert np.abs(off_the_wall[:, triangles % 5 == 0]).max() < 1e-5


def test_a_floor_leads_to_the_nearest_of_all_those_beside_it_that_it_opens_on():
    pieces = rasterise(litter(2, 60), SIDE)
    tile = build_heightfield(pieces, find_solids(pieces, np.zeros(150, bool)), np.zeros(2), 1.0)
    places = np.column_stack(np.divmod(tile.cells, SIDE))
    for floor, way in np.ndindex(len(tile), 4):
        beside = places[floor] + WAYS[way]
        opening = np.minimum(tile.ceiling, tile.ceiling[floor]) - np.maximum(tile.z, tile.z[floor])
        others = np.flatnonzero((places == beside).all(1) & (opening > LEAST_ROOM))
        wanted = min(others, key=lambda other: abs(tile.z[other] - tile.z[floor]), default=-1)
        assert tile.neighbours[way, floor] == (wanted if beside.min() >= 0 else floor)


def test_each_place_keeps_the_highest_of_all_its_brinks(monkeypatch):
    kept = rubble().grid(0.1).nav_tile((0, 0)).ledges
    least_of_each, calls = ledge_edges.least_of_each, []

    def every_edge_at_first(keys, values):
        calls.append(len(keys))
        return np.arange(len(keys)) if len(calls) == 1 else least_of_each(keys, values)

    monkeypatch.setattr(ledge_edges, "least_of_each", every_edge_at_first)
    plain = rubble().grid(0.1).nav_tile((0, 0)).ledges
    assert 500 < len(kept.points) < calls[1]
    assert all(map(np.array_equal, vars(kept).values(), vars(plain).values()))


@pytest.mark.parametrize("to_floor", [False, True])
def test_a_scan_finds_the_first_change_of_all_its_samples(to_floor):
    rng, surface = np.random.default_rng(0), rubble().surface
    starts, angles = rng.uniform((2, 2, 0.5), (8, 8, 1.2), (200, 3)), rng.uniform(0, 7, 200)
    way, level = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(200)]), rng.uniform(-0.1, 0.3, 200)
    scan = FloorScan(surface, starts, way, 4.0, level, to_floor)
    lines, stretches, _ = scan.roughly()
    distances, behind = scan.exactly(lines, stretches)

    along = 4.0 * np.arange(1, SAMPLES**2 + 1).reshape(SAMPLES, SAMPLES) / SAMPLES**2
    floors = surface.floor_under(starts[:, None, None] + along[..., None] * way[:, None, None])
    changed = (floors >= level[:, None, None]) == to_floor
    assert np.array_equal(lines, np.flatnonzero(changed[..., -1].any(1)))
    assert np.array_equal(stretches, changed[lines, :, -1].argmax(1))
    assert distances == pytest.approx(along[stretches, changed[lines, stretches].argmax(1)] - along[0, 0] / 2)
    assert np.array_equal(behind, floors[lines, stretches, -1])


def test_crossings_that_are_given_up_early_would_have_failed_anyway(monkeypatch):
    quick = rubble().grid(0.1).nav_tile((0, 0)).links
    for check in ("_is_floor", "_is_clear"):
        monkeypatch.setattr(links, check, lambda surface, points, *_: np.ones(len(points), bool))
    plain = rubble().grid(0.1).nav_tile((0, 0)).links
    assert len(set(quick.kinds)) == len(links.LINK_MODES)
    assert all(map(np.array_equal, vars(quick).values(), vars(plain).values()))
