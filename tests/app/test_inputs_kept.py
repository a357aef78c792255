"""No output replaces an input, a file that we did not write, or a read-only one. Ours are made again."""

import json
import os
import shutil

import bpy
import pytest
from app.typed import ROOT, character, run

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.cli import main

TINY = {"frames": (1, 1), "size": (32, 32)}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused(folder, words, function, *arguments, **options):
    before = contents(folder)
    with pytest.raises(api.MotionFusionError, match=words):
        function(*arguments, **options)
    assert contents(folder) == before


def assert_command_refused(folder, words, capsys, *arguments):
    before = contents(folder)
    assert main(list(map(str, arguments))) == 2
    assert words in capsys.readouterr().err
    assert contents(folder) == before


def test_a_shot_is_saved_again_and_again_over_its_own_set(ada, tmp_path):
    shot = tmp_path / "lane.toml"
    for x in (1, 2, 3):
        bpy.context.scene.objects["Plane"].location.x = x
        api.save_shot(shot)
        new_file()
        assert api.load_shot(shot).objects["Plane"].location.x == x
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lane.toml", "lane_set.blend"]


def test_a_side_set_that_the_user_has_saved_since_is_theirs(ada, tmp_path):
    shot, side = tmp_path / "lane.toml", tmp_path / "lane_set.blend"
    api.save_shot(shot)
    open_file(side)
    bpy.data.texts.new("Notes")
    save_copy(side)
    new_file()
    api.load_shot(shot).objects["Plane"].location.x = 1
    assert_refused(tmp_path, "did not write", api.save_shot, shot)


def test_a_side_set_that_the_scene_links_to_is_kept(ada, tmp_path):
    api.save_shot(tmp_path / "lane.toml")
    with bpy.data.libraries.load(str(tmp_path / "lane_set.blend"), link=True) as (_, linked):
        linked.objects = ["Plane"]
    assert_refused(tmp_path, "is an input", api.save_shot, tmp_path / "lane.toml")


@pytest.mark.parametrize("name", ["lane.toml", "lane_set.blend"])
def test_a_read_only_shot_or_set_stops_both(ada, tmp_path, name):
    api.save_shot(tmp_path / "lane.toml")
    (tmp_path / name).chmod(0o444)
    ada.goal.location.x = bpy.data.objects["Plane"].location.x = 2
    assert_refused(tmp_path, "read-only", api.save_shot, tmp_path / "lane.toml")


@pytest.mark.parametrize("kind", ["fbx", "glb", "bvh"])
def test_export_replaces_its_own_file_and_keeps_its_permissions(ada, tmp_path, kind):
    ada.armature.name = "Zoë: take.002"
    api.fuse()
    (path,) = api.export(tmp_path, format=kind)
    path.chmod(0o640)
    size, bpy.context.scene.frame_end = path.stat().st_size, 5
    api.export(tmp_path, format=kind)
    assert (path.stat().st_size < size, path.stat().st_mode & 0o777) == (True, 0o640)


@pytest.mark.parametrize("kind", ["fbx", "glb", "bvh"])
def test_export_keeps_a_file_that_blender_itself_wrote(ada, tmp_path, kind):
    api.fuse()
    bpy.context.scene.frame_end, bpy.context.view_layer.objects.active = 2, ada.armature
    scenes = bpy.ops.export_scene
    exporter = {"fbx": scenes.fbx, "glb": scenes.gltf, "bvh": bpy.ops.export_anim.bvh}[kind]
    exporter(filepath=str(tmp_path / f"Ada.{kind}"))
    assert_refused(tmp_path, "did not write", api.export, tmp_path, format=kind)


def test_export_keeps_a_file_that_is_no_model_at_all(ada, tmp_path):
    api.fuse()
    (tmp_path / "Ada.fbx").write_text("a pointer to the real file")
    assert_refused(tmp_path, "did not write", api.export, tmp_path, format="fbx")


def test_export_keeps_a_rig_and_a_clip_under_any_name_after_reopening(ada, tmp_path, monkeypatch):
    api.fuse()
    (rig,), (clip,) = (api.export(tmp_path / "cast", format=kind) for kind in ("glb", "bvh"))
    api.add_clip(clip, mode="walk")
    api.add_character("Bo", rig=rig, start=(0, 3, 0))
    open_file(save_copy(tmp_path / "work.blend"))
    (tmp_path / "link").symlink_to(tmp_path / "cast")
    monkeypatch.chdir(tmp_path)
    assert_refused(tmp_path, "is an input", api.export, "link", format="glb")
    assert_refused(tmp_path, "is an input", api.export, "cast/../cast", format="bvh")


def test_fuse_keeps_its_scene_and_that_scenes_library(ada, tmp_path, capsys):
    library = save_copy(tmp_path / "props.blend")
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Plane"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    work = save_copy(tmp_path / "work.blend")
    os.link(work, tmp_path / "WORK.blend")  # One file by two names, as on a disk that ignores case.
    (tmp_path / "shot.toml").write_text(f'set = "work.blend"\n{character()}')
    for source in (work, tmp_path / "shot.toml"):
        for output in (work, tmp_path / "WORK.blend", library):
            assert_command_refused(tmp_path, "is an input", capsys, "fuse", source, "-o", output)


def test_a_report_keeps_the_shot(write_shot, tmp_path, capsys):
    shot = write_shot().rename(tmp_path / "shot.json")
    command = "fuse", shot, "-o", tmp_path / "out.blend", "--report", shot
    assert_command_refused(tmp_path, "is an input", capsys, *command)


def test_the_script_keeps_the_open_file(ada, tmp_path):
    work = save_copy(tmp_path / "work.blend")
    code = f"""if True:
        import bpy, os, runpy
        bpy.ops.wm.open_mainfile(filepath={str(work)!r})
        try:
            runpy.run_path({str(ROOT / "blender_scripts" / "fuse.py")!r})
        except SystemExit as stop:
            os._exit(stop.code)
    """
    before = work.read_bytes()
    assert (run("-c", code, "--", "-o", work).returncode, work.read_bytes()) == (2, before)
    assert run("-c", code, "--", "-o", tmp_path / "take.blend").returncode == 0
    assert open_file(tmp_path / "take.blend").objects["Ada"].animation_data.action


def test_a_render_keeps_a_texture_and_footage_but_remakes_a_sheet_on_view(ada, tmp_path):
    texture = bpy.data.images.new("Brick", 4, 4)
    texture.filepath_raw = str(tmp_path / "brick.png")
    texture.save()
    bpy.data.images.load(texture.filepath_raw)
    (tmp_path / "left.mp4").write_text("the only take")
    bpy.context.scene.motion_fusion_capture.take_a = str(tmp_path / "left.mp4")
    for name in ("brick.png", "left.mp4"):
        assert_refused(tmp_path, "is an input", api.render, tmp_path / name, **TINY)
    sheet = bpy.data.images.load(str(api.render(tmp_path / "sheet.png", **TINY)))
    api.render(tmp_path / "sheet.png", frames=(1, 1), size=(48, 32))
    sheet.reload()
    assert sheet.size[0] == 48


@pytest.mark.parametrize(
    "command",
    [
        "calibrate a.mp4 b.mp4 --board chess:9x6:0.025 --lenses lenses.toml -o lenses.toml",
        "calibrate a.mp4 b.mp4 --board chess:9x6:0.025 --lenses lenses.json -o c.toml --report lenses.json",
        "capture a.mp4 b.mp4 --cameras lenses.toml --tracker suit -o t.bvh --overlay ./b.mp4",
        "capture poses poses --cameras lenses.toml --tracker markerless -o t.bvh --report poses/1.json",
    ],
)
def test_calibrate_and_capture_keep_what_they_read(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "poses").mkdir()
    for name in ("a.mp4", "b.mp4", "lenses.toml", "lenses.json", "poses/1.json"):
        (tmp_path / name).write_text(name)
    assert_command_refused(tmp_path, "is an input", capsys, *command.split())


def test_a_batch_keeps_the_working_file_that_its_shot_was_saved_from(ada, tmp_path):
    api.save_shot(tmp_path / "lane.toml")
    before = save_copy(tmp_path / "lane.blend").read_bytes()
    (shot,) = api.batch([tmp_path / "lane.toml"], tmp_path).shots
    assert ("did not write" in shot.error, (tmp_path / "lane.blend").read_bytes()) == (True, before)
    (tmp_path / "summary.json").write_text(json.dumps({"budget": 1}))
    assert_refused(tmp_path, "did not write", api.batch, [tmp_path / "lane.toml"], tmp_path)


def test_the_demo_directs_its_own_cast_beside_one_of_the_same_names(ada):
    cast = api.load_demo().motion_fusion.cast
    assert [len(member.tasks) for member in cast] == [2, 2, 0, 2]
    assert cast[0].armature.name == "Ada.001"


def test_the_demo_replaces_only_a_demo(ada, tmp_path, capsys):
    save_copy(tmp_path / "demo.blend")
    assert_command_refused(tmp_path, "did not write", capsys, "demo", "-o", tmp_path, "--no-render")
    new_file()
    api.load_demo()
    shutil.copyfile(save_copy(tmp_path / "other.blend"), tmp_path / "demo.blend")
    assert main(["demo", "-o", str(tmp_path), "--no-render"]) == 0
    assert open_file(tmp_path / "demo.blend").objects["Ada"].animation_data.action


def test_a_read_only_policy_or_folder_is_refused_before_training(scene, tmp_path):
    (tmp_path / "ball.npz").write_text("approved")
    (tmp_path / "ball.npz").chmod(0o444)
    assert_refused(tmp_path, "read-only", api.train, tmp_path / "ball.npz")
    (tmp_path / "locked").mkdir(0o555)
    assert_refused(tmp_path, "read-only", api.train, tmp_path / "locked" / "ball.npz")
