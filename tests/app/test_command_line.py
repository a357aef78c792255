"""Exit statuses, messages and outputs of `motion-fusion fuse`."""

import json

import bpy
import pytest
from app.typed import character, run

from motion_fusion_addon import register
from motion_fusion_addon.blender.scene.blendfile import open_file, save_copy
from motion_fusion_addon.cli import main
from motion_fusion_addon.core.model import limits

WALL = [("Wall", (2, -6, 0), (3, 6, 3))]


def test_a_good_shot_gives_status_0_one_line_and_both_files(write_shot, tmp_path):
    output, report = tmp_path / "new földer" / "out.blend", tmp_path / "out.json"
    done = run("-m", "motion_fusion_addon", "fuse", write_shot(), "-o", output, "--report", report)
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (0, "", 1)
    assert json.loads(report.read_text())["timings"].keys() >= {"load", "fuse", "save", "total"}
    assert [path.name for path in output.parent.iterdir()] == ["out.blend"]


def test_a_problem_gives_status_1_and_the_file(write_shot, tmp_path, capsys):
    shot = write_shot(character(more='pin = [{ limb = "left_hand", at = [0, 0, 4], frames = [20, 30] }]'))
    assert main(["fuse", str(shot), "-o", str(tmp_path / "out.blend")]) == 1
    assert "problem: Ada" in capsys.readouterr().err
    assert len(open_file(tmp_path / "out.blend").motion_fusion.problems) > 0


def test_a_pattern_that_matches_nothing_gets_a_note(write_shot, tmp_path, capsys):
    assert (
        main(
            ["fuse", str(write_shot('ignore = "Wal"\n' + character(), WALL)), "-o", str(tmp_path / "o.blend")]
        )
        == 0
    )
    assert "note: 'Wal' matches nothing in the set. The nearest name is 'Wall'." in capsys.readouterr().err


def test_points_a_little_off_the_floor_are_snapped_to_it(write_shot, tmp_path):
    assert (
        main(
            [
                "fuse",
                str(write_shot(character(start="-1, 0, 0.15", goal="1, 0, -0.1"))),
                "-o",
                str(tmp_path / "o.blend"),
            ]
        )
        == 0
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (character(more="sped = 1"), ["Ada", "'sped'", "'speed'"]),
        (character() + character(), ["two characters", "Ada"]),
        (character(start="2.5, 0, 0"), ["Ada", "start", "Wall"]),
        (character(start="0, 0, 2"), ["Ada", "start", "floor"]),
        (character(goal="6, 0, 0"), ["Ada", "goal", "ends"]),
        (character(more='rig = "shot.obj"'), ["Ada", "shot.obj"]),
        (character(more='rig = "broken.glb"'), ["Ada", "broken.glb"]),
        (character(more='rig = "snake.blend"'), ["Ada", "humanoid"]),
        (character(more='clips = ["brisk"]'), ["Ada", "brisk"]),
        (character(more=f"delay = {(limits.MAX_FRAMES + 1) / 30}"), ["Ada", "54,000"]),
        (character() + '[[clip]]\nfile = "broken.glb"', ["broken.glb"]),
        ("", ["no cast"]),
    ],
    ids=[
        "key",
        "twins",
        "in-wall",
        "mid-air",
        "no-way",
        "no-rig",
        "broken-rig",
        "snake",
        "clip",
        "too-long",
        "broken-clip",
        "nobody",
    ],
)
def test_bad_input_gives_status_2_and_leaves_the_output_alone(
    scene, write_shot, tmp_path, capsys, text, words
):
    bpy.ops.object.armature_add()
    save_copy(tmp_path / "snake.blend")
    (tmp_path / "broken.glb").write_bytes(b"glTF\x02\0\0\0 and no more")
    shot, output = write_shot(text, WALL), tmp_path / "out.blend"
    output.write_text("an earlier take")
    files = set(tmp_path.iterdir())
    status = main(["fuse", str(shot), "-o", str(output), "--report", str(tmp_path / "out.json")])
    message = capsys.readouterr().err
    assert (status, output.read_text(), set(tmp_path.iterdir())) == (2, "an earlier take", files)
    assert len(message.splitlines()) <= 2
    assert all(word in message for word in words), message


@pytest.mark.parametrize("suffix", [".obj", ".glb", ".gltf", ".fbx", ".usdc", ".blend", ".txt"])
def test_a_damaged_set_is_named(tmp_path, capsys, suffix):
    (tmp_path / f"set{suffix}").write_bytes(b"\x00\xff not what it says")
    (tmp_path / "shot.toml").write_text(f'set = "set{suffix}"\n{character()}')
    assert main(["fuse", str(tmp_path / "shot.toml"), "-o", str(tmp_path / "out.blend")]) == 2
    message = capsys.readouterr().err
    assert f"set{suffix}" in message and len(message.splitlines()) == 1


@pytest.mark.parametrize(
    ("source", "output", "words"),
    [
        ("none.toml", "out.blend", "does not exist"),
        (".", "out.blend", "can't be read"),
        ("damaged.blend", "out.blend", "can't open"),
        ("staged.toml", "damaged.blend", "is an input"),
        ("shot.toml", "out.txt", "must end in .blend"),
        ("shot.toml", "shot.obj/out.blend", "Can't write"),
    ],
)
def test_bad_paths_give_status_2(write_shot, tmp_path, capsys, source, output, words):
    write_shot()
    (tmp_path / "staged.toml").write_text('set = "damaged.blend"')
    (tmp_path / "damaged.blend").write_text("BLENDER-v405")
    assert main(["fuse", str(tmp_path / source), "-o", str(tmp_path / output)]) == 2
    assert words in capsys.readouterr().err


def test_a_missing_system_library_is_named_with_its_package(tmp_path):
    failure = "libxkbcommon.so.0: cannot open shared object file: No such file or directory"
    (tmp_path / "bpy.py").write_text(f"raise ImportError({failure!r})")
    done = run("-m", "motion_fusion_addon", "fuse", "shot.toml", "-o", "out.blend", path=[tmp_path])
    assert done.returncode == 2
    assert "from the package libxkbcommon0" in done.stderr


def test_a_blender_whose_numpy_is_too_old_is_told_so(monkeypatch):
    monkeypatch.setattr("numpy.__version__", "1.24.3")
    with pytest.raises(RuntimeError, match=r"needs Blender 4\.5"):
        register()


def test_enabling_imports_no_heavy_library_and_disabling_leaves_nothing():
    code = """if True:
        import bpy, os, sys, motion_fusion_addon as addon
        lists = [item for item in bpy.app.handlers if isinstance(item, list)]
        before = sum(map(len, lists)), dir(bpy.types)
        for _ in range(2):
            addon.register()
            assert not {"scipy", "cv2", "mujoco", "distributed"} & set(sys.modules)
            addon.unregister()
        assert before == (sum(map(len, lists)), dir(bpy.types))
        assert not [name for name in bpy.types.Scene.bl_rna.properties.keys() if "motion_fusion" in name]
        os._exit(0)
    """
    done = run("-c", code)
    assert done.returncode == 0, done.stderr
