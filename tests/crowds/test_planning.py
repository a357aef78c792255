"""Crowds are planned apart, off the walls, in their shares, and evenly from the first frame to the last."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from boxes import triangles_of
from scipy.spatial.distance import pdist

from motion_fusion_addon.core.crowds import discs, planning, replanning
from motion_fusion_addon.core.crowds.blocking import discs_of
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.model.crowd import Crowd
from motion_fusion_addon.core.model.things import Thing
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.progress import drain

SAMPLES = discs.samples_for(16)
OPEN = [((0, 0, -0.2), (24, 18, 0))]
STREET = [((0, 0, -0.2), (30, 24, 0)), ((6, 6, 0), (30, 24, 9))]
"""Two arms, 6 m wide, round a closed building."""


def triangles(boxes):
    return np.concatenate([triangles_of(*box) for box in boxes])


def venues(boxes, *crowds):
    world = World(triangles(boxes))
    found = [drain(planning.venue_of(crowd, world)) for crowd in crowds]
    planning.check_room(found)
    return found, world


def plan(boxes, **keys):
    return drain(planning.plan_alone(*venues(boxes, Crowd(name="People", **keys)), SAMPLES))[0]


def places(*plans):
    """(samples, extras, 2), from the first frame on."""
    return discs_of([each for one in plans for each in one.blockings], SAMPLES).centres[discs.BEFORE :]


def walks(one):
    return [each for each in one.blockings if each.party.activity == "walk"]


def distance_to(box, points):
    low, high = np.array(box)[:, :2]
    return np.linalg.norm(points - points.clip(low, high), axis=-1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("detail", ["full", "instanced"])
def test_all_stay_apart_and_clear_of_random_obstacles(seed, detail):
    random = np.random.default_rng(seed)
    corners, sizes = random.uniform((1, 1), (21, 15), (7, 2)), random.uniform(0.05, 2.5, (7, 3))
    things = [((*at, 0), (*(at + size[:2]), 0.1 + size[2])) for at, size in zip(corners, sizes, strict=True)]
    one = plan(OPEN + things, count=24, seed=seed, detail=detail)
    at = places(one)
    assert at.shape[1] == 24
    assert min(pdist(now).min() for now in at) > 0.68
    assert min(distance_to(thing, at).min() for thing in things) > 0.28
    assert (at > 0.28).all() and (at < (23.72, 17.72)).all()


def test_the_shares_are_kept_and_a_larger_count_adds_to_the_same_people():
    one = plan(OPEN, count=40, walking=2, in_groups=1, talking=1, standing=0)
    sorts = Counter()
    for each in one.blockings:
        sorts[each.party.activity, len(each.party.extras) > 1] += len(each.party.extras)
    assert sorts.keys() == {("walk", False), ("walk", True), ("talk", True)}
    assert np.allclose([sorts["walk", False], sorts["walk", True], sorts["talk", True]], (20, 10, 10), atol=2)
    fewer = plan(OPEN, count=30, walking=2, in_groups=1, talking=1, standing=0)
    assert {e for each in fewer.blockings for e in each.party.extras} < {
        e for each in one.blockings for e in each.party.extras
    }


def test_those_who_walk_are_under_way_from_the_first_frame_to_the_last():
    at = np.concatenate([each.paths[discs.BEFORE :, :, :2] for each in walks(plan(OPEN, count=30))], axis=1)
    moving = (np.linalg.norm(np.diff(at, axis=0), axis=2) / discs.STEP > 0.5).mean(1)
    assert moving[0] > 0.8
    assert moving.min() > 0.6


def test_a_steady_crowd_keeps_the_speeds_of_its_loops():
    for each in walks(plan(OPEN, count=30, detail="instanced")):
        speeds = np.linalg.norm(np.diff(each.paths[..., :2], axis=0), axis=2) / discs.STEP
        assert np.abs(speeds / each.party.speed - 1).max() < 0.02


def test_a_group_stays_together():
    groups = walks(plan(OPEN, count=20, walking=0, in_groups=1, talking=0, standing=0))
    gaps = [pdist(now).max() for each in groups if len(each.party.extras) > 1 for now in each.paths[..., :2]]
    assert 0.7 < min(gaps) <= max(gaps) < 1.1


def test_nobody_is_in_a_closed_building_or_on_its_roof_and_some_go_round_its_corner():
    one = plan(STREET, count=20)
    at = places(one)
    assert distance_to(STREET[1], at).min() > 0.28
    assert np.allclose(one.venue.floor.under(at)[..., 2], 0, atol=0.01)
    assert ((at[..., 0].max(0) > 7) & (at[..., 1].max(0) > 7)).any()


def test_an_area_keeps_them_in_and_entrances_are_found_where_its_floor_goes_on():
    walls = [((0, 0, 0), (24, 4, 3)), ((0, 12, 0), (24, 18, 3))]
    area = Thing("Lane", triangles([((4, 4, 0.2), (20, 12, 0.25))]))
    one = plan(OPEN + walls, count=10, area=area)
    assert (np.abs(places(one) - (12, 8)) < (8, 4)).all()
    ways_out = one.venue.entrances.places[one.venue.entrances.weights == 1]
    assert (np.abs(ways_out[:, 0] - 12) > 5).all()
    assert ways_out[:, 0].min() < 12 < ways_out[:, 0].max()


def test_those_who_walk_go_between_marked_entrances_even_outside_the_area():
    area = Thing("Middle", triangles([((6, 0, -0.2), (18, 18, 0))]))
    one = plan(
        OPEN,
        count=6,
        area=area,
        entrances=((2, 9, 0), (22, 9, 0)),
        walking=1,
        in_groups=0,
        talking=0,
        standing=0,
    )
    at = places(one)
    assert at[..., 0].min() < 5 and at[..., 0].max() > 19
    assert np.percentile(np.abs(at[..., 1] - 9), 80) < 3


def test_an_upper_storey_is_used_if_it_is_the_area():
    upper = ((0, 0, 3), (14, 12, 3.2))
    one = plan([*OPEN, upper], count=8, area=Thing("Deck", triangles([upper])))
    assert np.allclose(one.venue.floor.under(places(one))[..., 2], 3.2, atol=0.01)


def test_nobody_crosses_a_kerb():
    kerb = ((12, 0, 0), (24, 18, 0.15))
    sides = places(plan([*OPEN, kerb], count=24))[..., 0] > 12
    assert (sides == sides[0]).all()
    assert 0 < sides[0].sum() < 24


@pytest.mark.parametrize("detail", ["full", "instanced"])
def test_too_many_are_refused_with_a_number_that_fits(detail):
    small = [((0, 0, -0.2), (13, 11, 0))]
    with pytest.raises(MotionFusionError, match="has 500 people") as refusal:
        plan(small, count=500, detail=detail)
    most = int(re.search(r"and (\d+) fit", str(refusal.value))[1])
    assert most > 12
    assert places(plan(small, count=most, detail=detail)).shape[1] == most


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (
            {"area": Thing("Wall", triangles([((3, 3, 0), (9, 3.2, 3))]))},
            "'Wall' has no floor .* 0 people fit",
        ),
        ({"area": Thing("Land", triangles([((0, 0, -1), (900, 900, 0))]))}, "at most 400 m square"),
        ({"entrances": ((5, 5, 8),)}, r"entrance at \(5.0, 5.0, 8.0\) is 8.0 m from"),
        (dict.fromkeys(("walking", "in_groups", "talking", "standing", "sitting"), 0), "All the shares"),
    ],
)
def test_refusals_name_their_cause(keys, said):
    with pytest.raises(MotionFusionError, match=said):
        plan([*OPEN, ((3, 3, 0), (9, 3.2, 3))], count=5, **keys)


def test_two_crowds_share_a_floor_and_its_room():
    first, second = Crowd(name="A", id=1, count=15), Crowd(name="B", id=2, count=15, detail="instanced")
    at = places(*drain(planning.plan_alone(*venues(OPEN, first, second), SAMPLES)))
    assert at.shape[1] == 30
    assert min(pdist(now).min() for now in at) > 0.68
    with pytest.raises(MotionFusionError, match="beside the other crowds"):
        venues(OPEN, replace(first, count=70), replace(second, count=40))


def test_only_those_in_the_way_give_way():
    first = plan(OPEN, count=30)
    way = np.linspace((2, 2), (22, 16), SAMPLES)[:, None]
    hero = discs.Discs(way, np.array([0.45]))
    after = drain(replanning.given_way(first, hero, hero[:0]))
    assert places(after).shape[1] == 30
    assert np.linalg.norm(places(after) - way[discs.BEFORE :], axis=2).min() > 0.8
    assert min(pdist(now).min() for now in places(after)) > 0.68
    moved = [each for each in first.blockings if each not in after.blockings]
    assert 0 < len(moved) < len(first.blockings) / 2
