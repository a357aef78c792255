"""Bring a character in from a file, with Blender's own importers."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import bpy
from mathutils import Matrix

from ...core import caches
from ...core.errors import MotionFusionError
from ...core.retargeting.humanoid import Humanoid
from ..scene.changes import new_data_removed_on_failure
from ..scene.scripts import appending
from ..scene.texts import cause_of
from .keying import stack
from .keying.actions import assign
from .rig import read_rig
from .stored import set_corrections
from .structure.objects import move_rig, rig_objects, unconstrained_matrix
from .structure.proportions import lasting_scales

SUFFIXES = (".blend", ".fbx", ".glb", ".gltf", ".vrm", ".usd", ".usda", ".usdc", ".usdz")
TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "scale")
MAX_RIG_BYTES = 1_000_000_000


@dataclass(frozen=True)
class _Import:
    """An earlier import, which can be copied for as long as nobody has changed it."""

    session_uid: int
    humanoid: Humanoid
    height: float
    transforms: tuple[dict[str, tuple[float, ...]], ...]


_imports = caches.shared("imported rigs", size=64)


def import_rig(
    path: Path, name: str, height: float | None = None, bones: dict[str, str] | None = None
) -> bpy.types.Object:
    """Add the character in a file to the scene, `height` metres tall, and return its armature.

    Of several armatures, the one called `name` is taken, else the humanoid with the most skin. Its
    own action is stashed, and the rest of the file is left out. `bones` corrects its mapping.
    """
    if path.suffix.lower() not in SUFFIXES:
        raise MotionFusionError(f"{name}: the rig {path.name} must be one of {', '.join(SUFFIXES)}.")
    if path.stat().st_size > MAX_RIG_BYTES:
        raise MotionFusionError(f"{name}: the rig {path.name} passes the limit of {MAX_RIG_BYTES:,} bytes.")
    stamp = (path, path.stat().st_mtime_ns, *sorted((bones or {}).items()))
    if original := _unchanged(earlier := _imports.get(stamp)):
        armature, own_height = _copy(original, earlier), earlier.height
    else:
        with new_data_removed_on_failure():
            armature = _import(path, name, bones or {})
        rig = read_rig(armature)
        own_height = rig.body.height
        if path.suffix.lower() != ".blend":
            transforms = tuple(
                {name: getattr(obj, name)[:] for name in TRANSFORM} for obj in rig_objects(armature)
            )
            imported = _Import(armature.session_uid, rig.humanoid, own_height, transforms)
            _imports.put(stamp, imported)
    armature.name = name
    move_rig(armature, Matrix.Scale((height or own_height) / read_rig(armature).body.height, 4))
    return armature


def _unchanged(earlier: _Import | None) -> bpy.types.Object | None:
    if earlier is None:
        return None
    found = next((obj for obj in bpy.data.objects if obj.session_uid == earlier.session_uid), None)
    if found is None or found.parent or (found.animation_data and found.animation_data.action):
        return None
    if len(rig_objects(found)) != len(earlier.transforms):
        return None
    try:
        return found if not stack.has_keys(found) and read_rig(found).humanoid is earlier.humanoid else None
    except MotionFusionError:
        return None


def _copy(armature: bpy.types.Object, imported: _Import) -> bpy.types.Object:
    """The copy stands as the file has it, so that it is placed to the last digit as a new import is."""
    copies = {obj: obj.copy() for obj in rig_objects(armature)}
    for copy, transform in zip(copies.values(), imported.transforms, strict=True):
        for name, values in transform.items():
            setattr(copy, name, values)
        if copy.data:
            copy.data = copy.data.copy()
        if copy.parent:
            inverse = copy.matrix_parent_inverse.copy()
            kind, copy.parent = copy.parent_type, copies[copy.parent]
            copy.parent_type, copy.matrix_parent_inverse = kind, inverse
        for modifier in copy.modifiers:
            if modifier.type == "ARMATURE" and modifier.object == armature:
                modifier.object = copies[armature]
        bpy.context.scene.collection.objects.link(copy)
    return copies[armature]


def _import(path: Path, name: str, bones: dict[str, str]) -> bpy.types.Object:
    scene, before = bpy.context.scene, set(bpy.data.objects)
    collections = set(bpy.data.collections)
    with ExitStack() as undo:
        for setting in ("fps", "fps_base"):
            undo.callback(setattr, scene.render, setting, getattr(scene.render, setting))
        for setting in ("frame_start", "frame_end"):
            undo.callback(setattr, scene, setting, getattr(scene, setting))
        try:
            names = _append(path) if path.suffix.lower() == ".blend" else _run_importer(path)
        except (OSError, RuntimeError) as error:
            raise MotionFusionError(
                f"{name}: Blender can't import the rig {path.name}: {cause_of(error)}"
            ) from None
    new = set(bpy.data.objects) - before
    armature = _choose(sorted(new, key=lambda obj: obj.name), names.get(name), f"{name}: {path.name}", bones)
    _keep_only(armature, new)
    bpy.data.batch_remove(
        [group for group in set(bpy.data.collections) - collections if not group.all_objects]
    )
    data, scales = armature.animation_data, lasting_scales(armature)
    if data and data.action:
        data.use_tweak_mode = False
        stack.stash(armature, ExitStack())
        assign(data, None)
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix.Diagonal((*scales.get(bone.name, (1, 1, 1)), 1))
    return armature


def _run_importer(path: Path) -> dict[str, bpy.types.Object]:
    suffix = path.suffix.lower()
    if suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path))
    elif not suffix.startswith(".usd"):
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    elif bpy.app.build_options.usd:
        bpy.ops.wm.usd_import(filepath=str(path))
    else:
        raise RuntimeError("this build of Blender has no USD importer")
    return {}


def _append(path: Path) -> dict[str, bpy.types.Object]:
    """Append all of a file's objects, and return them by the names that they had there."""
    with appending(path) as (held, loaded):
        names = list(held.objects)
        loaded.objects = list(names)
    widgets = {bone.custom_shape for obj in loaded.objects if obj and obj.pose for bone in obj.pose.bones}
    for obj in loaded.objects:
        if obj and obj not in widgets:
            bpy.context.scene.collection.objects.link(obj)
    return dict(zip(names, loaded.objects, strict=True))


def _choose(
    objects: list[bpy.types.Object], named: bpy.types.Object | None, what: str, bones: dict[str, str]
) -> bpy.types.Object:
    armatures = (
        [named] if named and named.type == "ARMATURE" else [o for o in objects if o.type == "ARMATURE"]
    )
    armatures.sort(key=lambda obj: (-_vertex_count(obj), -len(obj.data.bones)))
    refusal = MotionFusionError(f"{what} holds no armature: use a rigged character.")
    bpy.context.view_layer.update()
    for armature in armatures:
        try:
            if bones:
                set_corrections(armature, bones)
            read_rig(armature)
            return armature
        except MotionFusionError as error:
            if armature == armatures[0]:
                refusal = MotionFusionError(what + str(error).removeprefix(armature.name))
    raise refusal


def _vertex_count(armature: bpy.types.Object) -> int:
    return sum(len(obj.data.vertices) for obj in rig_objects(armature) if obj.type == "MESH")


def _keep_only(armature: bpy.types.Object, objects: set[bpy.types.Object]) -> None:
    """Remove the objects that a character neither holds nor needs, such as a floor or a camera."""
    kept = set(rig_objects(armature))
    for obj in kept:
        if obj.parent and obj.parent not in kept:
            world, obj.parent = unconstrained_matrix(obj), None
            obj.matrix_basis = world
    users = bpy.data.user_map(subset=objects - kept, value_types={"OBJECT"}) if objects - kept else {}
    unused = {obj for obj, used_by in users.items() if not used_by & kept}
    bpy.data.batch_remove(unused)
