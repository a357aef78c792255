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
TOUCHING = 0.04
"""Metres within which a pin counts as lying on a face of the set."""
DEEPEST_BOW = np.radians(70)
FURTHEST_STEP = 0.75
"""How far from under the pelvis a foot is taken, in legs."""
HIGHEST_STEP = 0.5
"""How high it is raised under the pelvis, in legs. The hip lets it go higher ahead."""


def side_of(pin: Pin) -> int:
    """0 for left, 1 for right."""
    return int(pin.limb.startswith("right"))


def frame_span(start: float, end: float, frames: int, fps: float) -> slice:
    """The frames from one time to another, both included."""
    return slice(max(0, round(start * fps)), min(frames, round(end * fps) + 1))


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
        _bend_to(grasps, pose, track.facing)
    return grasps


def _span(pin: Pin, frames: int, fps: float) -> tuple[slice, Floats, Floats]:
    """The frames that a pin touches, its target there, and its weight."""
    span = frame_span(pin.start - FADE, pin.end + FADE, frames, fps)
    weight = curves.window(np.arange(frames)[span] / fps, pin.start, pin.end, FADE)
    return span, path_of(pin.target, frames)[span], weight


def _grasp_of(pin: Pin, pose: Pose, surface: Surface, fps: float) -> Grasp | None:
    """A hand's pin, as a target for its arm. On a table or a wall, the palm lies flat."""
    side, (span, target, weight) = side_of(pin), _span(pin, len(pose.root), fps)
    if not weight.any():
        return None
    middle = round(np.average(np.arange(len(weight)), weights=weight))
    line = target[middle] - pose.joint(SHOULDERS[side], span)[middle]
    normal = _face_at(target[middle], line, surface) if np.ptp(target, axis=0).max() < TOUCHING else None
    if normal is None:
        return Grasp(side, span, target, weight)
    fingers = rot.unit(line * [1, 1, 0]) + rot.Z
    back, inward = -rot.unit(fingers - normal * (fingers @ normal)), SIDES[side] * normal
    rotation = rot.from_matrix(np.column_stack([rot.cross(inward, back), inward, back]))
    hover = pose.body.hand_length * np.sqrt(1 - weight)
    return Grasp(side, span, target + np.outer(hover, normal), weight, rotation, -1.0)


def _bend_to(grasps: list[Grasp], pose: Pose, facing: Floats) -> None:
    """Bow for a low target, hips back. From upright, the optimiser alone would squat with a straight back."""
    hip, depth = pose.body.hip_height, np.zeros(len(facing))
    for grasp in grasps:
        low = curves.ramp(pose.root[grasp.frames, 2] - grasp.palm[:, 2], -0.15 * hip, 0.8 * hip)
        depth[grasp.frames] = np.maximum(depth[grasp.frames], low * grasp.weight)
    ahead = rot.ahead(facing) * depth[:, None]
    pose.root[:] -= 0.18 * hip * ahead + 0.15 * hip * np.outer(depth, rot.Z)
    pose.turn(DEEPEST_BOW * rot.cross(rot.Z, ahead), BEND_SHARES)


def _face_at(point: Floats, line: Floats, surface: Surface) -> Floats | None:
    """The normal of the set's face at a point, on the side that an arm along `line` comes from."""
    for way in (-rot.Z, rot.unit(line)):
        _, triangle = surface.first_hits(point - TOUCHING * way, point + TOUCHING * way)
        if triangle >= 0:
            normal = rot.unit(rot.cross(*np.diff(surface.triangles[triangle], axis=0)))
            return -normal * np.sign(normal @ way)
    return None


def _pin_foot(pin: Pin, feet: FootPaths, track: Track, body: Body, fps: float) -> None:
    """Step onto the target, stand flat on it, and step back."""
    side, (span, target, weight) = side_of(pin), _span(pin, len(track), fps)
    if not len(weight):
        return
    base = rot.about(rot.Z, track.facing[span][weight.argmax()])
    line = target - rot.rotate(base, _sole(body, side) * [1, 1, 0]) - track.position[span]
    furthest = FURTHEST_STEP * body.leg_length
    line[:, :2] *= (furthest / np.maximum(rot.norm(line[:, :2]), furthest))[:, None]
    highest = HIGHEST_STEP * body.leg_length + np.maximum(line @ rot.rotate(base, rot.X), 0) * 2 / 3
    line[:, 2] = np.clip(line[:, 2], -0.5 * body.leg_length, highest)
    own, place = feet.place[span, side], track.position[span] + line
    moved = curves.mix(own, place, curves.ease(1.3 * weight - 0.3))
    arch = 4 * weight * (1 - weight) * np.minimum(0.3 * rot.norm(place - own), 0.08 * body.leg_length)
    moved[:, 2] = curves.mix(own[:, 2], place[:, 2], np.minimum(1.5 * weight, 1)) + arch
    feet.place[span, side] = moved
    feet.base[span, side] = rot.slerp(feet.base[span, side], base, weight)
    feet.pitch[span, side] *= 1 - weight
    feet.swing_weight[span, side] = np.maximum(
        feet.swing_weight[span, side] * (1 - weight), 4 * weight * (1 - weight)
    )
    feet.min_bend[span, side] = curves.mix(feet.min_bend[span, side], 2 * MIN_KNEE_BEND, weight)
    feet.pinned[span, side] = weight


def pin_miss(pin: Pin, motion: Motion) -> Floats:
    """(frames,), how far the palm or the sole is from the pin's target."""
    side, body = side_of(pin), motion.body
    joint, point = (
        (WRISTS[side], body.palm[side]) if "hand" in pin.limb else (ANKLES[side], _sole(body, side))
    )
    where = motion.positions()[:, joint] + rot.rotate(motion.rotations[:, joint], point)
    return rot.norm(where - path_of(pin.target, len(motion)))


def _sole(body: Body, side: int) -> Floats:
    """The middle of the sole, from the ankle."""
    return (body.heel[side] + body.tip[side]) / 2
