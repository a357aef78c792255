"""The state machine decides by its conditions, in the order of its transitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motion_fusion_addon.core.model.abilities import abilities_of
from motion_fusion_addon.core.model.machine.conditions import And, Compare, Not, Or, Region, Unit
from motion_fusion_addon.core.model.machine.default import default_machine
from motion_fusion_addon.core.model.machine.facts import Fact, Facts
from motion_fusion_addon.core.model.machine.knowledge import routing_machine
from motion_fusion_addon.core.model.machine.reasons import reason
from motion_fusion_addon.core.model.machine.states import Machine, State, Transition
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body

WALK, RUN, STOOP = (State(mode.value, mode) for mode in (Mode.WALK, Mode.RUN, Mode.STOOP))
LATE = Compare(Fact.TIME, "above", 3.0)
LOW = Compare(Fact.HEADROOM, "below", 1.5)


def facts(height=1.8, **values):
    return Facts(height, {Fact(name): np.asarray(value, dtype=float) for name, value in values.items()})


def modes(machine, chosen):
    return [machine.states[index].mode for index in chosen]


def test_the_default_machine_has_every_mode_but_talk_around_a_walk_and_can_key_a_cache():
    machine = default_machine()
    assert machine.hub.mode is Mode.WALK
    assert {state.mode for state in machine.states} == set(Mode) - {Mode.TALK}
    assert {machine: "kept"}[default_machine()] == "kept"


@pytest.mark.parametrize("height", [0.6, 1.1, 1.8, 2.4])
def test_the_default_machine_allows_all_that_a_body_can_do(height):
    machine, able = default_machine(), abilities_of(mannequin_body(height))
    at_the_limit = [
        (Mode.STOOP, {"headroom": able.upright - 1e-6}),
        (Mode.WALK, {"headroom": able.upright + 1e-6}),
        (Mode.STAIRS, {"step": able.kerb}),
        (Mode.STEP_OVER, {"obstacle_height": able.step_over_height, "obstacle_depth": able.step_over_depth}),
        (Mode.JUMP, {"gap": able.jump}),
        (Mode.CLIMB, {"rise": able.climb}),
        (Mode.DROP, {"rise": -able.drop}),
        (Mode.RUN, {"froude": 0.51}),
    ]
    for mode, values in at_the_limit:
        assert modes(machine, machine.choose(facts(height, **values))) == [mode]


def test_those_who_pass_close_shake_hands_and_those_further_off_wave():
    machine = default_machine()
    chosen = machine.choose(facts(near=[1, 4, 9], froude=0.9), among={Mode.HANDSHAKE, Mode.WAVE})
    assert modes(machine, chosen) == [Mode.HANDSHAKE, Mode.WAVE, Mode.WALK]


def test_the_first_transition_that_holds_is_taken():
    rules = (Transition("walk", "run", LATE), Transition("walk", "stoop", LOW))
    both = facts(time=4, headroom=1.4)
    assert Machine((WALK, RUN, STOOP), rules).choose(both).tolist() == [1]
    assert Machine((WALK, RUN, STOOP), rules[::-1]).choose(both).tolist() == [2]


def test_transitions_chain_and_a_cycle_ends_before_it_closes():
    rules = (
        Transition("walk", "run", LATE),
        Transition("run", "stoop", LOW),
        Transition("stoop", "walk", LOW),
    )
    chosen = Machine((WALK, RUN, STOOP), rules).choose(facts(time=[0, 4, 4], headroom=[1, 2, 1]))
    assert chosen.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [(LATE, False), (Not(LATE), False), (And((LOW, LATE)), False), (Or((LOW, LATE)), True)],
)
@pytest.mark.parametrize("unknown", [{}, {"time": np.nan}])
def test_an_unknown_fact_fires_nothing_even_under_not(condition, holds, unknown):
    assert (condition.truth(facts(headroom=1.0, **unknown)) == 1).tolist() == [holds]


@given(st.lists(st.tuples(*[st.sampled_from([1.0, 4.0, np.nan])] * 2), min_size=1, max_size=9))
def test_not_and_equals_or_not(pairs):
    known = facts(time=[pair[0] for pair in pairs], headroom=[pair[1] for pair in pairs])
    assert np.array_equal(Not(And((LATE, LOW))).truth(known), Or((Not(LATE), Not(LOW))).truth(known))


def test_a_share_of_height_tells_an_adult_from_a_child():
    low = Compare(Fact.HEADROOM, "below", 1.1, Unit.SHARE)
    assert [low.truth(facts(height, headroom=1.5))[0] for height in (1.8, 1.2)] == [1, 0]


def test_a_region_is_a_turned_box():
    strip = Region("Strip", (10, 0, 0), ((2, 2, 0), (-0.5, 0.5, 0), (0, 0, 1)))
    places = np.array([[11.5, 1.5, 0], [11.5, -1.5, 0], [10, 0, 3]])
    assert strip.truth(Facts(1.8, {}, places)).tolist() == [1, 0, 0]


def test_a_latched_state_lasts_until_its_own_transition_fires():
    rules = (Transition("walk", "run", LOW), Transition("run", "walk", LATE))
    machine = Machine((WALK, State("run", Mode.RUN, latched=True)), rules)
    way = facts(time=range(6), headroom=[2, 1, 2, 2, 2, 2])
    assert machine.run(way).tolist() == [0, 1, 1, 1, 0, 0]
    assert Machine((WALK, RUN), rules).run(way).tolist() == [0, 1, 0, 0, 0, 0]


def test_a_state_holds_speed_within_its_range():
    state = State("jog", Mode.RUN, min_speed=2.5, max_speed=3.0)
    assert [state.limit(speed) for speed in (1.0, 2.7, 5.0)] == [2.5, 2.7, 3.0]


def test_the_reason_gives_the_facts_that_decided():
    machine, way = default_machine(), facts(1.78, headroom=[3.0, 1.42], speed=1.2)
    assert reason(machine, machine.state("stoop"), way, 1) == "1.42 m of headroom, 1.78 m tall"
    assert reason(machine, machine.hub, way, 0) == ""


def test_routing_knows_a_characters_speed_and_leaves_the_default_machine_alone():
    body, slow = mannequin_body(1.8), Not(Compare(Fact.SPEED, "above", 2.0))
    assert routing_machine(default_machine(), body, 3.0, 1.0) == default_machine()
    machine = Machine((WALK, STOOP), (Transition("walk", "stoop", And((LOW, slow))),))
    natural, brisk, fast = (routing_machine(machine, body, speed, 0.0) for speed in (None, 1.9, 3.0))
    assert natural == brisk
    assert modes(brisk, brisk.choose(facts(headroom=[1.4, 2]))) == [Mode.STOOP, Mode.WALK]
    assert modes(fast, fast.choose(facts(headroom=[1.4]))) == [Mode.WALK]
