"""An armature object as a character: mapped, measured and placed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...core import caches
from ...core.digest import content_digest
from ...core.errors import MotionFusionError
from ...core.math import rotations as rot
from ...core.math.arrays import Floats, Point
from ...core.retargeting.applying.controls import Controls, Mechanism, plain_controls
from ...core.retargeting.applying.retarget import RigidMove
from ...core.retargeting.armature import Armature
from ...core.retargeting.humanoid import Humanoid, fit
from ...core.retargeting.mapping.anatomy import readings
from ...core.retargeting.mapping.bone_map import map_bones
from ...core.skeleton.body import Body
from ..mannequin.people import cut_of
from ..scene.units import metres_per_unit
from .stored import corrections
from .structure import rigify, skin
from .structure.bones import bone_values, read_bones, read_mechanism, with_targets
from .structure.eyes import with_eyes
from .structure.fingerprints import fingerprint, rig_key
from .structure.objects import move_rig, world_matrix
from .structure.proportions import Proportions, read_proportions
from .structure.stock import as_stock

MAX_BONES = 4000
UNEVEN_SCALE = 0.005  # an object stretched less than this along one axis counts as evenly scaled

_fits = caches.shared("measured rigs", size=256)
"""Humanoids at unit size. They are plain data, so they outlive undo."""
_unconstrained = caches.shared("controls without constraints", size=64)


@dataclass(frozen=True, eq=False)
class Rig:
    """A character's armature as it is now.

    Attributes:
        armature: All its bones, in the humanoid's space: the object's own, at unit size.
        shape: (3, 3), from the object's space to that one.
        scale: Metres for one unit of that space.
        placement: From that space, once scaled, to the world in metres.
        matrix: (4, 4), the object's own in the world, in scene units.
        proportions: The scale of its bones, if any is scaled. `humanoid` has it, and `armature` has not.
    """

    obj: bpy.types.Object
    humanoid: Humanoid
    armature: Armature
    shape: Floats
    scale: float
    placement: RigidMove
    matrix: Floats
    proportions: Proportions | None

    @cached_property
    def body(self) -> Body:
        """Its proportions, in metres."""
        return self.humanoid.body.scaled(self.scale)

    @property
    def is_stretched(self) -> bool:
        """Whether the object is scaled more along one axis than along another."""
        stretches = np.linalg.svd(self.shape, compute_uv=False)
        return bool(np.ptp(stretches) > UNEVEN_SCALE * stretches.mean())

    @property
    def attitude(self) -> Floats:
        """The turn from the reference pose to the rest pose of the trunk, in the world."""
        return rot.multiply(self.placement.turn, rot.inverse(self.humanoid.alignment[0]))

    @cached_property
    def controls(self) -> Controls:
        """The bones to key, as the rig's switches stand."""
        mechanism = read_mechanism(self.obj, self.armature, self.shape)
        if self.proportions:
            moves, rest = self.proportions.moves, self.armature.rest
            axes = (np.concatenate([moves, np.eye(4)[None]])[mechanism.spaces] @ rest)[:, :3, :3]
            armature = self.armature.moved(moves)
            mechanism = replace(
                mechanism, armature=armature, scales=self.proportions.scales, location_axes=axes
            )
        if any(bone.constraints for bone in self.obj.pose.bones):
            return self._controls_of(mechanism)
        key = (self.humanoid, content_digest(mechanism))
        return _unconstrained.recall(key, partial(self._controls_of, mechanism))

    def _controls_of(self, mechanism: Mechanism) -> Controls:
        if rigify.is_generated(self.obj):
            controls = rigify.controls(self.obj, self.humanoid, mechanism)
        else:
            controls = with_targets(self.obj, self.humanoid, plain_controls(self.humanoid, mechanism))
        return with_eyes(self.obj, self.humanoid, controls)


def read_rig(
    obj: bpy.types.Object,
    given: Mapping[str, str] | None = None,
    objects: list[bpy.types.Object] | None = None,
) -> Rig:
    """Map and measure an armature, with its stored corrections or else those `given`.

    A copy of a recent rig, at whatever scale of the object, is not measured again; nor is a mannequin.
    `objects` are its `rig_objects`, if those are known.
    """
    if obj.type != "ARMATURE" or not obj.data.bones:
        raise MotionFusionError(f"{obj.name} is no armature with bones: choose a character's rig.")
    if len(obj.data.bones) > MAX_BONES:
        raise MotionFusionError(f"{obj.name} has {len(obj.data.bones)} bones. The limit is {MAX_BONES}.")
    if obj.pose is None:
        bpy.context.view_layer.update()
    matrix = np.array(world_matrix(obj))
    world = matrix.copy()
    world[:3] *= metres_per_unit(bpy.context.scene)
    turn, shape, scale = _decompose(world[:3, :3], obj.name)
    size = float(rot.norm(np.ptp(bone_values(obj.data.bones, "head_local", 3) @ shape.T, axis=0))) or 1.0
    armature = read_bones(obj, shape / size)
    parts = skin.parts_of(obj, objects)
    humanoid = _fit(obj, parts, armature, shape / size, corrections(obj) if given is None else given)
    if proportions := read_proportions(obj, armature, humanoid, shape / size):
        humanoid = _refit(humanoid, proportions.moves[humanoid.armature.indices_in(armature)])
    placement = RigidMove(turn, world[:3, 3])
    return Rig(obj, humanoid, armature, shape / size, scale * size, placement, matrix, proportions)


def standing_place(obj: bpy.types.Object) -> tuple[Point, float]:
    """The floor under the hips of the rest pose, in metres, and the way it faces, in radians from +X."""
    rig = read_rig(obj)
    x, y, z = rig.placement.of(rig.humanoid.stance * rig.scale).tolist()
    return (x, y, z), float(rot.yaw_of(rig.attitude))


def place_rig(obj: bpy.types.Object, place: Point, heading: float) -> None:
    """Move an armature so that its rest pose stands upright on a point, in metres, facing `heading`."""
    rig, unit = read_rig(obj), metres_per_unit(bpy.context.scene)
    stands = Vector(rig.placement.of(rig.humanoid.stance * rig.scale)) / unit
    turn = Quaternion(rot.multiply(rot.about(rot.Z, heading), rot.inverse(rig.attitude))).to_matrix()
    move_rig(obj, Matrix.Translation(Vector(place) / unit) @ turn.to_4x4() @ Matrix.Translation(-stands))


def _decompose(matrix: Floats, name: str) -> tuple[Floats, Floats, float]:
    """A matrix as a turn, after a shape that holds any mirroring or stretch, and an even scale."""
    determinant = np.linalg.det(matrix)
    if not abs(determinant) > 1e-30:
        raise MotionFusionError(f"{name} is scaled to nothing: give the armature a scale above 0.")
    mirror = np.diag([np.sign(determinant), 1.0, 1.0])
    u, stretches, vt = np.linalg.svd(matrix @ mirror)
    scale = float(np.cbrt(abs(determinant)))
    shape = (u @ vt).T @ matrix / scale if np.ptp(stretches) > UNEVEN_SCALE * scale else mirror
    return np.array(Matrix(u @ vt).to_quaternion()), shape, scale


def _fit(
    obj: bpy.types.Object, parts: list[skin.Part], armature: Armature, shape: Floats, given: Mapping[str, str]
) -> Humanoid:
    generated = rigify.is_generated(obj)
    prints = [fingerprint(part, shape) for part in parts]
    idle = frozenset(compress(armature.names, bone_values(obj.data.bones, "use_deform")[:, 0] == 0))
    if not (given or generated) and (stock := as_stock(armature, idle, prints, cut_of(obj))):
        return stock

    def fitted() -> Humanoid:
        skinned = replace(armature, skin=skin.read_skin(obj, parts, shape))
        return fit(map_bones(readings(rigify.anatomy(skinned) if generated else skinned), given))

    key = (rig_key(armature, idle, prints), generated, *sorted(given.items()))
    return _fits.recall(key, fitted)


def _refit(humanoid: Humanoid, moves: Floats) -> Humanoid:
    """The same mapping, measured again with its bones moved."""
    mapping, key = humanoid.mapping, (humanoid, moves.tobytes())
    return _fits.recall(key, lambda: fit(replace(mapping, armature=mapping.armature.moved(moves))))
