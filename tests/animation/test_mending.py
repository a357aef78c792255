"""What validation finds, and what mending, other footsteps and another route make of it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from routing import placed
from staging import box, flight, floor, fused, mannequin

from motion_fusion_addon.core import fuse
from motion_fusion_addon.core.animation import solver
from motion_fusion_addon.core.animation.validation.penetration import frames_near, penetration_depths
from motion_fusion_addon.core.animation.validation.verdict import validate
from motion_fusion_addon.core.clips.library import Library
from motion_fusion_addon.core.geometry.surface import Surface
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import ELBOWS, KNEES, SHOULDERS, WRISTS

OPEN, ADA = floor(half_width=3), mannequin(goal=(4, 0, 0))


@cache
def walk():
    take = fused([OPEN], ADA)
    return take.performances["Ada"], take.schedule.tracks["Ada"]


def surface_with(*boxes):
    return Surface(np.concatenate([OPEN, *boxes]))


def judged(motion, *boxes):
    """With no frame known to be at risk."""
    return validate(motion, ADA, walk()[1], surface_with(*boxes), np.zeros(len(motion), bool))


def solved_among(*boxes):
    """On the track of the open floor, which knows nothing of the boxes."""
    return solver.solve_character(
        ADA, walk()[1], solver.SolverInputs(surface_with(*boxes), Library({}, {}), 30, 0, {})
    )


def rug_with_its_corner_at(point):
    return placed(box(0, 0.6, 0, 0.035, 0, 0.6), 45, point)


def test_open_floor_is_near_nothing():
    motion = walk()[0].motion
    assert not frames_near(
        motion, motion.positions(), motion.soles()[..., 2].min((1, 2)), surface_with()
    ).any()


def test_a_shoe_in_the_corner_of_a_rug_is_reported():
    performance, _ = walk()
    (cut,) = judged(
        performance.motion, rug_with_its_corner_at(performance.footprints[1, :3] + [0.06, 0, 0])
    ).problems
    assert "cm into the set" in cut.message


def test_an_edge_in_a_calf_counts_for_more_than_a_wall_as_deep():
    motion, calf = walk()[0].motion, np.isin(ADA.body.skin_joints, KNEES)
    motion = replace(
        motion, body=replace(ADA.body, skin=ADA.body.skin[calf], skin_joints=ADA.body.skin_joints[calf])
    )
    joints, first = motion.positions(), np.arange(len(motion)) == 0
    x, _, z = min(motion.skin()[0, motion.body.skin_joints == KNEES[0]], key=lambda point: point[0])
    edge, wall = (
        penetration_depths(motion, joints, Surface(box(-1, x + 0.018, -1, top)), first, KNEES[:1]).max()
        for top in (z + 0.06, 2)
    )
    assert wall == pytest.approx(0.018, abs=0.003)
    assert edge > 0.025


def test_a_lurch_is_reported():
    motion = walk()[0].motion
    pushed = np.outer(np.clip(np.arange(len(motion)) - 40, 0, 1), [0.04, 0, 0])
    problems = judged(replace(motion, root=motion.root + pushed)).problems
    assert [each.frame for each in problems if "lurches" in each.message] in ([40], [41])


def test_an_arm_inside_the_trunk_is_reported():
    motion = walk()[0].motion
    rotations, arm = motion.rotations.copy(), [SHOULDERS[1], ELBOWS[1], WRISTS[1]]
    inward = rot.about(rot.X, 0.6 * curves.window(np.arange(len(motion)), 40, 50, 15))
    rotations[:, arm] = rot.multiply(inward[:, None], rotations[:, arm])
    (sunk,) = judged(replace(motion, rotations=rotations)).problems
    assert "right arm" in sunk.message


@pytest.mark.parametrize("ahead", [-0.03, 0.02, 0.07, 0.12])
def test_no_foot_lands_on_the_corner_of_a_rug(ahead, monkeypatch):
    monkeypatch.setattr(solver, "RETRIES", ())
    assert (
        solved_among(rug_with_its_corner_at(solved_among().footprints[2, :3] + [ahead, 0.022, 0])).penetration
        < 0.012
    )


def test_a_hand_is_mended_for_that_stretch_and_nothing_else_changes(monkeypatch):
    free = solved_among().motion
    hand = free.skin()[45, free.body.skin_joints == WRISTS[0]]
    x, y, z = hand[hand[:, 2].argmin()]
    table = box(x - 0.1, x + 0.1, z - 0.03, z + 0.03, y - 0.03, y + 0.3)
    monkeypatch.setattr("motion_fusion_addon.core.animation.sources.cycles.walk.tuck_arms", lambda *_: False)
    assert judged(free, table).penetration > 0.02
    mended = solved_among(table)
    changed = np.abs(mended.motion.rotations - free.rotations).max(2) > 1e-9
    assert mended.penetration < 0.008
    assert set(np.flatnonzero(changed.any(0))) <= {SHOULDERS[0], ELBOWS[0], WRISTS[0]}
    assert np.abs(np.flatnonzero(changed.any(1)) - 45).max() < 40


def test_what_no_mending_frees_takes_another_route(monkeypatch):
    monkeypatch.setattr(solver, "MENDS", 0)
    monkeypatch.setattr("motion_fusion_addon.core.animation.sources.cycles.walk.tuck_arms", lambda *_: False)
    wide = replace(
        ADA,
        body=replace(
            ADA.body,
            skin=ADA.body.skin * np.where(np.isin(ADA.body.skin_joints, ELBOWS)[:, None], [1, 11, 1], 1),
        ),
    )
    boxes = [OPEN, box(1.9, 2.1, 0, 2, 0.56, 0.9)]
    assert not fused(boxes, wide).problems
    monkeypatch.setattr(fuse, "DETOURS", 0)
    assert fused(boxes, wide).problems


def slanted_gap():
    sides = [side + side[..., 1:2] * [0.47, 0, 0] for side in (floor(-2.5, 3), floor(3.5))]
    return [*sides, *(box(-1.5, 8, -3, 3, y, y + 0.1) for y in (0.5, -0.6))], mannequin()


def shallow_crate():
    return [floor(), box(3, 3.75, 0, 1.1)], mannequin(height=1.9)


def lintel_over_stairs_down():
    boxes = [floor(x1=3), *flight(3, 0, 6, -0.18, 0.28), box(4.4, 4.55, 0.37, 4)]
    return boxes, mannequin(height=1.8, goal=(6.5, 0, -1.08), speed=1.3)


@pytest.mark.parametrize("way", [slanted_gap, shallow_crate, lintel_over_stairs_down])
def test_an_awkward_way_is_clean(way):
    take = fused(*way())
    assert not take.problems
    assert take.performances["Ada"].penetration < 0.01
