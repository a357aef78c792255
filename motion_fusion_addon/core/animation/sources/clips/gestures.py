"""Handshakes and waves, from one person's clip to two bodies of any height."""

from dataclasses import replace

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.clip import Clip
from ....model.modes import Mode
from ....model.segment import RAISING_SECONDS, Gesture, TimedSegment
from ....skeleton.joints import RIGHT, SHOULDERS, WRISTS, Joint
from ...ik.gaze import FADE as LOOK_FADE
from ...ik.gaze import look_at
from ...ik.hands import Grasp
from ...layer import AnimationContext, Layer
from ...pose import TWIST_SHARES, Pose, upper_of

MAX_RAISE_SHARE = 0.4
"""The share of a short gesture that raising or lowering the arm takes, at most."""
RIGHT_HAND_BIAS = 0.8
"""A clip gestures with its right hand if that rises by this share of the higher hand's rise."""
RAISED_SHARE = 0.7
"""The share of its highest rise from which a clip's hand counts as raised."""
WAVE_LOOK, HANDSHAKE_LOOK = (0.3, 0.2), (0.2, 0.1)
"""Seconds after the start, and before the end, between which the eyes are on the partner."""

# The handshake.
TRUNK_TWIST, TRUNK_LEAN = np.radians(12), np.radians(7)
"""Radians by which the right shoulder comes forward, and the trunk leans in."""
HAND_YAW, HAND_PITCH = np.radians(16), np.radians(-78)
"""Radians from a hanging hand to the offered one."""
PALM_GAP, APPROACH_GAP = 0.002, 0.05
"""Metres between each palm and the point where they meet, and more while it comes and goes."""
APPROACH_WEIGHT = 0.8
"""The gesture's weight from which that further gap closes."""
OPEN_GRIP = -0.7
"""The fingers of the offered hand, as in a `Motion`."""
GRIP_DELAY, SHAKE_DELAY, CLASP_FADE = 0.12, 0.2, 0.2
"""Seconds after the arm is up until the fingers are closed and the shake is full, and each one's fade."""
MAX_SHAKE = 0.035
"""Metres up or down."""
SHAKE_HIGH_PASS = 0.25
"""Seconds, a Gaussian's sigma: the shake is the clip's wrist height less its smoothed height."""


def gesture_layer(timed: TimedSegment, context: AnimationContext) -> Layer:
    """The upper body of one who greets, and for a handshake its hand's target."""
    gesture, who, fps = timed.gesture, context.character, context.fps
    assert gesture is not None
    pose, clip = (
        context.below.pose.part(slice(None)),
        context.library.pick(gesture.mode, who.body, None, gesture.clips),
    )
    grasp = _apply_gesture(gesture, pose, clip, context.track.facing, context.eyes[gesture.partner], fps)
    margin = round(LOOK_FADE * fps)
    layer = replace(context.below, pose=pose).part(slice(gesture.start - margin, gesture.end + margin))
    return replace(layer, grasps=(grasp,) if grasp else ())


def _apply_gesture(
    gesture: Gesture, pose: Pose, clip: Clip, facing: Floats, partner_eyes: Floats, fps: float
) -> Grasp | None:
    """Lay a gesture over the pose, looking at the partner. A handshake returns its hand's target."""
    frames = slice(gesture.start, min(gesture.end, len(facing)))
    time = np.arange(frames.stop - frames.start) / fps
    fade = min(RAISING_SECONDS, MAX_RAISE_SHARE * time[-1])
    weight = curves.window(time, fade, time[-1] - fade, fade)
    side, at = _gesturing_hand(clip, time)
    late, early = WAVE_LOOK if gesture.mode is Mode.WAVE else HANDSHAKE_LOOK
    looking = gesture.start / fps + late, gesture.end / fps - early
    if gesture.mode is Mode.WAVE:
        look_at(pose, partner_eyes, facing, *looking, fps)
        _raise_arm(pose, clip, side, at, weight, frames)
        pose.grip[frames, side] = -weight
        pose.release_fingers(side, weight, frames)
        return None

    pose.turn(np.outer(TRUNK_TWIST * weight, rot.Z), TWIST_SHARES, frames)
    left = rot.cross(rot.Z, rot.ahead(facing[frames]))
    pose.turn(TRUNK_LEAN * weight[:, None] * left, TWIST_SHARES, frames)
    look_at(pose, partner_eyes, facing, *looking, fps)
    if side == RIGHT:
        _raise_arm(pose, clip, RIGHT, at, weight, frames)
    height = curves.sample(clip.motion.positions()[:, WRISTS[side], 2], at)
    joined = curves.window(time, fade + SHAKE_DELAY, time[-1] - fade - SHAKE_DELAY, CLASP_FADE)
    shake = MAX_SHAKE * np.tanh((height - curves.smooth(height, SHAKE_HIGH_PASS * fps)) / MAX_SHAKE) * joined
    heading = rot.about(rot.Z, facing[(frames.start + frames.stop) // 2] + HAND_YAW)
    rotation = rot.multiply(heading, rot.about(rot.Y, HAND_PITCH))
    apart = PALM_GAP + APPROACH_GAP * curves.ramp(weight, 1.0, APPROACH_WEIGHT)
    palm = gesture.at + np.outer(shake, rot.Z) - np.outer(apart, rot.rotate(rotation, rot.Y))
    clasped = curves.window(time, fade + GRIP_DELAY, time[-1] - fade - GRIP_DELAY, CLASP_FADE)
    grip = curves.mix(OPEN_GRIP, 1.0, clasped)
    return Grasp(RIGHT, frames, palm, weight, rotation, grip)


def _gesturing_hand(clip: Clip, time: Floats) -> tuple[int, Floats]:
    """The side that a clip gestures with, and its frame at each time: ping-pong while that hand is up."""
    joints = clip.motion.positions()
    raised = rot.norm(joints[:, WRISTS] - joints[:, SHOULDERS] + clip.motion.body.arm_length * rot.Z)
    side = RIGHT if raised[:, RIGHT].max() > RIGHT_HAND_BIAS * raised.max() else 1 - RIGHT
    first, last = curves.longest(raised[:, side] >= RAISED_SHARE * raised[:, side].max())
    half = max(last - 1 - first, 1) / 2
    played = (time - time[-1] / 2) * clip.motion.fps
    return side, first + half + np.abs((played - half) % (4 * half) - 2 * half) - half


def _raise_arm(pose: Pose, clip: Clip, side: int, at: Floats, weight: Floats, frames: slice) -> None:
    """Give one arm the clip's pose, relative to the chest, joint by joint."""
    chain = [int(Joint.UPPER_CHEST), *range(SHOULDERS[side] - 1, WRISTS[side] + 1)]

    def local(upper: Floats) -> Floats:
        return rot.multiply(rot.inverse(upper[:, chain[:-1]]), upper[:, chain[1:]])

    source = local(rot.unit(curves.sample(upper_of(clip), at)))
    turns = rot.slerp(local(pose.upper[frames]), source, weight[:, None])
    for index, joint in enumerate(chain[1:]):
        pose.upper[frames, joint] = rot.multiply(pose.upper[frames, chain[index]], turns[:, index])
