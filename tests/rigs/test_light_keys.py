"""Fitted curves, as Blender plays them, beside a key on every frame."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from rigs.figures import wander
from rigs.staging import build, disguised, key, mixamo
from rigs.test_control_rigs import with_ik_legs

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.memory import last_take
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.blender.rigs.keying.ownership import is_edited
from motion_fusion_addon.blender.rigs.sampling import joint_columns
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.math.curves import smooth
from motion_fusion_addon.core.math.fitting import fit_splines
from motion_fusion_addon.core.retargeting.reading import motion_of
from motion_fusion_addon.core.skeleton.joints import WRISTS


def curves_of(obj):
    return fcurves_of(rigs.fused_action(obj))


def key_count(obj):
    return sum(len(curve.keyframe_points) for curve in curves_of(obj))


def shown(obj, frames):
    """The heads (frames, bones, 3) of the body's bones, and the soles (frames, 2, 3, 3)."""
    rig, (poses,) = rigs.read_rig(obj), rigs.sample_poses([obj], frames)
    soles = motion_of(rig.humanoid, poses[:, joint_columns(rig)], 24, rig.body).soles()
    return poses[..., :3, 3][:, rig.humanoid.armature.indices_in(rig.armature)], soles


def strays(obj, motion, tolerance, frames):
    """How far fitted keys put bones and soles from where dense ones do, and their share of the keys."""
    key(obj, motion)
    dense, count = shown(obj, frames), key_count(obj)
    key(obj, motion, tolerance=tolerance)
    bones, soles = (rot.norm(a - b) for a, b in zip(shown(obj, frames), dense, strict=True))
    return bones, soles, key_count(obj) / count


def walk(obj, metres):
    """Fuse a walk round a corner at 24 fps, and return the armature and its performance."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end = 24, 2
    bpy.ops.mesh.primitive_plane_add(size=50)
    member = api.add_character(
        obj, start=(0, 0, 0), via=[(metres / 2, 0, 0)], goal=(metres / 2, metres / 2, 0)
    )
    api.fuse()
    return member.armature, last_take(scene).performances[member.armature.name]


def with_mode(mode):
    obj = build()
    for bone in obj.pose.bones:
        bone.rotation_mode = mode
    return obj


RIGS = {
    "mannequin": lambda _: "Ada",
    "Euler": lambda _: with_mode("XYZ"),
    "centimetres": lambda _: mixamo(),
    "IK legs": lambda _: with_ik_legs(),
    "Rigify": lambda request: rigs.import_rig(request.getfixturevalue("rigify_file"), "Ada", 1.7),
}


@pytest.mark.parametrize("kind", RIGS)
def test_a_walk_keeps_to_the_tolerance_and_its_planted_soles_to_2_mm(scene, request, kind):
    obj, solved = walk(RIGS[kind](request), 3)
    bones, soles, share = strays(obj, solved.motion, 0.02, range(1, len(solved.motion) + 1))
    assert bones.max() < 0.02 and soles[solved.contacts].max() < 0.002
    assert share < 0.25


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("tolerance", [0.003, 0.03])
def test_any_motion_keeps_to_the_tolerance_in_any_rotation_mode_and_a_gripping_hand_to_2_mm(
    scene, seed, tolerance
):
    obj = disguised(seed)
    rig = rigs.read_rig(obj)
    grip = np.interp(np.arange(160), (30, 35, 60, 65), (0, 1, 1, 0))
    motion = replace(wander(rig.body, 160, seed, turn=9), grip=np.column_stack([grip, grip]))
    bones, _, share = strays(obj, motion, tolerance, range(1, 161))
    hands = rig.humanoid.armature.below[rig.humanoid.mapping.bones[WRISTS]].any(0)
    assert bones.max() < tolerance and bones[grip > 0][:, hands].max() < 0.002
    assert share < 0.3


def test_a_long_walk_takes_14_keys_a_frame_and_is_smooth_between_frames(scene):
    obj, solved = walk("Ada", 20)
    bones, _, _ = strays(obj, solved.motion, 0.01, np.arange(100.5, 160))
    assert key_count(obj) < 14 * len(solved.motion)
    assert bones.max() < 0.015  # Half way between frames, where a foot covers 12 cm in each.


def test_fitted_keys_can_be_edited_and_only_an_edit_counts_as_one(scene):
    obj = build()
    key(obj, frames=90, tolerance=0.01)
    action = rigs.fused_action(obj)
    curve = max(curves_of(obj), key=lambda each: len(each.keyframe_points))
    assert {point.interpolation for point in curve.keyframe_points} == {"BEZIER"}
    assert not is_edited(action)
    before = [curve.evaluate(frame) for frame in range(1, 91)]
    curve.update()  # as any tool of the Graph Editor does
    np.testing.assert_allclose([curve.evaluate(frame) for frame in range(1, 91)], before, atol=1e-5)
    curve.keyframe_points[1].handle_right.y += 0.01
    assert is_edited(action)


def test_slow_curves_have_no_corners_and_holds_no_keys():
    slow = smooth(np.random.default_rng(0).normal(size=500), 30)
    held = np.interp(np.arange(500), (0, 10, 490, 499), (0, 1, 1, 0))
    swaying, holding = fit_splines(np.array([slow, held]), np.full((2, 500), 1e-4))
    far = np.minimum(np.diff(swaying.frames)[1:], np.diff(swaying.frames)[:-1]) > 8
    assert far.mean() > 0.8 and not np.ptp(swaying.slopes[1:-1][far], axis=1).any()
    assert np.diff(holding.frames).max() > 400


@pytest.mark.parametrize("frames", [1, 2, 3, 4])
def test_the_shortest_motions_are_keyed(scene, frames):
    obj = build()
    bones, _, _ = strays(obj, wander(rigs.read_rig(obj).body, frames), 0.01, range(1, frames + 1))
    assert bones.max() < 0.01
