"""The animator's pins: a palm or a sole held on a target over a range of frames."""

from collections.abc import Sequence

import numpy as np

from ...geometry.surface import Surface
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.shot import Pin
from ...model.track import Track
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, SHOULDERS, SIDES, WRISTS
from ...skeleton.motion import Motion
from ..feet.paths import MIN_KNEE_BEND, FootPaths
from ..pose import BEND_SHARES, Pose
from ..targets import path_of
from .hands import Grasp

FADE = 0.7
"""Seconds in which a limb goes to its pin, and comes back."""
ON_FACE = 0.04
"""Metres within which a pin counts as lying on a face of the set."""

# Bowing to a low hand pin.
BOW_DEPTHS = (-0.15, 0.8)
"""In hip heights below the pelvis: the range of a target's depth over which the bow grows to its most."""
MAX_BOW = np.radians(70)
"""Radians that the trunk bends."""
BOW_BACK, BOW_DOWN = 0.18, 0.15
"""In hip heights: how far the pelvis moves in that bow."""

# Stepping to a foot pin.
MAX_STEP = 0.75
"""In legs: how far from under the pelvis a foot is taken."""
MAX_LIFT, MAX_DROP = 0.5, 0.5
"""In legs: how far it is raised under the pelvis, and how far lowered."""
LIFT_AHEAD = 2 / 3
"""Metres that the hip lets it go higher, for each metre ahead."""
TRAVEL_FROM, RISEN_BY = 3 / 13, 2 / 3
"""The pin's weights at which the foot starts to travel, and has reached the target's height."""
ARCH_SHARE, MAX_ARCH = 0.3, 0.08
"""The height of the step's arch: as a share of its length, and at most in legs."""
PINNED_KNEE_BEND = 2 * MIN_KNEE_BEND
"""Radians that the knee of a pinned foot keeps."""


def side_of(pin: Pin) -> int:
    """0 for left, 1 for right."""
    return int(pin.limb.startswith("right"))


def apply_pins(
    pins: Sequence[Pin], pose: Pose, feet: FootPaths, track: Track, surface: Surface, fps: float
) -> list[Grasp]:
    """Put pinned feet on their targets, and return the hands' targets, with the body bowed towards them."""
    grasps = []
    for pin in pins:
        if "foot" in pin.limb:
            _pin_foot(pin, feet, track, pose.body, fps)
        elif grasp := _grasp_of(pin, pose, surface, fps):
            grasps.append(grasp)
    if grasps:
        _bow_towards(grasps, pose, track.facing)
    return grasps


def _extent(pin: Pin, frames: int, fps: float) -> tuple[slice, Floats, Floats]:
    """The frames that a pin affects, fades included, with its target (n, 3) and its weight (n,) there."""
    span = curves.frame_span(pin.start - FADE, pin.end + FADE, frames, fps)
    weight = curves.window(np.arange(frames)[span] / fps, pin.start, pin.end, FADE)
    return span, path_of(pin.target, frames)[span], weight


def _grasp_of(pin: Pin, pose: Pose, surface: Surface, fps: float) -> Grasp | None:
    """A hand's pin, as a target for its arm. On a table or a wall, the palm lies flat."""
    side, (span, target, weight) = side_of(pin), _extent(pin, len(pose.root), fps)
    if not weight.any():
        return None
    middle = round(np.average(np.arange(len(weight)), weights=weight))
    line = target[middle] - pose.joint(SHOULDERS[side], span)[middle]
    normal = _face_at(target[middle], line, surface) if np.ptp(target, axis=0).max() < ON_FACE else None
    if normal is None:
        return Grasp(side, span, target, weight)
    fingers = rot.unit(line * [1, 1, 0]) + rot.Z
    back, inward = -rot.unit(fingers - normal * (fingers @ normal)), SIDES[side] * normal
    rotation = rot.from_matrix(np.column_stack([rot.cross(inward, back), inward, back]))
    hover = pose.body.hand_length * np.sqrt(1 - weight)
    return Grasp(side, span, target + np.outer(hover, normal), weight, rotation, -1.0)


def _bow_towards(grasps: list[Grasp], pose: Pose, facing: Floats) -> None:
    """Bow for a low target, hips back. From upright, the optimiser alone would squat with a straight back."""
    hip, depth = pose.body.hip_height, np.zeros(len(facing))
    for grasp in grasps:
        low = curves.ramp((pose.root[grasp.frames, 2] - grasp.palm[:, 2]) / hip, *BOW_DEPTHS)
        depth[grasp.frames] = np.maximum(depth[grasp.frames], low * grasp.weight)
    ahead = rot.ahead(facing) * depth[:, None]
    pose.root[:] -= BOW_BACK * hip * ahead + BOW_DOWN * hip * np.outer(depth, rot.Z)
    pose.turn(MAX_BOW * rot.cross(rot.Z, ahead), BEND_SHARES)


def _face_at(point: Floats, line: Floats, surface: Surface) -> Floats | None:
    """The normal of the set's face at a point, on the side that an arm along `line` comes from."""
    for direction in (-rot.Z, rot.unit(line)):
        _, triangle = surface.first_hits(point - ON_FACE * direction, point + ON_FACE * direction)
        if triangle >= 0:
            normal = rot.unit(rot.cross(*np.diff(surface.triangles[triangle], axis=0)))
            return -normal * np.sign(normal @ direction)
    return None


def _pin_foot(pin: Pin, feet: FootPaths, track: Track, body: Body, fps: float) -> None:
    """Overwrite a foot's path, so that it steps onto the target, stands flat on it, and steps back."""
    side, (span, target, weight) = side_of(pin), _extent(pin, len(track), fps)
    if not len(weight):
        return
    base = rot.about(rot.Z, track.facing[span][weight.argmax()])
    line = target - rot.rotate(base, _sole(body, side) * [1, 1, 0]) - track.position[span]
    furthest = MAX_STEP * body.leg_length
    line[:, :2] *= (furthest / np.maximum(rot.norm(line[:, :2]), furthest))[:, None]
    highest = MAX_LIFT * body.leg_length + np.maximum(line @ rot.rotate(base, rot.X), 0) * LIFT_AHEAD
    line[:, 2] = np.clip(line[:, 2], -MAX_DROP * body.leg_length, highest)
    own, place = feet.place[span, side], track.position[span] + line
    moved = curves.mix(own, place, curves.ramp(weight, TRAVEL_FROM, 1))
    aloft = 4 * weight * (1 - weight)
    arch = aloft * np.minimum(ARCH_SHARE * rot.norm(place - own), MAX_ARCH * body.leg_length)
    moved[:, 2] = curves.mix(own[:, 2], place[:, 2], np.minimum(weight / RISEN_BY, 1)) + arch
    feet.place[span, side] = moved
    feet.base[span, side] = rot.slerp(feet.base[span, side], base, weight)
    feet.pitch[span, side] *= 1 - weight
    feet.swing_weight[span, side] = np.maximum(feet.swing_weight[span, side] * (1 - weight), aloft)
    feet.min_bend[span, side] = curves.mix(feet.min_bend[span, side], PINNED_KNEE_BEND, weight)
    feet.pinned[span, side] = weight


def pin_miss(pin: Pin, motion: Motion) -> Floats:
    """(frames,), metres from the palm or the sole to the pin's target."""
    side, body = side_of(pin), motion.body
    joint, point = (
        (WRISTS[side], body.palm[side]) if "hand" in pin.limb else (ANKLES[side], _sole(body, side))
    )
    where = motion.positions()[:, joint] + rot.rotate(motion.rotations[:, joint], point)
    return rot.norm(where - path_of(pin.target, len(motion)))


def _sole(body: Body, side: int) -> Floats:
    """The middle of the sole, from the ankle."""
    return (body.heel[side] + body.tip[side]) / 2
