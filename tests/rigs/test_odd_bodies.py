"""Rigs that are joined otherwise than a body is, or that lack or add joints."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from rigs.figures import (
    BIPED,
    FEET_ON_ROOT,
    JOINT_BONES,
    ROOT,
    ROOTED,
    ROWS,
    figure,
    humanoid_of,
    mapped_names,
    nameless,
    rehung,
    wander,
    with_legs,
    without,
)
from rigs.staging import build, hang_boxes, key, lowest_of, misses, parting, walk

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.retargeting.reading import read_motion
from motion_fusion_addon.core.skeleton.joints import ANKLES, WRISTS, Joint

EXACT = 1e-4
BELT = ("Belt", "root", (0, 0, 0.9), (0, 0, 1.0), 0.14)
TWISTS = [
    ("ForeTwist", "LeftArm", (0.48, 0, 1.45), (0.7, 0, 1.45), 0.035),
    ("ThighTwist", "Spine", (0.1, 0, 0.94), (0.1, 0, 0.6), 0.065),
]
JOINED = {
    "a Biped": (BIPED, [("Hips", "Spine"), ("Hips", "LeftUpLeg"), ("Spine2", "LeftShoulder")]),
    "a Biped on a root": ([ROOT, *rehung(BIPED, Hips="root")], [("Hips", "Spine")]),
    "twist links": ([*BIPED, *TWISTS], [("LeftForeArm", "ForeTwist"), ("LeftUpLeg", "ThighTwist")]),
    "skin on top": ([(BELT[0], None, *BELT[2:]), *rehung(ROWS, Hips="Belt")], [("Belt", "Hips")]),
    "skin under the root": ([ROOT, BELT, *rehung(ROWS, Hips="Belt")], [("Belt", "Hips")]),
    "skin beside the hips": ([*ROOTED, BELT], [("Hips", "Belt")]),
    "a head on the root": (rehung(ROOTED, Head="root"), [("Neck", "Head")]),
    "a loose hat": ([*ROWS, ("Hat", None, (0, 0, 1.8), (0, 0, 1.9), 0.1)], [("Head", "Hat")]),
}


@pytest.mark.parametrize("kind", JOINED)
def test_skin_stays_together_however_its_bones_are_hung(scene, kind):
    rows, seams = JOINED[kind]
    obj = build(figure(rows))
    assert misses(obj, key(obj)).max() < EXACT
    assert max(parting(obj, *seam) for seam in seams) < EXACT
    root = rigs.read_rig(obj).controls.root
    assert root == obj.data.bones.find("root")


def test_a_bipeds_pelvis_and_neck_are_found_by_shape_or_by_name():
    hidden = nameless(figure(BIPED))
    original = dict(zip(hidden.names, figure(BIPED).names, strict=True))
    assert [original[name] for name in mapped_names(hidden)] == JOINT_BONES
    assert mapped_names(replace(figure(BIPED), skin=None)) == JOINT_BONES
    assert mapped_names(figure(BIPED), {"pelvis": "Spine", "upper_chest": "Neck"})[:4:3] == ["Spine", "Neck"]


def test_a_bipeds_motion_is_read_with_its_own_pelvis_and_neck(scene):
    obj = build(figure(BIPED))
    motion = key(obj, turn=0)
    read = read_motion(rigs.read_rig(obj).armature, rigs.sample_poses([obj], range(1, 41))[0], 30)
    errors = rot.angle_of(rot.multiply(read.rotations, rot.inverse(motion.rotations)))
    assert errors[:, : Joint.LEFT_CLAVICLE].max() < 1e-3


def test_a_root_that_carries_a_base_stays_on_the_floor(scene):
    obj = build(figure([(*ROOT[:4], (0.3, 0.005)), *ROOTED[1:]]))
    key(obj)
    assert rigs.read_rig(obj).controls.root == 0


@pytest.mark.parametrize("skinned", [(), ("Spine2",), tuple(set(JOINT_BONES) - {"LeftFoot", "RightFoot"})])
@pytest.mark.parametrize("rows", [FEET_ON_ROOT, rehung(ROOTED, LeftFoot=None, RightFoot=None)])
def test_rigid_parts_with_feet_on_the_root_walk_on_their_soles(scene, rows, skinned):
    obj = hang_boxes(figure([row for row in rows if "Toe" not in row[0]]), skinned)
    assert not walk(obj)
    assert rigs.read_rig(obj).humanoid.mapping.name_of(Joint.LEFT_ANKLE) == "LeftFoot"
    assert parting(obj, "LeftLeg", "LeftFoot") < EXACT and np.abs(lowest_of(obj)).max() < 0.01


def test_a_bare_skeleton_with_feet_on_the_root_is_mapped():
    assert mapped_names(replace(figure(FEET_ON_ROOT), skin=None)) == JOINT_BONES


HANDLESS = [row for row in ROOTED if "Hand" not in row[0]]
STUMPS = {
    "no hands": (figure(HANDLESS), WRISTS),
    "pegs": (figure(with_legs([(0, 0.94), (0, 0.5), (0, 0)])), ANKLES),
    "shoes on the shins": (without(figure(HANDLESS), "Foot", "ToeBase"), [*WRISTS, *ANKLES]),
}


@pytest.mark.parametrize("kind", STUMPS)
def test_limbs_with_no_hand_or_foot_bone_walk_on_the_floor(scene, kind):
    armature, lacking = STUMPS[kind]
    obj = build(armature)
    assert not walk(obj)
    names = mapped_names(armature)
    assert not any(names[joint] for joint in lacking)
    assert all(names[joint - up] == JOINT_BONES[joint - up] for joint in lacking for up in (1, 2))
    heights = lowest_of(obj)
    assert heights.min() > -0.005 and np.median(heights) < 0.01


def test_limbs_with_no_hand_or_foot_bone_are_exported_and_read_as_a_clip(scene, tmp_path):
    obj = build(STUMPS["shoes on the shins"][0])
    walk(obj)
    (path,) = api.export(tmp_path, format="bvh")
    assert "stand-in" not in path.read_text()
    assert not api.add_clip(path, mode="walk").problems


THREE_SEGMENTS = {
    "a faun": [(0, 0.94), (-0.15, 0.62), (0.12, 0.32), (0, 0.08), (-0.2, 0.04)],
    "a high hock": [(0, 0.94), (-0.1, 0.7), (0.1, 0.42), (0, 0.08), (-0.2, 0.04)],
    "a short thigh": [(0, 0.94), (-0.12, 0.76), (0.14, 0.44), (0, 0.08), (-0.2, 0.04)],
    "straight": [(0, 0.94), (-0.02, 0.65), (0.02, 0.36), (0, 0.08), (-0.2, 0.04)],
}


@pytest.mark.parametrize("kind", THREE_SEGMENTS)
def test_a_leg_of_three_segments_bends_at_the_knee_and_stands_on_its_foot(scene, kind):
    armature = figure(with_legs(THREE_SEGMENTS[kind], ("UpLeg", "Leg", "Cannon", "Foot")))
    obj = build(hidden := nameless(armature))
    original = dict(zip(hidden.names, armature.names, strict=True))
    assert [original[name] for name in mapped_names(hidden)[14:17]] == JOINT_BONES[14:17]
    assert not walk(obj) and np.abs(lowest_of(obj)).max() < 0.01


def test_a_hoof_stands_on_its_tip():
    rows = with_legs([(0, 0.94), (-0.15, 0.62), (0.12, 0.32), (0, 0.01)], ("UpLeg", "Leg", "Cannon"))
    np.testing.assert_allclose(humanoid_of(figure(rows)).body.heel[:, 2], -0.32, atol=0.02)


def test_an_ik_chain_of_three_bones_gets_keys_on_its_target(scene):
    rows = with_legs(THREE_SEGMENTS["a faun"], ("UpLeg", "Leg", "Cannon", "Foot"))
    obj = build(figure([*rows, ("Target", "root", (0.1, 0, 0.08), (0.1, 0.1, 0.08), 0)]))
    ik = obj.pose.bones["LeftCannon"].constraints.new("IK")
    ik.target, ik.subtarget, ik.chain_count = obj, "Target", 3
    bpy.context.view_layer.update()
    assert misses(obj, key(obj, wander(rigs.read_rig(obj).body)))[ANKLES].max() < 0.002
