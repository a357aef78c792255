"""A door's parts are one thing: in a refusal, to the Ignore button, to `api.mark` and in a shot file."""

import math

import bpy
import pytest
from boxes import obj_text
from mathutils import Matrix
from staging import mannequin
from yard import add_box, add_floor, add_wall

from motion_fusion_addon import api
from motion_fusion_addon.blender.sets.reading import read_world
from motion_fusion_addon.blender.settings import marked
from motion_fusion_addon.core.navigation.query.refusal import NoRoute
from motion_fusion_addon.core.navigation.query.router import Router

LEAF = (-0.025, 0.025), (-0.55, 0.55), (0, 2.1)
GLASS = (-0.005, 0.005), (-0.4, 0.4), (0.2, 1.9)
HANDLE = (-0.08, 0.08), (0.35, 0.48), (1.0, 1.04)


def group(name, *members):
    bpy.context.scene.collection.objects.link(empty := bpy.data.objects.new(name, None))
    for member in members:
        member.parent = empty
    return empty


def add_parts(*names):
    return [add_box(name, *box) for name, box in zip(names, (LEAF, GLASS, HANDLE), strict=True)]


def add_door(layout):
    """Its meshes, and the name that it should go by."""
    if layout == "named parts":
        return add_parts("Door_Leaf", "Door_Glass", "Door_Handle"), "Door_Leaf"
    if layout == "one named part":
        return add_parts("Haustür", "Glas", "Klinke"), "Haustür"
    if layout == "two leaves":
        halves = [add_box("Door", LEAF[0], y, LEAF[2]) for y in ((-0.55, 0.05), (0.06, 0.55))]
        return halves, "Door"
    parts = add_parts("Mesh 1", "Mesh 2", "Mesh 3")
    if layout == "collection":
        bpy.context.scene.collection.children.link(doors := bpy.data.collections.new("Doors"))
        for part in parts:
            doors.objects.link(part)
    elif layout == "category":
        other = add_box("Mesh 4", (-5, -4.95), (2, 3), (0, 2.1))
        group("IFCDOOR", group("Flush 1", group("Node", *parts)), group("Flush 2", other))
        return parts, "Flush 1"
    elif layout.endswith("parent"):
        return parts, group("Upstairs door" if layout == "parent" else "Group 7", *parts).name
    return parts, "Mesh 1"


def turn_the_set(scene, degrees):
    """Into the meshes, as an OBJ file has it."""
    turn = Matrix.Rotation(math.radians(degrees), 4, "Z")
    for obj in scene.objects:
        if obj.data:
            obj.data.transform(turn)
            obj.data.update()
    return turn


LAYOUTS = ["named parts", "one named part", "two leaves", "collection", "category", "parent"]


@pytest.mark.parametrize("degrees", [0, 38])
@pytest.mark.parametrize("layout", [*LAYOUTS, "nameless parent", "nameless"])
def test_a_door_is_blamed_and_marked_as_one(scene, layout, degrees):
    add_floor()
    add_wall()
    add_box("Bin", (0.12, 0.3), (0.4, 0.6), (0, 0.3))
    parts, name = add_door(layout)
    turn = turn_the_set(scene, degrees)
    ends = [turn @ Matrix.Translation((x, -1, 0)).translation for x in (-3, 3)]
    with pytest.raises(NoRoute, match=f"'{name}' is in the way") as refusal:
        Router(read_world(scene), mannequin()).route(*ends)
    for chosen in (scene.objects[refusal.value.blocker], parts[1]):
        api.mark([chosen])
        assert {obj for obj in marked(scene, "IGNORE") if obj.data} == set(parts)
        assert Router(read_world(scene), mannequin()).route(*ends).along[-1] < 7
        api.mark([parts[0]], kind=None)
        assert not scene.motion_fusion.marks


def test_what_is_beside_a_door_is_no_part_of_it(scene):
    door = add_box("Door", *LEAF)
    add_box("Door.001", LEAF[0], (0.65, 1.5), LEAF[2])
    add_box("Door.002", (0.03, 0.9), (-0.6, -0.56), LEAF[2])
    add_box("Door wall", (-0.1, 0.1), (-2, -0.55), (0, 2.5))
    add_box("Door_Lintel", (-0.1, 0.1), (-0.55, 0.55), (2.1, 2.5))
    add_box("Sill", (-0.1, 0.1), (-0.55, 0.55), (0, 0.02))
    api.mark([door])
    assert marked(scene, "IGNORE") == {door}


def test_a_poster_does_not_take_its_partition_with_it(scene):
    add_box("Panel", *LEAF)
    poster = add_box("Poster", (0.025, 0.027), (-0.3, 0.3), (1, 1.8))
    api.mark([poster])
    assert marked(scene, "IGNORE") == {poster}


def test_a_shot_file_that_ignores_one_part_ignores_the_door(scene, tmp_path):
    boxes = {"Floor": ((-4, 4), (-4, 4), (-1, 0)), "Door": LEAF, "Pane": GLASS, "Knob": HANDLE}
    (tmp_path / "set.obj").write_text(
        obj_text((name, *zip(*box, strict=True)) for name, box in boxes.items())
    )
    cast = '[[character]]\nname = "Ada"\nstart = [-2, 0, 0]\ngoal = [2, 0, 0]'
    (tmp_path / "shot.toml").write_text(f'set = "set.obj"\nignore = ["Pane"]\n{cast}')
    loaded = api.load_shot(tmp_path / "shot.toml")
    assert {obj.name for obj in marked(loaded, "IGNORE")} == {"Door", "Pane", "Knob"}


def test_the_button_opens_the_doors_of_a_real_house_one_by_one(scene, data, interface):
    bpy.ops.import_scene.gltf(filepath=str(data / "sets/Duplex_A_20110907.glb"))
    api.add_character("Ada", start=(0.9, 11.2, -2.53), goal=(-2.7, 8.2, 0.58))
    for count, door in enumerate(["M_Single-Glass 1:0813 x 2420mm", "M_Single-Flush:0864 x 2032mm"], 1):
        with pytest.raises(RuntimeError, match=f"'{door}.*' is in the way"):
            bpy.ops.motion_fusion.fuse()
        bpy.ops.motion_fusion.ignore_blocker()
        assert len(scene.motion_fusion.marks) == count
    assert sum(obj.type == "MESH" for obj in marked(scene, "IGNORE")) == 4 + 3
    assert bpy.ops.motion_fusion.fuse() == {"FINISHED"}
