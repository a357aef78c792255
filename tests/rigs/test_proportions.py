"""Proportions that are made by scaling bones in Pose Mode."""

import bpy
import numpy as np
import pytest
from rigs.figures import FEET_ON_ROOT, HEIGHT, ROOTED, figure
from rigs.staging import build, key, lowest_of, misses, skin_of, walk

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.clips.playing import put_on_rig
from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy
from motion_fusion_addon.core.model.clip import Clip
from motion_fusion_addon.core.model.modes import Mode

THIGHS = ("LeftUpLeg", "RightUpLeg")
SCALES = {
    "short legs": dict.fromkeys(THIGHS, (0.8, 0.8, 0.8)),
    "a wide head": {"Head": (1.5, 1.2, 1.5)},
    "a large root": {"root": (1.3, 1.3, 1.3), "Spine1": (0.9, 0.9, 0.9)},
}


def scaled(scales, rows=ROOTED):
    obj = build(figure(rows))
    for name, scale in scales.items():
        obj.pose.bones[name].scale = scale
    return obj


def has(obj, scales):
    bpy.context.scene.frame_set(2)
    return all(tuple(obj.pose.bones[name].scale) == pytest.approx(scale) for name, scale in scales.items())


@pytest.mark.parametrize("kind", SCALES)
def test_they_last_through_fuses_clear_and_a_clip(scene, kind):
    obj = scaled(scales := SCALES[kind])
    height = np.ptp(skin_of(obj)[:, 2])
    assert rigs.read_rig(obj).body.height == pytest.approx(height, abs=1e-4) != HEIGHT
    assert not walk(obj) and has(obj, scales) and np.abs(lowest_of(obj)).max() < 0.01
    first = rigs.fused_action(obj)
    assert not api.fuse().problems and has(obj, scales) and rigs.fused_action(obj) == first
    take = rigs.read_action(obj, first)
    assert take.body.height == pytest.approx(height, abs=1e-4)
    api.clear()
    assert has(obj, scales)
    assert not put_on_rig(scene, Clip("Walk", Mode.WALK, take, np.zeros((len(take), 2), bool)), obj)[1]
    assert has(obj, scales)


@pytest.mark.parametrize("inherit", ["FULL", "NONE", "AVERAGE", "ALIGNED"])
@pytest.mark.parametrize("rows", [ROOTED, FEET_ON_ROOT])
def test_joints_land_exactly_however_scale_is_inherited(scene, rows, inherit):
    scales = {"root": (1.1,) * 3, "Hips": (0.9,) * 3, "LeftArm": (1.2, 1.2 + 0.2 * (inherit == "NONE"), 1.2)}
    obj = scaled(scales, rows)
    for name in ("Hips", "LeftForeArm"):
        obj.data.bones[name].inherit_scale = inherit
    assert misses(obj, key(obj)).max() < 1e-4 and has(obj, scales)


def test_a_scale_that_would_shear_keeps_the_length_and_is_a_problem(scene):
    obj = scaled(dict.fromkeys(THIGHS, (1, 1.2, 1)))
    height = np.ptp(skin_of(obj)[:, 2])
    (problem,) = walk(obj)
    assert "'LeftUpLeg' is scaled unevenly" in problem
    assert rigs.read_rig(obj).body.height == pytest.approx(height, abs=1e-3)
    assert np.abs(lowest_of(obj)).max() < 0.01
    bpy.data.objects["Ada goal"].location.y = 1
    api.fuse()
    api.clear()
    assert has(obj, dict.fromkeys(THIGHS, (1, 1.2, 1)))


def test_a_scale_set_after_a_fuse_counts_but_polish_and_animated_scale_do_not(scene):
    obj = scaled({})
    head, hand = obj.pose.bones["Head"], obj.pose.bones["LeftHand"]
    for frame, size in ((1, 2), (9, 1)):
        hand.scale = (size,) * 3
        hand.keyframe_insert("scale", frame=frame)
    scene.frame_set(1)
    key(obj)
    assert has(obj, {"LeftHand": (1, 1, 1)})
    head.scale = (1.5,) * 3
    key(obj)
    rigs.clear_keys(obj)
    assert has(obj, {"Head": (1.5,) * 3})
    key(obj)
    rigs.add_polish_layer(obj)
    scene.frame_set(1)
    head.scale = (3,) * 3
    head.keyframe_insert("scale")
    scene.frame_set(1)
    assert rigs.read_rig(obj).body.height == pytest.approx(1.9)


def test_a_rig_file_brings_its_proportions(scene, tmp_path):
    scaled(SCALES["short legs"])
    path = save_copy(tmp_path / "short.blend")
    new_file()
    assert rigs.read_rig(rigs.import_rig(path, "Ada")).body.height == pytest.approx(HEIGHT - 0.2 * 0.94)


def test_rigify_keeps_the_scale_of_its_controls(scene, rigify_file):
    obj = rigs.import_rig(rigify_file, "Ada")
    scales = {"head": (1.4,) * 3, "root": (0.8,) * 3}
    for name, scale in scales.items():
        obj.pose.bones[name].scale = scale
    height = np.ptp(skin_of(obj)[:, 2])
    for seed in range(2):
        assert rigs.read_rig(obj).body.height == pytest.approx(height, abs=0.01)
        assert misses(obj, key(obj, seed=seed)).max() < 0.01 and has(obj, scales)


def test_an_export_has_the_proportions(scene, tmp_path):
    obj = scaled(SCALES["short legs"])
    walk(obj)
    scene.frame_set(1)
    height = np.ptp(skin_of(obj)[:, 2])
    (path,) = api.export(tmp_path, format="glb")
    scene = new_file()
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    scene.frame_set(0)
    (again,) = (each for each in scene.objects if each.type == "ARMATURE")
    assert np.ptp(skin_of(again)[:, 2]) == pytest.approx(height, abs=0.005)
