"""Reading and writing calibrations, and matching them to footage."""

import tomllib
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motion_fusion_addon.core.capture.calibration.camera_files import (
    Calibration,
    calibration_text,
    read_calibration,
    read_lenses,
)
from motion_fusion_addon.core.capture.camera import baseline
from motion_fusion_addon.core.errors import MotionFusionError

FORMAT_1 = Path(__file__).with_name("cameras_format_1.toml")
TEXT = FORMAT_1.read_text()
FIRST, SECOND = read_calibration(FORMAT_1).cameras


def test_a_file_of_format_1_is_read_and_written_as_it_was():
    calibration = read_calibration(FORMAT_1)
    assert (calibration.may_be_level, calibration.rms) == (False, 0.31)
    assert SECOND.centre == pytest.approx([3, 0, 4])
    assert SECOND.project(np.array([0.0, 0, 4])) == pytest.approx([644, 357])
    written, kept = tomllib.loads(calibration_text(calibration)), tomllib.loads(TEXT)
    assert written["cam_1"].pop("rotation") == pytest.approx(kept["cam_1"].pop("rotation"))
    assert written == kept


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_is_the_same(tmp_path, encoding):
    (tmp_path / "c.toml").write_text(TEXT.replace("a.mp4", "café"), encoding, newline="\r\n")
    cameras = read_calibration(tmp_path / "c.toml").cameras
    assert (cameras[0].name, baseline(cameras)) == ("café", pytest.approx(5))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2", "update Motion Fusion"),
        ("fisheye = false", "fisheye = true", "fisheye"),
        ("[-4.0, 0.0, 3.0]", "[-4.0, nan, 3.0]", "'translation' must hold 3 numbers"),
        ("[-4.0, 0.0, 3.0]", "[0, 0, 0]", "not where the two cameras stand"),
        ("[1500.0, 0.0, 955.0], ", "", "'matrix' must hold 9"),
        ("[cam_1]", "[cam_1", "not valid TOML"),
    ],
)
def test_a_bad_file_is_refused_by_its_cause(tmp_path, old, new, cause):
    (tmp_path / "c.toml").write_text(TEXT.replace(old, new))
    with pytest.raises(MotionFusionError, match=cause):
        read_calibration(tmp_path / "c.toml")


@settings(max_examples=60)
@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.sampled_from(["", "0", "[", '"', "-", "e999", "\n"]))
def test_a_damaged_file_gives_finite_cameras_or_a_message(tmp_path, start, length, junk):
    (tmp_path / "c.toml").write_text(TEXT[:start] + junk + TEXT[start + length :])
    try:
        cameras = read_calibration(tmp_path / "c.toml").cameras
    except MotionFusionError as error:
        assert "c.toml" in str(error)
    else:
        assert np.isfinite(baseline(cameras))


@pytest.mark.parametrize(
    ("file", "videos", "apart", "may_be_level"),
    [
        ("pose2sim/calibration/Calib_qualisys.toml", ("cam01.mp4", "cam02.mp4"), 2.85, True),
        ("caliscope/upright/camera_array.toml", ("cam_0.mp4", "cam_2.mp4"), 0.53, False),
        ("freemocap/freemocap_test_data_camera_calibration.toml", (), 2.70, False),
    ],
)
def test_other_programs_files_are_read_in_metres(data, file, videos, apart, may_be_level):
    calibration = read_calibration(data / "footage" / file, videos)
    assert baseline(calibration.cameras) == pytest.approx(apart, abs=0.015)
    assert calibration.may_be_level == may_be_level


def test_two_of_many_cameras_can_be_named(data):
    file = data / "footage/pose2sim/calibration/Calib_qualisys.toml"
    assert [c.name for c in read_calibration(file, use=("cam_04", "cam_02")).cameras] == ["cam_04", "cam_02"]
    with pytest.raises(MotionFusionError, match="cam_01, cam_02, cam_03, cam_04"):
        read_calibration(file, use=("cam_04", "left"))


def rig_named(path, *names):
    cameras = [replace(SECOND, name=name, translation=np.array([x, 0.0, 3])) for x, name in enumerate(names)]
    path.write_text(calibration_text(Calibration(tuple(cameras))), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("names", "videos"),
    [
        (("front", "left", "right"), ("Right.MOV", "front.mp4")),
        (("front", "front left", "right"), ("right.mp4", "front.mp4")),
        (("Façade", "door", "window"), ("walk 2 - window.mp4", "walk 2 - fac\N{COMBINING CEDILLA}ade.mp4")),
        (("a.mp4", "b.mp4", "c.mp4"), ("jump_c.mp4", "jump_a.mp4")),
        (("int_cam01_img", "int_cam02_img", "int_cam03_img"), ("take2_Camera 3.mp4", "take2_cam1_json")),
        (("1", "2", "3"), ("take2_cam3.mp4", "take2_cam1.mp4")),
    ],
)
def test_of_three_cameras_those_named_like_the_videos_are_taken(tmp_path, names, videos):
    calibration = read_calibration(rig_named(tmp_path / "c.toml", *names), videos)
    assert [camera.name for camera in (*calibration.cameras, *calibration.spare)] == [
        names[i] for i in (2, 0, 1)
    ]


def test_where_no_name_matches_the_user_is_asked_unless_each_camera_has_a_video(tmp_path):
    rig, videos = rig_named(tmp_path / "c.toml", "1", "2", "3"), [f"IMG_{number}.MOV" for number in (3, 2, 1)]
    with pytest.raises(MotionFusionError, match=r"Which of c\.toml's cameras .* It has 1, 2, 3"):
        read_calibration(rig, videos[:2])
    assert [camera.name for camera in read_calibration(rig, videos).cameras] == ["1", "2", "3"]


def test_opencvs_fisheye_lens_is_not_read_as_a_pinhole(data, tmp_path):
    text = (data / "footage/opencv/left_intrinsics.yml").read_text()
    for flag in (0, 1):
        (tmp_path / f"{flag}.yml").write_text(f"{text}fisheye_model: {flag}\n")
    assert len(read_lenses([tmp_path / "0.yml"] * 2)) == 2
    with pytest.raises(MotionFusionError, match="fisheye"):
        read_lenses([tmp_path / "1.yml"] * 2)


def test_opencv_lenses_come_from_one_file_or_two(data):
    folder = data / "footage/opencv"
    assert read_lenses([folder / "intrinsics.yml"])[0].distortion[0] == pytest.approx(0.30, abs=0.01)
    lens, _ = read_lenses([folder / "left_intrinsics.yml"] * 2)
    assert (lens.size, lens.distortion[0]) == ((640, 480), pytest.approx(-0.27, abs=0.01))


@pytest.mark.parametrize("suffix", [".yml", ".xml"])
def test_opencvs_stereo_sample_is_read_with_the_file_beside_it(tmp_path, suffix):
    lenses = {"M1": FIRST.matrix, "D1": FIRST.distortion, "M2": SECOND.matrix, "D2": SECOND.distortion}
    for name, values in (
        ("intrinsics", lenses),
        ("extrinsics", {"R": SECOND.rotation, "T": SECOND.translation}),
    ):
        storage = cv2.FileStorage(str(tmp_path / (name + suffix)), cv2.FILE_STORAGE_WRITE)
        for key, value in values.items():
            storage.write(key, value)
        storage.release()
    if suffix == ".yml":
        text = (tmp_path / "intrinsics.yml").read_text()
        (tmp_path / "intrinsics.yml").write_text(f"# Our rig\n{text}board: {{ columns: 9 }}\n")
    assert read_calibration(tmp_path / f"intrinsics{suffix}").cameras[1].centre == pytest.approx([3, 0, 4])


@pytest.mark.parametrize(
    ("camera", "size", "cause"),
    [
        (FIRST, (960, 540), "use --rescale"),
        (FIRST, (1080, 1920), "the same way up"),
        (FIRST, (1920, 1088), "shapes differ"),
        (replace(FIRST, size=None), (1280, 720), "about 1910x1084"),
    ],
)
def test_another_picture_size_is_never_taken_silently(camera, size, cause):
    with pytest.raises(MotionFusionError, match=cause):
        camera.for_pictures(size, "a.mp4", rescale=False)


@settings(max_examples=30)
@given(st.floats(-0.5, 0.5), st.floats(-0.3, 0.3))
def test_rays_undo_a_projection_at_any_picture_size(x, y):
    point, half = np.array([[x, y, 1]]), FIRST.for_pictures((960, 540), "a.mp4", rescale=True)
    assert half.project(point) + 0.5 == pytest.approx((FIRST.project(point) + 0.5) / 2)
    assert half.rays(half.project(point)) == pytest.approx(point / np.linalg.norm(point), abs=1e-5)
