"""`motion-fusion capture`: what it writes, and each kind of bad input."""

import json
import shutil
from pathlib import Path

import bpy
import cv2
import numpy as np
import pytest
from app.public_surface import lost_report_keys
from baked import path_of
from capture.filming import flag_colours
from footage_studio import pose_at
from videos import read_video, write_video

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips.store import scene_clips
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file
from motion_fusion_addon.cli import main
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.joints import ANKLES


@pytest.fixture
def suit(studio):
    return ["--cameras", str(studio / "cameras.toml"), "--tracker", "suit"]


@pytest.fixture
def videos(studio):
    return [str(studio / "a.mp4"), str(studio / "b.mp4")]


def test_a_take_is_written_with_its_action_clip_cameras_and_extras(
    videos, suit, truth, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    extras = ["--points", "p.csv", "--report", "r.json", "--overlay", "o.mp4"]
    assert main(["capture", *videos, *suit, "-o", "stroll.blend", *extras]) == 0
    report = json.loads((tmp_path / "r.json").read_text())
    first, last = report["frames"]
    assert (report["format"], report["problems"]) == (1, [])
    assert report["timings"]["total"] > report["timings"]["track"] > 0
    assert not lost_report_keys("capture", report)
    lines = (tmp_path / "p.csv").read_text().splitlines()
    assert (lines[0], lines[1].split(",")[:2]) == ("frame,joint,x,y,z", [str(first), "pelvis"])
    assert len(read_video(tmp_path / "o.mp4")) == last + 1 - first

    open_file(tmp_path / "stroll.blend")
    assert bpy.data.objects["stroll"].animation_data.action.name == "stroll"
    assert [clip.mode for clip in scene_clips(bpy.context.scene)] == [Mode.WALK]
    assert len(bpy.data.cameras) == 2
    ankles = pose_at(truth, np.arange(first, last + 1) / 30).positions()[:, ANKLES]
    assert np.linalg.norm(path_of("stroll", "foot.L", "foot.R") - ankles, axis=-1).mean() < 0.025


def test_side_by_side_footage_gives_a_bvh_that_is_a_walk(videos, suit, tmp_path):
    pictures = zip(*map(read_video, videos), strict=False)
    both = write_video(tmp_path / "both.mp4", [np.hstack(pair) for pair in pictures])
    assert main(["capture", str(both), "--side-by-side", *suit, "-o", str(tmp_path / "take.bvh")]) == 0
    scene = new_file()
    api.add_clip(tmp_path / "take.bvh")
    (clip,) = scene_clips(scene)
    assert clip.mode == Mode.WALK
    assert clip.cycle.speed / clip.motion.body.leg_length == pytest.approx(1.55, abs=0.15)


def test_unreadable_and_missing_videos(videos, suit, refusal, studio, tmp_path):
    (tmp_path / "cut.mp4").write_bytes((studio / "b.mp4").read_bytes()[:5000])
    assert "Can't read cut.mp4 as a video" in refusal("capture", videos[0], tmp_path / "cut.mp4", *suit)
    assert "Can't find" in refusal("capture", videos[0], tmp_path / "none.mp4", *suit)
    assert "--side-by-side" in refusal("capture", videos[0], *suit)


def test_the_same_video_twice_even_if_converted(videos, suit, refusal, tmp_path):
    copies = shutil.copy(videos[0], tmp_path), write_video(tmp_path / "c.mp4", read_video(videos[0])[:20])
    for copy in copies:
        assert "the same footage" in refusal("capture", videos[0], copy, *suit)


def test_nobody_in_view(videos, suit, refusal, tmp_path):
    room = np.median(read_video(videos[1])[::8], 0).astype(np.uint8)
    empty = write_video(tmp_path / "room.mp4", [room] * 20)
    assert "Nobody is in view in room.mp4" in refusal("capture", videos[0], empty, *suit)


def test_no_overlap_in_time(videos, suit, refusal, tmp_path):
    early = write_video(tmp_path / "early.mp4", read_video(videos[0])[:24])
    late = write_video(tmp_path / "late.mp4", read_video(videos[1])[26:])
    assert "no overlap in time" in refusal("capture", early, late, *suit)
    assert "no overlap in time at an offset" in refusal("capture", early, late, *suit, "--offset", 33.4)


def test_swapped_cameras_are_refused_and_still_get_their_overlay(videos, suit, refusal, tmp_path):
    extras = ["--overlay", tmp_path / "o.mp4", "--report", tmp_path / "r.json"]
    assert "cameras are swapped" in refusal("capture", *videos[::-1], *suit, *extras)
    assert len(read_video(tmp_path / "o.mp4")) == len(read_video(videos[0]))
    assert not (tmp_path / "r.json").exists()


def test_hlg_video_is_refused_for_the_suit(videos, suit, refusal, tmp_path):
    flag_colours(Path(shutil.copy(videos[1], tmp_path)), 18)
    assert "b.mp4 is HDR video (HLG)" in refusal("capture", videos[0], tmp_path / "b.mp4", *suit)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--height", "172"], "in metres"),
        (["--height", "nan"], "in metres"),
        (["--height", "1.7", "--height", "1.6"], "more heights than performers"),
        (["--offset", "1", "--offset", "2"], "for each camera after the first: 1, not 2"),
        (["--names", "a,b"], "no calibration"),
        (["--tracker", "suit"], "needs two or more cameras, and their calibration"),
        (["--box", "1,1,50,50+1,1,50,50@900"] * 2, "no frame 900"),
        (["--side-by-side"], "give A alone"),
        (["more.mp4"] * 7, "8 cameras at most"),
    ],
)
def test_bad_options(videos, refusal, options, cause):
    assert cause in refusal("capture", *videos, *options)


def test_resized_footage_needs_rescale(videos, suit, refusal, tmp_path):
    larger = write_video(tmp_path / "b.mp4", [cv2.resize(p, (800, 450)) for p in read_video(videos[1])])
    assert "800x450, but camera 'b' was calibrated for 640x360" in refusal(
        "capture", videos[0], larger, *suit
    )
    assert main(["capture", videos[0], str(larger), *suit, "--rescale", "-o", str(tmp_path / "t.blend")]) == 0


@pytest.mark.parametrize(
    ("boxes", "cause"), [(["1,1,50,50"], "for each"), (["900,1,50,50"] * 2, "outside"), (["1,2,3"], "--box")]
)
def test_bad_boxes(videos, suit, refusal, boxes, cause):
    options = [f"--box={box}" for box in boxes]
    assert cause in refusal("capture", *videos, *suit[:-1], "markerless", *options)
