"""The paper's formulas, the arms that they move, and the reward."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.learning import blending
from motion_fusion_addon.core.learning.arms import RANGES, Arms
from motion_fusion_addon.core.learning.balance import reward, target_angles
from motion_fusion_addon.core.learning.episodes import BALL
from motion_fusion_addon.core.learning.references import references_from, starter_references
from motion_fusion_addon.core.learning.walks import travel_heading
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.clip import Clip
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.joints import ELBOWS, SHOULDERS, WRISTS
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body
from motion_fusion_addon.core.skeleton.motion import Motion

quick = settings(max_examples=25)


def numbers(count):
    return arrays(float, count, elements=st.floats(-3, 3))


def gliding(body, heading=0.0, frames=60):
    """A body in the reference pose that moves at 1 m/s."""
    turn = rot.about(rot.Z, heading)
    root = body.offsets[0] + np.outer(np.arange(frames) / 30, rot.rotate(turn, rot.X))
    return Motion(body, 30, root, np.tile(turn, (frames, 22, 1)))


def test_weights_are_divided_by_their_sum():
    assert blending.blend_shares(np.array([1.0, 3.0, -2.0])) == pytest.approx([0.25, 0.75, 0], abs=1e-8)
    assert blending.blend_shares(np.zeros(4)) == pytest.approx([0.25] * 4)


@quick
@given(numbers(5), numbers((5, 14)))
def test_a_blend_stays_between_its_references(weights, references):
    blended = blending.blend(weights, references)
    assert np.all((blended >= references.min(0) - 1e-9) & (blended <= references.max(0) + 1e-9))


def test_the_added_angle_is_clamped():
    assert blending.add_angle(np.ones(3), np.array([-1, 0.05, 1])) == pytest.approx(
        [1 - np.radians(5), 1.05, 1 + np.radians(5)]
    )


@quick
@given(numbers(14), numbers(14))
def test_no_joint_turns_past_the_limit_and_all_keep_their_proportions(previous, target):
    result, limited = blending.limit_turn(previous, target)
    step, wanted = result - previous, target - previous
    assert np.abs(step).max() == pytest.approx(min(blending.MAX_TURN, np.abs(wanted).max()))
    assert limited == (np.abs(wanted).max() > blending.MAX_TURN)
    assert np.outer(step, wanted) == pytest.approx(np.outer(wanted, step))


def test_the_reward_needs_the_prop_held_and_grows_with_the_hands_position_and_direction():
    up, tipped = rot.Z, rot.unit(np.array([0.4, 0, 1]))
    assert reward(True, 0.0, 0.0, up, 0.0) == pytest.approx(1)
    assert reward(False, 0.0, 0.0, up, 0.0) == 0
    for worse in ((0.05, 0, up, 0), (0, 0.1, up, 0), (0, 0, tipped, 0), (0, 0, up, 0.05)):
        assert 0.3 < reward(True, *worse) < 0.99


@pytest.mark.parametrize("height", [1.2, 1.75, 2.1])
def test_the_five_references_tilt_the_palms_each_way_within_a_persons_range(height):
    arms = Arms(mannequin_body(height))
    angles = starter_references().angles_for(arms, BALL)
    pose, tilt = arms.pose(angles), np.sin(np.radians(25))
    assert pose.normal[:, :2] == pytest.approx(tilt * np.array([(0, 0), (1, 0), (-1, 0), (0, -1), (0, 1)]))
    assert np.all((angles >= RANGES[:, 0]) & (angles <= RANGES[:, 1]))
    assert np.abs(pose.elbow[0, :, 1]).min() > 0.09 * height, "the elbows are outside the trunk"


def test_full_range_control_reaches_both_limits_of_every_joint():
    references = starter_references().angles_for(Arms(mannequin_body()), BALL)
    assert target_angles("joints", np.outer([-1, 1], np.ones(14)), references) == pytest.approx(RANGES.T)


def test_the_root_follows_the_travel_and_not_the_twist_of_the_pelvis():
    motion = gliding(mannequin_body(), heading=2.0, frames=120)
    motion.rotations[:, 0] = rot.about(rot.Z, 2.0 + 0.2 * np.sin(np.arange(120) / 5))
    assert travel_heading(motion)[20:-20] == pytest.approx(2.0, abs=0.02)


def holding(name, angles, height=1.5):
    """A clip of another body, going another way, with its arms at some angles."""
    motion = gliding(mannequin_body(height), heading=-1.0)
    pose = Arms(motion.body).pose(angles)
    for joints, local in ((SHOULDERS, pose.upper), (ELBOWS, pose.forearm), (WRISTS, pose.hand)):
        motion.rotations[:, joints] = rot.multiply(motion.rotations[:, :1], local)
    return Clip(name, Mode.CARRY, motion, np.ones((60, 2), bool))


@pytest.mark.parametrize("given", [1, 3, 5])
def test_clips_give_their_own_poses_and_the_tilts_that_they_lack(given):
    starter = starter_references()
    poses = starter.angles_for(Arms(mannequin_body(1.5)), BALL)
    found = references_from([holding("tray", angles) for angles in poses[:given]])
    assert found.pads == pytest.approx(starter.pads, abs=1e-6)
    assert np.abs(rot.dot(found.hands, starter.hands)) == pytest.approx(1)


def test_a_clip_that_grips_a_box_gives_level_palms_side_by_side():
    references = references_from([holding("crate", np.radians([-10, 8, 0, 55, 0, 0, 0] * 2))])
    arms = Arms(mannequin_body())
    pose = arms.pose(references.angles_for(arms, BALL))
    assert pose.normal[0] == pytest.approx(rot.Z, abs=1e-6)
    assert rot.norm(pose.pad[:, 0] - pose.pad[:, 1]) == pytest.approx([0.1] * 5, abs=0.005)
    assert pose.place[0, 2] < starter_references().pads[0, 0, 2] - 0.05, "it is held lower, as in the clip"


def test_a_clip_whose_arms_hang_is_refused():
    with pytest.raises(MotionFusionError, match=r"'stroll'.*both hands out"):
        references_from([holding("stroll", np.zeros(14))])
