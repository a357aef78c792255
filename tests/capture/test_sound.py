"""Synchronising by sound, checked against the motion."""

import wave
from dataclasses import replace

import bpy
import numpy as np
import pytest
from beam_footage import captured
from capture.filming import cameras_for, tracks_of
from hypothesis import given, settings
from hypothesis import strategies as st

from motion_fusion_addon.blender.capture.sound import listen
from motion_fusion_addon.core.capture.matching.sound import RATE, heard_offsets

TIMES = np.arange(50) / 30


def room(seed, rate=RATE):
    """Three seconds of faint noise, with a few claps."""
    rng = np.random.default_rng(seed)
    loudness = np.full(3 * rate, 0.02)
    for start in rng.integers(rate, 2 * rate, 3):
        loudness[start : start + rate // 30] = 0.3
    return rng.normal(0, loudness)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(0, RATE), st.integers(0, RATE))
def test_the_offset_is_heard_through_noise_and_an_echo_but_not_in_another_sound(seed, first, second):
    sound = room(seed)
    far = 0.3 * (sound + 0.6 * np.roll(sound, 70)) + np.random.default_rng(seed + 1).normal(
        0, 0.01, len(sound)
    )
    heard = heard_offsets([None, np.zeros(RATE), sound[first:], far[second:], room(seed + 2)])
    assert heard == [None, None, 0, pytest.approx((second - first) / RATE), None]


def filmed_with(sound, scene, path):
    """Have Blender write an MP4 with some sound, at 48 kHz, as AAC."""
    with wave.open(str(path.with_suffix(".wav")), "wb") as file:
        file.setparams((1, 2, 48000, 0, "NONE", ""))
        file.writeframes((sound.clip(-1, 1) * 32767).astype("<i2").tobytes())
    scene.sequence_editor_clear()
    strips, render = scene.sequence_editor_create().strips, scene.render
    strips.new_sound("Sound", str(path.with_suffix(".wav")), 1, 1)
    strips.new_image("Picture", "none.png", 2, 1)
    render.resolution_x, render.resolution_y, render.filepath, scene.frame_end = 32, 32, str(path), 55
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.audio_codec = "MPEG4", "AAC"
    bpy.ops.render.render(animation=True)
    return path


def test_blender_reads_the_sound_of_videos_that_have_any(scene, studio, tmp_path):
    sound = room(0, 48000)
    videos = [filmed_with(sound[start:], scene, tmp_path / f"é {start}.mp4") for start in (0, 11111)]
    heard = heard_offsets([listen(path) for path in (*videos, studio / "a.mp4")])
    assert heard == [0, pytest.approx(11111 / 48000, abs=0.001), None]


def test_the_sound_settles_what_a_still_performer_leaves_in_doubt(truth):
    still = replace(truth, root=truth.root[[0] * len(truth)], rotations=truth.rotations[[0] * len(truth)])
    cameras = cameras_for(truth)
    tracks = tracks_of(still, cameras[0], TIMES), tracks_of(still, cameras[1], TIMES[1:])
    take = captured(cameras, tracks, heard=(0.0, 0.4))
    assert (take.problems, take.report()["cameras"][1]["offset_by"]) == ((), "sound")
    assert take.views[1].offset == pytest.approx(0.4, abs=0.01)


def test_a_sound_that_the_motion_contradicts_is_overruled_and_reported(truth):
    cameras = cameras_for(truth)
    tracks = tracks_of(truth, cameras[0], TIMES), tracks_of(truth, cameras[1], TIMES + 0.2)
    take = captured(cameras, tracks, heard=(0.0, 0.5))
    assert take.views[1].offset == pytest.approx(0.2, abs=0.01)
    assert "The sound gives 15.0" in take.problems[0]
