"""Copies of a user's character, which share its meshes."""

from collections.abc import Iterator, Mapping
from typing import Any

import bpy
from mathutils import Matrix

from .keying import stack
from .keying.displaced import restore_pose
from .keying.ownership import MARK, RECORD
from .stored import corrections, set_corrections
from .structure.objects import move_rig, rig_objects, world_matrix
from .structure.proportions import lasting_scales

Twins = Mapping[bpy.types.ID, bpy.types.ID]


def copy_rig(armature: bpy.types.Object, name: str, scale: float) -> bpy.types.Object:
    """A visible copy of a character and all that it wears, without its animation, `scale` times as large.

    It stands where its source does. None of its objects is in a collection: `rig_objects` lists them.
    """
    sources = rig_objects(armature)
    twins = {source: source.copy() for source in sources}
    copy = twins[armature]
    for source, twin in twins.items():
        twin.name = name if source == armature else f"{name} {source.name}"
        twin.use_fake_user = False
    data = {
        source.data: source.data.copy()
        for source in sources
        if source.data and _is_driven_by(source.data, twins)
    }
    for source, twin in twins.items():
        if source.data in data:
            twin.data = data[source.data]
    keys = {old.shape_keys: new.shape_keys for old, new in data.items() if getattr(old, "shape_keys", None)}
    blocks = twins | data | keys
    for block in blocks.values():
        _drop_animation(block)
        for owner, pointer in _pointers(block):
            if (target := getattr(owner, pointer)) in blocks:
                setattr(owner, pointer, blocks[target])
    _show(twins, armature)
    _rest(copy, armature)
    set_corrections(copy, corrections(armature))
    _free(copy, armature, twins)
    if scale != 1:
        origin = Matrix.Translation(copy.location)
        resize = origin @ Matrix.Scale(scale, 4) @ origin.inverted()
        if all(twin.parent in twins.values() for twin in twins.values() if twin != copy):
            copy.scale *= scale
        else:
            move_rig(copy, resize)
    return copy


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


def _is_driven_by(data: bpy.types.ID, objects: Twins) -> bool:
    """Data with such drivers, as a mesh with corrective shapes has, can't serve two characters."""
    blocks = (data, getattr(data, "shape_keys", None))
    return any(target.id in objects for block in blocks for target in _driver_targets(block))


def _drop_animation(block: bpy.types.ID) -> None:
    """Drivers stay."""
    block.pop(RECORD, None)
    if data := getattr(block, "animation_data", None):
        data.use_tweak_mode = False
        data.action = None
        for track in list(data.nla_tracks):
            data.nla_tracks.remove(track)
        for name, value in stack.PLAIN_PLAYBACK.items():
            setattr(data, name, value)


def _show(twins: Mapping[bpy.types.Object, bpy.types.Object], armature: bpy.types.Object) -> None:
    """A part that is hidden while others show, such as a cage or a spare hat, stays hidden."""
    meshes = [source for source in twins if source.type == "MESH"]
    for flag in ("hide_viewport", "hide_render"):
        all_hidden = all(getattr(mesh, flag) for mesh in meshes)
        for source, twin in twins.items():
            if all_hidden or source == armature:
                setattr(twin, flag, False)


def _rest(copy: bpy.types.Object, armature: bpy.types.Object) -> None:
    """Take back the pose that the source's fused action is giving it."""
    if fused := stack.fused_action(armature):
        restore_pose(copy, fused[MARK]["before"].to_dict(), fused)
    if armature.animation_data and armature.pose:
        scales = lasting_scales(armature)
        for name in lasting_scales(copy).keys() | scales.keys():
            copy.pose.bones[name].scale = scales.get(name, (1, 1, 1))


def _free(
    copy: bpy.types.Object, armature: bpy.types.Object, twins: Mapping[bpy.types.Object, bpy.types.Object]
) -> None:
    """Parent the parts to their twins, and the armature to nothing."""
    for source, twin in twins.items():
        if source == armature or source.parent is None:
            continue
        if source.parent in twins:
            # Setting a parent resets how it is followed.
            twin.parent = twins[source.parent]
            twin.parent_type, twin.parent_bone = source.parent_type, source.parent_bone
            twin.matrix_parent_inverse = source.matrix_parent_inverse
    for source, twin in twins.items():
        if source.parent and source.parent not in twins:
            twin.parent = None
            twin.matrix_basis = world_matrix(source)
