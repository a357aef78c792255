"""Which objects move, told from their keys, drivers, constraints and parents without playing the scene."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import bpy

from ..rigs import rig_objects
from ..rigs.keying.actions import fcurves_of
from ..rigs.structure.following import deformers_of, followers_of
from ..settings import cast_of, settings_of
from ..things.keyed import movers_of
from .colliders import colliders_of

ENDLESS = math.inf
STILL = -math.inf
_MOVING_PATHS = ("location", "rotation", "scale", "delta_", "pose.", "constraints", "key_blocks", "eval_time")


@dataclass(frozen=True)
class Moving:
    """The objects that are no part of the set.

    Attributes:
        obstacles: Those that the cast has to avoid, each with the frame of its last movement.
        worn: Those that go wherever a driven character goes, the cast's colliders, and the crowds.
        skinless: The locked armatures that move no mesh.
    """

    obstacles: dict[bpy.types.Object, float]
    worn: set[bpy.types.Object]
    skinless: set[bpy.types.Object]


def moving_objects(scene: bpy.types.Scene, driven: Collection[bpy.types.Object]) -> set[bpy.types.Object]:
    """The objects to leave out of the set because they move. The playhead stays where it is."""
    moving = find_moving(scene, driven)
    return {*moving.obstacles, *moving.worn}


def find_moving(scene: bpy.types.Scene, driven: Collection[bpy.types.Object]) -> Moving:
    """Sort a scene's objects. A locked character is an obstacle even if it stands still."""
    cast, driven = cast_of(scene), set(driven)
    ours = {*driven, *(member.carry for member in cast if member.carry and member.armature in driven)}
    ours |= {obj for crowd in settings_of(scene).crowds for obj in crowd.made_objects()}
    rigs = {member.armature: rig_objects(member.armature) for member in cast if member.armature not in driven}
    locked = {obj for rig in rigs.values() for obj in rig}
    routes = {member.curve for member in cast}
    own: dict[bpy.types.Object, float] = {}
    moving = Moving({}, set(), {each for each, rig in rigs.items() if all(obj.type != "MESH" for obj in rig)})
    worn = followers_of(ours) - locked
    worn |= {collider for member in cast for collider in colliders_of(member.armature)}
    for obj in scene.objects:
        shown = obj.instance_collection if obj.instance_type == "COLLECTION" else None
        if obj in worn or (shown and not ours.isdisjoint(shown.all_objects)):
            moving.worn.add(obj)
            continue
        leaders = _leaders(obj, ours)
        own |= {leader: _last_movement(leader) for leader in leaders if leader not in own}
        last = max(own[leader] for leader in leaders)
        if (last > STILL or obj in locked) and obj not in routes:
            moving.obstacles[obj] = last
    return moving


def last_movement(obj: bpy.types.Object) -> float:
    """The last frame on which an object, or anything that it follows, moves."""
    return max(map(_last_movement, _leaders(obj)))


def needs_its_scene(obj: bpy.types.Object) -> bool:
    """Whether an object would move otherwise in another scene: it is simulated, or driven by the scene."""
    return any(
        leader.rigid_body
        or any(_reads_scene(curve) for each in _animations(leader) for curve in each.drivers)
        for leader in _leaders(obj)
    )


def _leaders(obj: bpy.types.Object, besides: Collection[bpy.types.Object] = ()) -> set[bpy.types.Object]:
    """An object and all that can move or turn it, however indirectly, but not by way of `besides`."""
    found, pending = {obj}, [obj]
    while pending:
        new = {leader for leader in _followed_by(pending.pop()) if leader and leader not in besides} - found
        found |= new
        pending += new
    return found


def _followed_by(obj: bpy.types.Object) -> Iterator[bpy.types.Object | None]:
    yield obj.parent
    yield from (deformer for _, deformer in deformers_of(obj))
    yield from (each.object for each in obj.modifiers if each.type == "LATTICE")
    for constraint in (each for each in obj.constraints if each.enabled):
        yield getattr(constraint, "target", None)
        yield from (each.target for each in getattr(constraint, "targets", ()))
    if obj.instance_type == "COLLECTION" and obj.instance_collection:
        yield from obj.instance_collection.all_objects


def _last_movement(obj: bpy.types.Object) -> float:
    """The last frame on which an object's own animation changes its place or shape."""
    if obj.rigid_body and obj.rigid_body.type == "ACTIVE" and obj.rigid_body.enabled:
        return ENDLESS
    if (movers := movers_of(obj)) and not _any_locked(obj, movers):
        return STILL  # The next Fuse replaces those keys.
    return max((end for animation in _animations(obj) for end in _ends(animation)), default=STILL)


def _any_locked(obj: bpy.types.Object, ids: list[int]) -> bool:
    return any(member.locked and member.uid in ids for scene in obj.users_scene for member in cast_of(scene))


def _animations(obj: bpy.types.Object) -> list[bpy.types.AnimData]:
    blocks = (obj, obj.data if obj.type == "CURVE" else None, getattr(obj.data, "shape_keys", None))
    return [block.animation_data for block in blocks if block and block.animation_data]


def _reads_scene(curve: bpy.types.FCurve) -> bool:
    return any(target.id_type == "SCENE" for each in curve.driver.variables for target in each.targets)


def _ends(animation: bpy.types.AnimData) -> Iterator[float]:
    for curve in (curve for curve in animation.drivers if _moves(curve)):
        # A driver that reads other properties is rigging; one that reads the frame is animation.
        if "frame" in curve.driver.expression or _reads_scene(curve):
            yield ENDLESS
    if animation.action:
        yield _action_end(animation.action)
    for track in (track for track in animation.nla_tracks if not track.mute):
        strips = (strip for strip in track.strips if not strip.mute)
        yield from (
            strip.frame_end for strip in strips if not strip.action or _action_end(strip.action) > STILL
        )


def _action_end(action: bpy.types.Action) -> float:
    moving = (curve for curve in fcurves_of(action) if _moves(curve))
    return max((_curve_end(curve) for curve in moving), default=STILL)


def _curve_end(curve: bpy.types.FCurve) -> float:
    if any(not modifier.mute for modifier in curve.modifiers):
        return ENDLESS
    keys = curve.keyframe_points or curve.sampled_points
    if all(key.co.y == keys[0].co.y for key in keys):
        return STILL
    return ENDLESS if curve.extrapolation == "LINEAR" else keys[-1].co.x


def _moves(curve: bpy.types.FCurve) -> bool:
    return not curve.mute and curve.data_path.startswith(_MOVING_PATHS)
