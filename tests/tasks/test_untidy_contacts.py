"""Hands, seats and company in untidy rooms: what the baked skin does, and what the report says of it."""

from dataclasses import replace
from importlib import import_module

import bpy
import numpy as np
import pytest
from scipy.spatial import KDTree
from untidy import write_shot

from motion_fusion_addon import api
from motion_fusion_addon.blender.memory import last_take
from motion_fusion_addon.core.animation.validation.contacts import body_cuts, door_contact
from motion_fusion_addon.core.animation.validation.measures import spins
from motion_fusion_addon.core.geometry.solids import depths_inside
from motion_fusion_addon.core.geometry.surface import Surface
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.task import WorldState
from motion_fusion_addon.core.skeleton.hand_skin import hand_skin
from motion_fusion_addon.core.skeleton.joints import ANKLES, WRISTS


@pytest.fixture
def fused(scene, tmp_path):
    def take_of(seed, index, data=None):
        loaded = api.load_shot(write_shot(seed, index, tmp_path, data))
        api.fuse(scene=loaded)
        return last_take(loaded)

    return take_of


def triangles_at(frame, *objects):
    """Of meshes as Blender shows them on a frame of the take."""
    bpy.context.scene.frame_set(int(frame) + 1)
    found = []
    for each in (obj.evaluated_get(bpy.context.evaluated_depsgraph_get()) for obj in objects):
        points = np.array([each.matrix_world @ vertex.co for vertex in each.data.vertices])
        found.append(points[[triangle.vertices[:] for triangle in each.data.loop_triangles]])
    return np.concatenate(found)


def skin_at(frame, name):
    meshes = (each for each in bpy.data.objects[name].children_recursive if each.type == "MESH")
    return np.unique(triangles_at(frame, *meshes).reshape(-1, 3), axis=0)


def depth_at(frame, name, thing):
    return depths_inside(skin_at(frame, name), Surface(triangles_at(frame, bpy.data.objects[thing]))).max()


def first_moves(take):
    return int(np.argmax(rot.angle_of(take.moved[0].rotation) > 0.03))


def test_a_hands_samples_follow_its_fingers(fused):
    motion = fused(1000, 2).performances["Bo"].motion
    for frame in (motion.grip[:, 0].argmin(), np.abs(motion.grip[:, 0] + 0.3).argmin(), 0):
        own = hand_skin(motion.body, 0, motion.grip[frame, 0])
        samples = motion.positions()[frame, WRISTS[0]] + rot.rotate(motion.rotations[frame, WRISTS[0]], own)
        assert np.percentile(KDTree(skin_at(frame, "Bo")).query(samples)[0], 90) < 0.005


def test_fingers_lie_on_a_handle_and_no_wrist_flicks(fused):
    take = fused(1000, 2)
    assert not take.problems
    assert depth_at(first_moves(take), "Bo", "Door") < 0.004
    assert take.performances["Bo"].handling["hand_gap"] < 0.015
    assert max(spins(each.motion)[:, WRISTS].max() for each in take.performances.values()) < 1000


def test_a_door_in_the_fingers_and_one_out_of_reach_are_both_listed(fused):
    take = fused(1000, 2)
    (swing,), motion = take.moved, take.performances["Bo"].motion
    leaf = triangles_at(0, bpy.data.objects["Door"])
    raised, lowered = (replace(swing, shift=swing.shift + rise * rot.Z) for rise in (0.04, -0.1))
    (cut,) = body_cuts(raised, leaf, {"Bo": motion}, "Door")
    assert "cm into 'Door'" in cut.problem().message
    assert "cm off 'Door'" in door_contact(lowered, leaf, 0, "Bo", motion, "Door").problem().message


def test_fingers_that_snap_shut_count_as_spin(fused):
    motion = fused(1, 0).performances["Ada"].motion
    grip = np.outer(np.arange(len(motion)) > 5, [1.0, 0.0]) - [1, 0]
    assert spins(replace(motion, grip=grip))[5, WRISTS[0]] > 1500 > spins(motion).max()


@pytest.mark.parametrize(("index", "prop"), [(54, "Cup"), (122, "Box")])
def test_a_mitten_stays_out_of_what_it_carries(fused, data, index, prop):
    take = fused(1000, index, data)
    assert not take.problems
    assert depth_at(np.argmax(rot.norm(take.moved[0].shift) > 1), "Ada", prop) < 0.004


def test_heels_stay_down_under_one_who_settles_into_its_facing(fused, data):
    take = fused(1500, 81, data)
    put_down, motion = take.schedule.tracks["Bo"].timeline[-1], take.performances["Bo"].motion
    assert not take.problems
    assert spins(motion)[put_down.start + 30 : put_down.end, ANKLES].max() < 150


def test_one_on_a_high_stool_touches_it(fused):
    take = fused(1000, 215)
    sit = take.schedule.tracks["Ada"].timeline[0]
    frame, stool = sit.end - 10, bpy.data.objects[sit.act.on.name]
    skin = skin_at(frame, "Ada")
    assert not take.problems
    assert (skin[:, 2] - Surface(triangles_at(frame, stool)).floor_under(skin + 0.03 * rot.Z)).min() < 0.02


def test_a_talk_keeps_off_a_goal_and_toes_that_touch_are_listed(fused, data, monkeypatch):
    assert not fused(1000, 3, data).problems
    monkeypatch.setattr(WorldState, "is_left_free", lambda _, places, __: np.ones(places.shape[:-1], bool))
    bpy.ops.wm.read_homefile(use_empty=True)
    assert any("touch" in each.message for each in fused(1000, 3, data).problems)


@pytest.mark.parametrize(("seed", "index", "what"), [(1000, 196, "m behind"), (1002, 130, "m ahead of")])
def test_a_follower_out_of_place_is_listed(fused, seed, index, what):
    (problem,) = fused(seed, index).problems
    assert what in problem.message


def test_toes_that_catch_a_heel_count_as_a_touch(scene, data, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(data.parent / "tools")
    monkeypatch.setattr("motion_fusion_addon.core.fuse.ATTEMPTS", 1)
    shot = api.load_shot(import_module("wild").write_shot(2000, 207, tmp_path))
    (problem,) = api.fuse(scene=shot).problems
    assert "Cy and Ed touch" in problem


def test_more_room_that_only_makes_a_plan_worse_is_given_up(fused, monkeypatch):
    monkeypatch.setattr("motion_fusion_addon.core.tasks.give.AT_EASE", 0.0)
    assert not any("finds no way" in each.message for each in fused(2000, 257).problems)


def test_a_hand_that_rises_to_a_high_rail_passes_well_before_the_shoulder(scene, data, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(data.parent / "tools")
    shot = api.load_shot(import_module("wild").write_shot(4000, 886, tmp_path))
    assert not api.fuse(scene=shot).problems
    assert spins(last_take(shot).performances["Ada"].motion).max() < 1100
