"""Inertialisation: motion takes over from a pose in mid-stride, and their difference dies away.

The difference keeps its rate at first, so that no joint jerks. A foot keeps its part for as long as it is
planted, and loses it in its swings.
"""

from dataclasses import replace

import numpy as np

from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Floats
from ..skeleton.body import Body
from ..skeleton.joints import to_local, to_world
from .feet.paths import FootPaths
from .layer import Layer, LowerBody

BODY_SECONDS, FOOT_SECONDS = 0.5, 0.2
"""In which the body's difference dies away, and that in a foot's height, tilt and speed."""
SWING_SECONDS = 0.15
"""Seconds of full swing weight in which a foot loses the difference in its place: most of one swing."""
AIRBORNE = 0.1
"""The swing weight from which a foot may keep all of its difference in speed."""


def inertialised(given: Layer, below: Layer, fps: float) -> Layer:
    """A layer from frame 0 that is `given`, and from its last frame on the motion `below`. Both have legs."""
    assert given.legs is not None and below.legs is not None
    count = len(given.weight)
    last_two, rest = slice(count - 2, count), slice(count - 1, None)
    pose, feet = below.pose.part(slice(None)), below.legs.feet[np.arange(len(below.weight))]
    span = len(pose.root[rest])

    local = to_local(pose.upper)
    turns = rot.to_rotvec(rot.multiply(rot.inverse(local[last_two]), to_local(given.pose.upper[last_two])))
    turns = _decayed(turns, span, BODY_SECONDS * fps)
    pose.upper[rest] = to_world(rot.multiply(local[rest], rot.from_rotvec(turns)))
    pose.root[rest] += _decayed(given.pose.root[last_two] - pose.root[last_two], span, BODY_SECONDS * fps)
    pose.upper[:count], pose.root[:count] = given.pose.upper, given.pose.root

    carried = _carried_feet(given.legs.feet[last_two], feet[count - 2 :], pose.body, fps)
    feet = FootPaths.joined([given.legs.feet, carried[1:]])
    return Layer(0, pose, below.weight, legs=LowerBody(feet))


def _decayed(last_two: Floats, count: int, frames: float) -> Floats:
    """(count, ...), a cubic that starts with the last of two values, at their rate, and rests at zero."""
    time = np.minimum(np.arange(count), frames).reshape(-1, *[1] * (last_two.ndim - 1))
    before, last = last_two
    return last * curves.ramp(time, frames, 0) + (last - before) * time * (1 - time / frames) ** 2


def _carried_feet(given: FootPaths, below: FootPaths, body: Body, fps: float) -> FootPaths:
    """The feet `below` from their second frame, moved whole so that there they are the last of two given."""
    feet, frames = below[1:], FOOT_SECONDS * fps
    count = len(feet.place)
    held = curves.ramp(np.cumsum(feet.swing_weight, 0) - feet.swing_weight[0], SWING_SECONDS * fps, 0)
    lowest = _sole_points(given, body)[1, ..., 2].argmin(1)

    def pivots(paths: FootPaths) -> Floats:
        return _sole_points(paths, body)[:, np.arange(2), lowest]

    def turned(paths: FootPaths, turn: Floats, about: Floats) -> FootPaths:
        place = about + rot.rotate(turn, paths.place - about)
        return replace(paths, place=place, base=rot.multiply(turn, paths.base))

    def left_to_turn(paths: FootPaths) -> Floats:
        return rot.multiply(_rotations(given), rot.inverse(_rotations(paths[:2])))

    yaw = rot.wrapped(rot.heading_of(given.base[1]) - rot.heading_of(feet.base[0]))
    below = turned(below, rot.about(rot.Z, yaw * np.vstack([held[:1], held])), below.place)
    tilt = _decayed(rot.to_rotvec(left_to_turn(below)), count, frames)
    feet = turned(below[1:], rot.from_rotvec(tilt), pivots(below[1:]))

    before, gap = pivots(given) - pivots(below[:2])
    normal = rot.rotate(below.base[1], rot.Z)
    along_ground = gap - (rot.dot(gap, normal) / normal[:, 2])[:, None] * rot.Z
    rate = _decayed(np.stack([before - gap, 0 * gap]), count, frames)
    feet.place[:] += (
        held[..., None] * along_ground + curves.ramp(feet.swing_weight, 0, AIRBORNE)[..., None] * rate
    )
    feet.place[:] += curves.ramp(np.arange(count), frames, 0)[:, None, None] * (gap - along_ground)
    least = np.minimum(
        _sole_points(below[1:], body)[..., 2].min(2) + held * along_ground[:, 2],
        _sole_points(given, body)[1, ..., 2].min(1),
    )
    feet.place[..., 2] += np.maximum(least - _sole_points(feet, body)[..., 2].min(2), 0)
    fading = curves.ramp(np.arange(count), BODY_SECONDS * fps, 0)
    return replace(
        feet,
        swivel=curves.mix(feet.swivel, given.swivel[1], fading),
        min_bend=curves.mix(feet.min_bend, given.min_bend[1], fading),
    )


def _rotations(feet: FootPaths) -> Floats:
    """(frames, 2, 4), each foot's in the world."""
    return rot.multiply(feet.base, rot.about(rot.Y, feet.pitch))


def _sole_points(feet: FootPaths, body: Body) -> Floats:
    """(frames, 2, 2, 3), each foot's heel and ball, as it is rolled."""
    return feet.ankles(body)[:, :, None] + rot.rotate(
        _rotations(feet)[:, :, None], np.stack([body.heel, body.ball], 1)
    )
