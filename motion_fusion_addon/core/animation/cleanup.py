"""From layers of any source to one motion: blending, foot locking, the least-squares, and limb IK."""

from dataclasses import replace

import numpy as np

from ..math import curves
from ..model.shot import Character
from ..model.track import Track
from ..skeleton.joints import WRISTS, Joint, blended
from ..skeleton.motion import Motion
from .feet.ground import Ground
from .feet.locking import lock_feet
from .feet.paths import FootPaths
from .ik.constraints import Headroom, LegReach
from .ik.eyes import eye_motion
from .ik.gaze import look_at
from .ik.hands import Grasp, pose_arm, reach_constraint
from .ik.knee_swivel import swivel_angles
from .ik.legs import pose_legs, push_off
from .ik.optimiser import Constraint, displace
from .ik.pins import apply_pins
from .layer import Layer
from .pose import Pose
from .sight import Sight
from .sources.cycles.stooping import GAP, room_above
from .targets import path_of

LOW_CEILING = 1.1
"""In heights: under less headroom, the head is kept off the ceiling."""
GAP_KEPT = 0.8
"""The share of a stoop's gap to the ceiling that the least-squares holds to."""


def blend(below: Layer, layer: Layer, track: Track, ground: Ground, fps: float) -> Layer:
    """Lay a layer over a whole shot's, whose arrays change. Each joint is mixed relative to its parent."""
    assert below.legs is not None
    layer = layer.until(below.frames.stop)
    pose, frames, share = below.pose, layer.frames, np.outer(layer.weight, layer.mask)
    if not len(share):
        return below
    upper = layer.pose.upper
    if share.min() < 1:
        upper = blended(pose.upper[frames], upper, share)
    pose.upper[frames] = upper
    pose.grip[frames] = curves.mix(pose.grip[frames], layer.pose.grip, share[:, WRISTS])
    pose.blend_fingers(layer.pose.fingers, share[:, WRISTS], frames)
    if pose.sight or layer.pose.sight:
        pose.own_sight().blend(layer.pose.sight or Sight.at_rest(len(share)), share[:, Joint.HEAD], frames)
    if layer.legs:
        feet = below.legs.feet
        locked = lock_feet(layer.legs, feet[frames], track.position[frames, 2], pose.body, ground, fps)
        for name, values in vars(locked).items():
            getattr(feet, name)[frames] = values
        pose.root[frames] = curves.mix(
            pose.root[frames], layer.pose.root, curves.fades(len(share), *layer.legs.fades)
        )
    grasps, moved = (*below.grasps, *layer.grasps), (*below.moved, *layer.moved)
    return replace(below, grasps=grasps, moved=moved, things=(*below.things, *layer.things))


def clean_up(layer: Layer, character: Character, track: Track, ground: Ground, fps: float) -> Motion:
    """Meet the character's pins and looks, the layer's grasps and the ceiling, and pose the limbs.

    The layer covers the whole track, has legs, and is changed.
    """
    assert layer.legs is not None
    pose, feet = layer.pose, layer.legs.feet
    grasps = [*layer.grasps, *apply_pins(character.pins, pose, feet, track, ground.surface, fps)]
    push_off(pose, feet, fps)
    displace(pose, _constraints(pose, feet, grasps, track), fps, character.fidelity)
    for target in character.looks:
        look_at(pose, path_of(target.target, len(track)), track.facing, target.start, target.end, fps)
    for grasp in grasps:
        pose_arm(grasp, pose)
    rotations = pose_legs(pose, feet, swivel_angles(pose, feet, track, fps), fps)
    grip = pose.grip if pose.grip.any() else None
    return Motion(pose.body, fps, pose.root, rotations, grip, pose.fingers, eye_motion(pose, fps))


def _constraints(pose: Pose, feet: FootPaths, grasps: list[Grasp], track: Track) -> list[Constraint]:
    constraints: list[Constraint] = [
        LegReach(pose, feet),
        *(reach_constraint(grasp, pose) for grasp in grasps),
    ]
    room = room_above(track, pose.body)
    low = np.flatnonzero(room < LOW_CEILING * pose.body.height)
    if len(low):
        constraints.append(Headroom(pose, track.position[:, 2] + room - GAP_KEPT * GAP, low))
    return constraints
