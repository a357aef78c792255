"""Write characters as FBX, glb or BVH files, from a scene of their own that is then removed."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.errors import MotionFusionError
from ...core.execution.channels import rotation_channels
from ...core.motion import rotations as rot
from ...core.motion.clips.bvh import joint_names
from ..changes import change, editing, new_data_removed
from ..rigs import read_rig
from ..rigs.actions import Channel, assign, new_action
from ..rigs.skin import Part, parts_of, resting_mesh
from ..scenes import show, shown_scene_kept
from ..texts import cause_of
from ..units import frame_rate
from .skeleton import Skeleton, plain_skeleton

Y_UP = np.array(Matrix.Rotation(-np.pi / 2, 4, "X"))  # the BVH exporter turns no axes by itself
ROUNDING = 1e-6


def write_character(objects: Sequence[bpy.types.Object], poses: Sequence[Floats], path: Path) -> None:
    """Write an armature, and any prop after it, with their poses as from `sample_poses`."""
    source, kind = bpy.context.scene, path.suffix[1:]
    skeleton = plain_skeleton(read_rig(objects[0]), poses[0], frame_rate(source))
    with ExitStack() as undo, new_data_removed():
        made = [_armature(objects[0], skeleton, kind, undo)]
        if kind != "bvh":
            made += [_mesh(part, objects[0], made[0], skeleton, undo) for part in parts_of(objects[0])]
            made += [_prop(obj, pose[:, 0], undo) for obj, pose in zip(objects[1:], poses[1:], strict=True)]
        with _staged(made, source, len(poses[0])):
            undo.callback(logging.disable, logging.root.manager.disable)
            logging.disable(logging.WARNING)  # the glTF exporter warns of each channel that is keyed once
            try:
                _run_exporter(str(path), kind)
            except (RuntimeError, AttributeError) as error:
                raise MotionFusionError(
                    f"Blender's {kind} exporter failed on {path.stem}: {cause_of(error)}"
                ) from None


def _run_exporter(path: str, kind: str) -> None:
    if kind == "fbx":
        bpy.ops.export_scene.fbx(
            filepath=path,
            apply_scale_options="FBX_SCALE_UNITS",
            add_leaf_bones=False,
            bake_anim_use_nla_strips=False,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0.0,
            path_mode="COPY",
            embed_textures=True,
        )
    elif kind == "glb":
        bpy.ops.export_scene.gltf(
            filepath=path,
            use_active_scene=True,
            export_animation_mode="ACTIVE_ACTIONS",
            export_nla_strips_merged_animation_name=Path(path).stem,
        )
    else:
        bpy.ops.export_anim.bvh(
            filepath=path, frame_end=bpy.context.scene.frame_end, frame_start=0, rotate_mode="YXZ"
        )


def _armature(original: bpy.types.Object, skeleton: Skeleton, kind: str, undo: ExitStack) -> bpy.types.Object:
    names, rest, poses = skeleton.names, skeleton.rest, skeleton.poses
    if kind == "bvh":
        names, rest, poses = joint_names(names), Y_UP @ rest, Y_UP @ poses
        poses[..., :3, :3] /= rot.norm(poses[..., 0, :3])[..., None, None]
    data = bpy.data.armatures.new(original.name)
    with editing(data):
        bones = [data.edit_bones.new(name) for name in names]
        for bone, parent, matrix, length in zip(bones, skeleton.parents, rest, skeleton.lengths, strict=True):
            bone.tail = (0, max(length, 0.01), 0)
            bone.matrix, bone.parent = Matrix(matrix), bones[parent] if parent >= 0 else None
        names = [bone.name for bone in bones]
    obj = _namesake(original, data, undo)
    rest = np.array([data.bones[name].matrix_local for name in names])
    bases = np.linalg.solve(_from_parents(rest, skeleton), _from_parents(poses, skeleton))
    _animate(obj, [channel for bone, name in enumerate(names) for channel in _channels(name, bases[:, bone])])
    return obj


def _from_parents(matrices: Floats, skeleton: Skeleton) -> Floats:
    local = np.linalg.solve(matrices[..., skeleton.parents, :, :], matrices)
    local[..., 0, :, :] = matrices[..., 0, :, :]
    return local


def _mesh(
    part: Part, original: bpy.types.Object, armature: bpy.types.Object, skeleton: Skeleton, undo: ExitStack
) -> bpy.types.Object:
    """A part with its modifiers and transform applied. One that hung from a bone is skinned to it."""
    with resting_mesh(original, part.obj) as resting:
        mesh = resting.copy()
    matrix = Matrix(skeleton.to_rest @ part.matrix)
    mesh.transform(matrix, shape_keys=True)
    if matrix.is_negative:
        mesh.flip_normals()
    for index, slot in enumerate(part.obj.material_slots[: len(mesh.materials)]):
        mesh.materials[index] = slot.material
    obj = _namesake(part.obj, mesh, undo)
    if part.carrier:
        obj.vertex_groups.clear()
        obj.vertex_groups.new(name=part.carrier).add(range(len(mesh.vertices)), 1.0, "REPLACE")
    obj.parent = armature
    obj.modifiers.new("Armature", "ARMATURE").object = armature
    return obj


def _prop(original: bpy.types.Object, matrices: Floats, undo: ExitStack) -> bpy.types.Object:
    obj = _namesake(original, original.data, undo)
    obj.rotation_mode = "QUATERNION"
    _animate(obj, list(_channels("", matrices)))
    return obj


def _namesake(original: bpy.types.Object, data: bpy.types.ID, undo: ExitStack) -> bpy.types.Object:
    """A new object that borrows another's name until `undo` closes, since files keep objects' names."""
    name = original.name
    if not (original.library or original.override_library):
        change(original, undo, name=f"~{original.session_uid}")
    return bpy.data.objects.new(name, data)


def _channels(bone: str, matrices: Floats) -> Iterator[Channel]:
    scales = rot.norm(matrices[:, :3, :3].swapaxes(1, 2)) * np.sign(np.linalg.det(matrices))[:, None]
    turns = rot.from_matrix(matrices[:, :3, :3] / scales[:, None])
    props = [("location", matrices[:, :3, 3]), rotation_channels(turns, "QUATERNION"), ("scale", scales)]
    for prop, values in props:
        steady = np.where(np.ptp(values, axis=0) < ROUNDING, values[0], values)
        yield Channel(bone, prop, np.arange(len(values), dtype=float), steady)


def _animate(obj: bpy.types.Object, channels: list[Channel]) -> None:
    assign(obj.animation_data_create(), new_action(obj.name, obj, channels))


@contextmanager
def _staged(objects: list[bpy.types.Object], source: bpy.types.Scene, frames: int) -> Iterator[None]:
    """Make the objects the whole of the current scene, in metres, with time starting at 0."""
    scene = bpy.data.scenes.new(objects[0].name)
    scene.render.fps, scene.render.fps_base = source.render.fps, source.render.fps_base
    scene.frame_start, scene.frame_end, scene.frame_current = 0, frames - 1, 0
    for obj in objects:
        scene.collection.objects.link(obj)
    layer = scene.view_layers[0]
    layer.update()
    layer.objects.active = objects[0]
    with shown_scene_kept():
        show(scene)
        with bpy.context.temp_override(
            scene=scene, view_layer=layer, object=objects[0], active_object=objects[0]
        ):
            yield
