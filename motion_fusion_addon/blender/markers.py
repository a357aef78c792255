"""The empties that an animator drags: starts, goals, waypoints, meetings, targets and the like."""

import math
from collections.abc import Iterable, Sequence

import bpy
from mathutils import Euler, Matrix, Vector

from .scene.units import metres_per_unit
from .settings import CharacterSettings, settings_of

OURS = "motion_fusion_marker"
"""The custom property of a marker that we made, and so may remove; and of their collection."""
UNPLACED = "motion_fusion_unplaced"
"""On a goal that nobody asked for: where it was put."""
LOOKS = {
    "start": ("SINGLE_ARROW", 0.6),
    "goal": ("CONE", 0.2),
    "waypoint": ("SPHERE", 0.15),
    "meeting": ("CUBE", 0.2),
    "entrance": ("CIRCLE", 0.6),
    "target": ("PLAIN_AXES", 0.15),
    "resource": ("SPHERE", 0.6),
}
"""By kind of marker, its shape and its size in metres."""

Place = Sequence[float] | bpy.types.Object
"""A point in scene units, or an object to use as the marker."""


def marker_at(scene: bpy.types.Scene, place: Place, kind: str, name: str) -> bpy.types.Object:
    """The object given, or a new marker at the point given."""
    if isinstance(place, bpy.types.Object):
        return place
    marker = bpy.data.objects.new(name, None)
    marker[OURS] = True
    marker.empty_display_type, size = LOOKS[kind]
    marker.empty_display_size = size / metres_per_unit(scene)
    marker.show_name = kind in ("goal", "meeting", "entrance", "resource")
    marker.show_in_front = marker.hide_render = True
    upright = Euler((math.pi / 2 if kind in ("goal", "entrance") else 0.0, 0.0, 0.0))
    marker.matrix_world = Matrix.LocRotScale(Vector(place), upright, None)
    _collection(scene).objects.link(marker)
    return marker


def start_marker(
    scene: bpy.types.Scene, armature: bpy.types.Object, at: Sequence[float], heading: float
) -> bpy.types.Object:
    """An arrow on the floor. It is the armature's child, so moving the character moves its start."""
    from .rigs.structure.objects import world_matrix

    marker = marker_at(scene, at, "start", f"{armature.name} start")
    marker.matrix_world = Matrix.LocRotScale(Vector(at), Euler((0.0, math.pi / 2, heading)), None)
    marker.parent = armature
    marker.matrix_parent_inverse = world_matrix(armature).inverted_safe()
    return marker


def route_curve(
    scene: bpy.types.Scene, name: str, points: Sequence[Sequence[float]] = ()
) -> bpy.types.Object:
    """A curve for a character's route: straight through some points, or empty, to be drawn."""
    curve = bpy.data.objects.new(f"{name} route", bpy.data.curves.new(f"{name} route", "CURVE"))
    curve[OURS], curve.data.dimensions = True, "3D"
    curve.show_in_front = curve.hide_render = True
    if points:
        knots = curve.data.splines.new("POLY").points
        knots.add(len(points) - 1)
        knots.foreach_set("co", [value for point in points for value in (*point, 1.0)])
    _collection(scene).objects.link(curve)
    return curve


def heading_of(arrow: bpy.types.Object) -> float:
    """The way that a start marker points, in radians from +X."""
    x, y, _ = arrow.matrix_world.to_3x3().col[2]
    return math.atan2(y, x)


def radius_of(marker: bpy.types.Object) -> float:
    """Of an empty as it is drawn, in scene units."""
    return marker.empty_display_size * max(map(abs, marker.matrix_world.to_scale()[:2]))


def markers_of(member: CharacterSettings) -> list[bpy.types.Object]:
    """Every object that directs a character."""
    found = [member.start, member.goal, member.face, member.curve]
    found += [waypoint.marker for waypoint in member.waypoints]
    found += [aim.target for aim in (*member.pins, *member.looks)]
    found += [obj for task in member.tasks for obj in task.objects() if obj.type != "ARMATURE"]
    return [obj for obj in found if obj]


def markers_in(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """Every object that directs anything in a scene."""
    settings = settings_of(scene)
    found = {obj for member in settings.cast for obj in markers_of(member)}
    found |= {obj for mark in settings.marks for obj in (mark.hinge, mark.handle, mark.swing) if obj}
    found |= {each.object for crowd in settings.crowds for each in crowd.entrances if each.object}
    return found | {item.marker for item in (*settings.meetings, *settings.resources) if item.marker}


def drop_goal(member: CharacterSettings) -> None:
    """Leave a character with no goal."""
    goal, member.goal = member.goal, None
    if goal.get(OURS) and goal.users == len(goal.users_collection):
        bpy.data.objects.remove(goal)


def discard(scene: bpy.types.Scene, objects: Iterable[bpy.types.Object | None]) -> None:
    """Delete those of the objects that are our markers, and that nothing directs with any more."""
    used = markers_in(scene).union(*(markers_in(other) for other in bpy.data.scenes if other != scene))
    bpy.data.batch_remove({obj for obj in objects if obj and obj.get(OURS) and obj not in used})


def _collection(scene: bpy.types.Scene) -> bpy.types.Collection:
    for collection in scene.collection.children_recursive:
        if collection.get(OURS) and not collection.library:
            return collection
    collection = bpy.data.collections.new("Blocking")
    collection[OURS] = True
    scene.collection.children.link(collection)
    return collection
