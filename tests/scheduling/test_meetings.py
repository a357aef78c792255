"""Meetings that the animator sets, and those that characters decide on."""

from dataclasses import replace

import numpy as np
import pytest
from rooms import arrival, hall, joined_world, nearest, partition, planned, ruled, speeds, walker
from staging import box, fused

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.model.machine.conditions import Compare, Region
from motion_fusion_addon.core.model.machine.facts import Fact
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.tasks.compiling import Meeting

MIDDLE = (0.0, 0.0, 0.0)
ADA, BO, CY = walker("Ada", (-7, 0), (7, 1)), walker("Bo", (2, 2), (-3, -4)), walker("Cy", (6, -4), (0, 4))
HELLO = Meeting(("Ada", "Bo"), MIDDLE)


def waited(plan, name, meeting):
    """Seconds since a character last walked at any pace, and for which it stood on its way there."""
    speed = speeds(plan.tracks[name])[: meeting.start]
    return (speed[(speed > 0).argmax() :] < 0.05).sum() / 30


def test_both_come_together_stand_face_to_face_and_are_walked_round(open_floor):
    passer = walker("Cy", (0, -4), (0, 4), delay=4.0, priority=2)
    plan = planned(open_floor, ADA, BO, passer, meetings=(HELLO,))
    (met,) = plan.encounters
    assert (met.characters, met.action, met.scripted) == (("Ada", "Bo"), Mode.HANDSHAKE, True)
    for name, other in (("Ada", "Bo"), ("Bo", "Ada")):
        assert waited(plan, name, met) < 1
        x, y, _ = plan.tracks[other].position[met.start] - plan.tracks[name].position[met.start]
        assert 0.65 < np.hypot(x, y) < 0.95
        assert np.cos(plan.tracks[name].facing[met.start : met.end - 8] - np.arctan2(y, x)).min() > 0.99
        assert nearest(plan, name, "Cy") > 0.5


def test_one_whose_partner_is_held_up_at_a_door_comes_later_too(one_door):
    stream = [walker(f"Extra {y}", (3, y), (-7, y), priority=1) for y in (-2, -1, 0, 1, 2)]
    ada, bo = walker("Ada", (7, -4), (7, 4), priority=2), walker("Bo", (-4, 3), (7, 0))
    plan = planned(one_door, ada, bo, *stream, meetings=(Meeting(("Ada", "Bo"), (5.0, -1.0, 0.0)),))
    assert waited(plan, "Ada", plan.encounters[0]) < 1


@pytest.mark.parametrize("action", [Mode.HANDSHAKE, Mode.WAVE])
def test_a_meeting_is_at_its_time(open_floor, action):
    plan = planned(open_floor, ADA, BO, meetings=(replace(HELLO, action=action, time=9.0),))
    (met,) = plan.encounters
    assert met.start / 30 + 0.6 == pytest.approx(9.0, abs=2 / 30)
    assert max(waited(plan, name, met) for name in met.characters) < 1


def test_several_meetings_take_place_in_turn(open_floor):
    meetings = (HELLO, Meeting(("Cy", "Ada"), (4.0, 0.0, 0.0)), Meeting(("Bo", "Cy"), (0, -3, 0), Mode.WAVE))
    plan = planned(open_floor, ADA, BO, CY, meetings=meetings)
    assert not plan.problems
    assert [each.characters for each in plan.encounters] == [each.characters for each in meetings]
    assert [each.partner for each in plan.tracks["Ada"].gestures] == ["Bo", "Cy"]
    assert (np.diff([(each.start, each.end) for each in plan.encounters], axis=0) > 90).all()


def test_one_may_meet_two_in_turn_on_one_spot(open_floor):
    plan = planned(open_floor, ADA, BO, CY, meetings=(HELLO, Meeting(("Ada", "Cy"), MIDDLE)))
    assert not plan.problems
    assert min(nearest(plan, *pair) for pair in (("Ada", "Cy"), ("Bo", "Cy"))) > 0.5


def test_two_pairs_may_meet_in_turn_on_one_spot(open_floor):
    cast = ADA, BO, CY, walker("Di", (-5, -3), (5, 4))
    plan = planned(open_floor, *cast, meetings=(HELLO, Meeting(("Cy", "Di"), MIDDLE)))
    assert not plan.problems
    assert plan.encounters[0].end < plan.encounters[1].start


@pytest.mark.parametrize("first_time", [None, 8.0])
def test_an_impossible_order_is_refused_with_the_meeting_in_the_way(open_floor, first_time):
    meetings = replace(HELLO, time=first_time), Meeting(("Ada", "Cy"), (6.0, -2.0, 0.0), time=9.0)
    reason = r"Ada can't reach the handshake of Ada and Cy .* at 9.0 s: it is at the handshake of Ada and Bo"
    with pytest.raises(MotionFusionError, match=reason):
        planned(open_floor, ADA, BO, CY, meetings=meetings)


def test_a_meeting_without_room_is_refused():
    canopy = joined_world(hall(), [box(-2, 2, 1.5, 1.7, -2, 2)])
    with pytest.raises(MotionFusionError, match="no room for the handshake of Ada and Bo"):
        planned(canopy, ADA, BO, meetings=(HELLO,))


def passers(apart, **settings):
    return walker("Ada", (-7, 0), (7, 0), **{"greets": True} | settings), walker(
        "Bo", (7, apart), (-7, apart), greets=True
    )


def actions(plan):
    assert not any(each.scripted for each in plan.encounters)
    return [each.action for each in plan.encounters]


@pytest.mark.parametrize(
    ("apart", "expected"), [(1.0, [Mode.HANDSHAKE]), (3.0, [Mode.WAVE]), (-4.0, [Mode.WAVE])]
)
def test_two_who_greet_do_so_once_by_how_near_they_pass(open_floor, apart, expected):
    assert actions(planned(open_floor, *passers(apart))) == expected


def test_nobody_greets_unless_both_do_and_see_each_other(open_floor):
    assert not actions(planned(open_floor, *passers(1.0, greets=False)))
    assert not actions(planned(joined_world(hall(), [box(-8, 8, 0, 2.6, 1.4, 1.6)]), *passers(3.0)))
    through_a_door = walker("Ada", (-3, 0), (-1, 0), greets=True), walker("Bo", (3, 0), (1, 0), greets=True)
    assert actions(planned(joined_world(hall(), partition(0)), *through_a_door)) == [Mode.WAVE]


def test_one_with_no_time_to_stop_waves_and_is_on_time(open_floor):
    plan = planned(open_floor, *passers(1.0, arrive=11.5))
    assert actions(plan) == [Mode.WAVE]
    assert arrival(plan.tracks["Ada"]) == pytest.approx(11.5, abs=2 / 30)


def test_two_with_a_meeting_of_their_own_do_not_greet_again(open_floor):
    plan = planned(open_floor, *passers(1.0), meetings=(HELLO,))
    assert [each.scripted for each in plan.encounters] == [True]


@pytest.mark.parametrize(("x", "expected"), [(0, [Mode.WAVE]), (-7, [])])
def test_the_rule_for_greeting_is_the_machines(open_floor, x, expected):
    yard = Region("Yard", (x, 0, 0), ((2, 0, 0), (0, 9, 0), (0, 0, 1)))
    machine = ruled(Mode.WAVE, Compare(Fact.NEAR, "below", 5.0), yard)
    assert actions(planned(open_floor, *passers(3.0, machine=machine))) == expected


@pytest.mark.parametrize("heights", [(1.85, 1.58), (1.48, 1.26), (1.2, 1.2), (2.05, 1.3)])
def test_two_of_any_heights_reach_each_other_and_keep_their_fingers_off_the_chest(open_floor, heights):
    cast = [
        walker(name, (x, 0), (x, 1), h)
        for name, x, h in zip(("Ada", "Bo"), (-1.5, 1.5), heights, strict=True)
    ]
    take = fused(open_floor, *cast, meetings=(HELLO,))
    assert not take.problems
    frame = take.schedule.encounters[0].start + 45
    for one, other in (cast, cast[::-1]):
        assert abs(take.performances[one.name].motion.root[frame, 0]) - 0.6 * other.body.hand_length > 0.21


def test_nobody_waves_into_a_neighbours_face(open_floor):
    ada, bo = (
        walker("Ada", (0, 0), (0, 0), heading=0.0, greets=True),
        walker("Bo", (7, 2), (-7, 2), greets=True),
    )
    assert actions(planned(open_floor, ada, bo, walker("Cy", (0.2, 0.7), (0.2, 0.7)))) == [Mode.WAVE]
    assert not actions(planned(open_floor, ada, bo, walker("Cy", (0.2, -0.7), (0.2, -0.7))))
