"""Picking up, putting down and giving."""

import numpy as np
import pytest
from furniture import block, world_of
from rooms import speeds
from staging import box, floor, fused, mannequin

from motion_fusion_addon.core.animation.sources.acts.reaching import IN_THE_WAY, NO_ROOM, OUT_OF_REACH
from motion_fusion_addon.core.animation.validation.contacts import prop_contacts
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.model.things import Thing
from motion_fusion_addon.core.skeleton.joints import Joint
from motion_fusion_addon.core.tasks import custody
from motion_fusion_addon.core.tasks.give import Give
from motion_fusion_addon.core.tasks.handling import spans_of
from motion_fusion_addon.core.tasks.handshake import Handshake
from motion_fusion_addon.core.tasks.join import Join
from motion_fusion_addon.core.tasks.pick_up import PickUp
from motion_fusion_addon.core.tasks.put_down import PutDown
from motion_fusion_addon.core.tasks.talk import Talk

COUNTER = box(2, 2.6, 0, 0.9, -1, 1)
CUP = Thing("Cup", block((2.12, 0, 0.9), (0.07, 0.07, 0.11)))
MUG = Thing("Mug", block((2.12, 0.6, 0.9), (0.07, 0.07, 0.11)))
CRATE = Thing("Crate", block((0, -3, 0), (0.3, 0.4, 0.28)))
CUBE = Thing("Cube", block((2.15, 0, 0.9), (0.22, 0.22, 0.22)))


def handler(*tasks, name="Ada", start=(0, 0, 0), goal=None, **settings):
    return mannequin(name, start=start, goal=goal, tasks=tasks, **settings)


def base_of(take, thing):
    """(frames, 3), the point under its middle."""
    points = next(each for each in take.moved if each.name == thing.name).moved(thing.points)
    return np.column_stack([(points.min(1) + points.max(1))[:, :2] / 2, points[..., 2].min(1)])


def hands_of(take, name="Ada"):
    return [taking.grip.sides for _, taking, _ in spans_of(take.schedule.tracks[name].timeline)]


def test_a_cup_takes_one_hand_and_a_crate_two_and_each_is_left_where_it_is_put():
    tasks = PickUp(object=CUP), PutDown(at=(-2, 0, 0)), PickUp(object=CRATE), PutDown(at=(2.25, 0, 0.9))
    take = fused(world_of(COUNTER), handler(*tasks))
    assert not take.problems
    assert hands_of(take) == [(1,), (0, 1)]
    assert base_of(take, CUP)[[0, -1]] == pytest.approx(np.array([(2.12, 0, 0.9), (-2, 0, 0)]), abs=1e-6)
    assert base_of(take, CRATE)[-1] == pytest.approx((2.25, 0, 0.9), abs=1e-6)
    assert take.performances["Ada"].handling["hand_gap"] < 0.02


def test_a_mass_shows_in_the_pace_and_the_lean():
    def carried(mass):
        take = fused(world_of(), handler(PickUp(object=CRATE, mass=mass), goal=(0, 5, 0)))
        track, joints = take.schedule.tracks["Ada"], take.performances["Ada"].motion.positions()
        midway = np.abs(track.position[:, 1] - 2).argmin()
        return speeds(track)[midway], (joints[midway, Joint.NECK] - joints[midway, Joint.PELVIS])[1]

    (light_speed, light_lean), (heavy_speed, heavy_lean) = carried(1), carried(20)
    assert heavy_speed < 0.87 * light_speed
    assert heavy_lean < light_lean - 0.05


@pytest.mark.parametrize(("thing", "heights"), [(CUP, (1.2, 1.9)), (CUBE, (1.8, 1.6))], ids=["cup", "cube"])
def test_it_is_handed_over_without_a_jump(thing, heights):
    ada = handler(PickUp(object=thing), Give(label="here"), height=heights[0])
    bo = handler(Join(task="here"), name="Bo", start=(-3, 2, 0), goal=(-3, -2, 0), height=heights[1])
    take = fused(world_of(COUNTER), ada, bo)
    path = base_of(take, thing)
    assert not take.problems
    assert take.moved[0].by == ("Ada", "Bo")
    assert rot.norm(np.diff(path, 2, axis=0)).max() < 0.02
    assert rot.norm(path[-1, :2] - (-3, -2)) < 0.6


@pytest.mark.parametrize("heights", [(1.97, 1.77), (1.92, 1.2)])
def test_after_a_hand_over_each_can_leave_past_the_other(heights):
    parcel = Thing("Parcel", block((2.17, 0, 0.9), (0.2, 0.3, 0.15)))
    ada = handler(
        PickUp(object=parcel), Give(label="here", at=(-1, 0, 0)), height=heights[0], goal=(-2, -1, 0)
    )
    bo = handler(Join(task="here"), name="Bo", start=(-4, 0, 0), goal=(1, 0, 0), height=heights[1])
    take = fused(world_of(COUNTER), ada, bo)
    assert not take.problems
    giver, taker = take.schedule.tracks.values()
    start = taker.timeline[0].start
    assert 0.85 < rot.norm(giver.position[start] - taker.position[start]) < 1.2


def test_others_walk_round_a_prop_only_while_it_lies_there():
    def nearest(delay):
        bo = handler(name="Bo", start=(-3, -3, 0), goal=(3, -3, 0), delay=delay)
        take = fused(world_of(), handler(PickUp(object=CRATE), goal=(0, 3, 0), start=(0, 4, 0)), bo)
        assert not take.problems
        return rot.norm(take.schedule.tracks["Bo"].position - (0, -3, 0)).min()

    assert nearest(0.0) > 0.45
    assert nearest(14.0) < 0.1


def test_one_who_wants_a_prop_waits_until_another_has_left_it():
    ada = handler(PickUp(object=CUP), PutDown(at=(2.12, 0.7, 0.9)), start=(1, 0, 0), goal=(-3, 3, 0))
    take = fused(world_of(COUNTER), ada, handler(PickUp(object=CUP), name="Bo", start=(0, -3, 0)))
    assert take.moved[0].by == ("Ada", "Bo")
    assert rot.norm(np.diff(base_of(take, CUP), axis=0)).max() < 0.06


def test_a_balanced_prop_goes_round_a_jump_and_is_put_down():
    pit = [
        floor(-3, 3, half_width=4),
        floor(3.7, 8, half_width=4),
        box(3, 3.7, -3, 0, 2.5, 4),
        box(2, 2.6, 0, 0.9, -3, -2),
    ]
    cube = Thing("Cube", block((2.15, -2.5, 0.9), (0.22, 0.22, 0.22)))

    def modes(hold):
        take = fused(pit, handler(PickUp(object=cube, hold=hold, mass=0.5), PutDown(at=(6, -2, 0))))
        assert not take.problems
        assert base_of(take, cube)[-1] == pytest.approx((6, -2, 0), abs=1e-6)
        return {phase.manner.mode for phase in take.schedule.tracks["Ada"].phases}

    assert Mode.JUMP in modes("grip") - modes("balance")


def test_a_hand_off_its_prop_is_measured():
    take = fused(world_of(COUNTER), handler(PickUp(object=CUP), goal=(-2, 0, 0)))
    (movement,), motions = take.moved, {"Ada": take.performances["Ada"].motion}
    movement.shift[-40:, 2] += 0.25
    (problem,) = filter(
        None, (each.problem() for each in prop_contacts(movement, CUP.triangles, motions, world_of().surface))
    )
    assert "Ada has its hand 1" in problem.message
    assert problem.frame >= len(movement.shift) - 40


@pytest.mark.parametrize(
    ("tasks", "why"),
    [
        (
            [PickUp(object=Thing("It", block((-3, 0, 2.4), (0.07, 0.07, 0.1))))],
            "can't pick up 'It': it is out of reach",
        ),
        (
            [PickUp(object=Thing("It", block((0, -3, 0), (1, 1, 1))), mass=2)],
            "can't pick up 'It': .* too large to hold",
        ),
        ([PickUp(object=CRATE, mass=90)], "can't pick up 'Crate': at 90 kg it is too heavy"),
        ([PickUp(object=CRATE, hands="left")], "can't pick up 'Crate': .* too much for one hand"),
        ([PickUp(object=CRATE), PickUp(object=CUP)], "can't pick up 'Cup': its hands are full with 'Crate'"),
        (
            [PickUp(object=CUP), PutDown(at=(-1, 0, 0.8))],
            "can't put 'Cup' down at .*: there is nothing under that place",
        ),
        ([PutDown(at=(1, 0, 0))], "has nothing to put down in task 1"),
    ],
)
def test_what_cannot_be_handled_is_refused(tasks, why):
    with pytest.raises(MotionFusionError, match=f"Ada {why}"):
        fused(world_of(COUNTER), handler(*tasks))


def test_a_prop_that_another_keeps_is_refused():
    with pytest.raises(MotionFusionError, match="Bo can't pick up 'Cup': Ada still has it"):
        fused(
            world_of(COUNTER),
            handler(PickUp(object=CUP)),
            handler(PickUp(object=CUP), name="Bo", start=(-5, 0, 0)),
        )


def test_each_hand_takes_a_cup_and_then_none_is_free_to_shake():
    cups = PickUp(object=CUP), PickUp(object=MUG)
    assert hands_of(fused(world_of(COUNTER), handler(*cups))) == [(1,), (0,)]
    with pytest.raises(MotionFusionError, match="Ada has no hand free for the handshake"):
        fused(
            world_of(COUNTER),
            handler(*cups, Handshake(label="hi")),
            handler(Join(task="hi"), name="Bo", start=(-3, 0, 0)),
        )


@pytest.mark.parametrize("shared", [Give, Handshake, Talk])
def test_two_with_furniture_halfway_between_them_meet_beside_it(shared):
    fetch = [PickUp(object=CUP)] * (shared is Give)
    ada = handler(*fetch, shared(label="here"), start=(1.4, 0, 0))
    bo = handler(Join(task="here"), name="Bo", start=(-4.4, 0, 0))
    take = fused(world_of(COUNTER, box(-2.4, -0.6, 0, 2.2, -1, 1)), ada, bo)
    assert not take.problems
    ends = np.array([track.position[-1] for track in take.schedule.tracks.values()])
    assert rot.norm(ends[0] - ends[1]) < 1.6 and 1 < abs(ends[:, 1].mean()) < 2.6


def test_a_mug_in_a_corner_is_taken_from_a_slant_and_not_from_the_table_top():
    walls = box(3.1, 3.3, 0, 2.5, -4, 4), box(-4, 3.3, 0, 2.5, 0.9, 1.1)
    table, cupboard = box(2.0, 3.1, 0, 0.75, -0.6, 0.9), box(0.6, 1.8, 0, 2, 0.45, 0.9)
    mug = Thing("Mug", block((2.15, 0.55, 0.75), (0.07, 0.07, 0.11)))
    take = fused(world_of(*walls, table, cupboard), handler(PickUp(object=mug)))
    assert not take.problems
    assert take.schedule.tracks["Ada"].position[:, 2].max() < 0.01


def test_a_place_against_a_wall_is_refused_for_the_wall_though_from_one_side_it_is_too_far(monkeypatch):
    faults, reach_for = iter([OUT_OF_REACH, *[IN_THE_WAY] * 6, *[NO_ROOM] * 9]), custody.reach_for
    monkeypatch.setattr(
        custody, "reach_for", lambda grip, base, *a: reach_for(grip, base, *a) if base[2] else next(faults)
    )
    with pytest.raises(MotionFusionError, match="the set is in the way"):
        fused(world_of(COUNTER), handler(PickUp(object=CUP), PutDown(at=(-2, 0, 0))))
