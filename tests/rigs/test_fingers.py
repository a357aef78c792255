"""A clip's fingers, from its own skeleton to the baked hands of any rig."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from played import tasks_in
from rigs.hands import SIGNS, bends, fan, game_bone, key_sign, mannequin_bone, rigify_bone
from rigs.staging import reopened

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.core.clips.formats.bvh import read_bvh
from motion_fusion_addon.core.clips.formats.packing import pack, unpack
from motion_fusion_addon.core.clips.looping import repeated
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.retargeting.digits import finger_slots
from motion_fusion_addon.core.retargeting.reading import read_recording
from motion_fusion_addon.core.skeleton.edits import closed, cut, sampled
from motion_fusion_addon.core.skeleton.fingers import Fingers

HELD = 20
"""Frames for which each sign is held."""


@pytest.fixture
def floor(scene):
    bpy.ops.mesh.primitive_plane_add(size=60)


def signed(*signs, sides="LR"):
    """A mannequin outside the cast, and its action, which makes some signs in turn."""
    member = api.add_character("Signer", start=(0, 25, 0))
    obj = member.armature
    api.remove_character(member)
    for at, sign in enumerate(signs):
        for side in sides:
            for frame in (1 + at * HELD, (at + 1) * HELD - 4):
                key_sign(obj, sign, side, frame)
    for frame in (1, len(signs) * HELD):
        obj.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=frame)
    return obj, obj.animation_data.action


@pytest.fixture(params=["mannequin", "game", "rigify"])
def target(fingered_rigify_file, request, floor):
    """A rig in the cast, and the function that names its finger bones."""
    if request.param == "mannequin":
        return api.add_character("Ada", start=(0, 0, 0), height=1.5).armature, mannequin_bone
    if request.param == "game":
        file = request.getfixturevalue("data") / "rigs/human-male.glb"
        return api.add_character("Ada", start=(0, 0, 0), rig=file).armature, game_bone
    obj = api.add_character("Ada", start=(0, 0, 0), rig=fingered_rigify_file).armature
    obj.pose.bones["f_index.01_master.R"].scale.y = 0.6  # a curl that was left in the pose
    return obj, rigify_bone


@pytest.mark.parametrize("by", ["put on rig", "play"])
def test_hand_signs_survive_on_any_rig(target, by):
    (obj, named), (signer, _) = target, signed(*SIGNS, "spread")
    api.add_clip(signer, name="Signs")
    if by == "play":
        api.add_task(obj, "play", clip="Signs")
        assert not api.fuse().problems
    else:
        assert api.apply_clip("Signs", obj) == []
    for at, (sign, wanted) in enumerate(SIGNS.items()):
        for side in "LR":
            frame = at * HELD + 10
            np.testing.assert_allclose(bends(obj, named, side, frame), wanted, atol=6, err_msg=sign)
            assert fan(obj, named, side, frame) == pytest.approx(
                fan(signer, mannequin_bone, side, frame), abs=6
            )
    assert fan(obj, named, "R", 3 * HELD + 10) > 40


@pytest.mark.parametrize("stored", [False, True])
def test_a_hand_keyed_action_keeps_its_own_fingers(floor, tmp_path, stored):
    obj, action = signed("point", "point", "point", sides="R")
    own = {bone.name: bone.rotation_quaternion.copy() for bone in obj.pose.bones if bone.name[-5:-3] == ".0"}
    if stored:
        api.add_clip(obj, name="Point")
        bpy.data.actions.remove(action)
        obj = reopened(tmp_path)["Signer"]
    api.add_task(api.add_character(obj), "play", clip="Point" if stored else action, seconds=5)
    api.add_task(obj, "wait", seconds=2)
    api.fuse()
    relaxed = bends(obj, mannequin_bone, "L", bpy.context.scene.frame_end)
    np.testing.assert_allclose(
        bends(obj, mannequin_bone, "R", bpy.context.scene.frame_end), relaxed, atol=0.1
    )
    for frame in (30, 60, 100):
        np.testing.assert_allclose(bends(obj, mannequin_bone, "L", frame), relaxed, atol=0.1)
        for name in (name for name in own if name.endswith("R")):
            assert abs(obj.pose.bones[name].rotation_quaternion.dot(own[name])) == pytest.approx(1, abs=1e-6)


def test_a_curl_keyed_on_rigifys_master_control_plays_once(fingered_rigify_file, floor):
    obj = api.add_character("Ada", start=(0, 0, 0), rig=fingered_rigify_file).armature
    master = obj.pose.bones["f_middle.01_master.L"]
    master.scale.y = 0.6
    for frame in (1, 60):
        master.keyframe_insert("scale", frame=frame)
    own = bends(obj, rigify_bone, "L", 30)
    api.add_task(obj, "play", clip=obj.animation_data.action)
    assert not api.fuse().problems
    assert own[2] > 60 and bends(obj, rigify_bone, "L", 30) == pytest.approx(own, abs=1)


@pytest.mark.parametrize(("part", "moved"), [("left_arm", "L"), ("upper_body", "LR"), ("head", "")])
def test_a_part_moves_only_its_own_fingers_and_eases_them(floor, part, moved):
    _, action = signed("fist", "fist")
    obj = api.add_character("Ada", start=(0, 0, 0)).armature
    api.add_task(obj, "wait", seconds=0.5)
    api.add_task(obj, "play", clip=action, part=part, seconds=2)
    api.add_task(obj, "go", to=(5, 0, 0))
    api.fuse()
    for side in "LR":
        index = np.array([bends(obj, mannequin_bone, side, frame)[1] for frame in range(1, 110)])
        assert index[45] == pytest.approx(80 if side in moved else index[0], abs=1)
        assert index[-1] == pytest.approx(index[0], abs=1) and np.abs(np.diff(index)).max() < 8


@pytest.mark.parametrize("by", ["handshake", "wave", "pin"])
def test_a_grasp_prevails_in_its_own_hand(floor, by):
    _, action = signed("fist", "fist")
    obj = api.add_character("Ada", start=(0, 0, 0), heading=0).armature
    api.add_task(obj, "play", clip=action, part="upper_body", seconds=9)
    if by == "pin":
        api.add_task(obj, "wait", seconds=4)
        api.add_pin(obj, target=(0.4, -0.2, 1.1), frames=(40, 80))
    else:
        api.add_task(obj, by, at=(1.5, 0, 0), label="hello")
        api.add_task(api.add_character("Bo", start=(3, 0, 0)), "join", task="hello")
    task = tasks_in(api.fuse(), "Ada")[-1]
    frame = (task["start"] + task["end"]) // 2
    assert bends(obj, mannequin_bone, "L", frame)[1] == pytest.approx(80, abs=1)
    wanted = {"handshake": 48, "wave": 3, "pin": 26}[by]
    assert bends(obj, mannequin_bone, "R", frame)[1] == pytest.approx(wanted, abs=1)


def test_a_library_action_brings_its_fingers_and_a_capture_with_stubs_brings_none(floor, data):
    api.add_clip(data / "clips/dialects/human-base-animations.glb", action="Punch_Jab", name="Jab")
    obj = api.add_character("Ada", rig=data / "rigs/human-male.glb").armature
    api.apply_clip("Jab", obj)
    np.testing.assert_allclose(bends(obj, game_bone, "R", 10)[1:], 77, atol=3)
    assert read_recording(read_bvh(data / "clips/cmu/02_01.bvh"), "walk").fingers is None


def test_an_action_that_leaves_the_fingers_at_rest_or_scales_one_away_has_none(floor):
    obj, action = signed("fist", sides="")
    assert rigs.read_action(obj, action).fingers is None
    key_sign(obj, "fist", "L", 1)
    obj.pose.bones["f_ring.01.L"].scale = (0, 0, 0)
    obj.pose.bones["f_ring.01.L"].keyframe_insert("scale", frame=1)
    assert rigs.read_action(obj, action).fingers is None


def test_edits_and_packing_keep_the_fingers_and_a_loop_has_no_seam():
    clip = starter_clip(Mode.IDLE)
    count = len(clip.motion)
    fingers = Fingers.unposed(count)
    fingers.bends[..., 0], fingers.weight[:, 1] = np.linspace(0, 1, count)[:, None, None, None], 1
    motion = replace(clip.motion, fingers=fingers)
    kept = unpack(pack(motion), "take").fingers
    np.testing.assert_allclose(kept.bends, fingers.bends, atol=2e-4)
    assert (kept.weight == fingers.weight).all() and unpack(pack(clip.motion), "take").fingers is None
    assert (cut(motion, slice(3, 9)).fingers.bends == fingers.bends[3:9]).all()
    assert sampled(motion, np.array([(count - 1) / 2])).fingers.bends[0, 1, 2, 1, 0] == pytest.approx(0.5)
    looped = repeated(replace(clip, motion=motion), 3 * count).motion.fingers.bends
    assert len(looped) == 3 * count and np.abs(np.diff(looped, axis=0)).max() < 0.1
    assert np.abs(closed(motion).fingers.bends[-1] - fingers.bends[0]).max() < 0.02


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_a_hand_of_fewer_fingers_poses_all_four_and_gets_its_own_back(count):
    slots = [finger_slots(rank, count) for rank in range(count)]
    assert [each for _, stands_for in slots for each in stands_for] == [1, 2, 3, 4]
    assert all(slot in stands_for for slot, stands_for in slots)
