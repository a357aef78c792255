"""Whatever follows a rig is worn: it counts in the body, is no part of the set, and is exported."""

import bpy
import numpy as np
import pytest
from boxes import FACES
from mathutils import Matrix
from rigs.staging import build, key

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.movers import moving_objects
from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy
from motion_fusion_addon.blender.shots import reading
from motion_fusion_addon.core.retargeting.armature import Armature

HAT = np.array([(-0.1, -0.1, 1.85), (0.1, 0.1, 2.2)])
FRAMES = 6


def linked(name, data=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def cuboid(name, low, high):
    mesh = bpy.data.meshes.new(name)
    corners = [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    mesh.from_pydata(corners, [], FACES)
    return linked(name, mesh)


def constrain(owner, kind, target, bone="Head"):
    constraint = owner.constraints.new(kind)
    aim = constraint.targets.new() if kind == "ARMATURE" else constraint
    aim.target, aim.subtarget = target, bone
    return constraint


def skin_to(obj, armature, bone="Head"):
    obj.vertex_groups.new(name=bone).add(range(8), 1.0, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = armature
    return obj


def hang(obj, armature):
    obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", "Head"
    bpy.context.view_layer.update()
    obj.matrix_world = Matrix()


def child_of(hat, rig):
    hold = constrain(hat, "CHILD_OF", rig)
    hold.inverse_matrix, hold.set_inverse_pending = rig.data.bones["Head"].matrix_local.inverted(), False


def copy_transforms_by_way_of_an_empty(hat, rig):
    hat.parent, hat.matrix_parent_inverse = linked("Socket"), rig.data.bones["Head"].matrix_local.inverted()
    constrain(hat.parent, "COPY_TRANSFORMS", rig)


def armature_constraint(hat, rig):
    constrain(hat, "ARMATURE", rig)


def second_armature(rig):
    rest = np.array([rig.data.bones["Head"].matrix_local])
    return build(Armature("", ("Brim",), np.array([-1]), rest, rest[:, :3, 3] + rest[:, :3, 1]), "Second")


def armature_that_copies(hat, rig):
    skin_to(hat, second := second_armature(rig), "Brim")
    constrain(second.pose.bones["Brim"], "COPY_TRANSFORMS", rig)


def armature_on_a_bone(hat, rig):
    hat.parent = second_armature(rig)
    hang(skin_to(hat, hat.parent, "Brim").parent, rig)


def cage_for(rig):
    cage = skin_to(cuboid("Cage", HAT[0] - 0.05, HAT[1] + 0.05), rig)
    cage.hide_render = True
    return cage


def mesh_deform(hat, rig):
    modifier = hat.modifiers.new("Cage", "MESH_DEFORM")
    modifier.object, modifier.precision = cage_for(rig), 3
    with bpy.context.temp_override(object=hat):
        bpy.ops.object.meshdeform_bind(modifier="Cage")


def surface_deform(hat, rig):
    hat.modifiers.new("Cage", "SURFACE_DEFORM").target = cage_for(rig)
    with bpy.context.temp_override(object=hat):
        bpy.ops.object.surfacedeform_bind(modifier="Cage")


def lattice(hat, rig):
    cage = linked("Lattice", bpy.data.lattices.new("Lattice"))
    cage.location = HAT.mean(0)
    cage.data.interpolation_type_u = cage.data.interpolation_type_v = cage.data.interpolation_type_w = (
        "KEY_LINEAR"
    )
    hat.modifiers.new("Cage", "LATTICE").object = skin_to(cage, rig)


def hook(hat, rig):
    modifier = hat.modifiers.new("Hook", "HOOK")
    hang(handle := linked("Handle"), rig)
    modifier.object, modifier.matrix_inverse = handle, Matrix()
    modifier.vertex_indices_set(range(8))


def vertex_parent(hat, rig):
    hat.parent, hat.parent_type, hat.parent_vertices = cage_for(rig), "VERTEX_3", (0, 1, 2)
    bpy.context.view_layer.update()
    hat.matrix_parent_inverse = hat.matrix_world.inverted()


MEANS = [
    child_of, copy_transforms_by_way_of_an_empty, armature_constraint, armature_that_copies,
    armature_on_a_bone, mesh_deform, surface_deform, lattice, hook, vertex_parent,
]  # fmt: skip


def bounds(obj, frame):
    bpy.context.scene.frame_set(frame)
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.to_mesh().vertices])
    return np.array([points.min(0), points.max(0)])


def left_out(scene, rig):
    return reading.not_set(scene) | moving_objects(scene, [rig])


@pytest.mark.parametrize("means", MEANS)
def test_a_hat_is_worn_by_any_means(scene, tmp_path, means):
    rig, hat = build(), cuboid("Hat", *HAT)
    bare = rigs.read_rig(rig).body.height
    means(hat, rig)
    api.add_character(rig, start=(2, 1, 0), heading=180)
    np.testing.assert_allclose(bounds(hat, 1).mean(0), (2, 1, HAT[:, 2].mean()), atol=0.03)
    scene.frame_end = FRAMES
    key(rig, frames=FRAMES)
    worn = bounds(hat, FRAMES)
    assert bare < 1.9 and rigs.read_rig(rig).body.height == pytest.approx(2.2, abs=0.01)
    assert hat in reading.not_set(scene) and worn[0, 0] > 3

    (path,) = api.export(tmp_path, format="glb")
    scene = new_file()
    scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    assert {obj.name for obj in scene.objects if obj.type == "MESH"} == {"Ada skin", "Hat"}
    np.testing.assert_allclose(bounds(scene.objects["Hat"], FRAMES - 1), worn, atol=0.005)


@pytest.mark.parametrize("means", [child_of, armature_that_copies, surface_deform])
def test_what_is_worn_comes_in_with_a_rig_from_a_file(scene, tmp_path, means):
    means(cuboid("Hat", *HAT), build())
    path = save_copy(tmp_path / "hatted.blend")
    scene = new_file()
    api.add_character("Ada", rig=path, height=1.1, start=(3, 0, 0))
    np.testing.assert_allclose(bounds(scene.objects["Hat"], 1)[1], (3.05, 0.05, 1.1), atol=0.02)


def test_a_body_that_only_a_cage_moves_is_measured_as_if_it_were_skinned(scene):
    rig = build()
    skinned, (cage,) = rigs.read_rig(rig).body, rig.children
    body = linked("Body", cage.data.copy())
    body.vertex_groups.clear()
    body.modifiers.new("Cage", "SURFACE_DEFORM").target, cage.hide_render = cage, True
    caged = rigs.read_rig(rig).body
    assert caged.height == pytest.approx(skinned.height)
    np.testing.assert_allclose(caged.heel, skinned.heel, atol=0.002)


def test_a_curve_on_a_bone_is_worn_and_a_hat_that_is_moved_is_measured_again(scene):
    rig, aerial = build(), linked("Aerial", bpy.data.curves.new("Aerial", "CURVE"))
    aerial.data.dimensions, aerial.data.bevel_depth = "3D", 0.01
    points = aerial.data.splines.new("POLY").points
    points.add(1)
    points.foreach_set("co", (0, 0, 1.7, 1, 0, 0, 2.1, 1))
    child_of(aerial, rig)
    assert rigs.read_rig(rig).body.height == pytest.approx(2.1, abs=0.01)
    aerial.location.z = 0.2
    assert rigs.read_rig(rig).body.height == pytest.approx(2.3, abs=0.01)


@pytest.mark.parametrize("kind", ["TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK", "COPY_ROTATION"])
def test_what_only_turns_with_a_character_stays_in_the_set(scene, kind):
    rig, turret = api.add_character(build()).armature, cuboid("Turret", (3, 0, 0), (4, 1, 3))
    constrain(turret, kind, rig)
    key(rig)
    assert turret not in left_out(scene, rig) and rigs.read_rig(rig).body.height < 1.9


def test_a_floor_dented_by_a_lattice_and_a_figure_that_holds_a_hand_are_not_worn(scene):
    rig, floor, other = (
        api.add_character(build()).armature,
        cuboid("Snow", (-5, -5, -1), (5, 5, 0)),
        build(name="Bo"),
    )
    hang(dent := linked("Dent", bpy.data.lattices.new("Dent")), rig)
    floor.modifiers.new("Dent", "LATTICE").object = dent
    constrain(other.pose.bones["LeftHand"], "COPY_LOCATION", rig, "RightHand")
    assert not {floor, other} & {*left_out(scene, rig), *rigs.rig_objects(rig)}


def test_constraints_in_a_cycle_are_traced_once(scene):
    rig, first, second = build(), cuboid("A", *HAT), cuboid("B", *HAT)
    child_of(first, rig)
    constrain(first, "COPY_LOCATION", second, ""), constrain(second, "COPY_LOCATION", first, "")
    assert {first, second} < {*rigs.rig_objects(rig)} and rigs.read_rig(rig).body.height > 1.7


def capsule():
    bpy.ops.mesh.primitive_uv_sphere_add()
    bpy.context.object.data.transform(Matrix.Translation((0, 0, 0.9)) @ Matrix.Diagonal((0.35, 0.35, 0.9, 1)))
    return bpy.context.object


def cabin():
    walls = cuboid("Cabin", (-0.7, -0.7, -0.1), (0.7, 0.7, 2.2)), cuboid("", (-0.6, -0.6, 0), (0.6, 0.6, 2.1))
    walls[1].data.flip_normals()
    with bpy.context.temp_override(active_object=walls[0], selected_editable_objects=walls):
        bpy.ops.object.join()
    return walls[0]


CARRIERS = {
    "a capsule": (capsule, True),
    "a box": (lambda: cuboid("Box", (-0.9, -0.3, 0), (0.9, 0.3, 1.9)), True),
    "a deck": (lambda: cuboid("Deck", (-6, -2, -1), (6, 2, 0)), False),
    "a pedestal": (lambda: cuboid("Pedestal", (-0.4, -0.4, -1.5), (0.4, 0.4, 0)), False),
    "a hall": (lambda: cuboid("Hall", (-4, -4, 0), (4, 4, 3)), False),
    "a cabin": (cabin, False),
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_of_the_meshes_that_carry_a_rig_only_a_collider_is_left_out_of_the_set(scene, carrier):
    make, is_collider = CARRIERS[carrier]
    rig, mesh = build(), make()
    rig.parent = linked("Offset")
    rig.parent.parent = mesh
    api.add_character(rig)
    assert (mesh in left_out(scene, rig)) == is_collider
