"""How each character gets past what is in its way, by its size and its machine."""

from dataclasses import replace

import numpy as np
import pytest
from routing import corridor, faults, modes, open_floor, placed, world_of
from staging import box, flight, floor, mannequin, obstacle

from motion_fusion_addon.core.model.abilities import abilities_of
from motion_fusion_addon.core.model.machine.conditions import Region
from motion_fusion_addon.core.model.machine.default import default_machine
from motion_fusion_addon.core.model.machine.states import Machine, State, Transition
from motion_fusion_addon.core.model.modes import LEAPS, Mode
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.navigation.query.refusal import NoRoute
from motion_fusion_addon.core.navigation.query.router import Router

SIZES = {"stoop": 1.42, "step_over": 0.3, "stairs": 0.17, "jump": 0.9, "climb": 0.8, "drop": 0.8}


def without(mode):
    machine = default_machine()
    states = tuple(state for state in machine.states if state.id != mode)
    return replace(
        mannequin(), machine=Machine(states, tuple(t for t in machine.transitions if t.target != mode))
    )


def past(kind, size, character, **shape):
    boxes, height = obstacle(kind, size, **shape)
    return Router(World(np.concatenate(boxes)), character).route((0, 0, 0), (6, 0, height))


@pytest.mark.parametrize("seed", range(12))
def test_random_corridors_are_taken_in_the_right_modes_at_their_real_edges(seed):
    made = corridor(seed)
    route = Router(made.world, mannequin(height=made.height)).route(made.start, made.goal)
    assert modes(route) == made.modes
    assert not faults(made.world, route, made.height)
    way = (made.goal - made.start) * (1, 1, 0) / np.hypot(*(made.goal - made.start)[:2])
    crossed = [span.manner.obstacle for span in route.spans if span.manner.obstacle]
    for found, edges in zip(crossed, made.edges, strict=True):
        errors = np.array([found.near, found.far]) - edges
        assert np.abs([errors @ way, errors[:, 2]]).max() < 0.01


@pytest.mark.parametrize("seed", range(6))
def test_an_obstacle_beyond_a_body_is_refused(seed):
    made = corridor(seed, beyond=True)
    with pytest.raises(NoRoute, match=r"the way ends at .* \d\.\d\d m"):
        Router(made.world, mannequin(height=made.height)).route(made.start, made.goal)


def test_the_tall_stoop_where_the_short_walk_upright():
    assert modes(past("stoop", 1.42, mannequin(height=1.2))) == []
    route = past("stoop", 1.42, mannequin(height=1.78))
    assert [span.manner.reason for span in route.spans] == ["", "1.42 m of headroom, 1.78 m tall", ""]
    assert route.headroom.min() == pytest.approx(1.42)


def test_a_hanging_sheet_is_stooped_under():
    assert modes(past("stoop", 1.42, mannequin(), depth=0)) == ["stoop"]


@pytest.mark.parametrize("kind", sorted(LEAPS | {Mode.STEP_OVER}))
def test_a_crossing_approached_at_a_slant_is_straight_and_square_from_stand_to_stand(kind):
    boxes, height = obstacle(kind, SIZES[kind])
    world, character = World(np.concatenate(boxes) * (1, 5, 1)), mannequin()
    route = Router(world, character).route((0, -2, 0), (6, 2, height))
    _, span, _ = route.spans
    crossing = route.points[(route.along >= span.start) & (route.along <= span.end)]
    stand_off, edges = abilities_of(character.body).stand_off, span.manner.obstacle
    assert span.manner.mode is kind
    assert crossing[:, 1] == pytest.approx(edges.near[1])
    assert crossing[[0, -1], 0] == pytest.approx([edges.near[0] - stand_off, edges.far[0] + stand_off])
    assert np.abs(np.diff(route.points[:, :2], 2, axis=0)).max() < 0.01


def test_wide_stairs_are_taken_nearly_square():
    world = World(np.concatenate([floor(x1=3), *flight(3, 0, 6, 0.17, 0.28)]) * (1, 5, 1))
    x, y, _ = Router(world, mannequin()).route((0, -2.5, 0), (7, 2.5, 1.02)).points.T
    assert np.abs(np.gradient(y, x)[(x > 3) & (x < 4.4)]).max() < np.tan(np.radians(10))


@pytest.mark.parametrize("degrees", [0, 41, 200])
@pytest.mark.parametrize(
    ("parts", "wanted"),
    [
        ([floor(), box(3, 3.8, 0, 0.7)], ["climb", "drop"]),
        ([floor(), box(3, 3.1, 0, 0.3), box(3.7, 3.8, 0, 0.25)], ["step_over", "step_over"]),
        ([floor(x1=2), floor(2.6, 3.4), floor(4)], ["jump", "jump"]),
    ],
)
def test_obstacles_close_together_are_taken_in_one_line(parts, wanted, degrees):
    world = World(placed(np.concatenate(parts), degrees))
    route = Router(world, mannequin()).route(*placed([(0, 0, 0), (6, 0, 0)], degrees))
    assert modes(route) == wanted
    assert np.abs(placed(route.points, -degrees)[:, 1]).max() < 0.02
    assert not route.problems


@pytest.mark.parametrize("width", [0.05, 0.11, 0.13, 0.15, 0.18])
def test_a_slot_in_the_floor_needs_no_jump(width):
    assert modes(past("jump", width, without("jump"))) in ([], ["step_over"])


@pytest.mark.parametrize("height", [1.15, 1.45, 1.55, 2.05, 2.3])
def test_steep_stairs_at_a_slant_to_the_grid_are_open_to_every_size(height):
    scale = height / 1.75
    world = World(scale * placed(np.concatenate([floor(x1=3), *flight(3, 0, 8, 0.2, 0.24)]), 20))
    route = Router(world, mannequin(height=height)).route(*scale * placed([(0, 0, 0), (6, 0, 1.6)], 20))
    assert modes(route) == ["stairs"]


def test_a_ledge_with_no_room_to_stand_on_is_not_climbed():
    world = world_of(ledges=[floor(x1=3), floor(3, 3.54, 0.5), floor(3.54, z=1.0)])
    with pytest.raises(NoRoute, match="too little room to climb"):
        Router(world, mannequin()).route((0, 0, 0), (6, 0, 1.0))


@pytest.mark.parametrize("degrees", [0, 25, 45])
def test_a_sill_shorter_than_a_foot_is_stepped_over_and_not_on(degrees):
    world = World(placed(np.concatenate([floor(), box(3, 3.22, 0, 0.3)]), degrees, (2, 2, 0)))
    ends = placed([(1, 0, 0), (5, 0, 0)], degrees, (2, 2, 0))
    assert modes(Router(world, mannequin()).route(*ends)) == ["step_over"]


@pytest.mark.parametrize("degrees", [0, 225])
def test_a_gap_is_jumped_under_a_high_beam_beside_its_edge(degrees):
    world = World(placed(np.concatenate([floor(x1=3), floor(3.6), box(3.12, 3.4, 2.6, 3)]), degrees))
    assert modes(Router(world, mannequin()).route(*placed([(0, 0, 0), (6, 0, 0)], degrees))) == ["jump"]


def test_a_kerb_is_taken_in_stride():
    assert modes(past("climb", 0.12, without("stairs"))) == []


def test_nobody_climbs_a_table_that_they_can_walk_round():
    world = world_of(floor=open_floor(), table=box(-0.6, 0.6, 0, 0.75, -3, 3))
    route = Router(world, mannequin()).route((-1.2, 0, 0), (1.2, 0, 0))
    assert modes(route) == []
    assert not faults(world, route, 1.75)


def test_a_cheap_climb_beats_the_detour():
    world = world_of(floor=open_floor(), table=box(-0.6, 0.6, 0, 0.75, -3, 3))
    machine = default_machine()
    keen = replace(machine, states=tuple(replace(state, cost=1.0) for state in machine.states))
    route = Router(world, replace(mannequin(), machine=keen)).route((-1.2, 0, 0), (1.2, 0, 0))
    assert modes(route) == ["climb", "drop"]


@pytest.mark.parametrize("kind", SIZES)
def test_a_missing_state_is_named(kind):
    with pytest.raises(NoRoute, match=f"Ada can't reach its goal .* needs a {kind} state") as refusal:
        past(kind, SIZES[kind], without(kind))
    assert refusal.value.at[0] == pytest.approx(2.8, abs=0.4)


def test_without_a_stoop_state_it_goes_round():
    world = world_of(floor=open_floor(), awning=box(0, 0.3, 1.4, 1.5, -3, 3))
    assert modes(Router(world, mannequin()).route((-3, 0, 0), (3, 0, 0))) == ["stoop"]
    detour = Router(world, without("stoop")).route((-3, 0, 0), (3, 0, 0))
    assert modes(detour) == []
    assert not faults(world, detour, 1.75)


@pytest.mark.parametrize(("cost", "states"), [(1.0, ["walk", "wade", "walk"]), (9.0, ["walk"])])
def test_a_region_has_its_own_state_and_is_avoided_if_that_is_dear(cost, states):
    pond = Region("Pond", (0, 0, 0), ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    machine = Machine(
        (State("walk", Mode.WALK), State("wade", Mode.WALK, cost=cost)), (Transition("walk", "wade", pond),)
    )
    route = Router(World(open_floor()), replace(mannequin(), machine=machine)).route((-4, 0, 0), (4, 0, 0))
    assert [span.manner.state for span in route.spans] == states


@pytest.mark.parametrize(("degrees", "walkable"), [(40, True), (52, False)])
def test_slopes_are_walked_up_to_the_limit(degrees, walkable):
    top, ramp = 3 * np.tan(np.radians(degrees)), box(1, 4, -1, 0)
    ramp[..., 2] += (ramp[..., 0] - 1) * top / 3
    world = world_of(ground=[floor(x1=1), ramp, floor(4, z=top)])
    if walkable:
        assert not faults(world, Router(world, mannequin()).route((0, 0, 0), (6, 0, top)), 1.75)
    else:
        with pytest.raises(NoRoute, match="too steep"):
            Router(world, mannequin()).route((0, 0, 0), (6, 0, top))
