"""What goes into one file: plain, baked copies, in a scene of their own that is then removed."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ...core.clips.formats.bvh import joint_names
from ...core.math import rotations as rot
from ...core.math.arrays import Floats
from ...core.retargeting.applying.channels import rotation_channels
from ..rigs import read_rig
from ..rigs.keying.actions import Channel, assign, new_action
from ..rigs.structure.binding import Binding, Weights
from ..rigs.structure.skin import at_rest, parts_of, resting_matrix
from ..scene.changes import editing, new_data_removed
from ..scene.scenes import show, shown_scene_kept
from ..scene.units import frame_rate, metres_per_unit
from .formats import write_scene
from .meshes import exported_mesh
from .skeleton import Skeleton, plain_skeleton

Y_UP = np.array(Matrix.Rotation(-np.pi / 2, 4, "X"))  # the BVH exporter turns no axes by itself
ROUNDING = 1e-6
SHEARED = 1e-4
"""The cosine between two axes of a matrix from which no file's node can hold it."""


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


@dataclass(eq=False)
class Assembly:
    """New objects for a file of a `kind`. Poses are in metres, as from `sample_poses`."""

    kind: str
    undo: ExitStack
    made: dict[bpy.types.ID, None] = field(default_factory=dict)

    def add_character(
        self, original: bpy.types.Object, poses: Floats, name: str, *, is_copy: bool = False
    ) -> None:
        """A skeleton of that name, with its skin. The meshes of one that `is_copy` are named after it."""
        rig, worn = read_rig(original), [] if self.kind == "bvh" else _worn_by(original)
        names = [f"{name} body" if is_copy else each.original.name for each in worn]
        needed = [rig.armature.names[bone] for each in worn if each.weights for bone in each.weights.used]
        skeleton = plain_skeleton(rig, poses, frame_rate(bpy.context.scene), needed)
        data, channels = _armature(name, skeleton, self.kind)
        armature = self._named(name, data)
        _animate(armature, channels)
        for each, called in zip(worn, names, strict=True):
            _bind(self._named(called, each.mesh), each, armature, skeleton, rig.armature.names)

    def add_moving(self, name: str, mesh: bpy.types.Mesh, matrices: Floats) -> None:
        """A mesh that goes through `matrices` (frames, 4, 4)."""
        self._moved(self._named(name, mesh), matrices)

    def add_still(self, name: str, mesh: bpy.types.Mesh, matrix: Floats) -> None:
        """A mesh, which others may share."""
        axes = rot.unit(matrix[:3, :3].T)
        if np.abs(axes @ axes.T - np.eye(3)).max() > SHEARED:
            mesh = mesh.copy()
            mesh.transform(Matrix(matrix))
            matrix = np.eye(4)
        self._named(name, mesh).matrix_basis = Matrix(matrix)

    def add_camera(self, original: bpy.types.Object, matrices: Floats, lenses: Floats) -> None:
        """With its focal length (frames,) in millimetres."""
        data, unit = original.data.copy(), metres_per_unit(bpy.context.scene)
        data.animation_data_clear()
        data.dof.focus_object, data.lens = None, lenses[0]
        data.dof.focus_distance *= unit
        for name in ("clip_start", "clip_end", "ortho_scale"):
            setattr(data, name, getattr(data, name) * unit)
        for frame, lens in enumerate(lenses if np.ptp(lenses) else ()):
            data.lens = lens
            data.keyframe_insert("lens", frame=frame)
        unscaled = matrices.copy()
        unscaled[:, :3, :3] /= rot.norm(matrices[:, :3, :3].swapaxes(1, 2))[:, None]
        self._moved(self._named(original.name, data), unscaled)

    def write(self, path: Path, take: str, frames: int) -> None:
        """Write all that was added, with one animation called `take`."""
        objects = [each for each in self.made if isinstance(each, bpy.types.Object)]
        with _staged(objects, take, bpy.context.scene, frames):
            write_scene(path)

    def _moved(self, obj: bpy.types.Object, matrices: Floats) -> None:
        obj.rotation_mode = "QUATERNION"
        _animate(obj, list(_channels("", matrices)))

    def _named(self, name: str, data: bpy.types.ID) -> bpy.types.Object:
        """A new object. Importers of USD name a mesh after its data, so that has the name too."""
        obj = bpy.data.objects.new(name, data)
        self._borrow(name, obj, bpy.data.objects)
        if obj.type != "ARMATURE" and data not in self.made:
            self._borrow(name, data, bpy.data.meshes if obj.type == "MESH" else bpy.data.cameras)
        return obj

    def _borrow(self, name: str, block: bpy.types.ID, among: bpy.types.bpy_prop_collection) -> None:
        """Give a new block a name. Any of the user's that has it does without until `undo` closes."""
        if (holder := among.get((name, None))) not in (None, block) and holder not in self.made:
            self.undo.callback(holder.rename, name)
            holder.rename(f"~{holder.session_uid}")
        block.name, self.made[block] = name, None


@contextmanager
def assembly(kind: str) -> Iterator[Assembly]:
    """After the block, nothing of it is left in the open file."""
    with ExitStack() as undo, new_data_removed():
        yield Assembly(kind, undo)


def _armature(name: str, skeleton: Skeleton, kind: str) -> tuple[bpy.types.Armature, list[Channel]]:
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
    rest = np.array([data.bones[name].matrix_local for name in names])
    bases = np.linalg.solve(_from_parents(rest, skeleton), _from_parents(poses, skeleton))
    return data, [channel for bone, name in enumerate(names) for channel in _channels(name, bases[:, bone])]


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
    for key in ("fps", "fps_base", "resolution_x", "resolution_y", "pixel_aspect_x", "pixel_aspect_y"):
        setattr(scene.render, key, getattr(source.render, key))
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
