"""Pins and looks whose targets are on another character, measured on the baked armatures."""

import bpy
import numpy as np
import pytest
from baked import keys_of
from mathutils import Vector

from motion_fusion_addon import api

FRAMES = (60, 130)


@pytest.fixture
def pair(scene):
    """Ada stands facing +X, while Bo walks past in front of her."""
    bpy.ops.mesh.primitive_plane_add(size=20)
    ada = api.add_character("Ada", start=(0, 0, 0), goal=(0, 0, 0), heading=0, height=1.6)
    return ada, api.add_character("Bo", start=(2.5, 3.5, 0), goal=(2.5, -3.5, 0), height=1.9)


def bone(member, name):
    return member.armature.matrix_world @ member.armature.pose.bones[name].matrix


def worst_gaze(member, point):
    """The most degrees by which a character's line of sight misses a point that may move."""
    forward = member.armature.data.bones["head"].matrix_local.to_3x3().inverted() @ Vector((0, -1, 0))
    misses = []
    for frame in range(FRAMES[0], FRAMES[1] + 1, 5):
        bpy.context.scene.frame_set(frame)
        head = bone(member, "head")
        misses.append(np.degrees((head.to_3x3() @ forward).angle(point() - head @ Vector((0, 0.07, 0)))))
    return max(misses)


def eyes(member):
    return lambda: bone(member, "head") @ Vector((0, 0.07, 0))


def follower(member, bone_name, how):
    empty = bpy.data.objects.new("Follower", None)
    bpy.context.scene.collection.objects.link(empty)
    if how == "parent":
        empty.parent, empty.parent_type, empty.parent_bone = member.armature, "BONE", bone_name
        empty.location = (0.1, 0.05, 0)
    else:
        constraint = empty.constraints.new(how)
        constraint.target, constraint.subtarget = member.armature, bone_name
    return empty


@pytest.mark.parametrize("part", ["armature", "skin", "locked"])
def test_a_look_at_a_character_follows_its_eyes(pair, part):
    ada, bo = pair
    if part == "locked":
        api.fuse()
        bo.locked = True
    skin = next(child for child in bo.armature.children if child.type == "MESH")
    api.add_look(ada, target=skin if part == "skin" else bo.armature, frames=FRAMES)
    assert not api.fuse().problems
    assert worst_gaze(ada, eyes(bo)) < 3


def test_two_look_at_each_other(pair):
    ada, bo = pair
    bo.goal.location = (2, 1, 0)
    api.add_look(ada, target=bo.armature, frames=FRAMES)
    api.add_look(bo, target=ada.armature, frames=FRAMES)
    assert not api.fuse().problems
    assert max(worst_gaze(ada, eyes(bo)), worst_gaze(bo, eyes(ada))) < 3


@pytest.mark.parametrize(("name", "how"), [("head", "parent"), ("hand.L", "COPY_LOCATION")])
def test_a_target_that_follows_a_bone_is_where_this_fuse_puts_it(pair, name, how):
    ada, bo = pair
    target = follower(bo, name, how)
    api.add_look(ada, target=target, frames=FRAMES)
    for bo.goal.location in ((2.5, -3.5, 0), (5, 1, 0)):
        assert not api.fuse().problems
        assert worst_gaze(ada, lambda: target.matrix_world.translation) < 3
    first = keys_of("Ada")
    api.fuse()
    assert keys_of("Ada") == first


def test_a_hand_is_pinned_on_the_hand_of_one_who_has_come_up(pair):
    ada, bo = pair
    bo.armature.location, bo.goal.location = (3, 0, 0), (0.7, 0, 0)
    target = follower(bo, "hand.R", "COPY_LOCATION")
    api.add_pin(ada, limb="left_hand", target=target, frames=(150, 160))
    assert not [line for line in api.fuse().problems if "pin" in line]
    bpy.context.scene.frame_set(155)
    assert (bone(ada, "hand.L").translation - target.matrix_world.translation).length < 0.1


def test_a_look_at_a_carried_prop_goes_with_its_carrier(pair):
    ada, bo = pair
    ball = api.add_prop(bo)
    api.add_look(ada, target=ball, frames=FRAMES)
    api.fuse()
    assert worst_gaze(ada, lambda: ball.matrix_world.translation) < 5


def test_a_shot_file_names_a_character_as_a_target(pair, tmp_path):
    ada, bo = pair
    api.add_look(ada, target=bo.armature, frames=FRAMES)
    api.save_shot(tmp_path / "shot.toml")
    bpy.ops.wm.read_homefile(use_empty=True)
    cast = api.load_shot(tmp_path / "shot.toml").motion_fusion.cast
    assert cast[0].looks[0].target == cast[1].armature
