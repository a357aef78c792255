"""Stairs at a slant to the grid, between handrails: what can be passed is passed."""

import numpy as np
import pytest
from routing import faults, modes, open_floor, placed, world_of
from staging import box, floor, mannequin

from motion_fusion_addon.core.navigation.query.refusal import NoRoute
from motion_fusion_addon.core.navigation.query.router import Router

STEPS, RISE = 12, 0.19


def spiral(radius, turn):
    """A railed spiral stair round the origin that turns by `turn` radians a step, with its foot and head."""

    def sector(inner, outer, step, z0, z1):
        r, angle, z = np.moveaxis(box(inner, outer, z0, z1, step * turn, (step + 1.1) * turn), -1, 0)
        return np.stack([r * np.cos(angle), r * np.sin(angle), z + RISE * (min(step, STEPS) + 1)], axis=-1)

    parts = [open_floor(3.0), box(-0.08, 0.08, 0, 3.5, -0.08, 0.08)]
    parts += [sector(0.05, radius, step, -0.05, 0) for step in range(STEPS)]
    parts += [sector(radius - 0.03, radius + 0.02, step, 0.9, 0.95) for step in range(STEPS)]
    parts += [sector(0.05, 2.5, STEPS + step, -0.05, 0) for step in range(3)]
    last = (STEPS + 1.5) * turn
    return np.concatenate(parts), [
        (0.7, -1.2, 0),
        (1.7 * np.cos(last), 1.7 * np.sin(last), RISE * (STEPS + 1)),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_railed_spiral_is_passed_at_any_turn_by_any_height(seed):
    rng = np.random.default_rng(seed)
    stair, ends = spiral(rng.uniform(1.15, 1.3), rng.uniform(0.335, 0.385))
    pose = rng.uniform(0, 360), (*rng.uniform(4, 6, 2), 0)
    world = world_of(stair=placed(stair, *pose))
    for height in (1.5, 1.75, 2.0):
        route = Router(world, mannequin(height=height)).route(*placed(ends, *pose)[:: 1 if seed % 2 else -1])
        assert set(modes(route)) == {"stairs"}
        assert not faults(world, route, height)


@pytest.mark.parametrize("degrees", [8, 20, 33])
def test_the_corners_of_a_platform_are_floor_and_a_sill_is_not(degrees):
    parts = [open_floor(4.0), box(0, 2, 0, 0.2, -1, 1), box(-2, -1.8, 0, 0.2)]
    tile = world_of(set=placed(np.concatenate(parts), degrees, (5, 5, 0))).grid(0.1).nav_tile((0, 0)).tile
    x, y, z = placed(tile.centres - (5, 5, 0), -degrees).T
    assert not tile.barred[(z > 0.1) & (x > -1)].any()
    assert tile.barred[(z > 0.1) & (x < -1) & (np.abs(y) < 0.3)].all()


def test_the_room_beside_a_rail_is_measured_to_the_rail():
    world = world_of(floor=open_floor(4.0), rails=[box(-3, 3, 0.9, 0.95, y, y + 0.05) for y in (-0.36, 0.33)])
    route = Router(world, mannequin()).route((-2, 0, 0), (2, 0, 0))
    assert route.room.sum(1) == pytest.approx(0.64, abs=0.01)


def test_a_tall_body_keeps_to_the_deep_side_of_a_spirals_treads():
    stair, ends = spiral(1.25, turn := 0.34)
    route = Router(world_of(stair=np.add(stair, (5, 5, 0))), mannequin(height=1.95)).route(
        *np.add(ends, (5, 5, 0))
    )
    x, y, z = (route.points - (5, 5, 0)).T
    assert turn * np.hypot(x, y)[(z > 0.5) & (z < 1.8)].mean() > 0.25


@pytest.mark.parametrize(
    "parts", [[floor(x1=3), floor(3.8)], [floor(x1=3), floor(3, z=-0.8)]], ids=["jump", "drop"]
)
def test_nobody_leaps_through_a_thin_rail(parts):
    world = world_of(floors=parts, rail=box(2.975, 3.025, 0.85, 0.9))
    with pytest.raises(NoRoute, match="'rail'"):
        Router(world, mannequin()).route((0, 0, 0), (6, 0, parts[1][..., 2].max()))
