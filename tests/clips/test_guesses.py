"""A mode is guessed only on evidence. What the real takes show is model-labelled."""

from dataclasses import replace

import numpy as np
import pytest
from clips.recordings import gait, stand

from motion_fusion_addon.blender.clips.sources import sources_in
from motion_fusion_addon.core.clips.analysis.analyse import analyse
from motion_fusion_addon.core.clips.analysis.words import named_modes
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.edits import moved, turned
from motion_fusion_addon.core.skeleton.joints import ANKLES, SHOULDERS, SIDES, UPPER, Joint

REAL = {
    "male1/Male1_A11_CrawlForward": None,
    "male1/Male1_A13_Skipping": None,
    "male1/Male1_A7_Crouch": None,
    "male1/Male1_A9_LieDown": None,
    "male1/Male1_B22_SideStepLeft": None,
    "male1/Male1_B6_WalkBackwards": None,
    "rocketbox/m_gestic_listen_deny_05": None,
    "rocketbox/m_idle_scratch_head_02": None,
    "rocketbox/m_knock_door": None,
    "rocketbox/m_sit_chair_breathe_01": None,
    "rocketbox/m_try_door_inwards": None,
    "rocketbox/m_idle_look_around_01": Mode.IDLE,
    "rocketbox/m_walk_drunk": Mode.WALK,
    "rocketbox/m_run_injured": Mode.RUN,
    "rocketbox/m_wave_01": Mode.WAVE,
}


def guess(take, name="take"):
    return analyse(take, name).used.mode


def bent(take, joints, axis, degrees):
    rotations = take.rotations.copy()
    rotations[:, joints] = rot.multiply(rot.about(axis, np.radians(degrees)), rotations[:, joints])
    return replace(take, rotations=rotations)


def grooving(take):
    """With the hips going from side to side and up and down, twice a second."""
    beat = 2 * np.pi * np.arange(len(take)) / take.fps
    return moved(take, np.column_stack([0 * beat, 0.05 * np.sin(beat), 0.02 * np.sin(2 * beat)]))


@pytest.mark.parametrize("arms", [1, 2])
def test_hanging_by_the_arms_is_no_idle_whatever_its_name(arms):
    take = stand()
    for shoulder, side in list(zip(SHOULDERS, SIDES, strict=True))[:arms]:
        take = bent(take, slice(shoulder, shoulder + 3), rot.X, side * 160)
    assert guess(take, "Ledge Idle") is None


def test_floating_with_pointed_feet_is_no_idle():
    assert guess(bent(stand(), [*ANKLES, *(np.array(ANKLES) + 1)], rot.Y, 50), "Idle") is None


def test_lying_on_the_floor_throughout_is_not_stood_up():
    take = turned(stand(), rot.about(rot.Y, -np.pi / 2))
    take = moved(take, np.array([0.9, 0, 0.1 - take.root[:, 2].mean()]))
    used = analyse(take, "take").used
    assert (used.up, used.mode) == ("Z", None)


@pytest.mark.parametrize("mode", [Mode.WALK, Mode.RUN])
@pytest.mark.parametrize("travels", [True, False])
def test_a_strafe_is_no_gait_but_a_look_aside_is(mode, travels):
    take = gait(mode, travels=travels)
    assert guess(bent(take, slice(Joint.CHEST, UPPER), rot.Z, 50), str(mode)) is None
    assert guess(bent(take, slice(UPPER), rot.Z, -45)) is None
    assert guess(bent(take, Joint.HEAD, rot.Z, 50)) is mode


def test_a_dance_on_the_spot_is_no_wave_and_no_idle():
    assert guess(grooving(starter_clip(Mode.WAVE).motion)) is None
    assert guess(grooving(stand()), "Idle") is None


def test_a_name_rules_out_what_it_contradicts_and_only_by_whole_words():
    assert guess(stand(), "Sword_Idle") is guess(gait(), "StrafeLeft") is None
    assert guess(stand(), "Idle change position") is Mode.IDLE
    assert named_modes("m_walk_drunk_shop") == named_modes("FastWalk01") == {Mode.WALK}


@pytest.mark.parametrize(("name", "mode"), REAL.items())
def test_a_real_take_gets_its_mode_or_none_from_its_motion_alone(data, name, mode):
    with sources_in(data / "takes" / f"{name}.bvh") as (source,):
        assert guess(source.read()) is mode


def test_treading_water_and_pushing_are_no_gaits(scene, data):
    with sources_in(data / "clips/dialects/human-base-animations.glb") as sources:
        takes = [source.read() for source in sources if source.action in ("Swim_Idle_Loop", "Push_Loop")]
    assert [guess(take) for take in takes] == [None, None]
