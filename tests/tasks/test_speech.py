"""Who speaks when, from `speaks` and from sound files; and those keys in files and in the sidebar."""

import os
import tomllib

import bpy
import numpy as np
import pytest
from scipy.io import wavfile
from talkers import NAMES, Watched, fused_talk, gather, speech, write_wave

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.blender.settings.formats import FORMAT, needed_format
from motion_fusion_addon.blender.shots import voices
from motion_fusion_addon.blender.shots.inputs import input_files
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.io.shotfile.text import read_shot_file
from motion_fusion_addon.core.model.speech import stretches_in
from motion_fusion_addon.core.tasks.join import Join
from motion_fusion_addon.ui.task_status import fault_of, is_shown
from motion_fusion_addon.ui.tasks import keys_in_order

PAIR = [(-0.6, 0), (0.6, 0)]
LINES = [("Ada", 0.5, 3.0), ("Bo", 3.5, 6.0), ("Ada", 6.4, 8.5)]


def assert_lines(talk, within):
    assert [turn["speaker"] for turn in talk["turns"]] == [name for name, *_ in LINES]
    frames = np.array([(turn["start"], turn["end"] + 1) for turn in talk["turns"]]) - talk["start"]
    assert frames / 30 == pytest.approx(np.array([times for _, *times in LINES]), abs=within)


def test_turns_follow_two_sound_files_though_each_microphone_hears_the_other(tmp_path):
    ada, bo = speech([(0.5, 1.6), (1.9, 3.0), (6.4, 8.5)], 10), speech([(3.5, 6.0), (9.2, 9.24)], 10)
    sounds = (
        write_wave(tmp_path / "ada.wav", ada + 0.2 * bo),
        write_wave(tmp_path / "bo.wav", bo / 8 + ada / 50),
    )
    gather(PAIR, *({"sound": each} for each in sounds))
    talk = fused_talk()
    assert_lines(talk, 0.15)
    assert (talk["end"] - talk["start"]) / 30 == pytest.approx(9.1, abs=0.1)
    seen = Watched(NAMES[:2], range(talk["start"], talk["end"], 3))
    for turn in talk["turns"]:
        speaker, raised = NAMES.index(turn["speaker"]), seen.raised[:, seen.during(turn)].any(2).mean(1)
        assert raised[speaker] > 0.5 > 0.1 > raised[1 - speaker]
        assert seen.watching(turn).min() > 0.8
    write_wave(sounds[1], speech([(4, 5)], 6))
    assert fused_talk()["turns"][1]["start"] - talk["start"] == pytest.approx(120, abs=3)


def test_speaks_sets_the_turns_and_one_with_none_only_listens():
    gather([*PAIR, (0, 1)], {"speaks": [(0.5, 3), (6.4, 8.5)]}, {"speaks": "3.5 - 6"})
    assert_lines(fused_talk(), 0.02)


def test_a_latecomer_who_misses_its_line_is_a_problem():
    gather([*PAIR, (0, 5)], {}, {}, {"late": True, "speaks": "0.5-1"})
    (problem,) = api.fuse().problems
    assert "Cy is to speak 0.5 s into Ada's talk, and joins it only after" in problem


def test_every_key_survives_a_shot_file_and_a_blend(stage, tmp_path):
    (tmp_path / "lines").mkdir()
    sound = write_wave(tmp_path / "lines" / "bö.wav", speech([(1.2, 2)], 2))
    bpy.ops.object.camera_add(location=(0, -5, 1.5))
    stage.camera = bpy.context.object
    gather(PAIR, {"speaks": "0-1"}, {"sound": str(sound), "late": True}, cheat=15)
    first = fused_talk()
    api.save_shot(tmp_path / "shot.toml")
    talk, join = (
        each["task"][0] for each in tomllib.loads((tmp_path / "shot.toml").read_text("utf-8"))["character"]
    )
    assert talk == {"do": "talk", "label": "chat", "speaks": [[0, 1]], "cheat": 15, "camera": [0, -5, 1.5]}
    assert join == {"do": "join", "task": "chat", "sound": "lines/bö.wav", "late": True}
    assert sound in read_shot_file(tmp_path / "shot.toml").files()
    new_file()
    api.load_shot(tmp_path / "shot.toml").motion_fusion.cast[1].tasks[0].sound = "//lines/bö.wav"
    open_file(save_copy(tmp_path / "talk.blend"))
    assert bpy.context.scene.motion_fusion.format == FORMAT
    assert sound in set(input_files())
    assert fused_talk() == first


@pytest.mark.parametrize("form", ["float stereo", "8 bits", "flac", "ogg"])
def test_other_forms_of_a_sound_give_the_same_speech(tmp_path, form):
    samples, path = speech([(0.5, 1.5)], 2, 22050), tmp_path / "line.wav"
    if form == "float stereo":
        wavfile.write(path, 22050, np.column_stack([0 * samples, samples]).astype("f4"))
    else:
        wavfile.write(path, 22050, (128 + 127 * samples).astype("u1"))
    if form in ("flac", "ogg"):
        aud, source, path = pytest.importorskip("aud"), path, path.with_suffix(f".{form}")
        kinds = (
            (aud.CONTAINER_FLAC, aud.CODEC_FLAC) if form == "flac" else (aud.CONTAINER_OGG, aud.CODEC_VORBIS)
        )
        aud.Sound(str(source)).write(str(path), 22050, 1, aud.FORMAT_S16, *kinds, 64000)
    assert voices.read_voice(path).seconds == pytest.approx(1.5, abs=0.06)


@pytest.mark.parametrize(
    ("make", "refusal"),
    [
        (lambda path: path.unlink(), r"line\.wav does not exist"),
        (lambda path: path.write_text("Hello, Bo."), "reads no sound in 'line.wav'"),
        (lambda path: path.write_bytes(b""), "reads no sound in 'line.wav'"),
        (lambda path: path.write_bytes(path.read_bytes()[:30]), "reads no sound in 'line.wav'"),
        (lambda path: write_wave(path, np.zeros(8000)), "'line.wav' is silent"),
        (lambda path: write_wave(path, np.zeros(3601 * 60), 60), "longer than 60 minutes"),
        (lambda path: os.truncate(path, voices.MAX_BYTES + 1), "larger than 500 MB"),
    ],
)
def test_a_sound_that_cannot_be_used_is_refused_with_whose_it_is(tmp_path, make, refusal):
    gather(PAIR, {}, {"sound": (path := write_wave(tmp_path / "line.wav", speech([(0, 1)], 1)))})
    make(path)
    with pytest.raises(MotionFusionError, match=rf"Bo's task 1 \(join\): .*{refusal}"):
        api.fuse()


def test_speaks_is_read_as_people_type_it():
    for text in ("0-2.5, 4-6", " 4 to 6; 0s \u2013 2.5 s,", "0.-2.50,4-6"):
        assert stretches_in(text) == ((0, 2.5), (4, 6))


@pytest.mark.parametrize(
    "speaks", ["0-2,5", "2-1", "0-2, 1-3", "soon", [1, 2, 3], [[-1, 2]], [[0, np.inf]], [], 3]
)
def test_other_speaks_are_refused(speaks):
    with pytest.raises(MotionFusionError, match="Ada's task 1: 'speaks' must be"):
        gather(PAIR, {"speaks": speaks})


def test_the_sidebar_has_a_talks_keys_on_a_join_of_one_and_says_what_is_wrong(stage):
    gather(PAIR)
    talk, join = (member.tasks[0] for member in stage.motion_fusion.cast)

    def shown():
        return {each.name for each in keys_in_order(Join) if is_shown(stage, join, each)}

    all_of_them, talk.do = shown(), "wave"
    assert all_of_them - shown() == {"late", "speaks", "sound", "clip"}
    join.speaks = "1,5-2"
    assert "speaks" in shown()
    assert fault_of(stage, join) == """'Speaks' must be starts and ends in seconds, like "0-2.5, 4-6"."""


@pytest.mark.parametrize(("do", "needed"), [("wave", 2), ("talk", 3), ("go", 3), ("follow", 3)])
def test_company_needs_the_third_format(stage, do, needed):
    gather(PAIR)
    stage.motion_fusion.cast[0].tasks[0].do = do
    assert needed_format(stage.motion_fusion) == needed
