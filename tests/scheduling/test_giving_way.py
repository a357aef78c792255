"""How those whose ways cross keep clear of each other."""

from dataclasses import replace

import numpy as np
import pytest
from rooms import (
    arrival,
    hall,
    joined_world,
    nearest,
    partition,
    planned,
    random_room,
    skin_gap,
    speeds,
    walker,
)
from staging import box, floor, fused, goal_of

from motion_fusion_addon.core.animation import cast as cast_module
from motion_fusion_addon.core.fuse import FuseMemos, fuse
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.scheduling.avoidance import avoiding_planner
from motion_fusion_addon.core.scheduling.avoidance.body_collisions import find_body_collisions

APART = 0.5
"""m between the middles of two adults whose shoulders don't touch."""


@pytest.mark.parametrize("seed", range(22))
def test_in_a_random_room_all_arrive_and_no_bodies_touch(seed):
    shot, world = random_room(seed)
    take = drain(fuse(shot, world))
    assert not take.schedule.problems
    assert skin_gap(take) > 0.02
    for character in shot.characters:
        root = take.performances[character.name].motion.root
        assert root[0, :2] == pytest.approx(character.start[:2], abs=0.25)
        assert root[-1, :2] == pytest.approx(goal_of(character)[:2], abs=0.25)
        assert np.abs(np.diff(take.schedule.tracks[character.name].position, 2, axis=0)).max() * 30**2 < 7
    assert len(root) / 30 < 30 + 3 * len(shot.characters)


@pytest.mark.parametrize("way", [1, -1])
def test_head_on_one_gives_way_early_slightly_and_to_its_right(open_floor, way):
    ada, bo = (
        walker("Ada", (7 * way, 0), (-7 * way, 0), priority=1),
        walker("Bo", (-6 * way, 0), (6 * way, 0)),
    )
    plan = planned(open_floor, ada, bo)
    first, second = (plan.tracks[name].position for name in ("Ada", "Bo"))
    assert np.abs(first[:, 1]).max() < 0.01
    right = -way * second[:, 1]
    assert APART < right.max() < 1.0
    assert way * (first - second)[(right > 0.05).argmax(), 0] > 5
    assert np.ptp(plan.tracks["Bo"].facing) < np.radians(35)
    assert [(each.character, each.other, each.settled_by) for each in plan.avoidances] == [
        ("Bo", "Ada", "direction")
    ]


def test_where_there_is_no_room_aside_the_speed_changes():
    corners = [box(*x, 0, 2.6, *y) for x in ((-8, -0.4), (0.4, 8)) for y in ((-5, -0.4), (0.4, 5))]
    ada, bo = walker("Ada", (-4, 0), (4, 0), priority=1), walker("Bo", (0, -4), (0, 4))
    plan = planned(joined_world(hall(), corners), ada, bo)
    assert nearest(plan, "Ada", "Bo") > APART
    assert [each.settled_by for each in plan.avoidances] == ["speed"]


def test_one_who_has_arrived_is_walked_round(open_floor):
    plan = planned(open_floor, walker("Ada", (0, 1), (0, 0)), walker("Bo", (-6, 0), (6, 0)))
    assert nearest(plan, "Ada", "Bo") > APART
    assert not plan.problems


@pytest.mark.parametrize("priority", [-1, 1])
def test_a_goal_in_the_only_door_shuts_nobody_out(one_door, priority):
    plan = planned(one_door, walker("Ada", (-2, 1), (0, 0), priority=priority), walker("Bo", (-7, 0), (6, 0)))
    assert not plan.problems
    assert nearest(plan, "Ada", "Bo") > APART


def test_of_two_who_start_face_to_face_in_a_corridor_one_backs_out():
    corridor = joined_world(hall(), partition(0, depth=5))
    plan = planned(corridor, walker("Ada", (-1, 0), (6, 0)), walker("Bo", (1, 0), (-6, 0)))
    assert not plan.problems
    assert nearest(plan, "Ada", "Bo") > APART


def test_one_who_is_to_stay_where_it_is_does_so(open_floor):
    plan = planned(open_floor, walker("Ada", (0, 0), (0, 0)), walker("Bo", (-6, 0), (6, 0), priority=3))
    assert not speeds(plan.tracks["Ada"]).any()
    assert nearest(plan, "Ada", "Bo") > APART


def test_a_drawn_curve_is_left_to_pass_one_who_stands_on_it(open_floor):
    curve = np.linspace((-6, 0, 0), (6, 0, 0), 60)
    plan = planned(open_floor, walker("Ada", (0, 0), (0, 0)), walker("Bo", (-6, 0), (6, 0), curve=curve))
    assert nearest(plan, "Ada", "Bo") > APART


def test_those_who_share_a_goal_stand_round_it_and_are_told(open_floor):
    cast = [walker(name, (-5, y), (4, 0), priority=-y) for y, name in enumerate(("Ada", "Bo", "Cy", "Di"))]
    take = fused(open_floor, *cast)
    misses = [np.hypot(*(track.position[-1, :2] - (4, 0))) for track in take.schedule.tracks.values()]
    assert misses[0] < 0.01 < max(misses) < 1.0
    assert skin_gap(take) > 0.02
    assert [problem.character for problem in take.problems] == ["Bo", "Cy", "Di"]
    assert "Bo's goal is taken by Ada" in take.problems[0].message


def test_two_who_start_on_one_spot_are_told(open_floor):
    plan = planned(open_floor, walker("Ada", (0, 0), (5, 0)), walker("Bo", (0.1, 0), (-5, 0)))
    assert ["start too close" in problem.message for problem in plan.problems] == [True]
    assert max(map(arrival, plan.tracks.values())) < 9


def test_two_alike_side_by_side_are_not_in_step(open_floor):
    cast = [walker(name, (-7, y), (7, y), speed=1.3) for y, name in enumerate(("Ada", "Bo", "Cy"))]
    feet = [one.contacts[45:300, 0] for one in fused(open_floor, *cast).performances.values()]
    assert np.corrcoef(feet)[np.triu_indices(3, 1)].max() < 0.9


def test_the_triangle_test_tells_a_cut_from_a_near_miss(open_floor):
    ada = fused(open_floor, walker("Ada", (-3, 0), (3, 0)))
    bo = fused(open_floor, walker("Ada", (3, 0), (-3, 0))).performances["Ada"].motion
    for aside, cuts in ((0.0, True), (0.3, True), (0.7, False), (3.0, False)):
        motions = {
            "Ada": ada.performances["Ada"].motion,
            "Bo": replace(bo, root=bo.root + np.array([0, aside, 0])),
        }
        assert bool(find_body_collisions(ada.schedule, motions)) == cuts


def test_a_moved_goal_replans_only_those_it_affects_and_as_if_from_scratch(one_door):
    cast = [walker("Ada", (-4, 0), (4, 0)), walker("Bo", (4, 1), (-4, 1)), walker("Cy", (6, -4), (6, 4))]
    memory = FuseMemos()
    before = fused(one_door, *cast, memory=memory).performances
    cast[2] = replace(cast[2], tasks=(cast[2].tasks[0].moved_to((7.0, 2.0, 0.0)),))
    after, fresh = fused(one_door, *cast, memory=memory).performances, fused(one_door, *cast).performances
    for name in before:
        assert np.array_equal(after[name].motion.rotations, fresh[name].motion.rotations)
        assert np.array_equal(after[name].motion.root[:200], before[name].motion.root[:200]) == (name != "Cy")


@pytest.mark.parametrize(("seed", "start", "half_width"), [(21, 3.4, 0.68), (26, 2.6, 0.64)])
def test_two_who_brush_in_a_corridor_draw_in_and_need_no_other_plan(seed, start, half_width, monkeypatch):
    monkeypatch.setattr("motion_fusion_addon.core.fuse.ATTEMPTS", 1)
    walls = [box(-4, 5, 0, 2.5, y, y + 0.2) for y in (half_width, -half_width - 0.2)]
    two = walker("Ada", (-2, 0), (3, 0)), walker("Bo", (start, 0), (-3, 0))
    assert not fused([floor(-4, 5, half_width=3), *walls], *two, seed=seed).problems
    monkeypatch.setattr("motion_fusion_addon.core.fuse.SOLVES", 1)
    (problem,) = fused([floor(-4, 5, half_width=3), *walls], *two, seed=seed).problems
    assert "touch" in problem.message


@pytest.mark.parametrize("further", [0.15, 0.6, 1.0])
def test_a_goal_moved_far_ahead_leaves_an_early_meeting_as_it_was(further):
    world, bo = joined_world(hall(20, 8)), walker("Bo", (-8, 0.1), (-18, 0))
    before, after = (
        planned(world, walker("Ada", (-18, 0.8), (x, 5), via=[(0, -1, 0), (9, 3, 0)], priority=1), bo)
        for x in (16, 16 + further)
    )
    assert [each.character for each in before.avoidances] == ["Bo"]
    gaps = [before.tracks[name].position[:400] - after.tracks[name].position[:400] for name in ("Ada", "Bo")]
    assert np.abs(gaps[0]).max() < 0.002
    assert not gaps[1].any()


def test_longer_waits_are_not_searched_for_one_who_is_cornered_at_the_start(monkeypatch):
    walls = [box(-1, 9, 0, 2.5, y, y + 0.2) for y in (0.4, -0.6)]
    world = joined_world([floor(-1, 16, half_width=4), *walls])
    cast = walker("Ada", (0, 0), (14, 0)), walker("Bo", (2, 0), (-0.4, 0), priority=1)
    late = walker("Cy", (12, -3), (12, 3), delay=40, priority=2)
    ticks, search = [], avoiding_planner.search
    monkeypatch.setattr(avoiding_planner, "search", lambda *a: ticks.append(len(a[2])) or search(*a))
    plan, longest = planned(world, *cast, late), max(ticks)
    monkeypatch.setattr(avoiding_planner, "_SAME_TIME", 0)
    for name, track in planned(world, *cast, late).tracks.items():
        assert np.array_equal(track.position, plan.tracks[name].position)
    assert max(ticks) > longest


def test_no_small_change_of_the_shots_length_has_everyone_solved_again(monkeypatch):
    world, memory, solves = joined_world(hall(22, 16)), FuseMemos(), []
    others = [walker(f"Extra {y}", (0, y), (1, y), id=y + 50) for y in range(-12, 12, 2)]
    solve = cast_module.solve_character
    monkeypatch.setattr(cast_module, "solve_character", lambda *a: solves[-1].append(a[0].name) or solve(*a))
    for x in np.arange(15, 21, 0.75):
        solves.append([])
        fused(world, walker("Ada", (-20, 15), (x, 15)), *others, memory=memory)
    assert max(map(len, solves[1:])) <= 5
    assert len({name for each in solves[1:] for name in each}) > 8


def test_a_large_cast_keeps_less_for_the_next_fuse_and_moves_alike(open_floor, monkeypatch):
    two = walker("Ada", (-5, 0), (5, 0)), walker("Bo", (5, 1), (-5, 1))
    memories = FuseMemos(), FuseMemos()
    small = fused(open_floor, *two, memory=memories[0]).performances
    monkeypatch.setattr(cast_module, "LARGE_CAST", 1)
    for name, large in fused(open_floor, *two, memory=memories[1]).performances.items():
        assert np.abs(large.motion.rotations - small[name].motion.rotations).max() < 1e-5
    assert memories[1].poses.count() < memories[0].poses.count()
