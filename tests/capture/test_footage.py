"""Reading videos and pictures as phones and people leave them."""

import cv2
import numpy as np
import pytest
from capture.filming import flag_colours, flag_quarter_turn, retime
from hypothesis import given
from hypothesis import strategies as st
from videos import write_video

from motion_fusion_addon.core.capture import footage
from motion_fusion_addon.core.capture.footage import open_footage, open_sources
from motion_fusion_addon.core.capture.hdr import hdr_transfer
from motion_fusion_addon.core.capture.requests import Sources
from motion_fusion_addon.core.capture.tracking.tracks import resample
from motion_fusion_addon.core.errors import MotionFusionError


def pictures(count=6):
    """64x32, brighter in each frame, with a white top left corner."""
    frames = [np.full((32, 64, 3), 20 * (index + 1), np.uint8) for index in range(count)]
    for frame in frames:
        frame[:8, :8] = 255
    return frames


def test_frames_have_their_real_times(tmp_path):
    durations = np.array([1, 2, 1, 3, 1, 1]) / 60
    retime(write_video(tmp_path / "a.mp4", pictures()), durations)
    times = [time for time, _ in open_footage(tmp_path / "a.mp4").frames()]
    assert times == pytest.approx([0, *np.cumsum(durations[:-1])], abs=1e-4)


def test_a_rotation_flag_turns_the_picture(tmp_path):
    flag_quarter_turn(write_video(tmp_path / "a.mp4", pictures()))
    upright = open_footage(tmp_path / "a.mp4")
    assert upright.size == (32, 64)
    assert upright.first()[:6, -6:].min() > 200


@pytest.mark.parametrize(("transfer", "name"), [(1, None), (16, "PQ"), (18, "HLG")])
def test_hdr_video_is_recognised(tmp_path, transfer, name):
    path = write_video(tmp_path / "a.mp4", pictures())
    assert hdr_transfer(path) is None
    flag_colours(path, transfer)
    assert (hdr_transfer(path), open_footage(path).count) == (name, 6)


@given(st.binary(max_size=60), st.sampled_from([b"", b"moov", b"mdat"]))
def test_other_bytes_are_not_hdr_video(tmp_path, junk, kind):
    (tmp_path / "a.mov").write_bytes(junk[:4] + kind + junk[4:])
    assert hdr_transfer(tmp_path / "a.mov") is None


def test_side_by_side_footage_is_two_halves(tmp_path):
    left, right = open_sources(Sources((write_video(tmp_path / "both.mp4", pictures()),), side_by_side=True))
    assert left.size == right.size == (32, 32)
    assert left.first().max() > 200 > right.first().max()


@pytest.mark.parametrize("pattern", ["", "frame*"])
def test_pictures_come_in_natural_order_without_strays(tmp_path, pattern):
    folder = tmp_path / "cam\N{LATIN SMALL LETTER E WITH ACUTE}ra A"
    folder.mkdir()
    for number, picture in zip((1, 2, 10), pictures(3), strict=True):
        (folder / f"frame{number}.PNG").write_bytes(cv2.imencode(".png", picture)[1])
    for stray in ("._frame1.PNG", "Thumbs.db"):
        (folder / stray).write_text("not a picture")
    frames = open_footage(folder / pattern, 10).frames()
    assert [(time, picture[-1, -1, 0]) for time, picture in frames] == [(0, 20), (0.1, 40), (0.2, 60)]


def test_pictures_of_two_sizes_are_refused(tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), pictures()[0])
    cv2.imwrite(str(tmp_path / "2.png"), pictures()[0][:16])
    with pytest.raises(MotionFusionError, match=r"2\.png has another size"):
        list(open_footage(tmp_path).frames())


def test_too_long_a_video_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(footage, "MAX_FRAMES", 5)
    with pytest.raises(MotionFusionError, match="has 6 frames"):
        open_footage(write_video(tmp_path / "a.mp4", pictures()))


@given(st.lists(st.floats(0.01, 0.1), min_size=2, max_size=12), st.floats(0, 1))
def test_resampling_keeps_a_steady_motion_at_any_uneven_rate(steps, share):
    times = np.cumsum(steps)
    wanted = np.array([times[0] + share * np.ptp(times), times[-1] + 0.1])
    inside, outside = resample(times, 3 * times, wanted)
    assert inside == pytest.approx(3 * wanted[0], abs=0.01)
    assert np.isnan(outside)
