"""Pins and looks, measured on the baked armature."""

import re

import bpy
import numpy as np
import pytest
from mathutils import Vector
from staging import box, floor, fused, mannequin

from motion_fusion_addon import api
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.shot import Pin
from motion_fusion_addon.core.skeleton.joints import SIDES, WRISTS

HELD = (120, 160)


@pytest.fixture
def ada(scene):
    """She ends her walk at x = 2, facing +X, well before `HELD`."""
    bpy.ops.mesh.primitive_plane_add(size=20)
    return api.add_character("Ada", start=(0, 0, 0), goal=(2, 0, 0), face=(9, 0, 0))


def moving_empty(start, end):
    empty = bpy.data.objects.new("Target", None)
    bpy.context.scene.collection.objects.link(empty)
    for frame, empty.location in zip(HELD, (start, end), strict=True):
        empty.keyframe_insert("location", frame=frame)
    return empty


def held_frames():
    for frame in range(HELD[0], HELD[1] + 1):
        bpy.context.scene.frame_set(frame)
        yield frame


def bone_matrix(ada, name):
    return ada.armature.matrix_world @ ada.armature.pose.bones[name].matrix


def skin_gap(ada, point):
    """From a point to the skin as Blender deforms it."""
    (skin,) = (child for child in ada.armature.children if child.type == "MESH")
    shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
    nearest = shown.closest_point_on_mesh(shown.matrix_world.inverted() @ Vector(point))[1]
    return (shown.matrix_world @ nearest - Vector(point)).length


@pytest.mark.parametrize(
    ("limb", "bone", "target"),
    [
        ("right_hand", "hand.R", (2.7, -0.3, 1.1)),
        ("left_hand", "hand.L", (2.1, 0.35, 1.95)),
        ("right_hand", "hand.R", (2.3, -0.35, 0.0)),
        ("left_foot", "foot.L", (2.45, 0.15, 0.25)),
    ],
)
def test_a_pinned_limb_holds_within_a_centimetre(ada, limb, bone, target):
    api.add_pin(ada, limb=limb, target=target, frames=HELD)
    assert not api.fuse().problems
    seen = np.array([bone_matrix(ada, bone).inverted() @ Vector(target) for _ in held_frames()])
    assert np.ptp(seen, axis=0).max() < 0.005
    assert np.linalg.norm(seen, axis=1).max() < 0.15
    assert skin_gap(ada, target) < 0.01


def test_a_pinned_hand_follows_a_moving_object(ada):
    handle = moving_empty((2.4, -0.4, 1.0), (2.5, 0.0, 1.5))
    api.add_pin(ada, limb="right_hand", target=handle, frames=HELD)
    assert not api.fuse().problems
    assert max(skin_gap(ada, handle.matrix_world.translation) for _ in held_frames()) < 0.01


def test_a_pin_out_of_reach_is_reported_with_its_frame_and_its_miss(ada):
    target = (2.2, -0.2, 2.8)
    api.add_pin(ada, limb="right_hand", target=target, frames=HELD)
    (problem,) = api.fuse().problems
    frame, miss = (float(re.search(pattern, problem)[1]) for pattern in (r"[Ff]rame (\d+)", r"([\d.]+) cm"))
    assert HELD[0] <= frame <= HELD[1]
    bpy.context.scene.frame_set(int(frame))
    assert miss / 100 == pytest.approx(
        (bone_matrix(ada, "hand.R").translation - Vector(target)).length - 0.07, abs=0.02
    )


def test_the_head_follows_a_moving_target(ada):
    bird = moving_empty((4, -4, 3), (5, 3, 0.5))
    api.add_look(ada, target=bird, frames=HELD)
    assert not api.fuse().problems
    forward = ada.armature.data.bones["head"].matrix_local.to_3x3().inverted() @ Vector((0, -1, 0))
    for _ in held_frames():
        head = bone_matrix(ada, "head")
        sight = bird.matrix_world.translation - head @ Vector((0, 0.07, 0))
        assert np.degrees((head.to_3x3() @ forward).angle(sight)) < 3


def test_a_target_behind_is_reported(ada):
    api.add_look(ada, target=(-5, 0.5, 1.6), frames=HELD)
    (problem,) = api.fuse().problems
    assert "can't turn far enough" in problem


@pytest.mark.parametrize(
    ("block", "target", "normal"),
    [(box(3.3, 4, 0, 0.8), (3.45, 0.3, 0.8), rot.Z), (box(3.45, 4, 0, 3), (3.45, 0.3, 1.4), -rot.X)],
    ids=["table", "wall"],
)
def test_a_palm_pinned_to_the_set_lies_flat_on_it(block, target, normal):
    pin = Pin("left_hand", np.array([target]), 4, 5)
    take = fused([floor(), block], mannequin(goal=(2.9, 0, 0), face=(9, 0, 0), pins=(pin,)))
    motion = take.performances["Ada"].motion
    assert not take.problems
    assert rot.rotate(motion.rotations[135, WRISTS[0]], SIDES[0] * rot.Y) == pytest.approx(normal, abs=1e-3)
    assert motion.grip[135, 0] == -1
