"""Every real clip imports unaided. The expected modes, speeds and ranges are model-labelled."""

import numpy as np
import pytest

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips.store import analysis_of
from motion_fusion_addon.core.io.inputs import CLIP_SUFFIXES
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import ANKLES, HIPS, Joint

SPEEDS = {
    "walk": {"02_01": 1.18, "07_01": 1.36, "07_04": 0.93, "08_01": 1.6, "16_15": 1.09, "35_01": 1.29},
    "run": {"02_03": 2.6, "35_17": 3.2, "09_01": 3.6, "Male1_C03_Run": 4.9},
    "carry": {"Male1_B20_WalkWithBox": 1.12},
}
MOMENTS = {
    "jump": {"13_11": 260, "16_05": 160, "49_04": 190, "127_25": 100, "Male1_B18_Walk2Leap2Walk": 115},
    "walk": {"16_17": 200, "walk1": 7, "walk01": 50, "wd2_WalkForwardNormal00": 100},
    "idle": {"Male1_A1_Stand": 70, "Male1_A2_Sway": 140, "bvh_test3": 50},
    "stairs": {"14_21": 300},
    "climb": {"14_33": 500, "01_05": 600},
    "handshake": {"18_01": 130},
    "wave": {"14_24": 1500, "wave_hello": 500},
    None: {"jesse_dance": 500, "Male1_B22_SideStepLeft": 80, "milad": 200},
}
"""By mode: a frame that the range must hold."""


def imported(scene, path, **options):
    (name,) = api.add_clip(path, **options).names
    return analysis_of(scene.motion_fusion_library.clips[name])


def assert_stands_upright(name, motion):
    joints = motion.positions()
    line = joints[:, Joint.HEAD] - joints[:, ANKLES].mean(1)
    assert 1.4 < motion.body.height < 2.0, name
    assert np.percentile(rot.unit(line)[:, 2], 75) > 0.93, name
    assert 0.65 < np.percentile(line[:, 2], 90) / motion.body.height < 0.95, name
    assert abs(motion.soles()[: round(motion.fps), ..., 2].min((1, 2))).min() < 0.05, name
    left = rot.unit(joints[:, HIPS[0]] - joints[:, HIPS[1]])
    toes = rot.rotate(motion.rotations[:, ANKLES], rot.X).mean(1)
    if name != "milad":  # Its file has the pelvis a quarter turn from the feet.
        assert np.median(rot.cross(toes, left)[:, 2]) > 0.3, name


def test_every_file_stands_upright_at_a_human_size_with_its_mode_and_speed(scene, data):
    found = {}
    for path in sorted((data / "clips").rglob("*")):
        if path.suffix in CLIP_SUFFIXES and path.suffix != ".glb":
            found[path.stem] = imported(scene, path, fps=120 if path.stem == "18_01" else None)
            assert_stands_upright(path.stem, found[path.stem].whole.motion)
    for mode, speeds in SPEEDS.items():
        for name, speed in speeds.items():
            assert (name, found[name].used.mode) == (name, mode)
            assert found[name].clip.cycle.speed == pytest.approx(speed, rel=0.04), name
    for mode, moments in MOMENTS.items():
        for name, frame in moments.items():
            assert (name, found[name].used.mode) == (name, mode)
            assert found[name].used.frames[0] < frame < found[name].used.frames[1], name
    assert found["35_01"].used.frames[0] == 2
    assert found["03_01"].used.frames[0] >= 5  # Its T pose fades over four frames.
    assert found["07_01"].used.drift
    assert found["walk1"].used.in_place


def test_a_game_library_gives_one_clip_for_each_mode_that_it_has(scene, data):
    assert len(api.add_clip(data / "clips" / "dialects" / "human-base-animations.glb").names) == 44
    used = {clip.name: analysis_of(clip) for clip in scene.motion_fusion_library.clips if clip.use}
    modes = {"Crouch_Fwd_Loop": "stoop", "Idle_Loop": "idle", "Sprint_Loop": "run", "Walk_Loop": "walk"}
    assert {name: analysis.used.mode for name, analysis in used.items()} == modes
    assert used["Walk_Loop"].used.in_place
    assert used["Walk_Loop"].clip.cycle.duty < 0.57  # Its toes drag from there on.
    assert_stands_upright("Walk_Loop", used["Walk_Loop"].whole.motion)


def test_an_fbx_at_a_hundredth_scale_walks_as_the_bvh_of_the_same_take(scene, data):
    fbx = imported(scene, data / "rigs" / "template.fbx").clip.cycle
    bvh = imported(scene, data / "clips" / "dialects" / "walk01.bvh").clip.cycle
    assert (fbx.speed, fbx.period) == pytest.approx((bvh.speed, bvh.period), rel=0.02)
