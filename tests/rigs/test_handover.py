"""The hand-over from the user's keys, on bones that the 22 joints do not express."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Vector
from played import furthest_slide
from rigs.figures import ROWS, figure
from rigs.hands import bends, game_bone, rigify_bone
from rigs.staging import build

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.core.math import rotations as rot

LAST, EASED = 12, 15
LET_GO = ("clavicle_l", "neck_01", "thumb_01_l", "tweak_spine.005", "shin_tweak.R", "f_index.01_master.R")


def key(obj, name, turn=None, shift=None, scale=None):
    """From rest on the first frame to a pose that is held. Degrees about its axes; metres in the world's."""
    bone = obj.pose.bones[name]
    turning = "rotation_quaternion" if bone.rotation_mode == "QUATERNION" else "rotation_euler"
    values = {}
    if turn:
        euler = Euler(np.radians(turn))
        values[turning] = euler.to_quaternion() if bone.rotation_mode == "QUATERNION" else euler
    if shift:
        axes = obj.matrix_world @ bone.bone.matrix_local if bone.bone.use_local_location else obj.matrix_world
        values["location"] = axes.to_3x3().inverted() @ Vector(shift)
    if scale:
        values["scale"] = scale
    for prop, value in values.items():
        bone.keyframe_insert(prop, frame=1)
        setattr(bone, prop, value)
        bone.keyframe_insert(prop, frame=LAST - 4)


def game_rig(obj):
    key(obj, "root", turn=(0, 0, 0.01), shift=(0.4, 0.3, 0))
    key(obj, "spine_02", turn=(15, 10, 0), shift=(0.02, 0, 0.03))
    key(obj, "clavicle_l", shift=(0, 0, 0.05))
    key(obj, "neck_01", turn=(10, 25, 0), scale=(1.2, 1.2, 1.2))
    obj.pose.bones["index_02_r"].rotation_mode = "XYZ"
    for joint in (1, 2, 3):
        key(obj, f"index_0{joint}_r", turn=(70, 0, 0))
    key(obj, "thumb_01_l", turn=(0, 0, 40), shift=(0, 0, 0.02))
    return ["foot_l", "ball_l", "foot_r", "ball_r"]


def game_rig_off_its_root(obj):
    key(obj, "pelvis", turn=(0, 70, 0), shift=(0.8, -0.5, 0))
    key(obj, "thigh_l", shift=(0.05, 0.03, 0))
    return ["foot_l", "ball_l", "foot_r", "ball_r"]


def rigify_on_ik(obj):
    for name in ("torso", "foot_ik.L", "foot_ik.R", "hand_ik.L", "hand_ik.R"):
        key(obj, name, shift=(0.6, 0.3, -0.06 * (name == "torso" or name.startswith("hand"))))
    key(obj, "hips", turn=(0, 12, 15))
    key(obj, "chest", turn=(20, 0, -20))
    key(obj, "neck", turn=(15, 20, 0))
    key(obj, "tweak_spine.002", shift=(0.04, 0, 0))
    key(obj, "tweak_spine.005", shift=(0.02, 0, 0))
    key(obj, "forearm_tweak.L.001", turn=(0, 50, 0))
    key(obj, "shin_tweak.R", shift=(0.03, 0, 0))
    key(obj, "foot_heel_ik.L", turn=(20, 0, 0))
    key(obj, "f_index.01_master.R", turn=(50, 0, 0), scale=(1, 0.6, 1))
    key(obj, "f_ring.02.L", turn=(80, 0, 0))
    return ["DEF-foot.L", "DEF-toe.L", "DEF-foot.R", "DEF-toe.R"]


def rigify_on_fk(obj):
    for name in ("thigh_parent.L", "thigh_parent.R", "upper_arm_parent.L", "upper_arm_parent.R"):
        obj.pose.bones[name]["IK_FK"] = 1.0
    key(obj, "root", turn=(0, 0, 40), shift=(0.2, 0, 0))
    key(obj, "torso", turn=(0, 0, 30), shift=(0.5, 0.4, 0))
    key(obj, "hips", turn=(0, 0, 25))
    key(obj, "chest", turn=(25, 10, 0))
    key(obj, "upper_arm_fk.L", turn=(40, 0, 0))
    return ["DEF-foot.L", "DEF-toe.L", "DEF-foot.R", "DEF-toe.R"]


@pytest.mark.parametrize("acting", [game_rig, game_rig_off_its_root, rigify_on_ik, rigify_on_fk])
def test_no_bone_jumps_and_no_foot_slides(fingered_rigify_file, scene, request, acting):
    is_rigify = "rigify" in acting.__name__
    file = fingered_rigify_file if is_rigify else request.getfixturevalue("data") / "rigs/human-male.glb"
    bpy.ops.mesh.primitive_plane_add(size=30)
    obj = rigs.import_rig(file, "Ada")
    feet = acting(obj)
    (own,) = rigs.sample_poses([obj], range(1, LAST + 1))
    api.add_task(api.add_character(obj, acted_until=LAST), "wait", seconds=1.5)
    assert not api.fuse().problems

    (poses,) = rigs.sample_poses([obj], range(1, LAST + 2 * EASED))
    np.testing.assert_allclose(poses[:LAST], own, atol=1e-4)
    axes = rot.unit(poses[LAST - 1 :, :, :3, :3].swapaxes(-1, -2))
    turns = np.degrees(rot.norm(np.diff(axes, axis=0)).max(-1))
    steps = rot.norm(np.diff(poses[LAST - 1 :, :, :3, 3], axis=0))
    skin = [bone.use_deform and bone.name != "root" for bone in obj.data.bones]
    slide = furthest_slide(obj.name, range(LAST, LAST + 3 * EASED), feet)
    print(
        "FIG",
        acting.__name__,
        turns[0].max(),
        steps[0].max(),
        turns[:, skin].max(),
        steps[:, skin].max(),
        slide,
    )
    # The furthest to go are a straight knee, whose foot lifts for a step, and the tip of a curled finger.
    assert turns[0].max() < 3 and steps[0].max() < 0.025
    assert turns[:, skin].max() < 18 and steps[:, skin].max() < 0.07
    assert slide < 0.02

    scene.frame_set(LAST + EASED)
    for bone in (obj.pose.bones[name] for name in LET_GO if name in obj.pose.bones):
        assert bone.location.length < 1e-4 and bone.scale[:] == pytest.approx((1, 1, 1), abs=1e-4)
    named = rigify_bone if is_rigify else game_bone
    for side in "LR":
        assert bends(obj, named, side, LAST + EASED)[1:] == pytest.approx((26, 32, 38, 44), abs=3)


def test_twist_bones_ease_to_rest_and_a_tail_keeps_its_pose(scene):
    bpy.ops.mesh.primitive_plane_add(size=30)
    extras = [
        ("LeftArmTwist", "LeftArm", (0.3, 0, 1.45), (0.4, 0, 1.45), 0.04),
        ("LeftForeArmTwist", "LeftForeArm", (0.6, 0, 1.45), (0.7, 0, 1.45), 0.03),
        ("Tail", "Hips", (0, 0.1, 0.98), (0, 0.3, 0.98), 0.02),
    ]
    obj = build(figure([*ROWS, *extras]))
    for name, *_ in extras:
        key(obj, name, turn=(0, 60, 0))
    api.add_task(api.add_character(obj, acted_until=LAST), "wait", seconds=1.5)
    assert not api.fuse().problems
    angles = []
    for frame in range(LAST, LAST + EASED + 1):
        scene.frame_set(frame)
        angles.append([np.degrees(obj.pose.bones[name].rotation_quaternion.angle) for name, *_ in extras])
    assert angles[1] == pytest.approx((60, 60, 60), abs=1.5) and np.abs(np.diff(angles, axis=0)).max() < 7
    assert angles[-1] == pytest.approx((0, 0, 60), abs=3)


def test_a_rig_that_shares_its_fit_with_a_smaller_one_is_not_said_to_tear(scene):
    bpy.ops.mesh.primitive_plane_add(size=30)
    api.add_character("Kid", start=(0, 3, 0), height=1.2)
    for name, height in (("Ada", 1.9), ("Bo", 1.5)):
        member = api.add_character(name, start=(0, -5 * height, 0), height=height, acted_until=LAST)
        key(member.armature, "head", turn=(20, 0, 0))
        member.armature.keyframe_insert("location", frame=1)
    assert not api.fuse().problems
