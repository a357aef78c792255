"""Calibrating from real boards, from our own printed one, and from known points."""

import json
import re
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from app.public_surface import lost_report_keys
from videos import write_video

from motion_fusion_addon import api
from motion_fusion_addon.cli import main
from motion_fusion_addon.core.capture.calibration.board import Board
from motion_fusion_addon.core.capture.calibration.camera_files import read_calibration
from motion_fusion_addon.core.capture.calibration.corners import CornerFinder
from motion_fusion_addon.core.capture.calibration.from_points import read_known_points
from motion_fusion_addon.core.capture.camera import Camera
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot

CHESS = ("--board", "chess:9x6:0.025")
CAMERAS = read_calibration(Path(__file__).with_name("cameras_format_1.toml")).cameras
BOX = np.array(list(product((-1, 0.2, 1), (-0.7, 0.7), (3.2, 4.8))))


def test_opencvs_chessboard(data, tmp_path):
    views = [str(data / f"footage/opencv/{side}*.jpg") for side in ("left", "right")]
    outputs = ["-o", str(tmp_path / "c.toml"), "--report", str(tmp_path / "r.json")]
    assert main(["calibrate", *views, *CHESS, *outputs]) == 0
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["format"], report["problems"]) == (1, [])
    assert report["rms_px"] <= 0.25
    assert not lost_report_keys("calibrate", report)
    assert 0.083 <= report["baseline_m"] <= 0.084
    assert read_calibration(tmp_path / "c.toml").cameras[0].distortion[0] == pytest.approx(-0.27, abs=0.03)


@pytest.mark.parametrize(("take", "apart"), [("upright", 0.53), ("sideways", 0.49)])
def test_caliscopes_inverted_charuco_board(data, tmp_path, take, apart):
    folder = data / "footage/caliscope" / take
    videos, lenses = (folder / "cam_0.mp4", folder / "cam_2.mp4"), folder / "camera_array.toml"
    result = api.calibrate(*videos, tmp_path / "c.toml", board="charuco:4x5:0.054", lenses=lenses)
    assert result.rms_px <= 0.6
    assert result.baseline_m == pytest.approx(apart, abs=0.01)


def printed(spec, folder):
    """The SVG that `board` writes, drawn at 2 pixels a millimetre."""
    assert main(["board", spec, "-o", str(folder / "board.svg")]) == 0
    page = ElementTree.parse(folder / "board.svg").getroot()
    left, top, scale = map(float, re.findall(r"[\d.]+", page[1].get("transform")))
    paper = np.full([round(8 * float(page.get(side)[:-2])) for side in ("height", "width")], 255, np.uint8)
    for x, y, run in np.array(re.findall(r"M(\d+) (\d+)h(\d+)", page[1].get("d")), int):
        (x0, y0), (x1, y1) = (
            (8 * (np.array([[x, y], [x + run, y + 1]]) * scale + (left, top))).round().astype(int)
        )
        paper[y0:y1, x0:x1] = 0
    return cv2.cvtColor(
        cv2.resize(paper, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2BGR
    )


@pytest.mark.parametrize("spec", ["charuco:5x7:0.038", "Chess:9X6:.025"])
def test_the_printed_board_is_found_at_its_true_size(tmp_path, spec):
    corners = CornerFinder(Board.parse(spec)).find(printed(spec, tmp_path))
    assert np.isfinite(corners).all()
    assert rot.norm(corners[1] - corners[0]) / 2000 == pytest.approx(Board.parse(spec).square, rel=0.01)


def test_a_sheet_of_a4_is_found_three_metres_from_a_phone(tmp_path):
    sheet = cv2.resize(printed("charuco:5x7:0.038", tmp_path), (90, 143), interpolation=cv2.INTER_AREA)
    picture = np.full((1080, 1920, 3), 120, np.uint8)
    picture[400:543, 900:990] = cv2.GaussianBlur(sheet, (0, 0), 0.6)
    assert np.isfinite(CornerFinder(Board.parse("charuco:5x7:0.038")).find(picture)[:, 0]).sum() >= 18


def test_a_board_that_never_comes_close_is_refused(tmp_path, refusal):
    sheet = cv2.resize(printed("charuco:5x7:0.038", tmp_path), (90, 143), interpolation=cv2.INTER_AREA)
    for name, gap in (("a", 500), ("b", 510)):
        write_video(tmp_path / f"{name}.mp4", [np.pad(sheet, ((8, 9), (gap, gap), (0, 0)), "edge")] * 5, 5)
    videos = tmp_path / "a.mp4", tmp_path / "b.mp4"
    assert "Too few close views" in refusal("calibrate", *videos, "--board", "charuco:5x7:0.038")


def test_two_phones_that_started_apart_are_calibrated_from_a_waved_board(tmp_path):
    paper = cv2.GaussianBlur(printed("charuco:5x7:0.038", tmp_path), (0, 0), 0.8)
    lens = np.array([[600.0, 0, 320], [0, 600, 240], [0, 0, 1]])
    for name, bearing, start in (("a", -0.35, 0.0), ("b", 0.35, 0.73)):
        turn = rot.to_matrix(rot.about(rot.Y, bearing))
        camera, frames = Camera(name, (640, 480), lens, np.zeros(5), turn, np.array([0, 0, 0.75])), []
        for time in start + np.arange(30) / 6:
            waves = np.sin((time + 2 * (time > 3)) * np.array([1.3, 0.9, 0.7, 1.1, 1.7, 0.5]) + np.arange(6))
            sheet = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * paper.shape[1::-1]
            flat = np.pad(sheet - sheet.mean(0), ((0, 0), (0, 1))) / 2000
            pixels = camera.project(rot.rotate(rot.from_rotvec(0.4 * waves[:3]), flat) + 0.1 * waves[3:])
            warp = cv2.getPerspectiveTransform(np.float32(sheet), np.float32(pixels))
            frames.append(cv2.warpPerspective(paper, warp, camera.size, borderValue=(120, 120, 120)))
        write_video(tmp_path / f"{name}.mp4", frames, 6)
    result = api.calibrate(
        tmp_path / "a.mp4", tmp_path / "b.mp4", tmp_path / "c.toml", board="charuco:5x7:0.038"
    )
    assert result.problems == ()
    assert result.baseline_m == pytest.approx(1.5 * np.sin(0.35), rel=0.01)


def test_no_board_and_too_few_views_of_it_are_told_apart(data, refusal):
    def views(numbers):
        return [data / f"footage/opencv/{side}0{numbers}.jpg" for side in ("left", "right")]

    assert "No board found in left01.jpg" in refusal("calibrate", *views(1), "--board", "charuco:5x7:0.038")
    assert "Too few views of the board" in refusal("calibrate", *views("[12]"), *CHESS)


@pytest.mark.parametrize("spec", ["9x6", "chess:9x6:25", "chess:1x6:0.02", "charuco:5x7:0.03:0.7:9x9_1"])
def test_a_bad_board_is_refused(spec):
    with pytest.raises(MotionFusionError, match=spec):
        Board.parse(spec)


def survey(folder, places):
    """Two stills, and the arguments that calibrate them from exact marks of some places."""
    for camera in CAMERAS:
        cv2.imwrite(str(folder / f"{camera.name}.png"), np.zeros((*camera.size[::-1], 3), np.uint8))
    table = np.hstack([places, *(camera.project(places) for camera in CAMERAS)])
    np.savetxt(folder / "p.csv", table, "%.3f", ",", header="x,y,z,a_x,a_y,b_x,b_y", comments="")
    return [str(folder / "a.mp4.png"), str(folder / "b.mp4.png"), "--known-points", str(folder / "p.csv")]


def test_known_points_give_the_places_and_the_distortion(tmp_path):
    places = np.random.default_rng(1).uniform(BOX.min(0), BOX.max(0), (24, 3))
    assert main(["calibrate", *survey(tmp_path, places), "-o", str(tmp_path / "c.toml")]) == 0
    for found, camera in zip(read_calibration(tmp_path / "c.toml").cameras, CAMERAS, strict=True):
        assert found.centre == pytest.approx(camera.centre, abs=0.03)
        assert found.distortion[0] == pytest.approx(camera.distortion[0], abs=0.03)


def test_coplanar_or_too_few_points_are_refused(tmp_path, refusal):
    assert "coplanar" in refusal("calibrate", *survey(tmp_path, BOX * (1, 0, 1)))
    assert "Only 5 known points" in refusal("calibrate", *survey(tmp_path, BOX[:5]))


def test_known_points_as_a_spreadsheet_saves_them(tmp_path):
    text = "Our room\n\nZ; Name;X;Y;A X;A_Y;B_X;B_Y\n0,5;door;\N{MINUS SIGN}1;2;10;20,5;;\n;;;;;;;\n"
    (tmp_path / "p.csv").write_text(text, "utf-8-sig", newline="\r\n")
    points = read_known_points(tmp_path / "p.csv")
    assert points.places.tolist() == [[-1, 2, 0.5]]
    np.testing.assert_equal(points.pixels[:, 0], [[10, 20.5], [np.nan, np.nan]])
    (tmp_path / "p.csv").write_text(text.replace("0,5;", "#REF!;", 1), "utf-8")
    with pytest.raises(MotionFusionError, match="line 4: 'z' must be a number"):
        read_known_points(tmp_path / "p.csv")
