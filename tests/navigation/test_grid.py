"""What the layered grid makes of small sets."""

import numpy as np
import pytest
from routing import open_floor, placed
from staging import box, floor

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.navigation.build.links import LINK_MODES
from motion_fusion_addon.core.navigation.build.world import World


def block_of(*parts, degrees=0.0):
    """The parts about the middle of the first tile."""
    return World(placed(np.concatenate(parts), degrees, (5, 5, 0))).grid(0.1).nav_tile((0, 0))


def column(tile, x, y):
    return np.flatnonzero(np.abs(tile.centres[:, :2] - (5 + x, 5 + y)).max(1) <= 0.05)


def test_a_cell_holds_every_floor_above_it_with_its_ceiling():
    tile = block_of(box(-2, 2, -0.2, 0), box(-1, 1, 2.5, 2.7), box(-1, 1, 5, 5.1)).tile
    floors = column(tile, 0, 0)
    assert tile.z[floors] == pytest.approx([0, 2.7, 5.1])
    assert tile.ceiling[floors] == pytest.approx([2.5, 5, np.inf])


def test_each_storey_of_a_tower_leads_on_to_itself():
    tile = block_of(*(box(-1, 1, 3 * storey - 0.2, 3 * storey) for storey in range(-5, 35))).tile
    floors = column(tile, 0, 0)
    assert len(floors) == 40
    assert (tile.z[tile.neighbours[:, floors]] == tile.z[floors]).all()


def test_a_tile_with_more_faces_than_the_limit_is_refused():
    with pytest.raises(MotionFusionError, match=r"too dense round \(5, 5\): more than 500 faces"):
        block_of(*(box(-7, 7, z, z + 0.01, -7, 7) for z in np.arange(251) / 10))


def test_the_side_of_a_ramp_is_only_as_high_as_the_ramp():
    ramp = box(-2, 2, 0, 1)
    ramp[..., 2] *= (ramp[..., 0] + 2) / 4
    tile = block_of(box(-3, 3, -0.2, 0, -3, 3), ramp).tile
    assert tile.z[column(tile, -1, 0.9)] == pytest.approx([0.25], abs=0.03)


@pytest.mark.parametrize("degrees", [0, 17, 45])
def test_clearance_from_a_wall_of_no_thickness_is_true_to_a_centimetre(degrees):
    block = block_of(box(-4, 4, -0.2, 0, -4, 4), box(0, 0, 0, 3, -4, 4), degrees=degrees)
    field = block.clearance_field(~block.tile.barred, 0.3)
    x, y, z = placed(block.tile.centres - (5, 5, 0), -degrees).T
    near = (np.abs(x) > 0.15) & (np.abs(x) < 0.8) & (np.abs(y) < 3) & (z == 0)
    assert field.clearance[:-1][near] == pytest.approx(np.abs(x[near]), abs=0.015)


def test_bodies_that_stand_on_the_same_floors_share_one_footing():
    block = block_of(open_floor(4), box(0, 2, 0, 0.3))
    standable = ~block.tile.barred
    assert block.clearance_field(standable, 0.33) is block.clearance_field(standable.copy(), 0.44)
    assert block.clearance_field(standable, 0.33) is not block.clearance_field(standable, 0.25)


@pytest.mark.parametrize("degrees", [0, 31])
@pytest.mark.parametrize(
    ("mode", "parts", "near", "far"),
    [
        (Mode.STEP_OVER, [floor(-3, 3), box(0, 0.13, 0, 0.3)], (0, 0.3), (0.13, 0.3)),
        (Mode.STEP_OVER, [floor(-3, 3), box(0, 0, 0, 0.3)], (0, 0.3), (0, 0.3)),
        (Mode.JUMP, [floor(-3, 0), floor(0.83, 3, 0.1)], (0, 0), (0.83, 0.1)),
        (Mode.JUMP, [box(-3, 0, 0, 0), box(0.83, 3, 0, 0)], (0, 0), (0.83, 0)),
        (Mode.CLIMB, [floor(-3, 0), floor(0, 3, 0.9)], (0, 0), (0, 0.9)),
        (Mode.DROP, [floor(-3, 3, -0.9), box(-3, 0, -0.05, 0)], (0, 0), (0, -0.9)),
    ],
)
def test_crossings_lie_on_the_real_edges(mode, parts, near, far, degrees):
    found = block_of(*parts, degrees=degrees).links
    found = found[(found.kinds == LINK_MODES.index(mode)) & (placed(found.way, -degrees)[:, 0] > 0.999)]
    assert len(found) >= 6
    for edges, wanted in ((found.near, near), (found.far, far)):
        assert np.abs(placed(edges - (5, 5, 0), -degrees)[:, [0, 2]] - wanted).max() < 0.011


def test_nothing_is_crossed_through_a_pane():
    found = block_of(floor(-3, 0), floor(0.8, 3), box(0.4, 0.4, -3, 3)).links
    assert LINK_MODES.index(Mode.JUMP) not in found.kinds
