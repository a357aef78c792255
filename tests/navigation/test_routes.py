"""The shape of routes on level ground."""

import numpy as np
import pytest
from routing import clearance, faults, modes, open_floor, placed, tightest_bend, world_of
from staging import box, mannequin

from motion_fusion_addon.core.model.shot import Prop
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.navigation.query.refusal import NoRoute
from motion_fusion_addon.core.navigation.query.router import Router
from motion_fusion_addon.core.progress import drain

START, GOAL = (-4, -3, 0), (4, 3, 0)


def wall_with_door(width, thickness=0.2):
    return [box(0, thickness, 0, 3, width / 2, 8), box(0, thickness, 0, 3, -8, -width / 2)]


def route_in(world, start=START, goal=GOAL, planner="shortest", via=(), avoid=(), **settings):
    return Router(world, mannequin(**settings), planner).route(start, goal, via, avoid)


def miss(route, point):
    return np.linalg.norm(route.points - point, axis=1).min()


def test_open_ground_is_crossed_in_a_straight_line():
    route = route_in(World(open_floor()))
    assert route.along[-1] == pytest.approx(10)
    assert route.points[[0, -1]] == pytest.approx(np.array([START, GOAL]))
    assert np.diff(route.along).max() <= 0.05 + 1e-9
    assert [(span.start, span.end) for span in route.spans] == [(0, route.along[-1])]


@pytest.mark.parametrize(("degrees", "offset"), [(0, (0, 0, 0)), (38, (5000, -5000, 120))])
@pytest.mark.parametrize("width", [0.48, 0.7, 0.92])
def test_a_door_is_taken_square_and_in_the_middle(width, degrees, offset):
    world = World(placed(np.concatenate([open_floor(), *wall_with_door(width)]), degrees, offset))
    route = route_in(world, *placed([START, GOAL], degrees, offset))
    x, y, _ = placed(route.points - offset, -degrees).T
    inside = np.abs(x - 0.1) <= 0.1
    assert np.abs(y[inside]).max() < 0.04
    assert abs(np.polyfit(x[inside], y[inside], 1)[0]) < np.tan(np.radians(15))
    assert route.room[inside] == pytest.approx(width / 2 - 0.035, abs=0.07)
    assert tightest_bend(route) > 0.4
    assert not faults(world, route, 1.75)


@pytest.mark.parametrize("degrees", range(0, 90, 13))
def test_a_tight_gap_is_passed_in_its_middle_to_a_centimetre(degrees):
    world = World(placed(np.concatenate([open_floor(5), *wall_with_door(0.52)]), degrees))
    x, y, _ = placed(route_in(world, *placed([(-2, -0.5, 0), (2, -0.5, 0)], degrees)).points, -degrees).T
    assert np.abs(y[np.abs(x - 0.1) <= 0.1]).max() < 0.012


def test_the_end_of_a_thin_wall_is_rounded_with_room_for_the_arms():
    world = world_of(floor=open_floor(), screen=box(-8, 2, 0, 3, 0, 0))
    route = route_in(world, (-2, -1.5, 0), (-2, 1.5, 0))
    assert clearance(world, route, 1.75).min() > 0.5
    assert tightest_bend(route) > 0.6


@pytest.mark.parametrize("degrees", range(0, 90, 11))
def test_a_hairpin_is_one_bend_without_a_loop(degrees):
    parts = [open_floor(5), box(-5, 2, 0, 3, -0.02, 0.02), box(3.3, 3.4, 0, 3, -5, 5)]
    world = World(placed(np.concatenate(parts), degrees))
    assert tightest_bend(route_in(world, *placed([(-2, -0.4, 0), (-2, 0.4, 0)], degrees))) > 0.4


def test_a_runner_takes_wider_bends():
    world, via = World(open_floor()), [(4, -3, 0)]
    assert tightest_bend(route_in(world, via=via, speed=4.0)) > 1.3 * tightest_bend(route_in(world, via=via))


def test_waypoints_are_passed_in_order_without_a_kink():
    via = [(0, -4, 0), (3, -1, 0), (0, 2, 0)]
    route = route_in(World(open_floor()), via=via)
    assert max(miss(route, point) for point in via) < 0.06
    assert np.diff([np.linalg.norm(route.points - point, axis=1).argmin() for point in via]).min() > 0
    assert tightest_bend(route) > 0.25  # at the last, which turns by 120°
    assert tightest_bend(route_in(World(open_floor()), goal=via[2], via=via[:2])) > 0.45
    wide = drain(Router(World(open_floor()), mannequin()).routing(START, GOAL, via, wide=True))
    assert tightest_bend(wide) > 0.5


@pytest.mark.parametrize(("degrees", "radius"), [(60, 1.2), (95, 0.5), (120, 0.33), (145, 0.22)])
def test_a_sharper_turn_is_tighter_and_swings_out_no_further(degrees, radius):
    world, turn = World(box(-30, 30, -1, 0, -30, 30)), np.radians(degrees)
    route = route_in(world, (-8, 0, 0), (8 * np.cos(turn), 8 * np.sin(turn), 0), via=[(0, 0, 0)])
    assert tightest_bend(route) == pytest.approx(radius, rel=0.15)
    assert -route.points[:, 1].min() == pytest.approx(0.29, abs=0.03)


@pytest.mark.parametrize("degrees", [60, 100, 125, 140, 150])
def test_the_bend_at_a_waypoint_does_not_depend_on_a_goal_beyond_the_next(degrees):
    world, turn = World(box(-30, 30, -1, 0, -30, 30)), np.radians(degrees)
    via = [(0, 0, 0), (12 * np.cos(turn), 12 * np.sin(turn), 0)]
    goals = [np.add(via[1], (far * np.cos(turn), far * np.sin(turn), 0)) for far in (5, 5.4, 6.1)]
    first, *others = (route_in(world, (-8, 0, 0), goal, via=via).points[:240] for goal in goals)
    assert np.abs(np.array(others) - first).max() < 0.005
    assert np.linalg.norm(first, axis=1).min() < 0.03


def test_a_route_can_go_out_and_come_back():
    route = route_in(World(open_floor()), goal=START, via=[GOAL])
    assert route.along[-1] == pytest.approx(20)


def test_a_character_can_stay_where_it_is():
    route = route_in(World(open_floor()), goal=START)
    assert route.along[-1] == 0
    assert len(route.spans) == 1


def test_discs_are_kept_clear_of():
    discs = [((0, 0, 0), 0.8), ((2, 2.2, 0), 0.6)]
    route = route_in(World(open_floor()), avoid=discs)
    assert all(miss(route, centre) > radius - 0.02 for centre, radius in discs)
    assert route.along[-1] < 11


def test_a_carrier_goes_round_a_gap_that_it_would_squeeze_through_empty_handed():
    world = world_of(floor=open_floor(), walls=[box(0, 0.2, 0, 3, 0.28, 3), box(0, 0.2, 0, 3, -3, -0.28)])
    crate = Prop("crate", "box", (0.4, 0.6, 0.3), 2.0)
    assert route_in(world, (-3, 0, 0), (3, 0, 0)).along[-1] < 6.1
    assert route_in(world, (-3, 0, 0), (3, 0, 0), carry=crate).along[-1] > 9


def test_a_kerb_beside_the_way_is_not_cut_across():
    route = route_in(
        world_of(floor=open_floor(), lawn=box(-0.3, 3, 0, 0.15, -3, 0.4)), (-1, -2, 0), (1.5, 1, 0)
    )
    assert route.points[:, 2].max() == pytest.approx(0)


def test_what_was_routed_before_does_not_change_a_route():
    parts = np.concatenate([open_floor(25), *wall_with_door(1.0), box(-3, -2, 0, 1, -3, -1)])
    used = World(parts)
    route_in(used, (20, 20, 0), (-20, -15, 0), height=1.3)
    assert np.array_equal(route_in(used).points, route_in(World(parts)).points)


def test_only_the_tiles_on_the_way_are_built_on_a_huge_plane():
    world = world_of(plane=box(-1000, 1000, 0, 0, -1000, 1000), screen=box(505, 505.2, 0, 3, 503, 507))
    route = route_in(world, (501, 505, 0), (509, 505, 0))
    assert not faults(world, route, 1.75)
    assert len(world.grid(0.1).nav_tiles) <= 9


@pytest.mark.parametrize("scale", [0.1, 5.0])
def test_cells_follow_the_size_of_the_body(scale):
    world = World(scale * np.concatenate([open_floor(), *wall_with_door(0.7), box(0, 0.2, 0, 0.3)]))
    route = route_in(world, scale * np.array(START), scale * np.array(GOAL), height=1.75 * scale)
    assert modes(route) == ["step_over"]
    assert route.along[-1] / scale == pytest.approx(10.6, abs=0.3)
    assert not route.problems


def test_a_curve_is_followed_on_the_floor_beneath_it():
    turns = np.linspace(0, 1.9 * np.pi, 200)
    curve = np.column_stack([3 * np.cos(turns), 2 * np.sin(turns), np.full(200, 0.4)])
    route = Router(World(open_floor()), mannequin()).follow(curve)
    assert max(miss(route, point * (1, 1, 0)) for point in curve) < 0.06
    assert not route.problems


def test_a_curve_takes_a_sill_and_is_left_only_for_a_pillar():
    world = world_of(floor=open_floor(), sill=box(-3, -2.9, 0, 0.3, -8, 8), pillar=box(2, 3, 0, 3, -0.5, 0.5))
    route = Router(world, mannequin()).follow(np.repeat([(-6, 0, 0), (6, 0, 0)], 2, axis=0))
    assert modes(route) == ["step_over"]
    assert np.abs(route.points[route.points[:, 0] < 0, 1]).max() < 0.05
    assert [problem.message[:20] for problem in route.problems] == ["Ada leaves its curve"]
    assert clearance(world, route, 1.75).min() > 0.28


def test_the_way_to_a_curve_and_from_it_is_found_freely():
    world = world_of(floor=open_floor(), wall=wall_with_door(1.0))
    curve = [(-5, 3, 0), (-3, 5, 0)]
    route = Router(world, mannequin()).follow(np.array([START, *curve, GOAL]))
    assert max(miss(route, point) for point in curve) < 0.1
    assert not faults(world, route, 1.75)


def test_the_wavefront_finds_a_door_in_a_thick_wall():
    world = world_of(floor=open_floor(), wall=wall_with_door(1.0))
    assert not faults(world, route_in(world, planner="wavefront"), 1.75)


def test_a_thin_wall_that_the_wavefront_misses_is_reported_and_still_not_walked_through():
    world = world_of(floor=open_floor(), Pane=box(0, 0.03, 0, 3, -2, 2))
    route = route_in(world, (-3, 0, 0), (3, 0, 0), "wavefront")
    (problem,) = route.problems
    assert "wavefront planner misses 'Pane'" in problem.message
    assert clearance(world, route, 1.75).min() > 0.3


def test_walkable_cells_leave_out_walls_their_margins_and_what_is_out_of_reach():
    router = Router(world_of(floor=open_floor(), wall=wall_with_door(1.0)), mannequin(start=START))
    router.route(START, GOAL)
    x, y, _ = router.walkable().centres.T
    assert np.abs(y[np.abs(x - 0.1) < 0.1]).max() == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("seed", range(6))
def test_any_place_that_it_can_stand_on_by_a_table_can_be_reached_and_left(seed):
    rng = np.random.default_rng(seed)
    pose = rng.uniform(0, 90), (*rng.uniform(4, 6, 2), 0)
    legs = [box(x, x + 0.04, 0, 0.35, y, y + 0.04) for x in (-0.33, 0.29) for y in (-0.24, 0.2)]
    table = np.concatenate([box(-0.34, 0.34, 0.35, 0.39, -0.25, 0.25), *legs])
    world = world_of(floor=placed(open_floor(3.0), *pose), table=placed(table, *pose))
    load = Prop("Box", "box", (0.3, 0.44, 0.3), 2.0) if seed % 2 else None
    router, away = Router(world, mannequin(height=1.61, carry=load)), placed([2.2, 0, 0], *pose)
    for point in placed(rng.uniform((-0.65, -0.55, 0), (0.65, 0.55, 0), (60, 3)), *pose):
        try:
            stand = router.snap(point)
        except NoRoute:
            continue
        if stand[2] < 0.1:
            assert miss(router.route(away, point), stand) < 0.01 > miss(router.route(point, away), stand)
