"""What a Fuse does to a rig's actions: its own, the user's, polish and takes."""

import bpy
import numpy as np
import pytest
from rigs.figures import wander
from rigs.staging import build, key, misses, played, reopened

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.rigs.keying import stack
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.core.skeleton.joints import Joint

EXACT = 1e-4


@pytest.fixture
def ada(scene):
    return api.add_character(build()).armature


def own_action(obj, name="Mine"):
    for frame, bend in ((1, 0.0), (20, 0.5)):
        obj.pose.bones["Spine"].rotation_quaternion.x = bend
        obj.pose.bones["Spine"].keyframe_insert("rotation_quaternion", frame=frame)
    obj.animation_data.action.name = name
    return obj.animation_data.action


def tracks(obj):
    return [
        (t.name, t.mute, [strip.action.name for strip in t.strips]) for t in obj.animation_data.nla_tracks
    ]


def moving_curve(obj):
    return next(curve for curve in fcurves_of(rigs.fused_action(obj)) if len(curve.keyframe_points) > 9)


def test_a_second_fuse_replaces_only_its_own_action(ada):
    own_action(ada)
    key(ada)
    motion = key(ada, seed=1)
    assert sorted(bpy.data.actions.keys()) == ["Ada fused", "Mine"]
    assert ada.animation_data.action.name == "Ada fused" and misses(ada, motion).max() < EXACT


def test_the_users_action_survives_saving_and_comes_back_on_clear(ada, tmp_path):
    own_action(ada)
    ada.animation_data.action_blend_type, ada.animation_data.action_influence = "ADD", 0.5
    ada.pose.bones["Head"].location.x = 0.25
    assert misses(ada, key(ada)).max() < EXACT
    key(ada, seed=1)
    ada = reopened(tmp_path)["Ada"]
    assert tracks(ada) == [("[Action Stash]", True, ["Mine"])]
    api.clear()
    data = ada.animation_data
    assert (data.action.name, data.action_blend_type, data.action_influence) == ("Mine", "ADD", 0.5)
    assert bpy.data.actions.keys() == ["Mine"] and not tracks(ada)
    assert ada.pose.bones["Head"].location.x == 0.25 and ada.pose.bones["Hips"].matrix_basis.is_identity


def test_the_users_nla_stays_as_it_was_under_the_fused_action(ada):
    action, data = own_action(ada), ada.animation_data
    data.nla_tracks.new().strips.new("Mine", 1, action)
    data.action = None
    before = tracks(ada)
    assert misses(ada, key(ada)).max() < EXACT
    assert tracks(ada) == before
    api.clear()
    assert tracks(ada) == before and data.action is None


def test_clear_leaves_the_pose_of_a_bone_that_was_never_keyed(ada):
    key(ada)
    ada.pose.bones["HeadTop_End"].location.x = 0.25
    api.clear()
    assert ada.pose.bones["HeadTop_End"].location.x == 0.25


def test_a_rig_held_in_its_rest_position_is_a_problem(ada):
    ada.data.pose_position, rig = "REST", rigs.read_rig(ada)
    (problem,) = rigs.write_keys([rigs.prepare_keys(rig, wander(rig.body), 1)])
    assert "Pose Position" in problem.message and ada.data.pose_position == "REST"


def test_clear_leaves_a_rig_that_had_no_animation_with_none(ada):
    key(ada)
    api.clear()
    assert ada.animation_data is None and not bpy.data.actions


def test_polish_adds_to_the_motion_and_survives_a_longer_fuse(ada, tmp_path):
    key(ada)
    api.add_polish_layer("Ada")
    assert api.add_polish_layer("Ada") == ada.animation_data.action
    bpy.context.scene.frame_set(10)
    hips = ada.pose.bones["Hips"]
    hips.location.y += 0.1  # along the bone, which points up
    hips.keyframe_insert("location", frame=10)

    motion = key(ada, seed=1, frames=70, first_frame=-5)
    ada = reopened(tmp_path)["Ada"]
    gaps = played(ada, range(-5, 65, 3)) - motion.positions()[::3]
    np.testing.assert_allclose(gaps[:, Joint.HEAD] - (0, 0, 0.1), 0, atol=EXACT)
    assert tracks(ada) == [("Motion Fusion", False, ["Ada fused"])]

    api.clear()
    assert bpy.data.actions.keys() == ["Ada polish"]
    key(ada, motion)
    assert ada.animation_data.action.name == "Ada polish" and misses(ada, motion).max() == pytest.approx(
        0.1, abs=EXACT
    )


def test_there_is_nothing_to_polish_or_keep_before_a_fuse(ada):
    for call in (lambda: api.add_polish_layer("Ada"), api.keep_take):
        with pytest.raises(api.MotionFusionError, match="press Fuse first"):
            call()


EDITS = {
    "a value": lambda curve: setattr(curve.keyframe_points[5].co, "y", 9),
    "a deleted key": lambda curve: curve.keyframe_points.remove(curve.keyframe_points[5]),
    "a handle": lambda curve: setattr(curve.keyframe_points[5], "handle_left_type", "VECTOR"),
    "an interpolation": lambda curve: setattr(curve.keyframe_points[5], "interpolation", "CONSTANT"),
    "a modifier": lambda curve: curve.modifiers.new("NOISE"),
}


@pytest.mark.parametrize("tolerance", [0, 0.003])
@pytest.mark.parametrize("edit", EDITS)
def test_an_action_edited_by_hand_is_kept_as_a_take(ada, edit, tolerance):
    motion = key(ada, tolerance=tolerance)
    edited = rigs.fused_action(ada)
    EDITS[edit](moving_curve(ada))
    key(ada, motion, tolerance=tolerance)
    assert rigs.take_names([ada]) == ["Edited 1"] and rigs.fused_action(ada) != edited
    api.use_take("Edited 1")
    assert rigs.fused_action(ada) == edited


@pytest.mark.parametrize("tolerance", [0, 0.003])
def test_saving_renaming_and_selecting_are_no_edits(ada, tmp_path, tolerance):
    key(ada, tolerance=tolerance)
    ada.name, ada.data.bones["Head"].name = "Eve", "Skull"
    point = moving_curve(ada).keyframe_points[3]
    point.select_control_point = not point.select_control_point
    key(reopened(tmp_path)["Eve"], seed=1)
    assert bpy.data.actions.keys() == ["Eve fused"]


@pytest.mark.parametrize("polished", [False, True])
def test_takes_are_switched_and_survive_saving(ada, tmp_path, polished):
    first = key(ada, frames=60)
    assert api.keep_take("Wide é") == "Wide é"
    if polished:
        api.add_polish_layer(ada)
    second = key(ada, seed=1)
    ada = reopened(tmp_path)["Ada"]
    assert rigs.current_take([ada]) is None
    bpy.context.scene.frame_end = 40
    api.use_take("Wide é")
    assert misses(ada, first).max() < EXACT and bpy.context.scene.frame_end == 60
    assert (rigs.current_take([ada]), rigs.take_names([ada])) == ("Wide é", ["Wide é", "Take 1"])
    api.use_take("Take 1")
    api.remove_take("Wide é")
    api.remove_take("Take 1")
    assert misses(ada, second).max() < EXACT and len(bpy.data.actions) == 1 + polished


def test_a_take_needs_a_name_of_its_own(ada):
    key(ada)
    api.keep_take("A")
    for call, name, message in (
        (api.keep_take, "A", "already"),
        (api.keep_take, "é" * 40, "shorten"),
        (api.use_take, "B", "are: 'A'"),
    ):
        with pytest.raises(api.MotionFusionError, match=message):
            call(name)


def test_a_locked_character_does_not_change_with_the_take(ada):
    bo = api.add_character(build(name="Bo"))
    key(ada), key(bo.armature)
    api.keep_take("A")
    key(ada, seed=1)
    held, bo.locked = key(bo.armature, seed=1), True
    api.use_take("A")
    assert misses(bo.armature, held).max() < EXACT


def test_fusing_a_duplicate_leaves_the_original_its_action(ada):
    motion, twin = key(ada), ada.copy()
    bpy.context.scene.collection.objects.link(twin)
    key(twin, seed=1)
    assert misses(ada, motion).max() < EXACT and rigs.fused_action(twin) != rigs.fused_action(ada)


def test_a_failure_half_way_leaves_every_rig_as_it_was(ada, monkeypatch):
    cast = [ada, build(name="Bo"), build(name="Cy"), build(name="Di")]
    own_action(cast[1])
    motion = key(ada)
    rigs.add_polish_layer(ada)
    moving_curve(ada).keyframe_points[0].interpolation = "LINEAR"

    def state():
        playing = [obj.animation_data and (obj.animation_data.action, tracks(obj)) for obj in cast]
        return playing, bpy.data.actions.keys()

    def play_until_the_last(obj, *others, play=stack.play):
        if obj == cast[-1]:
            raise MemoryError
        play(obj, *others)

    before = state()
    monkeypatch.setattr(stack, "play", play_until_the_last)
    with pytest.raises(MemoryError):
        rigs.write_keys(
            [rigs.prepare_keys(rigs.read_rig(obj), wander(motion.body, 20, 1), 1) for obj in cast]
        )
    assert state() == before and misses(ada, motion).max() < EXACT
