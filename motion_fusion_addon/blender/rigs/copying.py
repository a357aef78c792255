"""Copies of a user's character, which share its meshes."""

from collections.abc import Iterator, Mapping
from typing import Any

import bpy
from mathutils import Matrix

from .keying import stack
from .keying.displaced import restore_pose
from .keying.ownership import MARK, RECORD
from .stored import corrections, set_corrections
from .structure.following import deformers_of
from .structure.objects import deforms, move_rig, rest_matrix, rig_objects, unconstrained_matrix, world_matrix
from .structure.proportions import lasting_scales
from .structure.skin import SURFACES

Twins = Mapping[bpy.types.Object, bpy.types.Object]
"""The copy of each of a character's objects."""


def copy_rig(armature: bpy.types.Object, name: str, scale: float) -> bpy.types.Object:
    """A visible copy of a character and all that it wears, without its animation, `scale` times as large.

    It stands where its source does. None of its objects is in a collection: `rig_objects` lists them.
    """
    twins = {source: _local_copy(source) for source in rig_objects(armature)}
    for source, twin in twins.items():
        twin.name = name if source == armature else f"{name} {source.name}"
    blocks = twins | _unshare_data(twins)
    for block in blocks.values():
        _drop_animation(block)
        for owner, pointer in _pointers(block):
            if (target := getattr(owner, pointer)) in blocks:
                setattr(owner, pointer, blocks[target])
    _reparent(twins, armature)
    _show(twins, armature)
    copy = twins[armature]
    _rest(copy, armature)
    set_corrections(copy, corrections(armature))
    if all(twin.parent for twin in twins.values() if twin != copy):
        copy.scale *= scale
    else:
        origin = Matrix.Translation(copy.location)
        move_rig(copy, origin @ Matrix.Scale(scale, 4) @ origin.inverted())
    return copy


def _local_copy(block: Any) -> Any:
    copy = block.copy()
    copy.use_fake_user = False
    return copy.make_local(clear_liboverride=True) if copy.override_library else copy


def _unshare_data(twins: Twins) -> dict[bpy.types.ID, bpy.types.ID]:
    """Copy the data that the character's own pose drives, such as a mesh with corrective shapes."""
    copies: dict[bpy.types.ID, bpy.types.ID] = {}
    for source, twin in twins.items():
        data, keys = source.data, getattr(source.data, "shape_keys", None)
        if any(target.id in twins for block in (data, keys) for target in _driver_targets(block)):
            twin.data = copies[data] = copies.get(data) or _local_copy(data)
            if keys:
                copies[keys] = twin.data.shape_keys
    return copies


def _pointers(block: bpy.types.ID) -> Iterator[tuple[Any, str]]:
    """Each property by which a data-block may point at another part of the character, with its owner."""
    yield from ((target, "id") for target in _driver_targets(block))
    if not isinstance(block, bpy.types.Object):
        return
    bones = block.pose.bones if block.pose else ()
    constraints = [each for owner in (block, *bones) for each in owner.constraints]
    aims = [aim for each in constraints if each.type == "ARMATURE" for aim in each.targets]
    names: dict[type, list[str]] = {}
    for owner in (*block.modifiers, *constraints, *aims):
        if type(owner) not in names:
            names[type(owner)] = [
                prop.identifier
                for prop in owner.bl_rna.properties
                if prop.type == "POINTER" and prop.fixed_type.identifier == "Object" and not prop.is_readonly
            ]
        yield from ((owner, name) for name in names[type(owner)])


def _driver_targets(block: bpy.types.ID | None) -> Iterator[bpy.types.DriverTarget]:
    for curve in data.drivers if (data := getattr(block, "animation_data", None)) else ():
        for variable in curve.driver.variables:
            yield from variable.targets


def _drop_animation(block: bpy.types.ID) -> None:
    """Drivers stay."""
    block.pop(RECORD, None)
    if data := getattr(block, "animation_data", None):
        stack.drop_tracks(data)
        data.action = None


def _reparent(twins: Twins, armature: bpy.types.Object) -> None:
    """The armature is freed of all that holds it, and takes along the meshes that were only skinned to it."""
    copy = twins[armature]
    copy.constraints.clear()
    for source, twin in twins.items():
        if source != armature and source.parent in twins:
            twin.parent = twins[source.parent]  # This resets how the parent is followed.
            twin.parent_type, twin.parent_bone = source.parent_type, source.parent_bone
            twin.matrix_parent_inverse = source.matrix_parent_inverse
        elif deforms(armature, source) and not source.constraints:
            twin.parent, twin.parent_type = copy, "OBJECT"
            twin.matrix_basis = rest_matrix(source, armature) or (
                world_matrix(armature).inverted_safe() @ world_matrix(source)
            )
        elif source.parent:
            twin.parent = None
            twin.matrix_basis = unconstrained_matrix(source)


def _show(twins: Twins, armature: bpy.types.Object) -> None:
    """A cage stays hidden, as does a part that is hidden while others show, such as a spare hat."""
    cages = {deformer for source in twins for _, deformer in deformers_of(source)}
    worn = [source for source in twins if source.type in SURFACES and source not in cages]
    for flag in ("hide_viewport", "hide_render"):
        for source in (armature, *(worn if all(getattr(each, flag) for each in worn) else ())):
            setattr(twins[source], flag, False)


def _rest(copy: bpy.types.Object, armature: bpy.types.Object) -> None:
    """Take back the pose that the source's fused action is giving it."""
    if fused := stack.fused_action(armature):
        restore_pose(copy, fused[MARK]["before"].to_dict(), fused)
    if armature.animation_data and armature.pose:
        scales = lasting_scales(armature)
        for name in lasting_scales(copy).keys() | scales.keys():
            copy.pose.bones[name].scale = scales.get(name, (1, 1, 1))
