"""One file of a whole shot, imported again, has everything where it was."""

import json

import bpy
import numpy as np
import pytest
import yard
from baked import state_of_file
from mathutils import Matrix

from motion_fusion_addon import api
from motion_fusion_addon.blender.export import contents
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.cli import main

BONES = ("hips", "head", "hand.L", "hand.R", "foot.L", "toe.R")
TOLERANCE = 0.002
IMPORTERS = {
    "fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path, anim_offset=0),
    "glb": lambda path: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True),
    "usd": lambda path: bpy.ops.wm.usd_import(filepath=path),
}


def box(name, size, at):
    return yard.add_box(
        name, *((middle - each / 2, middle + each / 2) for middle, each in zip(at, size, strict=True))
    )


def keyed(owner, name, *values):
    for frame, value in zip((11, 100), values, strict=True):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    """Ada takes a cup through a door, before a moving camera, a cart and two crowds."""
    scene = new_file()
    scene.render.fps, scene.frame_start = 12, 11
    for add in (yard.add_floor, yard.add_wall, yard.add_door):
        add()
    box("Table", (0.5, 0.8, 0.8), (-1.5, 2.2, 0.4))
    api.add_character("Ada", start=(-2.6, 2.2, 0), goal=(1.6, 0, 0))
    api.add_task("Ada", "pick_up", object=box("Cup", (0.07, 0.07, 0.12), (-1.68, 2.2, 0.86)))
    api.mark([scene.objects["Door"]], kind="DOOR")
    keyed(box("Cart", (1, 0.5, 0.5), (0, 0, 0)), "location", (20, 0, 0), (24, 1, 0))
    square = box("Square", (12, 12, 0.2), (0, 30, -0.1))
    for name, detail in (("Near", "full"), ("Far", "instanced")):
        api.add_crowd(name, area=square, count=2, detail=detail)
    bpy.ops.object.camera_add(rotation=(1.2, 0.1, -0.5))
    scene.camera = bpy.context.object
    keyed(scene.camera, "location", (-5, -5, 2), (-1, -6, 3))
    keyed(scene.camera.data, "lens", 30, 60)
    assert not api.fuse().problems
    return save_copy(tmp_path_factory.mktemp("shot") / "my shot.blend")


def named(name):
    """USD has no spaces in its names."""
    return bpy.data.objects.get(name) or bpy.data.objects[name.replace(" ", "_")]


def joints_of(name):
    rig = next(each for each in (named(name), *named(name).children_recursive) if each.type == "ARMATURE")
    bones = (rig.pose.bones.get(bone) or rig.pose.bones[bone.replace(".", "_")] for bone in BONES)
    return [rig.matrix_world @ bone.head for bone in bones]


def extent_of(points):
    return [
        np.min(points, axis=0),
        np.max(points, axis=0),
        np.mean([*{tuple(np.round(p, 4)) for p in points}], 0),
    ]


def points_of(obj, matrix=None):
    mesh = next(each for each in (obj, *obj.children_recursive) if each.type == "MESH")
    mesh = mesh if mesh.is_evaluated else mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [(matrix or mesh.matrix_world) @ vertex.co for vertex in mesh.data.vertices]


def far_skins():
    """The boxes round those who are instanced, or round the characters that they have become."""
    graph = bpy.context.evaluated_depsgraph_get()
    skins = [
        points_of(each.object, each.matrix_world.copy())
        for each in graph.object_instances
        if each.is_instance
    ]
    skins = skins or [points_of(named(f"Far {number} body")) for number in (1, 2)]
    return [corner for skin in skins for corner in extent_of(skin)[:2]]


def seen_on(frames):
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        camera = next(
            obj for obj in bpy.context.scene.objects if obj.type == "CAMERA"
        ).matrix_world.normalized()
        rows.append(
            [
                *(joint for name in ("Ada", "Near 1", "Near 2") for joint in joints_of(name)),
                *(
                    point
                    for name in ("Cup", "Door", "Cart", "Table")
                    for point in extent_of(points_of(named(name)))
                ),
                *far_skins(),
                *(
                    camera @ Matrix.Translation(step).translation
                    for step in ((0, 0, 0), (0, 0, -1), (0, 1, 0))
                ),
            ]
        )
    return np.array(rows)


def imported(path):
    scene = new_file()
    scene.render.fps = 12
    IMPORTERS[path.suffix[1:]](str(path))
    return scene


@pytest.mark.parametrize("format", IMPORTERS)
def test_joints_props_doors_and_the_camera_come_back_within_2_mm(shot, tmp_path, format):
    scene = open_file(shot)
    frames = np.linspace(scene.frame_start, scene.frame_end, 12).astype(int).tolist()
    expected, first, before = seen_on(frames), scene.frame_start, state_of_file()
    (path,) = api.export(tmp_path, format=format, together=True, with_set=True)
    assert (path, [*tmp_path.iterdir()]) == (tmp_path / f"my shot.{format}", [path])
    assert state_of_file() == before
    assert np.ptp(expected[:, 20:27:3], axis=0).max(1).min() > 0.3, "the cup, the door and the cart move"
    scene = imported(path)
    assert np.linalg.norm(seen_on(frame - first for frame in frames) - expected, axis=-1).max() < TOLERANCE
    if format != "glb":
        assert bpy.data.cameras[0].lens == pytest.approx(60, abs=0.01)


def test_an_upright_camera_keeps_the_shape_of_its_picture(shot, tmp_path):
    open_file(shot)
    render = bpy.context.scene.render
    render.resolution_x, render.resolution_y, bpy.context.scene.frame_end = 1080, 1920, 12
    data = api.export(tmp_path, format="glb", together=True)[0].read_bytes()
    (camera,) = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])["cameras"]
    assert camera["perspective"]["aspectRatio"] == pytest.approx(1080 / 1920)


def test_the_command_leaves_the_set_out_and_replaces_only_its_own_file(shot, tmp_path):
    command = ["export", str(shot), "-o", str(tmp_path), "--format", "usd", "--together"]
    assert (main(command), main(command)) == (0, 0)
    names = imported(tmp_path / "my shot.usd").objects.keys()
    assert {"Cup", "Door", "Camera"} <= {*names} and not {"Table", "Floor", "Cart"} & {*names}
    bpy.ops.wm.usd_export(filepath=str(tmp_path / "theirs.usd"))
    theirs = (tmp_path / "theirs.usd").replace(tmp_path / "my shot.usd").read_bytes()
    assert (main(command), (tmp_path / "my shot.usd").read_bytes()) == (2, theirs)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"format": "bvh", "together": True}, "one skeleton"),
        ({"with_set": True}, "'together'"),
        ({"together": True}, "too much for one file"),
    ],
)
def test_what_one_file_can_not_hold_is_refused(shot, tmp_path, keys, message):
    open_file(shot).frame_end = contents.MOST_POSES // 100
    with pytest.raises(api.MotionFusionError, match=message):
        api.export(tmp_path, **keys)
    assert not [*tmp_path.iterdir()]
