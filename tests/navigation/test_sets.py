"""What is read from a scene as its set."""

import math

import bpy
import numpy as np
import pytest
from routing import modes
from staging import mannequin
from yard import TERRACE, add_box, add_door, add_floor, add_terrace, add_wall

from motion_fusion_addon.blender.sets import reading
from motion_fusion_addon.blender.sets.reading import read_world
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.navigation.query.refusal import NoRoute
from motion_fusion_addon.core.navigation.query.router import Router


def tops(scene, *xs):
    """The height of the set at some places on the X axis, in metres."""
    return read_world(scene).surface.floor_under(np.array([(x, 0, 9.0) for x in xs])).round(4).tolist()


def add_crate(name="Crate"):
    return add_box(name, (-0.5, 0.5), (-0.5, 0.5), (0, 1))


def add_empty(scene, name):
    scene.collection.objects.link(empty := bpy.data.objects.new(name, None))
    return empty


def mark(scene, obj, kind):
    entry = scene.motion_fusion.marks.add()
    entry.object, entry.kind = obj, kind


def instance_of(scene, *members):
    collection = bpy.data.collections.new("Kit")
    for member in members:
        scene.collection.objects.unlink(member)
        collection.objects.link(member)
    empty = add_empty(scene, "Placed")
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    return empty


def scatter(source, count):
    """An object whose geometry nodes put `source` at x = 2, 4 and so on."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    line, info, instances = (
        tree.nodes.new(f"GeometryNode{kind}") for kind in ("MeshLine", "ObjectInfo", "InstanceOnPoints")
    )
    line.inputs["Count"].default_value = count
    line.inputs["Start Location"].default_value = line.inputs["Offset"].default_value = (2, 0, 0)
    info.inputs["Object"].default_value = source
    tree.links.new(line.outputs["Mesh"], instances.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], instances.inputs["Instance"])
    tree.links.new(instances.outputs["Instances"], tree.nodes.new("NodeGroupOutput").inputs[0])
    host = add_crate("Scattered")
    host.modifiers.new("Scatter", "NODES").node_group = tree
    return host


def route_to_terrace(scene):
    return Router(read_world(scene), mannequin()).route((-5, 2, 0), (7, -2, TERRACE))


def add_yard():
    add_floor()
    add_wall()
    add_terrace()


def test_modifiers_count(scene):
    array = add_crate().modifiers.new("Array", "ARRAY")
    array.count, array.relative_offset_displace = 3, (2, 0, 0)
    assert tops(scene, 0, 1, 2, 4) == [1, -math.inf, 1, 1]


def test_a_collection_instance_counts_where_it_is_placed_without_its_hidden_members(scene):
    cutter = add_box("Cutter", (-0.5, 0.5), (-0.5, 0.5), (0, 5))
    cutter.hide_render = True
    placed = instance_of(scene, add_crate(), cutter)
    placed.location.x, placed.scale.z = 3, 2
    assert tops(scene, 0, 3) == [-math.inf, 2]
    assert read_world(scene).names == ("Placed",)


def test_node_instances_of_a_hidden_source_count(scene):
    source = add_crate()
    source.hide_render = True
    scatter(source, 2)
    assert tops(scene, 0, 2, 3, 4) == [-math.inf, 1, -math.inf, 1]


def test_a_curve_with_a_surface_counts(scene):
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    bpy.context.object.data.bevel_depth = 0.25
    assert tops(scene, 0, 2) == [-math.inf, pytest.approx(0.25, abs=0.01)]


def test_a_mesh_in_edit_mode_counts_as_it_is_shown(scene):
    bpy.context.view_layer.objects.active = add_crate()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.primitive_cube_add(location=(3, 0, 1))
    assert tops(scene, 0, 3) == [1, 2]


@pytest.mark.parametrize("change", ["mirrored", "flipped", "centimetres"])
def test_the_route_is_the_same_in_a_set_that_is(scene, change):
    add_yard()
    wanted = route_to_terrace(scene)
    for obj in scene.objects:
        if change == "mirrored":
            obj.scale.y = -1
        elif change == "flipped":
            obj.data.flip_normals()
        else:
            scene.unit_settings.scale_length, obj.scale = 0.01, (100, 100, 100)
    route = route_to_terrace(scene)
    assert modes(route) == modes(wanted) == ["stairs"]
    assert route.points == pytest.approx(wanted.points, abs=0.01)


@pytest.mark.parametrize("how", ["hide_render", "hide_viewport", "ignored", "parent ignored", "left out"])
def test_what_is_not_part_of_the_set(scene, how):
    add_floor()
    crate = add_crate()
    crate.parent = add_empty(scene, "Props")
    if how.startswith("hide"):
        setattr(crate, how, True)
    elif how.endswith("ignored"):
        mark(scene, crate if how == "ignored" else crate.parent, "IGNORE")
    assert read_world(scene, [crate] if how == "left out" else []).names == ("Floor",)


@pytest.mark.parametrize(
    ("change", "height"),
    [
        (lambda crate, layer: crate.hide_set(True), 1),
        (lambda crate, layer: setattr(layer, "hide_viewport", True), 1),
        (lambda crate, layer: setattr(layer, "exclude", True), 0),
        (lambda crate, layer: setattr(layer.collection, "hide_render", True), 0),
        (lambda crate, layer: setattr(layer.collection, "hide_viewport", True), 0),
    ],
    ids=["hidden", "collection hidden", "excluded", "collection not rendered", "collection disabled"],
)
def test_what_is_only_hidden_to_see_past_it_still_counts(scene, change, height):
    add_floor()
    crate, props = add_crate(), bpy.data.collections.new("Props")
    scene.collection.children.link(props)
    crate.users_collection[0].objects.unlink(crate)
    props.objects.link(crate)
    change(crate, bpy.context.view_layer.layer_collection.children["Props"])
    crate.location.x += 2
    assert tops(scene, 0, 2) == [0, height]


def test_no_floor_is_kept_by_triangle(scene):
    add_floor()
    mark(scene, add_crate(), "NO_FLOOR")
    world = read_world(scene)
    assert {world.name_of(each) for each in np.flatnonzero(world.no_floor)} == {"Crate"}


def test_the_world_is_kept_until_the_set_changes(scene):
    crate = add_crate()
    world = read_world(scene)
    add_empty(scene, "Goal").location.x = 3
    assert read_world(scene) is world
    crate.location.x = 0.1
    moved = read_world(scene)
    crate.data.vertices[0].co.z -= 0.1
    assert len({id(each) for each in (world, moved, read_world(scene))}) == 3


def test_a_shut_door_is_named_by_the_object_that_holds_its_parts(scene):
    add_yard()
    leaf = add_door()
    leaf.name, leaf.parent = "Mesh 17", add_empty(scene, "Front door")
    with pytest.raises(NoRoute, match="'Front door' is in the way") as refusal:
        route_to_terrace(scene)
    mark(scene, scene.objects[refusal.value.blocker], "IGNORE")
    assert not route_to_terrace(scene).problems


def test_corners_at_no_number_are_left_out(scene):
    add_floor()
    add_crate().data.vertices[0].co.x = math.nan
    assert np.isfinite(read_world(scene).surface.triangles).all()


def test_a_scene_without_a_set_is_refused(scene):
    with pytest.raises(MotionFusionError, match="no set"):
        read_world(scene)


def test_a_set_past_the_limit_is_refused_with_its_largest_object(scene):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100)
    scatter(bpy.context.object, reading.MOST_TRIANGLES // 20_000)
    with pytest.raises(MotionFusionError, match=r"more than 5,000,000 triangles.*'Scattered'"):
        read_world(scene)
