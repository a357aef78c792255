"""Eye bones, and the controls that they track, measured as Blender plays them."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from gazes import between, sight_lines
from mathutils import Vector
from rigs.figures import ROWS, figure, humanoid_of, wander
from rigs.staging import build

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file
from motion_fusion_addon.core.retargeting.eyes import possible_eyes

TARGET, FRAMES = np.array([1.2, 0.9, 1.3]), (25, 45)


def with_pairs(*pairs, parent="Head", y=-0.07, size=0.012):
    """The test figure's rows, and for each two names a bone on the left of its face and one on the right."""
    sides = ((name, x) for pair in pairs for name, x in zip(pair, (0.032, -0.032), strict=True))
    return [*ROWS, *((name, parent, (x, y, 1.69), (x, y, 1.71), size) for name, x in sides)]


def looking(obj, target=TARGET, **options):
    """Fuse a character who stands facing +X, and looks at a point."""
    bpy.ops.mesh.primitive_plane_add(size=12)
    bpy.context.scene.render.fps = 30
    member = api.add_character(obj, start=(0, 0, 0), heading=0, **options)
    api.add_task(member, "wait", seconds=2.2)
    api.add_look(member, target=tuple(target), frames=FRAMES)
    bpy.context.scene.frame_end = 2
    return member, api.fuse().problems


def check_look(name, head, eyes, **rest):
    """The eyes are there before the head, both stay on the point, and they keep within their limits."""
    places, ways = sight_lines(name, head, *eyes, **rest)
    misses = between(ways[:, 1:], TARGET - places[:, 1:]).max(1)
    heads = between(ways[:, 0], TARGET - places[:, 1:].mean(1))
    assert misses[FRAMES[0] - 1 : FRAMES[1]].max() < 0.5
    assert np.argmax(misses < 5) + 3 <= np.argmax(heads < 5) < FRAMES[0]
    assert 20 < between(ways[:, 1:], ways[:, :1]).max() < 41


def keyed_bones(obj):
    return {curve.data_path.split('"')[1] for curve in fcurves_of(rigs.fused_action(obj))}


@pytest.mark.parametrize(
    "names",
    [
        ("mixamorig:LeftEye", "mixamorig:RightEye"),
        ("J_Adj_L_FaceEye", "J_Adj_R_FaceEye"),
        ("lEye", "rEye"),
        ("CC_Base_L_Eye", "CC_Base_R_Eye"),
        ("eyeball_l_jnt", "eyeball_r_jnt"),
        ("左目", "右目"),
    ],
)
def test_eyes_are_told_from_lids_and_brows(names):
    others = [(f"{part}.L", f"{part}.R") for part in ("eyelid", "eyebrow", "eye_end", "EyeTarget")]
    whole = figure(with_pairs(*others, names))
    sides = possible_eyes(humanoid_of(whole), whole)
    assert [[whole.names[bone] for bone in side] for side in sides] == [[name] for name in names]


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_the_eyes_arrive_first_and_do_so_in_an_export(scene, tmp_path, suffix):
    eyes = "LeftEye", "RightEye"
    assert not looking(build(figure(with_pairs(eyes))))[1]
    check_look("Ada", "Head", eyes)
    played, last = sight_lines("Ada", "Head", *eyes)[1], scene.frame_end
    api.export(tmp_path, format=suffix)
    new_file().render.fps = 30
    importer = bpy.ops.import_scene.gltf if suffix == "glb" else bpy.ops.import_scene.fbx
    importer(filepath=str(tmp_path / f"Ada.{suffix}"))
    obj = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    bpy.context.scene.frame_end, first = last, round(obj.animation_data.action.frame_range[0])
    ahead = obj.matrix_world.to_3x3().inverted() @ Vector((0, -1, 0))
    ways = sight_lines(obj.name, "Head", *eyes, ahead=ahead)[1]
    rows = np.arange(2, last - 2)
    assert between(ways[rows + first - 1], played[rows]).max() < 0.5


def test_a_real_avatars_eyes_follow_and_its_lids_stay(scene, data):
    obj = rigs.import_rig(data / "takes/rocketbox-fbx/Male_Adult_01.fbx", "Ada")
    ahead = obj.matrix_world.to_3x3().inverted() @ Vector((0, -1, 0))
    assert not looking(obj)[1]
    check_look("Ada", "Bip01 Head", ("Bip01 LEye", "Bip01 REye"), ahead=ahead)
    assert {name for name in keyed_bones(obj) if "Eye" in name} == {"Bip01 LEye", "Bip01 REye"}


def test_rigifys_eye_controls_are_keyed_at_any_setting_of_their_follow_switch(fingered_rigify_file):
    obj = open_file(fingered_rigify_file).objects["rig"]
    assert not looking(obj)[1]
    check_look("rig", "head", ("ORG-eye.L", "ORG-eye.R"))
    obj.pose.bones["eyes"]["eyes_follow"] = 0.4
    obj.update_tag()
    assert not api.fuse().problems
    check_look("rig", "head", ("ORG-eye.L", "ORG-eye.R"))
    assert {name for name in keyed_bones(obj) if "eye" in name} == {"eyes", "eye.L", "eye.R"}


def test_the_eyes_stop_at_their_limits(scene):
    looking(build(figure(with_pairs(("LeftEye", "RightEye")))), target=(-0.5, 2, 1.7))
    ways = sight_lines("Ada", "Head", "LeftEye", "RightEye")[1]
    assert 30 < between(ways[:, 1:], ways[:, :1]).max() < 34


def test_eyes_are_on_a_passer_and_are_left_alone_without_gaze(scene):
    bpy.ops.mesh.primitive_plane_add(size=12)
    scene.frame_end = 2
    obj = build(figure(with_pairs(("LeftEye", "RightEye"))))
    ada = api.add_character(obj, start=(-3, 0, 0), goal=(2, 0, 0))
    api.add_character("Bo", start=(3, 1.5, 0), goal=(-2, 1.5, 0))
    api.fuse()
    (places, ways), bo = sight_lines("Ada", "Head", "LeftEye"), sight_lines("Bo", "head")[0] + (0, 0, 0.07)
    head, eye = between(ways, bo - places[:, 1:]).T
    assert (eye < 3).sum() > 12 and head[eye < 3].mean() > 6
    scene.frame_set(int(eye.argmin()) + 1)
    ada.gazes = False
    api.fuse()
    assert not any("Eye" in name for name in keyed_bones(obj))
    assert between(*sight_lines("Ada", "Head", "LeftEye")[1].swapaxes(0, 1)).max() < 0.01


def test_a_rig_with_no_eyes_gets_the_same_channels_from_a_motion_with_eyes(scene):
    rig = rigs.read_rig(build(figure(with_pairs(("LeftEar", "RightEar")))))
    motion = wander(rig.body)
    without, given = (
        rigs.prepare_keys(rig, each, 1).channels
        for each in (motion, replace(motion, eyes=np.full((len(motion), 3), 0.3)))
    )
    assert [(c.bone, c.prop, c.values.tolist()) for c in without] == [
        (c.bone, c.prop, c.values.tolist()) for c in given
    ]
