"""The shortest way, from videos alone to keys: by the panel and by the command, for one performer and two."""

import json

import bpy
import cv2
import numpy as np
import pytest
from baked import path_of
from beam_footage import MAN, WOMAN
from videos import read_video, write_video

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import open_file
from motion_fusion_addon.cli import main
from motion_fusion_addon.core.capture import model as model_file
from motion_fusion_addon.core.capture.calibration.camera_files import read_calibration
from motion_fusion_addon.core.capture.camera import baseline
from motion_fusion_addon.core.capture.footage import open_footage

SHRINK, STEP = 2, 6


def small_videos(data, take, folder):
    """The first two cameras, at half the size and 10 fps."""
    videos = []
    for name in ("cam01.mp4", "cam02.mp4"):
        frames = open_footage(data / "footage/pose2sim" / take / name).frames(STEP)
        pictures = [cv2.resize(p[:, :1080], (540, 960), interpolation=cv2.INTER_AREA) for _, p in frames]
        videos.append(str(write_video(folder / name, pictures, 60 / STEP)))
    return videos


@pytest.fixture(scope="module")
def videos(data, tmp_path_factory):
    return small_videos(data, "single", tmp_path_factory.mktemp("single"))


def test_film_and_press_capture_then_save_the_cameras(videos, model, scene, interface, tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "BUNDLED", model)  # as in the add-on's zip
    panel = scene.motion_fusion_capture
    panel.take_a, panel.take_b = videos
    assert bpy.ops.motion_fusion.capture() == {"FINISHED"}
    assert panel.take_note.endswith("a height of 1.72 m was assumed")
    assert np.ptp(path_of("Capture", "hand.R")[..., 2]) > 0.7
    assert bpy.ops.motion_fusion.save_cameras(filepath=str(tmp_path / "found")) == {"FINISHED"}
    cameras = read_calibration(tmp_path / "found.toml").cameras
    assert baseline(cameras) == pytest.approx(2.85, abs=0.3)
    assert scene.objects["Capture Camera B"].location[:] == pytest.approx(cameras[1].centre, abs=1e-4)
    assert panel.cameras == str(tmp_path / "found.toml")


def test_one_video_is_labelled_as_a_draft(videos, model, scene):
    result = api.capture(videos[0], model=model, height=1.8)
    assert result.summary.startswith("a draft from one camera") and result.summary.endswith("height 1.80 m")
    assert "Draft: one camera" in result.armature.animation_data.action.pose_markers


def test_two_performers_are_two_actions_in_one_space(data, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    boxes = [f"--box={','.join(str(n // SHRINK) for n in box)}" for box in (*MAN[:2], *WOMAN[:2])]
    extras = ["--report", "r.json", "--points", "p.csv", "--overlay", "o.mp4", "--save-cameras", "c.toml"]
    arguments = ["capture", *small_videos(data, "multi", tmp_path), *boxes, "--model", str(model)]
    assert main([*arguments, "-o", "pair.bvh"]) == 2
    assert main([*arguments, *extras, "-o", "pair.blend"]) in (0, 1)
    man, woman = json.loads((tmp_path / "r.json").read_text())["performers"]
    assert (man["height_m"], woman["height_m"]) == (1.72, pytest.approx(1.43, abs=0.12))
    assert len(read_video(tmp_path / "o.mp4")) >= 15
    assert len(read_calibration(tmp_path / "c.toml").cameras) == 2
    rows = np.genfromtxt(tmp_path / "p.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    names = [obj.name for obj in open_file(tmp_path / "pair.blend").objects if obj.type == "ARMATURE"]
    assert len(names) == len(bpy.data.actions) == 2
    starts = [path_of(name, "hips")[0].ravel() for name in sorted(names)]
    for number, start in enumerate(starts, 1):
        pelvis = rows[rows["performer"] == number][0]
        assert start[:2] == pytest.approx([pelvis["x"], pelvis["y"]], abs=0.05)
    assert np.linalg.norm(starts[0] - starts[1]) > 0.8
