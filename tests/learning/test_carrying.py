"""Carrying in a shot, measured on the keyed skins and props."""

import sys
from dataclasses import replace

import bpy
import numpy as np
import pytest
from baked import keys_of, state_of_file
from mathutils.bvhtree import BVHTree
from yard import add_box

from motion_fusion_addon import api
from motion_fusion_addon.blender.props import prop_of
from motion_fusion_addon.core.learning.policy import SHIPPED, load_policy, save_policy

RADIUS = 0.11
HAND_WORDS = ("hand", "thumb", "index", "middle", "ring", "pinky")


@pytest.fixture
def wall(scene):
    """A floor with a wall to walk round."""
    add_box("Floor", (-6, 6), (-6, 6), (-0.2, 0))
    return add_box("Wall", (-0.1, 0.1), (-6, 0.3), (0, 2.2))


def carrier(**options):
    member = api.add_character("Ada", **{"start": (-1.2, 0, 0), "goal": (1.2, 0, 0)} | options)
    api.add_prop(member)
    return member


def played(step=5):
    scene = bpy.context.scene
    for frame in range(scene.frame_start, scene.frame_end + 1, step):
        scene.frame_set(frame)
        yield frame


def points_of(obj):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    matrix = np.array(obj.matrix_world)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def faces_of(obj):
    return [tuple(face.vertices) for face in obj.data.polygons]


def skin_of(armature):
    """The main skin, and its faces on the hands and elsewhere."""
    skins = [obj for obj in bpy.context.scene.objects if obj.find_armature() == armature]
    skin = max(skins, key=lambda obj: len(obj.data.vertices))
    of_hand = [any(word in group.name for word in HAND_WORDS) for group in skin.vertex_groups]
    on_hand = [of_hand[max(point.groups, key=lambda one: one.weight).group] for point in skin.data.vertices]
    faces = faces_of(skin)
    return skin, [f for f in faces if on_hand[f[0]]], [f for f in faces if not on_hand[f[0]]]


def nearest(obj, faces, centre):
    """The nearest point of some faces, from a centre."""
    return BVHTree.FromPolygons(points_of(obj).tolist(), faces).find_nearest(centre)[0] - centre


def assert_rests_on_the_palms(member, wall):
    ball, (skin, hands, body) = member.carry, skin_of(member.armature)
    assert (ball.name, ball.parent, len(ball.constraints)) == ("Ada ball", None, 0)
    for frame in played(7):
        centre = ball.matrix_world.translation
        touch = nearest(skin, hands, centre)
        assert touch.length == pytest.approx(RADIUS, abs=0.01), frame
        assert touch.z < -0.7 * RADIUS, frame
        assert nearest(skin, body, centre).length > RADIUS, frame
        assert nearest(wall, faces_of(wall), centre).length > RADIUS, frame


@pytest.mark.parametrize(("height", "fps"), [(1.75, 30), (1.45, 24)])
def test_the_ball_rests_on_the_palms_and_cuts_nothing(scene, wall, height, fps):
    scene.render.fps = fps
    member = carrier(height=height)
    assert api.fuse().problems == ()
    assert_rests_on_the_palms(member, wall)


def test_it_does_on_a_downloaded_rig_too(wall, data):
    member = carrier(rig=data / "rigs" / "human-male.glb")
    assert api.fuse().problems == ()
    assert_rests_on_the_palms(member, wall)


def test_the_hands_do_not_tremble_while_it_stands(wall):
    member = carrier(delay=3.0)
    api.fuse()
    hand = member.armature.pose.bones["hand.L"]
    palm = np.array([hand.matrix.to_3x3() for frame in played(1) if 20 < frame < 60])
    assert np.degrees(np.abs(np.diff(palm, axis=0)).max()) < 0.5


def test_with_the_weights_zeroed_the_ball_falls_to_the_floor(scene, wall, tmp_path):
    policy = load_policy(SHIPPED["sphere"])
    save_policy(replace(policy, layers=[0 * layer for layer in policy.layers]), tmp_path / "zero.npz")
    member = carrier()
    member.carry_policy = str(tmp_path / "zero.npz")
    assert any("Ada drops 'Ada ball'" in line for line in api.fuse().problems)
    heights = [member.carry.matrix_world.translation.z for _ in played(1)]
    assert heights[0] > 1.0
    assert heights[-1] == pytest.approx(RADIUS, abs=0.01)
    assert min(heights) > RADIUS - 0.04


def test_a_box_of_the_scene_lies_on_the_hands_whatever_its_origin_and_scale(wall):
    member = api.add_character("Ada", start=(-1.2, 0, 0), goal=(1.2, 0, 0))
    crate = add_box("Crate", (2, 2.15), (2, 2.2), (0, 0.125))
    crate.scale = (2, 2, 2)
    member.carry, member.carry_shape, member.carry_mass = crate, "box", 5.0
    assert api.fuse().problems == ()
    skin, hands, _ = skin_of(member.armature)
    on_hand = np.isin(np.arange(len(skin.data.vertices)), np.concatenate(hands))
    for frame in played(7):
        back = np.array(crate.matrix_world.inverted())
        local = points_of(skin) @ back[:3, :3].T + back[:3, 3]
        outside = 2 * (np.abs(local - (2.075, 2.1, 0.0625)) - (0.075, 0.1, 0.0625)).max(axis=1)
        assert abs(outside[on_hand].min()) < 0.015, frame
        assert outside[~on_hand].min() > -0.01, frame


def test_a_second_fuse_gives_the_same_keys_and_clear_puts_the_ball_back(wall):
    ball = carrier().carry
    lay = ball.location.copy()
    api.fuse()
    keys, actions = keys_of(ball.name), len(bpy.data.actions)
    api.fuse()
    assert (keys_of(ball.name), len(bpy.data.actions)) == (keys, actions)
    api.clear()
    assert not (ball.animation_data and ball.animation_data.action)
    assert ball.location == lay


def test_a_rigid_body_gives_its_mass_once_it_is_animated(scene, wall):
    member = carrier()
    with bpy.context.temp_override(object=member.carry):
        bpy.ops.rigidbody.object_add()
    with pytest.raises(api.MotionFusionError, match="tick Animated"):
        api.fuse()
    member.carry.rigid_body.kinematic, member.carry.rigid_body.mass = True, 4.0
    assert prop_of(member).mass == 4.0


def test_a_pinned_hand_is_reported(wall):
    member = carrier()
    api.add_pin(member, limb="left_hand", target=(1.2, 0.3, 1.0), frames=(120, 135))
    assert any("no hand free" in line for line in api.fuse().problems)


def test_a_missing_policy_is_refused_and_changes_nothing(wall, tmp_path):
    carrier().carry_policy = str(tmp_path / "gone.npz")
    before = state_of_file()
    with pytest.raises(api.MotionFusionError, match=r"Ada: .*gone\.npz"):
        api.fuse()
    assert state_of_file() == before


def test_without_mujoco_only_carrying_is_refused(wall, monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    member = carrier()
    with pytest.raises(api.MotionFusionError, match="Intel Mac"):
        api.fuse()
    bpy.data.objects.remove(member.carry)
    assert api.fuse().problems == ()


def test_the_report_lists_carry_over_the_walk(wall):
    carrier()
    report = api.fuse().report
    carry, *others = report["characters"]["Ada"]["modes"]
    assert (carry["mode"], carry["start"], carry["end"]) == ("carry", 1, report["frame_end"])
    assert "walk" in [row["mode"] for row in others]
