"""Times that the animator sets, and a machine's rules on time, place and company."""

import re
from dataclasses import replace

import numpy as np
import pytest
from rooms import arrival, joined_world, nearest, planned, ruled, speeds, times_in, walker
from staging import goal_of, mannequin, obstacle

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.model.abilities import abilities_of
from motion_fusion_addon.core.model.machine.conditions import Compare, Not
from motion_fusion_addon.core.model.machine.facts import Fact
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.model.shot import Prop
from motion_fusion_addon.core.tasks.compiling import Waypoint, compile_tasks

ADA = walker("Ada", (-7, 0), (7, 0))


def between(start, end):
    return Compare(Fact.TIME, "above", start), Compare(Fact.TIME, "below", end)


@pytest.mark.parametrize("fps", [12, 24, 60])
@pytest.mark.parametrize("arrive", [5.0, 7.77, 12.0, 40.0])
def test_arrive_is_kept_to_two_frames_at_any_speed_and_rate(open_floor, arrive, fps):
    track = planned(open_floor, ada_due(arrive), fps=fps).tracks["Ada"]
    assert arrival(track, fps) == pytest.approx(arrive, abs=2 / fps)


@pytest.mark.parametrize(("kind", "size"), [("stairs", 0.17), ("climb", 0.9), ("jump", 0.8), ("stoop", 1.4)])
def test_arrive_is_kept_past_an_obstacle(kind, size):
    boxes, top = obstacle(kind, size)
    track = planned(joined_world(boxes), mannequin(goal=(6, 0, top), arrive=11.0)).tracks["Ada"]
    assert arrival(track) == pytest.approx(11.0, abs=2 / 30)


def ada_due(arrive):
    return replace(ADA, tasks=compile_tasks(goal=goal_of(ADA), arrive=arrive))


def test_arrive_is_kept_after_a_wait_at_a_door(one_door):
    stream = [walker(f"Extra {y}", (4, y), (-6, 2 * y + 1), priority=1) for y in (-1, 0, 1)]
    plan = planned(one_door, ada_due(13.0), *stream)
    assert not plan.problems
    assert arrival(plan.tracks["Ada"]) == pytest.approx(13.0, abs=2 / 30)


@pytest.mark.parametrize("arrive", [0.1, 2.0])
def test_a_time_that_no_speed_keeps_is_refused_with_one_that_works(open_floor, arrive):
    why = r"14.0 m in 1.7 s would need 8.2 m/s" if arrive > 1 else "can't set off before 0.3 s"
    with pytest.raises(MotionFusionError, match=why) as refusal:
        planned(open_floor, ada_due(arrive))
    soonest = float(re.search(r"Ask for ([\d.]+) s", str(refusal.value))[1])
    track = planned(open_floor, ada_due(soonest)).tracks["Ada"]
    assert arrival(track) == pytest.approx(soonest, abs=2 / 30)


def test_one_who_waits_is_walked_round(open_floor):
    ada = walker("Ada", (0, -2), (0, 4), stops=(Waypoint((0.0, 0.0, 0.0), time=3.0, wait=5.0),))
    plan = planned(open_floor, ada, walker("Bo", (-6, 0), (6, 0), priority=1))
    assert times_in(plan.tracks["Ada"], Mode.IDLE)[1] == pytest.approx((3.0, 8.0), abs=0.1)
    assert nearest(plan, "Ada", "Bo") > 0.5


def test_a_rule_on_time_goes_by_the_clock_after_a_wait_at_a_door(one_door):
    stream = [walker(f"Extra {y}", (4, y), (-6, 2 * y + 1), priority=1) for y in (-1, 0, 1)]
    ada = walker("Ada", (-4, 0), (7.5, 4.5), machine=ruled(Mode.RUN, Compare(Fact.TIME, "above", 11.0)))
    ((start, _),) = times_in(planned(one_door, ada, *stream).tracks["Ada"], Mode.RUN)
    assert start == pytest.approx(11.0, abs=0.5)


@pytest.mark.parametrize("span", [(-1.0, 3.0), (4.0, 7.0)])
def test_a_rule_on_time_holds_a_character_still(open_floor, span):
    track = planned(open_floor, replace(ADA, machine=ruled(Mode.IDLE, *between(*span)))).tracks["Ada"]
    assert times_in(track, Mode.IDLE)[-2] == pytest.approx(np.maximum(span, 0), abs=0.5)
    assert track.position[-1] == pytest.approx(goal_of(ADA), abs=0.01)


def test_one_may_wait_until_another_is_near(open_floor):
    ada = walker("Ada", (3, 1), (7, 3), machine=ruled(Mode.IDLE, Compare(Fact.NEAR, "above", 4.0)))
    plan = planned(open_floor, ada, walker("Bo", (-7, 0), (7, 0)))
    sets_off = (speeds(plan.tracks["Ada"]) > 0).argmax()
    assert np.linalg.norm(plan.tracks["Bo"].position[sets_off] - ada.start) == pytest.approx(4.0, abs=0.3)


def test_a_stand_that_would_never_end_is_left_out_and_reported(open_floor):
    plan = planned(open_floor, replace(ADA, machine=ruled(Mode.IDLE, Compare(Fact.TIME, "above", 4.0))))
    assert plan.tracks["Ada"].position[-1] == pytest.approx(goal_of(ADA), abs=0.01)
    assert ["stand for ever" in problem.message for problem in plan.problems] == [True]


def test_on_open_ground_a_rule_knows_that_there_is_no_step(open_floor):
    machine = ruled(Mode.RUN, Not(Compare(Fact.STEP, "above", 0.0)))
    assert len(times_in(planned(open_floor, replace(ADA, machine=machine)).tracks["Ada"], Mode.RUN)) == 1


def test_a_carrier_keeps_to_its_carry_state_and_needs_one(open_floor):
    ada, machine = replace(ADA, carry=Prop("ball", "sphere", (0.3, 0.3, 0.3), 1.0)), ADA.machine
    slow = tuple(replace(each, max_speed=0.8) if each.mode is Mode.CARRY else each for each in machine.states)
    track = planned(open_floor, replace(ada, machine=replace(machine, states=slow))).tracks["Ada"]
    assert speeds(track).max() == pytest.approx(0.8, rel=0.06)
    with pytest.raises(MotionFusionError, match="no carry state"):
        planned(open_floor, replace(ada, machine=replace(machine, states=machine.states[:1], transitions=())))


def test_steep_stairs_and_tight_gaps_slow_a_runner():
    can = abilities_of(ADA.body)
    boxes, top = obstacle("stairs", 0.24)
    track = planned(joined_world(boxes), mannequin(goal=(6, 0, top), speed=3.0)).tracks["Ada"]
    assert np.diff(times_in(track, Mode.STAIRS)) > 0.9 * top / can.ascent
    track = planned(joined_world(obstacle("gap", 0.52)[0]), mannequin(speed=3.0)).tracks["Ada"]
    assert speeds(track)[(track.position[:, 0] > 3.1).argmax()] < 1.2 * can.walk
