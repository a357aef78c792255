"""Points that are a little off are snapped; the rest are refused with who, where and why."""

import numpy as np
import pytest
from routing import open_floor, world_of
from staging import box, mannequin

from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.navigation.query import search
from motion_fusion_addon.core.navigation.query.refusal import NoRoute
from motion_fusion_addon.core.navigation.query.router import Router

GOAL = (-6, -6, 0)


@pytest.fixture(scope="module")
def router():
    world = world_of(
        Floor=box(-8, 8, -0.2, 0, -8, 8),
        Wall=box(0, 0.2, 0, 3, -2, 2),
        Pier=box(3, 5, 0, 3, 3, 5),
        Rampart=box(-8, 8, 0, 3, 6.5, 7.5),
        Table=box(-5, -3, 0.9, 0.95, 3, 5),
    )
    return Router(world, mannequin())


@pytest.mark.parametrize("height", [-0.3, 0.02, 0.45])
def test_a_point_a_little_off_the_floor_is_put_on_it(router, height):
    assert router.snap((-3, 0, height)) == pytest.approx((-3, 0, 0))


def test_a_point_against_a_wall_is_moved_clear_on_its_own_side(router):
    assert router.snap((-0.08, 0, 0)) == pytest.approx((-0.28, 0, 0), abs=0.05)


@pytest.mark.parametrize(
    ("start", "why"),
    [
        ((0.1, 0, 0), "is inside 'Wall'"),
        ((4, 4, 0), "is inside 'Pier'"),
        ((0, 7, 0), "is inside 'Rampart'"),
        ((-4, 4, 0), "is in or under 'Table', with 0.90 m of headroom"),
        ((-3, 0, 2), "is in mid-air, 2.00 m above the floor"),
        ((-3, 0, -2), "is 1.80 m under the floor"),
        ((30, 0, 0), "is in mid-air, with no floor under it"),
        ((np.nan, 0, 0), "is not a place"),
        ((1e30, 0, 0), "is not a place"),
    ],
)
def test_a_start_that_is_no_place_to_stand_is_refused(router, start, why):
    with pytest.raises(NoRoute, match=f"^Ada's start .*{why}"):
        router.route(start, GOAL)


def test_the_first_of_two_shut_doors_is_named_rather_than_a_wall():
    walls = [box(x, x + 0.2, 0, 3, *ends) for x in (0, 3) for ends in ((-8, 4), (5, 8))]
    world = world_of(
        Floor=open_floor(), Walls=walls, Leaf=box(0.1, 0.14, 0, 3, 4, 5), Inner=box(3.1, 3.14, 0, 3, 4, 5)
    )
    with pytest.raises(
        NoRoute, match=r"Ada can't reach its goal at \(6.0, 0.0, 0.0\).*'Leaf' is in the way"
    ) as refusal:
        Router(world, mannequin()).route((-3, 0, 0), (6, 0, 0))
    assert (refusal.value.character, refusal.value.blocker) == ("Ada", "Leaf")
    assert refusal.value.at == pytest.approx((-0.4, 4.5, 0), abs=0.5)


def test_the_door_of_a_small_room_is_named_rather_than_the_room():
    sides = [box(-2, -1.9, 0, 3, -2, 2), *(box(-2, 2, 0, 3, y, y + 0.1) for y in (-2, 1.9))]
    front = [box(1.9, 2, 0, 3, -2, 0.5), box(1.9, 2, 0, 3, 1.4, 2)]
    hut = [*sides, *front, box(-2, 2, 3, 3.1, -2, 2)]
    world = world_of(Floor=open_floor(), Hut=hut, Door=box(1.93, 1.97, 0, 3, 0.5, 1.4))
    with pytest.raises(NoRoute, match="'Door' is in the way"):
        Router(world, mannequin()).route((0, 0, 0), (6, 0, 0))
    with pytest.raises(NoRoute, match="in mid-air"):
        Router(world, mannequin()).snap((0, 0, 1.5))


def test_a_floor_marked_as_none_is_gone_round_and_not_stood_on():
    triangles = np.concatenate([open_floor(), box(-1, 1, 0, 0.01, -1, 1)])
    router = Router(World(triangles, no_floor=np.arange(24) >= 12), mannequin())
    assert np.abs(router.route((-4, 0, 0), (4, 0, 0)).points[:, :2]).max(1).min() > 1.25
    with pytest.raises(NoRoute, match="marked as no floor"):
        router.snap((0, 0, 0))


def test_a_goal_walled_in_on_a_huge_plane_is_refused_without_searching_the_plane():
    pen = [box(x, x, 0, 3, 2, 8) for x in (2, 8)] + [box(2, 8, 0, 3, y, y) for y in (2, 8)]
    world = world_of(Plane=box(-1000, 1000, 0, 0, -1000, 1000), Pen=pen)
    with pytest.raises(NoRoute, match="'Pen' is in the way"):
        Router(world, mannequin()).route((-5, 5, 0), (5, 5, 0))
    assert len(world.grid(0.1).nav_tiles) < 20


def test_a_search_stops_at_the_limit_on_its_area(monkeypatch):
    monkeypatch.setattr(search, "MOST_TILES", 12)
    world = world_of(Plane=box(-1000, 1000, 0, 0, -1000, 1000), Wall=box(5, 5.2, 0, 3, -1000, 1000))
    with pytest.raises(NoRoute, match="the search reached its limit"):
        Router(world, mannequin()).route((2, 5, 0), (8, 5, 0))
    assert len(world.grid(0.1).nav_tiles) <= 12


def test_a_goal_past_the_limit_on_distance_is_refused_at_once():
    world = World(box(-1000, 1000, 0, 0, -1000, 1000))
    with pytest.raises(NoRoute, match="1,800 m from its start; the limit is 1,500 m"):
        Router(world, mannequin()).route((-900, 5, 0), (900, 5, 0))
    assert len(world.grid(0.1).nav_tiles) == 2
