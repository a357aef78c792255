"""Carried objects: make one, measure one, and key its simulated motion. A prop is never parented."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from ..core.errors import MotionFusionError
from ..core.math import rotations as rot
from ..core.math.arrays import Floats
from ..core.model.shot import Prop
from ..core.model.take import Performance, PropPath
from ..core.retargeting.applying.channels import rotation_channels
from .rigs import clear_keys
from .rigs.keying import stack
from .rigs.keying.actions import Channel
from .rigs.keying.ownership import MARK
from .rigs.keying.replacing import replacing
from .scene.materials import plain_material
from .scene.units import metres_per_unit
from .settings import CharacterSettings, cast_of, in_scene

OURS = "motion_fusion_prop"
"""The custom property of a prop that we made, and that a shot file can therefore make again."""
SIZE = 0.22
SHAPES = {"ball": "sphere", "box": "box"}
COLOURS = {"ball": ((0.9, 0.9, 0.86), (0.85, 0.22, 0.04)), "box": ((0.55, 0.36, 0.17),)}
STRIPES = 8


def add_prop(member: CharacterSettings, kind: str, size: float | None = None) -> bpy.types.Object:
    """Give a character a new "ball" or "box", `size` metres across. It lies at its feet until a Fuse."""
    scene, name = member.id_data, f"{member.armature.name} {kind}"
    across = (size or SIZE) / metres_per_unit(scene)
    built, mesh = bmesh.new(), bpy.data.meshes.new(name)
    if kind == "box":
        bmesh.ops.create_cube(built, size=across)
    else:
        bmesh.ops.create_uvsphere(built, u_segments=4 * STRIPES, v_segments=2 * STRIPES, radius=across / 2)
        for face in built.faces:
            x, y, _ = face.calc_center_median()
            face.smooth, face.material_index = True, math.floor(math.atan2(y, x) / math.tau * STRIPES) % 2
    built.to_mesh(mesh)
    built.free()
    for colour in COLOURS[kind]:
        mesh.materials.append(plain_material(name, colour))

    obj = bpy.data.objects.new(name, mesh)
    obj[OURS], obj.rotation_mode = True, "QUATERNION"
    obj.location = member.armature.matrix_world.translation + Vector((across * 1.5, 0, across / 2))
    scene.collection.objects.link(obj)
    member.carry, member.carry_shape = obj, SHAPES[kind]
    return obj


def read_prop(
    scene: bpy.types.Scene, obj: bpy.types.Object, shape: Any, mass: float, policy: str = ""
) -> Prop:
    """An object as the simulation sees it: its bounding box, or a sphere as wide as its longest side.

    An object with rigid body settings has their mass, in place of `mass`.
    """
    if (body := obj.rigid_body) and body.type == "ACTIVE" and body.enabled and not body.kinematic:
        raise MotionFusionError(
            f"The prop '{obj.name}' is a dynamic rigid body, so it would ignore its keys: tick Animated "
            "in its Rigid Body settings."
        )
    if obj.parent or any(constraint.enabled for constraint in obj.constraints):
        raise MotionFusionError(
            f"The prop '{obj.name}' has a parent or a constraint, so it would not follow its simulation: "
            "remove that first."
        )
    low, high = _bounds(obj) * metres_per_unit(scene)
    x, y, z = (high - low).round(6).tolist()
    size = (max(x, y, z),) * 3 if shape == "sphere" else (x, y, z)
    return Prop(obj.name, shape, size, body.mass if body else mass, bpy.path.abspath(policy) or None)


def prop_of(member: CharacterSettings) -> Prop | None:
    """What a character carries, if anything."""
    scene, obj = member.id_data, member.carry
    if not in_scene(scene, obj):
        return None
    stack.check_editable(obj)
    if len(carriers := [other.armature.name for other in cast_of(scene) if other.carry == obj]) > 1:
        raise MotionFusionError(f"{' and '.join(carriers)} carry the same '{obj.name}': give each its own.")
    return read_prop(scene, obj, member.carry_shape, member.carry_mass, member.carry_policy)


@contextmanager
def props_keyed(scene: bpy.types.Scene, performances: Mapping[str, Performance]) -> Iterator[None]:
    """Give each carried object its fused action, and take them all back if the block fails."""
    solved = ((member.carry, performances.get(member.armature.name)) for member in cast_of(scene))
    paths = {obj: performance.prop for obj, performance in solved if performance and performance.prop}
    with replacing(paths) as install:
        for obj, path in paths.items():
            install(obj, _channels(scene, obj, path))
        yield


def clear_prop_keys(obj: bpy.types.Object) -> None:
    """Take the fused action off a prop, and put it back where it lay."""
    if action := stack.fused_action(obj):
        place = Matrix(np.reshape(action[MARK]["before"]["place"], (4, 4)))
        clear_keys(obj)
        obj.matrix_basis = place


def _bounds(obj: bpy.types.Object) -> Floats:
    """(2, 3), the low and the high corner of an object's box, scaled, from its origin."""
    corners = np.array(obj.bound_box) * obj.scale
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _channels(scene: bpy.types.Scene, obj: bpy.types.Object, path: PropPath) -> list[Channel]:
    frames = np.arange(len(path.position), dtype=np.float32) + scene.frame_start
    origins = path.position / metres_per_unit(scene) - rot.rotate(path.rotation, _bounds(obj).mean(axis=0))
    turning, turns = rotation_channels(path.rotation, obj.rotation_mode)
    return [Channel("", "location", frames, origins), Channel("", turning, frames, turns)]
