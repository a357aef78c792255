"""Which objects go wherever another goes, told from parents, constraints and deforming modifiers.

An object that only turns towards another, as a lamp or a turret does, does not follow it.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import bpy

CARRYING = ("CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION", "ARMATURE", "FOLLOW_PATH")
"""The constraints that take their owner along with their target."""
CAGES = ("MESH_DEFORM", "SURFACE_DEFORM", "LATTICE", "CURVE")
SAME_PLACE = 0.25  # of a rig's size: a second armature further off that copies its local pose is a double

Target = tuple[bpy.types.Object, str]
"""An object, and one of its bones or vertex groups, or an empty name."""


def followers_of(
    leaders: Iterable[bpy.types.Object],
    admits: Callable[[bpy.types.Object], bool] = bool,
    among: set[bpy.types.Object] | None = None,
) -> set[bpy.types.Object]:
    """Some objects and all that follow them, however indirectly, by way of those that are admitted.

    Each link of the longest chain looks through the whole file, unless they are known to be `among` a few.
    So for a crowd pass them all at once.
    """
    found = set(leaders)
    newest = set(found)
    while newest:
        users = (
            among or set().union(*bpy.data.user_map(subset=newest, value_types={"OBJECT"}).values())
        ) - found
        newest = {obj for obj in users if admits(obj) and any(each in found for each in leaders_of(obj))}
        found |= newest
    return found


def all_leaders_of(obj: bpy.types.Object, last: bpy.types.Object | None = None) -> list[bpy.types.Object]:
    """An object and all that it follows, however indirectly, short of `last`."""
    found = [obj]
    for follower in found:
        found += [each for each in dict.fromkeys(leaders_of(follower)) if each not in (*found, last)]
    return found


def leaders_of(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """The objects that one follows directly."""
    if obj.parent:
        yield obj.parent
    yield from (deformer for _, deformer in deformers_of(obj))
    yield from (target for _, (target, _) in constraint_targets(obj, CARRYING))
    if obj.pose:
        yield from _rigs_copied_by(obj)


def deformers_of(obj: bpy.types.Object) -> Iterator[tuple[Any, bpy.types.Object]]:
    """The modifiers that take an object's points along with another object, each with that object."""
    for modifier in obj.modifiers:
        if modifier.type in ("ARMATURE", "HOOK", *CAGES):
            deformer = modifier.target if modifier.type == "SURFACE_DEFORM" else modifier.object
            is_on = modifier.type == "ARMATURE" or modifier.show_viewport or modifier.show_render
            # A lattice that keeps its shape only passes through a mesh, as a footprint does through snow.
            if deformer and is_on and (modifier.type != "LATTICE" or deformer.modifiers):
                yield modifier, deformer


def constraint_targets(owner: Any, kinds: Iterable[str]) -> Iterator[tuple[Any, Target]]:
    """The working constraints of some kinds on an object or a bone, the last first, with their targets."""
    for constraint in reversed(owner.constraints):
        if constraint.type in kinds and constraint.enabled and constraint.influence > 0:
            aims = [constraint]
            if constraint.type == "ARMATURE":
                aims = sorted((aim for aim in constraint.targets if aim.weight), key=lambda aim: -aim.weight)
            yield from (
                (constraint, (aim.target, getattr(aim, "subtarget", ""))) for aim in aims if aim.target
            )


def _rigs_copied_by(armature: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """The objects that carry most of an armature's bones. One held hand does not make a figure follow."""
    carried: dict[bpy.types.Object, set[str]] = {}
    for bone in armature.pose.bones:
        for constraint, (target, _) in constraint_targets(bone, CARRYING):
            if target != armature and not _is_mimed(armature, constraint, target):
                names = carried.setdefault(target, set())
                if bone.name not in names:
                    names |= {bone.name, *(child.name for child in bone.children_recursive)}
    deforming = {bone.name for bone in armature.data.bones if bone.use_deform} if carried else set()
    if 2 * len(deforming & set().union(*carried.values())) >= len(deforming):
        yield from carried


def _is_mimed(armature: bpy.types.Object, constraint: Any, target: bpy.types.Object) -> bool:
    apart = (armature.matrix_world.translation - target.matrix_world.translation).length
    return constraint.target_space != "WORLD" and apart > SAME_PLACE * max(target.dimensions)
