"""Fused keys that continue from the user's own animation."""

import bpy
import numpy as np
import pytest
from rigs.figures import wander
from rigs.staging import build, played, reopened
from rigs.test_actions import EXACT, tracks

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.rigs.keying import acting, keys
from motion_fusion_addon.blender.rigs.keying.actions import digest, fcurves_of
from motion_fusion_addon.blender.rigs.keying.ownership import is_edited
from motion_fusion_addon.core.retargeting.applying.handover import eased_frames
from motion_fusion_addon.core.skeleton.joints import KNEES

LAST = 20
ACTED = [*range(1, LAST + 1), 7.5]


def keyed(owner, prop, index, *pairs):
    for frame, value in pairs:
        getattr(owner, prop)[index] = value
        owner.keyframe_insert(prop, index=index, frame=frame)


def pushed_down(obj, start):
    data = obj.animation_data
    strip = data.nla_tracks.new().strips.new("Mine", start, data.action)
    data.action = None
    return strip


def in_the_active_action(obj):
    keyed(obj.pose.bones["Spine"], "rotation_quaternion", 1, (4, 0), (8, 0.3), (12, 0))
    fcurves_of(obj.animation_data.action)[0].modifiers.new("CYCLES")
    keyed(obj.pose.bones["Hips"], "location", 0, (3, 0), (12, 0.4))
    keyed(obj, "location", 0, (1, 0), (15, 2), (18, 3))
    keyed(obj, "rotation_euler", 2, (1, 0), (17, 1))


def in_strips_under_a_blended_action(obj):
    in_the_active_action(obj)
    keyed(obj, "location", 1, (1, 0), (60, 5))
    pushed_down(obj, 3).scale = 1.5
    keyed(obj.pose.bones["LeftArm"], "rotation_quaternion", 3, (6, 0.2), (14, 0.6))
    keyed(obj, "location", 1, (6, 1), (14, 2))
    data = obj.animation_data
    data.action_blend_type, data.action_influence, data.action_extrapolation = "COMBINE", 0.6, "HOLD_FORWARD"


def with_the_nla_switched_off(obj):
    keyed(obj, "location", 2, (1, 5), (9, 0))
    pushed_down(obj, 1)
    in_the_active_action(obj)
    obj.animation_data.use_nla, obj.animation_data.action_influence = False, 0.5


@pytest.fixture(
    params=[in_the_active_action, in_strips_under_a_blended_action, with_the_nla_switched_off, id]
)
def ada(scene, request):
    obj = api.add_character(build()).armature
    obj.pose.bones["RightArm"].rotation_quaternion = (0.8, 0.6, 0, 0)  # a pose that has no key
    request.param(obj)
    scene.frame_set(5)
    return obj


def fused(obj):
    """From the first frame on. Strips that move the object make that a problem, which is no matter here."""
    rig = rigs.read_rig(obj)
    rigs.write_keys([rigs.prepare_keys(rig, wander(rig.body), 1)])


def continued(obj, seed=0, last=LAST, tolerance=0.0):
    rig = rigs.read_rig(obj)
    motion = wander(rig.body, 50, seed)
    assert rigs.write_keys([rigs.prepare_keys(rig, motion, 1, tolerance, from_frame=last)]) == []
    return motion


def assert_plays(obj, own, motion, last=LAST):
    """Later frames come first, so that no value is right by being left over."""
    gaps = played(obj, range(last + 1, 51)) - motion.positions()[last:]
    assert np.abs(gaps[:, 1:]).max() < EXACT
    np.testing.assert_allclose(rigs.sample_poses([obj], ACTED[:last])[0], own[:last], atol=1e-5)
    np.testing.assert_allclose(rigs.sample_poses([obj], ACTED[-1:])[0], own[-1:], atol=1e-5)


def state(obj):
    data, bases = obj.animation_data, [bone.matrix_basis.copy() for bone in obj.pose.bones]
    stack = data and (
        data.action,
        data.action_blend_type,
        data.action_extrapolation,
        data.use_nla,
        tracks(obj),
    )
    return stack, {a.name: digest(a) for a in bpy.data.actions}, obj.matrix_world.copy(), bases


def test_the_acted_pose_is_the_users_own_whatever_has_been_fused(ada):
    own = played(ada, range(LAST - 4, LAST + 1))
    for step in (id, fused, continued, api.add_polish_layer, continued, fused):
        step(ada)
        bpy.context.scene.frame_set(33)
        before = state(ada)
        motion = acting.acted_pose(ada, LAST)
        assert state(ada) == before and bpy.context.scene.frame_current == 33
        np.testing.assert_allclose(motion.positions()[:, 1:], own[:, 1:], atol=EXACT)


def test_the_users_animation_plays_until_the_frame_and_comes_back_whole(ada, tmp_path):
    (own,), before = rigs.sample_poses([ada], ACTED), state(ada)
    assert_plays(ada, own, continued(ada))
    assert not is_edited(rigs.fused_action(ada))
    ada = reopened(tmp_path)["Ada"]
    assert_plays(ada, own, continued(ada, seed=1, last=11), 11)
    api.add_polish_layer(ada)
    assert_plays(ada, own, continued(ada, seed=2))
    assert_plays(ada, own, continued(ada, seed=3))
    api.clear()
    np.testing.assert_allclose(rigs.sample_poses([ada], ACTED)[0], own, atol=1e-5)
    assert state(ada)[1] == before[1] and (before[0] is None or state(ada)[0][1:] == before[0][1:])


@pytest.mark.parametrize("polished", [False, True])
def test_takes_that_continue_and_takes_that_do_not_are_switched(ada, polished):
    for track in ada.animation_data.nla_tracks if ada.animation_data else ():
        track.mute = polished
    (own,) = rigs.sample_poses([ada], ACTED)
    fused(ada)
    whole = played(ada, [2, 30])
    api.keep_take("Whole")
    if polished:
        api.add_polish_layer(ada)
    motion = continued(ada, seed=1)
    api.keep_take("Continued")
    for _ in range(2):
        bpy.context.scene.frame_set(40)
        api.use_take("Whole")
        np.testing.assert_allclose(played(ada, [2, 30]), whole, atol=EXACT)
        api.use_take("Continued")
        assert_plays(ada, own, motion)


def test_polish_adds_to_keys_that_continue_and_outlasts_clear(ada):
    (own,) = rigs.sample_poses([ada], ACTED)
    continued(ada), api.add_polish_layer(ada)
    bpy.context.scene.frame_set(30)
    keyed(ada.pose.bones["HeadTop_End"], "location", 1, (LAST, 0), (30, 0.1))
    api.clear()
    assert_plays(ada, own, continued(ada, seed=1))
    bpy.context.scene.frame_set(30)
    assert ada.pose.bones["HeadTop_End"].location.y == pytest.approx(0.1)


@pytest.mark.parametrize("earlier", [id, continued, lambda obj: (continued(obj), api.add_polish_layer(obj))])
def test_a_failure_takes_the_tracks_back(ada, monkeypatch, earlier):
    earlier(ada)
    before = state(ada)
    monkeypatch.setattr(keys, "check_playback", lambda cast: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        continued(ada, seed=1)
    assert state(ada) == before


def test_a_motion_has_to_reach_past_the_frame(scene):
    with pytest.raises(api.MotionFusionError, match="can't continue from frame 50"):
        continued(build(), last=50)


def test_a_rigify_rig_continues_with_its_switches_as_they_stand(rigify_file, scene):
    obj = rigs.import_rig(rigify_file, "Ada")
    keyed(obj, "location", 0, (1, 0), (60, 3))
    keyed(obj.pose.bones["torso"], "location", 2, (1, 0), (60, -0.2))
    arm = obj.pose.bones["upper_arm_parent.L"]
    for frame, value in ((1, 0.0), (10, 1.0), (60, 0.0)):
        arm["IK_FK"] = value
        arm.keyframe_insert('["IK_FK"]', frame=frame)
    (own,), motion = rigs.sample_poses([obj], ACTED), continued(obj, tolerance=0.002)
    gaps = np.abs(played(obj, range(LAST + 1, 51)) - motion.positions()[LAST:])
    assert np.delete(gaps, KNEES, axis=1)[:, 1:].max() < 0.02
    # While the acted pose fades, a knee is not yet where the motion has it.
    assert gaps[:, KNEES].max() < 0.04 and gaps[eased_frames(30) :, KNEES].max() < 0.02
    np.testing.assert_allclose(rigs.sample_poses([obj], ACTED)[0], own, atol=1e-4)
