"""A Fuse, judged on the keys that it leaves."""

import json
import subprocess
import sys

import bpy
import numpy as np
import pytest
from baked import curves_of, keys_of, path_of, state_of_file

from motion_fusion_addon import api
from motion_fusion_addon.blender.memory import last_take
from motion_fusion_addon.blender.scene.blendfile import open_file, save_copy


def test_waypoints_speed_and_final_facing_are_met(scene, ada):
    places = [(2, 3, 0), (6, 3, 0)]
    for place in places:
        api.add_waypoint(ada, at=place)
    ada.goal.location, ada.speed, ada.face = (8, 0, 0), 1.1, bpy.data.objects["Plane"]
    assert not api.fuse().problems

    hips = path_of("Ada", "thigh.L", "thigh.R")[..., :2]
    middle = hips.mean(1)
    gaps = [np.linalg.norm(middle - place[:2], axis=1) for place in places]
    assert max(gap.min() for gap in gaps) < 0.3
    between = middle[gaps[0].argmin() : gaps[1].argmin() + 1]
    assert np.linalg.norm(between[-1] - between[0]) * 30 / (len(between) - 1) == pytest.approx(1.1, rel=0.06)
    left = hips[-1, 0] - hips[-1, 1]
    assert left / np.linalg.norm(left) == pytest.approx((0, -1), abs=0.1)


def test_the_same_shot_and_seed_give_the_same_keys(scene, ada, tmp_path):
    blocked = save_copy(tmp_path / "blocked.blend")
    keys = []
    for seed in (1, 1, 2):
        open_file(blocked).motion_fusion.seed = seed
        api.fuse()
        keys.append(keys_of("Ada"))
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize(("name", "mode"), [("Plane", "EDIT"), ("Ada", "EDIT"), ("Ada", "POSE")])
def test_selection_mode_and_playhead_make_no_difference(scene, ada, tmp_path, name, mode):
    blocked = save_copy(tmp_path / "blocked.blend")
    bpy.context.view_layer.objects.active = bpy.data.objects[name]
    for visited in (mode, "OBJECT"):  # Blender rounds the bones anew on leaving Edit Mode
        bpy.ops.object.mode_set(mode=visited)
    api.fuse()
    expected = keys_of("Ada")
    open_file(blocked).frame_set(40)
    bpy.ops.object.select_all(action="INVERT")
    active = bpy.context.view_layer.objects.active = bpy.data.objects[name]
    bpy.ops.object.mode_set(mode=mode)
    api.fuse()
    assert (keys_of("Ada"), active.mode, bpy.context.scene.frame_current) == (expected, mode, 40)


def test_a_second_fuse_replaces_only_its_own_action(scene, ada, tmp_path):
    ada.armature.pose.bones["head"].keyframe_insert("location", frame=7)
    ada.armature.animation_data.action.name = "Mine"
    api.fuse()
    ada.goal.location.y = 1
    api.fuse()
    open_file(save_copy(tmp_path / "twice.blend"))
    assert len(bpy.data.actions) == 2
    assert [curve.keyframe_points[0].co.x for curve in curves_of(bpy.data.actions["Mine"])] == [7, 7, 7]
    assert path_of("Ada", "hips")[-1, 0, :2] == pytest.approx((1.5, 1), abs=0.1)


def test_the_result_plays_without_the_add_on(scene, ada, tmp_path):
    api.fuse()
    play = (
        "import bpy, os, sys; bpy.ops.wm.open_mainfile(filepath=sys.argv[1]); scene = bpy.context.scene\n"
        "scene.frame_set(45); ada = scene.objects['Ada']; assert not hasattr(scene, 'motion_fusion')\n"
        "print(list(ada.matrix_world @ ada.pose.bones['foot.L'].head), file=sys.stderr); os._exit(0)"
    )
    command = [sys.executable, "-c", play, save_copy(tmp_path / "fused.blend")]
    said = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stderr
    assert json.loads(said.splitlines()[-1]) == pytest.approx(path_of("Ada", "foot.L")[44, 0], abs=1e-5)


def test_a_scene_in_centimetres_gives_the_same_walk(scene, ada):
    api.fuse()
    in_metres = path_of("Ada", "hips", "foot.L")
    bpy.data.batch_remove(list(scene.objects))
    scene.unit_settings.scale_length = 0.01
    bpy.ops.mesh.primitive_plane_add(size=2000)
    api.add_character("Ada", start=(-100, 0, 0), goal=(150, 0, 0)).uid = scene.motion_fusion.cast[0].uid
    api.fuse()
    assert path_of("Ada", "hips", "foot.L") / 100 == pytest.approx(in_metres, abs=0.02)


def test_the_animators_range_is_only_extended(scene, ada):
    scene.frame_start, scene.frame_end = 101, 500
    report = api.fuse().report
    assert (scene.frame_start, scene.frame_end, report["frame_start"]) == (101, 500, 101)
    assert ada.armature.animation_data.action.frame_range[0] == 101
    scene.frame_end = 110
    api.fuse()
    assert scene.frame_end == report["frame_end"] > 110


def test_a_loaded_shots_range_fits_it(scene, write_shot):
    api.load_shot(write_shot())
    assert api.fuse().report["frame_end"] == scene.frame_end < 250


def test_moving_the_armature_moves_its_start(scene, ada):
    api.fuse()
    scene.frame_set(50)
    ada.armature.location.y += 1
    api.fuse()
    assert path_of("Ada", "hips")[[0, -1], 0, :2] == pytest.approx(np.array([(-1, 1), (1.5, 0)]), abs=0.1)


def test_a_drawn_curve_is_followed_whichever_way_it_was_drawn(scene, ada):
    bpy.ops.curve.primitive_nurbs_path_add(rotation=(0, 0, np.pi), location=(1, 0, 0))
    ada.curve, ada.goal.location = bpy.context.object, (3, 0, 0)
    ada.curve.data.bevel_depth, ada.curve.data.splines[0].points[2].co.y = 0.05, -2
    api.fuse()
    hips = path_of("Ada", "hips")[:, 0]
    assert (hips[0, 0], hips[:, 1].max(), hips[-1, 0]) == pytest.approx((-1, 0.75, 3), abs=0.1)


def test_the_report_has_modes_that_cover_the_shot(scene, ada):
    report = json.loads(json.dumps(api.fuse().report))
    modes = report["characters"]["Ada"]["modes"]
    assert [row["mode"] for row in modes] == ["idle", "walk", "idle"]
    assert [row["start"] for row in modes] == [1] + [row["end"] + 1 for row in modes[:-1]]
    assert (report["format"], report["problems"], modes[-1]["end"]) == (1, [], report["frame_end"])
    assert 0 < report["timings"]["fuse"] <= report["timings"]["total"]


def test_cancelling_at_any_step_changes_nothing(scene, ada):
    api.fuse()
    ada.goal.location.y = 1
    before = state_of_file()
    job = api.fuse_job()
    for _ in job:
        assert state_of_file() == before
    assert state_of_file() != before

    ada.goal.location.y = -1
    before, job = state_of_file(), api.fuse_job()
    while next(job).done < 0.5:
        pass
    job.close()
    assert state_of_file() == before


def test_a_refusal_changes_nothing(scene, ada):
    api.fuse()
    api.add_character("Bo", start=(0, 3, 0), goal=(50, 0, 0))
    ada.goal.location.y = 1
    before = state_of_file()
    with pytest.raises(api.MotionFusionError, match="Bo"):
        api.fuse()
    assert state_of_file() == before


def test_a_locked_character_keeps_its_keys_and_is_avoided_where_it_was_moved_by_hand(scene, ada):
    api.fuse()
    ada.locked, ada.armature.location.y = True, 2
    keys = keys_of("Ada")
    api.add_character("Bo", start=(4, 2, 0), goal=(-3, 2, 0))
    assert not api.fuse().problems
    assert keys_of("Ada") == keys
    gaps = np.linalg.norm((path_of("Ada", "hips") - path_of("Bo", "hips"))[:, 0, :2], axis=1)
    assert gaps.min() > 0.5


def test_moving_one_goal_leaves_the_others_keys_alone(scene, ada):
    bo = api.add_character("Bo", start=(-1, 5, 0), goal=(0, 5, 0))
    api.fuse()
    keys, played = keys_of("Ada"), path_of("Ada", "hand.L", "foot.R")
    bo.goal.location.x = 0.5
    api.fuse()
    assert keys_of("Ada") == keys
    bo.goal.location.x = 9
    api.fuse()
    longer = path_of("Ada", "hand.L", "foot.R")
    assert len(longer) > len(played)
    assert longer[: len(played)] == pytest.approx(played, abs=1e-4)


def test_clear_removes_the_fused_keys_but_not_the_blocking(scene, ada):
    api.fuse()
    api.clear()
    assert (len(bpy.data.actions), len(scene.motion_fusion.cast), last_take(scene)) == (0, 1, None)
