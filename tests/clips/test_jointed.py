"""Clips whose joints are plain nodes or empties, with no armature."""

import json
import struct

import bpy
import numpy as np
import pytest
from baked import state_of_file
from clips.recordings import WALK, gait
from mathutils import Quaternion

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips.store import analysis_of
from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.edits import cut
from motion_fusion_addon.core.skeleton.joints import NAMES, PARENTS, Joint, to_local

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def analysed(name):
    return analysis_of(bpy.context.scene.motion_fusion_library.clips[name])


def assert_same_poses(found, take, metres=0.02):
    """Every joint, from the middle of the hips."""
    assert len(found) == len(take)
    apart = np.subtract(*(each.positions() - each.root[:, None] for each in (found, take)))
    assert rot.norm(apart[:, Joint.NECK :]).max() < metres


def empties(take, joints=None):
    """Key a take on empties in centimetres, whose axes are turned every which way."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end = 30, len(take)
    if joints is None:
        joints = [bpy.data.objects.new(each, None) for each in (*NAMES, "Reference")]
        joints[-1].scale = (0.01,) * 3
        for joint, parent in zip(joints, PARENTS, strict=False):
            joint.parent, joint.rotation_mode = joints[parent], "QUATERNION"
        for joint in joints:
            scene.collection.objects.link(joint)
    axes = rot.unit(np.random.default_rng(1).normal(size=(len(NAMES), 4)))
    turns = rot.continuous(to_local(rot.multiply(take.rotations, axes)))
    for index, joint in enumerate(joints[:-1]):
        joint.animation_data_create().action = bpy.data.actions.new(f"{joint.name}Action")
        joint.location = 100 * rot.rotate(rot.inverse(axes[PARENTS[index]]), take.body.offsets[index])
        for frame in range(len(take)):
            joint.rotation_quaternion = Quaternion(turns[frame, index])
            joint.keyframe_insert("rotation_quaternion", frame=frame + 1)
            if not index:
                joint.location = 100 * take.root[frame]
                joint.keyframe_insert("location", frame=frame + 1)
    return joints


def push_down(joints, name):
    for data in (joint.animation_data for joint in joints[:-1]):
        track = data.nla_tracks.new()
        track.name = name
        track.strips.new(name, 1, data.action)
        data.action = None


def write_glb(path, takes, body):
    """Plain nodes, and only the channels that differ from their rest, as an optimiser leaves them."""
    nodes = [
        {"name": name, "translation": list(Y_UP @ body.offsets[joint])}
        | ({"children": below} if (below := np.flatnonzero(joint == PARENTS).tolist()) else {})
        for joint, name in enumerate(NAMES)
    ]
    document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes}
    accessors, views, data = [], [], bytearray()

    def accessor(values, kind):
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": 4 * values.size})
        data.extend(values.astype("<f4").tobytes())
        limits = {"min": [values.min()], "max": [values.max()]} if kind == "SCALAR" else {}
        accessors.append(
            {"bufferView": len(views) - 1, "componentType": 5126, "count": len(values), "type": kind} | limits
        )
        return len(accessors) - 1

    for name, take in takes.items():
        times, local = accessor(np.arange(len(take)) / take.fps, "SCALAR"), to_local(take.rotations)
        outputs = [(0, "translation", accessor(take.root @ Y_UP.T, "VEC3"))] + [
            (joint, "rotation", accessor(np.column_stack([turns[:, 1:] @ Y_UP.T, turns[:, 0]]), "VEC4"))
            for joint, turns in enumerate(local.swapaxes(0, 1))
            if rot.angle_of(turns).max() > 1e-4
        ]
        channels = [{"sampler": i, "target": {"node": n, "path": p}} for i, (n, p, _) in enumerate(outputs)]
        samplers = [{"input": times, "output": output} for _, _, output in outputs]
        document.setdefault("animations", []).append(
            {"name": name, "channels": channels, "samplers": samplers}
        )
    document |= {"accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(data)}]}
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return path


def test_each_animation_of_a_glb_without_a_skin_starts_from_the_rest_pose(scene, tmp_path):
    run, walk = gait(Mode.RUN), gait()
    for elbow in (Joint.LEFT_ELBOW, Joint.RIGHT_ELBOW):
        walk.rotations[:, elbow : elbow + 2] = walk.rotations[:, elbow - 1, None]
    path = write_glb(tmp_path / "moves.glb", {"Run": run, "Walk": walk}, walk.body)
    scene.collection.objects.link(bpy.data.objects.new(NAMES[Joint.LEFT_ELBOW], None))
    bpy.data.actions.new("Walk")
    before = state_of_file()
    result = api.add_clip(path)
    assert (result.names, result.problems) == (("Run", "Walk"), ())
    assert state_of_file() == before
    for name, take in (("Run", run), ("Walk", walk)):
        assert analysed(name).used.mode == name.lower()
        assert_same_poses(analysed(name).whole.motion, take)


@pytest.mark.parametrize("suffix", ["fbx", "blend", "gltf"])
def test_a_walk_keyed_on_empties_is_read(scene, tmp_path, suffix):
    take, path = gait(strides=2), str(tmp_path / f"nulls.{suffix}")
    empties(take)
    if suffix == "blend":
        save_copy(path)
    elif suffix == "fbx":
        bpy.ops.export_scene.fbx(
            filepath=path, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False
        )
    else:
        bpy.ops.export_scene.gltf(
            filepath=path, export_format="GLTF_SEPARATE", export_animation_mode="ACTIVE_ACTIONS"
        )
    new_file()
    before = state_of_file()
    assert api.add_clip(path).names == ("nulls",)
    assert state_of_file() == before
    assert analysed("nulls").used.mode is Mode.WALK
    assert analysed("nulls").clip.cycle.speed == pytest.approx(WALK.speed, rel=0.03)
    assert_same_poses(analysed("nulls").whole.motion, take)


def test_an_fbx_with_a_stack_for_each_joint_is_one_take(scene, tmp_path):
    take, path = cut(gait(), slice(8)), str(tmp_path / "stacks.fbx")
    empties(take)
    bpy.ops.export_scene.fbx(filepath=path)
    new_file()
    assert api.add_clip(path, heading=0).names == ("stacks",)
    assert_same_poses(analysed("stacks").whole.motion, take, 0.05)


def test_the_tracks_of_one_name_in_a_blend_are_one_take(scene, tmp_path):
    joints = empties(gait(strides=2))
    push_down(joints, "Walk")
    push_down(empties(gait(Mode.RUN), joints=joints), "Run")
    path = save_copy(tmp_path / "moves.blend")
    new_file()
    assert [analysed(name).used.mode for name in api.add_clip(path).names] == [Mode.RUN, Mode.WALK]


def test_animated_objects_that_are_no_body_are_refused(scene, tmp_path):
    parent = None
    for _ in range(8):
        scene.collection.objects.link(link := bpy.data.objects.new("Link", None))
        link.parent, link.location.z, parent = parent, 0.2, link
        for frame in (1, 20):
            link.rotation_euler.x = frame / 100
            link.keyframe_insert("rotation_euler", frame=frame)
    with pytest.raises(MotionFusionError, match=r"chain\.blend.*humanoid"):
        api.add_clip(save_copy(tmp_path / "chain.blend"))


def test_a_game_library_reads_the_same_without_its_skin(scene, tmp_path, data):
    source = data / "clips/dialects/human-base-animations.glb"
    held = source.read_bytes()
    size = int.from_bytes(held[12:16], "little")
    document = json.loads(held[20 : 20 + size])
    del document["skins"], document["meshes"]
    for node in document["nodes"]:
        node.pop("skin", None), node.pop("mesh", None)
    document["animations"] = [each for each in document["animations"] if each["name"][:4] in ("Walk", "Jog_")]
    bare = tmp_path / "bare.glb"
    bare.write_bytes(
        held[:20] + json.dumps(document, separators=",:").encode().ljust(size) + held[20 + size :]
    )
    for path in (source, bare):
        api.add_clip(path, action="Walk_Loop", name=path.stem)
    skinned, plain = (analysed(path.stem).clip for path in (source, bare))
    assert plain.mode is Mode.WALK
    assert plain.cycle.speed == pytest.approx(skinned.cycle.speed, rel=0.05)  # The soles are guessed.
    assert_same_poses(plain.motion, skinned.motion, 0.03)
