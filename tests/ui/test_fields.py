"""The fields that store nothing: a height, a time in its other unit, and the Library's search."""

import bpy
import numpy as np
import pytest
from baked import path_of

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips.store import store_motion
from motion_fusion_addon.blender.rigs import read_action, read_rig
from motion_fusion_addon.ui.library import is_found


@pytest.mark.parametrize("rig", [None, "human-male.glb", "template.fbx"])
def test_a_height_scales_a_fused_character_about_its_start(request, scene, rig):
    rig = rig and request.getfixturevalue("data") / "rigs" / rig
    ada = api.add_character("Ada", rig=rig, height=1.8, start=(-2, 1, 0), goal=(1, 1, 0))
    api.fuse()
    scene.frame_set(40)
    assert ada.height == pytest.approx(1.8, abs=1e-3)
    ada.height = 1.2
    assert not api.fuse().problems
    assert read_action(ada.armature).root[0] == pytest.approx((-2, 1, 0.62), abs=0.08)
    api.clear()
    assert (ada.height, read_rig(ada.armature).body.height) == pytest.approx((1.2, 1.2), abs=1e-3)
    assert ada.start.matrix_world.translation[:] == pytest.approx((-2, 1, 0), abs=1e-3)


def test_every_time_can_be_set_in_either_unit(scene, ada):
    scene.frame_start, member = 101, scene.motion_fusion.cast[0]
    stop, pin, task = api.add_waypoint(ada), api.add_pin(ada), api.add_task(ada, "wait")
    stop.time_in_frames, stop.wait_in_frames, pin.frame_end_in_seconds = 161, 15, 3
    task.time_in_frames, task.seconds_in_frames, member.acted_until_in_seconds = 131, 45, 0.5
    assert (stop.time, stop.wait, pin.frame_end) == (2, 0.5, 191)
    assert (task.time, task.seconds, member.acted_until) == (1, 1.5, 116)
    assert (stop.time_in_frames, pin.frame_end_in_seconds, member.arrive_in_frames) == (161, 3, 0)
    for owner in (member, stop, pin, task, api.add_look(ada)):
        own = owner.bl_rna.properties
        times = [each.identifier for each in own if each.unit == "TIME_ABSOLUTE" and not each.is_skip_save]
        assert all(f"{name}_in_frames" in own for name in times)


def test_the_api_takes_a_time_with_its_unit(scene):
    scene.frame_start = 101
    ada = api.add_character("Ada", goal=(3, 0, 0), delay="15f", arrive="401f")
    talk = api.add_task(ada, "talk", seconds="60 F", time="1.5s", speaks="0-30f, 1.5-2")
    stop, pin = api.add_waypoint(ada, time="161f", wait="30f"), api.add_pin(ada, frames=("1s", "2s"))
    assert (ada.delay, ada.arrive, talk.seconds, talk.time, talk.speaks) == (0.5, 10, 2, 1.5, "0-1, 1.5-2")
    assert (stop.time, stop.wait, pin.frame_start, pin.frame_end) == (2, 1, 131, 161)
    with pytest.raises(api.MotionFusionError, match="'time' must be"):
        api.add_waypoint(ada, time="50f")


def test_a_shot_file_takes_a_time_with_its_unit(scene, tmp_path):
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "floor.obj"))
    bpy.data.libraries.write(str(tmp_path / "floor.blend"), {*bpy.data.objects})
    ada = (
        '[[character]]\nname = "Ada"\nstart = [0, 0, 0]\ngoal = [3, 0, 0]\n'
        'stop = [{ at = [1, 0, 0], time = "49f", wait = "12f" }]\n'
        'look = [{ at = [0, 3, 1], frames = ["1s", 40] }]'
    )
    (tmp_path / "a.toml").write_text(f'set = "floor.obj"\nfps = 24\n{ada}')
    member = api.load_shot(tmp_path / "a.toml").motion_fusion.cast[0]
    assert (member.waypoints[0].time, member.waypoints[0].wait, member.looks[0].frame_start) == (2, 0.5, 25)
    (tmp_path / "c.toml").write_text('set = "floor.obj"\nseconds = "96 frames"')
    with pytest.raises(api.MotionFusionError, match='or a time such as "48f"'):
        api.load_shot(tmp_path / "c.toml")
    (tmp_path / "b.toml").write_text(f'set = "floor.blend"\n{ada}')
    with pytest.raises(api.MotionFusionError, match="add 'fps' and 'frame_start'"):
        api.load_shot(tmp_path / "b.toml")


def test_the_library_is_searched_by_name_and_by_mode(scene, ada):
    scene.motion_fusion.cast[0].goal.location.x = 6
    api.fuse()
    assert np.ptp(path_of("Ada", "hips")[..., 0]) > 7
    for name in ("Male1_B3_Stroll", "Café take 2"):
        store_motion(scene, read_action(ada), name)
    clips = scene.motion_fusion_library.clips
    clips[1].mode = "wave"
    searches = {"": [1, 1], "b3 STROLL": [1, 0], "walk": [1, 0], "cafe\u0301 wav": [0, 1], "jump": [0, 0]}
    assert {words: [is_found(clip, words) for clip in clips] for words in searches} == searches
