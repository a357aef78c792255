"""Importing into the library, keeping it with the file, and playing its clips."""

import bpy
import numpy as np
import pytest
from baked import path_of, state_of_file
from clips.recordings import WALK, acclaim_texts, gait, stand, write_bvh

from motion_fusion_addon import api
from motion_fusion_addon.api.clips import apply_clip, import_job, play_clip
from motion_fusion_addon.blender.clips import importing, scene_clips
from motion_fusion_addon.blender.clips.store import analysis_of
from motion_fusion_addon.blender.mannequin import add_mannequin
from motion_fusion_addon.blender.rigs import read_action
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.edits import moved


@pytest.fixture
def walk(tmp_path):
    return write_bvh(tmp_path / "stroll.bvh", gait())


def library():
    return bpy.context.scene.motion_fusion_library.clips


def only_clip():
    (clip,) = scene_clips(bpy.context.scene)
    return clip


def assert_walks(clip):
    assert clip.mode is Mode.WALK
    assert clip.cycle.speed == pytest.approx(WALK.speed, rel=0.04)
    assert clip.motion.body.height == pytest.approx(1.75, abs=0.12)


def imported_by_blender(path):
    bpy.ops.import_anim.bvh(filepath=str(path), global_scale=0.01, axis_forward="Y", axis_up="Z")
    return bpy.context.object


def figure(height=1.6):
    return add_mannequin("Ada", height, (1, 0, 0), bpy.context.scene.collection)


def test_a_folder_brings_its_good_clips_and_names_the_bad_ones(scene, tmp_path, walk):
    write_bvh(tmp_path / "fast" / "01.BVH", gait(Mode.RUN))
    for suffix, text in zip(("asf", "amc"), acclaim_texts(gait(fps=120)), strict=True):
        (tmp_path / f"old.{suffix}").write_text(text)
    (tmp_path / "cut.bvh").write_text(walk.read_text()[:-900])
    (tmp_path / "notes.txt").write_text("no clip")
    result = api.add_clip(tmp_path)
    assert {c.name: c.mode for c in scene_clips(scene)} == {"01": "run", "old": "walk", "stroll": "walk"}
    assert_walks(analysis_of(library()["old"]).clip)
    assert [problem[:20] for problem in result.problems] == ["cut.bvh is truncated"]


def test_a_cancelled_or_oversized_import_adds_nothing(scene, tmp_path, walk):
    job = import_job([walk, walk], scene=scene)
    next(job), next(job)
    job.close()
    for index in range(importing.MAX_FILES):
        (tmp_path / f"{index}.bvh").touch()
    with pytest.raises(MotionFusionError, match="over 500 clip files"):
        api.add_clip(tmp_path)
    assert not library()


@pytest.mark.parametrize("suffix", ["fbx", "glb", "gltf", "blend"])
def test_a_scene_file_gives_its_clip_at_its_own_rate_and_leaves_nothing_else(scene, tmp_path, walk, suffix):
    imported_by_blender(walk)
    scene.frame_end, path = len(gait()), str(tmp_path / f"take.{suffix}")
    if suffix == "blend":
        save_copy(path)
    elif suffix == "fbx":
        bpy.ops.export_scene.fbx(filepath=path)
    else:
        bpy.ops.export_scene.gltf(filepath=path, export_format="GLB" if suffix == "glb" else "GLTF_SEPARATE")
    scene = new_file()
    scene.render.fps, scene.unit_settings.scale_length = 50, 0.01
    figure().select_set(True)
    before = state_of_file()
    assert api.add_clip(path).names == ("take",)
    assert_walks(only_clip())
    assert state_of_file() == before


@pytest.mark.parametrize("travel", ["on the hips", "on the object", "nowhere"])
def test_an_action_of_the_open_file_is_read_wherever_it_keeps_its_travel(scene, tmp_path, travel):
    take = gait(travels=travel == "on the hips")
    obj = imported_by_blender(write_bvh(tmp_path / "stroll.bvh", take))
    if travel == "on the object":
        for frame in (1, len(take)):
            obj.location.x = WALK.speed * (frame - 1) / 30
            obj.keyframe_insert("location", frame=frame)
        for curve in fcurves_of(obj.animation_data.action):
            if curve.data_path == "location":
                curve.keyframe_points[0].interpolation = "LINEAR"
    scene.frame_set(7)
    before = state_of_file()
    api.add_clip(obj)
    assert_walks(only_clip())
    assert analysis_of(library()[0]).used.in_place == (travel == "nowhere")
    assert state_of_file() == before


def test_an_action_is_read_from_a_hidden_armature_or_one_in_another_scene(scene, walk):
    obj = imported_by_blender(walk)
    hidden = bpy.data.collections.new("Mocap")
    hidden.objects.link(obj)
    scene.collection.objects.unlink(obj)
    other = bpy.data.scenes.new("Other")
    other.render.fps = 30
    other.collection.children.link(hidden)
    api.add_clip(obj)
    assert_walks(only_clip())
    scene.collection.children.link(hidden)
    layer = bpy.context.view_layer.layer_collection.children["Mocap"]
    layer.exclude = hidden.hide_viewport = True
    api.add_clip(obj)
    assert_walks(only_clip())
    assert layer.exclude
    assert obj.users_collection == (hidden,)


def test_of_several_actions_one_is_named_or_the_plainest_is_used(scene, walk):
    obj = imported_by_blender(walk)
    obj.animation_data.action.name = "Walk_Injured"
    obj.animation_data.action.copy().name = "Walk"
    assert api.add_clip(obj, mode="walk").names == ("Walk_Injured",)
    library().clear()
    obj.animation_data.action = None
    with pytest.raises(
        MotionFusionError, match=r"holds 2 actions. Name one as the action: 'Walk', 'Walk_Inj"
    ):
        api.add_clip(obj, mode="walk")
    with pytest.raises(MotionFusionError, match=r"no action 'Wakl'. It has 'Walk'"):
        api.add_clip(obj, action="Wakl")
    assert api.add_clip(obj).names == ("Walk", "Walk_Injured")
    assert only_clip().name == "Walk"


SNAKE = "ROOT a {\nOFFSET 0 0 0\n" + "CHANNELS 1 Xrotation\nJOINT b {\nOFFSET 0 1 0\n" * 20 + "}\n" * 21


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.bvh", None, "does not exist"),
        ("snake.bvh", f"{SNAKE}MOTION\nFrames: 2\nFrame Time: 0.04\n" + ("0 " * 20 + "\n") * 2, "humanoid"),
        ("lone.amc", "1\nroot 0 0 0 0 0 0", "needs its ASF"),
        ("markers.c3d", "P", "no clip file that can be read"),
        ("empty.fbx", "", "is empty"),
        ("text.fbx", "; FBX 6.1.0 project file\n" * 9, "ASCII"),
        ("cut.fbx", "Kaydara FBX Binary  \0\x1a\0\0\x1d\0\0\1", "truncated or damaged"),
        ("cut.glb", "glTF\2\0\0\0", "truncated or damaged"),
        ("list.gltf", "[]", "truncated or damaged"),
        ("bare.gltf", '{"asset": {"version": "2.0"}}', "holds no armature"),
        ("cut.blend", "BLENDER", "truncated or damaged"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_file_is_named_with_its_cause_and_changes_nothing(scene, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_text(content)
    before = state_of_file()
    with pytest.raises(MotionFusionError, match=cause) as error:
        api.add_clip(tmp_path / name)
    assert name in str(error.value)
    assert "\n" not in str(error.value)
    assert state_of_file() == before
    assert not library()


def test_a_walk_with_no_steps_is_refused(scene, tmp_path):
    with pytest.raises(MotionFusionError, match=r"'still'.*no steps in it"):
        api.add_clip(write_bvh(tmp_path / "still.bvh", stand()), mode="walk")
    assert not library()


def test_clips_and_overrides_are_saved_with_the_file_and_need_no_source(scene, tmp_path, walk):
    given = {"fps": 24.0, "frames": (3, 80), "up": "Z", "unit": 0.01, "heading": 5.0, "floor": 0.0}
    api.add_clip(walk, name="slow", drift=False, **given)
    walk.unlink()
    open_file(save_copy(tmp_path / "saved.blend"))
    used = analysis_of(library()["slow"]).used
    assert {name: getattr(used, name) for name in given} == given
    assert only_clip().cycle.speed == pytest.approx(0.8 * WALK.speed, rel=0.02)
    library()["slow"].fps = 0
    assert_walks(only_clip())


def test_importing_again_replaces_a_clip_and_another_file_gets_a_name_of_its_own(scene, tmp_path, walk):
    api.add_clip(walk)
    api.add_clip(write_bvh(walk, gait(Mode.RUN)))
    assert only_clip().mode is Mode.RUN
    assert api.add_clip(write_bvh(tmp_path / "other" / walk.name, gait())).names == ("stroll 2",)


def test_those_who_name_a_clip_follow_its_new_name_which_stays_unique(scene, walk):
    api.add_clip(walk, name="old")
    api.add_clip(walk, name="taken")
    ada = api.add_character("Ada", clips=["old", "taken"])
    state = bpy.data.node_groups.new("Tree", "MotionFusionTree").nodes.new("MotionFusionState")
    state.clip = "old"
    library()["old"].name = "taken"
    assert library().keys() == ada.clips.keys() == ["taken 2", "taken"]
    assert state.clip == "taken 2"


def test_a_clip_plays_on_a_mannequin_that_leaves_no_trace(scene, walk):
    api.add_clip(walk)
    figure()
    scene.use_preview_range = True
    scene.frame_preview_start, scene.frame_preview_end, scene.frame_end = 150, 200, 60
    before = state_of_file()
    play_clip("stroll", scene=scene)
    play_clip("stroll", scene=scene)
    player = scene.motion_fusion_library.player
    assert (scene.frame_preview_start, scene.frame_preview_end) == (1, len(gait()))
    head = path_of(player.name, player.pose.bones[-1].name)[:, 0]
    assert rot.norm(head[-1] - head[0]) == pytest.approx(2 * WALK.speed, rel=0.1)
    play_clip(None, scene=scene)
    scene.frame_set(1)
    assert state_of_file() == before
    assert (scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end) == (True, 150, 200)


def slip_and_depth(motion):
    """The median speed of the slowest point of the soles in m/s, and the lowest that they get."""
    soles = motion.soles()
    return np.median(rot.norm(np.diff(soles, axis=0)).min((1, 2))) * motion.fps, soles[..., 2].min()


def test_a_clip_goes_onto_a_rig_where_it_stands_with_its_feet_cleaned(scene, tmp_path):
    take = gait(fps=120)
    time = np.arange(len(take)) / take.fps
    take = moved(take, np.column_stack([0.12 * time, 0 * time, 0.012 * np.sin(9 * time)]))
    assert slip_and_depth(take)[0] > 0.1
    api.add_clip(write_bvh(tmp_path / "sliding.bvh", take))
    rig, scene.frame_end = figure(), 10
    rig.location, rig.rotation_euler.z = (5, 2, 1), np.pi
    assert apply_clip("sliding", rig) == []
    played = read_action(rig)
    assert len(played) == pytest.approx(len(take) / 4, abs=1)
    assert played.root[0, :2] == pytest.approx([5, 2], abs=0.05)
    assert played.root[-1, 1] > 5
    slip, lowest = slip_and_depth(played)
    assert slip < 0.01
    assert lowest == pytest.approx(1, abs=0.003)


def test_the_buttons_import_play_apply_and_remove(scene, interface, walk):
    buttons = bpy.ops.motion_fusion
    assert not buttons.play_clip.poll()
    buttons.import_clips(directory=str(walk.parent))
    buttons.play_clip()
    buttons.stop_clip()
    assert not scene.objects
    rig = bpy.context.view_layer.objects.active = figure()
    rig.select_set(True)
    buttons.apply_clip()
    buttons.remove_clip()
    buttons.add_action_clip(action=rig.animation_data.action.name)
    assert only_clip().mode is Mode.WALK
