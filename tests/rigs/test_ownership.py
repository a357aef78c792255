"""Only what was fused for an object is replaced: no copy, loan or strip of the user's."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from rigs.staging import build, key, misses, reopened
from rigs.test_actions import EXACT, moving_curve, own_action, tracks

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.clips import playing
from motion_fusion_addon.blender.mannequin import add_mannequin
from motion_fusion_addon.blender.rigs.keying.actions import Channel, assign, digest
from motion_fusion_addon.blender.rigs.keying.ownership import MARK, RECORD, is_edited
from motion_fusion_addon.blender.rigs.keying.replacing import replacing
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy


@pytest.fixture
def ada(scene):
    obj = api.add_character(build()).armature
    key(obj)
    return obj


@pytest.fixture(params=["today", "0.1"])
def stamped(request):
    """Leaves an object's marks as they are, or cuts them down to those of version 0.1."""

    def as_first_version(obj):
        for action in list(obj[RECORD].values()):
            for name in ("recorded", "strip"):
                del action[MARK][name]
            del action[MARK]["before"]["values"]
        del obj[RECORD]

    return as_first_version if request.param == "0.1" else lambda obj: None


def strip_of(obj, action, start=100):
    track = obj.animation_data.nla_tracks.new()
    strip = track.strips.new("Mine", start, action)
    track.name, strip.extrapolation = "My track", "NOTHING"
    return strip


@pytest.mark.parametrize("name", ["Mine", "Ada fused.001"])
def test_a_copy_made_active_is_the_users_and_comes_back_on_clear(ada, stamped, tmp_path, name):
    stamped(ada)
    copy = rigs.fused_action(ada).copy()
    copy.name, keys = name, digest(copy)
    assign(ada.animation_data, copy)
    api.clear()
    assert ada.animation_data.action == copy
    key(ada, seed=1)
    ada = reopened(tmp_path)["Ada"]
    assert misses(ada, key(ada, seed=2)).max() < EXACT
    api.clear(), api.clear()
    assert ada.animation_data.action.name == name and digest(ada.animation_data.action) == keys


@pytest.mark.parametrize("polished", [False, True])
@pytest.mark.parametrize("copied", [False, True])
def test_the_users_strip_keeps_our_action_or_its_copy(ada, stamped, copied, polished):
    if polished:
        api.add_polish_layer(ada)
    stamped(ada)
    action = rigs.fused_action(ada).copy() if copied else rigs.fused_action(ada)
    strip, keys = strip_of(ada, action), digest(action)
    for seed in (1, 2):
        assert misses(ada, key(ada, seed=seed)).max() < EXACT
    api.clear()
    assert (strip.action, strip.frame_start, digest(action)) == (action, 100, keys)
    assert tracks(ada) == [("My track", False, [action.name])] and not rigs.has_keys(ada)


def test_a_strip_that_the_user_pushed_down_stays(ada):
    action = rigs.fused_action(ada)
    strip = strip_of(ada, action, 1)
    ada.animation_data.action = None
    assert misses(ada, key(ada, seed=1)).max() < EXACT and strip.action == action


def test_the_users_strip_in_our_track_is_not_pushed_aside(ada):
    api.add_polish_layer(ada)
    strip = ada.animation_data.nla_tracks[0].strips.new("Mine", 50, rigs.fused_action(ada).copy())
    for seed in (1, 2):
        assert misses(ada, key(ada, seed=seed, frames=80)).max() < EXACT
    assert (strip.frame_start, strip.frame_end, len(ada.animation_data.nla_tracks)) == (50, 89, 2)


def test_our_track_is_known_under_another_name(ada, stamped):
    api.add_polish_layer(ada)
    stamped(ada)
    ada.animation_data.nla_tracks[0].name = "Base"
    key(ada, seed=1), key(ada, seed=2)
    assert tracks(ada) == [("Base", False, ["Ada fused"])] and len(bpy.data.actions) == 2


def test_a_renamed_action_is_still_ours_and_is_kept_as_a_take(ada, stamped):
    stamped(ada)
    rigs.fused_action(ada).name = "The good one"
    key(ada, seed=1)
    assert tracks(ada) == [("Take: Edited 1", True, ["The good one"])]


def test_a_fuse_with_the_very_keys_of_a_take_is_no_copy(ada, stamped):
    api.keep_take("A")
    key(ada, seed=1), key(ada)
    stamped(ada)
    assert ada.animation_data.action.name == "Ada fused.001"
    api.clear()
    assert ada.animation_data.action is None and rigs.take_names([ada]) == ["A"]


def test_a_prop_gets_back_its_own_action_as_it_played(ada):
    ball = api.add_prop(ada)
    ball.keyframe_insert("location", frame=1)
    data, action, place = ball.animation_data, ball.animation_data.action, ball.location.copy()
    data.action_extrapolation = "NOTHING"
    with replacing([ball]) as install:
        install(ball, [Channel("", "location", np.arange(3.0), np.eye(3))])
    bpy.context.scene.frame_set(2)
    api.clear()
    assert (data.action, data.action_extrapolation, ball.location) == (action, "NOTHING", place)


def test_our_action_on_another_rig_is_that_rigs_own(ada, stamped):
    stamped(ada)
    action, bo = rigs.fused_action(ada), api.add_character(build(name="Bo")).armature
    assign(bo.animation_data_create(), action)
    key(ada, seed=1), key(bo, seed=1)
    api.clear()
    assert bo.animation_data.action == action and ada.animation_data is None and RECORD not in ada


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicated_rig_has_keys_and_takes_of_its_own(ada, stamped, linked):
    api.keep_take("A")
    motion = key(ada, seed=1)
    stamped(ada)
    bpy.context.view_layer.objects.active = ada
    ada.select_set(True)
    bpy.ops.object.duplicate(linked=linked)
    twin = bpy.context.object
    assert rigs.take_names([twin]) == ["A"]
    rigs.clear_keys(twin)
    rigs.remove_take([twin], "A")
    assert twin.animation_data.action is None and misses(ada, motion).max() < EXACT
    assert rigs.take_names([ada]) == ["A"]


def test_a_track_that_is_only_named_as_a_take_is_none(ada):
    strip_of(ada, rigs.fused_action(ada).copy())
    ada.animation_data.nla_tracks[0].name = "Take: mine"
    with pytest.raises(api.MotionFusionError, match="no take named"):
        api.remove_take("mine")


def test_clear_keeps_the_users_own_stash_and_nla_switch(ada):
    api.clear()
    action, data = own_action(ada), ada.animation_data
    strip_of(ada, action)
    data.nla_tracks[0].name, data.nla_tracks[0].mute, data.use_nla = "[Action Stash]", True, False
    ada.pose.bones["Head"].rotation_mode, ada.pose.bones["Head"].rotation_euler = "XYZ", (7, 0, 0)
    key(ada), api.add_polish_layer(ada), bpy.context.scene.frame_set(3), api.clear()
    assert (data.action, data.use_nla, tracks(ada)) == (action, False, [("[Action Stash]", True, ["Mine"])])
    assert ada.pose.bones["Head"].rotation_euler.x == 7


def test_a_take_played_after_clear_gives_back_the_action_keyed_since(ada):
    api.keep_take("A"), api.clear()
    action = own_action(ada)
    api.use_take("A"), api.clear()
    assert ada.animation_data.action == action


def test_a_fuse_in_tweak_mode_remembers_the_active_action(ada):
    api.clear()
    action, data = own_action(ada), ada.animation_data
    strip_of(ada, action.copy()).select = True
    data.nla_tracks.active, data.use_tweak_mode = data.nla_tracks[0], True
    assert data.action != action
    key(ada)
    data.use_tweak_mode = True
    api.clear()
    assert data.action == action


def test_an_override_knows_its_action_after_saving(scene, tmp_path):
    build()
    path = save_copy(tmp_path / "library.blend")
    scene = new_file()
    with bpy.data.libraries.load(str(path), link=True) as (_, loaded):
        loaded.objects = ["Ada"]
    scene.collection.objects.link(loaded.objects[0])
    key(loaded.objects[0].override_create(remap_local_usages=True))
    ada = reopened(tmp_path)["Ada", None]
    key(ada, seed=1)
    assert bpy.data.actions.keys() == ["Ada fused"]


def test_stopping_a_clips_preview_spares_what_the_user_hung_on_it_or_borrowed(ada, scene):
    player = add_mannequin(playing.PLAYER_NAME, 1.8, playing.PLAYER_COLOUR, scene.collection)
    scene.motion_fusion_library.player = player
    key(player)
    borrowed = strip_of(ada, rigs.fused_action(player))
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.parent = player
    playing.stop(scene)
    assert borrowed.action and "Camera" in scene.objects
    assert not any(playing.PLAYER_NAME in block.name for block in (*bpy.data.objects, *bpy.data.meshes))


def test_actions_of_the_first_version_count_as_edited_only_once_they_are(scene):
    cy = open_file(Path(__file__).parents[1] / "app/format1/shot.blend").objects["Cy"]
    fused = [action for action in bpy.data.actions if MARK in action and action[MARK]["role"] == "fused"]
    assert fused and not any(map(is_edited, fused))
    moving_curve(cy).keyframe_points[4].co.y += 1e-4
    assert is_edited(rigs.fused_action(cy))
