"""A lone low thing is walked round; what has to be trodden is still trodden."""

import numpy as np
import pytest
from routing import faults, modes, open_floor, placed, world_of
from staging import box, floor, mannequin

from motion_fusion_addon.core.navigation.query.router import Router

POUFFE = box(-0.4, 0.4, 0, 0.3, -0.4, 0.4)


def route_in(parts, *stops, height=1.75):
    world = world_of(set=placed(np.concatenate(parts), 20, (5, 5, 0)))
    start, *via, goal = placed(stops, 20, (5, 5, 0))
    return Router(world, mannequin(height=height)).route(start, goal, via)


@pytest.mark.parametrize("seed", range(10))
def test_a_carton_with_the_goal_just_behind_it_is_walked_round(seed):
    rng = np.random.default_rng(seed)
    (x, y), top = rng.uniform(0.14, 0.35, 2), 0.2 + 0.2 * seed / 9
    pose = rng.uniform(0, 360), (*rng.uniform(4, 6, 2), 0)
    world = world_of(floor=placed(open_floor(3.0), *pose), carton=placed(box(-x, x, 0, top, -y, y), *pose))
    for height in (rng.uniform(1.1, 1.45), 1.6, rng.uniform(1.75, 2.05)):
        ends = placed([(-2, rng.uniform(-0.5, 0.5), 0), (x + rng.uniform(0.27, 0.45), 0, 0)], *pose)
        route = Router(world, mannequin(height=height)).route(*ends)
        beside = np.abs(placed(route.points - pose[1], -pose[0])[:, :2]) - (x, y)
        assert modes(route) == []
        assert np.hypot(*beside.clip(min=0).T).min() > 0.12 * height
        assert not faults(world, route, height)


@pytest.mark.parametrize("z", [0, 0.3])
def test_a_goal_on_a_low_thing_is_reached_round_the_next_one(z):
    route = route_in([open_floor(4.0), POUFFE, POUFFE - (2, 0, 0)], (-3, 0, 0), (0, 0, z))
    assert route.points[-1] == pytest.approx((5, 5, 0.3), abs=0.05)
    assert route.points[route.along < route.along[-1] - 0.7, 2].max() < 0.01


def test_a_low_thing_is_crossed_where_there_is_no_way_round():
    walls = [box(-3, 3, 0, 2.5, y, y + 0.1) for y in (-0.75, 0.65)]
    route = route_in([floor(-3, 3, half_width=0.7), POUFFE, *walls], (-2, 0, 0), (2, 0, 0))
    assert route.points[:, 2].max() == pytest.approx(0.3)


@pytest.mark.parametrize(
    "parts",
    [
        [box(-1, 1, 0, 0.15, -1, 1)],
        [box(-0.4, 0.4, 0, 0.12, -0.5, 0.5), *(box(-0.4, 0.4, 0, 1.0, y, y + 1.5) for y in (-2, 0.5))],
    ],
    ids=["platform", "threshold"],
)
def test_what_is_built_to_be_walked_on_is_taken_though_there_is_a_way_round(parts):
    assert route_in([open_floor(4.0), *parts], (-1.5, 0, 0), (1.5, 0, 0)).points[:, 2].max() > 0.1


@pytest.mark.parametrize(("treads", "rise"), [(1, 0.25), (3, 0.17)])
def test_open_sided_steps_up_to_a_terrace_are_taken(treads, rise):
    top = (treads + 1) * rise
    steps = [box(-0.3 * each, 0, 0, top - each * rise, -0.6, 0.6) for each in range(1, treads + 1)]
    route = route_in([open_floor(4.0), *steps, box(0, 3, 0, top, -2, 2)], (-2, 0, 0), (2, 0, top))
    assert modes(route) == ["stairs"]
    assert np.abs(np.diff(route.points[:, 2])).max() == pytest.approx(rise)


def test_a_curve_that_is_drawn_over_a_low_thing_is_followed_over_it():
    router = Router(world_of(floor=open_floor(4.0), pouffe=POUFFE), mannequin())
    route = router.follow(np.linspace((-3, 0, 0), (3, 0, 0), 8))
    assert route.points[:, 2].max() == pytest.approx(0.3)
    assert not route.problems
