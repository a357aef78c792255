"""Solved joints land where they were solved, as Blender plays the keys."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rigs.figures import (
    FEET_ON_ROOT,
    JOINT_BONES,
    ROOTED,
    ROWS,
    figure,
    humanoid_of,
    split,
    wander,
    without,
)
from rigs.staging import build, disguised, key, misses, mixamo, played, reopened
from scipy.ndimage import gaussian_filter1d

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.retargeting.applying.retarget import ROOT_SMOOTHING
from motion_fusion_addon.core.retargeting.reading import read_motion
from motion_fusion_addon.core.skeleton.joints import ANKLES, BALLS, WRISTS, Joint

EXACT = 1e-4
KINDS = {
    "plain": lambda: figure(),
    "with a root": lambda: figure(ROOTED),
    "twist bones and a long spine": lambda: figure(
        list(split(ROWS, "Arm", "Leg", "Spine", "Spine1", "Neck"))
    ),
    "no neck, toes or clavicles": lambda: without(figure(), "Neck", "ToeBase", "Shoulder", "Spine", "Spine1"),
    "no spine": lambda: without(figure(), "Spine", "Spine1", "Spine2"),
    "no pelvis": lambda: without(figure(), "Hips"),
    "feet on the root": lambda: figure(FEET_ON_ROOT),
    "no skin": lambda: replace(figure(), skin=None),
}


@pytest.mark.parametrize("kind", KINDS)
def test_joints_land_exactly_whatever_the_bones(scene, kind):
    obj = build(KINDS[kind]())
    assert misses(obj, key(obj)).max() < EXACT


@settings(max_examples=20)
@given(st.integers(0, 2**31))
def test_a_renamed_rerolled_reposed_and_rescaled_rig_moves_the_same(seed):
    motion = wander(humanoid_of(figure()).body, frames=13)
    new_file()
    obj = disguised(seed)
    key(obj, replace(motion, body=rigs.read_rig(obj).body))
    assert misses(obj, motion).max() < 0.005


@pytest.mark.parametrize("scale", [(2, 2, 2), (-1, 1, 1)])
def test_a_turned_scaled_or_mirrored_parent_changes_nothing(scene, scale):
    obj, parent = build(figure(ROOTED)), bpy.data.objects.new("Parent", None)
    scene.collection.objects.link(parent)
    obj.parent, obj.location = parent, (1, 2, 3)
    parent.rotation_euler, parent.scale = (0.3, 0.5, 1), scale
    assert rigs.read_rig(obj).body.height == pytest.approx(1.8 * abs(scale[0]))
    assert misses(obj, key(obj)).max() < EXACT


def test_an_unevenly_scaled_rig_is_a_problem_until_its_scale_is_applied(scene):
    obj = build(figure(ROOTED))
    obj.scale = (0.95, 0.95, 1.1)
    rig = rigs.read_rig(obj)
    (problem,) = rigs.write_keys([rigs.prepare_keys(rig, wander(rig.body), 1)])
    assert "Apply > Scale" in problem.message
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.transform_apply(location=False, rotation=False)
    assert rigs.read_rig(obj).body.height == pytest.approx(1.98)
    assert misses(obj, key(obj)).max() < EXACT


def test_a_scene_in_centimetres_is_read_in_metres(scene):
    scene.unit_settings.scale_length = 0.01
    obj = mixamo()
    obj.scale = (1, 1, 1)
    assert rigs.read_rig(obj).body.height == pytest.approx(1.8)
    assert misses(obj, key(obj)).max() < EXACT


def test_travel_goes_on_the_root_bone_along_the_floor_and_never_on_the_object(scene):
    obj = build(figure(ROOTED))
    motion = key(obj, frames=90)
    root = rigs.sample_poses([obj], [30, 60])[0][:, 0, :3, 3]
    between_feet = gaussian_filter1d(motion.positions()[:, ANKLES, :2].mean(1), ROOT_SMOOTHING * 30, axis=0)
    np.testing.assert_allclose(root[:, :2], between_feet[[29, 59]], atol=0.01)
    assert np.abs(root[:, 2] - motion.skin()[20:70, :, 2].min()).max() < 0.15
    assert all(curve.data_path.startswith("pose.bones") for curve in fcurves_of(obj.animation_data.action))


def test_a_pose_left_on_the_rig_does_not_disturb_the_motion(scene):
    obj = build(figure(list(split(ROOTED, "Arm", "Spine1"))))
    for bone in obj.pose.bones:
        bone.location, bone.rotation_quaternion, bone.scale = (0.1, 0, 0), (1, 0.2, 0, 0), (1.2, 1, 1)
    obj.data.bones["Head"].use_inherit_rotation = False
    obj.data.bones["Hips"].use_local_location = False
    motion = key(obj)
    assert misses(obj, motion).max() < EXACT
    assert (
        rot.angle_of(
            rot.multiply(rigs.read_action(obj, frames=[9]).rotations[0], rot.inverse(motion.rotations[8]))
        )[Joint.HEAD]
        < 1e-3
    )


def test_a_forearm_twist_bone_takes_its_share_of_the_hands_twist(scene):
    obj = build(figure(list(split(ROWS, "Arm"))))
    still = wander(rigs.read_rig(obj).body, frames=2)
    rotations = np.tile(rot.IDENTITY, (2, 22, 1))
    rotations[:, WRISTS] = rot.about(rot.Z, 1.0)
    key(obj, replace(still, rotations=rotations))
    scene.frame_set(1)
    assert obj.pose.bones["LeftForeArm_b"].rotation_quaternion.angle == pytest.approx(0.5, abs=1e-3)


def test_the_grip_closes_one_hand_and_leaves_the_other(scene):
    obj = build()
    motion = wander(rigs.read_rig(obj).body)
    key(obj, replace(motion, grip=np.linspace((0, -1), (0, 1), len(motion))))
    bends = []
    for frame in (1, 20, 40):
        scene.frame_set(frame)
        bends.append(
            [obj.pose.bones[f"{side}HandIndex2"].rotation_quaternion.angle for side in ("Left", "Right")]
        )
    left, right = np.degrees(bends).T
    assert (
        np.ptp(left) < 0.01 and right[0] < 5 and right[1] == pytest.approx(left[1], abs=2) and right[2] > 40
    )


def test_the_soles_are_measured_through_modifiers(scene):
    obj = build()
    thicken = obj.children[0].modifiers.new("Thicken", "DISPLACE")
    thicken.direction, thicken.strength, thicken.mid_level = "Z", -0.02, 0
    obj.pose.bones["LeftUpLeg"].rotation_quaternion = (1, 1, 0, 0)
    np.testing.assert_allclose(rigs.read_rig(obj).body.heel[:, 2], -0.1, atol=1e-4)
    assert obj.data.pose_position == "POSE"


def test_a_motion_is_read_back_from_a_skeleton_that_rests_in_a_heap(scene):
    obj = build(replace(figure(), skin=None))
    motion = key(obj, turn=0)
    (poses,) = rigs.sample_poses([obj], range(1, 41))
    heap = rigs.read_rig(obj).armature
    rest = np.tile(np.eye(4), (len(heap), 1, 1))
    for bone in np.flatnonzero(heap.parents >= 0):  # every bone in line with its parent's axes
        rest[bone, :3, 3] = (
            rest[heap.parents[bone], :3, 3]
            + np.linalg.solve(poses[0, heap.parents[bone]], poses[0, bone])[:3, 3]
        )
    read = read_motion(replace(heap, rest=rest, tails=None), poses, 30)
    assert rot.norm(read.positions() - motion.positions())[:, [*ANKLES, *BALLS, *WRISTS]].max() < 0.002


def test_corrections_are_kept_in_the_file(scene, tmp_path):
    api.map_bone(build(), "left_ball", "")
    obj = reopened(tmp_path)["Ada"]
    assert not rigs.read_rig(obj).body.has_toes
    api.map_bone(obj, "left_ball", None)
    assert rigs.read_rig(obj).body.has_toes


def linked(folder):
    build()
    collection = bpy.data.collections.new("Character")
    collection.use_fake_user = True
    for obj in bpy.data.objects:
        collection.objects.link(obj)
    library = save_copy(folder / "library.blend")
    scene = new_file()
    with bpy.data.libraries.load(str(library), link=True) as (_, loaded):
        loaded.collections = ["Character"]
    return scene, loaded.collections[0]


def test_a_linked_rig_is_refused_until_it_is_overridden(scene, tmp_path):
    scene, collection = linked(tmp_path)
    scene.collection.children.link(collection)
    with pytest.raises(api.MotionFusionError, match="Library Override"):
        key(collection.objects["Ada"])


def test_an_overridden_rig_keeps_its_keys_takes_and_corrections(scene, tmp_path):
    scene, collection = linked(tmp_path)
    obj = collection.override_hierarchy_create(scene, scene.view_layers[0]).objects["Ada"]
    api.map_bone(obj, "neck", "")
    first = key(obj)
    rigs.keep_take([obj], "First")
    rigs.add_polish_layer(obj)
    obj = reopened(tmp_path)["Ada", None]
    assert misses(obj, first).max() < EXACT
    second = key(obj, seed=1)
    obj = reopened(tmp_path)["Ada", None]
    assert rigs.corrections(obj) == {"neck": ""} and rigs.take_names([obj]) == ["First"]
    assert rigs.has_polish_layer(obj) and misses(obj, second).max() < EXACT


def test_placing_a_rig_stands_it_on_the_point(scene):
    obj = mixamo()
    rigs.place_rig(obj, (3, 4, 1), 2.0)
    place, heading = rigs.standing_place(obj)
    assert (*place, heading) == pytest.approx((3, 4, 1, 2.0), abs=1e-5)
    np.testing.assert_allclose(played(obj, [1])[0, Joint.HEAD], (3, 4, 2.6), atol=1e-4)
    assert [rigs.read_rig(obj).humanoid.mapping.name_of(joint) for joint in Joint] == [
        f"mixamorig:{b}" for b in JOINT_BONES
    ]
