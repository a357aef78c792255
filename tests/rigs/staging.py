"""Put test rigs into Blender, key them, and see where their joints go."""

from dataclasses import replace

import bpy
import numpy as np
from boxes import FACES
from mathutils import Euler, Matrix
from rigs.figures import box, figure, nameless, posed, rolled, transformed, wander

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.rigs.sampling import joint_columns
from motion_fusion_addon.blender.scene.changes import editing
from motion_fusion_addon.core.math import rotations as rot

ROTATION_MODES = ["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]


def build(armature=None, name="Ada"):
    """An armature object, skinned with its boxes."""
    armature, data = armature or figure(), bpy.data.armatures.new(name)
    with editing(data):
        bones = [data.edit_bones.new(bone) for bone in armature.names]
        for bone, parent, rest, tail in zip(
            bones, armature.parents, armature.rest, armature.tails, strict=True
        ):
            bone.head, bone.tail, bone.parent = rest[:3, 3], tail, bones[parent] if parent >= 0 else None
            bone.align_roll(rest[:3, 2])
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    if armature.skin:
        add_skin(obj, armature.skin.points, [armature.names[bone] for bone in armature.skin.bones[::8, 0]])
    bpy.context.view_layer.update()
    return obj


def add_skin(obj, corners, bones):
    mesh = bpy.data.meshes.new(f"{obj.name} skin")
    faces = (FACES + 8 * np.arange(len(bones))[:, None, None]).reshape(-1, 4)
    mesh.from_pydata(corners.tolist(), [], faces.tolist())
    skin = bpy.data.objects.new(mesh.name, mesh)
    for at, bone in enumerate(bones):
        group = skin.vertex_groups.get(bone) or skin.vertex_groups.new(name=bone)
        group.add(range(8 * at, 8 * at + 8), 1.0, "REPLACE")
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = obj
    bpy.context.scene.collection.objects.link(skin)
    return skin


def mixamo(name="Ada"):
    """As a Mixamo FBX comes in: prefixed names, centimetres and Y up, under an object that undoes both."""
    placement = Matrix.Rotation(np.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    armature = transformed(figure(), np.array(placement.inverted()))
    obj = build(replace(armature, names=tuple(f"mixamorig:{bone}" for bone in armature.names)), name)
    obj.matrix_basis = placement
    return obj


def disguised(seed):
    """The test figure with other names, rolls, rest pose, axes, unit, rotation modes and placement."""
    random, armature = np.random.default_rng(seed), figure()
    for side in ("Left", "Right"):
        for bone, most in {"Hand": 15, "ForeArm": 25, "Arm": 45, "Foot": 15, "Leg": 12, "UpLeg": 15}.items():
            armature = posed(armature, side + bone, random.uniform(-most, most, 3))
    size = 10 ** random.uniform(-1, 2)
    quarter_turns = Euler(random.integers(0, 4, 3) * np.pi / 2).to_matrix().to_4x4()
    change = quarter_turns @ Matrix.Rotation(random.uniform(0, 7), 4, "Z") @ Matrix.Scale(size, 4)
    armature = transformed(rolled(armature, random.uniform(0, 7, len(armature))), np.array(change))
    obj = build(nameless(armature, seed))
    obj.location, obj.rotation_euler, obj.scale = *random.uniform(-3, 3, (2, 3)), (1 / size,) * 3
    for bone in obj.pose.bones:
        bone.rotation_mode = random.choice(ROTATION_MODES)
    return obj


def generate_rigify(metarig="armature_basic_human_metarig_add"):
    """Rigify's control rig, with a box round each deforming bone of the body. The metarig stays beside it."""
    bpy.ops.preferences.addon_enable(module="rigify")
    getattr(bpy.ops.object, metarig)()
    bpy.ops.pose.rigify_generate()
    obj = bpy.data.objects["rig"]
    sizes = {
        "spine.004": 0.04,
        "spine.005": 0.04,
        "spine.006": 0.09,
        "spine": 0.12,
        "thigh": 0.06,
        "shin": 0.04,
    }
    sizes |= {"shoulder": 0.04, "upper_arm": 0.04, "forearm": 0.03, "hand": 0.03, "foot": 0.04, "toe": 0.016}
    sizes |= {"palm": 0.012, "f_": 0.008, "thumb": 0.008}
    boxes = {
        bone.name: box(bone.name, bone.head_local, bone.tail_local, size)
        for bone in obj.data.bones
        if (size := next((size for stem, size in sizes.items() if bone.name.startswith(f"DEF-{stem}")), 0))
    }
    add_skin(obj, np.vstack(list(boxes.values())), list(boxes))
    return obj


def key(obj, motion=None, first_frame=1, tolerance=0.0, **kind):
    """Write a motion, by default a random one, and return it. No problem may be reported."""
    rig = rigs.read_rig(obj)
    motion = motion or wander(rig.body, **kind)
    problems = rigs.write_keys([rigs.prepare_keys(rig, motion, first_frame, tolerance)])
    assert problems == [], problems
    return motion


def played(obj, frames):
    """(frames, 22, 3): the mapped bones' heads as Blender plays them, in metres."""
    (poses,) = rigs.sample_poses([obj], frames)
    return poses[..., :3, 3][:, joint_columns(rigs.read_rig(obj))]


def misses(obj, motion, step=6):
    """(22,), how far each joint plays from where a motion has it. The pelvis is no bone's head."""
    gaps = rot.norm(played(obj, range(1, len(motion) + 1, step)) - motion.positions()[::step]).max(0)
    return gaps * (rigs.read_rig(obj).humanoid.mapping.bones >= 0) * (np.arange(22) > 0)


def reopened(folder):
    """Save the file and open it again."""
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"))
    return bpy.data.objects


def hang_boxes(armature, skinned=()):
    """An armature object with each box as an object that hangs from its bone, but for those `skinned`."""
    obj = build(replace(armature, skin=None))
    for corners, bone in zip(
        armature.skin.points.reshape(-1, 8, 3), armature.skin.bones[::8, 0], strict=True
    ):
        part = add_skin(obj, corners, [name := armature.names[bone]])
        if name not in skinned:
            part.modifiers.clear()
            part.parent_type, part.parent_bone = "BONE", name
            bone = obj.data.bones[name]
            part.matrix_parent_inverse = (
                bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
            ).inverted()
    bpy.context.view_layer.update()
    return obj


def walk(obj):
    """Fuse a short walk over a floor at 0, and return its problems."""
    bpy.context.scene.frame_end = 2
    bpy.ops.mesh.primitive_plane_add(size=12)
    api.add_character(obj, start=(0, 0, 0), goal=(2, 0, 0))
    return api.fuse().problems


def skin_of(obj):
    """(points, 3): a rig's meshes as they are now."""
    graph = bpy.context.evaluated_depsgraph_get()
    parts = [part.evaluated_get(graph) for part in obj.children if part.type == "MESH"]
    return np.array([part.matrix_world @ vertex.co for part in parts for vertex in part.data.vertices])


def lowest_of(obj):
    """The height of a rig's lowest vertex on every other frame."""
    scene, heights = bpy.context.scene, []
    for frame in range(1, scene.frame_end + 1, 2):
        scene.frame_set(frame)
        heights.append(skin_of(obj)[:, 2].min())
    return np.array(heights)


def parting(obj, holder, held):
    """The furthest that one bone's joint gets from where another bone would carry it, in metres."""
    first, last = map(int, rigs.fused_action(obj).frame_range)
    (poses,), bones = rigs.sample_poses([obj], range(first, last + 1, 3)), obj.data.bones
    place = np.r_[bones[holder].matrix_local.inverted() @ bones[held].head_local, 1]
    return rot.norm(poses[:, bones.find(holder), :3] @ place - poses[:, bones.find(held), :3, 3]).max()
