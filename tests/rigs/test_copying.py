"""Copies of a character: they share its meshes, and follow only their own bones."""

import bpy
import numpy as np
import pytest
from rigs.staging import build, key, misses, mixamo, skin_of

from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.rigs.copying import copy_rig
from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy
from motion_fusion_addon.core.skeleton.joints import ANKLES, WRISTS


def linked_copy(source, scale=1.0):
    copy = copy_rig(source, "Extra", scale)
    for obj in rigs.rig_objects(copy):
        assert not obj.users_collection
        bpy.context.scene.collection.objects.link(obj)
    return copy


def assert_apart(copy, source):
    """Nothing of the copy points at an object of the source."""
    own = {block for obj in rigs.rig_objects(copy) for block in (obj, obj.data)}
    assert not own & set().union(*bpy.data.user_map(subset=rigs.rig_objects(source)).values())


@pytest.mark.parametrize("file", ["Knight.glb", "template.fbx"])
def test_a_real_rig_is_copied_with_its_meshes_and_its_measurement(scene, data, file):
    source = rigs.import_rig(data / "rigs" / file, "Ada", 1.7)
    rig = rigs.read_rig(source)
    copy = linked_copy(source, 1.1)
    assert rigs.read_rig(copy).humanoid is rig.humanoid
    assert rigs.read_rig(copy).body.height == pytest.approx(1.1 * rig.body.height)
    assert [obj.data for obj in rigs.rig_objects(copy)] == [obj.data for obj in rigs.rig_objects(source)]
    assert np.ptp(skin_of(copy), axis=0) == pytest.approx(1.1 * np.ptp(skin_of(source), axis=0), abs=1e-4)
    assert_apart(copy, source)


def test_a_rigify_copy_is_driven_by_its_own_controls(scene, rigify_file):
    source = rigs.import_rig(rigify_file, "Ada", 1.7)
    humanoid = rigs.read_rig(source).humanoid
    copy = linked_copy(source, 0.9)
    assert rigs.read_rig(copy).humanoid is humanoid
    assert len(copy.animation_data.drivers) == len(source.animation_data.drivers) > 0
    assert_apart(copy, source)
    assert misses(copy, key(copy))[[*ANKLES, *WRISTS]].max() < 0.002


def test_a_copy_shows_at_rest_with_the_corrections_and_without_the_keys(scene):
    source = mixamo()
    rigs.set_corrections(source, {"neck": ""})
    rest = skin_of(source)
    key(source)
    scene.frame_set(20)
    for obj in rigs.rig_objects(source):
        obj.hide_viewport = obj.hide_render = True
    copy = linked_copy(source)
    assert rigs.corrections(copy) == {"neck": ""}
    assert not (rigs.has_keys(copy) or copy.animation_data.action or copy.animation_data.nla_tracks)
    assert rigs.has_keys(source)
    assert not any(obj.hide_viewport or obj.hide_render for obj in rigs.rig_objects(copy))
    assert skin_of(copy) == pytest.approx(rest, abs=1e-4)


def test_loose_and_constrained_parts_grow_with_it_and_a_spare_stays_hidden(scene):
    source = build()
    (skin,) = source.children
    skin.parent = None
    for name in ("Hat", "Spare"):
        bpy.ops.mesh.primitive_cube_add(size=0.1, location=(0, 0, 1.9))
        bpy.context.object.name, bpy.context.object.hide_render = name, name == "Spare"
        constraint = bpy.context.object.constraints.new("CHILD_OF")
        constraint.target, constraint.subtarget = source, "Head"
    bpy.context.view_layer.update()
    copy = linked_copy(source, 2.0)
    bpy.context.view_layer.update()
    objects = bpy.data.objects
    assert objects["Extra Hat"].matrix_world.translation[:] == pytest.approx((0, 0, 3.8), abs=1e-4)
    assert objects["Extra Ada skin"].dimensions[:] == pytest.approx((2 * skin.dimensions)[:], abs=1e-4)
    assert objects["Extra Spare"].hide_render
    assert_apart(copy, source)


def test_a_mesh_whose_shapes_its_bones_drive_is_not_shared(scene):
    source = build()
    (skin,) = source.children
    skin.shape_key_add()
    variable = skin.shape_key_add().driver_add("value").driver.variables.new()
    variable.type, variable.targets[0].id = "TRANSFORMS", source
    copy = linked_copy(source)
    (driver,) = copy.children[0].data.shape_keys.animation_data.drivers
    assert (driver.driver.variables[0].targets[0].id, variable.targets[0].id) == (copy, source)


def test_the_copy_of_a_library_override_is_local(scene, tmp_path):
    group = bpy.data.collections.new("Ada")
    scene.collection.children.link(group)
    for obj in rigs.rig_objects(build()):
        group.objects.link(obj)
    library = save_copy(tmp_path / "library.blend")
    scene = new_file()
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Ada"]
    group = wanted.collections[0].override_hierarchy_create(scene, scene.view_layers[0])
    source = group.objects["Ada"]
    copy = linked_copy(source)
    assert [obj.override_library or obj.library for obj in rigs.rig_objects(copy)] == [None, None]
    assert_apart(copy, source)


def test_the_objects_of_several_rigs_are_those_of_each(scene):
    source = build()
    cast = [source, linked_copy(source), linked_copy(source)]
    hat, feather = (bpy.data.objects.new(name, None) for name in ("Hat", "Feather"))
    feather.parent, hat.constraints.new("CHILD_OF").target = hat, cast[1]
    found = rigs.objects_of_each(cast)
    assert found == [rigs.rig_objects(each) for each in cast]
    assert [feather in objects for objects in found] == [False, True, False]
