"""Instanced people, measured on what Blender evaluates."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from staging import mannequin

from motion_fusion_addon.blender.crowds.instancing import (
    instanced_paths,
    new_instancer,
)
from motion_fusion_addon.blender.crowds.looping import loop_action
from motion_fusion_addon.blender.mannequin import CLOTH, add_mannequin, new_mannequin
from motion_fusion_addon.blender.rigs import read_rig
from motion_fusion_addon.blender.rigs.copying import copy_rig
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.blender.scene.materials import plain_material
from motion_fusion_addon.blender.scene.meshes import transformed, vertices_of
from motion_fusion_addon.blender.scene.removing import remove_with_own_data
from motion_fusion_addon.core.crowds.loops import loop_of
from motion_fusion_addon.core.model.shot import Shot
from motion_fusion_addon.core.skeleton.mannequin.appearance import draw_appearance

SPEED, FIRST, STEP = 1.3, 5, 6


def looping(armature, activity="walk"):
    rig = read_rig(armature)
    loop = loop_of(mannequin(body=rig.body, speed=SPEED), activity, Shot((), fps=30))
    loop_action(rig, loop, FIRST)
    return loop


def with_hat(armature):
    mesh = bpy.data.meshes.new("Hat")
    mesh.from_pydata([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0)], [], [(0, 1, 2)])
    hat = bpy.data.objects.new(f"{armature.name} hat", mesh)
    hat.parent, hat.parent_type, hat.parent_bone = armature, "BONE", "head"
    bpy.context.scene.collection.objects.link(hat)
    return armature


def shown(figures, which, paths, unit=1.0, ids=None):
    obj = new_instancer("Crowd", figures, np.array(which), np.array(paths, float), FIRST, STEP, unit, ids)
    assert not obj.users_collection
    bpy.context.scene.collection.objects.link(obj)
    return obj


def instances(frame):
    """On a fractional frame, each instance of an object."""
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    return (each for each in bpy.context.evaluated_depsgraph_get().object_instances if each.is_instance)


def skins(frame):
    return [
        transformed(vertices_of(each.object.data), np.array(each.matrix_world)) for each in instances(frame)
    ]


def data_blocks():
    return {(type(each).__name__, each.name) for each in bpy.data.user_map() if not each.name.startswith(".")}


@pytest.mark.parametrize("activity", ["walk", "talk"])
def test_a_loop_repeats_smoothly_before_and_after_its_keys(scene, activity):
    armature = add_mannequin("Ada")
    loop = looping(armature, activity)
    for frame in (-len(loop) - 3, 0, 7, len(loop), 3 * len(loop) - 1):
        scene.frame_set(FIRST + frame)
        assert np.array(armature.pose.bones["hand.L"].head) == pytest.approx(
            loop.positions()[frame % len(loop), 9], abs=1e-3
        )
    for curve in fcurves_of(armature.animation_data.action):
        first, last = curve.keyframe_points[0], curve.keyframe_points[-1]
        assert last.co.y == pytest.approx(first.co.y, abs=1e-5)
        if first != last:
            after, before = first.handle_right - first.co, last.co - last.handle_left
            assert after.y / after.x == pytest.approx(before.y / before.x, abs=1e-4)


def test_instances_keep_to_their_paths_between_frames_and_hold_at_the_ends(scene):
    figures = [add_mannequin(name) for name in "CAB"]
    paths, which = np.random.default_rng(1).uniform(-9, 9, (7, 4, 4)), [2, 0, 1, 1, 0, 2, 2]
    obj = shown(figures, which, paths, 0.5)
    assert list(scene.objects) == [obj]
    assert instanced_paths(obj) == pytest.approx(paths, abs=1e-5)
    ids = set()
    for frame in (-20, FIRST, 7, 10.75, 11, 22.5, 23, 90):
        found = [
            (each.object.parent.name, each.matrix_world.copy(), tuple(each.persistent_id))
            for each in instances(frame)
        ]
        ids.add(tuple(each[2] for each in found))
        for (name, matrix, _), path, figure in zip(found, paths, which, strict=True):
            *place, heading = (np.interp(frame, FIRST + STEP * np.arange(4), each) for each in path.T)
            wanted = Matrix.Translation(np.array(place) / 0.5) @ Matrix.Rotation(heading, 4, "Z")
            assert name == "CAB"[figure]
            assert np.array(matrix) == pytest.approx(np.array(wanted), abs=1e-4)
    assert [len(set(each)) for each in ids] == [7]


def test_soles_stay_planted_in_a_reopened_file_whatever_the_units_and_the_rig_s_transform(scene, tmp_path):
    scene.unit_settings.scale_length = unit = 0.01
    armature = with_hat(add_mannequin("Ada", 1.0))
    armature.location, armature.rotation_euler, armature.scale = (300, -200, 50), (0.3, 0, 2), (170,) * 3
    frames, along = len(looping(armature)) + 4, np.arange(30) * STEP * SPEED / 30
    shown([armature], [0], [[(2 + 0.6 * each, 0.8 * each, 1, np.arctan2(4, 3)) for each in along]], unit)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "crowd.blend"))
    parts = [sorted(skins(FIRST + frame), key=len) for frame in range(frames)]
    hat, body = (np.array(each) * unit - (0, 0, 1) for each in zip(*parts, strict=True))
    down = np.maximum(body[1:, :, 2], body[:-1, :, 2]) < 0.003
    slips = np.where(down, np.linalg.norm(np.diff(body, axis=0), axis=-1) * 30, np.inf).min(1)
    assert slips.max() < 0.02
    assert body[..., 2].min() > -0.01
    assert np.linalg.norm(hat[:, 0] - body.mean(1), axis=1).max() < 1.1
    assert hat[..., 2].min() > 1.5


def test_each_person_has_a_tint_by_its_id_and_the_user_s_material_stays(scene, tmp_path):
    original, cloth = add_mannequin("Ada"), plain_material("Coat", (0.6, 0.1, 0.1))
    cloth[CLOTH], mesh, nodes = True, original.children[0].data, len(cloth.node_tree.nodes)
    mesh.materials[0] = cloth
    mesh.polygons.foreach_set("material_index", np.zeros(len(mesh.polygons), np.int32))
    original.children[0].hide_render = True
    figure = copy_rig(original, "Bo", 1.0)
    shown([figure], [0] * 3, [[(x, 0, 0, 0)] for x in (-1, 0, 1)], ids=np.array([7, 8, 7]))
    assert mesh.materials[0] == original.children[0].material_slots[0].material == cloth
    assert len(cloth.node_tree.nodes) == nodes

    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 3
    scene.camera.location, scene.camera.rotation_euler.x = (0, -5, 1.2), np.pi / 2
    scene.world = bpy.data.worlds.new("White")
    scene.world.color = (1, 1, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 32, False
    scene.render.resolution_x, scene.render.resolution_y = 45, 4
    scene.render.filepath = str(tmp_path / "tints.png")
    bpy.ops.render.render(write_still=True)
    pixels = np.reshape(bpy.data.images.load(scene.render.filepath).pixels[:], (4, 45, 4))
    first, second, third = pixels[:, 7::15, :3].mean(0)
    assert np.abs(first - third).max() < 0.02 < 0.04 < np.abs(first - second).max()


def test_removing_takes_all_that_only_the_instancer_used(scene):
    original = with_hat(add_mannequin("Ada"))
    original.children[0].data.materials[0][CLOTH] = True
    original.children[0].shape_key_add()
    before = data_blocks()
    figures = [
        copy_rig(original, "Bo", 1.1),
        new_mannequin("Cy", draw_appearance(np.random.default_rng(1)), 1.0),
    ]
    figures[1].children[0].shape_key_add()
    for figure in figures:
        looping(figure)
    obj = shown(figures, [0, 1], np.zeros((2, 3, 4)))
    twin = obj.copy()
    scene.collection.objects.link(twin)
    remove_with_own_data([obj])
    assert len(skins(FIRST)) == 3
    remove_with_own_data([twin])
    assert data_blocks() == before


def test_an_instancer_may_be_empty_and_refuses_a_missing_figure(scene):
    figure = add_mannequin("Ada")
    with pytest.raises(ValueError, match="only 1 figures"):
        shown([figure], [1], np.zeros((1, 2, 4)))
    obj = shown([figure], [], np.zeros((0, 2, 4)))
    assert instanced_paths(obj).shape == (0, 2, 4)
    assert not skins(FIRST)
