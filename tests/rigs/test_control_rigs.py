"""Rigs with constraints: the keys go on the controls, and the deforming bones end up as solved."""

import bpy
import numpy as np
import pytest
from rigs.figures import LEFT, ROOTED, ROWS, figure, wander
from rigs.staging import build, key, misses

from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import ANKLES, BALLS, ELBOWS, KNEES, WRISTS, Joint

LIMB_SWITCHES = [f"{limb}_parent.{side}" for limb in ("thigh", "upper_arm") for side in "LR"]
SWITCHES = {
    "IK": {},
    "FK": {"IK_FK": 1.0},
    "half way": {"IK_FK": 0.5},
    "poles": {"pole_vector": True},
    "other spaces": {"IK_parent": 2, "FK_limb_follow": 1.0},
    "FK with hinges": {"IK_FK": 1.0, "FK_limb_follow": 0.6},
}


def keyed_bones(obj):
    return {curve.group.name for curve in fcurves_of(rigs.fused_action(obj))}


@pytest.mark.parametrize("setting", SWITCHES)
def test_rigify_plays_the_motion_at_any_setting_of_its_switches(scene, rigify_file, setting):
    obj = rigs.import_rig(rigify_file, "Ada", 1.7)
    for name in LIMB_SWITCHES:
        for switch, value in SWITCHES[setting].items():
            obj.pose.bones[name][switch] = value
    obj.update_tag()
    bpy.context.view_layer.update()
    gaps = misses(obj, key(obj))
    assert gaps[[*ANKLES, *BALLS, *WRISTS, Joint.HEAD]].max() < 0.002 + 0.004 * (setting == "half way")
    assert gaps[[*KNEES, *ELBOWS]].max() < 0.01
    assert all(obj.pose.bones[name][s] == v for name in LIMB_SWITCHES for s, v in SWITCHES[setting].items())


def test_rigify_is_keyed_on_its_controls_and_its_limbs_keep_their_length(scene, rigify_file):
    obj = rigs.import_rig(rigify_file, "Ada")
    key(obj)
    assert {"root", "torso", "foot_ik.L", "thigh_fk.L", "hand_ik.R", "head"} <= keyed_bones(obj)
    assert not [name for name in keyed_bones(obj) if name.startswith(("DEF", "ORG", "MCH"))]
    (poses,) = rigs.sample_poses([obj], range(1, 41, 4))
    lengths = rot.norm(poses[:, [bone.use_deform for bone in obj.data.bones]][..., :3, 1])
    assert np.abs(lengths - 1).max() < 0.006


def test_rigifys_metarig_is_an_ordinary_rig(scene, rigify_file):
    obj = rigs.import_rig(rigify_file, "metarig")
    assert rigs.read_rig(obj).humanoid.mapping.name_of(Joint.HEAD) == "spine.006"
    assert misses(obj, key(obj)).max() < 1e-4


def with_ik_legs():
    """Legs driven by a foot control, through a target below it, and by a pole."""
    rows = list(ROOTED)
    for side, x in (("Left", 0.1), ("Right", -0.1)):
        rows.append((f"{side}Control", "root", (x, 0.06, 0), (x, -0.2, 0), 0))
        rows.append((f"{side}Target", f"{side}Control", (x, 0, 0.08), (x, -0.14, 0.02), 0))
        rows.append((f"{side}Pole", "root", (x, -0.6, 0.5), (x, -0.7, 0.5), 0))
    obj = build(figure(rows))
    for side in ("Left", "Right"):
        ik, copy = (
            obj.pose.bones[f"{side}Leg"].constraints.new("IK"),
            obj.pose.bones[f"{side}Foot"].constraints.new("COPY_ROTATION"),
        )
        ik.target = ik.pole_target = copy.target = obj
        ik.subtarget = copy.subtarget = f"{side}Target"
        ik.pole_subtarget, ik.chain_count, ik.pole_angle = f"{side}Pole", 2, -np.pi / 2
    return obj


def test_a_home_made_ik_rig_gets_keys_on_its_targets(scene):
    obj = with_ik_legs()
    assert misses(obj, key(obj)).max() < 0.002
    assert {"LeftControl", "RightPole"} <= keyed_bones(obj)


def with_switched_arm(ik_share):
    """A left arm that copies an FK chain, and then by a switch an IK chain."""
    rows = list(ROWS)
    arm = [row for row in LEFT if row[0] in ("LeftArm", "LeftForeArm", "LeftHand")]
    for chain in ("FK", "IK"):
        parents = ["LeftShoulder", *(chain + row[0] for row in arm)]
        rows += [(chain + row[0], parent, *row[2:4], 0) for row, parent in zip(arm, parents, strict=False)]
    rows += [("Reach", None, *arm[2][2:4], 0), ("Pole", None, (0.48, 0.5, 1.45), (0.48, 0.6, 1.45), 0)]
    obj = build(figure(rows))
    bones = obj.pose.bones
    for name, *_ in arm:
        for chain, influence in (("FK", 1), ("IK", ik_share)):
            copy = bones[name].constraints.new("COPY_TRANSFORMS")
            copy.target, copy.subtarget, copy.influence = obj, chain + name, influence
    ik, copy = (
        bones["IKLeftForeArm"].constraints.new("IK"),
        bones["IKLeftHand"].constraints.new("COPY_ROTATION"),
    )
    ik.target = ik.pole_target = copy.target = obj
    ik.subtarget = copy.subtarget = "Reach"
    ik.pole_subtarget, ik.chain_count, ik.pole_angle = "Pole", 2, np.pi
    return obj


@pytest.mark.parametrize("ik_share", [0, 1])
def test_a_home_made_switch_plays_the_motion_either_way(scene, ik_share):
    obj = with_switched_arm(ik_share)
    assert misses(obj, key(obj)).max() < 0.002
    assert {"FKLeftForeArm", "Reach", "Pole"} <= keyed_bones(obj)


def test_a_constraint_that_spoils_the_motion_is_a_problem(scene):
    obj, peg = build(), bpy.data.objects.new("Peg", None)
    scene.collection.objects.link(peg)
    ik = obj.pose.bones["LeftForeArm"].constraints.new("IK")
    ik.target, ik.chain_count = peg, 2
    rig = rigs.read_rig(obj)
    (problem,) = rigs.write_keys([rigs.prepare_keys(rig, wander(rig.body), 1)])
    assert "Ada's left wrist" in problem.message and "constraints" in problem.message


MIXES = [
    *(("COPY_TRANSFORMS", mode) for mode in ("REPLACE", "BEFORE_FULL", "BEFORE", "BEFORE_SPLIT")),
    *(("COPY_TRANSFORMS", mode) for mode in ("AFTER_FULL", "AFTER", "AFTER_SPLIT")),
    *(("COPY_ROTATION", mode) for mode in ("REPLACE", "ADD", "BEFORE", "AFTER", "OFFSET")),
]


def copy_of(obj, owner, target, kind, mode, space="LOCAL"):
    copy = obj.pose.bones[owner].constraints.new(kind)
    copy.target, copy.subtarget, copy.mix_mode = obj, target, mode
    copy.owner_space = copy.target_space = space
    return copy


@pytest.mark.parametrize(
    ("kind", "mode", "influence"), [*((*mix, 1) for mix in MIXES), ("COPY_ROTATION", "AFTER", 0.4)]
)
def test_a_leg_that_copies_an_ik_chain_plays_the_motion_in_any_mix_mode(scene, kind, mode, influence):
    leg = [row for row in LEFT if row[0] in ("LeftUpLeg", "LeftLeg", "LeftFoot")]
    twins = [
        (f"IK{name}", parent.replace("Left", "IKLeft"), head, tail, 0) for name, parent, head, tail, _ in leg
    ]
    controls = [("Step", "root", *leg[2][2:4], 0), ("Pole", "root", (0.1, -0.6, 0.5), (0.1, -0.7, 0.5), 0)]
    obj = build(figure([*ROOTED, *twins, *controls]))
    for name, *_ in leg:
        copy_of(obj, name, f"IK{name}", kind, mode).influence = influence
    copy_of(obj, "IKLeftFoot", "Step", "COPY_ROTATION", "REPLACE", "WORLD")
    ik = obj.pose.bones["IKLeftLeg"].constraints.new("IK")
    ik.target = ik.pole_target = obj
    ik.subtarget, ik.pole_subtarget, ik.chain_count, ik.pole_angle = "Step", "Pole", 2, -np.pi / 2
    assert misses(obj, key(obj)).max() < 0.002
    assert {"Step", "Pole"} <= keyed_bones(obj)


def test_a_control_that_adds_to_several_bones_is_held_at_rest(scene):
    obj = build(figure([*ROOTED, ("Bend", "root", (0, 0.4, 1.2), (0, 0.4, 1.4), 0)]))
    for name in ("Spine", "Spine1"):
        copy_of(obj, name, "Bend", "COPY_ROTATION", "AFTER")
    obj.pose.bones["Bend"].rotation_quaternion = (1, 0.3, 0, 0)
    assert misses(obj, key(obj)).max() < 1e-4
