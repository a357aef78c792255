"""Sitting: seats found from their shape, places shared, and what is refused."""

import numpy as np
import pytest
from furniture import seat, table, world_of
from staging import box, fused, mannequin

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.geometry.seats import edges_of_thing
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.things import Thing
from motion_fusion_addon.core.skeleton.joints import ANKLES, WRISTS, Joint
from motion_fusion_addon.core.tasks.go import Go
from motion_fusion_addon.core.tasks.join import Join
from motion_fusion_addon.core.tasks.sit import Sit
from motion_fusion_addon.core.tasks.wait import Wait
from motion_fusion_addon.core.tasks.wave import Wave

CHAIR, BENCH = Thing("Chair", seat()), Thing("Bench", seat(width=1.5))


def sitter(*tasks, name="Ada", start=(3, 1, 0), goal=None, **settings):
    return mannequin(name, start=start, goal=goal, tasks=tasks, **settings)


def seated(take, name="Ada", below=0.62):
    """The frames on which the hips are down."""
    return np.flatnonzero(take.performances[name].motion.root[:, 2] < below)


@pytest.mark.parametrize("degrees", [0, 33, 200])
@pytest.mark.parametrize(
    ("keys", "facings"), [({}, 1), ({"arms": True, "width": 0.6}, 1), ({"back": False}, 4)]
)
def test_the_front_is_where_no_back_or_arm_is(degrees, keys, facings):
    own = rot.rotate(rot.about(rot.Z, np.radians(degrees)), seat(**keys))
    edges = edges_of_thing(own, world_of(own).surface, 1.75)
    front = min(edges, key=lambda edge: abs(rot.wrapped(edge.facing - np.radians(degrees))))
    assert len(edges) == facings
    assert abs(rot.wrapped(front.facing - np.radians(degrees))) < 0.01
    assert front.at(front.width / 2, 0.15) == pytest.approx((0, 0, 0.45), abs=0.025)


def test_it_sits_for_its_time_with_its_feet_still_and_its_weight_over_them():
    take = fused(world_of(CHAIR.triangles), sitter(Sit(on=CHAIR, seconds=3), goal=(3, -1, 0)))
    motion, down = take.performances["Ada"].motion, seated(take)
    joints, sinking = (
        motion.positions(),
        np.abs(np.diff(motion.positions()[:, Joint.HEAD], axis=0)).max(1) * 30,
    )
    assert not take.problems
    assert take.performances["Ada"].handling["seat_gap"] < 0.015
    assert 3 < len(down) / 30 < 5
    assert np.ptp(joints[down][:, ANKLES], axis=0).max() < 0.005
    sit, rise, _ = take.schedule.tracks["Ada"].timeline
    for first, lowering in (
        (sit.start + sit.segment.moves_from, sit.segment.lowering),
        (rise.start, rise.segment.lowering),
    ):
        assert 1.5 <= np.ptp(np.flatnonzero(sinking[first : first + len(lowering)] > 0.05)) / 30 <= 2.5
    assert joints[down[0] - 3, Joint.HEAD, 0] > joints[down[0], ANKLES, 0].mean() - 0.05


def test_it_sidles_in_at_a_table():
    take = fused(world_of(CHAIR.triangles, table(0.45, 1.2, 0.74)), sitter(Sit(on=CHAIR, seconds=1)))
    track = take.schedule.tracks["Ada"]
    between = (np.abs(track.position[:, 1]) < 0.3) & (np.abs(track.position[:, 0]) < 0.4)
    assert not take.problems
    assert np.abs(rot.wrapped(track.facing[between])).max() < 0.1


def test_a_child_climbs_on_and_lets_its_feet_hang():
    take = fused(world_of(CHAIR.triangles), sitter(Sit(on=CHAIR), Wait(seconds=4), height=1.1))
    motion = take.performances["Ada"].motion
    assert not take.problems
    assert motion.soles()[-90:, ..., 2].min() > 0.08
    assert np.ptp(motion.positions()[-90:, ANKLES[0], 0]) > 0.02


@pytest.mark.parametrize(
    ("height", "depth"), [(0.5, 0.3), (0.22, 3.0), (0.52, 2.0)], ids=["wall", "step", "bed"]
)
def test_a_point_of_the_set_is_sat_at(height, depth):
    take = fused(world_of(box(-depth, 0, 0, height, -3, 3)), sitter(Sit(at=(-0.12, 1.3, height))))
    x, y, z = take.performances["Ada"].motion.root[-1]
    assert not take.problems
    assert -0.35 < x < -0.05
    assert (y, z) == pytest.approx((1.3, height + 0.1), abs=0.04)


def test_two_share_a_bench_and_a_third_waits_for_a_place():
    cast = [
        sitter(Sit(on=BENCH, seconds=4), start=(2, -1, 0), goal=(3, -4, 0)),
        sitter(Sit(on=BENCH), name="Bo", start=(2, 1, 0)),
        sitter(Sit(on=BENCH), name="Cy", start=(5, 0, 0)),
    ]
    take = fused(world_of(BENCH.triangles), *cast)
    ada, bo, cy = (seated(take, who.name) for who in cast)
    assert not take.problems
    assert len(np.intersect1d(ada, bo)) > 60
    assert cy[0] > ada[-1]


def test_one_who_sits_stays_for_a_wave_and_until_its_next_cue():
    ada = sitter(Sit(on=CHAIR), Wave(label="hello"), Go(to=(3, 3, 0), after="gone"))
    bo = sitter(Join(task="hello"), Go(to=(6, -5, 0), label="gone"), name="Bo", start=(3, -2, 0))
    take = fused(world_of(CHAIR.triangles), ada, bo)
    wave, gone = take.schedule.tracks["Bo"].timeline
    down, joints = seated(take), take.performances["Ada"].motion.positions()
    assert not take.problems
    assert down[0] < wave.start < gone.end < down[-1] < gone.end + 45
    assert joints[wave.start + 40, WRISTS, 2].max() > 1.0


@pytest.mark.parametrize(
    ("thing", "others", "why"),
    [
        (box(-0.05, 0, 0, 1.6, -0.4, 0.4), [], "no surface to sit on"),
        (box(-0.5, 0, 0, 1.3, -0.4, 0.4), [], r"1\.30 m high, and this body sits on 0\.14 to"),
        (seat(), [table(0.1, 0.9, 0.74)], "no room to get to it"),
    ],
)
def test_a_bad_seat_is_refused(thing, others, why):
    with pytest.raises(MotionFusionError, match=f"Ada can't sit on 'It': .*{why}"):
        fused(world_of(thing, *others), sitter(Sit(on=Thing("It", thing))))


def test_a_seat_that_is_taken_for_good_is_refused():
    with pytest.raises(MotionFusionError, match="Bo can't sit on 'Chair': it is taken for good by Ada"):
        fused(
            world_of(CHAIR.triangles),
            sitter(Sit(on=CHAIR)),
            sitter(Sit(on=CHAIR), name="Bo", start=(5, -2, 0)),
        )
