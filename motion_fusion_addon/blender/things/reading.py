"""A scene's seats, props and doors, as triangles where they lie before the shot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import MotionFusionError
from ...core.math.arrays import Floats
from ...core.model.settings import Item, declared
from ...core.model.things import Door, DoorOptions, Thing
from ...core.scheduling.doors.hanging import slabs_in
from ...core.tasks import kinds
from ..rigs.keying import stack
from ..scene.meshes import transformed, triangles_of, vertices_of
from ..scene.paths import place_of
from ..scene.units import metres_per_unit
from ..sets.doors import doors_in, lineage
from ..settings import cast_of, in_scene, settings_of
from ..settings.declared import stored_values
from .keyed import keyed_things, rest_matrix


def read_thing(
    scene: bpy.types.Scene, obj: bpy.types.Object, *, moves: bool, hidden_too: bool = False
) -> Thing:
    """An object with its children. One that `moves` has to be able to follow keys of its own."""
    if moves:
        check_movable(scene, obj)
    parts = [
        each
        for part in (obj, *obj.children_recursive)
        for each in _triangles(scene, part, hidden_too and part == obj)
    ]
    if not parts:
        raise MotionFusionError(f"'{obj.name}' has no faces: pick a mesh, or an object with meshes under it.")
    return Thing(obj.name, np.concatenate(parts), obj.rigid_body.mass if obj.rigid_body else None)


def check_movable(scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
    """Refuse a prop or a leaf that would not go where its keys say, or whose keys have to stay."""
    stack.check_editable(obj)
    body, scales = obj.rigid_body, np.abs(rest_matrix(obj.parent).to_scale()) if obj.parent else np.ones(3)
    faults = {
        "is a dynamic rigid body, so it would ignore its keys: tick Animated in its Rigid Body settings": (
            body and body.type == "ACTIVE" and body.enabled and not body.kinematic
        ),
        "has a constraint, or hangs from a bone: remove that first": (
            any(each.enabled for each in obj.constraints) or (obj.parent and obj.parent_type != "OBJECT")
        ),
        "has a parent that is scaled unevenly, so it would shear: apply that scale": np.ptp(scales)
        > 1e-3 * scales.max(),
        "is already carried by a character: clear that character's Carry": any(
            member.carry == obj for member in cast_of(scene)
        ),
        "is moved by a locked character too: lock all who move it, or none": obj
        in keyed_things(scene, locked=True),
    }
    if fault := next((text for text, holds in faults.items() if holds), None):
        raise MotionFusionError(f"'{obj.name}' {fault}.")


def read_doors(scene: bpy.types.Scene) -> tuple[Door, ...]:
    """The marked doors. One that a locked character has opened keeps its keys, and is left out."""
    marks = [
        mark for mark in settings_of(scene).marks if mark.kind == "DOOR" and in_scene(scene, mark.object)
    ]
    if not marks:
        return ()
    found, groups, frozen = doors_in(scene), defaultdict(list), set(keyed_things(scene, locked=True))
    roots = {mark.object for mark in marks}
    for mark in marks:
        top = [obj for obj in lineage(mark.object) if obj in roots][-1]
        groups[found[top].roots[0] if top in found else top].append(mark)
    doors = []
    for named, own in groups.items():
        objects = list(
            dict.fromkeys(obj for mark in own for obj in (mark.object, *mark.object.children_recursive))
        )
        parts = tuple(
            Thing(obj.name, np.concatenate(each)) for obj in objects if (each := list(_triangles(scene, obj)))
        )
        if parts and frozen.isdisjoint(objects):
            doors.append(_corrected(scene, Door(name=named.name, parts=parts), own))
    return tuple(doors)


def leaves_in(scene: bpy.types.Scene, doors: Iterable[Door]) -> set[bpy.types.Object]:
    """The objects of those doors that move with a leaf."""
    return {
        scene.objects[door.parts[index].name]
        for door in doors
        for slab in slabs_in(door)
        for index in slab.parts
    }


def props_in(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """The objects, with their children, that the tasks of the free cast move."""
    tasks = (
        task for member in cast_of(scene) if not member.locked for task in member.tasks if task.do in kinds()
    )
    keys = (
        (task, name)
        for task in tasks
        for name, each in declared(kinds()[task.do]).items()
        if each.kind == Item(moves=True)
    )
    roots = {obj for task, name in keys if in_scene(scene, obj := getattr(task, name))}
    return roots.union(*(obj.children_recursive for obj in roots))


def _corrected(scene: bpy.types.Scene, door: Door, marks: list[bpy.types.PropertyGroup]) -> Door:
    """With whatever any of its marks says that is not the default."""
    for mark in marks:
        for name, value in stored_values(mark, DoorOptions).items():
            if isinstance(value, bpy.types.Object) and in_scene(scene, value):
                read = read_thing(scene, value, moves=False) if name == "leaf" else place_of(scene, value)
                door = replace(door, **{name: read})  # type: ignore[arg-type]
            elif not isinstance(value, bpy.types.Object) and value != declared(DoorOptions)[name].default:
                door = replace(door, **{name: value})
    return door


def _triangles(scene: bpy.types.Scene, obj: bpy.types.Object, hidden_too: bool = False) -> Iterator[Floats]:
    """Those of an object's own mesh, and of any that it is an instance of, in metres."""
    if (obj.hide_render and not hidden_too) or not in_scene(scene, obj):
        return
    graph, rest = bpy.context.evaluated_depsgraph_get(), rest_matrix(obj)
    placed = [(obj.evaluated_get(graph), rest)] if obj.type == "MESH" else []
    if obj.instance_type == "COLLECTION" and obj.instance_collection:
        origin = rest @ Matrix.Translation(-obj.instance_collection.instance_offset)
        shown = (
            each
            for each in obj.instance_collection.all_objects
            if each.type == "MESH" and not each.hide_render
        )
        placed += [(each.evaluated_get(graph), origin @ rest_matrix(each)) for each in shown]
    for source, matrix in placed:
        if len(corners := triangles_of(source.data)):
            yield (
                transformed(vertices_of(source.data), np.array(matrix, np.float64)) * metres_per_unit(scene)
            )[corners]
