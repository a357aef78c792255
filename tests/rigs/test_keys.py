"""Keys that an animator can edit."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Euler, Quaternion
from rigs.staging import build, key, played

from motion_fusion_addon.blender.rigs.keying.actions import Channel, fcurves_of, new_action
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.math.curves import smooth
from motion_fusion_addon.core.retargeting.applying.channels import rotation_channels

ORDERS = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]


def test_curves_are_grouped_by_bone_whatever_its_name(scene):
    obj = build()
    obj.data.bones["Head"].name = 'Tête "1"\\]'
    key(obj)
    for curve in fcurves_of(obj.animation_data.action):
        assert obj.path_resolve(curve.data_path.rpartition(".")[0]).name == curve.group.name


def test_constant_channels_are_keyed_once(scene):
    obj = build()
    key(obj)
    for curve in fcurves_of(obj.animation_data.action):
        values = [point.co.y for point in curve.keyframe_points]
        assert len(values) == 1 or np.ptp(values) > 0
        if "Index" in curve.data_path or curve.data_path.endswith(('Leg"].location', "scale")):
            assert len(values) == 1


def test_each_still_channel_has_its_own_values_on_its_first_frame(scene):
    channels = [
        Channel("Head", "location", np.array([3.0, 9.0]), np.array([[1.0, 2.0, 3.0]])),
        Channel("Head", "scale", np.array([4.0]), np.array([[5.0]]), None, 2),
    ]
    curves = fcurves_of(new_action("Still", build(), channels))
    keys = [(curve.array_index, *point.co) for curve in curves for point in curve.keyframe_points]
    assert keys == [(0, 3, 1), (1, 3, 2), (2, 3, 3), (2, 4, 5)]


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "ZXY"])
def test_subframes_lie_between_their_frames_through_several_full_turns(scene, mode):
    obj = build()
    for bone in obj.pose.bones:
        bone.rotation_mode = mode
    points = key(obj, frames=120, turn=15).positions()
    halfway, points = played(obj, np.arange(3.5, 118)), points[2:-2]  # Blender eases in and out at the ends
    # In XYZ order, the hips pass through gimbal lock twice in each turn.
    assert rot.norm(halfway - (points[1:] + points[:-1]) / 2)[:, 1:].max() < (
        0.025 if mode == "XYZ" else 0.015
    )


@settings(max_examples=30)
@given(st.integers(0, 2**31), st.sampled_from(ORDERS))
def test_euler_angles_are_exact_and_never_jump_by_a_turn(seed, order):
    turns = rot.unit(smooth(np.random.default_rng(seed).normal(size=(200, 4)), 25))
    _, angles = rotation_channels(turns, order)
    for turn, row in zip(turns[::10], angles[::10], strict=True):
        assert abs(Euler(row, order).to_quaternion().dot(Quaternion(turn))) > 1 - 1e-5
    assert np.abs(np.diff(angles, axis=0)).max() < 0.6 * np.pi


def test_euler_angles_are_exact_in_gimbal_lock():
    turn = Euler((0.3, np.pi / 2, 1.0)).to_quaternion()
    _, (angles,) = rotation_channels(np.array([turn]), "XYZ")
    assert abs(Euler(angles).to_quaternion().dot(turn)) > 1 - 1e-6


def test_the_same_motion_gives_the_same_keys_and_is_not_written_twice(scene):
    obj = build()
    motion, action = key(obj), obj.animation_data.action
    key(obj, motion)
    assert obj.animation_data.action == action
    key(obj, motion, first_frame=5)
    assert tuple(obj.animation_data.action.frame_range) == (5, 44)


def test_a_finger_has_keys_only_where_it_moves_and_is_still_between_them(scene):
    obj = build()
    motion = key(obj, frames=90)
    grip = np.interp(np.arange(90), (30, 35, 60, 65), (0, 1, 1, 0))
    key(obj, replace(motion, grip=np.column_stack([grip, grip])))
    curves = [curve for curve in fcurves_of(obj.animation_data.action) if "Index" in curve.data_path]
    curve = max(curves, key=lambda each: np.ptp([point.co.y for point in each.keyframe_points]))
    assert [point.co.x for point in curve.keyframe_points] == [1, *range(31, 37), *range(61, 67), 90]
    for first, last in ((1, 31), (36, 61), (66, 90)):
        assert np.ptp([curve.evaluate(frame) for frame in np.arange(first, last, 0.5)]) < 1e-6
