"""No Python in a user's file is run, even where Blender is set to run it."""

import bpy
import pytest
from app.typed import character

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.cli import main


@pytest.fixture
def trace(ada, write_shot, tmp_path):
    """What the Python in `scripted.blend` would write. One shot has that as its set, one as a rig."""
    trace = tmp_path / "ran"
    code = f"open({str(trace)!r}, 'w').close()"
    shader = ada.armature.children[0].active_material.node_tree.nodes["Principled BSDF"]
    for curve in (
        bpy.data.objects["Plane"].driver_add("location", 2),
        ada.armature.pose.bones["head"].driver_add("location", 2),
        shader.inputs["Metallic"].driver_add("default_value"),
    ):
        curve.driver.expression = f"{code} or 0"
    script = bpy.data.texts.new("on_load.py")
    script.write(code)
    script.use_module = True
    save_copy(tmp_path / "scripted.blend")
    (tmp_path / "set.toml").write_text(f'set = "scripted.blend"\n{character()}')
    write_shot(f'{character()}rig = "scripted.blend"', name="rig")
    new_file()
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    yield trace
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False


def head_driver():
    (curve,) = bpy.data.objects["Ada"].animation_data.drivers
    return curve


@pytest.mark.parametrize("source", ["scripted.blend", "set.toml", "rig.toml"])
def test_a_command_runs_none_and_leaves_the_drivers_as_they_were(trace, tmp_path, source):
    assert main(["fuse", str(tmp_path / source), "-o", str(tmp_path / "out.blend")]) == 0
    assert bpy.context.preferences.filepaths.use_scripts_auto_execute
    open_file(tmp_path / "out.blend")
    assert not trace.exists()
    assert not head_driver().mute


@pytest.mark.parametrize("source", ["set.toml", "rig.toml"])
def test_loading_a_shot_mutes_them_and_says_so(trace, tmp_path, caplog, source):
    api.load_shot(tmp_path / source)
    api.fuse()
    assert not trace.exists()
    assert "scripted.blend that need Python are muted" in caplog.text
    head_driver().mute = False
    bpy.context.scene.frame_set(2)
    assert trace.exists()


def test_with_auto_run_off_loading_leaves_them_for_blender_to_ask_about(trace, tmp_path):
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    api.load_shot(tmp_path / "set.toml")
    assert not trace.exists()
    assert not head_driver().mute
