"""Write characters as FBX, glb or BVH files, from a scene of their own that is then removed."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ...core.clips.formats.bvh import joint_names
from ...core.errors import MotionFusionError
from ...core.math import rotations as rot
from ...core.math.arrays import Floats
from ...core.retargeting.applying.channels import rotation_channels
from ..rigs import read_rig
from ..rigs.keying.actions import Channel, assign, new_action
from ..rigs.structure.binding import Binding, Weights
from ..rigs.structure.skin import at_rest, parts_of, resting_matrix
from ..scene.changes import editing, new_data_removed
from ..scene.scenes import show, shown_scene_kept
from ..scene.texts import cause_of
from ..scene.units import frame_rate
from .meshes import exported_mesh
from .skeleton import Skeleton, plain_skeleton

Y_UP = np.array(Matrix.Rotation(-np.pi / 2, 4, "X"))  # the BVH exporter turns no axes by itself
ROUNDING = 1e-6
FBX_ARMATURE = "Armature"
"""Unreal makes an armature object of any other name the root bone, and then finds no root motion."""


@dataclass(frozen=True, eq=False)
class _Worn:
    """A new mesh of something that a rig wears.

    Attributes:
        matrix: (4, 4), in the armature's space at rest.
        weights: None if the mesh's own vertex groups bind it to the rig.
    """

    original: bpy.types.Object
    mesh: bpy.types.Mesh
    matrix: Floats
    weights: Weights | None


def write_character(objects: Sequence[bpy.types.Object], poses: Sequence[Floats], path: Path) -> None:
    """Write an armature, and any prop after it, with their poses as from `sample_poses`."""
    source, kind = bpy.context.scene, path.suffix[1:]
    rig, names = read_rig(objects[0]), {obj: obj.name for obj in objects}
    with ExitStack() as undo, new_data_removed():
        worn = [] if kind == "bvh" else _worn_by(rig.obj)
        names |= {each.original: each.original.name for each in worn}
        needed = [rig.armature.names[bone] for each in worn if each.weights for bone in each.weights.used]
        skeleton = plain_skeleton(rig, poses[0], frame_rate(source), needed)
        made = [_armature(FBX_ARMATURE if kind == "fbx" else names[rig.obj], skeleton, kind, undo)]
        for each in worn:
            made.append(_named(names[each.original], each.mesh, undo, made))
            _bind(made[-1], each, made[0], skeleton, rig.armature.names)
        for prop, pose in zip(objects[1:], poses[1:], strict=True) if kind != "bvh" else ():
            made.append(
                _named(names[prop], exported_mesh(prop) if prop.type == "MESH" else prop.data, undo, made)
            )
            made[-1].rotation_mode = "QUATERNION"
            _animate(made[-1], list(_channels("", pose[:, 0])))
        with _staged(made, names[rig.obj], source, len(poses[0])):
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


def _armature(name: str, skeleton: Skeleton, kind: str, undo: ExitStack) -> bpy.types.Object:
    names, rest, poses = skeleton.names, skeleton.rest, skeleton.poses
    if kind == "bvh":
        names, rest, poses = joint_names(names), Y_UP @ rest, Y_UP @ poses
        poses[..., :3, :3] /= rot.norm(poses[..., 0, :3])[..., None, None]
    data = bpy.data.armatures.new(name)
    with editing(data):
        bones = [data.edit_bones.new(name) for name in names]
        for bone, parent, matrix, length in zip(bones, skeleton.parents, rest, skeleton.lengths, strict=True):
            bone.tail = (0, max(length, 0.01), 0)
            bone.matrix, bone.parent = Matrix(matrix), bones[parent] if parent >= 0 else None
        names = [bone.name for bone in bones]
    obj = _named(name, data, undo)
    rest = np.array([data.bones[name].matrix_local for name in names])
    bases = np.linalg.solve(_from_parents(rest, skeleton), _from_parents(poses, skeleton))
    _animate(obj, [channel for bone, name in enumerate(names) for channel in _channels(name, bases[:, bone])])
    return obj


def _from_parents(matrices: Floats, skeleton: Skeleton) -> Floats:
    local = np.linalg.solve(matrices[..., skeleton.parents, :, :], matrices)
    local[..., 0, :, :] = matrices[..., 0, :, :]
    return local


def _worn_by(armature: bpy.types.Object) -> list[_Worn]:
    parts, binding, worn = parts_of(armature), Binding(armature), []
    with at_rest(parts):
        for part in parts:
            mesh = exported_mesh(part.obj)
            weights = None if part.is_skinned else binding.weights(part.obj, mesh)
            worn.append(_Worn(part.obj, mesh, resting_matrix(part), weights))
    return worn


def _bind(
    obj: bpy.types.Object, worn: _Worn, armature: bpy.types.Object, skeleton: Skeleton, bones: Sequence[str]
) -> None:
    """Apply a mesh's transform and skin it to the new armature, by whatever means it followed the old."""
    matrix = Matrix(skeleton.to_rest @ worn.matrix)
    worn.mesh.transform(matrix, shape_keys=True)
    if matrix.is_negative:
        worn.mesh.flip_normals()
    if weights := worn.weights:
        obj.vertex_groups.clear()
        for bone in weights.used:
            group, given = (
                obj.vertex_groups.new(name=bones[bone]),
                (weights.bones == bone) & (weights.values > 0),
            )
            for vertex, value in zip(
                np.nonzero(given)[0].tolist(), weights.values[given].tolist(), strict=True
            ):
                group.add([vertex], value, "REPLACE")
    obj.parent = armature
    obj.modifiers.new("Armature", "ARMATURE").object = armature


def _named(
    name: str, data: bpy.types.ID, undo: ExitStack, made: Sequence[bpy.types.Object] = ()
) -> bpy.types.Object:
    """A new object. Files keep objects' names, so it borrows any of the user's until `undo` closes."""
    holder, obj = bpy.data.objects.get((name, None)), bpy.data.objects.new(name, data)
    if holder and holder not in made:
        undo.callback(holder.rename, name)
        holder.rename(f"~{holder.session_uid}")
        obj.name = name
    return obj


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
def _staged(
    objects: list[bpy.types.Object], name: str, source: bpy.types.Scene, frames: int
) -> Iterator[None]:
    """Make the objects the whole of the current scene, in metres, with time starting at 0."""
    scene = bpy.data.scenes.new(name)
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
