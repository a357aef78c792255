"""Read an armature's bones, and the constraints that say which of them take keys."""

from collections.abc import Iterator
from dataclasses import replace

import bpy
import numpy as np

from ....core.math import rotations as rot
from ....core.math.arrays import Floats
from ....core.retargeting.applying.controls import Controls, Follow, Mechanism
from ....core.retargeting.armature import Armature
from ....core.retargeting.humanoid import Humanoid
from ....core.skeleton.joints import ELBOWS, KNEES

COPIES = ("COPY_ROTATION", "COPY_TRANSFORMS", "COPY_LOCATION")
TWIN_GAP = 0.1  # of a bone's length: how far from it its double may lie
CONTROL_REACH = 0.2  # of the height: how far from an IK target the control that carries it may lie


def bone_matrices(bones: bpy.types.bpy_prop_collection, attribute: str) -> Floats:
    """(bones, 4, 4), a matrix of each bone or pose bone."""
    flat = np.empty(16 * len(bones), np.float32)
    bones.foreach_get(attribute, flat)
    return flat.reshape(-1, 4, 4).swapaxes(1, 2).astype(float)


def bone_values(bones: bpy.types.bpy_prop_collection, attribute: str, width: int = 1) -> Floats:
    """(bones, width), a number, vector or flag of each."""
    flat = np.empty(width * len(bones), np.float32)
    bones.foreach_get(attribute, flat)
    return flat.reshape(-1, width).astype(float)


def read_bones(obj: bpy.types.Object, shape: Floats) -> Armature:
    """The bones in the armature's own space, transformed by `shape` (3, 3). Blender lists parents first."""
    bones = obj.data.bones
    index = {name: bone for bone, name in enumerate(bones.keys())}
    rest = bone_matrices(bones, "matrix_local")
    rest[:, :3] = shape @ rest[:, :3]
    parents = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones], int)
    return Armature(obj.name, tuple(index), parents, rest, bone_values(bones, "tail_local", 3) @ shape.T)


def active_constraints(obj: bpy.types.Object) -> Iterator[tuple[int, bpy.types.Constraint]]:
    """Each bone constraint that is switched on, with its bone's index."""
    for bone in obj.pose.bones:
        for constraint in bone.constraints:
            if not constraint.mute:
                yield obj.data.bones.find(bone.name), constraint


def read_mechanism(obj: bpy.types.Object, armature: Armature, shape: Floats) -> Mechanism:
    """The hierarchy as the rig's switches have it now."""
    bones, spaces = obj.data.bones, armature.parents.copy()
    hinges = dict.fromkeys(
        np.flatnonzero(bone_values(bones, "use_inherit_rotation") == 0).tolist(), (-1, 1.0)
    )
    tracks = {}
    for bone, constraint in active_constraints(obj):
        target = target_of(obj, constraint)
        if constraint.influence == 0:
            continue
        if constraint.type == "ARMATURE" and spaces[bone] < 0:
            strongest = max(constraint.targets, key=lambda item: item.weight, default=None)
            spaces[bone] = target_of(obj, strongest) if strongest and strongest.weight else -1
        elif target < 0:
            continue
        elif constraint.type == "CHILD_OF" and spaces[bone] < 0:
            spaces[bone] = target
        elif constraint.type == "COPY_ROTATION" and constraint.owner_space in ("WORLD", "POSE"):
            hinges[bone] = target, constraint.influence
        elif constraint.type == "DAMPED_TRACK":
            tracks[bone] = target
    connected, local = (bone_values(bones, flag)[:, 0] > 0 for flag in ("use_connect", "use_local_location"))
    return Mechanism(armature, shape, spaces, connected & (armature.parents >= 0), local, hinges, tracks)


def with_targets(obj: bpy.types.Object, humanoid: Humanoid, controls: Controls) -> Controls:
    """Key also whatever the body's constraints aim at, so that they agree with the keys of its bones."""
    mechanism, keyed = controls.mechanism, dict(controls.keyed)
    constraints: dict[int, list[bpy.types.Constraint]] = {}
    for bone, constraint in active_constraints(obj):
        constraints.setdefault(bone, []).append(constraint)
    for bone in (bone for bone in constraints if bone in keyed and keyed[bone].twist):
        keyed[bone] = Follow(keyed[bone].joint)  # the rig twists it
    body, index = humanoid.armature, humanoid.armature.indices_in(mechanism.armature)
    for bone, owner in zip(
        index[~body.is_stand_in].tolist(), humanoid.owners[~body.is_stand_in], strict=True
    ):
        if bone in controls.held and any(each.type == "IK" for each in constraints.get(bone, ())):
            keyed.setdefault(bone, Follow(int(owner)))  # the last of several bones in a shin or a forearm
    waiting = [bone for bone in keyed if bone in constraints]
    shares: dict[int, tuple[float, float]] = {}
    offsets = set()
    for bone in waiting:
        for constraint in constraints.get(bone, ()):
            added, source = _added(constraint), target_of(obj, constraint)
            if added.any() and source >= 0:
                if keyed.get(source, keyed[bone]) != keyed[bone] or not _is_twin(source, bone, mechanism):
                    offsets.add(source)
                    continue
                turn, shift = (shares.get(bone, (1.0, 1.0)) - added).tolist()
                shares[bone] = turn, shift
            for target, follow in _aims(obj, constraint, keyed[bone], humanoid):
                if target >= 0 and target not in keyed and target != controls.root:
                    waiting.append(target)
                    keyed[target] = follow
                    keyed.setdefault(_handle(target, humanoid, controls), follow)
    # A keyed bone that copies another needs no hinge: the two agree.
    hinges = {bone: hinge for bone, hinge in mechanism.hinges.items() if bone not in keyed or hinge[0] < 0}
    held = controls.held.union(offsets, *map(mechanism.carriers, keyed))
    mechanism = replace(mechanism, hinges=hinges)
    return replace(controls, mechanism=mechanism, keyed=keyed, held=held, shares=shares)


def _added(constraint: bpy.types.Constraint) -> Floats:
    """(2,), how much of its target's turn and shift a constraint adds to its owner's, not replacing it."""
    if constraint.type not in COPIES:
        return np.zeros(2)
    adds = constraint.use_offset if constraint.type == "COPY_LOCATION" else constraint.mix_mode != "REPLACE"
    parts = np.array([constraint.type != "COPY_LOCATION", constraint.type != "COPY_ROTATION"])
    return parts * float(adds * constraint.influence)


def _is_twin(bone: int, other: int, mechanism: Mechanism) -> bool:
    """Whether a bone is another's double in a second chain, and not a control that offsets it."""
    heads, tails = mechanism.armature.heads, mechanism.armature.ends
    span, other_span = tails[bone] - heads[bone], tails[other] - heads[other]
    is_there = rot.norm(heads[bone] - heads[other]) < TWIN_GAP * rot.norm(other_span)
    return bool(is_there and rot.unit(span) @ rot.unit(other_span) > 1 - TWIN_GAP)


def _aims(
    obj: bpy.types.Object, constraint: bpy.types.Constraint, owner: Follow, humanoid: Humanoid
) -> Iterator[tuple[int, Follow]]:
    if constraint.type in COPIES:
        yield target_of(obj, constraint), owner
    elif constraint.type == "IK":
        middle = owner.joint if owner.joint in (*KNEES, *ELBOWS) else owner.joint - 1
        if middle in (*KNEES, *ELBOWS):
            yield target_of(obj, constraint), Follow(middle + bool(humanoid.mapping.name_of(middle + 1)))
            if constraint.pole_target == obj:
                yield obj.data.bones.find(constraint.pole_subtarget), Follow(middle - 1, aimed=True)


def _handle(target: int, humanoid: Humanoid, controls: Controls) -> int:
    """The control that an animator moves a target by, such as the top of a foot roll; else the target."""
    heads = controls.mechanism.armature.heads
    left = rot.rotate(rot.inverse(humanoid.alignment[0]), rot.Y)
    sideways = (heads - humanoid.stance) @ left
    handle = target
    for bone in controls.mechanism.carriers(target):
        near = rot.norm(heads[bone] - heads[target]) < CONTROL_REACH * humanoid.body.height
        same_side = sideways[bone] * sideways[target] > 0.5 * sideways[target] ** 2
        if bone in controls.keyed or bone in controls.held or not (near and same_side):
            break
        handle = bone
    return handle


def target_of(obj: bpy.types.Object, constraint: bpy.types.Constraint) -> int:
    """The bone of this armature that a constraint points at; -1 if there is none."""
    own = getattr(constraint, "target", None) == obj
    return obj.data.bones.find(getattr(constraint, "subtarget", "")) if own else -1
