"""The objects that pins and looks aim at, as `core` takes them."""

import math

import bpy
import numpy as np

from ...core.errors import MotionFusionError
from ...core.math import rotations as rot
from ...core.math.arrays import Floats, point_of
from ...core.model.limits import MAX_FRAMES
from ...core.model.target import BodyPoint, Target
from ...core.skeleton.joints import Joint
from ..movers.finding import ENDLESS, last_movement
from ..movers.reading import ENDLESS_SECONDS
from ..rigs import read_action, read_rig
from ..rigs.sampling import present_pose
from ..rigs.structure.objects import deforms
from ..scene import paths
from ..scene.units import frame_rate, metres_per_unit
from ..settings import cast_of

MOVING_CONSTRAINTS = ("CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS", "ARMATURE")
HELD_PROP = np.array([0.7, 0.0, -0.1])
"""In arms from the upper chest: about where a carried prop is. It is simulated only once all are posed."""
OFFSET_DIGITS = 3
"""An offset is read off whichever pose the rig is in, and so is rounded to millimetres."""


def read_target(scene: bpy.types.Scene, obj: bpy.types.Object, frames: range, *, look: bool) -> Target:
    """An object's origin over some frames. For a `look`, a character or its skin stands for its eyes.

    What follows a character that is being fused can't be read off the old keys: it is a point on that body.
    """
    free = {member.armature: member for member in cast_of(scene) if not member.locked}
    if holder := next((armature for armature, member in free.items() if member.carry == obj), None):
        offset = read_rig(holder).body.arm_length * HELD_PROP
        return BodyPoint(holder.name, Joint.UPPER_CHEST, point_of(offset))
    if look and (figure := figure_of(obj)):
        if figure in free:
            return BodyPoint(figure.name, Joint.HEAD, point_of(read_rig(figure).body.eyes))
        if (eyes := _eyes_over(figure, frames)) is not None:
            return eyes
    armature, bone = _carrier(obj, set()) or (None, "")
    if armature in free:
        return _on_body(scene, obj, armature, bone)
    return paths.origins_over(scene, [obj], frames)[obj] * metres_per_unit(scene)


def frames_of_movement(scene: bpy.types.Scene, obj: bpy.types.Object) -> range:
    """From the first frame to the last on which an object moves, or as far as an endless one is followed."""
    first, last = scene.frame_start, last_movement(obj)
    if last == ENDLESS:
        last = max(scene.frame_end, first + ENDLESS_SECONDS * frame_rate(scene))
    return range(first, math.ceil(min(max(last, first), first + MAX_FRAMES)) + 1)


def figure_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """An armature itself, or the one that deforms a mesh."""
    if obj.type == "ARMATURE":
        return obj
    armature = obj.find_armature() if obj.type == "MESH" else None
    return armature if armature and deforms(armature, obj) else None


def _eyes_over(armature: bpy.types.Object, frames: range) -> Floats | None:
    """(frames, 3) for a character that plays its own keys; None for an armature that is no humanoid."""
    try:
        motion = read_action(armature, frames=frames)
    except MotionFusionError:
        return None
    return motion.positions()[:, Joint.HEAD] + rot.rotate(motion.rotations[:, Joint.HEAD], motion.body.eyes)


def _carrier(
    obj: bpy.types.Object | None, seen: set[bpy.types.Object]
) -> tuple[bpy.types.Object, str] | None:
    """The armature whose pose moves an object's origin, and the bone that does; "" where the skin does."""
    if obj is None or obj in seen:
        return None
    seen.add(obj)
    for constraint in reversed(obj.constraints):
        if constraint.enabled and constraint.influence and constraint.type in MOVING_CONSTRAINTS:
            for link in getattr(constraint, "targets", [constraint]):
                if link.target and link.subtarget and (armature := figure_of(link.target)):
                    return armature, link.subtarget
                if found := _carrier(link.target, seen):
                    return found
    if (
        obj.parent
        and obj.parent_type in ("BONE", "VERTEX", "VERTEX_3")
        and (armature := figure_of(obj.parent))
    ):
        return armature, obj.parent_bone if obj.parent_type == "BONE" else ""
    return _carrier(obj.parent, seen)


def _on_body(
    scene: bpy.types.Scene, obj: bpy.types.Object, armature: bpy.types.Object, bone: str
) -> BodyPoint:
    """The object's origin, from the joint that a bone moves with, or else from the nearest joint."""
    rig = read_rig(armature)
    pose, names = present_pose(rig), rig.humanoid.armature.names
    lines = np.array(obj.matrix_world.translation) * metres_per_unit(scene) - pose.positions()[0]
    joint = int(rig.humanoid.owners[names.index(bone)] if bone in names else rot.norm(lines).argmin())
    offset = rot.rotate(rot.inverse(pose.rotations[0, joint]), lines[joint])
    return BodyPoint(armature.name, joint, point_of(offset.round(OFFSET_DIGITS) + 0.0))
