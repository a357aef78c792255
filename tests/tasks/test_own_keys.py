"""A Fuse that continues from the animator's own keys, measured on the baked mannequin."""

import bpy
import numpy as np
import pytest
from baked import path_of
from played import furthest_slide, sharpest_jolt

from motion_fusion_addon import api

BONES = ("hips", "head", "hand.L", "hand.R", "foot.L", "foot.R")


def keep_as_own(member):
    """Make a character's fused action the animator's own."""
    mine = member.armature.animation_data.action.copy()
    api.clear()
    member.armature.animation_data_create().action = mine
    member.armature.animation_data.action_slot = mine.slots[0]
    mine.name = "Mine"


def own_walk(speed=None):
    """Ada, with a walk along +X as her own action."""
    ada = api.add_character("Ada", start=(0, 0, 0), goal=(12, 0, 0), speed=speed)
    api.fuse()
    keep_as_own(ada)
    ada.speed = 0
    return ada


def own_bow():
    """Ada, who is slid aside and turned by object keys, and bows with an arm out."""
    ada = api.add_character("Ada", start=(0, 0, 0), goal=(4, 0, 0))
    armature, bones = ada.armature, ada.armature.pose.bones
    for frame, amount in ((1, 0.0), (20, 1.0), (60, 1.5)):
        if frame <= 20:
            armature.location.y, armature.rotation_euler.z = 2 * amount, armature.rotation_euler.z + amount
            armature.keyframe_insert("location", frame=frame)
            armature.keyframe_insert("rotation_euler", frame=frame)
        for name in ("spine", "upper_arm.R"):
            bones[name].rotation_quaternion = (1, 0.25 * amount, 0, 0)
            bones[name].keyframe_insert("rotation_quaternion", frame=frame)
    return ada


@pytest.mark.parametrize(
    ("make", "frame"),
    [(own_bow, 45), *((own_walk, frame) for frame in (70, 75, 80, 85)), (lambda: own_walk(3), 64)],
)
def test_the_hand_over_has_no_slide_and_no_pop(make, frame):
    ada = make()
    own = path_of("Ada", *BONES, frames=range(1, frame + 1))
    usual = sharpest_jolt("Ada", range(25, frame + 1))
    ada.acted_until, ada.goal.location = frame, (5, 6, 0)
    for _ in range(2):
        assert not api.fuse().problems
        assert path_of("Ada", *BONES, frames=range(1, frame + 1)) == pytest.approx(own, abs=1e-5)
    assert furthest_slide("Ada", range(frame, frame + 60)) < 0.02
    assert sharpest_jolt("Ada", range(frame - 2, frame + 25)) < max(1.2 * usual, 0.02)
    assert path_of("Ada", "hips", frames=[bpy.context.scene.frame_end])[0, 0, :2] == pytest.approx(
        (5, 6), abs=0.1
    )


def hips_after(frame, count=45):
    """The pelvis's speed along the floor in m/s, and its height, from the hand-over on."""
    hips = path_of("Ada", "hips", frames=range(frame, frame + count))[:, 0]
    return 30 * np.linalg.norm(np.diff(hips[:, :2], axis=0), axis=1), hips[:, 2]


@pytest.mark.parametrize(("speed", "frame"), [(None, 70), (None, 80), (None, 91), (3, 64), (3, 69)])
def test_a_walk_or_a_run_goes_on_in_stride(speed, frame):
    own_walk(speed).acted_until = frame
    assert not api.fuse().problems
    speeds, heights = hips_after(frame)
    assert speeds.min() > 1.1
    assert speeds[:3].mean() == pytest.approx(speed or 1.35, rel=0.15)
    assert speeds[-15:].mean() == pytest.approx(1.35, rel=0.1)
    assert heights.min() > 0.8


@pytest.mark.parametrize(("speed", "frame"), [(None, 80), (3, 64)])
@pytest.mark.parametrize("then", ["wait", "delay", "turn back", "nothing"])
def test_one_who_has_to_stop_takes_braking_steps(speed, frame, then):
    ada = own_walk(speed)
    ada.acted_until, ada.delay = frame, float(then == "delay")
    if then == "wait":
        api.add_task(ada, "wait", seconds=1)
    ada.goal.location.x = -2
    ada.goal = None if then == "nothing" else ada.goal
    assert not api.fuse().problems
    speeds, heights = hips_after(frame, 75)
    assert 25 < np.argmax(speeds < 0.15) < 70
    assert heights.min() > 0.8
    assert furthest_slide("Ada", range(frame, frame + 75)) < 0.02


@pytest.mark.parametrize(
    ("take", "frame"), [("B3_Walk", 64), ("B3_Walk", 72), ("C03_Run", 23), ("B22_SideStepLeft", 90)]
)
def test_a_real_performer_is_taken_over_from(data, take, frame):
    api.add_clip(data / "takes" / "male1" / f"Male1_{take}.bvh", name="take")
    ada = api.add_character("Ada", start=(0, 0, 0))
    api.apply_clip("take", ada.armature)
    api.remove_clip("take")
    keep_as_own(ada)
    before, at = path_of("Ada", "hips", frames=[frame - 6, frame])[:, 0] * (1, 1, 0)
    usual = sharpest_jolt("Ada", range(max(frame - 25, 1), frame + 1))
    ada.acted_until, ada.goal.location = frame, at + 9 * (at - before) / np.linalg.norm(at - before)
    assert not api.fuse().problems
    assert furthest_slide("Ada", range(frame, frame + 60)) < 0.02
    assert sharpest_jolt("Ada", range(frame - 1, frame + 3)) < 1.2 * usual


def test_others_keep_clear_of_the_acted_part_too():
    own_walk().acted_until = 150
    api.add_character("Bo", start=(3, -3, 0), goal=(3, 3, 0), priority=9)
    assert not api.fuse().problems
    ada, bo = (path_of(name, "hips")[:, 0, :2] for name in ("Ada", "Bo"))
    assert np.linalg.norm(ada - bo, axis=1).min() > 0.5


def test_the_hand_over_is_saved_and_loaded(tmp_path):
    own_bow().acted_until = 45
    api.fuse()
    fused = path_of("Ada", *BONES, frames=(10, 45, 60, 120))
    api.save_shot(tmp_path / "shot.toml")
    bpy.ops.wm.read_homefile(use_empty=True)
    api.load_shot(tmp_path / "shot.toml")
    api.fuse()
    assert path_of("Ada", *BONES, frames=(10, 45, 60, 120)) == pytest.approx(fused, abs=0.003)
