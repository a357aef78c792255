"""The animator's pins: a palm or a sole held on a target over a range of frames."""

import numpy as np

from ..arrays import Floats
from ..motion import curves
from ..motion import rotations as rot
from ..motion.body import Body
from ..motion.clip import Motion
from ..motion.skeleton import ANKLES, WRISTS
from ..plan import Track
from ..shot import Pin
from .feet import STRAIGHTEST, Feet
from .hands import Grasp

FADE = 0.5
"""Seconds in which a limb goes to its pin, and comes back."""
FURTHEST_STEP = 0.75
"""How far from under the pelvis a foot is taken, in legs."""


def on_every_frame(target: Floats, frames: int) -> Floats:
    """(frames, 3), from a target whose last row holds."""
    return target[np.minimum(np.arange(frames), len(target) - 1)]


def side_of(pin: Pin) -> int:
    """0 for left, 1 for right."""
    return int(pin.limb.startswith("right"))


def held(start: float, end: float, frames: int, fps: float) -> slice:
    """The frames from one time to another, both included."""
    return slice(max(0, round(start * fps)), min(frames, round(end * fps) + 1))


def _span(pin: Pin, frames: int, fps: float) -> tuple[slice, Floats, Floats]:
    """The frames that a pin touches, its target there, and its weight."""
    span = held(pin.start - FADE, pin.end + FADE, frames, fps)
    weight = curves.window(np.arange(frames)[span] / fps, pin.start, pin.end, FADE)
    return span, on_every_frame(pin.target, frames)[span], weight


def grasp_of(pin: Pin, frames: int, fps: float) -> Grasp:
    """A hand's pin, as a target for its arm."""
    return Grasp(side_of(pin), *_span(pin, frames, fps))


def pin_foot(pin: Pin, feet: Feet, track: Track, body: Body, fps: float) -> None:
    """Step onto the target, stand flat on it, and step back."""
    side, (span, target, weight) = side_of(pin), _span(pin, len(track), fps)
    if not len(weight):
        return
    base = rot.about(rot.Z, track.facing[span][weight.argmax()])
    line = target - rot.rotate(base, _sole(body, side) * [1, 1, 0]) - track.position[span]
    furthest = FURTHEST_STEP * body.leg_length
    line[:, :2] *= (furthest / np.maximum(rot.norm(line[:, :2]), furthest))[:, None]
    line[:, 2] = np.clip(line[:, 2], -0.5 * body.leg_length, 1.1 * body.leg_length)
    own, place = feet.place[span, side], track.position[span] + line
    moved = curves.mix(own, place, curves.ease(1.3 * weight - 0.3))
    arch = 4 * weight * (1 - weight) * np.minimum(0.3 * rot.norm(place - own), 0.08 * body.leg_length)
    moved[:, 2] = curves.mix(own[:, 2], place[:, 2], np.minimum(1.5 * weight, 1)) + arch
    feet.place[span, side] = moved
    feet.base[span, side] = rot.slerp(feet.base[span, side], base, weight)
    feet.pitch[span, side] *= 1 - weight
    feet.free[span, side] = np.maximum(feet.free[span, side] * (1 - weight), 4 * weight * (1 - weight))
    feet.straightest[span, side] = curves.mix(feet.straightest[span, side], 2 * STRAIGHTEST, weight)
    feet.pinned[span, side] = weight


def miss_of(pin: Pin, motion: Motion) -> Floats:
    """(frames,), how far the palm or the sole is from the pin's target."""
    side, body = side_of(pin), motion.body
    joint, point = (
        (WRISTS[side], body.palm[side]) if "hand" in pin.limb else (ANKLES[side], _sole(body, side))
    )
    where = motion.positions()[:, joint] + rot.rotate(motion.rotations[:, joint], point)
    return rot.norm(where - on_every_frame(pin.target, len(motion)))


def _sole(body: Body, side: int) -> Floats:
    """The middle of the sole, from the ankle."""
    return (body.heel[side] + body.tip[side]) / 2
