"""Whole shots on rigs that the tests build, judged on the baked file."""

from dataclasses import replace
from functools import partial

import bpy
import numpy as np
import pytest
from refereeing import verdict_on
from rigs.staging import build, disguised, mixamo, parting, played

from motion_fusion_addon import api
from motion_fusion_addon.api.fusing import fuse_file
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.memory import last_take
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.core.io.shotfile.text import read_shot_file, write_shot_file
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import ANKLES, BALLS

BIPEDS = "takes/rocketbox-fbx"


def test_a_rigify_rig_and_a_mixamo_rig_shake_hands_with_no_fault(data, rigify_file, tmp_path):
    new_file()
    mixamo()
    files = rigify_file, save_copy(tmp_path / "mixamo.blend")
    source, shot = read_shot_file(data.parent / "shots" / "handshake.toml"), tmp_path / "shot.toml"
    cast = tuple(replace(entry, rig=file) for entry, file in zip(source.character, files, strict=True))
    write_shot_file(replace(source, character=cast), shot)
    assert not fuse_file(shot, tmp_path / "out.blend").problems
    assert verdict_on(tmp_path / "out.blend", shot)["faults"] == []


def test_a_renamed_rerolled_reposed_and_rescaled_rig_walks_the_same():
    walks = []
    for make in (build, *(partial(disguised, seed) for seed in range(3))):
        scene = new_file()
        scene.frame_end = 2
        bpy.ops.mesh.primitive_plane_add(size=30)
        obj = api.add_character(make(), start=(0, 0, 0), goal=(3, 1, 0)).armature
        api.fuse()
        walks.append(played(obj, range(1, scene.frame_end, 4)))
    assert rot.norm(np.array(walks[1:]) - walks[0]).max() < 0.005


def walkers(scene, goals):
    bpy.ops.mesh.primitive_plane_add(size=30)
    scene.frame_end = 2
    return [
        api.add_character(f"Walker {row}", start=(0, 3 * row, 0), goal=(goal, 3 * row, 0))
        for row, goal in enumerate(goals)
    ]


def key_arrays(obj):
    return [
        np.array([key.co for key in curve.keyframe_points]) for curve in fcurves_of(rigs.fused_action(obj))
    ]


def test_reduced_keys_of_a_walk_keep_the_feet_planted(scene):
    (member,) = walkers(scene, [4])
    api.fuse()
    frames = range(1, scene.frame_end + 1)
    full, count = played(member.armature, frames), sum(map(len, key_arrays(member.armature)))
    scene.motion_fusion.reduce_keys, scene.motion_fusion.key_tolerance = True, 0.02
    api.fuse()
    gaps = rot.norm(played(member.armature, frames) - full)
    planted = last_take(scene).performances[member.armature.name].contacts
    assert gaps.max() < 0.02 and max(gaps[:, ANKLES][planted].max(), gaps[:, BALLS][planted].max()) < 0.002
    assert sum(map(len, key_arrays(member.armature))) < 0.6 * count


def test_anothers_longer_walk_only_adds_keys_at_the_end(scene):
    near, far = walkers(scene, [2, 3])
    api.fuse()
    before = key_arrays(near.armature)
    far.goal.location.x += 3
    api.fuse()
    for old, new in zip(before, key_arrays(near.armature), strict=True):
        np.testing.assert_allclose(new[: len(old)], old, atol=1e-5)


def test_the_root_keeps_to_a_flat_floor_and_is_still_in_a_stand(scene):
    near, _ = walkers(scene, [2, 6])
    api.fuse()
    root = rigs.read_rig(near.armature).controls.root
    path = rigs.sample_poses([near.armature], range(1, scene.frame_end + 1, 3))[0][:, root, :3, 3]
    assert np.abs(path[:, 2]).max() < 0.002
    standing = np.abs(np.diff(path[-25:], axis=0)).max(1)
    assert np.sort(standing)[8] < 1e-5 and standing.sum() < 0.06  # It follows a foot that shifts.
    np.testing.assert_allclose(path[-1], (2, 0, 0), atol=0.08)


@pytest.mark.parametrize("name", ["yard", "course"])
def test_a_3ds_max_biped_crosses_a_set_whole_and_with_no_fault(data, tmp_path, name):
    source, shot = read_shot_file(data.parent / "shots" / f"{name}.toml"), tmp_path / "shot.toml"
    cast = tuple(replace(entry, rig=data / BIPEDS / "Male_Adult_01.fbx") for entry in source.character)
    write_shot_file(replace(source, character=cast), shot)
    assert not fuse_file(shot, tmp_path / "out.blend").problems
    assert verdict_on(tmp_path / "out.blend", shot)["faults"] == []
    ada = open_file(tmp_path / "out.blend").objects["Ada"]
    seams = ("Pelvis", "Spine"), ("Pelvis", "L Thigh"), ("Spine2", "R Clavicle")
    assert max(parting(ada, f"Bip01 {a}", f"Bip01 {b}") for a, b in seams) < 1e-3
