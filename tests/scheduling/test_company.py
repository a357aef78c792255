"""Groups and followers in the plan: abreast, in file, giving way, and behind a leader."""

from dataclasses import replace

import numpy as np
import pytest
from furniture import leaf, seat, wall, world_of
from rooms import (
    WALL,
    behind,
    group,
    hall,
    joined_world,
    nearest,
    partition,
    person,
    planned,
    random_company,
    speeds,
)
from staging import box, floor

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.company import first_nearest, progress_on
from motion_fusion_addon.core.model.things import Door, Thing
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.scheduling.schedule import schedule
from motion_fusion_addon.core.tasks.follow import Follow
from motion_fusion_addon.core.tasks.go import Go
from motion_fusion_addon.core.tasks.handshake import Handshake
from motion_fusion_addon.core.tasks.join import Join
from motion_fusion_addon.core.tasks.sit import Sit
from motion_fusion_addon.core.tasks.wait import Wait

OPEN = joined_world(hall(14, 8))
PAIR, THREE = [(-8, 0), (-8, 0.8)], [(-8, 0), (-8, 0.8), (-8, -0.9)]


def seen_from(plan, leader, other):
    """(frames, 2), how far the other is ahead of the leader, and to its left."""
    mine, theirs = plan.tracks[leader], plan.tracks[other]
    return rot.rotate(rot.about(rot.Z, -mine.facing), theirs.position - mine.position)[:, :2]


def abreast(plan, other="Bo", leader="Ada", within=1.1):
    ahead, left = np.abs(seen_from(plan, leader, other).T)
    return (ahead < 0.35) & (left > 0.45) & (left < within)


def at(plan, x, name="Ada"):
    """The frame on which it is nearest to an x."""
    return int(np.abs(plan.tracks[name].position[:, 0] - x).argmin())


def test_a_group_keeps_abreast_at_a_pace_that_suits_the_slowest():
    alone = planned(OPEN, person("Bo", PAIR[1], Go(to=(8, 0.8, 0)), height=1.15))
    plan = planned(OPEN, *group(PAIR, (8, 0), heights=(1.85, 1.15)))
    assert not plan.problems
    assert abreast(plan).all()
    assert speeds(plan.tracks["Ada"]).max() == pytest.approx(
        speeds(alone.tracks["Bo"]).max() - 0.04, abs=0.02
    )
    assert np.ptp(speeds(plan.tracks["Bo"])[at(plan, -4) : at(plan, 4)]) < 0.1
    assert plan.tracks["Ada"].position[-1] == pytest.approx((8, 0, 0), abs=0.01)


@pytest.mark.parametrize("to", [(-1.2, 6.9), (-5.4, 4.5), (-5.4, -4.5)])
def test_a_group_takes_a_sharp_turn_widely_enough_to_stay_abreast(to):
    assert abreast(planned(OPEN, *group(PAIR, to, via=((0, 0, 0),)))).mean() > 0.99


def test_a_speed_and_an_arrival_time_are_the_groups():
    running, timed = (planned(OPEN, *group(PAIR, (12, 0), **key)) for key in ({"speed": 3}, {"arrive": 13}))
    assert np.median(speeds(running.tracks["Bo"])[at(running, -2) : at(running, 6)]) == pytest.approx(
        3, abs=0.2
    )
    assert timed.tracks["Ada"].timeline[-1].end == pytest.approx(13 * 30, abs=2)
    assert min(abreast(running).mean(), abreast(timed).mean()) > 0.9


def test_those_who_are_far_off_come_first_and_those_under_way_go_on():
    plan = planned(OPEN, *group([(-8, 0), (0, 6), (1, 5)], (8, -3)))
    sets_off = plan.tracks["Ada"].timeline[-1].start
    assert not plan.problems
    assert max(rot.norm(seen_from(plan, "Ada", name)[sets_off]) for name in ("Bo", "Cy")) < 2.7
    assert abreast(plan, within=1.7)[at(plan, 0) :].all()
    rolling = planned(OPEN, *group(PAIR, (4, 0), moving=True))
    assert min(speeds(track)[0] for track in rolling.tracks.values()) > 1
    assert abreast(rolling).all()


@pytest.mark.parametrize("way", [1, -1], ids=["push", "pull"])
def test_one_opens_a_door_and_the_others_file_through(way):
    cast = group([(way * x, y) for x, y in THREE], (8 * way, 0))
    door = Door(name="Door", parts=(Thing("Leaf", leaf(-0.45, 0.45)),))
    rooms = joined_world(hall(12, 7), [wall(0.9)])
    plan = planned(rooms, *cast, person("Di", (-9.5 * way, 2), behind("Ada", 5)), doors=(door,))
    assert not plan.problems
    assert len(curves.runs(rot.angle_of(plan.swings[0].rotation) > 0.02)) == 1
    assert min(("Ada", "Bo", "Cy", "Di"), key=lambda name: at(plan, 0, name)) == "Ada"
    assert (abreast(plan) & abreast(plan, "Cy"))[at(plan, 5.5 * way) :].all()


def test_they_take_a_narrow_stair_in_file_and_a_corner_abreast():
    treads = [box(0.28 * step, 0.28 * (step + 1), -1, 0.17 * (step + 1), -0.5, 0.5) for step in range(8)]
    stair = joined_world([floor(-10, 0, half_width=4), *treads, floor(2.24, 14, 1.36, 4)])
    plan = planned(stair, *group(PAIR, (12, 0, 1.36), heights=(1.8, 1.15)))
    ahead, left = seen_from(plan, "Ada", "Bo")[at(plan, 1.5)]
    assert not plan.problems
    assert -1.6 < ahead < -0.7
    assert abs(left) < 0.15
    assert abreast(plan)[at(plan, 7.3) :].all()
    corner = planned(joined_world(hall(14, 8), [box(-14, -2, 0, WALL, 1.5, 8)]), *group(PAIR, (0, 7)))
    assert abreast(corner).mean() > 0.95


@pytest.mark.parametrize(
    "stranger", [((8, 0.4), (-10, 0.4, 0)), ((-1, 7), (-1, -6, 0))], ids=["meets", "crosses"]
)
def test_a_group_gives_way_as_one(stranger):
    other = person("Zed", stranger[0], Go(to=stranger[1]), priority=1)
    plan = planned(OPEN, *group(THREE, (6, 0)), other)
    assert not plan.problems
    assert [each.other for each in plan.avoidances] == ["Zed"]
    assert (abreast(plan) & abreast(plan, "Cy")).all()
    assert min(nearest(plan, name, "Zed") for name in ("Ada", "Bo", "Cy")) > 0.6


@pytest.mark.parametrize("priority", [0, 1])
def test_a_pair_falls_into_file_for_one_who_meets_it_in_a_corridor(priority):
    other = person("Zed", (11, 0), Go(to=(-11, 0, 0)), priority=priority)
    plan = planned(joined_world(hall(12, 0.9)), *group([(-8, -0.4), (-8, 0.4)], (9, -0.4)), other)
    passing = int(np.abs(seen_from(plan, "Bo", "Zed")[:, 0]).argmin())
    assert not plan.problems
    assert seen_from(plan, "Ada", "Bo")[passing, 0] < -0.6
    assert seen_from(plan, "Bo", "Zed")[passing, 1] > 0.5
    assert abreast(plan)[[at(plan, -6), -1]].all()


def test_six_walk_in_two_rows_and_one_who_starts_ahead_in_a_passage_stays_ahead():
    six = planned(OPEN, *group([*THREE, (-9, 0), (-9.2, 1), (-9.1, -1)], (4, 0)))
    leads = sorted(seen_from(six, "Ada", name)[at(six, 0), 0] for name in six.tracks)
    assert leads == pytest.approx([-1.2] * 3 + [0] * 3, abs=0.25)
    plan = planned(
        joined_world(hall(14, 8), partition(0, depth=6, half_width=8)), *group([(-2, 0), (-0.8, 0)], (12, 0))
    )
    assert not (six.problems or plan.problems)
    assert at(plan, 3, "Bo") < at(plan, 3)
    assert abreast(plan)[-1]


def test_one_who_sits_stands_up_when_the_walk_is_cued():
    chair = Thing("Chair", seat())
    ada = person("Ada", (2, 1), Go(to=(-5, 4, 0), label="walk", time=None, delay=12))
    plan = planned(world_of(chair.triangles), ada, person("Bo", (2, -1), Sit(on=chair), Join(task="walk")))
    assert not plan.problems
    assert plan.tracks["Bo"].seated[8 * 30 : 12 * 30].all()
    assert abreast(plan)[-1]


def test_a_follower_keeps_its_distance_on_the_leaders_way_and_stops_with_it():
    tasks = Go(to=(0, 0, 0)), Wait(seconds=3), Go(to=(0, 6, 0)), Go(to=(13, 6, 0), speed=3.5)
    plan = planned(OPEN, person("Ada", (-8, 0), *tasks), person("Bo", (-10, -2), behind("Ada")))
    ada, bo = plan.tracks["Ada"], plan.tracks["Bo"]
    wait, joined = ada.timeline[1], at(plan, -5, "Bo")
    trailing = ada.position[:, :2].sum(1) - bo.position[:, :2].sum(1)
    assert not plan.problems
    assert rot.norm(bo.position[joined:, None] - ada.position).min(1).max() < 0.3
    assert np.median(trailing) == pytest.approx(2, abs=0.2)
    assert trailing[joined:].min() > 1.2
    assert not speeds(bo)[wait.start + 15 : wait.end - 10].any()
    assert trailing[wait.start + 15] == pytest.approx(2.05, abs=0.06)
    assert bo.position[-1] == pytest.approx((11, 6, 0), abs=0.15)
    assert bo.in_modes(["run"]).any()


def test_a_follower_lets_its_leader_pass_and_stands_aside_when_that_comes_back():
    ada = person("Ada", (-8, 0), Go(to=(6, 0, 0)), Go(to=(-9, 0, 0)))
    plan = planned(OPEN, ada, person("Bo", (-4, 1), behind("Ada")))
    assert not plan.problems
    assert not speeds(plan.tracks["Bo"])[: at(plan, 6) // 3].any()
    assert nearest(plan, "Ada", "Bo") > 0.7
    assert plan.tracks["Bo"].position[:, 0].max() < 4
    assert plan.tracks["Bo"].position[-1] == pytest.approx((-7, 0, 0), abs=0.15)


@pytest.mark.parametrize("end", [{"seconds": 8}, {"until": "signal"}])
def test_following_ends_when_it_is_told_to(end):
    cast = (
        person("Ada", (-10, 0), Go(to=(12, 0, 0))),
        person("Bo", (-12, 0), behind("Ada", **end), Go(to=(0, 5, 0))),
        person("Cy", (0, -6), Wait(seconds=8, label="signal")),
    )
    follow, _ = planned(OPEN, *cast).tracks["Bo"].timeline
    assert follow.end / 30 == pytest.approx(8, abs=0.5)


def test_followers_make_a_chain_and_one_may_meet_its_leader_afterwards():
    cast = (
        person("Ada", (-8, 0), Go(to=(4, 0, 0)), Handshake(label="hello")),
        person("Bo", (-10, 0), behind("Ada"), Join(task="hello")),
        person("Cy", (-12, 1), behind("Bo", 3, seconds=8)),
    )
    plan = planned(OPEN, *cast)
    assert not plan.problems
    assert seen_from(plan, "Bo", "Cy")[at(plan, -2)] == pytest.approx((-3, 0), abs=0.25)
    assert len(plan.encounters) == 1


def test_what_moves_by_its_own_keys_can_be_followed():
    path = np.linspace((-6, 0, 1.2), (6, 0, 1.2), 330)
    track = planned(OPEN, person("Bo", (-8, 0), Follow(leader=path))).tracks["Bo"]
    assert (path[120:300] - track.position[120:300])[:, 0] == pytest.approx(2, abs=0.25)
    assert track.position[-1] == pytest.approx((4, 0, 0), abs=0.15)


@pytest.mark.parametrize("end", [{}, {"seconds": 5}])
def test_two_who_follow_each_other_are_refused_by_name(end):
    with pytest.raises(MotionFusionError, match=r"(Ada.*Bo|Bo.*Ada).*[Rr]emove one"):
        planned(OPEN, person("Ada", (0, 0), behind("Bo", **end)), person("Bo", (3, 0), behind("Ada", **end)))


def test_too_many_for_one_walk_are_refused_by_name():
    cast = group([(-8, y) for y in range(6)], (4, 0))
    with pytest.raises(MotionFusionError, match=r"Bo, .* Gus all join Ada's go 'walk', which has room for 5"):
        planned(OPEN, *cast, replace(cast[-1], name="Gus", start=(-8, -2, 0)))


@pytest.mark.parametrize("start", [(-6.2, 0.2), (-4.0, 0.3), (-3.9, -0.9)])
def test_two_who_set_off_from_a_stand_are_abreast_for_most_of_a_short_walk(start):
    plan = planned(joined_world(hall()), *group([(-5, 0), start], (2, 0)))
    ada, bo = plan.tracks.values()
    going = (speeds(ada) > 0.5) & (speeds(bo) > 0.5)
    assert not plan.problems
    assert (np.abs(ada.position - bo.position)[1:, 0] < 0.35)[going].mean() > 0.75


def test_a_follower_who_starts_in_its_leaders_way_lets_it_by():
    leader = person("Ada", (-5, 0), Go(to=(5, 0, 0)))
    plan = planned(joined_world(hall()), leader, person("Bo", (-3.7, 0), behind("Ada")))
    ada, bo = (track.position[:, 0] for track in plan.tracks.values())
    assert not plan.problems
    assert bo[bo > ada].max() < -3.4


def test_company_in_random_rooms_nearly_always_finds_a_way():
    plans = [drain(schedule(*random_company(seed))) for seed in range(16)]
    assert not any(plan.problems for plan in plans[:8])
    assert sum(bool(plan.problems) for plan in plans) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_progress_follows_a_path_round_a_line_that_loops(seed):
    random = np.random.default_rng(seed)
    line = random.uniform(2, 4) * rot.ahead(np.linspace(0, 4 * np.pi, 400))
    truth = np.cumsum(random.uniform(0, 3, 200))
    path = curves.sample(line, truth) * random.uniform(0.9, 1.1)
    assert progress_on(line, path, first_nearest(line, path[0])) == pytest.approx(truth, abs=0.2)
