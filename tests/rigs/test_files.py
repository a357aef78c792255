"""Rigs come in from files, and go out to them."""

import bpy
import numpy as np
import pytest
from rigs.figures import figure, without
from rigs.staging import build, key, misses, mixamo

from motion_fusion_addon import api, cli
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.clips.sources import sources_in
from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import ELBOWS, WRISTS, Joint, to_local

FRAMES = 12
DOWNLOADED = {
    "rigs/human-male.glb": (1.83, "head", "lowerarm_l", "ball_l"),
    "rigs/template.fbx": (1.85, "Head", "LeftForeArm", "LeftToeBase"),
    "rigs/Knight.glb": (2.47, "head", "lowerarm.l", "toes.l"),
    "rigs/cryptovoxels.vrm": (1.51, "Head", "Left elbow", "Left toe"),
    "rigs/RiggedFigure.gltf": (1.45, "neck_joint_2", "arm_joint_L_2", "leg_joint_L_5"),
}
IMPORTERS = {
    "fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path),
    "glb": lambda path: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True),
    "bvh": lambda path: bpy.ops.import_anim.bvh(filepath=path, update_scene_fps=True),
}


@pytest.mark.parametrize("file", DOWNLOADED)
def test_a_downloaded_rig_is_mapped_and_keyed_with_no_set_up(scene, data, file):
    height, *bones = DOWNLOADED[file]
    obj = rigs.import_rig(data / file, "Ada")
    rig = rigs.read_rig(obj)
    mapping = rig.humanoid.mapping
    assert [mapping.name_of(joint) for joint in (Joint.HEAD, Joint.LEFT_ELBOW, Joint.LEFT_BALL)] == bones
    assert rig.body.height == pytest.approx(height, abs=0.03) and not mapping.doubts
    turns = rig.humanoid.alignment
    assert np.degrees(rot.angle_of(rot.multiply(turns[WRISTS], rot.inverse(turns[ELBOWS])))).max() < 20
    assert misses(obj, key(obj)).max() < 1e-4
    assert set(scene.objects) == set(rigs.rig_objects(obj)) and scene.render.fps == 30


def test_one_file_gives_several_characters_of_their_own_heights(scene, data):
    heights = {"Ada": 1.6, "Bo": 1.9, "Cy": None}
    cast = [
        api.add_character(name, rig=data / "rigs/template.fbx", height=h).armature
        for name, h in heights.items()
    ]
    assert [rigs.read_rig(obj).body.height for obj in cast] == pytest.approx([1.6, 1.9, 1.85], abs=0.01)
    assert [len(rigs.rig_objects(obj)) for obj in cast] == [2, 2, 2]
    assert misses(cast[2], key(cast[2])).max() < 1e-4 and not rigs.has_keys(cast[0])


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx", ".blend", ".obj"])
@pytest.mark.parametrize("content", [b"", b"glTF\x02\0\0\0 cut short"])
def test_a_damaged_rig_file_is_refused_by_name(scene, tmp_path, suffix, content):
    (path := tmp_path / f"hero{suffix}").write_bytes(content)
    with pytest.raises(api.MotionFusionError, match=f"Ada: .*hero{suffix}") as refusal:
        rigs.import_rig(path, "Ada")
    assert "\n" not in str(refusal.value) and not bpy.data.objects


def test_a_file_with_no_humanoid_is_refused_and_leaves_nothing(scene, tmp_path):
    build(without(figure(), "Arm", "Hand", "1", "2", "3"))
    path = save_copy(tmp_path / "legs.blend")
    new_file()
    with pytest.raises(api.MotionFusionError, match=r"Ada: legs\.blend is no humanoid"):
        rigs.import_rig(path, "Ada")
    assert not bpy.data.objects and not bpy.data.armatures


def joints_of(obj, frames):
    (poses,) = rigs.sample_poses([obj], frames)
    return dict(zip(obj.data.bones.keys(), poses[..., :3, 3].swapaxes(0, 1), strict=True))


def skin_box(obj, frame):
    bpy.context.scene.frame_set(frame)
    skin = rigs.rig_objects(obj)[1].evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([skin.matrix_world @ vertex.co for vertex in skin.data.vertices])
    return np.array([points.min(0), points.max(0)]) * bpy.context.scene.unit_settings.scale_length


@pytest.mark.parametrize("format", IMPORTERS)
@pytest.mark.parametrize(("kind", "unit"), [("mixamo", 1), ("mixamo", 0.01), ("rigify", 1)])
def test_an_export_imported_again_matches_the_baked_joints(scene, request, tmp_path, kind, unit, format):
    path = request.getfixturevalue("rigify_file") if kind == "rigify" else None
    scene = new_file()
    scene.unit_settings.scale_length, scene.render.fps, scene.frame_start, scene.frame_end = (
        unit,
        25,
        1,
        FRAMES,
    )
    obj = rigs.import_rig(path, "Ada", 1.7) if path else mixamo()
    obj.scale /= unit
    api.add_character(obj, start=(1 / unit, 2 / unit, 0))
    key(obj, frames=FRAMES)
    baked, box = joints_of(obj, range(1, FRAMES + 1)), skin_box(obj, FRAMES)
    before = bpy.data.objects.keys(), bpy.data.actions.keys(), bpy.data.scenes.keys()
    assert api.export(tmp_path / "out", format=format) == [tmp_path / "out" / f"Ada.{format}"]
    assert before == (bpy.data.objects.keys(), bpy.data.actions.keys(), bpy.data.scenes.keys())

    scene = new_file()
    scene.render.fps = 25 if format == "glb" else 60  # glTF holds seconds, and no frame rate
    IMPORTERS[format](str(tmp_path / "out" / f"Ada.{format}"))
    again = scene.objects["Armature" if format == "fbx" else "Ada"]
    first, last = map(round, again.animation_data.action.frame_range)
    assert last - first + 1 == FRAMES and scene.render.fps / scene.render.fps_base == pytest.approx(25)
    joints = joints_of(again, range(first, last + 1))
    (root,) = [bone.name for bone in again.data.bones if not bone.parent]
    travel = joints.pop(root)
    assert root not in baked or rot.norm(travel - baked[root]).max() < 0.002
    assert len(joints) > 20 and all(name.startswith(("DEF-", "mixamorig:")) for name in joints)
    assert max(rot.norm(joints[name] - baked[name]).max() for name in joints) < 0.002
    thighs = [path for name, path in joints.items() if name.endswith(("UpLeg", "thigh.L", "thigh.R"))]
    pelvis = np.mean(thighs, axis=0)
    assert rot.norm(pelvis[-1] - pelvis[0]) == pytest.approx(6, abs=0.05) and travel[-1, 0] - travel[0, 0] > 3
    if format != "bvh":
        np.testing.assert_allclose(skin_box(again, last), box, atol=0.01)


def test_the_command_writes_a_safely_named_file_for_each_character(scene, tmp_path):
    scene.frame_end = 3
    for name in ("../Ada", "bo", "Bo", "NUL"):
        key(api.add_character(build(name=name)).armature, frames=3)
    blend = save_copy(tmp_path / "shot.blend")
    assert cli.main(["export", str(blend), "-o", str(tmp_path / "out"), "--format", "bvh"]) == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "_._Ada.bvh",
        "bo.bvh",
        "Bo_.bvh",
        "_NUL.bvh",
    }


def test_there_is_nothing_to_export_before_a_fuse(scene, tmp_path):
    api.add_character(build())
    with pytest.raises(api.MotionFusionError, match="press Fuse"):
        api.export(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_3ds_max_bipeds_clip_bends_the_trunk_as_its_copy_on_a_plain_skeleton_does(scene, data):
    motions = []
    for file in ("rocketbox-fbx/m_sit_down_chair_01.max.fbx", "rocketbox/m_sit_down_chair_01.bvh"):
        with sources_in(data / "takes" / file) as sources:
            motions.append(sources[0].read())
    trunks = [to_local(motion.rotations[[0, -1]])[:, Joint.SPINE : Joint.LEFT_CLAVICLE] for motion in motions]
    biped, plain = (rot.angle_of(rot.multiply(rot.inverse(first), last)) for first, last in trunks)
    np.testing.assert_allclose(np.degrees(biped), np.degrees(plain), atol=2)
