"""Exports keep shape keys and names, and leave the open file as it was."""

import bpy
import numpy as np
import pytest
from rigs.staging import build, key
from rigs.test_files import IMPORTERS
from rigs.test_worn import HAT, bounds, child_of, cuboid, linked

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy

MODIFIERS = {
    "none": lambda hat: None,
    "subdivision": lambda hat: hat.modifiers.new("", "SUBSURF"),
    "a mirror whose seam the key opens": lambda hat: hat.modifiers.new("", "MIRROR"),
}


def blocks():
    kinds = (kind.identifier for kind in bpy.data.bl_rna.properties if kind.type == "COLLECTION")
    return {kind: sorted((block.name, block.users) for block in getattr(bpy.data, kind)) for kind in kinds}


def exported_and_imported(folder, format):
    bpy.context.scene.frame_end, before = 3, blocks()
    (path,) = api.export(folder, format=format)
    assert blocks() == before
    new_file().render.fps = 30
    IMPORTERS[format](str(path))
    return bpy.context.scene.objects


@pytest.fixture
def ada(scene):
    obj = api.add_character(build()).armature
    key(obj, frames=3)
    return obj


@pytest.fixture
def hat(ada):
    hat = cuboid("Hat", (0, -0.1, 1.85), HAT[1])
    child_of(hat, ada)
    hat.shape_key_add(name="Basis")
    for name, shift, value in (("Tall", (0, 0, 0.3), 0.5), ("Wide", (0.2, 0, 0), 0.0)):
        shape = hat.shape_key_add(name=name, from_mix=False)
        shape.value = value
        for point in list(shape.data)[1::2]:
            point.co = np.add(point.co, shift)
    return hat


@pytest.mark.parametrize("format", ["glb", "fbx"])
@pytest.mark.parametrize("modifier", MODIFIERS)
def test_shape_keys_keep_their_shapes_and_values(hat, tmp_path, modifier, format):
    def shapes(obj, frame):
        keys, found = obj.data.shape_keys.key_blocks, [bounds(obj, frame)]
        obj.data.shape_keys.animation_data_clear()
        keys["Tall"].value, keys["Wide"].value = 0, 1
        found.append(bounds(obj, frame))
        keys["Tall"].value, keys["Wide"].value = 0.5, 0
        return found

    MODIFIERS[modifier](hat)
    wanted = shapes(hat, 1)
    again = exported_and_imported(tmp_path, format)["Hat"]
    found = shapes(again, 1 if format == "fbx" else 0)
    np.testing.assert_allclose(found, wanted, atol=0.003)


@pytest.mark.parametrize("modifier", ["none", "subdivision"])
def test_keyed_shape_keys_play_in_time_with_the_bones(hat, tmp_path, modifier):
    MODIFIERS[modifier](hat)
    tall = hat.data.shape_keys.key_blocks["Tall"]
    for frame, tall.value in ((1, 0.0), (2, 1.0), (3, 0.25)):
        tall.keyframe_insert("value", frame=frame)
    wanted = [bounds(hat, frame) for frame in (1, 2, 3)]
    (again,) = (
        obj for obj in exported_and_imported(tmp_path, "glb") if getattr(obj.data, "shape_keys", None)
    )
    np.testing.assert_allclose([bounds(again, frame) for frame in range(3)], wanted, atol=0.003)


@pytest.mark.parametrize("namesake", ["a stranger", "an override", "the rig", "its skin"])
def test_the_armature_of_an_fbx_is_named_armature_whoever_has_that_name(scene, tmp_path, namesake):
    if namesake == "an override":
        linked("Armature")
        path = save_copy(tmp_path / "library.blend")
        new_file()
        with bpy.data.libraries.load(str(path), link=True) as (_, loaded):
            loaded.objects = ["Armature"]
        bpy.context.scene.collection.objects.link(loaded.objects[0])
        assert loaded.objects[0].override_create(remap_local_usages=True).name == "Armature"
    rig = build()
    if namesake != "an override":
        {"a stranger": linked("Other"), "the rig": rig, "its skin": rig.children[0]}[
            namesake
        ].name = "Armature"
    key(api.add_character(rig).armature, frames=3)
    objects = exported_and_imported(tmp_path, "fbx")
    assert objects["Armature"].type == "ARMATURE" and len(objects) == 2
