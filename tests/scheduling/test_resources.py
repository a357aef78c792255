"""Doors and other places for one at a time."""

import numpy as np
import pytest
from rooms import crossing, hall, joined_world, nearest, partition, planned, times_in, walker
from staging import box, flight, floor, mannequin

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.model.shot import Resource

MIDDLE = (0.0, 0.0, 0.0)


def order_at_the_door(plan):
    order = tuple(sorted(plan.tracks, key=lambda name: crossing(plan.tracks[name])))
    assert [(each.name, each.order) for each in plan.passages] == [("door 1", order)]
    return order


@pytest.mark.parametrize("bo_from", [(4, 1), (-4, 1.5)], ids=["opposed", "same way"])
def test_swapping_two_priorities_swaps_their_order_at_the_door(one_door, bo_from):
    for first, second in (("Ada", "Bo"), ("Bo", "Ada")):
        ada = walker("Ada", (-4, -1), (5, -2), priority=int(first == "Ada"))
        bo = walker("Bo", bo_from, (-1.25 * bo_from[0], 2), priority=int(first == "Bo"))
        assert order_at_the_door(planned(one_door, ada, bo)) == (first, second)


@pytest.mark.parametrize("first", ["Ada", "Bo"])
def test_among_equals_the_first_to_come_goes_first(one_door, first):
    ada = walker("Ada", (-4, -1), (5, -2), delay=1.2 * (first != "Ada"))
    bo = walker("Bo", (4, 1), (-5, 2), delay=1.2 * (first != "Bo"))
    assert order_at_the_door(planned(one_door, ada, bo))[0] == first


def test_a_file_follows_closely_and_the_other_side_waits_aside_facing_the_door(one_door):
    cast = [walker(f"{side} {y}", (4 * side, y), (-7 * side, y)) for side in (-1, 1) for y in (-2, -1, 0, 1)]
    plan = planned(one_door, *cast)
    order = order_at_the_door(plan)
    assert len({name.split()[0] for name in order[:4]}) == 1
    gaps = np.diff([crossing(plan.tracks[name]) for name in order])
    assert np.delete(gaps, 3).mean() < 1.3
    for name in order[4:]:
        track = plan.tracks[name]
        for _, end in times_in(track, Mode.IDLE)[1:-1]:
            (x, y, _), facing = track.position[round(end * 30) - 1], track.facing[round(end * 30) - 1]
            assert 0.8 < np.hypot(x, y) < 4
            assert np.cos(facing - np.arctan2(-y, -x)) > np.cos(np.radians(50))


def test_one_against_a_long_stream_gets_its_turn(one_door):
    starts = [(x, y) for x in (-3, -4.2, -5.4) for y in (-2.4, -1.2, 0, 1.2, 2.4)]
    stream = [walker(f"Extra {i}", (x, y), (10 + x, 1.5 * y)) for i, (x, y) in enumerate(starts)]
    plan = planned(one_door, *stream, walker("Ada", (4, 3), (-7, 4)))
    assert not plan.problems
    assert order_at_the_door(plan).index("Ada") < 13


@pytest.mark.parametrize(
    ("kind", "boxes", "top"),
    [
        ("passage", [floor(half_width=2), box(1, 5, 0, 3, 0.45, 2), box(1, 5, 0, 3, -2, -0.45)], 0.0),
        ("sill", [floor(), box(3, 3.12, 0, 0.42)], 0.0),
        ("ledge", [floor(x1=3), floor(3, z=0.9)], 0.9),
        ("gap", [floor(x1=3), floor(3.8)], 0.0),
        ("stairs", [floor(x1=3), *flight(3, 0, 6, 0.17, 0.28), box(3, 4.7, 0, 4, 0.1)], 1.02),
    ],
)
def test_each_kind_is_found_from_bare_geometry_and_shared(kind, boxes, top):
    ada, bo = mannequin("Ada", start=(-1, 0, 0), goal=(7, 0, top)), mannequin("Bo", 1.75, (6, 0, top), MIDDLE)
    plan = planned(joined_world(boxes), ada, bo)
    assert not plan.problems
    assert nearest(plan, "Ada", "Bo") > 0.5
    assert [(each.name, sorted(each.order)) for each in plan.passages] == [(f"{kind} 1", ["Ada", "Bo"])]


def test_a_marked_place_holds_one_at_a_time(open_floor):
    cast = [walker(name, (-5, y - 1), (5, y - 1), priority=y) for y, name in enumerate(("Ada", "Bo", "Cy"))]
    plan = planned(open_floor, *cast, resources=(Resource("Rug", MIDDLE, 2.5),))
    inside = [np.linalg.norm(track.position, axis=1) < 2.5 for track in plan.tracks.values()]
    assert np.sum(inside, axis=0).max() == 1
    assert [(each.name, each.order) for each in plan.passages] == [("Rug", ("Cy", "Bo", "Ada"))]


@pytest.mark.parametrize("curve", [None, np.linspace((-5, 0, 0), (5, 0, 0), 50)], ids=["planned", "drawn"])
def test_a_door_for_named_characters_sends_the_others_to_the_next(curve):
    cast = walker("Ada", (-3, 1), (3, 1)), walker("Bo", (-5, 0), (5, 0), curve=curve)
    plan = planned(
        joined_world(hall(), partition(0, 3)), *cast, resources=(Resource("Staff", MIDDLE, 0.6, ("Ada",)),)
    )
    assert {each.name: each.order for each in plan.passages} == {"Staff": ("Ada",), "door 1": ("Bo",)}


def test_one_who_may_not_use_the_only_door_is_refused(one_door):
    cast = walker("Ada", (-3, 1), (3, 1)), walker("Bo", (-5, 0), (5, 0))
    with pytest.raises(MotionFusionError, match="Bo has no way but through 'Staff', which is only for Ada"):
        planned(one_door, *cast, resources=(Resource("Staff", MIDDLE, 0.6, ("Ada",)),))


def test_two_narrows_close_together_are_one_use_of_one_door():
    second = [each + np.array([0.85, 0, 0]) for each in partition(0, depth=0.05)]
    plan = planned(joined_world(hall(), partition(0, depth=0.05), second), walker("Ada", (-4, 0), (4, 0)))
    assert [each.order for each in plan.passages] == [("Ada",)]
