"""Keys that are cut from a longer motion's curves, whatever was kept from the last call."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from rigs.figures import figure, wander
from rigs.staging import build, disguised, misses
from rigs.test_control_rigs import LIMB_SWITCHES, SWITCHES, with_ik_legs
from rigs.test_eyes import with_pairs

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.mannequin import add_mannequin
from motion_fusion_addon.blender.rigs.keying.curve_keys import CurveKeys
from motion_fusion_addon.core import caches
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.retargeting.applying.reuse import unchanged_bones
from motion_fusion_addon.core.skeleton.edits import cut, moved
from motion_fusion_addon.core.skeleton.joints import Joint


def whole_motion(body):
    grip = np.interp(np.arange(50), [8, 14, 30, 36], [0, 1, 1, -0.5])[:, None] * [1, 0]
    return replace(wander(body, 50), grip=grip, eyes=np.linspace((0.3, 0, 0.5), (-0.2, 0.1, 0), 50))


def turning(motion, joint):
    rotations = motion.rotations.copy()
    rotations[10:20, joint] = rot.multiply(rot.about(rot.Y, 0.2), rotations[10:20, joint])
    return replace(motion, rotations=rotations)


def changes_of(whole):
    yield from (turning(whole, joint) for joint in Joint if not joint.name.startswith("RIGHT"))
    yield from (replace(whole, grip=whole.grip[::-1]), replace(whole, grip=None))
    yield from (replace(whole, eyes=-whole.eyes), replace(whole, eyes=None))
    yield from (moved(whole, np.linspace(0, (0.3, 0, 0), 50)), cut(whole, slice(45)))


def curves(rig, whole, frames=40, first_frame=1):
    contents = rigs.prepare_keys(rig, cut(whole, slice(frames)), first_frame, uncut=whole).channels
    return list(zip(contents.paths, (keys.content for keys in contents.curves), strict=True))


def check_history_does_not_count(obj):
    rig = rigs.read_rig(obj)
    whole = whole_motion(rig.body)
    for changed in changes_of(whole):
        caches.reset()
        fresh = curves(rig, changed)
        curves(rig, whole)
        assert curves(rig, changed) == fresh


RIGS = {
    "mannequin": lambda: add_mannequin("Ada"),
    "with eyes": lambda: build(figure(with_pairs(("LeftEye", "RightEye")))),
    "disguised": lambda: disguised(3),
    "IK legs": with_ik_legs,
}


@pytest.mark.parametrize("kind", RIGS)
def test_keys_do_not_depend_on_the_last_motion(scene, kind):
    check_history_does_not_count(RIGS[kind]())


@pytest.mark.parametrize("setting", ["IK", "other spaces", "FK with hinges"])
def test_nor_do_those_of_rigify(scene, fingered_rigify_file, setting):
    obj = rigs.import_rig(fingered_rigify_file, "Ada")
    for name in LIMB_SWITCHES:
        for switch, value in SWITCHES[setting].items():
            obj.pose.bones[name][switch] = value
    obj.update_tag()
    bpy.context.view_layer.update()
    check_history_does_not_count(obj)


def test_nor_on_the_rig_as_it_was(scene):
    obj = add_mannequin("Ada")
    whole = whole_motion(rigs.read_rig(obj).body)
    edits = (
        (obj.pose.bones["thigh.L"], "rotation_mode", "XYZ"),
        (obj.data.bones["shin.L"], "use_inherit_rotation", False),
        (obj, "location", (1, 0, 0)),
    )
    before = curves(rigs.read_rig(obj), whole)
    for edit in edits:
        setattr(*edit)
        bpy.context.view_layer.update()
        after = curves(rigs.read_rig(obj), whole)
        caches.reset()
        assert before != after == curves(rigs.read_rig(obj), whole)
        before = after
    assert curves(rigs.read_rig(obj), whole, first_frame=5) != before


def test_a_glance_spares_the_legs_the_root_and_the_fingers(scene):
    rig = rigs.read_rig(add_mannequin("Ada"))
    whole = whole_motion(rig.body)
    spared = unchanged_bones(rig.controls, whole, turning(whole, Joint.HEAD))
    assert {rig.controls.root, *rig.controls.fingers.values()} < spared
    assert {"hips", "thigh.L", "foot.R"} < {rig.armature.names[bone] for bone in spared}


@pytest.mark.parametrize("frames", [1, 2, 9, 20, 33, 50])
def test_they_play_the_motion_and_end_with_it(scene, frames):
    obj = add_mannequin("Ada")
    rig = rigs.read_rig(obj)
    whole = whole_motion(rig.body)
    motion, poses = cut(whole, slice(frames)), []
    for uncut in (None, whole):
        assert rigs.write_keys([rigs.prepare_keys(rig, motion, 1, uncut=uncut)]) == []
        assert rigs.fused_action(obj).curve_frame_range[1] <= max(frames, 2)
        assert misses(obj, motion, 1).max() < 1e-4
        poses.append(rigs.sample_poses([obj], range(1, frames + 1))[0][:, 1:])  # The root glides on.
    assert np.abs(np.subtract(*poses)).max() < 1e-4


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (1, [[1, 0]]),
        (3, [[1, 0]]),
        (5, [[1, 0], [4, 0], [5, 2]]),
        (7, [[1, 0], [4, 0], [5, 2], [7, 2]]),
        (12, [[1, 0], [4, 0], [5, 2], [9, 2]]),
    ],
)
def test_a_curve_that_is_cut_in_a_hold_ends_there(frame, expected):
    places = np.array([[1, 0], [4, 0], [5, 2], [9, 2]], np.float32)
    assert CurveKeys(places).until(frame).places.tolist() == expected
    assert places[:, 0].tolist() == [1, 4, 5, 9]


def test_a_shorter_shot_leaves_anothers_keys_as_a_first_fuse_gives_them(scene):
    bpy.ops.mesh.primitive_plane_add(size=20)
    ada = api.add_character("Ada", start=(-4, 0, 0), goal=(4, 0, 0))
    bo = api.add_character("Bo", start=(2, 1.5, 0), goal=(-2, 1.5, 0))
    first_end = api.fuse().report["frame_end"]
    ada.goal.location = (3, 0.6, 0)
    end = api.fuse().report["frame_end"]
    action = rigs.fused_action(bo.armature)
    second = action["motion_fusion"]["digest"]
    assert action.curve_frame_range[1] == end < first_end
    api.clear()
    caches.reset()
    api.fuse()
    assert rigs.fused_action(bo.armature)["motion_fusion"]["digest"] == second
