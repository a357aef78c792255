"""Props and doors as objects: their keys, Clear, a second Fuse, locks, shot files and exports."""

import bpy
import numpy as np
import pytest
from furniture import FLOOR, block, leaf, seat, wall
from mathutils import Matrix

from motion_fusion_addon import api
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.core.errors import MotionFusionError


def add(scene, name, triangles, parent=None):
    """With its origin away from it, and under any parent as it lies."""
    offset = np.array([1.0, 2.0, 0.5])
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(
        (triangles.reshape(-1, 3) - offset).tolist(),
        [],
        np.arange(3 * len(triangles)).reshape(-1, 3).tolist(),
    )
    obj = bpy.data.objects.new(name, mesh)
    obj.location, obj.parent = offset, parent
    obj.matrix_parent_inverse = parent.matrix_basis.inverted() if parent else Matrix()
    scene.collection.objects.link(obj)
    return obj


@pytest.fixture
def flat(scene):
    """Ada takes a cup through a door, whose leaf hangs under a turned and scaled empty."""
    holder = bpy.data.objects.new("Front door", None)
    holder.rotation_euler, holder.scale = (1.57, 0, 0.4), (0.01,) * 3
    scene.collection.objects.link(holder)
    add(scene, "House", np.concatenate([FLOOR, wall(0.9)]))
    add(scene, "Panel", leaf(-0.45, 0.45), holder)
    add(scene, "Cup", block((-2, 1, 0), (0.07, 0.07, 0.14)))
    api.add_character("Ada", start=(-3, 0, 0), goal=(4, 1, 0))
    api.add_task("Ada", "pick_up", object="Cup")
    api.add_task("Ada", "put_down", at=(3, 0, 0))
    assert api.find_doors() == [holder]
    return scene


def keys():
    curves = {
        obj.name: fcurves_of(obj.animation_data.action)
        for obj in bpy.data.objects
        if obj.animation_data and obj.animation_data.action
    }
    return {
        name: np.concatenate([[key.co.y for key in curve.keyframe_points] for curve in own])
        for name, own in curves.items()
    }


def corners(name, frame):
    bpy.context.scene.frame_set(frame)
    obj = bpy.context.scene.objects[name]
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def test_a_second_fuse_gives_the_same_keys_and_clear_puts_all_back(flat):
    before = {name: corners(name, 1) for name in ("Cup", "Panel")}
    api.set_door("Panel", leave="open")
    result, first = api.fuse(), keys()
    assert not result.problems
    assert result.report["characters"]["Ada"]["hand_gap_cm"] < 3
    assert corners("Cup", flat.frame_end).mean(0) == pytest.approx((3, 0, 0.07), abs=0.002)
    assert np.ptp(corners("Panel", flat.frame_end), axis=0)[0] == pytest.approx(0.9, abs=0.02)
    assert not any(obj.constraints for obj in flat.objects)
    api.fuse()
    assert first.keys() == keys().keys() == {"Ada", "Cup", "Panel"}
    assert all(np.array_equal(first[name], values) for name, values in keys().items())
    api.clear()
    assert not keys()
    assert all(np.allclose(corners(name, 200), points, atol=1e-5) for name, points in before.items())


def test_a_prop_that_no_task_moves_any_more_is_put_back(flat):
    before = corners("Cup", 1)
    api.fuse()
    flat.frame_set(flat.frame_end)
    for _ in range(2):
        api.remove_item(flat.motion_fusion.cast[0].tasks[0])
    api.fuse()
    assert keys().keys() == {"Ada", "Panel"}
    assert np.allclose(corners("Cup", 200), before, atol=1e-5)


def test_what_a_locked_character_moved_keeps_its_keys(flat):
    api.fuse()
    first, flat.motion_fusion.cast[0].locked = keys(), True
    api.add_character("Bo", start=(-5, -4, 0), goal=(-2, -4, 0))
    api.fuse()
    assert all(np.array_equal(values, keys()[name]) for name, values in first.items())
    api.add_task("Bo", "pick_up", object="Cup")
    with pytest.raises(MotionFusionError, match="'Cup' is moved by a locked character too"):
        api.fuse()


def test_both_are_in_an_export(flat, tmp_path):
    api.fuse()
    (path,), last = api.export(tmp_path, format="glb"), flat.frame_end
    wanted = corners("Cup", last).mean(0)
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.import_scene.gltf(filepath=str(path))
    assert bpy.data.objects["Panel"].animation_data.action
    assert corners("Cup", last + 5).mean(0) == pytest.approx(wanted, abs=0.01)


def test_tasks_doors_and_corrections_come_back_from_a_shot_file(flat, tmp_path):
    api.set_door("Front door", swing=(-1, 0, 0), leave="open")
    api.save_shot(tmp_path / "flat.toml")
    wanted = api.fuse().report["characters"]
    bpy.ops.wm.read_homefile(use_empty=True)
    loaded = api.load_shot(tmp_path / "flat.toml")
    (mark,) = loaded.motion_fusion.marks
    assert (mark.kind, mark.leave, tuple(mark.swing.location)) == ("DOOR", "open", (-1, 0, 0))
    assert api.fuse(scene=loaded).report["characters"]["Ada"]["tasks"] == wanted["Ada"]["tasks"]


def test_a_refusal_leaves_the_things_as_they_were(flat):
    api.fuse()
    first = keys()
    api.add_task("Ada", "put_down", at=(4, 0, 0))
    with pytest.raises(MotionFusionError, match="nothing to put down"):
        api.fuse()
    assert all(np.array_equal(first[name], values) for name, values in keys().items())


@pytest.mark.parametrize(
    ("do", "file", "keys_"),
    [
        ("sit", "rocketbox/*sit_down_chair*", {"on": "Chair", "seconds": 1}),
        ("pick_up", "male1/*A5_PickUp*", {"object": "Crate"}),
    ],
)
def test_a_clip_replaces_the_generated_motion(scene, data, do, file, keys_):
    add(scene, "Floor", FLOOR)
    add(scene, "Chair", seat())
    add(scene, "Crate", block((2, -2, 0), (0.3, 0.4, 0.28)))
    (clip,) = api.add_clip(sorted((data / "takes").glob(file))[0]).names
    api.add_character("Ada", start=(3, 0, 0))
    task = api.add_task("Ada", do, **keys_)
    generated = api.fuse().report["characters"]["Ada"]["tasks"][0]
    task.clip = clip
    result = api.fuse()
    assert not result.problems
    assert abs(result.report["characters"]["Ada"]["tasks"][0]["end"] - generated["end"]) > 3


@pytest.mark.parametrize("sunk", [0, 0.02])
def test_a_leaf_that_would_bind_clears_the_floor_and_the_head_jamb_while_it_is_open(flat, sunk):
    bpy.data.objects.remove(flat.objects["Panel"])
    tight = leaf(-0.45, 0.45, height=2.11)
    tight[..., 2][tight[..., 2] < 0.5] = -sunk
    panel = add(flat, "Panel", tight, flat.objects["Front door"])
    api.set_door("Panel", leave="open")
    before, first = corners("Panel", 1), (api.fuse(), keys())[1]
    assert corners("Panel", 1) == pytest.approx(before, abs=1e-5)
    assert np.percentile(corners("Panel", flat.frame_end)[:, 2], [0, 100]) == pytest.approx(
        (0.001, 2.109), abs=2e-4
    )
    api.fuse()
    assert keys()["Panel"] == pytest.approx(first["Panel"], abs=1e-6)
    api.clear()
    assert panel.scale[:] == pytest.approx((1, 1, 1), abs=1e-6)


def test_a_leaf_that_would_bind_is_measured_where_it_is_however_far_from_the_origin(scene):
    far = np.array([60.0, -40.0, 0.0])
    tight = leaf(-0.45, 0.45, height=2.11)
    tight[..., 2][tight[..., 2] < 0.5] = -0.02
    add(scene, "House", np.concatenate([FLOOR, wall(0.9)]) + far)
    add(scene, "Panel", tight + far)
    api.add_character("Ada", start=(57, -40, 0), goal=(64, -39, 0))
    api.set_door("Panel")
    assert not api.fuse().problems
