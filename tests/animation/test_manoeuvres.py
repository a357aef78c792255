"""Starts, stops, turns, short moves, tight places and stairs, as people make them."""

import numpy as np
import pytest
from boxes import triangles_of
from manoeuvres import manoeuvres, open_floor
from rooms import speeds
from staging import box, flight, floor, fused, mannequin, obstacle

from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import ANKLES, SHOULDERS, WRISTS, Joint
from motion_fusion_addon.core.tasks.go import Go


def solved(name):
    take = manoeuvres(1)
    return take.schedule.tracks[name], take.performances[name]


def lean(motion):
    return np.degrees(np.arcsin(rot.unit(motion.positions()[:, Joint.NECK] - motion.root)[:, 0]))


def test_all_are_clean():
    assert not manoeuvres(1).problems


def test_a_start_leans_and_shifts_its_weight_before_the_first_step():
    _, walk = solved("straight")
    lift = np.flatnonzero(~walk.contacts.all(1))[0]
    support = 1 if walk.contacts[lift, 0] else -1
    assert support * (walk.motion.root[lift + 2, 1] - walk.motion.root[lift - 10, 1]) > 0.01
    assert lean(walk.motion)[lift + 8] - lean(walk.motion)[lift - 15] > 2.5


def test_starts_and_stops_take_over_a_second():
    pace = speeds(solved("straight")[0])
    changing = np.flatnonzero((pace > 0.1 * pace.max()) & (pace < 0.9 * pace.max()))
    assert 30 <= (changing < pace.argmax()).sum() < (changing > pace.argmax()).sum() < 60


def test_a_sharper_turn_is_slower_and_none_freezes_the_arms():
    slowest = []
    for name in ("turn90", "turn135", "turn180"):
        track, walk = solved(name)
        middle = np.abs(track.facing - track.facing[[0, -1]].mean()).argmin()
        turn = slice(middle - 12, middle + 12)
        slowest.append(speeds(track)[turn].min() / speeds(track).max())
        arms = np.diff(walk.motion.positions()[:, [SHOULDERS[0], WRISTS[0]]], axis=1)[:, 0]
        assert np.ptp(rot.dot(arms, rot.ahead(track.facing))[turn]) > 0.08
    assert 0.9 > slowest[0] > slowest[1] > 0.3 > slowest[2]


@pytest.mark.parametrize("name", ["turn90", "turn135"])
def test_a_tight_bend_pulls_no_harder_sideways_than_a_real_one(name):
    track, _ = solved(name)
    pull = speeds(track)[: len(track) - 1] * np.abs(np.diff(track.facing)) * 30
    assert 1.1 < pull.max() < 1.5


def test_it_sets_off_while_it_is_still_turning():
    track = fused(open_floor(), mannequin(heading=np.pi, goal=(5, 0.1, 0))).schedule.tracks["Ada"]
    first = np.flatnonzero(speeds(track) > 0.05)[0]
    assert 20 < np.degrees(abs(track.facing[-1] - track.facing[first])) < 100


@pytest.mark.parametrize("name", ["sidestep", "backstep"])
def test_a_short_move_keeps_its_facing_and_its_feet_apart(name):
    track, walk = solved(name)
    assert np.degrees(np.ptp(track.facing)) < 1
    assert np.diff(walk.motion.positions()[:, ANKLES[::-1], 1], axis=1).min() > 0.1


def test_short_moves_do_not_add_up_to_a_long_way_sideways():
    steps = [Go(to=(0, 0.4 * count, 0)) for count in range(1, 5)]
    track = fused(open_floor(), mannequin(goal=None, heading=0.0, tasks=steps)).schedule.tracks["Ada"]
    assert np.abs(track.facing[track.position[:, 1] < 0.79]).max() < 0.01
    assert np.degrees(track.facing[-1]) == pytest.approx(90, abs=1)


def test_a_run_ends_in_ever_shorter_steps():
    take = fused(open_floor(), mannequin(start=(-2, 0, 0), goal=(14, 0, 0), speed=4.0))
    steps = np.diff(np.sort(take.performances["Ada"].footprints[:, 0]))[:-1]
    assert not take.problems
    assert (np.diff(steps[-4:]) < 0).all()
    assert steps[-2] < 0.6 * steps.max()


@pytest.mark.parametrize(("width", "turned"), [(0.48, 80), (0.7, 0)])
def test_it_sidles_through_a_gap_no_wider_than_its_shoulders(width, turned):
    take = fused(obstacle("gap", width)[0], mannequin())
    assert not take.problems
    assert np.degrees(np.abs(take.schedule.tracks["Ada"].facing).max()) == pytest.approx(turned, abs=5)


def railed_stairs(rail_y):
    pieces = [
        triangles_of((x, rail_y - 0.02, 0.86), (x + 0.1, rail_y + 0.02, 0.9))
        for x in np.arange(2.8, 5.5, 0.1)
    ]
    rail = np.concatenate(pieces)
    rail[..., 2] += rail_rise(rail[..., 0])
    return [floor(x1=3), *flight(3, 0, 8, 0.17, 0.28), box(3, 5.3, 0, 4, 0.6, 0.9), rail]


def rail_rise(x):
    return np.clip((x - 2.86) * 0.17 / 0.28, 0, 8 * 0.17)


@pytest.mark.parametrize(
    ("ends", "side"), [({"goal": (7, 0, 1.36)}, 1), ({"start": (7, 0, 1.36), "goal": (0, 0, 0)}, 0)]
)
def test_on_stairs_a_hand_slides_on_the_rail_and_the_other_arm_works(ends, side):
    take = fused(railed_stairs(-0.52), mannequin(**ends))
    motion = take.performances["Ada"].motion
    joints, midway = motion.positions(), np.abs(motion.root[:, 0] - 3.9) < 0.4
    hand = motion.rotations[midway, WRISTS[side]]
    x, y, z = (joints[midway, WRISTS[side]] + rot.rotate(hand, motion.body.palm[side])).T
    assert not take.problems
    assert np.hypot(y + 0.52, z - 0.9 - rail_rise(x)).max() < 0.035
    assert np.ptp((joints[midway, WRISTS[1 - side]] - joints[midway, SHOULDERS[1 - side]])[:, 0]) > 0.15


def test_a_hand_on_a_rail_keeps_out_of_the_wall_behind_it():
    wall = box(3, 5.3, 0, 4, -0.9, -0.58)
    assert (
        fused([*railed_stairs(-0.52), wall], mannequin(goal=(7, 0, 1.36))).performances["Ada"].penetration
        < 0.015
    )


def test_with_no_rail_both_hands_stay_by_the_body():
    boxes, top = obstacle("stairs", 0.17)
    motion = fused(boxes, mannequin(goal=(6, 0, top))).performances["Ada"].motion
    assert np.abs(motion.positions()[:, WRISTS, 1] - motion.root[:, 1:2]).max() < 0.36
