"""The mannequin's skin, and its agreement with the `Body` that the solver is given."""

import bpy
import numpy as np
import pytest

from motion_fusion_addon.blender.mannequin import add_mannequin, cast_colour
from motion_fusion_addon.blender.rigs import read_rig
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body
from motion_fusion_addon.core.skeleton.mannequin.figure import mannequin_skin


def skin_points(armature):
    mesh = armature.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return np.array([vertex.co for vertex in mesh.vertices])


def test_the_skin_is_closed_and_faces_one_way():
    quads = mannequin_skin().quads
    edges = set(zip(quads.ravel().tolist(), np.roll(quads, -1, axis=1).ravel().tolist(), strict=True))
    assert len(edges) == quads.size
    assert edges == {(end, start) for start, end in edges}


def test_weights_add_up_and_fit_a_game_engine():
    weights = mannequin_skin().weights
    assert 2500 < len(weights) < 3500
    assert weights.sum(axis=1) == pytest.approx(1)
    assert np.count_nonzero(weights, axis=1).max() <= 4
    assert weights.max(axis=0).min() >= 0.5, "every bone moves some skin"


@pytest.mark.parametrize("height", [1.2, 1.9])
def test_it_stands_on_flat_soles_at_its_height(scene, height):
    z = skin_points(add_mannequin("Ada", height))[:, 2]
    assert (z.min(), z.max()) == pytest.approx((0, height), abs=1e-3)
    assert np.count_nonzero(z < 1e-5) > 100


def test_the_rig_measures_up_to_its_body(scene):
    measured, stated = read_rig(add_mannequin("Ada", 1.6)).body, mannequin_body(1.6)
    assert measured.leg_length == pytest.approx(stated.leg_length, abs=1e-3)
    assert measured.arm_length == pytest.approx(stated.arm_length, abs=1e-3)
    for name in ("heel", "ball", "tip", "palm", "foot_width"):
        assert getattr(measured, name) == pytest.approx(getattr(stated, name), abs=0.015), name


def test_fingers_curl_towards_the_palm(scene):
    armature = add_mannequin("Ada")
    straight = skin_points(armature)
    for bone in armature.pose.bones:
        if bone.name.startswith("f_"):
            bone.rotation_quaternion = (np.cos(0.3), np.sin(0.3), 0, 0)
    curled = skin_points(armature)
    moved = np.linalg.norm(curled - straight, axis=1) > 0.01
    assert moved.sum() > 100
    assert np.all(np.abs(curled[moved, 0]) < np.abs(straight[moved, 0]))


def test_each_has_its_own_colour_and_mesh(scene):
    first, second = (add_mannequin(name).children[0].data for name in ("Ada", "Bo"))
    assert first != second
    assert first.materials[0].diffuse_color[:] != second.materials[0].diffuse_color[:]
    assert len({cast_colour(index) for index in range(500)}) == 500


def test_adding_one_leaves_the_mode_and_the_selection_alone(scene):
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    armature = add_mannequin("Ada")
    assert (bpy.context.object, cube.mode, bpy.context.selected_objects) == (cube, "EDIT", [cube])
    assert (armature.mode, len(bpy.data.scenes), len(bpy.data.objects)) == ("OBJECT", 1, 3)
    assert "thigh.L" in armature.pose.bones
