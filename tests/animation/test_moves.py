"""What the solver makes of each way of moving."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from staging import box, floor, fused, mannequin, obstacle

from motion_fusion_addon.core.animation.cast import solve_cast
from motion_fusion_addon.core.animation.validation.penetration import penetration_depths
from motion_fusion_addon.core.animation.validation.verdict import at_risk, validate
from motion_fusion_addon.core.fuse import FuseMemos
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.memo import Memo
from motion_fusion_addon.core.model.abilities import abilities_of
from motion_fusion_addon.core.model.shot import Shot
from motion_fusion_addon.core.model.track import Track
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.skeleton.body import GRAVITY
from motion_fusion_addon.core.skeleton.joints import ELBOWS, KNEES, SHOULDERS, WRISTS, to_local
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body

OPEN = [floor(-4, 30, half_width=5)]


@cache
def across(kind, size, height=1.75, fps=30, depth=0.12):
    """The performance and the track of a mannequin that passes one obstacle."""
    boxes, end = obstacle(kind, size, depth)
    take = fused(boxes, mannequin(height=height, goal=(6, 0, end)), fps=fps)
    assert not take.problems
    return take.performances["Ada"], take.schedule.tracks["Ada"]


def frames_of(track: Track, mode):
    (phase,) = (phase for phase in track.phases if phase.manner.mode == mode)
    return slice(phase.start, phase.end)


def judged(motion, track, surface):
    return validate(motion, mannequin(), track, surface, at_risk(track, mannequin(), motion.fps))


def assert_natural(motion):
    """No pop of the pelvis or of a joint, and no knee or elbow bent backwards."""
    local = rot.to_rotvec(to_local(motion.rotations))
    spin = rot.angle_of(rot.multiply(motion.rotations[1:], rot.inverse(motion.rotations[:-1])))
    assert rot.norm(np.diff(motion.root[:, :2], 2, axis=0)).max() * motion.fps**2 < 18
    assert np.degrees(spin.max()) * motion.fps < 1300
    assert local[:, KNEES, 1].min() > -1e-6
    assert local[:, ELBOWS, 1].max() < 1e-6


@pytest.mark.parametrize(("height", "fps"), [(1.1, 24), (1.75, 30), (2.1, 60)])
@pytest.mark.parametrize("mode", ["stoop", "step_over", "stairs", "jump", "drop", "climb"])
def test_every_mode_is_clean_at_any_size_and_frame_rate(mode, height, fps):
    can = abilities_of(mannequin_body(height))
    sizes = {"stoop": 1.1 * can.stoop, "step_over": 0.8 * can.step_over_height, "stairs": 0.5 * can.kerb}
    performance, track = across(mode, sizes.get(mode) or 0.85 * getattr(can, mode), height, fps)
    assert mode in [phase.manner.mode for phase in track.phases]
    assert performance.skate < 0.005
    assert performance.penetration < 0.015
    assert_natural(performance.motion)


@pytest.mark.parametrize("headroom", [1.65, 1.5, 1.3])
def test_a_stoop_is_only_as_deep_as_the_opening_needs(headroom):
    skin = across("stoop", headroom)[0].motion.skin()
    under = np.abs(skin[..., 0] - 3.06) < 0.06
    assert headroom - 0.1 < skin[..., 2][under].max() < headroom


@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_stairs_are_taken_one_tread_at_a_time(rise):
    prints = across("stairs", rise)[0].footprints
    treads = prints[np.argsort(prints[:, 0]), 2] / rise
    assert treads == pytest.approx(treads.round(), abs=0.02)
    assert set(np.diff(treads.round())) == {0, 1}


def test_a_jump_is_ballistic_between_two_crouches():
    performance, track = across("jump", 1.0)
    frames = frames_of(track, "jump")
    height, flying = performance.motion.root[frames, 2], ~performance.contacts[frames].any(1)
    ((off, on),) = curves.runs(flying)
    assert np.diff(height[off + 2 : on - 2], 2).mean() * 30**2 == pytest.approx(-GRAVITY, rel=0.1)
    assert max(height[:off].min(), height[on:].min()) < 0.8 * height[0]


def test_a_climb_puts_both_palms_on_the_ledge():
    motion = across("climb", 0.9)[0].motion
    palms = motion.positions()[:, WRISTS] + rot.rotate(motion.rotations[:, WRISTS], motion.body.palm)
    on_top = ((np.abs(palms[..., 2] - 0.9) < 0.01) & (palms[..., 0] > 3)).all(1)
    assert on_top.sum() > 20
    assert np.ptp(palms[on_top], axis=0).max() < 0.02


@pytest.mark.parametrize("depth", [0.0, 0.02])
def test_the_feet_clear_a_board_of_no_thickness(depth):
    assert across("step_over", 0.4, depth=depth)[0].penetration < 0.01


def test_in_a_tight_gap_the_shoulders_turn():
    motion = across("gap", 0.52)[0].motion
    left, right = motion.positions()[np.abs(motion.root[:, 0] - 3.15).argmin(), SHOULDERS]
    assert abs(left[0] - right[0]) > 0.12


def test_the_arms_keep_off_the_walls_beside_a_drop():
    boxes, end = obstacle("drop", 1.0)
    walls = [box(-1.5, 8, -1, 3, y, y + 0.1) for y in (0.42, -0.52)]
    assert fused([*boxes, *walls], mannequin(goal=(6, 0, end))).performances["Ada"].penetration < 0.01


@pytest.mark.parametrize("speed", [0.6, 1.4, 3.5])
def test_in_sharp_turns_one_foot_passes_round_the_other(speed):
    walker = mannequin(via=((3, 0, 0), (2.5, 1.5, 0), (4, -1, 0)), heading=2.5, face=(0, 3, 0), speed=speed)
    performance = fused(OPEN, walker).performances["Ada"]
    motion = performance.motion
    heel, _, tip = np.moveaxis(motion.soles(), 2, 0)
    along = heel + np.linspace(0.15, 0.85, 6)[:, None, None, None] * (tip - heel)
    assert rot.norm(along[:, None, :, 0] - along[None, :, :, 1]).min() > 0.9 * motion.body.foot_width
    assert performance.skate < 0.01
    assert_natural(motion)


def test_a_take_that_cuts_the_set_or_slides_is_reported():
    performance, track = across("stoop", 1.5)
    lower = World(np.concatenate(obstacle("stoop", 1.35)[0])).surface
    (cut,) = judged(performance.motion, track, lower).problems
    assert "cm into the set" in cut.message
    assert (
        penetration_depths(
            performance.motion, performance.motion.positions(), lower, np.ones(len(track), bool)
        )[cut.frame].max()
        > 0.025
    )

    motion = performance.motion
    drift = np.outer(np.arange(len(motion)) / 30, [0, 0.05, 0])
    sliding = replace(motion, root=motion.root + drift)
    (slip,) = judged(sliding, track, World(floor()).surface).problems
    assert "slip by 5.0 cm/s" in slip.message


def test_a_joint_that_snaps_is_reported():
    performance, track = across("stoop", 1.5)
    rotations = performance.motion.rotations.copy()
    rotations[20:, WRISTS[0]] = rot.multiply(rotations[20:, WRISTS[0]], rot.about(rot.Z, 1.5))
    (snap,) = judged(replace(performance.motion, rotations=rotations), track, World(floor()).surface).problems
    assert ("left wrist snaps" in snap.message, snap.frame) == (True, 20)


def test_a_longer_shot_leaves_a_motion_as_it_was_and_a_repeat_reuses_it():
    world, memory, ada = World(np.concatenate(OPEN)), FuseMemos(), mannequin(goal=(3, 0, 0))
    first, again, longer = (
        fused(world, ada, mannequin("Bo", start=(0, 3, 0), goal=(x, 3, 0)), memory=memory).performances["Ada"]
        for x in (3, 3, 20)
    )
    assert np.shares_memory(first.motion.rotations, again.motion.rotations)
    assert np.abs(longer.motion.rotations[: len(first.motion)] - first.motion.rotations).max() < 1e-9


def test_the_poses_of_every_attempt_are_kept_until_a_fuse_does_without_them():
    world, poses, shot = World(floor()), Memo(), Shot((mannequin(),))
    plans = [fused(world, mannequin(goal=(x, 0, 0))).schedule for x in (1, 2)]

    def solved(*attempts):
        found = [drain(solve_cast(shot, plan, world.surface, poses))["Ada"] for plan in attempts]
        poses.expire(1)
        return [each.motion.rotations for each in found]

    first = solved(*plans)
    assert list(map(np.shares_memory, first, solved(*plans))) == [True, True]
    solved(plans[0])
    assert list(map(np.shares_memory, first, solved(*plans))) == [True, False]
