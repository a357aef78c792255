"""Preview videos and contact sheets."""

import os
import subprocess
import sys
from pathlib import Path

import bpy
import cv2
import numpy as np
import pytest
from videos import read_video

from motion_fusion_addon import api
from motion_fusion_addon.api.rendering import render_job
from motion_fusion_addon.blender.mannequin import add_mannequin
from motion_fusion_addon.blender.scene.blendfile import save_copy
from motion_fusion_addon.core.progress import drain

SIZE = (96, 64)


@pytest.fixture
def walker(scene):
    """A red mannequin that glides 15 m, far from the origin, in a file with no camera, light or world."""
    armature = add_mannequin("Ada", colour=(1, 0, 0))
    scene.frame_end = 30
    for frame, x in ((1, 500), (30, 515)):
        armature.location = x, 200, 0
        armature.keyframe_insert("location", frame=frame)
    return armature


def shows_red(picture):
    blue, green, red = np.moveaxis(picture.astype(int), -1, 0)
    return bool(((red > green + 25) & (red > blue + 25)).any())


def state_of(scene):
    blocks = bpy.data.scenes, bpy.data.objects, bpy.data.cameras, bpy.data.lights, bpy.data.worlds
    render = scene.render
    return [list(kind) for kind in blocks], scene.frame_current, render.engine, render.filepath, scene.camera


def test_a_video_follows_the_action_and_leaves_the_scene_alone(scene, walker, tmp_path):
    before = state_of(scene)
    output = api.render(tmp_path / "täke #1 {x}.MP4", frames=(28, 30), size=(321, 180))
    pictures = read_video(output.rename(tmp_path / "plain.mp4"))
    assert [picture.shape for picture in pictures] == [(180, 320, 3)] * 3
    assert all(map(shows_red, pictures))
    assert state_of(scene) == before
    assert len(list(tmp_path.iterdir())) == 1


def test_a_video_of_every_second_frame_lasts_as_long(scene, walker, tmp_path):
    video = cv2.VideoCapture(str(drain(render_job(tmp_path / "half.mp4", frames=(1, 4), size=SIZE, step=2))))
    assert (video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)) == (2, 15)


def test_a_sheet_sees_through_walls_and_roofs(scene, walker, tmp_path):
    walker.animation_data_clear()
    bpy.ops.mesh.primitive_cube_add(size=6, location=walker.location)
    sheet = cv2.imread(str(api.render(tmp_path / "sheet.png", frames=(1, 2), size=SIZE)))
    assert sheet.shape == (2 * 64, 2 * 96, 3)
    assert all(shows_red(tile) for row in np.vsplit(sheet, 2) for tile in np.hsplit(row, 2))


def test_the_scenes_own_camera_is_used(scene, walker, tmp_path):
    bpy.ops.object.camera_add(location=(0, 0, -5))
    assert not shows_red(read_video(api.render(tmp_path / "away.mp4", frames=(1, 1), size=SIZE))[0])


def test_cancelling_keeps_the_old_output(scene, walker, tmp_path):
    output, before = tmp_path / "shot.mp4", state_of(scene)
    output.write_text("old")
    job = render_job(output, size=SIZE)
    next(job), next(job)
    job.close()
    assert (list(tmp_path.iterdir()), output.read_text()) == ([output], "old")
    assert state_of(scene) == before


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("shot.avi", {}, "must end in"),
        ("shot.mp4", {"frames": (9, 2)}, "first, then the last"),
        ("shot.mp4", {"frames": (1, 500_000)}, "limit"),
        ("shot.png", {"size": (0, 100)}, "each side"),
        ("shot.mp4", {"engine": "povray"}, "is one of workbench"),
        ("shot.mp4", {}, "nothing to render"),
    ],
)
def test_bad_requests_are_refused(scene, tmp_path, name, options, message):
    with pytest.raises(api.MotionFusionError, match=message):
        api.render(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack an EGL driver")
def test_with_no_egl_driver_the_command_renders_with_cycles(scene, walker, tmp_path):
    command = ["render", save_copy(tmp_path / "shot.blend"), "-o", tmp_path / "shot.mp4"]
    done = subprocess.run(
        [sys.executable, "-m", "motion_fusion_addon", *command, "--frames", "1:1", "--size", "640x360"],
        env=os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert b"libegl1" in done.stderr
    assert shows_red(read_video(tmp_path / "shot.mp4")[0])


def test_previews_keep_their_colours_under_a_studios_ocio_config(scene, walker, tmp_path):
    scene.world = bpy.data.worlds.new("Grey")
    scene.world.color = 0.3, 0.3, 0.3  # The same colour under any primaries.
    code = f"""if True:
        import os
        from motion_fusion_addon import api
        from motion_fusion_addon.blender.scene.blendfile import open_file
        scene = open_file({str(save_copy(tmp_path / "shot.blend"))!r})
        assert "ACES" in scene.view_settings.view_transform
        for name in ("aces.mp4", "aces.png"):
            api.render({str(tmp_path)!r} + "/" + name, frames=(1, 1), size={SIZE})
        api.load_demo()
        os._exit(0)
    """
    studio = os.environ | {"OCIO": "ocio://studio-config-v1.0.0_aces-v1.3_ocio-v2.1"}
    subprocess.run(
        [sys.executable, "-c", code], env=studio, cwd=Path(__file__).parents[2], timeout=120, check=True
    )
    usual = read_video(api.render(tmp_path / "usual.mp4", frames=(1, 1), size=SIZE))[0]
    assert read_video(tmp_path / "aces.mp4")[0].mean((0, 1)) == pytest.approx(usual.mean((0, 1)), abs=3)
    assert shows_red(cv2.imread(str(tmp_path / "aces.png")))
